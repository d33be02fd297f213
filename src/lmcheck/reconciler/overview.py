"""The verdicts of many models on one screen: what fails, what could not be checked and why, and the rest."""

import re
import textwrap
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import TYPE_CHECKING

from lmcheck.claims.claimed import Skipped
from lmcheck.core.text import capitalised, counted, listing
from lmcheck.reconciler.display import paragraph

if TYPE_CHECKING:
    from lmcheck.reconciler.audit import Audit

_MOST_PLACES = 6  # that are listed for one reason
_MOST_FILES = 3
_MOST_ITEMS = 12  # of a list
_MOST_TITLE = 70  # characters


def overview(parts: Sequence["Audit"], skipped: Sequence[Skipped]) -> list[str]:
    """Its paragraphs."""
    several_files = len({part.file for part in parts}) > 1
    failures = [_failure(part, several_files) for part in parts if part.status == "failed"]
    rest = [part for part in parts if part.status != "failed"]
    reasons = [
        _item(f"{group_name(held, several_files)}: {reason}") for held, reason in reasons_not_checked(rest)
    ]
    tables = [
        _item(f"{table_name(columns, several_files)}: {table_account(columns)}")
        for columns in tables_in(parts)
    ]
    lines = [*_agreeing(rest, several_files), *([f"Skipped: {skipped_kinds(skipped)}."] if skipped else [])]
    return [
        *failures,
        _first_items("Not checked:", reasons),
        _first_items("Tables:", tables),
        "\n".join(textwrap.fill(line, 100, subsequent_indent="  ") for line in lines),
    ]


def name_of(part: "Audit", with_file: bool = False) -> str:
    """Its place and its title, as in ``Line 12, mpg ~ wt``."""
    title = part.title if len(part.title) <= _MOST_TITLE else f"{part.title[: _MOST_TITLE - 1]}…"
    where = place_of(part, with_file)
    return ", ".join(filter(None, [where if with_file else capitalised(where), title])) or capitalised(
        part.source
    )


def place_of(part: "Audit", with_file: bool = False) -> str:
    place = part.place or ("" if part.line is None else f"line {part.line:,}")
    return ", ".join(filter(None, [part.file if with_file else "", place]))


def reasons_not_checked(parts: Sequence["Audit"]) -> list[tuple[list["Audit"], str]]:
    """Each reason once, after the models that it holds for. Those of incomplete models come first."""
    holders: dict[str, list[Audit]] = {}
    for part in sorted(parts, key=lambda part: part.complete):
        for reason in dict.fromkeys(finding.message for finding in part.reasons()):
            holders.setdefault(reason, []).append(part)
    return [(held, reason) for reason, held in holders.items()]


def tables_in(parts: Sequence["Audit"]) -> list[list["Audit"]]:
    """The columns of each table, if any column of the study is traced."""
    columns = [part for part in parts if part.kind == "table"]
    if not any(map(_sources, columns)):
        return []
    return [list(table) for _, table in groupby(columns, lambda part: (part.file, part.line))]


def table_name(columns: Sequence["Audit"], with_file: bool) -> str:
    return name_of(
        replace(columns[0], title=re.sub(r", (?:column|panel) .*", "", columns[0].title)), with_file
    )


def table_account(columns: Sequence["Audit"]) -> str:
    """How many of its columns are traced and where to, and how many were recomputed."""
    traced, recomputed = (
        [each for each in columns if _sources(each)],
        sum(each.recomputed for each in columns),
    )
    files = dict.fromkeys(file for each in traced for file in _sources(each) if file)
    where = f" to {listing(files, _MOST_FILES)}" if files else ""
    return (
        f"{len(traced)} of {counted(len(columns), 'column')} traced{where}, {recomputed or 'none'} "
        "recomputed."
    )


def _sources(part: "Audit") -> list[str | None]:
    return list(dict.fromkeys(check.source.file for check in part.checks if check.source))


def skipped_kinds(skipped: Sequence[Skipped]) -> str:
    kinds = Counter(each.what for each in skipped).most_common()
    return listing(what if count == 1 else f"{what} ({count:,})" for what, count in kinds)


def _failure(part: "Audit", with_file: bool) -> str:
    heading = textwrap.fill(f"{name_of(part, with_file)}: {part.verdict}", 100, subsequent_indent="    ")
    return "\n".join([heading, *(textwrap.indent(paragraph(finding), "  ") for finding in part.errors)])


def _agreeing(parts: Sequence["Audit"], with_files: bool) -> Iterator[str]:
    for status in ("ok", "consistent"):
        if same := [part for part in parts if part.status == status]:
            yield f"{status.upper()}: {group_name(same, with_files)}."


def group_name(parts: Sequence["Audit"], with_files: bool) -> str:
    if len(parts) == 1:
        return name_of(parts[0], with_files)
    files = dict.fromkeys(part.file for part in parts)
    if with_files and len(files) > 1:
        return f"{counted_parts(parts)} (in {listing(files, _MOST_FILES)})"
    places = list(dict.fromkeys(filter(None, map(place_of, parts))))
    if len(places) > 1 and all(place.startswith("line ") for place in places):
        places = [f"lines {places[0][5:]}", *(place.removeprefix("line ") for place in places[1:])]
    where = ", ".join(filter(None, [parts[0].file if with_files else "", listing(places, _MOST_PLACES)]))
    return f"{counted_parts(parts)} ({where})" if where else counted_parts(parts)


def counted_parts(parts: Sequence["Audit"]) -> str:
    """Such as "3 models and 2 sentences"."""
    sentences = sum(part.kind == "sentence" for part in parts)
    models = [] if sentences == len(parts) > 0 else [counted(len(parts) - sentences, "model")]
    return listing([*models, counted(sentences, "sentence")] if sentences else models)


def _first_items(heading: str, items: Sequence[str]) -> str:
    more = [f"- And {len(items) - _MOST_ITEMS:,} more: see the marked page."] if items[_MOST_ITEMS:] else []
    return "\n".join([heading, *items[:_MOST_ITEMS], *more]) if items else ""


def _item(text: str) -> str:
    return textwrap.fill(text, 100, initial_indent="- ", subsequent_indent="  ", break_on_hyphens=False)
