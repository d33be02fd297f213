"""What a language's parser finds: the fits, what is printed of them, and what each name stood for when.

Code is read twice. The first reading has no data, and finds the fits. When a model is refitted, the second
can ask what the data hold, as it must for a range of columns or a dummy for each level.
"""

from bisect import bisect_right
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

from lmcheck.claims.claim import Preparation, Specification
from lmcheck.documents.statement import Language, Statement
from lmcheck.documents.steps.steps import Inspector, Load, Origin, Step, loads_of

_MOST_FRAMES = 4  # that are tried for an output whose fit the code does not show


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


class Candidate(NamedTuple):
    """A fit that an output may be of."""

    data: Step
    specification: Specification
    n_loads: int  # how many sets of data the document's fits come from
    n_fits: int  # in the whole document
    is_console: bool  # whether each command is shown, as a log shows them and a knitted page need not


class Session:
    """One reading of one language's code. Its parser calls ``begin`` at each piece, in running order."""

    def __init__(
        self,
        language: Language,
        parse: "Callable[[Sequence[Statement], Session], None]",
        statements: Sequence[Statement],
        inspector: Inspector | None = None,
    ) -> None:
        self.language = language
        self.inspector = inspector  # None in the first reading
        self.fits: list[FitStep] = []
        self.uses: dict[Statement, list[Use]] = {}
        self.now = 0  # how many pieces of code have begun
        self._parse, self.statements = parse, statements
        self._moments: dict[int, int] = {}  # by line, the last that began there
        self._history: dict[str, list[tuple[int, Any]]] = {}
        self._fitted: dict[Hashable, list[tuple[Step, Specification]]] = {}  # by place, once for each pass
        self._made: dict[FitStep, int] = {}  # the moment of each
        self._fitted_to: list[tuple[Step, int]] = []
        self._second: dict[Inspector, Session] = {}
        parse(statements, self)
        self._lines = sorted(self._moments)

    def begin(self, line: int) -> None:
        self.now += 1
        self._moments[line] = self.now

    def bind(self, name: str, meaning: Any) -> None:
        """A ``Step`` for a frame, and a ``FitStep`` for a fit. Stata's data in memory have the empty name."""
        self._history.setdefault(name, []).append((self.now, meaning))

    def record(self, fit: FitStep, data: Step, place: Hashable = None) -> FitStep:
        """Add a fit, and give it its preparation. ``place`` tells apart the fits that share a line."""
        place = (fit.line, place)
        passes = self._fitted.setdefault(place, [])
        preparation = _OfFit(self, place, len(passes))
        passes.append((data, fit.specification))
        self._fitted_to.append((data, self.now))
        self.fits.append(replace(fit, specification=fit.specification._replace(preparation=preparation)))
        self._made[self.fits[-1]] = self.now
        return self.fits[-1]

    def moment_of(self, fit: FitStep) -> int:
        return self._made[fit]

    def meaning(self, name: str, moment: int | None = None) -> Any:
        """What a name stands for, by default now. None if nothing."""
        history = self._history.get(name, [])
        count = len(history) if moment is None else bisect_right(history, moment, key=lambda each: each[0])
        return history[count - 1][1] if count else None

    def bound(self) -> Sequence[str]:
        return list(self._history)

    def moment_at(self, line: int) -> int:
        """That of the last code that stands at or above a line."""
        count = bisect_right(self._lines, line)
        return self._moments[self._lines[count - 1]] if count else 0

    def named(self, name: str, line: int) -> FitStep | None:
        found = self.meaning(name, self.moment_at(line))
        return found if isinstance(found, FitStep) else None

    def preparation_at(self, line: int, name: str | None) -> Preparation:
        return _AtLine(self, line, name or "")

    def with_data(self, inspector: Inspector) -> "Session":
        """The second reading."""
        if inspector not in self._second:
            self._second[inspector] = Session(self.language, self._parse, self.statements, inspector)
        return self._second[inspector]

    def frames_fitted(self, moment: int) -> list[Step]:
        """The data of the last few fits up to a moment, the latest first."""
        made = [data for data, when in self._fitted_to if when <= moment]
        return list(dict.fromkeys(reversed(made)))[:_MOST_FRAMES]

    def candidate(self, data: Step, specification: Specification) -> Candidate:
        return Candidate(data, specification, self._n_loads, len(self.fits), self._is_console)

    @cached_property
    def _is_console(self) -> bool:
        return all(each.prompted for each in self.statements)

    @cached_property
    def _n_loads(self) -> int:
        seen: set[object] = set()
        steps = (data for passes in self._fitted.values() for data, _ in passes)
        return len({load.name for step in steps for load in loads_of(step, seen)})


@dataclass(frozen=True, eq=False, repr=False)
class _OfFit:
    session: Session
    place: Hashable
    turn: int

    def candidates(self, told: Specification, inspector: Inspector) -> list[Candidate]:
        session = self.session.with_data(inspector)
        first = self.session._fitted[self.place]
        second = session._fitted.get(self.place, first)
        if len(second) == len(first):  # else the data decide how often its loop runs
            second = [second[self.turn]]
        return [session.candidate(data, revised(told, first[self.turn][1], model)) for data, model in second]


@dataclass(frozen=True, eq=False, repr=False)
class _AtLine:
    session: Session
    line: int
    name: str

    def candidates(self, told: Specification, inspector: Inspector) -> list[Candidate]:
        session = self.session.with_data(inspector)
        found = session.meaning(self.name, session.moment_at(self.line))
        if isinstance(found, Step):
            return [session.candidate(found, told)]
        frames = [] if self.name else session.frames_fitted(session.moment_at(self.line))
        doubt = "The code does not show which data it is of."
        guesses = [session.candidate(data, told._replace(uncertain=doubt)) for data in frames]
        unmade = Load(Origin(self.line, ""), self.name, session.language, shown=False)
        return guesses or [session.candidate(unmade, told)]


def revised(told: Specification, first: Specification, second: Specification) -> Specification:
    """What the output told, with whatever the second reading of the code added to the first."""
    fields = zip(Specification._fields, first, second, strict=True)
    added: dict[str, Any] = {name: new for name, old, new in fields if new != old}
    return told._replace(**added)
