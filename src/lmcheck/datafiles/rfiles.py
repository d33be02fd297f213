"""R's .rds and .RData files. rdata parses them; only a data frame's columns in use are converted."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from lmcheck.core.warning_filters import quietly
from lmcheck.datafiles.cells import CellError, place, shell_word
from lmcheck.datafiles.dates import from_count
from lmcheck.datafiles.names import best_fitting, clean_name
from lmcheck.datafiles.options import ReadOptions
from lmcheck.datafiles.sources import (
    MAY_NEED_ENCODING,
    MIB,
    byte_blocks,
    reading,
    source_name,
    unpacked_limit,
)
from lmcheck.datafiles.table import Table, check_size, note, one_of, quote
from lmcheck.design.contrasts import R_SCHEMES
from lmcheck.design.dataset import STORED_CONTRASTS
from lmcheck.design.deparse import number_text
from lmcheck.errors import InputError, Option, require

SUFFIXES = (".rds", ".rda", ".rdata")
_KIND = "an R file"
_REMEDY = (MAY_NEED_ENCODING, " Otherwise save the data frame alone, by saveRDS.")
_COMPRESSIONS = {b"\x1f\x8b": ".gz", b"BZ": ".bz2", b"\xfd7": ".xz"}  # R's files show theirs by no suffix
_ANY_MAY_UNPACK_TO = 16 * MIB  # less than for text, as rdata holds each string in several objects
_XDR = re.compile(rb"(?:RDX[23]\n)?X\n")
_LONGEST_SEQUENCE = 20_000_000  # 1:n takes a few bytes, whatever n is
_LATIN1, _UTF8 = 4, 8  # a string's flags
_NO_INTEGER64 = -(2**63)


@dataclass(frozen=True)
class _Object:
    """One of R's objects, as rdata parsed it."""

    node: Any
    encoding: str  # of strings that are not marked with their own

    @property
    def type(self) -> str:
        return str(self.node.info.type.name)

    def _text(self, string: Any) -> Any:
        flags = string.info.gp
        encoding = "utf-8" if flags & _UTF8 else "latin-1" if flags & _LATIN1 else self.encoding
        return None if string.value is None else string.value.decode(encoding)

    def _pairs(self, pair: Any) -> Iterator[tuple[str, "_Object"]]:
        while pair is not None and pair.info.type.name == "LIST":
            symbol = pair.tag.referenced_object or pair.tag
            yield self._text(symbol.value), replace(self, node=pair.value[0])
            pair = pair.value[1]

    def attributes(self) -> dict[str, "_Object"]:
        return dict(self._pairs(self.node.attributes))

    def attribute(self, name: str) -> Any:
        """Its values; none if there is no such attribute."""
        found = self.attributes().get(name)
        return [] if found is None else found.values()

    def values(self) -> Any:
        if self.type != "STR":
            return self.node.value
        distinct = dict(zip(map(id, self.node.value), self.node.value, strict=True))
        texts = {key: self._text(string) for key, string in distinct.items()}
        return [texts[id(string)] for string in self.node.value]

    def members(self) -> list[tuple[str, "_Object"]]:
        """The objects in a workspace or a list, with their names or else their numbers."""
        if self.type != "VEC":
            return list(self._pairs(self.node))
        names = self.attribute("names") or [None] * len(self.node.value)
        named = enumerate(zip(names, self.node.value, strict=True), 1)
        return [(name or str(number), replace(self, node=node)) for number, (name, node) in named]


def open_rfile(path: Path, options: ReadOptions, expected: Collection[str]) -> Table:
    with reading(path, _KIND, _REMEDY):
        frames = dict(_frames(_parse(path, options), ""))
        name = _choose(path, frames, options, expected)
        columns = frames[name].members()
        rows = _row_names(frames[name])
    source = f"{source_name(path)}, data frame {quote(name)}" if len(frames) > 1 else source_name(path)
    check_size(source, len(rows), len(columns))

    def load(wanted: list[int], verbatim: list[int]) -> list[pd.Series]:
        with reading(path, _KIND, _REMEDY):
            loaded = (_column(columns[k][1], place(source, columns[k][0])) for k in wanted)
            return [column.set_axis(pd.RangeIndex(1, len(rows) + 1)) for column in loaded]

    names = [clean_name(heading) for heading, _ in columns]
    return Table(source, names, load, rows, typed=True, keeps_text=True, name=name or None)


def _parse(path: Path, options: ReadOptions) -> _Object:
    parser = require("rdata", extra="stats-files", purpose=f"Reading {_KIND}").parser
    with path.open("rb") as file:
        compression = _COMPRESSIONS.get(file.read(2))
    content = b"".join(byte_blocks(path, unpacked_limit(path, _ANY_MAY_UNPACK_TO), compression))
    if content[:2] in _COMPRESSIONS:
        raise InputError(f"{source_name(path)} was compressed twice. Unpack it first.")
    known = parser.DEFAULT_ALTREP_MAP
    compact = {
        **known,
        b"wrap_list": known[b"wrap_real"],
        b"compact_intseq": partial(_sequence, path, parser.RObjectType.INT),
        b"compact_realseq": partial(_sequence, path, parser.RObjectType.REAL),
        b"deferred_string": partial(_numbers_as_text, known[b"deferred_string"]),
    }
    with quietly():  # rdata warns of the suffix, and of objects that are no data
        if start := _XDR.match(content):
            from lmcheck.datafiles.xdr import Parser  # which needs rdata

            parsed = Parser(content[start.end() :], compact).parse_whole()
        else:
            parsed = parser.parse_data(content, altrep_constructor_dict=compact)
    return _Object(parsed.object, options.encoding or parsed.extra.encoding or "utf-8")


def _sequence(path: Path, type_: Any, state: Any) -> tuple[Any, Any]:
    """``from:to``. rdata's own expansion has no bound, and cuts a falling sequence short."""
    length, start, step = state.value
    if length > _LONGEST_SEQUENCE:
        raise InputError(
            f"{source_name(path)} holds a sequence of {length:,.0f} numbers; "
            f"the limit is {_LONGEST_SEQUENCE:,}."
        )
    values = start + step * np.arange(length)
    return replace(state.info, type=type_), values.astype(np.int32 if type_.name == "INT" else np.float64)


def _numbers_as_text(expand: Any, state: Any) -> tuple[Any, Any]:
    """``as.character(numbers)``, with R's 15 digits and its NA."""
    info, strings = expand(state)
    for string, number in zip(strings, np.ma.filled(state.value[0].value.astype(float), np.nan), strict=True):
        string.value = None if np.isnan(number) else number_text(number).encode()
    return info, strings


def _frames(holder: _Object, name: str) -> Iterator[tuple[str, _Object]]:
    """The data frames in a workspace or in plain lists, as R would name them."""
    classes = holder.attribute("class")
    if "data.frame" in classes:
        yield name, holder
    elif not classes:
        for own, member in holder.members():
            yield from _frames(member, f"{name}${own}" if name else own)


def _choose(path: Path, frames: dict[str, _Object], options: ReadOptions, expected: Collection[str]) -> str:
    if not frames:
        raise InputError(
            f"{source_name(path)} holds no data frame. In R, make one with as.data.frame, and save that."
        )
    if options.table is None:
        names = best_fitting({name: frame.attribute("names") for name, frame in frames.items()}, expected)
        if len(names) == 1 < len(frames):
            note(
                f"{source_name(path)}: the data frame {quote(names[0])} was read, "
                "as it has the model's columns."
            )
    else:
        wanted = str(options.table)
        numbered = [name for number, name in enumerate(frames, 1) if str(number) == wanted]
        names = [wanted] if wanted in frames else numbered
    if len(names) != 1:
        choices = one_of([Option("table", shell_word(name or "1")) for name in names or frames], 10)
        fault = "holds several data frames" if names else f"has no data frame {quote(options.table)}"
        raise InputError(f"{source_name(path)} {fault}. Choose one with ", choices, ".")
    return names[0]


def _row_names(frame: _Object) -> pd.Index:
    stored = frame.attribute("row.names")
    if np.ma.is_masked(stored):  # R's short form for 1 to n: NA, then n or -n
        return pd.RangeIndex(1, abs(int(stored[1])) + 1)
    count, labels = pd.RangeIndex(1, len(stored) + 1), pd.Index(stored)
    return count if labels.astype(str).equals(count.astype(str)) else labels


def _column(vector: _Object, where: str) -> pd.Series:
    classes, shape = vector.attribute("class"), vector.attribute("dim")
    if vector.type not in ("LGL", "INT", "REAL", "STR") or np.prod(shape[1:]) > 1:
        raise CellError(
            f"{where} holds more than one plain value in each row. In R, make plain columns of it."
        )
    values = vector.values()
    if vector.type == "STR":
        return pd.Series(values, dtype=object)
    if "factor" in classes:
        return _factor(vector, where)
    if "integer64" in classes:
        values = np.ma.masked_equal(values.view(np.int64), _NO_INTEGER64)
        return pd.Series(pd.arrays.IntegerArray(values.data, np.ma.getmaskarray(values)))
    if vector.type == "LGL":
        return pd.Series(pd.arrays.BooleanArray(np.ma.getdata(values), np.ma.getmaskarray(values)))
    # R's NA is a signalling NaN, at which NumPy's arithmetic would warn.
    numbers = pd.Series(np.where(pd.isna(values), np.nan, np.ma.filled(values.astype(float), np.nan)))
    if "Date" in classes and not (numbers % 1).any():
        return from_count(numbers * 86_400, "1970-01-01")
    if "POSIXct" in classes:
        return from_count(numbers, "1970-01-01").dt.tz_localize("UTC")
    return numbers.astype(np.int64) if vector.type == "INT" and not numbers.hasnans else numbers


def _factor(vector: _Object, where: str) -> pd.Series:
    levels = ["NA" if level is None else level for level in vector.attribute("levels")]  # None from addNA
    ordered = "ordered" in vector.attribute("class")
    column = pd.Series(
        pd.Categorical.from_codes(np.ma.filled(vector.values(), 0) - 1, levels, ordered=ordered)
    )
    if (contrasts := vector.attributes().get("contrasts")) is not None:
        if coding := _coding(contrasts, len(levels)):
            column.attrs[STORED_CONTRASTS] = {"levels": levels, **coding}
        else:
            note(f"{where} has contrasts that lmcheck does not know. Give them with C() in the formula.")
    return column


def _coding(contrasts: _Object, count: int) -> dict[str, Any] | None:
    """A name such as "contr.sum", or a matrix with a row for each level, as plain data."""
    if contrasts.type == "STR":
        scheme = str(contrasts.values()[0]).removeprefix("contr.")
        return {"scheme": scheme} if scheme in R_SCHEMES else None
    if contrasts.type not in ("INT", "REAL") or list(contrasts.attribute("dim"))[:1] != [count]:
        return None
    matrix = np.ma.filled(contrasts.values().astype(float), np.nan).reshape(-1, count).T
    names = contrasts.attributes().get("dimnames")
    headings = names.members()[1][1] if names else None
    suffixes = headings.values() if headings and headings.type == "STR" else []
    return {"matrix": matrix.tolist(), "suffixes": suffixes} if np.isfinite(matrix).all() else None
