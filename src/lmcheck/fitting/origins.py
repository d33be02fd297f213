"""What a fit's weights, rows and clusters were called in the data that it was made from."""

import re
from contextlib import suppress
from itertools import chain
from typing import TYPE_CHECKING

import numpy as np

from lmcheck.core.arguments import as_list
from lmcheck.core.design import Codes
from lmcheck.design.calls import LmCall, parse_call
from lmcheck.errors import FormulaError
from lmcheck.fitting.groupings import groupings

if TYPE_CHECKING:
    from lmcheck.fitting.fit import Fit


def call_of(fit: "Fit") -> LmCall:
    """The arguments that ``lm`` was given. Another library's formula need not be R's, and then has none."""
    with suppress(FormulaError):
        return parse_call(fit.design.call)
    return LmCall("lm", None)


def offset_of(call: LmCall) -> str | None:
    """The sum of those in the formula and of the argument."""
    inside = re.findall(r"\boffset\(((?:[^()]|\([^()]*\))*)\)", call.formula or "")
    if len(inside) < (call.formula or "").count("offset("):  # one is nested too deeply to be worth a cell
        return None
    return " + ".join(filter(None, [*inside, call.offset])) or None


def cluster_names(fit: "Fit") -> list[str | None]:
    """For each way of clustering: the column that was named, or else one that groups the rows alike."""
    ways = fit.statistics.covariance.groups
    keywords = (fit.refit.keywords.get("cov_kwds") if fit.refit else None) or {}
    given = as_list(keywords.get("groups"))
    if len(given) == len(ways) and all(isinstance(name, str) for name in given):
        return given
    return [_grouping_like(fit, way) for way in ways]


def _grouping_like(fit: "Fit", way: Codes) -> str | None:
    absorbed = ((factor.label, factor.codes) for factor in fit.design.absorbed)
    factors = (
        (variable.sources[0], variable.values)
        for variable in fit.design.variables.values()
        if variable.levels and variable.values is not None and len(variable.sources) == 1
    )
    candidates = chain(absorbed, groupings(fit), factors)
    return next((name for name, codes in candidates if _decides(codes, way) and _decides(way, codes)), None)


def _decides(first: Codes, second: Codes) -> bool:
    """Whether rows that share a group of the first always share one of the second."""
    group = np.zeros(first.max() + 1, second.dtype)
    group[first] = second
    return np.array_equal(group[first], second)
