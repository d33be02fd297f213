"""Frequency weights, by their definition: each row stands for so many copies of itself."""

from typing import Any

import numpy as np
import pandas as pd

from lmcheck.errors import InputError

_MOST_CELLS = 50_000_000


def with_rows_repeated(frame: Any, weights: Any) -> pd.DataFrame:
    """``weights`` is a column's name, or the counts. A row with none is left out."""
    if not isinstance(frame, pd.DataFrame):
        raise InputError("Frequency weights need the data in memory, as a pandas frame.")
    if isinstance(weights, str) and weights.strip() not in frame:
        raise InputError(
            f"The frequency weights, `{weights}`, are no column. Pass their values as weights= (--weights)."
        )
    given = pd.Series(frame[weights.strip()] if isinstance(weights, str) else weights).astype(object)
    counts = pd.to_numeric(given.where(given.notna(), 0), errors="coerce").to_numpy(float)
    if len(counts) != len(frame) or not np.all((counts >= 0) & (counts == np.floor(counts))):
        raise InputError("Frequency weights must be whole numbers from 0 up, one for each row of the data.")
    if counts.sum() * len(frame.columns) > _MOST_CELLS:
        raise InputError(
            f"With each row repeated by its frequency, the data are past the limit of {_MOST_CELLS:,} cells. "
            "Give only the model's columns."
        )
    return frame.iloc[np.repeat(np.arange(len(frame)), counts.astype(int))].reset_index(drop=True)
