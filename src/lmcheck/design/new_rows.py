"""The rows that a prediction is for: their labels and their weights."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from lmcheck.core.design import Design, Floats
from lmcheck.design.columns import read_column
from lmcheck.design.dataset import Dataset
from lmcheck.design.faults import EvaluationError, fault_in
from lmcheck.design.frame import check_weights
from lmcheck.design.values import numbers
from lmcheck.errors import InputError


class NewRows:
    """Those of the new data, or with none, those of the fit."""

    def __init__(self, design: Design, data: Any) -> None:
        if data is None:
            self.matrix, self.offset, index = design.matrix, design.offset, design.rows
        else:
            assert design.encode is not None
            self.matrix, self.offset = design.encode(data)
            # A fit that was made from arrays takes a bare matrix, which has neither names nor labels.
            named = isinstance(data, Mapping) or hasattr(data, "columns")
            data = data if named or (isinstance(data, np.ndarray) and data.dtype.names) else None
            index = Dataset.of_new(data).index
        self._table = Dataset.along(data, index, len(self.matrix))
        self.labels = self._table.labels(len(self.matrix))

    def weights(self, given: Any) -> Floats:
        """From a column's name, one number, or one for each row."""
        count = len(self.labels)
        try:
            values = numbers(read_column(self._table.per_row(given)))
        except EvaluationError as error:
            raise fault_in("weights", error) from None
        if np.ndim(given) == 0 and not isinstance(given, str):
            values = values.repeat(count)
        if len(values) != count:
            raise InputError(f"There are {count:,} rows but {len(values):,} weights. Give one for each row.")
        check_weights(values, self.labels)
        return values
