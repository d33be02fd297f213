"""A linear model as plain data: its matrix, and what each row and column stands for.

``design`` builds one from a formula, and ``sources`` reads one from another library's fit.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lmcheck.core.text import nearest, plural
from lmcheck.errors import InputError

Floats = NDArray[np.float64]
Codes = NDArray[np.intp]
Indices = NDArray[np.intp]
MAX_COLUMNS = 5_000  # of a design, and so also its terms
INTERCEPT = "(Intercept)"


@dataclass(frozen=True)
class Variable:
    """One expression of a formula, such as ``x``, ``log(x)`` or ``factor(cyl)``."""

    label: str
    sources: tuple[str, ...] = ()  # the data's columns that it reads
    levels: tuple[str, ...] = ()  # empty unless it is a factor
    values: NDArray[Any] | None = None  # per row used: numbers, or indices into ``levels``
    dropped_levels: tuple[str, ...] = ()  # those that no row used has


@dataclass(frozen=True)
class Part:
    """What one variable contributes to a column, which is the product of its parts."""

    variable: Variable
    # "treatment": a level against ``reference``; "indicator": a level, with none left out;
    # "contrast": any other coding of a factor; "basis": one column of several, as in poly().
    coding: Literal["numeric", "treatment", "indicator", "contrast", "basis"] = "numeric"
    level: str | None = None  # or the suffix of a contrast or basis column
    # A "contrast" has one if it is a dummy of i(), which leaves out this level among others, or a cell of it.
    reference: str | None = None


@dataclass(frozen=True)
class Column:
    """One column of the design matrix, and so one coefficient."""

    name: str
    term: str  # the label of the term that it belongs to
    parts: tuple[Part, ...] = ()  # empty for the intercept
    alias: str | None = None  # statsmodels' name for it, in somebody's own fit


def variables_of(columns: Iterable[Column]) -> dict[str, Variable]:
    """Those that the columns are made from, by label, in order."""
    return {part.variable.label: part.variable for column in columns for part in column.parts}


@dataclass(frozen=True, eq=False)
class AbsorbedFactor:
    """A factor after the bar of ``y ~ x | firm``. Each level has an effect, but no column."""

    label: str
    codes: Codes  # each row's level, from 0
    size: int  # the number of levels
    # New data to the level of each row: -1 where it is missing, and ``size`` where it is none of the fit's.
    encode: Callable[[Any], Codes] | None = None
    keys: Sequence[Any] = ()  # for each variable that it crosses, that variable's value in each level


@dataclass(frozen=True, eq=False)
class Design:
    """The rows that a model uses: those left by ``subset`` and by missing values, zero weights included."""

    matrix: Floats
    response: Floats
    columns: tuple[Column, ...]  # a term's columns are adjacent
    response_name: str
    intercept: bool
    rows: Any  # a pandas Index: the label of each row
    call: str  # the lines under "Call:" in R's summary
    formula: str | None = None
    weights: Floats | None = None
    offset: Floats | None = None
    positions: NDArray[np.intp] | None = None  # of each row in the data; None if all were used
    data_index: Any = None  # the labels of all the data's rows, if they have any
    n_missing: int = 0  # rows deleted for missing values
    n_excluded: int = 0  # rows left out by ``subset``
    # New data to its matrix and offset, coded as this one is; a row with a missing value is NaN.
    encode: Callable[[Any], tuple[Floats, Floats | None]] | None = None
    absorbed: tuple[AbsorbedFactor, ...] = ()  # they take the place of the intercept
    # Rows left out only when effects are absorbed: those alone in a level, and those of weight 0.
    n_singletons: int = 0
    n_weightless: int = 0
    # What ``encode`` reads, on the rows used: each column as a NumPy array or a pandas Categorical.
    sources: Callable[[], Mapping[str, Any]] | None = None

    @property
    def n_given(self) -> int:
        """The rows of the data, used or not."""
        return len(self.response) + self.n_missing + self.n_excluded + self.n_singletons + self.n_weightless

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(column.name for column in self.columns)

    def position(self, term: str) -> int:
        """The column with this name, R's or statsmodels'."""
        names = self.names
        aliases = [column.alias or ("Intercept" if not column.parts else None) for column in self.columns]
        for known in (names, aliases):
            if term in known:
                return known.index(term)
        near = nearest(term, names, 5) or names[:5]
        raise InputError(f"The model has no coefficient `{term}`. The nearest are: {', '.join(near)}.")

    @property
    def terms(self) -> dict[str, list[int]]:
        """Each term's label and columns, in order, without the intercept."""
        terms: dict[str, list[int]] = {}
        for position, column in enumerate(self.columns):
            if column.parts:
                terms.setdefault(column.term, []).append(position)
        return terms

    @property
    def variables(self) -> dict[str, Variable]:
        """Those of the predictors, by label, in order."""
        return variables_of(self.columns)

    @property
    def target(self) -> Floats:
        """What the columns are fitted to: the response less any offset."""
        return self.response if self.offset is None else self.response - self.offset


class Adjustment(NamedTuple):
    """How a program makes up for a small sample, given k parameters and G clusters.

    The classical variance is RSS / (n - k). HC1, and corrected HAC, HC2 and HC3, are multiplied by
    n / (n - k), and corrected clusters by G / (G - 1) times (n - 1) / (n - k). The defaults are those of
    statsmodels, of R's sandwich and of Stata's ``regress`` and ``areg``.
    """

    # k, or which absorbed effects it counts beside the coefficients. "unnested" leaves out the factors whose
    # levels each lie within one cluster. 0, with a numerator of n, switches this adjustment off.
    parameters: int | Literal["all", "unnested", "coefficients"] = "all"
    nominal: bool = False  # count each further factor as its levels less one, even if fewer are free
    numerator: Literal["n - 1", "n"] = "n - 1"  # with clusters
    # G / (G - 1) by each way's own clusters, by the fewest of any way, or not at all.
    clusters: Literal["each", "fewest", "none"] = "each"
    observations: int | None = None  # n, where each weight is the number of times that its row was observed


USUAL = Adjustment()
FIXEST = Adjustment("unnested", nominal=True, clusters="fewest")  # its defaults, and pyfixest's
WITH_EFFECTS = FIXEST._replace(nominal=False)  # those of ``lm`` when it absorbs effects


@dataclass(frozen=True, eq=False)
class Covariance:
    """How standard errors are formed and tested."""

    kind: Literal["HC0", "HC1", "HC2", "HC3", "cluster", "HAC", "fixed scale", "classical"]
    use_t: bool = True  # else the normal distribution
    groups: tuple[NDArray[np.intp], ...] = ()  # one or two ways of clustering: codes from 0, per row
    cluster_df: bool = True  # test on one less than the number of clusters, not on n - k
    corrected: bool = False  # whether clusters, HAC, HC2 and HC3 have a small-sample factor
    lags: int = 0
    scale: float = 1.0
    by: tuple[str, ...] = ()  # the data's columns to cluster by, while ``groups`` have yet to be read
    adjustment: Adjustment = USUAL
    df: int | None = None  # of the tests, where a program has a rule of its own

    @property
    def robust(self) -> bool:
        """Whether the errors are formed in any but the classical way."""
        return self.kind != "classical"

    @property
    def description(self) -> str:
        if self.kind == "cluster":
            counts = " and ".join(str(np.count_nonzero(np.bincount(way))) for way in self.groups)
            return f"cluster-robust ({counts} clusters)"
        if self.kind == "HAC":
            return f"Newey-West HAC ({self.lags} {plural('lag', self.lags)})"
        if self.kind == "fixed scale":
            return f"fixed scale (error variance {self.scale:g})"
        return self.kind if self.kind == "classical" else f"heteroskedasticity-robust ({self.kind})"


COV_KWDS = {  # what a caller may set of each kind, under statsmodels' names
    "cluster": ("groups", "use_correction", "df_correction"),
    "HAC": ("maxlags", "use_correction"),
    "fixed scale": ("scale",),
}
CLASSICAL = Covariance("classical")
