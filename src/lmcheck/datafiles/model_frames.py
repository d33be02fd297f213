"""The frame that some models need from a table: only their columns are interpreted."""

from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress

import numpy as np
import pandas as pd

from lmcheck.datafiles.options import ReadOptions
from lmcheck.datafiles.reading import require_columns, to_frame
from lmcheck.datafiles.spellings import as_typed
from lmcheck.datafiles.table import Table
from lmcheck.design import formula_columns, r_sorted
from lmcheck.design.parser import parse
from lmcheck.design.syntax import names_in
from lmcheck.errors import FormulaError


def model_frame(
    table: Table,
    options: ReadOptions,
    formulas: Sequence[str],
    arguments: dict[str, str | None],
    *,
    clusters: Sequence[str] = (),
    coefficients: Collection[str] = (),
) -> pd.DataFrame:
    """The data for these models. ``arguments`` are their weights, subset and offset.

    ``coefficients`` are the names in someone's output, which show the columns that were factors there.
    """
    table, options = as_typed(table, options, mentioned([*formulas, *arguments.values(), *clusters]))
    require_columns(table, clusters)
    names = list(dict.fromkeys(table.names))
    uses = [formula_columns(formula, names, **arguments) for formula in formulas]
    read = {name for use in uses for name in use.read}.union(clusters)
    values = {name for use in uses for variable in use.predictors for name in variable.sources}
    values |= mentioned([*(formula.partition("~")[0] for formula in formulas), *arguments.values()])
    # Clusters, and columns that a formula only subtracts, may hold anything.
    factors = (read - values).union(*(use.factors for use in uses), _with_levels(values, coefficients))
    frame = to_frame(table, options, read, factors)
    for name in read.intersection(options.text):
        frame[name] = pd.Categorical(frame[name], r_sorted(list(frame[name].dropna().unique())))
    if table.labels is None:
        frame.index = pd.RangeIndex(1, len(frame) + 1)  # R's row names, which messages then use
    return _beside_placeholders(frame, table)


def mentioned(expressions: Iterable[str | None]) -> set[str]:
    """The names that may be columns. An expression can also be one bare name, such as ``net income``."""
    names = set()
    for expression in filter(None, expressions):
        names.add(expression)
        with suppress(FormulaError):  # reported later, when the model is built
            names.update(names_in(parse(expression)))
    return names - {"."}


def _with_levels(columns: Iterable[str], coefficients: Collection[str]) -> set[str]:
    parts = {part.replace("`", "") for name in coefficients for part in name.split(":")}
    return {name for name in columns if name not in parts and any(part.startswith(name) for part in parts)}


def _beside_placeholders(frame: pd.DataFrame, table: Table) -> pd.DataFrame:
    """The unread columns as missing values that take no memory, so that a mistyped name finds them."""
    unread = np.broadcast_to(np.nan, max(len(frame), 1))
    columns = {name: frame[name].array if name in frame else unread for name in table.names}
    whole = pd.DataFrame(columns, index=frame.index if len(frame) else None, copy=False)
    whole.attrs = frame.attrs
    return whole
