"""What the readers of R and Python share: where they have reached, and their questions of the data."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from lmcheck.design.syntax import Name, Node
from lmcheck.documents.steps.constants import MAX_LISTED, Constant, spelled_out
from lmcheck.documents.steps.session import Session
from lmcheck.documents.steps.steps import (
    UNLISTED,
    Assign,
    Blank,
    GroupBy,
    Inspector,
    NotFollowedError,
    Origin,
    Step,
    Unknown,
    within,
)

MAX_TURNS = 200  # of a loop; a longer one is read once, as a step that is not followed
MAX_EXPRESSIONS = 200_000  # read in one document, past which no loop or function is followed
NO_DATA = Blank(UNLISTED)


class Reading:
    def __init__(self, session: Session) -> None:
        self.session = session
        self.origin = UNLISTED  # of the code being read
        self.doubt = ""  # why that code may not have done as it says
        self.n_read = 0

    @property
    def inspector(self) -> Inspector:
        if self.session.inspector is None:
            raise NotFollowedError("only the data can tell")
        return self.session.inspector

    @property
    def is_spent(self) -> bool:
        return self.n_read > MAX_EXPRESSIONS

    @contextmanager
    def at(self, origin: Origin) -> Iterator[None]:
        before, self.origin = self.origin, origin
        try:
            yield
        finally:
            self.origin = before

    @contextmanager
    def doubting(self, reason: str) -> Iterator[None]:
        before, self.doubt = self.doubt, self.doubt or reason
        try:
            yield
        finally:
            self.doubt = before

    def doubted(self, data: Step, columns: Sequence[str] | None = None) -> Step:
        """The data, with these columns or all in doubt if the code being read is."""
        names = None if columns is None else tuple(columns)
        return Unknown(self.origin, data, names, self.doubt) if self.doubt else data

    def columns(self, data: Step) -> list[str]:
        return list(self.inspector.names(data))

    def values(self, node: Node, data: Step = NO_DATA) -> list[Constant]:
        """If they rest on an unknown step, so does the rest of the code being read."""
        if (values := spelled_out(node)) is not None:
            return values
        value = self.inspector.value(data, node)
        from lmcheck.design.values import Factor  # only the second reading comes this far

        if len(value) > MAX_LISTED:
            raise NotFollowedError(f"it lists more than {MAX_LISTED:,} values")
        if not self.inspector.is_certain(data, node):
            self.doubt = self.doubt or "it rests on a value that is in doubt"
        if isinstance(value, Factor):
            return [value.levels[code] if code >= 0 else math.nan for code in value.codes]
        is_truths = value.kind == "logical" and not value.missing().any()
        return [bool(number) if is_truths else number for number in value.values.ravel().tolist()]

    def assigned(self, data: Step, values: dict[str, Node]) -> Step:
        """Each value is worked out on the data as they were before any."""
        before = data
        for name, value in values.items():
            data = Assign(self.origin, data, name, value if data is before else within(before, value))
        return data


def in_groups(data: Step, by: Sequence[str], change: Callable[[Step], Step]) -> Step:
    return GroupBy(UNLISTED, change(GroupBy(UNLISTED, data, tuple(by))), ()) if by else change(data)


def named(names: Sequence[str]) -> list[Node]:
    return [Name(name) for name in names]
