"""From the command's arguments to a data frame, fitted models and a safe output path."""

import os
from collections.abc import Sequence
from typing import Any

import click
import pandas as pd

from lmcheck.cli.options import covariance_arguments
from lmcheck.datafiles.model_frames import mentioned, model_frame
from lmcheck.datafiles.options import ReadOptions
from lmcheck.datafiles.reading import open_table
from lmcheck.datafiles.sources import stem
from lmcheck.errors import InputError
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
        if isinstance(frame.index, pd.RangeIndex) and error.row is not None:
            raise InputError(error.pieces, " (Row 1 is the first row of data.)", row=error.row) from error
        raise
