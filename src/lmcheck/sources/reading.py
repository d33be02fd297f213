"""Whatever ``verify`` is handed, to the claims in it."""

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from lmcheck.claims.claim import TRUNCATED
from lmcheck.claims.claimed import Claimed
from lmcheck.datafiles.sources import local_path
from lmcheck.documents.blocks import Document, Gap
from lmcheck.errors import InputError, LmcheckError, PrintoutError
from lmcheck.sources.anova_lm import Tested, is_anova_lm, read_anova_lm
from lmcheck.sources.studies import Files, files_in

if TYPE_CHECKING:
    from lmcheck.documents.reading import Contents

Read = tuple[Document, "Contents"]


class Claims(NamedTuple):
    documents: Sequence[Read] = ()
    table: Claimed | None = None  # of a DataFrame
    compares_models: bool = False  # whether it may be of several fitted models at once

    @property
    def models(self) -> list[Claimed]:
        return [self.table] if self.table else [each for _, own in self.documents for each in own.models]


def study_in(source: Any) -> Files | None:
    """The files of a folder or of a list of paths. None for anything else."""
    if isinstance(source, list | tuple):
        if not source or not all(isinstance(each, os.PathLike) for each in source):
            raise InputError(
                'Give several files as a list of Paths, as in [Path("paper.pdf"), Path("run.log")].'
            )
        return files_in([local_path(each) for each in source])
    is_folder = isinstance(source, os.PathLike) and os.path.isdir(os.path.expanduser(source))
    return files_in([local_path(source)]) if is_folder else None


def read_claims(
    source: Any, *, encoding: str | None = None, models: Sequence[Tested] = (), prose: bool = True
) -> Claims:
    """A str is text and a Path is a file. lmcheck's own printouts stand for their text."""
    library = type(source).__module__.partition(".")[0]
    if isinstance(source, os.PathLike):
        return _document(Path(source), encoding, prose=prose)
    if isinstance(source, str) or (library == "lmcheck" and hasattr(source, "_repr_html_")):
        return _document(str(source), encoding, prose=prose)
    if library in ("polars", "pyarrow") and hasattr(source, "to_pandas"):
        return read_claims(source.to_pandas())
    if hasattr(source, "iloc") and is_anova_lm(source):
        return Claims(table=read_anova_lm(source, models), compares_models=True)
    if hasattr(source, "iloc"):
        from lmcheck.sources.frames import read_table

        return Claims(table=read_table(source))
    raise InputError(
        f"verify cannot read a {type(source).__name__}. Give printed output as a str, a file or a folder as "
        "a Path, or a DataFrame of coefficients. For a fitted model, use lmcheck.audit."
    )


def _document(source: str | Path, encoding: str | None, *, prose: bool) -> Claims:
    from lmcheck.documents.containers import open_document
    from lmcheck.documents.reading import read_document

    document = open_document(source, encoding=encoding)
    contents = read_document(document, prose=prose)
    if not any(contents):
        raise PrintoutError(
            "The text holds no regression output that lmcheck can find. Give the printed text itself, "
            "or a file as a Path: a str is text, not a file's name."
        )
    if len(contents.models) == 1 and (
        fatal := [each for each in contents.models[0].unread if each.what == TRUNCATED]
    ):
        raise PrintoutError(fatal[0].reason)
    return Claims([(document, contents)])


def read_study(
    files: Files, root: Path | None, advance: Callable[[], None], *, encoding: str | None, prose: bool
) -> Iterator[Read]:
    """The documents that hold results, each named from ``root``. One that is damaged is listed as unread."""
    from lmcheck.documents.containers import open_document
    from lmcheck.documents.containers.pdf import OnlyAFigureError
    from lmcheck.documents.reading import Contents, read_document, unread_text

    data = set(files.data)
    for path in files.documents:
        name = (path.relative_to(root) if root else path).as_posix()
        advance()
        try:
            document = replace(open_document(path, encoding=encoding, given=files.documents), file=name)
            contents = read_document(document, prose=prose)
        except OnlyAFigureError:
            continue
        except LmcheckError as error:
            if path not in data:
                gap = Gap(1, str(error))
                yield Document(name, [gap], [(1, "the whole file")]), Contents([unread_text(gap)])
            continue
        is_estimated = any(each.claims for each in (*contents.models, *contents.other_models))
        if is_estimated or (path not in data and (contents.models or contents.sentences)):
            yield document, contents
