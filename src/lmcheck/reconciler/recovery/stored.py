"""A frame's columns as the source's program held and coded them."""

from dataclasses import replace
from typing import Any

from lmcheck.claims.claimed import Claimed
from lmcheck.reconciler.recovery.recoding import as_read_csv_names


def as_stored(frame: Any, claimed: Claimed, formula: str | None) -> Any:
    """A pandas frame with the names and the precision that the source's program gave its columns."""
    told = claimed.specification
    if claimed.conventions.r_names:
        texts = (formula, told.formula, told.response, told.weights, told.subset, told.offset)
        renamed = as_read_csv_names(list(frame.columns), " ".join([*filter(None, texts), *claimed.terms]))
        frame = frame.rename(columns=renamed) if renamed else frame
    if told.single_precision:
        doubles = dict.fromkeys(frame.select_dtypes("float64"), "float32")
        frame = frame.astype(doubles).astype(dict.fromkeys(doubles, "float64"))
    return frame


def with_sum_contrasts(claimed: Claimed, frame: Any) -> Claimed:
    """For its factors, and for its columns of two values."""
    told = claimed.specification
    named = (name for name in told.predictors if name in frame)
    factors = {name for name in named if frame[name].dtype.kind not in "iuf" or frame[name].nunique() == 2}
    factors |= told.factors.intersection(frame)
    told = told._replace(factors=frozenset(factors), contrasts=dict.fromkeys(factors, "contr.sum"))
    return replace(claimed, specification=told)
