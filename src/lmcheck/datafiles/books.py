"""A workbook and its sheets, opened through python-calamine within the limits on their size."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from lmcheck.datafiles.archives import check_area, refuse_oversized_archive, refuse_oversized_sheet
from lmcheck.datafiles.sources import reading
from lmcheck.errors import require


@contextmanager
def opened_book(path: Path) -> Iterator[tuple[Any, dict[str, bool]]]:
    """The book, and for the name of each worksheet whether it is visible."""
    calamine = require("python_calamine", extra="excel", purpose="Reading a workbook")
    with reading(path, "a workbook"):
        refuse_oversized_archive(path)
        with path.open("rb") as stream, calamine.load_workbook(stream) as book:
            sheets = [
                sheet for sheet in book.sheets_metadata if sheet.typ == calamine.SheetTypeEnum.WorkSheet
            ]
            yield book, {sheet.name: sheet.visible == calamine.SheetVisibleEnum.Visible for sheet in sheets}


def load_sheet(path: Path, book: Any, name: str, *, merges: bool = False) -> Any:
    """None if it is empty."""
    refuse_oversized_sheet(path, name)
    sheet = book.get_sheet_by_name(name, load_merged_cells=merges)
    if sheet.end is None:
        return None
    check_area(path, name, sheet.end[0] + 1, sheet.end[1] + 1)
    return sheet
