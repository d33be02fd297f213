"""The ``X``, ``y`` and ``weights`` that the caller gives for a fit that does not keep them."""

from collections.abc import Sequence
from typing import Any

from lmcheck.core.design import MAX_COLUMNS, Floats
from lmcheck.errors import InputError
from lmcheck.exact.rows import as_floats
from lmcheck.sources.libraries import FittedTo

_MOST_CELLS = 200_000_000  # of a sparse matrix, which is made dense: 1.6 GB


def required(data: FittedTo, maker: str) -> tuple[Any, Any]:
    X, y = data.get("X"), data.get("y")
    if X is None or y is None:
        raise InputError(f"{maker} does not keep its data. Pass those that it was fitted to, as X= and y=.")
    return X, y


def dense(values: Any, name: str) -> Floats:
    """A matrix of doubles, also from a sparse one."""
    if hasattr(values, "toarray"):
        rows, columns = values.shape
        if columns > MAX_COLUMNS or rows * columns > _MOST_CELLS:
            raise InputError(
                f"{name} has {rows:,} rows and {columns:,} columns, and the limits for a sparse matrix are "
                f"{MAX_COLUMNS:,} columns and {_MOST_CELLS:,} cells. If the columns are a factor's dummies, "
                "absorb it: lmcheck.lm('y ~ x | factor', data)."
            )
        values = values.toarray()
    return as_floats(values, name, dimensions=2)


def names_of(values: Any, count: int, stem: str) -> list[str]:
    """Those of a frame's columns or of a Series, and else ``x``, or ``x0``, ``x1`` and so on."""
    names = list(values.columns) if hasattr(values, "columns") else [getattr(values, "name", None)]
    if len(names) == count and all(isinstance(name, str) and name for name in names):
        return list(map(str, names))
    return [stem] if count == 1 else [f"{stem}{column}" for column in range(count)]


def labels_of(count: int, *tables: Any) -> Sequence[Any]:
    """Those of the first that is of pandas. Rows are matched by position, as the libraries match them."""
    return next((table.index for table in tables if hasattr(table, "iloc")), range(count))
