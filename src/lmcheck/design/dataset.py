"""The data, whichever library holds them, and the one rule by which anything is matched to their rows.

A pandas Series or frame is matched by its index where the rows have labels. All else is matched by position.
"""

import os
from collections import Counter
from collections.abc import Iterator, Mapping, Set
from typing import Any

import numpy as np
import pandas as pd

from lmcheck.core.text import nearest
from lmcheck.design.faults import EvaluationError
from lmcheck.errors import FormulaError, InputError

STORED_CONTRASTS = "lmcheck.contrasts"  # a key of DataFrame.attrs
VARIABLE_LABELS = "lmcheck.labels"  # and another: what a file calls each column in words
VARIABLES = "lmcheck.variables"  # and a third: values that a document's code holds beside the frame


class Dataset:
    """With no frame to go by, the first column that is read sets the length and the labels."""

    def __init__(self, data: Any) -> None:
        self.data = data
        self.index: Any = None
        self.length: int | None = None
        library = type(data).__module__.partition(".")[0]
        if isinstance(data, pd.DataFrame):
            keys, self.index, self.length = data.columns.tolist(), data.index, len(data)
        elif library == "pyarrow" and hasattr(data, "column_names"):
            keys, self.length = data.column_names, len(data)
        elif library == "polars" and hasattr(data, "height"):
            keys, self.length = data.columns, len(data)
        elif isinstance(data, np.ndarray) and data.dtype.names:
            keys, self.length = data.dtype.names, len(data)
        elif data is None or isinstance(data, Mapping):
            keys = list(data or ())
        else:
            lazy = library.startswith(("dask", "polars"))
            is_text = isinstance(data, str | os.PathLike)
            raise InputError(
                f"The data must be a pandas, Polars or Arrow frame or a dict of columns, not a "
                f"{library}.{type(data).__name__}.".replace("builtins.", "")
                + (" Load a lazy frame first, with .compute() or .collect()." if lazy else "")
                + (" The formula comes first, and lmcheck.read_data reads a file." if is_text else "")
            )
        self.keys = {str(key): key for key in keys}
        counts = Counter(map(str, keys)) if len(self.keys) < len(keys) else {}
        self.repeated = {name for name, count in counts.items() if count > 1}

    @classmethod
    def along(cls, data: Any, index: Any, length: int) -> "Dataset":
        """Data whose rows are already known, as those of a design are."""
        table = cls(data)
        table.index, table.length = index, length
        return table

    @classmethod
    def of_new(cls, data: Any) -> "Dataset":
        """New data, which have no response to lead: in a dict, the first Series labels the rows."""
        table = cls(data)
        if isinstance(data, Mapping):
            table.aligned(next((one for one in data.values() if isinstance(one, pd.Series)), None))
        return table

    @property
    def names(self) -> list[str] | None:
        return None if self.data is None else list(self.keys)

    @property
    def contrasts(self) -> Mapping[str, Any]:
        """Those that ``read_data`` found on the factors of an R file, by column."""
        stored = self.data.attrs.get(STORED_CONTRASTS) if isinstance(self.data, pd.DataFrame) else None
        return stored or {}

    @property
    def variables(self) -> Mapping[str, Any]:
        return self.data.attrs.get(VARIABLES, {}) if isinstance(self.data, pd.DataFrame) else {}

    def column(self, name: str) -> Any:
        if name not in self.keys:
            raise self.no_column(name)
        if name in self.repeated:
            raise EvaluationError(f"the data have several columns named `{name}`. Rename all but one.")
        column = self.data[self.keys[name]]
        return self.aligned(column) if isinstance(self.data, Mapping) else column

    def no_column(self, name: str) -> FormulaError:
        names = list(self.keys)
        near = nearest(name, names)
        shown = ", ".join(f"`{known}`" for known in near or names[:12])
        if near:
            advice = f"The nearest are: {shown}." if len(near) > 1 else f"Did you mean {shown}?"
        else:
            advice = f"The columns are: {shown}{', ...' if len(names) > 12 else '.'}"
        if not names:
            return FormulaError(f"There is no variable `{name}`. Pass data that have this column.")
        return FormulaError(f"The data have no column `{name}`. {advice}")

    def per_row(self, given: Any) -> Any:
        """A column by its name, or the caller's own values."""
        return self.column(given) if isinstance(given, str) else self.aligned(given)

    def aligned(self, values: Any) -> Any:
        """A Series or frame from outside the data, with its rows matched to the data's by their labels."""
        if isinstance(values, Mapping | Set | Iterator) or callable(values):
            raise EvaluationError(f"a {type(values).__name__} has no rows. Give a list, array or Series.")
        if self.length is None and pd.api.types.is_list_like(values) and len(values) != 1:
            self.length = len(values)
        if not isinstance(values, pd.Series | pd.DataFrame):
            return values
        if self.index is None and len(values) == self.length and isinstance(self.data, Mapping | None):
            self.index = values.index
        if self.index is None or values.index.equals(self.index):
            return values
        if values.index.is_unique:
            places = values.index.get_indexer(self.index)
            if (places >= 0).all():
                return values.iloc[places]
            fault = f"has no row {self.index[places.argmin()]}"
        else:
            fault = "has duplicates"
        if len(values) != self.length:
            return values  # such as a Series of break points
        raise EvaluationError(
            f"a Series is matched to the data by its index, which {fault}. "
            "To match by position, pass its .to_numpy()."
        )

    def labels(self, length: int) -> Any:
        return self.index if self.index is not None and len(self.index) == length else pd.RangeIndex(length)
