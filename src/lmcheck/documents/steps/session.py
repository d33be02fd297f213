"""What a language's parser finds: the fits, what is printed of them, and what each name stood for when."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from lmcheck.claims.claim import Preparation, Specification
from lmcheck.documents.statement import Language, Statement
from lmcheck.documents.steps.steps import Inspector, Load, Origin, Step


@dataclass(frozen=True, eq=False)
class FitStep:
    """A call or command that fits a model of any kind."""

    language: Language
    line: int
    statement_line: int
    text: str
    function: str  # such as "lm", "feols", "ols", "regress" or "glm"
    name: str | None  # of the variable or stored estimate that it was given
    least_squares: bool
    specification: Specification
    errors: str = ""  # the code's words for its standard errors, such as "HC1", "robust" or "cluster"
    clusters: tuple[str, ...] = ()
    quiet: bool = False  # whether it prints nothing itself
    known: bool = True  # False for a printed Call of a function that may or may not be least squares


class Use(NamedTuple):
    """A top-level expression that may print."""

    function: str  # the outer call or attribute, such as "summary", "summary$r.squared" or "params"
    fits: tuple[FitStep, ...]  # those in its arguments, in order
    line: int
    text: str


class AsPrepared(NamedTuple):
    """The preparation of a model that is fitted to the data just as a step leaves them."""

    data: Step

    def finish(self, told: Specification, inspector: Inspector) -> tuple[Step, Specification]:
        return self.data, told


class Session:
    """One language's part of a document. Its parser calls ``begin`` at each piece of code, in running order."""

    def __init__(self, language: Language) -> None:
        self.language = language
        self.fits: list[FitStep] = []
        self.uses: dict[Statement, list[Use]] = {}
        self.now = 0  # how many pieces of code have begun
        self._moments: dict[int, int] = {}  # by line, the last that began there
        self._lines: list[int] = []
        self._history: dict[str, list[tuple[int, Any]]] = {}

    def begin(self, line: int) -> None:
        self.now += 1
        self._moments[line] = self.now

    def bind(self, name: str, meaning: Any) -> None:
        """Stata's data in memory have the empty name."""
        self._history.setdefault(name, []).append((self.now, meaning))

    def meaning(self, name: str, moment: int | None = None) -> Any:
        """What a name stands for, by default now. None if nothing."""
        history = self._history.get(name, [])
        count = len(history) if moment is None else bisect_right(history, moment, key=lambda each: each[0])
        return history[count - 1][1] if count else None

    def bound(self) -> Sequence[str]:
        return list(self._history)

    def moment_at(self, line: int) -> int:
        """That of the last code that stands at or above a line."""
        if len(self._lines) != len(self._moments):
            self._lines = sorted(self._moments)
        count = bisect_right(self._lines, line)
        return self._moments[self._lines[count - 1]] if count else 0

    def named(self, name: str, line: int) -> FitStep | None:
        found = self.meaning(name, self.moment_at(line))
        return found if isinstance(found, FitStep) else None

    def preparation_at(self, line: int, name: str | None) -> Preparation | None:
        found = self.meaning(name or "", self.moment_at(line))
        unmade = Load(Origin(line, ""), name or "", self.language, shown=False)
        return AsPrepared(found if isinstance(found, Step) else unmade)
