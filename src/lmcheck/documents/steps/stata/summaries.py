"""Summaries of a variable, as ``summarize``, ``egen`` and ``collapse`` share them."""

import re

from lmcheck.design.syntax import Chain, Name, Node, Numeral
from lmcheck.documents.steps.stata.expressions import (
    ROWS,
    binary,
    is_present,
    only_where,
    own,
)
from lmcheck.documents.steps.stata.workspace import count_of
from lmcheck.documents.steps.steps import NotFollowedError, call


def summarised(statistic: str, value: Node) -> Node:
    """A statistic of the values that are not missing, by its name in ``collapse``, ``egen`` or ``r()``."""
    if statistic == "count":
        return count_of(is_present(value))
    if statistic in ("sum", "total", "rawsum"):
        return call("sum", own("or_zero", value))
    if statistic in ("mean", "min", "max", "sd", "var"):
        return own("finite", call(statistic, value, **{"na.rm": Name("TRUE")}))
    if statistic == "iqr":
        return binary(summarised("p75", value), "-", summarised("p25", value))
    if statistic in ("first", "last"):
        return call("element", value, Numeral(1) if statistic == "first" else ROWS)
    if statistic in ("firstnm", "lastnm"):
        return call(statistic.removesuffix("nm"), call("na.omit", value))
    if found := re.fullmatch(r"median|p(\d{1,2}(?:\.\d+)?)", statistic):
        return own("percentile", value, Numeral(float(found[1] or 50)))
    raise NotFollowedError(f"lmcheck does not know the statistic `{statistic}`")


def weighted(statistic: str, value: Node, weight: Node | None, kind: str) -> Node:
    if weight is None or statistic in ("rawsum", "min", "max", "first", "last"):
        return summarised(statistic, value)
    total = summarised("sum", binary(value, "*", weight))
    weights = summarised("sum", only_where(is_present(value), weight))
    mean, rows = own("finite", binary(total, "/", weights)), count_of(is_present(value))
    size = rows if kind == "a" else weights  # analytic weights are first scaled to add up to the rows
    if statistic == "mean":
        return mean
    if statistic == "sum":
        return own("or_zero", binary(mean, "*", size))
    if statistic == "count":
        return size
    if statistic in ("sd", "var") and kind in ("a", "f"):
        square = weighted("mean", own("power", binary(value, "-", mean), Numeral(2)), weight, kind)
        variance = own("finite", Chain(square, (("*", size), ("/", binary(size, "-", Numeral(1))))))
        return variance if statistic == "var" else call("sqrt", variance)
    raise NotFollowedError(f"lmcheck does not know a weighted `{statistic}`")
