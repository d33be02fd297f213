"""Functions that sort numbers into intervals."""

from itertools import pairwise

import numpy as np

from lmcheck.core.design import MAX_COLUMNS, Floats
from lmcheck.design.faults import EvaluationError
from lmcheck.design.functions.factors import relabelled
from lmcheck.design.functions.registry import function
from lmcheck.design.functions.summaries import extremes
from lmcheck.design.memory import Whole
from lmcheck.design.operators import comparable_numbers
from lmcheck.design.settings import fixed, flag, whole_number
from lmcheck.design.values import MOMENTS, Factor, Value, Vector, numeric, one_column


@function("findInterval")
def find_interval(x: Value, vec: Value) -> Vector:
    values, edges = comparable_numbers(numeric(x), numeric(fixed(vec, "vec")))
    if np.isnan(edges).any() or (edges[1:] < edges[:-1]).any():
        raise EvaluationError("`vec` must be in increasing order, with no missing value.")
    return Vector(np.where(x.missing(), np.nan, np.searchsorted(edges, values, side="right")), "integer")


@function("cut")
def cut(
    whole: Whole,
    x: Value,
    breaks: Value,
    labels: Value | None = None,
    include_lowest: Value | None = None,
    right: Value | None = None,
    dig_lab: Value | None = None,
    ordered_result: Value | None = None,
) -> Value:
    if numeric(x).kind in MOMENTS:
        raise EvaluationError("dates and times cannot be cut. Compare them with dates, or use as.numeric().")
    limits = _edges(whole, one_column(x), fixed(breaks, "breaks"))
    values, edges = comparable_numbers(one_column(x), limits)
    if not 2 <= len(edges) <= MAX_COLUMNS + 1 or not (edges[1:] > edges[:-1]).all():
        raise EvaluationError(f"`breaks` must be from 2 to {MAX_COLUMNS + 1:,} different numbers.")
    closed_right, closed_end = flag(right, "right", default=True), flag(include_lowest, "include.lowest")
    codes = np.searchsorted(edges, values, side="left" if closed_right else "right") - 1
    codes[codes == len(edges) - 1] = -1
    end = 0 if closed_right else len(edges) - 2
    if closed_end:
        codes[values == edges[0 if closed_right else -1]] = end
    if isinstance(labels, Vector) and labels.kind == "logical" and not flag(labels, "labels"):
        return Vector(np.where(codes < 0, np.nan, codes + 1), "integer")
    texts = _edge_texts(limits.values, whole_number(dig_lab, "dig.lab", 3, lowest=1, highest=22))
    names = [f"({a},{b}]" if closed_right else f"[{a},{b})" for a, b in pairwise(texts)]
    if closed_end:
        names[end] = f"[{names[end][1:-1]}]"
    if len(set(texts)) < len(texts):
        names = [f"Range_{number}" for number in range(1, len(edges))]
    if labels is not None and len(labels) != len(names):
        raise EvaluationError(f"there are {len(labels)} labels for {len(names)} intervals.")
    return relabelled(Factor(codes, tuple(names), ordered=flag(ordered_result, "ordered_result")), labels)


def _edges(whole: Whole, x: Vector, breaks: Value) -> Vector:
    if len(breaks) != 1:
        listed = one_column(breaks).present()
        return listed.take(np.argsort(listed.sort_keys()))
    # Equal intervals, with the outer limits moved out by a thousandth of the range.
    count = whole_number(breaks, "breaks", 2, lowest=2, highest=MAX_COLUMNS)
    low, high = extremes(whole, x.present()).exactly()
    margin = ((high - low) or max(low, -low) or 1) / 1000
    start, end = (low, high) if low < high else (low - margin, high + margin)
    inner = [start + number * ((end - start) / count) for number in range(1, count)]
    return Vector.of([low - margin, *inner, high + margin])


def _edge_texts(edges: Floats, fewest: int) -> list[str]:
    """With as many digits as tell the edges apart, up to 12."""
    for digits in range(fewest, max(fewest, 12) + 1):
        texts = [f"{edge + 0.0:.{digits}g}".replace("inf", "Inf") for edge in edges]
        if len(set(texts)) == len(texts):
            break
    # R writes the two infinities to one width.
    return [*texts[:-1], " Inf"] if (texts[0], texts[-1]) == ("-Inf", "Inf") else texts
