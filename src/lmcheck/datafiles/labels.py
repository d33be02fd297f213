"""Stata's and SPSS's value labels: a factor's levels, or remarks on a few numbers."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

import pandas as pd

from lmcheck.core.text import listing
from lmcheck.datafiles.cells import option_for, shell_word
from lmcheck.datafiles.columns import cell_text
from lmcheck.datafiles.options import ReadOptions
from lmcheck.datafiles.table import note, quote

_MOST_NAMED = 30


def with_labels(
    column: pd.Series, labels: Mapping[Any, str], name: str, place: str, options: ReadOptions
) -> pd.Series:
    """A column whose every value has a label is a factor, with its levels in the order of their codes."""
    column = column.mask(column.isin([code for code, label in labels.items() if label in options.missing]))
    if options.codes or name in options.codes_for:
        return column
    codes = sorted(code for code in column.dropna().unique() if cell_text(code) not in ("", *options.missing))
    named = [code for code in codes if code in labels and not _is_itself(code, labels[code])]
    if not named:
        return column
    if len(named) < len(codes):
        values = listing((f"{cell_text(code)} ({quote(labels[code])})" for code in named), _MOST_NAMED)
        note(
            f"{place} has words for only some values, so its codes were used: {values}. Name each that "
            f"stands for a missing value, as in {option_for('missing', name, cell_text(named[-1]))}."
        )
        return column
    note(
        f"{place} has a label for every value, so it is a factor. To use its numbers, pass "
        f"--codes-for {shell_word(name)}."
    )
    uses = Counter(labels[code] for code in codes)
    levels = [labels[code] + (f" ({cell_text(code)})" if uses[labels[code]] > 1 else "") for code in codes]
    return pd.Series(pd.Categorical.from_codes(pd.Index(codes).get_indexer(column), levels), column.index)


def _is_itself(code: Any, label: str) -> bool:
    """Whether the label says nothing but the number, as "12" does for 12 years of school."""
    return not label.strip() or bool(pd.to_numeric(label.strip().replace(",", "."), errors="coerce") == code)
