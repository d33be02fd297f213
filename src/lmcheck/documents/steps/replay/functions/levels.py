"""Functions that rename and reorder a factor's levels, as ``levels<-`` and forcats do."""

from dataclasses import replace

import numpy as np

from lmcheck.design.faults import EvaluationError
from lmcheck.design.functions.conversions import as_numeric
from lmcheck.design.functions.factors import as_factor, factor
from lmcheck.design.functions.groups import reorder
from lmcheck.design.labels import as_text
from lmcheck.design.limits import MAX_LEVELS, MAX_SEQUENCE
from lmcheck.design.memory import Whole
from lmcheck.design.settings import strings, whole_number
from lmcheck.design.values import NA_LEVEL, Factor, Value, Vector, constant, logical, text_of
from lmcheck.documents.steps.replay.functions.choices import case_when
from lmcheck.documents.steps.replay.functions.order import positions_in, present, unique
from lmcheck.documents.steps.replay.functions.registry import function
from lmcheck.documents.steps.replay.states import take


def _labelled(x: Factor, labels: list[str]) -> Factor:
    """Levels that get one label merge."""
    result = text_of([None if label == NA_LEVEL else label for label in labels], x.codes)
    return replace(result, text=False, ordered=x.ordered)


@function("with_levels")
def with_levels(whole: Whole, x: Value, labels: Value) -> Factor:
    if isinstance(x, Vector):
        raise EvaluationError("it gives levels to numbers.")
    x, names = as_factor(whole, x), strings(labels, "levels")
    if len(names) < len(x.levels):
        raise EvaluationError(f"it gives {len(names)} labels to {len(x.levels)} levels.")
    return _labelled(x, names)


@function("renamed_levels")
def renamed_levels(whole: Whole, x: Value, old: Value, new: Value) -> Factor:
    x, names = as_factor(whole, x), dict(zip(strings(old, "old"), strings(new, "new"), strict=True))
    return _labelled(x, [names.get(level, level) for level in x.levels])


@function("nlevels", "summary")
def nlevels(whole: Whole, x: Value) -> Vector:
    return constant(len(as_factor(whole, x).levels), "integer")


@function("fct_relevel")
def fct_relevel(whole: Whole, f: Value, *moved: Value, after: Value | None = None) -> Factor:
    x = as_factor(whole, f)
    first = [label for each in moved for label in strings(each, "levels") if label in x.levels]
    rest = [level for level in x.levels if level not in first]
    place = int(min(after.values[0], len(rest))) if isinstance(after, Vector) else 0
    return x.recoded([*rest[:place], *first, *rest[place:]])


@function("fct_rev")
def fct_rev(whole: Whole, f: Value) -> Factor:
    x = as_factor(whole, f)
    return x.recoded(x.levels[::-1])


@function("fct_inorder", "order")
def fct_inorder(f: Value) -> Factor:
    return as_text(f).recoded(strings(unique(present(f)), "levels"))


@function("fct_infreq")
def fct_infreq(whole: Whole, f: Value) -> Factor:
    x = as_factor(whole, f)
    counts = x.counts()
    return x.recoded(sorted(x.levels, key=lambda level: -counts.get(level, 0)))


@function("fct_reorder")
def fct_reorder(whole: Whole, f: Value, x: Value) -> Factor:
    return reorder(whole, f, x, text_of(["median"]), na_rm=constant(1))


@function("gl", "summary")
def generated_levels(
    whole: Whole, n: Value, k: Value, length: Value | None = None, labels: Value | None = None
) -> Factor:
    count = whole_number(n, "n", 1, lowest=1, highest=MAX_LEVELS)
    each = whole_number(k, "k", 1, lowest=1, highest=MAX_SEQUENCE)
    total = whole_number(length, "length", count * each, lowest=1, highest=MAX_SEQUENCE)
    return factor(whole, constant(np.arange(total) // each % count + 1, "integer"), labels=labels)


@function("as_factor", "order")
def as_factor_in_order(whole: Whole, x: Value) -> Factor:
    return fct_inorder(x) if isinstance(x, Factor) and x.text else as_factor(whole, x)


@function("recode")
def recode(whole: Whole, x: Value, old: Value, new: Value, default: Value | None = None) -> Value:
    """dplyr's. What is not listed stays as it is if it has the type of the new values, or else is missing."""
    if isinstance(x, Factor) and not x.text and isinstance(new, Factor):
        levels = recode(whole, text_of(x.levels), old, new, default)
        return _labelled(x, strings(levels, "levels"))
    keys = old if isinstance(x, Factor) else as_numeric(old)
    places = positions_in(x, keys)
    if default is None:
        default = x if isinstance(x, Factor) == isinstance(new, Factor) else constant(np.nan, "logical")
    return case_when(logical(places >= 0), take(new, places), logical(~x.missing()), default)


@function("without_unused_levels")
def without_unused_levels(whole: Whole, x: Value) -> Value:
    """What ``droplevels`` does to each column of a frame."""
    return factor(whole, x) if isinstance(x, Factor) and not x.text else x
