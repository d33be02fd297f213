"""Stata, SPSS and SAS files, through pyreadstat."""

import re
from collections.abc import Collection
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from lmcheck.datafiles.cells import place
from lmcheck.datafiles.dates import from_count
from lmcheck.datafiles.options import ReadOptions
from lmcheck.datafiles.sources import MAY_NEED_ENCODING, reading, source_name
from lmcheck.datafiles.table import Table, check_size, note
from lmcheck.errors import require


class _Program(NamedTuple):
    """Each keeps a date as a number, which only its display format tells from any other."""

    kind: str
    epoch: str
    dates: str  # a pattern for the formats of days
    per_day: int
    times: str  # and for those of instants
    per_second: int


_STATA = _Program("a Stata file", "1960-01-01", "%-?t?d.*", 1, "%-?tc.*", 1000)
_SPSS = _Program(
    "an SPSS file", "1582-10-14", r"([AEJS]?DATE|MOYR|QYR|WKYR)\d*", 86_400, r"(DATETIME|YMDHMS)[\d.]*", 1
)
_SAS_DAYS = (
    "DATE|DAY|(DDMMYY|MMDDYY|YYMMDD|MMYY|YYMM|YYQR?)[BCDNPS]?|DOWNAME|JUL(DAY|IAN)|MON(NAME|TH|YY)|QTRR?|YEAR"
    "|YYMON|WEEK(DAT[EX]|DAY|[UVW])|WORDDAT[EX]|([BE]|IS)8601DA|NLDATE[A-Z]*|MINGUO|NENGO"
    "|[A-Z]{3}DF(DD|DE|DN|DWN|MN|MY|WDX|WKX)"
)
_SAS_INSTANTS = (
    "DATETIME|[MD][A-Z]{2,3}AMPM|DT(DATE|MONYY|WKDATX|YEAR|YYQC)|([BE]|IS)8601(D[NTXZ]|LX)|NLDATM[A-Z]*"
    "|[A-Z]{3}DFDT"
)
_SAS = _Program("a SAS file", "1960-01-01", rf"({_SAS_DAYS})[\d.]*", 1, rf"({_SAS_INSTANTS})[\d.]*", 1)
FORMATS = {
    ".dta": (_STATA, "read_dta"),
    ".sav": (_SPSS, "read_sav"),
    ".zsav": (_SPSS, "read_sav"),
    ".por": (_SPSS, "read_por"),
    ".sas7bdat": (_SAS, "read_sas7bdat"),
    ".xpt": (_SAS, "read_xport"),
}
_STATA_PERIODS = {"w": "weeks", "m": "months", "q": "quarters", "h": "half-years"}


def open_statfile(path: Path, options: ReadOptions, expected: Collection[str]) -> Table:
    program, function = FORMATS[path.suffix.lower()]
    reader = getattr(require("pyreadstat", extra="stats-files", purpose=f"Reading {program.kind}"), function)
    encoding = {"encoding": options.encoding} if options.encoding and function != "read_por" else {}

    def read(**keywords: Any) -> Any:
        with reading(path, program.kind, MAY_NEED_ENCODING):
            return reader(str(path), disable_datetime_conversion=True, **encoding, **keywords)

    _, about = read(metadataonly=True)
    names, displays = about.column_names, about.original_variable_types

    def load(wanted: list[int], verbatim: list[int]) -> list[pd.Series]:
        check_size(source_name(path), about.number_rows or 0, len(wanted))
        frame, _ = read(usecols=[names[k] for k in wanted])
        frame.index = pd.RangeIndex(1, len(frame) + 1)
        return [_dated(frame[names[k]], displays.get(names[k]) or "", program, path) for k in wanted]

    labels = {k: about.variable_value_labels.get(name, {}) for k, name in enumerate(names)}
    described = {name: text for name, text in about.column_names_to_labels.items() if text}
    return Table(source_name(path), names, load, typed=True, value_labels=labels, variable_labels=described)


def _dated(column: pd.Series, display: str, program: _Program, path: Path) -> pd.Series:
    if re.fullmatch(program.dates, display, re.IGNORECASE):
        return from_count(np.floor(column.astype(float) / program.per_day) * 86_400, program.epoch)
    if re.fullmatch(program.times, display, re.IGNORECASE):
        return from_count(column.astype(float) / program.per_second, program.epoch)
    if period := re.match("%-?t([wmqh])", display):
        note(
            f"{place(source_name(path), column.name)} counts {_STATA_PERIODS[period[1]]} "
            "from 1960, as in Stata."
        )
    return column
