"""Python's statements: assignment, conditions, loops, and the functions that a document defines."""

import ast
from collections import ChainMap
from collections.abc import Callable, Sequence
from contextlib import nullcontext, suppress
from dataclasses import replace
from typing import Any

from lmcheck.documents.steps.python import frames, indexing, operators, plain
from lmcheck.documents.steps.python.calls import Caller, Named
from lmcheck.documents.steps.python.draws import Stream
from lmcheck.documents.steps.python.fits import Model
from lmcheck.documents.steps.python.groups import each_group
from lmcheck.documents.steps.python.meanings import (
    FAULTS,
    Frame,
    Function,
    Groups,
    Library,
    Meaning,
    Opaque,
    Rows,
    Series,
    label_of,
    require,
)
from lmcheck.documents.steps.reading import MAX_TURNS
from lmcheck.documents.steps.session import FitStep, Session
from lmcheck.documents.steps.steps import NotFollowedError, Origin

MAX_DEPTH = 12  # of calls of the document's own functions
MAX_IN_ONE = 20_000  # expressions read for one statement, past which its loops and functions are not followed
_UNDECIDED = "it cannot tell whether this runs"
_UNCOUNTED = "it cannot tell how often this runs"
_GLOBALS = "(globals)"


class _Jump(Exception):
    """``return``, ``break`` or ``continue``."""

    def __init__(self, node: ast.stmt, value: Meaning = None) -> None:
        self.node, self.value = node, value


class Reader(Caller):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.lines: dict[int, str] = {}
        self.code = "\n".join(statement.text for statement in session.statements)
        self.stream: Stream | None = None  # NumPy's own generator, once it has a seed
        self.models: dict[FitStep, Model] = {}
        self.unseen = ""  # a sentence, once there are signs that other code ran than the document shows
        self._depth = self._start = 0
        self._returned: Meaning = None  # by a ``return`` that may or may not have run

    @property
    def is_spent(self) -> bool:
        return super().is_spent or self.n_read - self._start > MAX_IN_ONE

    def read(self, node: ast.stmt, *, is_shown: bool, doubt: str = "") -> None:
        """A statement at the top of a cell."""
        self._start = self.n_read
        with self.at(self.origin_of(node)), self.guarding(doubt), suppress(_Jump):
            try:
                if not (is_shown and isinstance(node, ast.Expr)):
                    self.execute(node)
                elif (value := self.evaluate(node.value)) is not None:
                    outer = node.value.func if isinstance(node.value, ast.Call) else node.value
                    self.show([value], getattr(outer, "attr", getattr(outer, "id", "other")))
            except FAULTS:
                self.spoil_all("")

    def origin_of(self, node: ast.stmt) -> Origin:
        last = node.lineno if hasattr(node, "body") else min(node.end_lineno or 0, node.lineno + 20)
        return Origin(
            node.lineno, " ".join(self.lines.get(at, "")[:300] for at in range(node.lineno, last + 1))
        )

    def block(self, body: Sequence[ast.stmt]) -> None:
        for place, node in enumerate(body):
            with self.at(self.origin_of(node)):
                if isinstance(node, ast.If):
                    self.branch(node, body[place + 1 :])
                else:
                    self.execute(node)

    def execute(self, node: ast.stmt) -> None:
        match node:
            case ast.Expr(value):
                self.evaluate(value)
            case ast.Assign(targets, value):
                found = self.evaluate(value)
                for target in targets:
                    self.assign(target, found)
            case ast.AnnAssign(target, _, value) if value:
                self.assign(target, self.evaluate(value))
            case ast.AugAssign():
                self.augment(node)
            case ast.Delete(targets):
                for target in targets:
                    if isinstance(target, ast.Subscript):
                        self.call_method(
                            self.evaluate(target.value), "pop", [self.evaluate(target.slice)], {}
                        )
            case ast.Import(names):
                for each in names:
                    root = each.name.partition(".")[0]
                    self.bind(each.asname or root, Library(each.name if each.asname else root))
            case ast.ImportFrom(module, names):
                for each in names:
                    self.bind(each.asname or each.name, self.attribute(Library(module or ""), each.name))
            case ast.FunctionDef(name):
                self.bind(name, Opaque(self.origin) if node.decorator_list else self.defined(node))
            case ast.ClassDef(name):
                self.bind(name, Opaque(self.origin))
            case ast.Global(names):
                self.scope[_GLOBALS] = {*names, *self.scope.maps[0].get(_GLOBALS, ())}
            case ast.Return(value):
                raise _Jump(node, self.evaluate(value))
            case ast.Break() | ast.Continue():
                raise _Jump(node)
            case ast.If():
                self.branch(node, [])
            case ast.For(target, items, body):
                self.loop(target, self.evaluate(items), lambda: self.block(body))
                self.perhaps(node.orelse)
            case ast.While(_, body):
                self.loop(None, None, lambda: self.block(body))
            case ast.With(items, body):
                for item in items:
                    if item.optional_vars:
                        self.assign(item.optional_vars, self.unknown([self.evaluate(item.context_expr)]))
                self.block(body)
            case ast.Try(body, _, otherwise, last):
                self.block([*body, *otherwise, *last])
            case ast.Match(_, cases):
                for case in cases:
                    self.perhaps(case.body)

    def assign(self, target: ast.expr, value: Meaning) -> None:
        match target:
            case ast.Name(name):
                is_global = name in self.scope.maps[0].get(_GLOBALS, ())
                self.bind(name, value, self.scope.maps[-1] if is_global else None)
                if not self._depth:
                    self.name_fit(name, value)
            case ast.Tuple(parts) | ast.List(parts):
                is_listed = isinstance(value, list | tuple) and len(value) == len(parts)
                for place, part in enumerate(parts):
                    self.assign(part, value[place] if is_listed else self.unknown([value]))
            case ast.Starred(inner):
                self.assign(inner, self.unknown([value]))
            case ast.Subscript(owner, key):
                self.assign_item(self.evaluate(owner), self.evaluate(key), value)
            case ast.Attribute(owner, name):
                self.assign_attribute(self.evaluate(owner), name, value)

    def assign_item(self, owner: Meaning, key: Meaning, value: Meaning) -> None:
        if isinstance(owner, Opaque) and not owner.fits and isinstance(value, Rows):
            owner = self.frame(owner)
        try:
            indexing.assign(self, owner, key, value)
        except FAULTS as error:
            indexing.spoil_target(self, owner, key, value, self.unknown([], error).reason)

    def assign_attribute(self, owner: Meaning, name: str, value: Meaning) -> None:
        if isinstance(owner, Opaque) and owner.fits:
            owner.function = owner.function if name == "columns" else "other"
        if not isinstance(owner, Rows):
            return
        try:
            if name == "index":
                self.overwrite(owner, frames.with_labels(self, owner, value))
            elif isinstance(owner, Series):
                require(name == "name" and owner.node is not indexing.LABEL)
                owner.name, owner.owner = label_of(value), None
            elif name == "columns" and isinstance(owner, Frame):
                self.overwrite(owner, frames.with_names(self, owner, value))
            elif name in self.columns(owner.data):
                self.assign_item(owner, name, value)
        except FAULTS as error:
            self.spoil(owner, self.unknown([], error).reason)

    def augment(self, node: ast.AugAssign) -> None:
        old, other = self.evaluate(node.target), self.evaluate(node.value)
        if type(old) is list and isinstance(node.op, ast.Add):
            self.call_method(old, "extend", [other], {})
            return
        new = self.operate(type(node.op), old, other)
        if (
            isinstance(node.target, ast.Name)
            and isinstance(old, Rows)
            and not old.is_cell
            and type(new) is type(old)
        ):
            self.overwrite(old, new)
        else:
            self.assign(node.target, new)

    def branch(self, node: ast.If, rest: Sequence[ast.stmt]) -> None:
        test = self.evaluate(node.test)
        if isinstance(test, Series) and test.is_cell:
            require(not self.is_spent)
            yes, no = (self.outcome([*body, *rest]) for body in (node.body, node.orelse))
            raise _Jump(ast.Return(), operators.chosen(self, test, yes, no))
        try:
            bodies = [node.body if self.truth(test) else node.orelse]
        except FAULTS:
            bodies = [node.body, node.orelse]
        for body in bodies:
            (self.block if len(bodies) == 1 else self.perhaps)(body)

    def outcome(self, body: Sequence[ast.stmt]) -> Meaning:
        """What a function returns for the rows that take this way through it."""
        with self.inside(ChainMap(dict(self.scope.maps[0]), *self.scope.maps[1:])):
            try:
                self.block(body)
            except _Jump as jump:
                require(isinstance(jump.node, ast.Return))
                return jump.value
        raise NotFollowedError("it may return nothing")

    def perhaps(self, body: Sequence[ast.stmt]) -> None:
        """If it may leave its loop or function, the rest of that is in doubt too."""
        try:
            with self.guarding(_UNDECIDED):
                self.block(body)
        except _Jump as jump:
            self.doubt = self.doubt or _UNDECIDED
            self._returned = jump.value if isinstance(jump.node, ast.Return) else self._returned

    def loop(self, target: ast.expr | None, items: Meaning, turn: Callable[[], None]) -> None:
        """One whose turns cannot be listed is read once, in doubt."""
        values: list[Meaning] | None = None
        with suppress(*FAULTS):
            values = each_group(self, items) if isinstance(items, Groups) else plain.items_of(self, items)
        is_listed = values is not None and len(values) <= MAX_TURNS
        for value in values if values is not None and is_listed else [None]:
            if not is_listed or self.is_spent:
                is_listed, value = False, self.unknown([None, items])
                value = value if isinstance(value, Opaque) else Opaque(self.origin, _UNCOUNTED)
            try:
                with self.guarding(_UNCOUNTED) if not is_listed else nullcontext():
                    if target:
                        self.assign(target, value)
                    turn()
            except _Jump as jump:
                if isinstance(jump.node, ast.Return):
                    jump.value = jump.value if is_listed else self.unknown([jump.value])
                    raise
                is_listed &= isinstance(jump.node, ast.Continue)
            if not is_listed:
                break

    def comprehension(self, node: ast.ListComp | ast.GeneratorExp | ast.DictComp) -> Meaning:
        found: list[Any] = []
        parts = [node.key, node.value] if isinstance(node, ast.DictComp) else [node.elt]

        def turn(clauses: Sequence[ast.comprehension], tests: Sequence[ast.expr]) -> None:
            if not all(self.truth(self.evaluate(test)) for test in tests):
                return
            if not clauses:
                found.append([self.evaluate(part) for part in parts])
                doubts.append(self.doubt)
                return
            first, *others = clauses
            self.loop(first.target, self.evaluate(first.iter), lambda: turn(others, first.ifs))

        doubts: list[str] = []
        with self.inside(self.scope.new_child()):
            first = node.generators[0]
            items = self.evaluate(first.iter)
            if isinstance(items, Series) and len(node.generators) == len(parts) == 1 and not first.ifs:
                self.assign(first.target, replace(items, is_cell=True))
                return replace(
                    self.derived(items, self.node(self.evaluate(parts[0]), items)), name=None, is_array=True
                )
            self.loop(first.target, items, lambda: turn(node.generators[1:], first.ifs))
        if any(doubt != self.doubt for doubt in doubts) or (self.is_spent and not self.doubt):
            return self.unknown(
                [None, *(each for each in found for each in each if not isinstance(each, Rows))]
            )
        if isinstance(node, ast.DictComp):
            require(all(plain.is_plain(key) for key, _ in found))
            return dict(found)
        return [value for (value,) in found]

    def run(self, function: Function, values: list[Meaning], named: Named) -> Meaning:
        require(self._depth < MAX_DEPTH and not super().is_spent, "its functions pass their limit")
        given, body = function.node.args, function.node.body
        names = [each.arg for each in (*given.posonlyargs, *given.args)]
        own = {*names, *(each.arg for each in given.kwonlyargs)}
        bound = {**function.defaults, **dict(zip(names, values, strict=False))}
        bound |= {name: value for name, value in named.items() if name in own}
        require(own <= bound.keys())
        if given.vararg:
            bound[given.vararg.arg] = tuple(values[len(names) :])
        if given.kwarg:
            bound[given.kwarg.arg] = {name: value for name, value in named.items() if name not in own}
        self._depth += 1
        before, outer, self._returned = self.doubt, self._returned, None
        try:
            with self.inside(function.scope.new_child(bound)), self.guarding():
                result = None if isinstance(body, list) else self.evaluate(body)
                try:
                    self.block(body if isinstance(body, list) else [])
                except _Jump as jump:
                    result = jump.value
                if self.doubt == before:
                    return result
                return self.in_doubt(self._returned if result is None else result)
        finally:
            self._depth -= 1
            self._returned = outer
