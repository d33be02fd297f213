"""Dates as people write them. Whether the day or the month comes first is never guessed."""

import numpy as np
import pandas as pd

from lmcheck.datafiles.cells import Cells
from lmcheck.datafiles.table import quote
from lmcheck.errors import Option, separated

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = f"(?i:{'|'.join(_MONTHS)})[a-z]*\\.?"
_YEAR = "(?:[0-9]{4}|[0-9]{2})"
_DAY = (
    f"[0-9]{{4}}[-/.][0-9]{{1,2}}[-/.][0-9]{{1,2}}|[0-9]{{1,2}}[-/.][0-9]{{1,2}}[-/.]{_YEAR}"
    f"|[0-9]{{1,2}}\\.?[- ]?{_MONTH}[- ]?{_YEAR}|{_MONTH} [0-9]{{1,2}},? [0-9]{{4}}"
)
_TIME = "[0-9]{1,2}:[0-9]{2}(?::[0-9]{2}(?:\\.[0-9]+)?)? ?(?:[AaPp][Mm]|Z|UTC|[-+][0-9]{2}:?(?:[0-9]{2})?)?"
_DATE = f"({_DAY})(?:,?[T :]({_TIME}))?"
_ISO = "[0-9]{4}-[0-9]{2}-[0-9]{2}(?:[T ][0-9]{2}:[0-9:.]+(?:Z|[-+][0-9:]+)?)?"
_MOST_SECONDS = 9e12
_ORDERS = {"dmy": "day first", "mdy": "month first", "ymd": "year first"}


def parse_dates(cells: Cells, order: str | None) -> pd.Series | None:
    """The column as dates, or None if it is text. Dates with a few other cells are an error."""
    dated = cells.match(_DATE)
    if not cells.mostly(dated):
        return None
    dates = _instants(cells.texts) if cells.match(_ISO).all() else _local_dates(cells.only(dated), order)
    valid = dates.reindex(cells.texts.index).notna().to_numpy(bool)
    if not valid.all():
        raise cells.fault(
            ~valid,
            ["is not a date like the others. If it means a missing value, pass ", cells.as_missing(~valid)],
            [". If the column holds categories, wrap it in factor() or pass ", cells.as_text()],
            ". Otherwise correct the file.",
        )
    return cells.spread(dates)


def from_count(seconds: pd.Series, epoch: str) -> pd.Series:
    """Seconds from the epoch as instants, to the microsecond. What no calendar reaches is missing."""
    known = seconds.abs() < _MOST_SECONDS
    whole, fraction = np.divmod(seconds.where(known, 0).to_numpy(), 1)
    ticks = whole.astype(np.int64) * 10**6 + np.rint(fraction * 10**6).astype(np.int64)
    return pd.Series(np.datetime64(epoch, "us") + ticks, seconds.index).where(known)


def _instants(texts: pd.Series, layout: str = "ISO8601") -> pd.Series:
    return pd.to_datetime(texts, format=layout, errors="coerce", utc=True).dt.tz_localize(None)


def _local_dates(cells: Cells, order: str | None) -> pd.Series:
    parts = cells.texts.str.extract(f"^{_DATE}$")
    fields = parts[0].str.lower().str.extract("([0-9]+|[a-z]+)[-/., ]*([0-9]+|[a-z]+)[-/., ]*([0-9]+)")
    readings = {name: _days(fields, name, order) for name in _ORDERS}
    best = max(days.count() for days in readings.values())
    possible = [name for name, days in readings.items() if days.count() == best]
    days = readings[possible[0]]
    for other in possible[1:]:
        differs = (days.notna() & (days != readings[other])).to_numpy(bool)
        if differs.any():
            choices = separated(" or ", ([Option("dates", name), f" ({_ORDERS[name]})"] for name in possible))
            raise cells.fault(
                differs, "is a date that can be read in more than one order. Pass ", choices, "."
            )
    if not best and order:
        raise cells.fault(
            cells.match(_DATE), f"is not a date in the order {quote(order)}. Check ", Option("dates"), "."
        )
    if parts[1].isna().all():
        return days
    clock = _instants("2000-01-01 " + parts[1].fillna("00:00"), "mixed")
    return days + (clock - pd.Timestamp("2000-01-01"))


def _days(fields: pd.DataFrame, order: str, stated: str | None) -> pd.Series:
    """The dates with their fields in this order. A month's name or a year in front shows its own order."""
    first, second, third = (fields[k] for k in range(3))
    own = pd.Series(stated or order, index=fields.index)
    own = own.mask(first.str.len() == 4, "ymd").mask(first.str.isalpha(), "mdy")
    own = own.mask(second.str.isalpha(), "dmy")
    year = first.where(own == "ymd", third)
    month = first.where(own == "mdy", second)
    day = third.where(own == "ymd", second.where(own == "mdy", first))
    month = month.str[:3].replace({name: str(k) for k, name in enumerate(_MONTHS, 1)})
    text = year + " " + month + " " + day
    return _instants(text, "%Y %m %d").where(year.str.len() == 4, _instants(text, "%y %m %d"))
