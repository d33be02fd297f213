"""``lmcheck verify``: from the command's arguments to those of ``lmcheck.verify``."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import lmcheck
from lmcheck.cli.options import covariance_arguments
from lmcheck.cli.paths import output_path
from lmcheck.cli.terminal import show
from lmcheck.core.text import listing
from lmcheck.datafiles.options import ReadOptions
from lmcheck.datafiles.sources import STANDARD_INPUT, local_path, source_name, stem
from lmcheck.errors import InputError, PrintoutError
from lmcheck.sources.studies import is_own_page

if TYPE_CHECKING:
    from lmcheck.reconciler import Audit

_OWN = "printout_"  # before the options for the document itself
_PARQUET = ({".parquet"}, {".pq"})
_ONLY_TABLES = {
    ".parquet",
    ".pq",
    ".dta",
    ".sav",
    ".zsav",
    ".por",
    ".sas7bdat",
    ".xpt",
    ".rds",
    ".rdata",
    ".rda",
}


def verify_files(
    paths: Sequence[str],
    files: Sequence[str],
    output: str | None,
    *,
    cov_type: str | None,
    cluster: Sequence[str],
    maxlags: int | None,
    rtol: float | None,
    no_prose: bool,
    reading: dict[str, Any],
    **model: Any,
) -> "Audit":
    """``model`` is the formula, the response, the weights and the subset."""
    documents, data = list(map(local_path, paths)), _named_paths(files)
    page = None if output is None else _page_path(output, documents, data.values())
    if [*documents, *data.values()].count(STANDARD_INPUT) > 1:
        raise click.UsageError("Only one of DOCUMENT and --data can come from standard input.")
    covariance = covariance_arguments(cov_type, cluster, maxlags)
    own = {name.removeprefix(_OWN): reading.pop(name) for name in list(reading) if name.startswith(_OWN)}
    sources = None
    if data:
        from lmcheck.documents.steps.replay import Source

        sources = [Source(path, name, ReadOptions(**reading)) for name, path in data.items()]
    elif any(model.values()) or covariance["cov_type"] != "nonrobust":
        raise click.UsageError("--formula and the model's options are for refitting, which needs --data.")
    else:
        own["encoding"] = own["encoding"] or reading["encoding"]
    with _naming_own_options(InputError):
        claims = documents if len(documents) > 1 else _claims(documents[0], own)
    with _naming_own_options(PrintoutError):
        audit = lmcheck.verify(
            claims,
            sources,
            **model,
            **covariance,
            rtol=rtol,
            encoding=own["encoding"],
            prose=not no_prose,
        )
    if page:
        names = (each.resolve().name if each.is_dir() else Path(source_name(each)).name for each in documents)
        lmcheck.report(audit, page, title=f"Verification of {listing(names, 3)}")
        show(f"Wrote {page}", err=True)
    return audit


def _named_paths(data: Sequence[str]) -> dict[str, Path]:
    """Each ``--data`` under the name that it gives, or else under its file's."""
    paths: dict[str, Path] = {}
    for argument in data:
        name, _, file = argument.partition("=")
        if not (file and re.fullmatch(r"[\w.]+", name)) or os.path.exists(argument):
            name, file = stem(argument), argument
        if name in paths:
            raise click.UsageError(f"Two of --data are named {name}. Give each as NAME=FILE.")
        paths[name] = local_path(file)
    return paths


def _page_path(output: str, documents: Sequence[Path], data: Iterable[Path]) -> Path:
    """In a study's folder, only an earlier page may be replaced."""
    page = Path(os.path.expanduser(output))
    for path in data:
        output_path(output, path)
    for path in documents:
        if not _is_study(path):
            output_path(output, path, "the document")
        elif page.exists() and page.resolve().is_relative_to(path.resolve()) and not is_own_page(page):
            raise InputError(f"{page} is a file of the study. Choose another --output.")
    return page


def _is_study(path: Path) -> bool:
    """A folder of Parquet files is one table."""
    files = (each for each in path.rglob("[!._]*") if each.is_file()) if path.is_dir() else ()
    return path.is_dir() and {each.suffix.lower() for each in islice(files, 50)} - {""} not in _PARQUET


def _claims(path: Path, own: dict[str, Any]) -> Any:
    """The document, unless its format or the options for its layout say that it is one table of data."""
    laid_out = any(value not in (None, False, ()) for name, value in own.items() if name != "encoding")
    if _is_study(path) or not (laid_out or path.is_dir() or path.suffix.lower() in _ONLY_TABLES):
        return path
    from lmcheck.cli.claimed_data import read_coefficients

    return read_coefficients(path, own)


@contextmanager
def _naming_own_options(kind: type[InputError]) -> Iterator[None]:
    """In an error about the document, options are those that describe it and not the data."""
    try:
        yield
    except kind as error:
        raise InputError(error.spelled("printout-"), row=error.row) from error
