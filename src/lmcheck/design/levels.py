"""Settle which variables are factors, and on which levels, from the rows that are used."""

import re
from dataclasses import replace
from typing import Any

import numpy as np

from lmcheck.core.design import MAX_COLUMNS
from lmcheck.design.collation import r_sorted
from lmcheck.design.functions.factors import add_counts
from lmcheck.design.limits import MAX_LEVELS
from lmcheck.design.memory import Memory
from lmcheck.design.values import Factor, Value, Vector, check_level_count, level_list
from lmcheck.errors import InputError

_NUMBER = re.compile(r"\s*[-+−]?[$€£]?(?:\d[\d,]*\.?\d*|\.\d+)(?:[eE][-+]?\d+)?%?\s*")
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d(?:[ T]\d\d:\d\d.*)?")


def as_coded(value: Value) -> Value:
    """A logical variable is a factor with both its levels, whichever occur."""
    if isinstance(value, Vector) and value.kind == "logical" and value.values.ndim == 1:
        return Factor(np.nan_to_num(value.values, nan=-1).astype(np.intp), ("FALSE", "TRUE"))
    return value


def on_used_levels(factor: Factor, name: str, memory: Memory, rows: Any, *, is_column: bool) -> Factor:
    def own_counts() -> dict[str, int]:
        counts = factor.counts()
        if factor.text and is_column and len(counts) > MAX_LEVELS:  # a stray cell is the better explanation
            check_text(factor, counts, name, rows)
        check_level_count(len(counts))
        return counts

    counts = memory.recall(("levels", name), own_counts, add_counts)
    if factor.text and is_column:
        check_text(factor, counts, name, rows)
    if len(counts) > MAX_COLUMNS:
        raise InputError(
            f"`{name}` has {len(counts):,} levels, and a design can have {MAX_COLUMNS:,} columns. "
            "If it is an identifier, leave it out."
        )
    if len(counts) < 2:
        found = f"only the level {level_list(list(counts))}" if counts else "no level"
        raise InputError(f"`{name}` has {found} in the rows used, and a factor needs two. Drop the term.")
    levels = r_sorted(counts) if factor.text else [level for level in factor.levels if level in counts]
    return replace(factor.recoded(levels), ordered=factor.ordered and not factor.text)


def check_text(text: Factor, counts: dict[str, int], name: str, rows: Any, *, response: bool = False) -> None:
    """Refuse text that is really measurements, which would get a coefficient for each value."""
    numerals = {level: count for level, count in counts.items() if _NUMBER.fullmatch(level)}
    total, numeric = sum(counts.values()), sum(numerals.values())
    strays = sorted(counts.keys() - numerals.keys())
    shown = f"`{name.strip('`')}`"
    remedy = "" if response else f" If the values are labels, write factor({name})."
    mostly_numbers = (
        numeric >= 0.8 * total or total - numeric == 1 or len(numerals) > max(10, 2 * len(strays))
    )
    if strays and len(numerals) > 1 and mostly_numbers:
        here = np.flatnonzero(text.spread([level not in numerals for level in text.levels]) == 1)
        cell = (
            f"{text.levels[text.codes[here[0]]]!r} in row {rows[here[0]]}" if len(here) else repr(strays[0])
        )
        others = f" and {total - numeric - 1:,} more cells" if total - numeric > 1 else ""
        raise InputError(
            f"{shown} holds numbers but for {cell}{others}, so it is text. Correct that, or write "
            f"as.numeric({name}) to treat it as missing.{remedy}",
            row=rows[here[0]] if len(here) else None,
        )
    if response:
        return
    nearly_all_differ = len(counts) > max(2, 0.75 * total)
    if not strays and (nearly_all_differ or (len(counts) > 20 and not all(map(str.isdigit, counts)))):
        raise InputError(
            f"{shown} holds numbers as text, such as {min(counts)!r}, and each would become a level. "
            f"Convert the column, or write as.numeric({name}).{remedy}"
        )
    if nearly_all_differ and all(map(_ISO_DATE.fullmatch, counts)):
        raise InputError(
            f"{shown} holds dates as text, such as {min(counts)!r}, and each would become a level. "
            f"Convert the column, or write as.Date({name}).{remedy}"
        )
