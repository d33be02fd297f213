"""A file of bare coefficients, which ``lmcheck verify`` reads as a table."""

import re
import unicodedata
from pathlib import Path
from typing import Any

import pandas as pd

from lmcheck.datafiles.options import ReadOptions
from lmcheck.datafiles.reading import open_table

_HEADINGS = ("estimate", "Estimate", "coef", "Coef.", "Coefficient", "Coefficients")  # to find the table


def read_coefficients(path: Path, reading: dict[str, Any]) -> pd.DataFrame:
    """Text stays text, since 0.10 claims one digit more than 0.1."""
    table = open_table(path, ReadOptions(**reading), _HEADINGS)
    everything = list(range(len(table.names)))
    frame = pd.concat(table.load(everything, everything), axis=1, keys=table.names)

    def plain(cell: Any) -> Any:
        if not isinstance(cell, str):
            return cell
        if table.decimal == "," and re.fullmatch(
            r"[-+−<(\s]*[\d.]*,\d+(e[-+]?\d+)?[)*\s]*", cell, re.IGNORECASE
        ):
            cell = cell.replace(".", "").replace(",", ".")
        return unicodedata.normalize("NFC", cell.strip())

    frame = frame.map(plain).reset_index(drop=True)
    return frame if table.labels is None else frame.set_axis(table.labels)
