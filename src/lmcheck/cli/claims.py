"""The inputs of ``lmcheck verify``: a printout or a table of coefficients, and the data behind it."""

import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click
import pandas as pd

import lmcheck
from lmcheck.cli.inputs import covariance_arguments, model_frame
from lmcheck.datafiles import ReadOptions, Table, open_table, read_partitions, read_utf8
from lmcheck.datafiles.delimited import parse_delimited
from lmcheck.datafiles.reading import is_text
from lmcheck.datafiles.sources import MIB, local_path, source_name
from lmcheck.design import parse_call
from lmcheck.errors import InputError
from lmcheck.reconciler import Audit
from lmcheck.rtext.reading import read_summary

MAX_PRINTOUT = 16 * MIB
_PREFIX = "printout_"
_FROM_R = re.compile(rb"Call:|Coefficients:|Residual standard error|Analysis of Variance")


def verify_file(
    path: str,
    *,
    data: str | None,
    formula: str | None,
    weights: str | None,
    subset: str | None,
    cov_type: str | None,
    cluster: Sequence[str],
    maxlags: int | None,
    rtol: float | None,
    reading: dict[str, Any],
) -> Audit:
    if path == data == "-":
        raise click.UsageError("Only one of PRINTOUT and --data can come from standard input.")
    covariance = covariance_arguments(cov_type, cluster, maxlags)
    own = {name.removeprefix(_PREFIX): value for name, value in reading.items() if name.startswith(_PREFIX)}
    options = ReadOptions(**{name: value for name, value in reading.items() if not name.startswith(_PREFIX)})
    own["encoding"] = own["encoding"] or (options.encoding if data is None else None)
    with _naming_own_options():
        claims = _read_claims(local_path(path), ReadOptions(**own), tabular=formula is not None)
    if not isinstance(claims, str) and (data is None or formula is None):
        raise click.UsageError("A table of coefficients needs --data and --formula.")
    rows = {"weights": weights, "subset": subset}
    frame = None if data is None else _read_data(data, options, claims, formula, rows, cluster)
    audit: Audit = lmcheck.verify(claims, frame, formula, **rows, **covariance, rtol=rtol)
    return audit


@contextmanager
def _naming_own_options() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(re.sub(r"(?<= )--(?=[a-z])", "--printout-", str(error))) from error


def _read_claims(path: Path, options: ReadOptions, *, tabular: bool) -> str | pd.DataFrame:
    if not is_text(path):
        return _as_written(open_table(path, options))
    content = read_utf8(path, options.encoding, MAX_PRINTOUT)
    tabular = tabular or path.suffix.lower() in (".csv", ".tsv")
    if _FROM_R.search(content) or not tabular:
        return content.decode()
    return _as_written(parse_delimited(content, source_name(path), options, ()))


def _as_written(table: Table) -> pd.DataFrame:
    """Text stays text, since 0.10 claims one digit more than 0.1."""
    everything = list(range(len(table.names)))
    frame = pd.concat(table.load(everything, everything), axis=1, keys=table.names)

    def plain(cell: Any) -> Any:
        if not isinstance(cell, str):
            return cell
        if table.decimal == "," and re.fullmatch(
            r"[-+−<(\s]*[\d.]*,\d+(e[-+]?\d+)?[)*\s]*", cell, re.IGNORECASE
        ):
            cell = cell.replace(".", "").replace(",", ".")
        return cell.strip()

    frame = frame.map(plain).reset_index(drop=True)
    return frame if table.row_names is None else frame.set_axis(table.row_names)


def _read_data(
    path: str,
    options: ReadOptions,
    claims: str | pd.DataFrame,
    formula: str | None,
    rows: dict[str, str | None],
    clusters: Sequence[str],
) -> Any:
    if local_path(path).is_dir():
        if given := [name for name, value in vars(options).items() if value]:
            raise click.UsageError(f"--{given[0].replace('_', '-')} does not apply to a Parquet folder.")
        return read_partitions(path)
    names: Collection[str]
    if isinstance(claims, str):
        printed = read_summary(claims)
        names = printed.names
        if printed.call is not None:
            call = parse_call(printed.call)
            formula = formula or call.formula
            rows = {name: rows.get(name) or getattr(call, name) for name in ("weights", "subset", "offset")}
    else:
        names = [str(name) for name in (*claims.index, *claims.iloc[:, 0])]
    if formula is None:
        raise InputError("The printout does not show its formula. Give it with --formula.")
    return model_frame(path, options, [formula], rows, clusters=clusters, coefficients=names)
