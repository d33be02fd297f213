"""``Claimed``, from which every road to a verdict starts, and the ``Case`` that its causes are handed."""

import math
import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal, NamedTuple

from lmcheck.claims.claim import Claim, Conventions, Specification, Stated, Unread, numbers_of
from lmcheck.claims.labels import corrected
from lmcheck.claims.refit import Refit
from lmcheck.core.findings import Check, Code, Finding
from lmcheck.manual import Statistics

Positions = Sequence[int | None]  # for each claimed term, its column of the model
Cause = Callable[["Case"], Sequence[Finding]]
Judge = Callable[["Claimed", Positions, Refit, float], list[Check]]

_TELLING = ("r_squared", "estimate", "std_error", "p_value", "f_statistic")


class Approximation(NamedTuple):
    """A solver that is not meant to reach every digit. Unless the caller states a tolerance, it has this."""

    rtol: float
    confirm: Callable[["Case"], str | None]  # a sentence on why it falls short here, if it is shown to


@dataclass(frozen=True, eq=False)
class Claimed:
    source: str  # as in "the numbers from ...": "statsmodels", "the printout"
    terms: Sequence[str]  # its names for the coefficients
    claims: Sequence[Claim]
    specification: Specification = field(default_factory=Specification)
    conventions: Conventions = field(default_factory=Conventions)
    # From a source that holds its own data, whose terms are its columns in order.
    refit: Refit | None = None
    # Each term's column, if that is not to go by order or by name.
    columns: Sequence[int | None] | None = None
    shown: Refit | None = None  # the model as R would write it, where ``refit`` is another form of it
    unread: Sequence[Unread] = ()
    findings: Sequence[Finding] = ()  # what was evident in reading it
    causes: Sequence[Cause] = ()  # faults that are particular to it, which are always looked for
    last_resorts: Sequence[Cause] = ()  # and those that are tried only while a disagreement is unexplained
    remarks: Sequence[Cause] = ()  # notes that are worth making only when nothing is wrong
    otherwise: Sequence["Claimed"] = ()  # other readings of the same text, tried if this one fails
    approximation: Approximation | None = None
    advice: str = ""  # where to look, if its own data give other numbers and no cause fits
    line: int | None = None  # where it starts in a document, from 1
    title: str = ""  # what a reader would call it: its formula, or its table's title and its column
    estimator: str = ""  # if that is not least squares, such as "a logit model". It is then never refitted
    # A table is set from outputs, by a command in a log or else by a paper's author.
    kind: Literal["output", "printed table", "table"] = "output"

    @property
    def first_hand(self) -> bool:
        """Whether the numbers come with their own model and data: none was copied, and nothing is guessed."""
        return self.refit is not None

    def claiming(self, claims: Sequence[Claim]) -> "Claimed":
        return replace(self, claims=claims)

    def rows_of(self, claim: Claim) -> Sequence[int] | None:
        """Which term each of a claim's values is for; None if they are not for terms."""
        if not claim.per_term:
            return None
        return range(len(self.terms)) if claim.rows is None else claim.rows

    def terms_of(self, claim: Claim) -> Sequence[str] | None:
        """What to call each of a claim's values."""
        if claim.rows is not None:
            return [self.terms[row] for row in claim.rows]
        return self.terms if claim.per_term else claim.labels

    def per_term(self, name: str) -> dict[int, tuple[float, Stated]]:
        """The claims of one kind, by term."""
        return {
            row: number
            for claim in self.claims
            if (claim.name or claim.statistic) == name
            for row, number in zip(self.rows_of(claim) or (), numbers_of(claim), strict=False)
        }


class Sentence(NamedTuple):
    """The numbers that prose gives for one result."""

    text: str  # from the first to the last of them
    line: int
    numbers: Mapping[str, tuple[float, Stated]]  # by role
    term: str = ""  # its words for the coefficient
    level: float = 0.95  # of its limits
    one_sided: bool = False  # whether its document speaks of such tests
    adjusted: bool = False  # or of p-values that do not follow from their tests


class Skipped(NamedTuple):
    """A block of numbers that is identified as no least-squares result."""

    what: str  # such as "a logit model" or "a description of the data"
    line: int | None
    file: str | None = None
    place: str = ""  # such as "line 12" or "page 3"


class Origin(NamedTuple):
    """What a check is about."""

    column: int | None  # of the model, if it is about a coefficient that the model has
    stated: Stated | None


@dataclass(frozen=True, eq=False)
class Case:
    """Claims beside the recomputed model: all that a cause has to go by."""

    claimed: Claimed
    positions: Positions
    refit: Refit
    rtol: float
    checks: Sequence[Check]  # one for each claimed value, in order
    judge: Judge
    explained: set[int] = field(default_factory=set)  # by the causes that have been found so far

    @property
    def statistics(self) -> Statistics:
        return self.refit.statistics

    @cached_property
    def wrong(self) -> list[int]:
        """The positions of the checks that disagree."""
        return [place for place, check in enumerate(self.checks) if check.status == "disagrees"]

    @property
    def open(self) -> list[int]:
        """Those of them that no cause has explained."""
        return [place for place in self.wrong if place not in self.explained]

    @cached_property
    def origins(self) -> list[Origin]:
        return [
            Origin(None if row is None else self.positions[row], claim.stated[k] if claim.stated else None)
            for claim in self.claimed.claims
            for k, row in enumerate(self.claimed.rows_of(claim) or [None] * len(claim.values))
        ]

    def wrong_among(self, statistics: Collection[str]) -> list[int]:
        return [place for place in self.wrong if self.checks[place].statistic in statistics]

    def claims_any(self, *statistics: str) -> bool:
        return any(check.statistic in statistics and check.status != "unchecked" for check in self.checks)

    def claimed_value(self, statistic: str) -> float:
        return next((check.claimed for check in self.checks if check.statistic == statistic), math.nan)

    def under(self, model: Refit | Statistics, claims: Sequence[Claim] | None = None) -> list[Check]:
        """The checks against another model with the same columns, or of these claims redefined."""
        refit = model if isinstance(model, Refit) else self.refit.under(model)
        claimed = self.claimed if claims is None else self.claimed.claiming(claims)
        return self.judge(claimed, self.positions, refit, self.rtol)

    def of(self, claims: Sequence[Claim]) -> "Case":
        """The same model, with other claims about the same terms."""
        checks = self.under(self.refit, claims)
        return Case(self.claimed.claiming(claims), self.positions, self.refit, self.rtol, checks, self.judge)

    def against(self, refit: Refit, positions: Positions) -> "Case":
        """The same claims, beside another model."""
        checks = self.judge(self.claimed, positions, refit, self.rtol)
        return Case(self.claimed, positions, refit, self.rtol, checks, self.judge)

    def confirmed_by(self, checks: Sequence[Check], required: Collection[str] | None = None) -> list[int]:
        """The open checks that these, from ``under``, put right; none unless they reproduce the claims.

        All must agree, or all of the ``required`` statistics. An undefined number confirms nothing.
        """
        for before, after in zip(self.checks, checks, strict=True):
            optional = required is not None and before.statistic not in required
            excused = optional and before.status == "disagrees"
            if after.status == "disagrees" and not excused:
                return []
        mended = [place for place in self.open if checks[place].status == "agrees"]
        return mended if any(math.isfinite(checks[place].recomputed) for place in mended) else []

    def error(self, code: Code, message: str, explains: Collection[int] = ()) -> list[Finding]:
        return [Finding(code, "error", message, tuple(explains))]

    def correction(
        self, among: Sequence[int] | None = None, prefer: Sequence[str] = _TELLING, proviso: str = ""
    ) -> str:
        """A sentence with the right value of the most telling of these checks, by default the open ones."""
        wrong = self.open if among is None else among
        if not wrong:
            return ""

        def telling(place: int) -> tuple[bool, int, bool, int, float]:
            check, column = self.checks[place], self.origins[place].column
            rank = prefer.index(check.statistic) if check.statistic in prefer else len(prefer)
            digits = 0 if check.stated else check.digits or 0  # a rounded number has few digits to lose
            intercept = column is not None and column == self.statistics.intercept_column
            return (
                math.isnan(check.recomputed),
                rank + 10 * min(digits, 2),
                intercept,
                digits,
                -self._harm(place),
            )

        check = self.checks[min(wrong, key=telling)]
        sentence = corrected(check)
        if proviso and not math.isnan(check.recomputed):
            sentence = f"{proviso}, {re.sub('^The ', 'the ', sentence)}"
        return f"{sentence}. "

    def _harm(self, place: int) -> float:
        """How far off an estimate is, on the scale of its standard error; 0 for any other number."""
        check, column = self.checks[place], self.origins[place].column
        if check.statistic != "estimate" or column is None:
            return 0.0
        harm = abs(check.claimed - check.recomputed) / (float(self.statistics.unit_error[column]) or 1.0)
        return 0.0 if math.isnan(harm) else harm
