"""The columns of a fit's data that the model leaves out, and that may say which rows belong together."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from lmcheck.core.design import Codes, Design, Indices
from lmcheck.design.columns import identities
from lmcheck.design.dataset import Dataset
from lmcheck.design.faults import EvaluationError

if TYPE_CHECKING:
    from lmcheck.fitting.fit import Fit

_FEWEST_GROUPS = 5  # fewer are the levels of a predictor, and no sample of subjects
_SAMPLE = 100  # rows that are enough to tell a measurement from a label


def groupings(fit: "Fit") -> Iterator[tuple[str, Codes]]:
    """Each column of labels or whole numbers that puts the fit's rows in groups, with each row's group."""
    design, data = fit.design, _data_of(fit)
    table = Dataset.along(data, design.data_index, design.n_given)
    places = _places(design, data)
    for name in table.keys:
        if places is None or _is_in_model(name, design):
            continue
        try:
            column = table.column(name)
            if not pd.api.types.is_list_like(column) or _is_measurement(column):
                continue
            codes = identities(column)
        except EvaluationError:  # it has no one value for each row
            continue
        if len(codes) != (len(data) if isinstance(data, pd.DataFrame) else design.n_given):
            continue
        codes = codes[places]
        if codes.min() >= 0 and _FEWEST_GROUPS <= np.count_nonzero(np.bincount(codes)) <= len(codes) * 2 / 3:
            yield name, codes


def _data_of(fit: "Fit") -> Any:
    """Those given to ``lm``, or to a formula of statsmodels. None for any other fit."""
    if not fit.borrowed:
        return fit.refit.keywords.get("data") if fit.refit else None
    frame = getattr(getattr(getattr(fit.results, "model", None), "data", None), "frame", None)
    return frame if isinstance(frame, pd.DataFrame) else None


def _places(design: Design, data: Any) -> Indices | None:
    """Of the fit's rows in the data, which may have been sorted since. None if they cannot be found."""
    if isinstance(data, pd.DataFrame) and not data.index.equals(design.data_index):
        places = data.index.get_indexer(design.rows) if data.index.is_unique else None
        return places if places is not None and places.min() >= 0 else None
    return np.arange(len(design.response)) if design.positions is None else design.positions


def _is_in_model(name: str, design: Design) -> bool:
    expressions = [design.response_name, *(factor.label for factor in design.absorbed)]
    return any(name in variable.sources for variable in design.variables.values()) or any(
        re.search(rf"(?<![\w.]){re.escape(name)}(?![\w.])", expression) for expression in expressions
    )


def _is_measurement(column: Any) -> bool:
    sample = np.asarray(column.iloc[:_SAMPLE] if isinstance(column, pd.Series) else column[:_SAMPLE])
    if sample.dtype.kind != "f":
        return False
    known = sample[~np.isnan(sample)]
    return not len(known) or bool((known != np.round(known)).any())
