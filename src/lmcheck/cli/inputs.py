"""From the command's arguments to a data frame, fitted models and a safe output path."""

import os
import re
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from typing import Any

import click
import numpy as np
import pandas as pd

from lmcheck.cli.options import covariance_arguments
from lmcheck.cli.paths import stem
from lmcheck.cli.spellings import as_typed
from lmcheck.datafiles.options import ReadOptions
from lmcheck.datafiles.reading import open_table, require_columns, to_frame
from lmcheck.datafiles.table import Table
from lmcheck.design import formula_columns, r_sorted
from lmcheck.design.parser import parse
from lmcheck.design.syntax import names_in
from lmcheck.errors import FormulaError, InputError
from lmcheck.fitting.fit import Fit
from lmcheck.fitting.lm import fit_formula


def fit_file(
    path: str,
    formulas: Sequence[str],
    *,
    weights: str | None,
    subset: str | None,
    cov_type: str | None,
    cluster: Sequence[str],
    maxlags: int | None,
    tol: float,
    reading: dict[str, Any],
) -> list[Fit]:
    if "~" in path and not os.path.exists(os.path.expanduser(path)) and os.path.exists(formulas[0]):
        raise click.UsageError("DATA comes first, then the formula.")
    covariance = covariance_arguments(cov_type, cluster, maxlags)
    rows: dict[str, Any] = {"weights": weights, "subset": subset}
    options = ReadOptions(**reading)
    table = open_table(path, options, mentioned([*formulas, weights, subset, *cluster]))
    frame = model_frame(table, options, formulas, rows, clusters=cluster)
    try:
        return [
            fit_formula(formula, frame, **rows, tol=tol, data_name=table.name or stem(path), **covariance)
            for formula in formulas
        ]
    except InputError as error:
        if isinstance(frame.index, pd.RangeIndex) and re.search(r"\brows? \d", str(error)):
            raise InputError(f"{error} (Row 1 is the first row of data.)") from error
        raise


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
