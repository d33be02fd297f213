"""What pandas keeps under ``str``, ``dt`` and ``cat``."""

import re
from functools import partial
from typing import TYPE_CHECKING

from lmcheck.documents.steps.python import plain
from lmcheck.documents.steps.python.meanings import (
    Accessor,
    Meaning,
    Names,
    Series,
    attribute,
    label_of,
    method,
    require,
)
from lmcheck.documents.steps.python.operators import applying, elementwise
from lmcheck.documents.steps.python.workspace import Workspace
from lmcheck.documents.steps.steps import TRUE, call

if TYPE_CHECKING:
    pass


@attribute("str dt cat", Series)
def _accessor(reader: Workspace, x: Series) -> Meaning:
    return Accessor("values", x)


@attribute("str", Names)
def _of_names(reader: Workspace, names: Names) -> Meaning:
    return Accessor("names", names)


@attribute("codes", Accessor, Series)
def _codes(reader: Workspace, x: Meaning) -> Meaning:
    return reader.along(x.of if isinstance(x, Accessor) else x, partial(call, "pd.codes"))


def _of_date(name: str, reader: Workspace, x: Meaning) -> Meaning:
    require(isinstance(x, Accessor) or x.is_array or x.is_cell)
    return applying("pd.date_part")(reader, x.of if isinstance(x, Accessor) else x, name)


for _name in ("year", "quarter", "month", "day", "hour", "dayofweek", "weekday", "dayofyear"):
    attribute(_name, Accessor, Series)(partial(_of_date, _name))


def of_text(name: str, reader: Workspace, text: Meaning, *parts: Meaning, **named: Meaning) -> Meaning:
    """A method of ``str``, on a column or on a list of names."""
    is_cell = isinstance(text, Series) or (isinstance(text.of, Series) and text.of.is_cell)
    subject = text if isinstance(text, Series) else text.of
    regex = named.pop("regex", None)
    if name in ("contains", "replace") and regex is not False and not is_cell:
        is_one_sign = name == "replace" and regex is None and len(parts[0]) == 1
        if not is_one_sign and re.search(r"[][.^$*+?{}\\|()]", parts[0]):
            require(name == "contains" or regex, "pandas' versions differ in whether this is a pattern")
            require(named in ({}, {"na": False}))
            make = partial(call, "grepl" if name == "contains" else "gsub", perl=TRUE)
            return elementwise(reader, make, *parts, subject)
    require(named in ({}, {"na": False}) and all(isinstance(part, str) for part in parts))
    if isinstance(subject, Names):
        if name == "contains":
            return Names(parts[0] in each for each in subject)
        return Names(plain.of_text(name, reader, label_of(each), *parts) for each in subject)
    return applying("pd.text")(reader, subject, name, *parts)


for _name in ("lower", "upper", "title", "strip", "lstrip", "rstrip", "startswith", "endswith", "contains"):
    method(_name, Accessor, Series)(partial(of_text, _name))
method("replace", Accessor)(partial(of_text, "replace"))
