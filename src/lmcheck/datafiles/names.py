"""Columns' names: as a header holds them, and as people type them."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Mapping
from typing import TypeVar

Key = TypeVar("Key")


def clean_name(name: str) -> str:
    """A column's name as it can be typed: on one line, with no padding and its accents composed."""
    return re.sub(
        r"\s*[\r\n]\s*|\u00a0", " ", unicodedata.normalize("NFC", name).strip(" \ufeff\u200b")
    ).strip()


def header_names(cells: list[str]) -> list[str]:
    """The names in a header row; empty where there is none, or just pandas' mark for a saved index."""
    return ["" if cell == "Unnamed: 0" else clean_name(cell) for cell in cells]


def dotted(name: str) -> str:
    """The name that R's ``read.csv`` gives to a column with this heading."""
    return re.sub(r"[^\w.]", ".", name if re.match(r"[^\W\d_]|\.(?!\d)", name) else f"X{name}")


def r_names(heading: str) -> list[str]:
    """What R may call a column. Spaces round a heading become dots, or are stripped, as lmcheck does."""
    bare = heading.strip()
    return list(dict.fromkeys(map(dotted, (heading, bare, f"{bare} ", f" {bare}"))))


def spellings(name: str) -> set[str]:
    """What may be typed for this name, with letter case folded."""
    return {spelling.casefold() for spelling in (name, *r_names(name))} if name else set()


def n_alike(names: Iterable[str], expected: Collection[str]) -> int:
    """How many of the expected names are among these, but for letter case and R's dots."""
    known = set().union(*map(spellings, names))
    return sum(name.casefold() in known for name in expected)


def best_fitting(candidates: Mapping[Key, Collection[str]], expected: Collection[str]) -> list[Key]:
    """The sheets or tables whose names include the most of those expected."""
    scores = {key: n_alike(names, expected) for key, names in candidates.items()}
    best = max(scores.values())
    return [key for key, score in scores.items() if score == best]
