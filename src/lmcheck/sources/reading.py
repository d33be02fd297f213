"""Whatever ``verify`` is handed, to the claims in it."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from lmcheck.claims.claimed import Claimed
from lmcheck.documents.blocks import Block
from lmcheck.errors import InputError
from lmcheck.sources.anova_lm import Tested, is_anova_lm, read_anova_lm


class Contents(NamedTuple):
    models: Sequence[Claimed]
    blocks: Sequence[Block] = ()  # of a document
    compares_models: bool = False  # whether it may be of several fitted models at once


def read_claims(source: Any, *, encoding: str | None = None, models: Sequence[Tested] = ()) -> Contents:
    """A str is text and a Path is a file. lmcheck's own printouts stand for their text."""
    library = type(source).__module__.partition(".")[0]
    if isinstance(source, os.PathLike):
        return _document(Path(source), encoding)
    if isinstance(source, str) or (library == "lmcheck" and hasattr(source, "_repr_html_")):
        return _document(str(source), encoding)
    if library in ("polars", "pyarrow") and hasattr(source, "to_pandas"):
        return read_claims(source.to_pandas())
    if hasattr(source, "iloc") and is_anova_lm(source):
        return Contents([read_anova_lm(source, models)], compares_models=True)
    if hasattr(source, "iloc"):
        from lmcheck.sources.text.frames import read_table

        return Contents([read_table(source)])
    raise InputError(
        f"verify cannot read a {type(source).__name__}. Give printed output as a str, a file as a Path, or a "
        "DataFrame of coefficients. For a fitted model, use lmcheck.audit."
    )


def _document(source: str | Path, encoding: str | None) -> Contents:
    from lmcheck.documents.containers import open_document
    from lmcheck.sources.text.reading import find_models

    blocks = open_document(source, encoding=encoding).blocks
    return Contents(find_models(blocks), blocks)
