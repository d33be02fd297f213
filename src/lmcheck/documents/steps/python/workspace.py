"""The names in a Python session, what is in doubt among them, and the steps that all its code shares."""

from collections import ChainMap
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Any, TypeVar

from lmcheck.design.syntax import Name, Node, Numeral, Text
from lmcheck.documents.steps.constants import MAX_LISTED
from lmcheck.documents.steps.python.meanings import (
    RANDOM,
    VALUE,
    Frame,
    Function,
    Library,
    Meaning,
    Opaque,
    Rows,
    Scalar,
    Scope,
    Series,
    fits_in,
    parts_of,
    require,
)
from lmcheck.documents.steps.reading import Reading
from lmcheck.documents.steps.session import FitStep, Session
from lmcheck.documents.steps.steps import (
    NA,
    UNLISTED,
    Assign,
    Blank,
    Filter,
    GroupBy,
    Load,
    NotFollowedError,
    Rename,
    Select,
    Step,
    Unknown,
    Within,
    call,
    unknown_value,
    within,
)

SomeRows = TypeVar("SomeRows", bound=Rows)
_VERSIONS = "whether one object changes with the other depends on the version of pandas"


class Workspace(Reading):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.scope: Scope = ChainMap()
        self.lost: dict[int, tuple[Meaning, Opaque]] = {}  # lists and dicts that were changed in doubt
        self._unsure: list[
            tuple[dict[str, Meaning], str, Meaning]
        ] = []  # names bound in doubt, and from what

    def bind(self, name: str, value: Meaning, scope: Any = None) -> None:
        scope = self.scope.maps[0] if scope is None else scope
        if self.doubt:
            self._unsure.append((scope, name, scope.get(name)))
        if isinstance(value, Series) and value.owner is not None:
            value.owner.views.append(value)
        scope[name] = value

    def current(self, value: Meaning) -> Meaning:
        if isinstance(value, Opaque) and value.frame is not None:
            return value.frame
        return self.lost[id(value)][1] if id(value) in self.lost else value

    @contextmanager
    def guarding(self, reason: str = "") -> Iterator[None]:
        """A doubt that arises inside ends here, and stays with the names that were bound under it."""
        start, origin = len(self._unsure), self.origin
        with self.doubting(reason):
            try:
                yield
            finally:
                with self.at(origin):
                    for scope, name, before in self._unsure[start:]:
                        scope[name] = self.in_doubt(scope[name], before)
                del self._unsure[start:]

    def in_doubt(self, value: Meaning, before: Meaning = None) -> Meaning:
        if not self.doubt or isinstance(value, Function | Library):
            return value
        if isinstance(value, Rows):
            if not (isinstance(value.data, Unknown) and value.data.columns is None):
                value.data = self.doubted(value.data)  # in place, since it may have another name
            return value
        return Opaque(self.origin, self.doubt, fits_in(value, before))

    def unknown(self, inputs: Sequence[Meaning], error: Exception | None = None) -> Meaning:
        """What code that is not followed makes of these. Their data go on as they were, in doubt."""
        parts = [part for each in inputs for part in parts_of(each)]
        origin, reason = self.origin, str(error) if isinstance(error, NotFollowedError) else ""
        if (cause := next((part for part in parts if isinstance(part, Opaque)), None)) is not None:
            origin, reason = cause.origin, cause.reason
        first = next((part for part in parts if isinstance(part, Rows)), None)
        fits = fits_in(*inputs)
        if first is None or (fits and first is not inputs[0]):
            return Opaque(origin, reason, fits)
        if isinstance(first, Series):
            data = Unknown(origin, self.stored(first), (VALUE,), reason)
            return replace(first, data=data, node=Name(VALUE))
        return replace(first, data=Unknown(origin, first.data, None, reason))

    def spoil(self, value: Meaning, reason: str = "", *added: Meaning) -> None:
        """For something that may have been changed in place."""
        if isinstance(value, Series):
            self.overwrite(value, self.unknown([value], NotFollowedError(reason)))
        elif isinstance(value, Frame):
            value.data = Unknown(self.origin, value.data, None, reason)
        elif isinstance(value, list | dict):
            self.lost[id(value)] = value, Opaque(self.origin, reason, fits_in(value, *added))
        elif isinstance(value, Opaque):
            value.fits = fits_in(value, *added)

    def overwrite(self, old: Rows, new: Rows) -> None:
        require(type(old) is type(new))
        old.data, old.index = self.doubted(new.data), new.index
        if isinstance(old, Series) and isinstance(new, Series):
            old.node = new.node
            if old.owner is not None and old.name is not None:
                value = call("doubted", self.node(old, old.owner), Text(_VERSIONS))
                old.owner.data = Assign(self.origin, old.owner.data, old.name, value)

    def doubt_views(self, frame: Frame, name: str) -> None:
        """Before pandas 3, a column that was taken from a frame changed with its cells."""
        for view in (view for view in frame.views if view.name == name):
            view.node = self.derived(view, call("doubted", view.node, Text(_VERSIONS))).node

    def unmade(self, name: str) -> Frame:
        return Frame(data=Load(self.origin._replace(text=""), name, "Python", shown=False))

    def frame(self, value: Meaning) -> Frame:
        if isinstance(value, Opaque):
            if value.frame is None:
                data = Blank(UNLISTED) if value.reason == RANDOM else self.unmade("").data
                value.frame = Frame(data=Unknown(value.origin, data, None, value.reason))
            return value.frame
        if isinstance(value, Frame):
            return value
        series = self.series(value)
        name = series.name or "0"
        data = Select(UNLISTED, Assign(UNLISTED, series.data, name, series.node), (name,))
        return Frame(data=data, index=series.index, is_array=series.is_array)

    def series(self, value: Meaning) -> Series:
        if isinstance(value, Frame):
            (name,) = self.columns(value.data)
            return self.column(value, name)
        if isinstance(value, list | tuple):
            return Series(data=Blank(self.origin, len(value)), node=self.node(value), is_array=True)
        require(isinstance(value, Series))
        found: Series = value
        return found

    def column(self, frame: Frame, name: str) -> Series:
        return Series(
            data=frame.data,
            node=Name(name),
            name=None if frame.is_array else name,
            index=frame.index,
            is_array=frame.is_array,
            is_cell=frame.is_cell,
        )

    def columns(self, data: Step) -> list[str]:
        names = super().columns(data)
        self.n_read += len(names)
        return names

    def names(self, frame: Frame) -> list[str]:
        """Its columns, for use elsewhere. If those are in doubt, so is the rest of the code being read."""
        if not self.inspector.is_certain(frame.data):
            self.doubt = self.doubt or "it rests on columns that are in doubt"
        return self.columns(frame.data)

    def node(self, value: Meaning, beside: Rows | None = None) -> Node:
        """As an expression on the data of ``beside``."""
        match value:
            case Rows() if beside is not None:
                series = self.series(value)
                if series.data is beside.data:
                    return series.node
                return within(series.data, series.node, aligned=not (series.is_array or beside.is_array))
            case Scalar():
                return value.node
            case Opaque():
                return unknown_value(value.origin, value.reason)
            case bool():
                return Name(str(value).upper())
            case str():
                return Text(value)
            case int() | float() if value == value:
                return Numeral(float(value), isinstance(value, int))
            case None | float():
                return NA
            case list() | tuple() if not any(isinstance(each, list | tuple) for each in value):
                self.n_read += len(value) // 10
                return call("c", *map(self.node, value))
        raise NotFollowedError

    def derived(self, series: Series, node: Node, data: Step | None = None) -> Series:
        """Worked out once, however often it is used."""
        data = series.data if data is None else data
        return replace(series, node=Within("", data=data, expression=node, aligned=True, origin=self.origin))

    def stored(self, series: Series) -> Step:
        return Assign(UNLISTED, series.data, VALUE, series.node)

    def along(self, series: Series, make: Callable[[Node], Node]) -> Series:
        """With a function that reads several rows at once: those of each group, if it has any."""
        require(not series.is_cell)
        return self.derived(series, make(Name(VALUE)), self.stored(series))

    def summary(self, series: Series, make: Callable[[Node], Node]) -> Series | Scalar:
        require(not series.is_cell)
        if series.is_grouped:
            return self.along(series, make)
        return Scalar(Within("", data=self.stored(series), expression=make(Name(VALUE)), origin=self.origin))

    def kept(self, rows: SomeRows, condition: Node, *, by_position: bool = False) -> SomeRows:
        return self.rearranged(rows, lambda data: Filter(self.origin, data, condition, by_position))

    def rearranged(self, rows: SomeRows, change: Callable[[Step], Step]) -> SomeRows:
        require(not rows.is_cell)
        if isinstance(rows, Series):
            require(not rows.is_grouped)
            return replace(rows, data=change(self.stored(rows)), node=Name(VALUE))
        return replace(rows, data=change(rows.data))

    def by_column(self, rows: Rows, change: Callable[[Series], Meaning], names: Any = None) -> Meaning:
        if isinstance(rows, Series):
            return change(rows)
        assert isinstance(rows, Frame)
        names = self.columns(rows.data) if names is None else names
        values = {name: self.node(change(self.column(rows, name)), rows) for name in names}
        return replace(rows, data=self.assigned(rows.data, values))

    def constant(self, value: Meaning) -> Meaning:
        """A ``Scalar`` as the value that it has."""
        if not isinstance(value, Scalar):
            return value
        (found,) = self.spelled_out(value.node)
        return found

    def spelled_out(self, node: Node) -> list[Meaning]:
        self.n_read += 20
        values: list[Meaning] = list(self.values(node))
        with suppress(AttributeError):
            if self.inspector.value(Blank(UNLISTED), node).kind == "integer":  # type: ignore[union-attr]
                return [int(each) if each == each else each for each in values]
        return values

    def whole(self, value: Meaning) -> int:
        number = self.constant(value)
        require(isinstance(number, int | float) and number == int(number) and abs(number) <= MAX_LISTED**2)
        return int(number)

    def name_fit(self, name: str, value: Meaning) -> None:
        if isinstance(value, FitStep) or self.session.meaning(name) is not None:
            self.session.bind(name, value if isinstance(value, FitStep) else None)


def same_rows(first: Step, second: Step) -> bool:
    """Whether the code alone shows that they have."""

    def root(step: Step) -> Step:
        while isinstance(step, Assign | Select | Rename | GroupBy | Unknown):
            step = step.data
        return step

    return first is second or root(first) is root(second)
