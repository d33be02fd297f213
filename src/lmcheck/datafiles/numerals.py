"""Numbers as people write them: decimal commas, grouped thousands, signs and units."""

import re
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from lmcheck.datafiles.cells import CellError, Cells, Mask, matches, option_for
from lmcheck.datafiles.options import ReadOptions
from lmcheck.datafiles.table import quote, quote_all
from lmcheck.errors import Option, Wording

_GAPS = " \u00a0\u202f\u2009'’"  # between thousands these cannot be mistaken for a decimal mark
_CURRENCIES = "$€£¥₹₩"
LONG = 2.0**53  # from here on, doubles skip whole numbers
_MANY_LEVELS = 12  # more distinct values than doses or size classes have


def _numeral(decimal: str, thousands: str) -> str:
    groups = "[0-9]{1,2}(?:,[0-9]{2})+,[0-9]{3}|" if thousands == "," else ""  # lakhs and crores
    whole = f"(?:{groups}[1-9][0-9]{{0,2}}(?:[{thousands}{_GAPS}][0-9]{{3}})+|[0-9]+)"
    digits = f"(?:{whole}(?:[{decimal}][0-9]*)?|[{decimal}][0-9]+)(?:[eE][-+]?[0-9]+)?"
    return f"[-+]?(?:{digits}|Inf|inf|Infinity|infinity)"


_PLAIN = r"[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"
_WITH = {".": _numeral(".", ","), ",": _numeral(",", ".")}
EITHER_WAY = "[-+]?[1-9][0-9]{0,2}[.,][0-9]{3}"  # 1,234
_NUMBER = re.compile("|".join(_WITH.values()))
_DIGITS = "[0-9]*[.,]?[0-9][0-9.,]*"
_SIGNED = f"[-+–(<>≤≥=~≈ {_CURRENCIES}]*{_DIGITS}[-)%*?† {_CURRENCIES}]*"  # (12), 12-, <5, 12%
_MEASURED = f"[-+]?{_DIGITS} ?[^0-9]{{1,12}}[23]?|[A-Z]{{1,3}}[$ ] ?-?[0-9,.]*[.,][0-9]+|[0-9]+(?::[0-9.]+)+"
_ACCOUNTING = rf"\(({_DIGITS})\)|({_DIGITS})-"  # or a standard error, or a class
_WITH_UNIT = rf"[-+]?{_DIGITS} ?([^-\d\s)*?+.,]\D*[23]?)|([A-Z]{{1,3}}\$?|\$) ?{_DIGITS}"
_AS_ASCII = str.maketrans("−－＋．，０１２３４５６７８９", "--+.,0123456789")


def is_number(text: str) -> bool:
    return _NUMBER.fullmatch(text if text.isascii() else text.translate(_AS_ASCII)) is not None


def decimal_marks(texts: Iterable[str]) -> set[str]:
    """The decimal marks that these cells prove: 1,5 and 1.234,5 prove a comma, and 1,234 nothing."""
    marked = pd.Series([text for text in texts if "." in text or "," in text], dtype="string")
    point, comma = (matches(marked, pattern) for pattern in _WITH.values())
    return {mark for mark, proof in ((".", point & ~comma), (",", comma & ~point)) if proof.any()}


def parse_numbers(cells: Cells, options: ReadOptions, decimal: str | None) -> pd.Series | None:
    """The column as numbers, or None if it is text. Numbers with a few other cells are an error.

    ``decimal`` is the mark that the rest of the file uses, if that is known.
    """
    if not cells.n_numbers and not cells.texts.str.contains("[0-9０-９]").any():
        return None
    plain = cells.match(_PLAIN)
    if decimal == "." and options.decimal != "," and plain.all():
        return _numbers(cells, cells.texts)
    bare = replace(cells, texts=_without_units(cells.texts, options))
    point, comma = (bare.match(pattern) for pattern in _WITH.values())
    if not (point | comma).all():
        _refuse_near_numbers(cells, bare, point | comma)
        return None
    if not (point.all() or comma.all()):
        rare, common = (~point, ~comma) if (~point).sum() <= (~comma).sum() else (~comma, ~point)
        other, row = cells.first(common)
        raise cells.fault(rare, f"has another decimal mark than {quote(other)} in row {row}. Correct one.")
    mark = _decimal_mark(cells, bare, point, comma, options.decimal, decimal)
    thousands = "," if mark == "." else "."
    digits = bare.texts.str.replace(f"[{thousands}{_GAPS}]", "", regex=True).str.replace(",", ".")
    return _numbers(cells, digits)


def _numbers(cells: Cells, texts: pd.Series) -> pd.Series:
    """Doubles or, for whole numbers that doubles would round, integers."""
    doubles = texts.to_numpy(object).astype(np.float64)
    long = np.abs(doubles).max(initial=0) >= LONG
    if long and not cells.n_numbers and matches(texts, "[-+]?[0-9]{1,40}").all():
        return cells.spread(long_integers([int(text) for text in texts]))
    return cells.spread(doubles)


def long_integers(integers: list[int]) -> Any:
    """As an array that can take a missing value. Past 64 bits they stay Python's own."""
    for dtype in (pd.Int64Dtype(), pd.UInt64Dtype()):
        if np.iinfo(dtype.type).min <= min(integers) and max(integers) <= np.iinfo(dtype.type).max:
            return pd.array(np.array(integers, dtype.type), dtype)
    return pd.array(integers, object)


def _without_units(texts: pd.Series, options: ReadOptions) -> pd.Series:
    currencies = [sign for sign in _CURRENCIES if texts.str.contains(sign, regex=False).any()]
    texts = texts.str.translate(_AS_ASCII)
    for unit in sorted([*options.unit, *(currencies if len(currencies) == 1 else ())], key=len, reverse=True):
        texts = texts.str.removesuffix(unit).str.removeprefix(unit).str.replace(f"-{unit}", "-").str.strip()
    return texts


def _decimal_mark(
    cells: Cells, bare: Cells, point: Mask, comma: Mask, stated: str | None, usual: str | None
) -> str:
    """The column's decimal mark. 1,234 is thousands only if the user or a cell like 1,234.5 says so."""
    unclear = bare.match(EITHER_WAY)
    possible = [mark for mark, fits in ((".", point), (",", comma)) if fits.all()]
    mark = possible[0] if len(possible) == 1 else stated or usual or "."
    if mark == stated or not unclear.any():
        return mark
    thousands = "," if mark == "." else "."
    grouped = bare.texts.str.contains(thousands, regex=False).to_numpy(bool)
    if usual is not None or len(possible) == 1:
        unclear = unclear & grouped
    if not unclear.any() or (grouped & ~unclear).any():
        return mark
    text, _ = bare.first(unclear)
    as_point, as_comma = text.replace(",", ""), text.replace(".", "").replace(",", ".")
    raise cells.fault(
        unclear,
        ["is ambiguous. Pass ", Option("decimal", "."), f" to read it as {as_point}, "],
        ["or ", Option("decimal", ","), f" for {as_comma}."],
    )


def _refuse_near_numbers(cells: Cells, bare: Cells, number: Mask) -> None:
    """Raise if a column that is not all numbers is nevertheless no ordinary factor."""
    numeric = number | bare.match(_SIGNED)
    if not (number.any() or cells.n_numbers):  # classes, as in <18, 18-65 and >65
        numeric = numeric & ~bare.match("[<>≤≥].*")
    measured = bare.match(_MEASURED)
    if measured.sum() > _MANY_LEVELS or (measured.sum() > 3 and 2 * measured.sum() > cells.counts().sum()):
        numeric = numeric | measured
    if cells.mostly(numeric, cells.n_numbers):
        raise _not_a_number(cells, ~number)


def _not_a_number(cells: Cells, stray: Mask) -> CellError:
    count = int(cells.counts()[stray].sum())
    more = f" (nor are {count - 1:,} more cells)" if count > 1 else ""
    return cells.fault(
        stray,
        [f"is not a number{more}. ", _remedy(cells, stray)],
        [". If the column holds categories, wrap it in factor() or pass ", cells.as_text()],
        ". Otherwise correct the file.",
    )


def _remedy(cells: Cells, stray: Mask) -> Wording:
    """Never one that would drop the negative numbers, or put two units on one scale."""
    text, row = cells.first(stray)
    if negative := re.fullmatch(_ACCOUNTING, text):
        return f"If it is negative, write it as -{negative[1] or negative[2]}"
    if unit := _unit(text):
        return _remedy_for_unit(cells, stray, unit)
    numberless = stray & [not (_unit(cell) or re.fullmatch(_ACCOUNTING, cell)) for cell in cells.texts]
    remedy = ["If it means a missing value, pass ", cells.as_missing(numberless)]
    at_an_end = row in (cells.rows[0], cells.rows[-1])
    return [remedy, "; if the row holds no data, ", Option("skip-row", row)] if at_an_end else remedy


def _remedy_for_unit(cells: Cells, stray: Mask, unit: str) -> Wording:
    """Words that go with just one number, among bare numbers, are likelier to mark a bound: 89 OR OLDER."""
    units = [_unit(cell) for cell in cells.texts[stray]]
    distinct = dict.fromkeys(filter(None, units))
    remedy: Wording = [
        f"If all its numbers are in {quote(unit)}, pass ",
        option_for("unit", cells.name, unit),
    ]
    if len(distinct) > 1:
        remedy = f"The column mixes the units {quote_all(distinct)}: convert its numbers to one"
    if len(distinct) == len(units) <= 3 and (cells.n_numbers or not stray.all()):
        return ["If it stands for no exact value, pass ", cells.as_missing(stray), ". ", remedy]
    return remedy


def _unit(text: str) -> str | None:
    found = re.fullmatch(_WITH_UNIT, text)
    return (found[1] or found[2]) if found else None
