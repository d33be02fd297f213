"""Dates, which count days, weeks, months, quarters or half-years from 1960."""

import math
import re
from collections.abc import Callable
from datetime import date
from functools import partial

from lmcheck.design.faults import EvaluationError
from lmcheck.documents.steps.stata.functions.values import by_row

_EPOCH = date(1960, 1, 1)
_PERIODS = {"w": 52, "m": 12, "q": 4, "h": 2}  # in a year
_MONTHS = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
]
_MASK = re.compile(r"(\d\d)?([YMDQHWhms#])")


@by_row("mdy", "nnn", "n")
def days(month: float, day: float, year: float) -> float:
    try:
        return (date(int(year), int(month), int(day)) - _EPOCH).days if year >= 100 else math.nan
    except (ValueError, OverflowError):
        return math.nan


def period(unit: str, year: float, part: float) -> float:
    return (year - _EPOCH.year) * _PERIODS[unit] + part - 1 if 1 <= part <= _PERIODS[unit] else math.nan


def _first_day(unit: str, count: float) -> float:
    years, part = divmod(count // 1, _PERIODS[unit])
    if unit == "w":
        return days(1, 1, _EPOCH.year + years) + 7 * part
    return days(part * 12 / _PERIODS[unit] + 1, 1, _EPOCH.year + years)


def _part(unit: str, moment: date) -> int:
    """Which week, month, quarter or half of its year. The 52nd week takes the days that are left."""
    if unit == "w":
        return min((moment.timetuple().tm_yday - 1) // 7 + 1, 52)
    return (moment.month - 1) * _PERIODS[unit] // 12 + 1


def _period_of(unit: str, moment: date) -> float:
    return period(unit, moment.year, _part(unit, moment))


def _of_date(part: Callable[[date], float], count: float) -> float:
    ordinal = _EPOCH.toordinal() + count // 1
    return part(date.fromordinal(int(ordinal))) if 1 <= ordinal <= date.max.toordinal() else math.nan


def _read(text: str, mask: str, top_year: float) -> dict[str, float] | None:
    """The parts of a written date, by the letters of its mask. None if it has others."""
    codes = _MASK.findall(mask)
    if _MASK.sub("", mask).strip():
        raise EvaluationError(f"lmcheck does not know the mask {mask!r:.40}.")
    words = [w for w in re.findall(r"\d{1,18}|[a-z]+", text.lower()) if w not in ("m", "q", "h", "w")]
    if len(words) == 1 < len(codes) and words[0].isdecimal():  # such as 20200131
        long_year = len(words[0]) - 2 * (len(codes) - 1)
        run = re.fullmatch(
            "".join(f"(.{{{max(long_year, 2) if c == 'Y' else 2}}})" for _, c in codes), words[0]
        )
        words = list(run.groups()) if run else []
    if len(words) != len(codes):
        return None
    parts = {}
    for (century, code), word in zip(codes, words, strict=True):
        months = (
            k for k, name in enumerate(_MONTHS, 1) if code == "M" and len(word) > 2 and name.startswith(word)
        )
        parts[code] = float(word) if word.isdecimal() else next(months, math.nan)
        if code == "Y" and len(word) <= 2:
            parts[code] = (
                int(century) * 100 + parts[code] if century else top_year - (top_year - parts[code]) % 100
            )
    return parts


@by_row("date", "ssn", "n")
def read_date(text: str, mask: str, top_year: float = math.nan) -> float:
    parts = _read(text, mask, top_year)
    return days(parts.get("M", 1), parts.get("D", 1), parts["Y"]) if parts else math.nan


def _read_period(unit: str, text: str, mask: str, top_year: float = math.nan) -> float:
    parts = _read(text, mask, top_year)
    return period(unit, parts["Y"], parts[unit.upper()]) if parts else math.nan


_OF_DATES: dict[str, Callable[[date], float]] = {
    "year": lambda moment: moment.year,
    "day": lambda moment: moment.day,
    "dow": lambda moment: moment.isoweekday() % 7,
    "doy": lambda moment: moment.timetuple().tm_yday,
}
for _unit, _name in zip(_PERIODS, ("week", "month", "quarter", "halfyear"), strict=True):
    _OF_DATES |= {_name: partial(_part, _unit), f"{_unit}ofd": partial(_period_of, _unit)}
    by_row(f"y{_unit}", "nn", "n")(partial(period, _unit))
    by_row(f"dof{_unit}", "n", "n")(partial(_first_day, _unit))
    by_row(f"{_name}ly", "ssn", "n")(partial(_read_period, _unit))
for _name, _function in _OF_DATES.items():
    by_row(_name, "n", "n")(partial(_of_date, _function))
by_row("dofy", "n", "n")(partial(days, 1, 1))
