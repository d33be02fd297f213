"""The data that the user gave, and which of them a load means. Nothing else is ever opened."""

import os
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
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
            self._tables[options] = _loading_once(open_table(self.content, options, expected))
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


def _loading_once(table: Table) -> Table:
    loaded: dict[tuple[int, bool], pd.Series] = {}

    def load(wanted: list[int], verbatim: list[int]) -> list[pd.Series]:
        keys = [(k, k in verbatim) for k in wanted]
        if new := [key for key in keys if key not in loaded]:
            columns = table.load([k for k, _ in new], [k for k, as_text in new if as_text])
            loaded.update(zip(new, columns, strict=True))
        return [loaded[key] for key in keys]

    return replace(table, load=load)


def source_for(load: Load, sources: Sequence[Source]) -> Source | None:
    """The one with the load's name, in any letter case. Of several, that whose path ends most like it."""
    parts = re.split(r"[/\\]+", load.name.partition("?")[0].casefold())
    names = {parts[-1], stem(parts[-1])} - {""} if parts[-1] else set()

    def likeness(source: Source) -> tuple[int, ...]:
        own = [part.casefold() for part in source.path.parts] if source.path else [""]
        called = {(source.name or "").casefold(), stem(own[-1]) if own[-1] else ""}
        ending = [a == b for a, b in zip(reversed(parts), reversed(own), strict=False)]
        by_variable = bool(load.variable) and source.name == load.variable
        return (by_variable, bool(names & called), *ending[:2], *[False] * (2 - len(ending)))

    ranked = sorted(sources, key=likeness, reverse=True)
    if not ranked or not any(likeness(ranked[0])[:2]):
        return None
    by_name = [source for source in ranked if likeness(source)[1]]
    best, *others = by_name or ranked
    return None if others and likeness(others[0]) == likeness(best) else best
