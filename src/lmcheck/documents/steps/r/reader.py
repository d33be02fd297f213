"""Read R's statements in order, keeping track of what each name stands for. Nothing is run."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import islice
from typing import TypeGuard

from lmcheck.design.syntax import (
    Argument,
    Call,
    Chain,
    Group,
    Name,
    Node,
    Subscript,
    Text,
    Unary,
    children,
    walk,
)
from lmcheck.documents.statement import Statement
from lmcheck.documents.steps.constants import Constant, as_text, single
from lmcheck.documents.steps.r import (
    assignment,
    control,
    evidence,
    fits,
    indexing,
    loads,
    vectors,
    verbs,
    workspace,
)
from lmcheck.documents.steps.r.grammar import Grammar
from lmcheck.documents.steps.r.meanings import (
    ATTACHED,
    HIDDEN,
    READER,
    WORKSPACE,
    About,
    Closure,
    Fitting,
    Formula,
    Meaning,
    Members,
    fits_in,
    is_formula,
    is_unmade,
)
from lmcheck.documents.steps.reading import NO_DATA, Reading, named
from lmcheck.documents.steps.session import FitStep, Session, Use
from lmcheck.documents.steps.steps import (
    UNLISTED,
    Load,
    NotFollowedError,
    Origin,
    Relabel,
    Step,
    Unknown,
    Within,
    call,
    listed,
    unknown_value,
    within,
)
from lmcheck.errors import InputError

_CONSTANTS = {"TRUE", "FALSE", "T", "F", "NA", "NA_real_", "NA_integer_", "NA_character_", "NaN", "Inf", "pi"}
_MONTHS = "January February March April May June July August September October November December"
_LISTS = {
    "letters": "abcdefghijklmnopqrstuvwxyz",
    "LETTERS": "ABCDEFGHIJKLMNOPQRSTUVWXYZ",
    "month.name": _MONTHS.split(),
    "month.abb": [month[:3] for month in _MONTHS.split()],
}
_ERROR = re.compile(r"(?m)^[#> ]*Error(?: in |:)")
_ASSIGNED = re.compile(r"^([\w.]+)(?:[$\[].*?)? ?(?:<-|=(?!=))")
_MOST_NODES = 5_000  # in the value of a function's own variable


def parse(statements: Sequence[Statement], session: Session) -> None:
    reader = Reader(session)
    session.bind(READER, reader)
    for statement in statements:
        reader.read(statement)


def _is_matrix(meaning: Meaning | None) -> TypeGuard[Node]:
    while isinstance(meaning, Within) and meaning.data is NO_DATA:
        meaning = meaning.expression
    return isinstance(meaning, Call) and meaning.function == "cbind"


def _assigned_in(node: Node | None, text: str) -> list[str]:
    """The variables that some code may change. Of code that is not R, only its start tells."""
    if node is None:
        return _ASSIGNED.findall(text)
    changes = (
        part for part in walk(node) if isinstance(part, Call) and part.function in ("<-", "<<-", "%<>%")
    )
    targets = (
        next((part for part in walk(children(change)[0]) if isinstance(part, Name)), None)
        for change in changes
    )
    return list(dict.fromkeys(target.name for target in targets if target))


class Reader(Reading):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.statement = Statement("R", "", 0)
        self.moment: int | None = None  # at which names are looked up, if not the present
        self.scopes: list[dict[str, Meaning]] = []  # of open pipes, and of functions, which hold ""
        self.n_calls = 0  # of the document's own functions, that are open
        self.mask: Step | None = None  # the data whose columns hide variables
        self.groups: dict[Step, tuple[str, ...]] = {}  # of dplyr's grouped frames
        self.panels: dict[Step, tuple[str, ...]] = {}  # the indexes of plm's frames
        self.tibbles: set[Step] = set()
        self.calls: dict[FitStep, Fitting] = {}
        self.predictions: dict[FitStep, Step] = {}
        self.packages: set[str] = set()
        self._places: dict[int, tuple[Grammar, int, int]] = {}
        self.n_turns = 1  # of the loops around the code being read, multiplied
        self._completed: list[Node] = []
        self._unmade: dict[tuple[str, object], Step] = {}

    def read(self, statement: Statement) -> None:
        self.statement = statement
        grammar = Grammar(statement.text, statement.line)
        expressions = list(grammar.expressions())
        self._places |= {key: (grammar, start, end) for key, (_, start, end) in grammar.places.items()}
        failed = _ERROR.search(statement.printed)
        for node, self.origin in expressions:
            self.session.begin(self.origin.line)
            self.doubt = "R reported an error here" if failed else ""
            if (
                failed
                and len(expressions) == 1
                and not (isinstance(node, Call) and node.function in control.FORMS)
            ):
                continue
            try:
                if node is None:
                    raise NotFollowedError("it is not R that can be read")
                self.show(node, self.evaluate(node))
                if node is expressions[-1].node:
                    evidence.note_size(self, node)
            except (ValueError, LookupError, ArithmeticError, RecursionError) as error:
                self.scopes, self.mask, self.n_calls = [], None, 0
                for name in _assigned_in(node, self.origin.text):
                    self.spoil(name, str(error) if isinstance(error, InputError) else "")

    def origin_of(self, node: Node) -> Origin:
        if place := self._places.get(id(node)):
            return place[0].origin(*place[1:])
        return self.origin

    def stands_for(self, node: Node, written: Node) -> None:
        """A call that a pipe has completed has the place of the one that was written."""
        if id(written) in self._places:
            self._places[id(node)] = self._places[id(written)]
            self._completed.append(node)  # an identity lasts only as long as its object

    def offset_of(self, node: Node) -> int:
        return self._places[id(node)][1] if id(node) in self._places else -1

    def show(self, node: Node, meaning: Meaning) -> None:
        """Record an expression that may print."""
        if isinstance(node, Call) and node.function in (*control.FORMS, "<-", "<<-", "%<>%"):
            return
        function = meaning.function if isinstance(meaning, About) else vectors.outer_function(node)
        if isinstance(meaning, FitStep | Members):
            function = ""
        use = Use(function, fits_in(meaning), self.origin.line, self.origin.text)
        self.session.uses.setdefault(self.statement, []).append(use)

    def look_up(self, name: str) -> Meaning | None:
        for scope in reversed(self.scopes):
            if name in scope:
                return scope[name]
        found: Meaning | None = self.session.meaning(name, self.moment)
        return found

    def setting(self, name: str) -> tuple[Step, ...]:
        return self.session.meaning(name, self.moment) or ()

    def bind(self, name: str, meaning: Meaning, *, outermost: bool = False) -> None:
        meaning = self._held(name, meaning)
        if self.n_calls and not outermost:
            next(scope for scope in reversed(self.scopes) if "" in scope)[name] = meaning
        else:
            self.session.bind(name, meaning)

    def _held(self, name: str, meaning: Meaning) -> Meaning:
        """With the doubt of the code that binds it. A value is worked out once, wherever its name stands."""
        if isinstance(meaning, About) and (self.doubt or meaning.value):
            return replace(meaning, value=self.as_vector(self._held(name, self.as_vector(meaning))))
        if isinstance(meaning, Members) and self.doubt:
            return Members({key: self._member(name, each) for key, each in meaning.items.items()})
        if isinstance(meaning, Formula | Closure) and self.doubt and self.look_up(name) is not None:
            return unknown_value(self.origin, self.doubt)
        if not isinstance(meaning, Node):
            return meaning
        value = call("doubted", meaning, Text(self.doubt)) if self.doubt else meaning
        if self.mask is None or len(list(islice(walk(value), _MOST_NODES))) == _MOST_NODES:
            return Within(name, data=self.mask or NO_DATA, expression=value, origin=self.origin)
        return value

    def _member(self, name: str, meaning: Meaning) -> Meaning:
        if isinstance(meaning, Members):
            return About("", found) if (found := fits_in(meaning)) else unknown_value(self.origin, self.doubt)
        return self.doubted(meaning) if isinstance(meaning, Step) else self._held(name, meaning)

    def spoil(self, name: str, reason: str = "") -> None:
        """A step that is not followed may have changed this variable."""
        old = self.look_up(name)
        if isinstance(old, Node | About):
            self.bind(name, unknown_value(self.origin, reason))
        else:
            self.bind(name, self.unknown(old if isinstance(old, Step) else self.unmade(name), reason))

    def unknown(self, data: Step, reason: str) -> Step:
        return self.like(data, Unknown(self.origin, data, None, reason))

    def like(self, old: Step, new: Step) -> Step:
        """The new frame, with the groups and the index of the old unless it has its own."""
        for kept in (self.groups, self.panels):
            if old in kept:
                kept.setdefault(new, kept[old])
        if old in self.tibbles:
            self.tibbles.add(new)
        return new

    def renumbered(self, data: Step) -> Step:
        """A tibble's rows are always numbered from 1, as dplyr numbers any that have no names."""
        return self.like(data, Relabel(UNLISTED, data, call("renumbered", call("row_label"))))

    def unmade(self, name: str) -> Step:
        """A frame that the code uses without making it. It may come from a workspace that was loaded."""
        workspaces, hidden = self.setting(WORKSPACE), self.setting(HIDDEN)
        key = name, (workspaces, hidden)
        if key not in self._unmade:
            load = Load(Origin(self.origin.line, ""), name, "R", shown=False, assumed=not self.statement.text)
            self._unmade[key] = loads.from_workspace(self, name, workspaces) or load
            if hidden:
                self._unmade[key] = Unknown(hidden[-1].origin, self._unmade[key], None, workspace.UNSEEN)
        return self._unmade[key]

    @contextmanager
    def masked_by(self, data: Step | None) -> Iterator[None]:
        before, self.mask = self.mask, data
        try:
            yield
        finally:
            self.mask = before

    @contextmanager
    def scope(self, variables: dict[str, Meaning]) -> Iterator[None]:
        self.scopes.append(variables)
        try:
            yield
        finally:
            self.scopes.pop()

    def evaluate(self, node: Node, name: str | None = None) -> Meaning:
        """``name`` is that which the result is about to be given."""
        self.n_read += 1
        match node:
            case Within():
                return node
            case Name():
                return self._variable(node)
            case Group(inner):
                found = self.evaluate(inner, name)
                return Group(found) if isinstance(found, Node) else found
            case Chain() | Unary() if is_formula(node):
                return Formula(node)
            case Chain() | Unary():
                return vectors.operated(self, node)
            case Subscript():
                return indexing.subscripted(self, node)
            case Call():
                return self._call(node, name)
        return node

    def _variable(self, node: Name) -> Meaning:
        name = node.name
        found = None if node.package else self.look_up(name)
        is_local = any(name in scope for scope in self.scopes)
        if found is None and (name in _CONSTANTS or name == "NULL"):
            return Name(name)
        if found is None and name in _LISTS:
            found = within(NO_DATA, listed(_LISTS[name]))
        if found is None and not node.package:
            found = self._in_attached(name)
        if self.mask is not None and not is_local:
            if isinstance(found, Within):
                return Within(name, data=NO_DATA, expression=found, masked=True)
            if not node.package and not (found is not None and self.lacks(self.mask, name)):
                return Name(name)
        return self.unmade(name) if found is None else found

    def lacks(self, data: Step, name: str) -> bool:
        try:
            return name not in self.columns(data)
        except InputError:
            return True

    def _in_attached(self, name: str) -> Node | None:
        attached = self.setting(ATTACHED)
        if attached and self.session.inspector is None:
            return None
        return next((within(data, Name(name)) for data in attached[::-1] if not self.lacks(data, name)), None)

    def _call(self, node: Call, name: str | None) -> Meaning:
        function, own = node.function, None if node.package else self.look_up(node.function)
        if node.package in ("plyr", "data.table"):
            self.packages.add(node.package)
        if form := control.FORMS.get(function) or control.CALLS.get(function):
            return form(self, node, name)
        if function in ("<-", "<<-"):
            return assignment.assign(self, *children(node), outermost=function == "<<-")
        if isinstance(own, Closure):
            return control.applied(self, own, node.arguments, name)
        if fits.is_fit(self, node):
            return fits.fitted(self, node, name)
        if function in loads.READERS:
            return loads.loaded(self, node, name)
        place = verbs.subject_place(node)
        first = None if place is None else node.arguments[place].value
        subject = None if first is None else self.subject(first, function)
        rest = [each for k, each in enumerate(node.arguments) if k != place]
        try:
            if function == "update" and isinstance(subject, FitStep | Formula):
                return fits.updated(self, subject, node, rest, name)
            if function in fits.SELECTORS and isinstance(subject, FitStep):
                return fits.selected(self, subject, node, name)
            if function in ("as.data.frame", "as_tibble") and _is_matrix(subject):
                subject = self.as_frame(subject)
            if isinstance(subject, Step) and (result := verbs.applied(self, function, subject, rest)):
                return verbs.finished(self, function, subject, result) if isinstance(result, Step) else result
            return vectors.called(self, node, place, subject)
        except InputError as error:
            if isinstance(subject, Step) and not (is_unmade(subject) and function not in verbs.VERBS):
                return self.unknown(subject, str(error))
            return unknown_value(self.origin, str(error))

    def subject(self, node: Node, function: str) -> Meaning:
        """A verb's frame is no column of another."""
        return self.outside(node) if function in verbs.OF_FRAMES_ONLY else self.evaluate(node)

    def outside(self, node: Node) -> Meaning:
        if not isinstance(node, Name):
            return self.evaluate(node)
        with self.masked_by(None):
            return self.evaluate(node)

    def frame(self, node: Node) -> Step:
        return self.as_frame(self.outside(node), node.name if isinstance(node, Name) else "")

    def as_frame(self, meaning: Meaning, name: str = "") -> Step:
        """What is not known to be a frame is guessed to be one of the data given."""
        if isinstance(meaning, Step):
            return meaning
        if isinstance(meaning, About) and (fitting := self.calls.get(meaning.fits[0])):
            return self.unknown(fitting.frame, f"it does not know {meaning.function}")
        origin, reason = self.origin, ""
        while isinstance(meaning, Within) and meaning.data is NO_DATA:
            origin, meaning = meaning.origin if meaning.origin.text else origin, meaning.expression
        if isinstance(meaning, Call) and meaning.function == "cbind":
            return verbs.side_by_side(
                self, [(each.name, each.value or NO_DATA) for each in meaning.arguments]
            )
        if isinstance(meaning, Call):
            reason = f"it does not know {meaning.function}()"
        if isinstance(meaning, Within) and isinstance(meaning.data, Unknown):
            origin, reason = meaning.data.origin, meaning.data.reason
        return Unknown(origin, Load(UNLISTED, name, "R", shown=False), None, reason)

    def vector(self, node: Node, data: Step | None = None) -> Node:
        """With ``data``, its columns hide variables."""
        with self.masked_by(data or self.mask):
            return self.as_vector(self.evaluate(node))

    def as_vector(self, meaning: Meaning) -> Node:
        if isinstance(meaning, Node):
            return meaning
        if isinstance(meaning, Load) and is_unmade(meaning):
            return within(self.unmade(""), Name(meaning.name))
        if isinstance(meaning, Unknown):
            return unknown_value(meaning.origin, meaning.reason)
        if isinstance(meaning, About) and (value := fits.value_of(self, meaning)):
            return value
        if isinstance(meaning, Step) and self.session.inspector:
            try:
                columns = named(self.columns(meaning))
            except InputError as error:
                return unknown_value(self.origin, str(error))
            return within(meaning, columns[0] if len(columns) == 1 else call("cbind", *columns))
        return unknown_value(self.origin, "it takes a value that is not a column of the data")

    def constants(self, node: Node) -> list[Constant]:
        with self.masked_by(None):
            return self.values(self.vector(node))

    def texts(self, node: Node) -> list[str]:
        return [as_text(value) for value in self.constants(node)]

    def constant(self, node: Node | None, default: Constant = "") -> Constant:
        return default if node is None else single(self.constants(node))

    def text(self, node: Node | None, default: str = "") -> str:
        return as_text(self.constant(node, default))

    def flag(self, node: Node | None, *, default: bool = False) -> bool:
        return bool(self.constant(node, default))

    def whole(self, node: Node | None, default: int = 0) -> int:
        number = self.constant(node, default)
        if isinstance(number, str) or not abs(number) < 2**53:
            raise NotFollowedError("it needs a whole number")
        return int(number)

    def with_values(self, arguments: Sequence[Argument]) -> list[Argument]:
        return [replace(each, value=each.value and self.vector(each.value)) for each in arguments]
