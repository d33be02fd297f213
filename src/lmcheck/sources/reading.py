"""Whatever ``verify`` is handed, to the claims in it."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from lmcheck.claims.claim import TRUNCATED
from lmcheck.claims.claimed import Claimed, Skipped
from lmcheck.documents.blocks import Document
from lmcheck.errors import InputError, PrintoutError
from lmcheck.sources.anova_lm import Tested, is_anova_lm, read_anova_lm


class Claims(NamedTuple):
    models: Sequence[Claimed]
    document: Document | None = None
    skipped: Sequence[Skipped] = ()
    compares_models: bool = False  # whether it may be of several fitted models at once


def read_claims(source: Any, *, encoding: str | None = None, models: Sequence[Tested] = ()) -> Claims:
    """A str is text and a Path is a file. lmcheck's own printouts stand for their text."""
    library = type(source).__module__.partition(".")[0]
    if isinstance(source, os.PathLike):
        return _document(Path(source), encoding)
    if isinstance(source, str) or (library == "lmcheck" and hasattr(source, "_repr_html_")):
        return _document(str(source), encoding)
    if library in ("polars", "pyarrow") and hasattr(source, "to_pandas"):
        return read_claims(source.to_pandas())
    if hasattr(source, "iloc") and is_anova_lm(source):
        return Claims([read_anova_lm(source, models)], compares_models=True)
    if hasattr(source, "iloc"):
        from lmcheck.sources.frames import read_table

        return Claims([read_table(source)])
    raise InputError(
        f"verify cannot read a {type(source).__name__}. Give printed output as a str, a file as a Path, or a "
        "DataFrame of coefficients. For a fitted model, use lmcheck.audit."
    )


def _document(source: str | Path, encoding: str | None) -> Claims:
    from lmcheck.documents.containers import open_document
    from lmcheck.documents.reading import read_document

    document = open_document(source, encoding=encoding)
    contents = read_document(document)
    if not (contents.models or contents.skipped):
        raise PrintoutError(
            "The text holds no regression output that lmcheck can find. Give the printed text itself, "
            "or a file as a Path: a str is text, not a file's name."
        )
    if len(contents.models) == 1 and (
        fatal := [each for each in contents.models[0].unread if each.what == TRUNCATED]
    ):
        raise PrintoutError(fatal[0].reason)
    return Claims(contents.models, document, contents.skipped)
