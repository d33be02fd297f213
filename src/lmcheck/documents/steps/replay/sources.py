"""The data that the user gave, and which of them a load means. Nothing else is ever opened."""

import os
import re
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import takewhile
from operator import eq
from pathlib import Path
from typing import Any

import pandas as pd

from lmcheck.datafiles.options import ReadOptions
from lmcheck.datafiles.reading import open_table
from lmcheck.datafiles.sources import local_path, stem
from lmcheck.datafiles.table import Table
from lmcheck.documents.steps.steps import Load
from lmcheck.errors import InputError


@dataclass(eq=False)
class Source:
    """A frame, or a file that is opened when it is first needed."""

    content: Any  # a frame, or a Path
    name: str | None = None  # a file's own, unless the user gave another; None for a frame given alone
    options: ReadOptions = field(default_factory=ReadOptions)
    _tables: dict[ReadOptions, Table] = field(default_factory=dict, init=False)

    @property
    def path(self) -> Path | None:
        return self.content if isinstance(self.content, Path) else None

    def table(self, expected: Collection[str] = (), **settings: Any) -> Table:
        """The user's options hold over ``settings``. The first names ``expected`` find the header."""
        free = {
            name: value
            for name, value in settings.items()
            if getattr(self.options, name) in (None, frozenset())
        }
        options = replace(self.options, **free)
        if options not in self._tables:
            self._tables[options] = _loading_once(_opened(self.content, options, expected))
        return self._tables[options]


def sources_in(data: Any) -> list[Source]:
    """A frame, a path or a Source; or several of them, in a list or by name. A dict of columns is a frame."""
    if isinstance(data, Mapping) and data and all(map(_is_data, data.values())):
        return [replace(_source(each), name=str(name)) for name, each in data.items()]
    if isinstance(data, list | tuple) and data and all(map(_is_data, data)):
        return list(map(_source, data))
    return [_source(data)]


def _is_data(value: Any) -> bool:
    return isinstance(value, Mapping | Source | str | os.PathLike) or hasattr(value, "columns")


def _source(data: Any) -> Source:
    if not isinstance(data, str | os.PathLike):
        return data if isinstance(data, Source) else Source(data)
    path = local_path(data)
    if not path.exists():
        raise InputError(f"There is no data file {path}.")
    return Source(path, stem(str(path)))


def _opened(path: Path, options: ReadOptions, expected: Collection[str]) -> Table:
    """R and Stata read a file that is not UTF-8 as it is, and its numbers are the same in any encoding."""
    try:
        return open_table(path, options, expected)
    except InputError as error:
        if options.encoding is None and any(option.name == "encoding" for option in error.options):
            with suppress(InputError):
                return open_table(path, replace(options, encoding="cp1252"), expected)
        raise


def _loading_once(table: Table) -> Table:
    loaded: dict[tuple[int, bool], pd.Series] = {}

    def load(wanted: list[int], verbatim: list[int]) -> list[pd.Series]:
        keys = [(k, k in verbatim) for k in wanted]
        if new := [key for key in keys if key not in loaded]:
            columns = table.load([k for k, _ in new], [k for k, as_text in new if as_text])
            loaded.update(zip(new, columns, strict=True))
        return [loaded[key] for key in keys]

    return replace(table, load=load)


class Finder:
    """Which of the data a load means, by their names alone.

    ``found`` data were lying in a folder, and ``near`` is the document's own place there.
    """

    def __init__(self, sources: Sequence[Source], *, found: bool = False, near: Path | None = None) -> None:
        self.sources, self.found, self.near = sources, found, near
        self._called: dict[str, list[Source]] = {}
        for source in sources:
            names = {source.name or "", stem(str(source.path)) if source.path else ""}
            for name in {name.casefold() for name in names if name}:
                self._called.setdefault(name, []).append(source)

    def source_for(self, load: Load) -> Source | None:
        """Of several with its name, that whose path ends most like it, and then the nearest."""
        best = self._best(load)
        if self.found:
            return max(best, key=self._nearness, default=None)
        best = [source for source in best if source.name == load.variable] or best
        best = best or [source for source in self.sources if load.variable and source.name == load.variable]
        return best[0] if len(best) == 1 else None

    def is_sure(self, load: Load) -> bool:
        """A file that was only found must be the one of its kind, and have the load's suffix too."""
        if not self.found:
            return self.source_for(load) is not None
        best = self._best(load)
        return len(best) == 1 and _likeness(load, best[0])[0]

    def _best(self, load: Load) -> list[Source]:
        last = _parts(load)[-1]
        names = dict.fromkeys((last, stem(last)) if last else ())
        likeness = {
            source: _likeness(load, source) for name in names for source in self._called.get(name, ())
        }
        return [source for source, own in likeness.items() if own == max(likeness.values())]

    def _nearness(self, source: Source) -> tuple[int, int]:
        """The most folders in common with the document, and then the fewest of its own."""
        if not (self.near and source.path):
            return 0, 0
        own = source.path.absolute().parts
        return _shared(own, self.near.absolute().parts), -len(own)


def _parts(load: Load) -> list[str]:
    return re.split(r"[/\\]+", load.name.partition("?")[0].casefold())


def _likeness(load: Load, source: Source) -> tuple[bool, int]:
    """Whether the file's whole name is the load's, and how many folders above it are too."""
    *folders, name = _parts(load)
    *own_folders, own = [part.casefold() for part in source.path.absolute().parts] if source.path else [""]
    names = (name, f"{name}.dta") if load.language == "Stata" else (name,)
    return own in names, _shared(folders[::-1], own_folders[::-1])


def _shared(first: Sequence[str], second: Sequence[str]) -> int:
    """How many parts they begin with alike."""
    return len(list(takewhile(bool, map(eq, first, second))))
