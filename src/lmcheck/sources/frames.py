"""Read a DataFrame of coefficients or of tests, under the headings of any program."""

import math
import re
from collections.abc import Sequence
from statistics import median_high
from typing import Any

import pandas as pd

from lmcheck.claims.claim import FULL_DIGITS, Unread
from lmcheck.claims.claimed import Claimed
from lmcheck.core.design import MAX_COLUMNS
from lmcheck.core.r_constants import STARS
from lmcheck.core.text import plain, quoted
from lmcheck.documents.blocks import Cell
from lmcheck.documents.layout.headers import Heading
from lmcheck.documents.layout.headings import STUBS, key, role_of
from lmcheck.documents.layout.lines import BLANK
from lmcheck.documents.layout.rows import Row
from lmcheck.documents.layout.tables import Table
from lmcheck.documents.outputs.claims import claimed_by
from lmcheck.documents.outputs.legend import Legend
from lmcheck.documents.outputs.numbers import Number, Written, half
from lmcheck.documents.outputs.output import MAX_NAME, Output
from lmcheck.documents.outputs.program import Program
from lmcheck.documents.outputs.rounding import Stored
from lmcheck.documents.outputs.specification import specification_of
from lmcheck.documents.outputs.standard_errors import errors_of
from lmcheck.documents.outputs.tables import Kind, add_table, kind_of
from lmcheck.errors import InputError

_FRAME = Program(source="the table")
_MAX_ROWS = 4 * MAX_COLUMNS
_QUANTILE = re.compile(r"0?\.\d+|\d\d?\.5")
_CODES = {"", *(code for _, code in STARS)}
_MISSING = {"", ".", "-", "na", "nan", "<na>", "none", "(omitted)", "(base)", "(empty)"}
_CELL = re.compile(r"(?P<number>[^()*]*?)(?: B| \((?:omitted|base|empty)\))? ?(?P<stars>\**)")

Cells = list[tuple[Written, str, bool]]  # each one's number, its stars, and whether it was text


def read_table(table: pd.DataFrame | pd.Series) -> Claimed:
    frame = table.to_frame("estimate") if isinstance(table, pd.Series) else table
    if max(frame.shape) > _MAX_ROWS:
        raise InputError(
            f"The table has shape {frame.shape}, and the limit is {_MAX_ROWS:,} rows or columns. "
            "The table of coefficients comes first, and the data second."
        )
    if {"b", "se"} <= set(frame.index) and "estimate" not in map(role_of, map(str, frame.columns)):
        frame = frame.T  # Stata's r(table)
    places, unknown = _places(frame)
    numeric = {role: place for role, place in places.items() if role not in (*STUBS, "stars")}
    headings = [Heading(str(frame.columns[place]), role) for role, place in numeric.items()]
    kind = kind_of(Table((), headings, (), ()))
    if not len(frame) or kind in (Kind.UNKNOWN, Kind.SUMMARY):
        raise InputError(
            "The table has no estimates: it needs a row for each term, and a column headed estimate, Coef. "
            f"or params. Its columns are: {', '.join(map(str, frame.columns[:12])) or 'none'}."
        )
    names = _names(frame, places, numbered="df_residual" in places)
    cells = {role: _cells(frame.iloc[:, place], names, role) for role, place in numeric.items()}
    typical = cells.get("estimate") or cells.get("sum_of_squares") or next(iter(cells.values()))
    full = median_high([cell.digits for cell, _, _ in typical if cell.digits] or [1]) >= FULL_DIGITS
    columns = [
        _stored(cells[role], role, frame.dtypes.iloc[place], full=full) for role, place in numeric.items()
    ]
    codes = _stars(frame, places, cells, names)
    rows = [
        Row(name, own, BLANK, Cell(code)) for name, code, *own in zip(names, codes, *columns, strict=True)
    ]

    output = Output(0)
    add_table(output, Table((), headings, rows, ()), _FRAME)
    if any(code for _, code, _ in cells.get("estimate", ())):  # journals differ on what these mean
        unknown.append("the stars after the estimates")
    reason = (
        f"lmcheck does not know what is meant by {quoted(unknown)}. Drop them, "
        "or use the headings estimate, std_error, t_value, p_value, conf_low and conf_high."
    )
    output.unread += [Unread(heading, reason) for heading in unknown]
    told = specification_of(output)
    return claimed_by(output, _FRAME, told, errors_of(output, _FRAME), legend=_legend(codes))


def _legend(codes: Sequence[str]) -> Legend:
    """R's, though many frames have no dot for a p up to 0.1."""
    return (*STARS[:-1], (0.1, "." if "." in codes else "")) if any(codes) else ()


def _role(heading: str) -> str | None:
    if _QUANTILE.fullmatch(heading):  # which has lost its bracket or its per cent sign
        return role_of(f"[{heading}" if float(heading) < 1 else f"{heading}%")
    return role_of(heading) if key(heading) else "term"


def _places(frame: pd.DataFrame) -> tuple[dict[str, int], list[str]]:
    """The position of each known column, and the headings of other columns of numbers."""
    places: dict[str, int] = {}
    unknown = []
    roles = [_role(str(heading)) for heading in frame.columns]
    for place, (heading, column) in enumerate(frame.items()):
        role, texts = roles[place], [plain(str(cell)) for cell in column.dropna()]
        has_numbers = any(map(Written.read, texts))
        if role == "standardised_estimate" and "estimate" not in roles:
            role = "estimate"
        if _CODES.issuperset(texts) and "*" in "".join(texts):
            role = "stars"
        elif role == "term" and all(map(Written.read, texts)):
            continue  # a count of the rows
        elif role == "df" and "estimate" in roles and not all(map(Written.read, texts)):
            continue
        elif not has_numbers and (
            role is None or (role == "estimate" and place == 0 and column.dtype.kind != "f")
        ):
            role = "label" if place or not _unlabelled(frame) else "term"
        if role is None:
            unknown.append(str(heading))
        elif role in places and role not in STUBS:
            pair = f"`{frame.columns[places[role]]}` and `{heading}`"
            raise InputError(f"The table's columns {pair} both mean {role}. Keep one of them.")
        else:
            places.setdefault(role, place)
    return places, unknown


def _unlabelled(frame: pd.DataFrame) -> bool:
    return bool(pd.api.types.is_numeric_dtype(frame.index))


def _names(frame: pd.DataFrame, places: dict[str, int], *, numbered: bool) -> list[str]:
    if "term" not in places and _unlabelled(frame) and not numbered:
        raise InputError(
            "The table does not name its terms. Put them in its index, or in a column headed term."
        )
    names = [
        plain(str(name)) for name in (frame.iloc[:, places["term"]] if "term" in places else frame.index)
    ]
    if "level" in places:
        levels = frame.iloc[:, places["level"]]
        names = [
            name if pd.isna(level) else plain(f"{name} {level}")
            for name, level in zip(names, levels, strict=True)
        ]
    if max(map(len, names)) > MAX_NAME:
        raise InputError(f"A term's name has more than {MAX_NAME:,} characters. Shorten it.")
    return names


def _cells(column: pd.Series, names: Sequence[str], role: str) -> Cells:
    cells = []
    for name, cell in zip(names, column.to_numpy(), strict=True):
        text, is_text = plain(str(cell))[:1000], isinstance(cell, str)
        if text.lower() in _MISSING:
            text = "NA"
        elif not is_text:
            text = text.removesuffix(".0").replace("inf", "Inf")
        if role == "std_error" and text.startswith("(") and text.endswith(")"):
            text = text[1:-1]  # around any other number, brackets may be an accountant's minus
        parts = _CELL.fullmatch(text)
        number = parts and Written.read(parts["number"].strip())
        if not parts or not number:
            raise InputError(
                f'The {role} of `{name}` is "{text[:40]}", which is no number. Write it with no brackets or '
                'commas. A bound such as "<.0001" and an empty cell will also do.'
            )
        cells.append((number, parts["stars"], is_text))
    return cells


def _stored(cells: Cells, role: str, dtype: Any, *, full: bool) -> list[Stored]:
    """A float has lost its last zeros, so the rest of its column shows how it was rounded."""
    floats = [number for number, _, is_text in cells if number.digits and not is_text]
    usual_place = median_high([-number.place for number in floats] or [0])
    usual_digits = median_high([number.digits for number in floats] or [0])
    stored = []
    for number, _, is_text in cells:
        place = number.place
        if not is_text:
            rounded = (
                max(-usual_place, number.place_of_digit(usual_digits)) if number.digits else -usual_place
            )
            place = min(place, rounded)
        if role.endswith("p_value"):
            place = min(place, -2 + (number.value not in (0, 1)))
        exact = not math.isfinite(number.value) or (
            full and not is_text and (not floats or usual_digits >= FULL_DIGITS)
        )
        reach = half(place) + (dtype == "float32") * 2.0**-23 * abs(number.value)
        stored.append(cell := Stored(number.text))
        cell.number = Number(number.value, number.within(0.0 if exact else reach))
    return stored


def _stars(
    frame: pd.DataFrame, places: dict[str, int], cells: dict[str, Cells], names: Sequence[str]
) -> list[str]:
    """R's codes, in a column of their own or after the p-values."""
    if "stars" in places:
        codes = ["" if pd.isna(cell) else plain(str(cell)) for cell in frame.iloc[:, places["stars"]]]
    else:
        codes = [code for _, code, _ in cells.get("p_value", [])] or [""] * len(names)
    for name, code in zip(names, codes, strict=True):
        if code not in _CODES:
            raise InputError(
                f'`{name}` has the significance code "{code[:9]}". Use R\'s codes, or drop the column.'
            )
    return codes
