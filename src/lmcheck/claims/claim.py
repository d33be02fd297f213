"""The parts of what a source says of a model: its numbers, its specification and its conventions."""

import math
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any, NamedTuple, Protocol

from lmcheck.claims.refit import Refit
from lmcheck.core.design import CLASSICAL, Covariance
from lmcheck.manual import CATALOGUE

FULL_DIGITS = 11  # numbers with this many digits were not rounded for a reader

# What rests on what, by the names of checks.
TERM_TESTS = frozenset({"std_error", "t_value", "p_value", "stars", "conf_low", "conf_high"})
F_TEST = frozenset({"f_statistic", "f_p_value", "log_f_p_value"})
FROM_COVARIANCE = TERM_TESTS | F_TEST | {"log_p_value", "df_inference", "t_df"}
FROM_RESIDUALS = frozenset(
    {"sigma", "residual_ms", "log_likelihood", "aic", "bic", "skew", "kurtosis", "durbin_watson"}
    | {"omnibus", "omnibus_p_value", "jarque_bera", "jarque_bera_p_value", "residual_quartiles", "residuals"}
    | {"mse", "rmse", "classical_f", "classical_f_p_value", "pooled_f", "pooled_f_p_value"}
)

# The kinds of a named number that is no statistic of the catalogue. Each has a tolerance of its own.
AMOUNT, SCORE, CHANCE, COUNT = "an amount", "a score", "a chance", "a count"


class Stated(NamedTuple):
    """A number as it was written, and the closed range of values that may be written so."""

    text: str  # becomes its check's ``stated``, the very same object
    low: float
    high: float


ABSENT = Stated("absent", math.nan, math.nan)  # the estimate of a column that a complete table lacks


class Claim(NamedTuple):
    """What is claimed for one statistic: one number, one for each coefficient, or one for each label."""

    statistic: str  # its entry in the catalogue, which gives its shape and its tolerance
    values: Sequence[float]  # NaN claims that it is undefined
    stated: Sequence[Stated] | None = None  # None if the values are given in full
    rows: Sequence[int] | None = None  # which of the claimed terms they are for, if not all in order
    labels: Sequence[str] | None = None  # what each is for, if not a coefficient: a quartile, a whole term
    name: str | None = None  # what to call the check, if not ``statistic``: "stars" are claims about p
    # The right value or values, where the source defines them unlike the catalogue. None if it cannot tell.
    definition: Callable[[Refit], Any] | None = None
    exact: bool = False  # a bound, such as a sign, for which no tolerance is allowed

    @property
    def per_term(self) -> bool:
        return self.labels is None and CATALOGUE[self.statistic].per == "term"

    def only(self, rows: Sequence[int], without: Collection[int]) -> "Claim":
        """The claim about these ``rows``, less some of them."""
        kept = [place for place, row in enumerate(rows) if row not in without]
        values = [self.values[place] for place in kept]
        stated = self.stated and [self.stated[place] for place in kept]
        return self._replace(values=values, stated=stated, rows=[rows[place] for place in kept])


class Unread(NamedTuple):
    """Something that the source says and lmcheck cannot check. It keeps the verdict from OK."""

    what: str  # a few words, which name its check
    reason: str  # a sentence, with the remedy if there is one
    stated: str | None = None  # the text, if it is one number
    legible: bool = False  # whether it was read, and only has nothing to be held to


class Preparation(Protocol):
    """The steps of a document that lead from its data files to the frame that a fit saw."""

    def candidates(self, told: "Specification", inspector: Any) -> Sequence[Any]:
        """The last step, and the model with what only the data tell. Several if it is one of a loop's."""


TRUNCATED = "a truncated summary"  # what is unread, where a text that holds nothing else is refused


class Specification(NamedTuple):
    """What a source tells of its model, as R text. It is parsed, and never run as Python."""

    formula: str | None = None
    response: str | None = None  # where there is no formula, the terms are read from the coefficients
    absorbed: tuple[str, ...] = ()  # and these are the fixed effects
    dummies: bool = False  # whether those were fitted as factors, so that its constant is the first level's
    data: str | None = None
    subset: str | None = None
    weights: str | None = None
    frequencies: bool = False  # whether each weight is the number of times that its row was observed
    offset: str | None = None
    contrasts: Mapping[str, str] = {}  # by variable
    factors: frozenset[str] = frozenset()  # variables that it shows to be factors, other than by their levels
    predictors: tuple[str, ...] = ()  # whole terms, where it shows those and no coefficients
    gapped: bool = False  # whether its rows may not be all of its model, so that they give no formula
    summed: bool = False  # whether its factors, and its columns of two values, have sum-to-zero contrasts
    singletons: bool = False  # whether it keeps rows that are alone in a level of an absorbed factor
    single_precision: bool = False  # whether it stored the data as 32-bit floats
    weighted: bool = False  # whether it says so, though it may not say by what
    lacking: str = ""  # a sentence on why there is no formula
    uncertain: str = (
        ""  # a sentence on why this model is a guess, which then convicts only if it is confirmed
    )
    preparation: Preparation | None = None  # None where the source has no code


class Conventions(NamedTuple):
    """How a source forms and shows its numbers. Of several choices, the one that fits best is taken."""

    covariances: tuple[Covariance, ...] = (CLASSICAL,)  # none if lmcheck cannot form the one that it used
    errors: str | None = None  # its own words for them, where it has any
    levels: tuple[float, ...] = (0.95,)  # of its confidence limits
    centred: bool | None = None  # whether R² and F are about the mean; by default, if there is an intercept
    digits: int = 17  # significant, in a typical estimate
    r_names: bool = False  # whether the coefficients are named as R names them
    complete: bool = True  # whether it shows every coefficient that the model has
    placeholders: frozenset[int] = frozenset()  # terms shown as 0 with no test: a reference or omitted level
    recognised: bool = True  # False if its numbers are only taken to mean what their headings usually do
    assumed: frozenset[str] = frozenset()  # checks whose convention is a guess, so that they cannot fail
    own_df: bool = False  # whether each of several compared models is tested on its own residual df


def numbers_of(claim: Claim) -> list[tuple[float, Stated]]:
    """Each value with its range, which for one that is given in full is the value alone."""
    stated = claim.stated or [Stated(repr(value), value, value) for value in claim.values]
    return list(zip(claim.values, stated, strict=True))
