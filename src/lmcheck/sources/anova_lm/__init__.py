"""The tables of statsmodels' ``anova_lm``: of one model's terms, or of several models."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from lmcheck.claims.claim import Unread
from lmcheck.claims.claimed import Claimed
from lmcheck.claims.refit import Refit
from lmcheck.sources.anova_lm.models import STEPS, read_models
from lmcheck.sources.anova_lm.terms import FIELDS, read_terms


class Tested(NamedTuple):
    """A model that a table is said to be of."""

    refit: Refit
    results: Any = None  # if they are statsmodels' own


def is_anova_lm(table: Any) -> bool:
    headings = set(map(str, getattr(table, "columns", ())))
    return {"df", "sum_sq"} <= headings or {"df_resid", "ssr", "df_diff"} <= headings


def read_anova_lm(
    table: Any, models: Sequence[Tested] = (), call: Mapping[str, Any] | None = None
) -> Claimed:
    """``call`` holds the keywords that made the table, if they are known."""
    of_terms = "sum_sq" in table.columns
    known = FIELDS if of_terms else {"df_resid", "ssr", *STEPS}
    arrays = {name: np.asarray(table[name]) for name in table.columns if name in known}
    columns = {name: v.astype(float).tolist() for name, v in arrays.items() if v.dtype.kind in "fiu"}
    reason = "lmcheck checks the numeric columns of anova_lm's F tests, and no others."
    unread = [Unread(str(name), reason) for name in table.columns if name not in columns]
    if of_terms:
        claimed = read_terms(
            list(map(str, table.index)), columns, call, models[-1].results if models else None
        )
    else:
        claimed = read_models(columns, [model.refit for model in models], (call or {}).get("scale"))
    return replace(claimed, unread=unread)
