"""The coefficients of a table of models: what each is called, which are shown, and in what order."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from lmcheck.core.design import INTERCEPT, Column, Design, Part
from lmcheck.core.text import listing, nearest, printable, quoted
from lmcheck.errors import InputError
from lmcheck.explanations.variables import Names
from lmcheck.writing.prose import Prose

_POWER = re.compile(r"I\(([\w.]+|`[^`]+`) ?(?:\^|\*\*) ?([23])\)")


class TermRow(NamedTuple):
    label: str
    places: dict[str, int]  # by each model that has it, its column of that model's design


def called(expression: str, names: Names) -> str:
    return str(Prose(names.of(expression)))


def term_rows(designs: Mapping[str, Design], names: Names, keep: Sequence[str] | None) -> list[TermRow]:
    """Coefficients share a row if they read the same, so a label can join two models' spellings of one.

    Two of one model that would read the same keep their own names.
    """
    rows: dict[str, TermRow] = {}
    known: dict[str, dict[str, None]] = {}  # the labels of the rows that each name stands for
    for model, design in designs.items():
        labels = [_label(column, names) for column in design.columns]
        counts = Counter(labels)
        for place, column in enumerate(design.columns):
            label = labels[place] if counts[labels[place]] == 1 else printable(column.name)
            rows.setdefault(label, TermRow(label, {})).places[model] = place
            for name in (*_spellings(column), label, column.term, *_whole_variable(column)):
                known.setdefault(name, {})[label] = None
    if keep is None:
        return list(rows.values())
    for name in keep:
        if name not in known:
            raise InputError(f"keep names `{name}`, which is no term of these models.{_hint(name, known)}")
    return [rows[label] for label in dict.fromkeys(label for name in keep for label in known[name])]


def check_labels(names: Names, designs: Sequence[Design], others: Iterable[str]) -> None:
    """Refuse a label that nothing takes, or two do. ``others`` are expressions that are no coefficients."""
    for design in designs if names.labels else ():
        _check_distinct(design, names)
    columns = [column for design in designs for column in design.columns]
    others = list(others)

    def texts(labels: Mapping[Any, str]) -> list[str]:
        own = Names(labels)
        return [*(_label(column, own) for column in columns), *(called(each, own) for each in others)]

    known = {name for column in columns for name in (*_spellings(column), *_whole_variable(column))}
    known.update(others)
    for key in names.labels:
        if key not in known and texts({key: "\N{REPLACEMENT CHARACTER}"}) == texts({}):
            name = " = ".join(map(str, key)) if isinstance(key, tuple) else str(key)
            raise InputError(f"labels names `{name}`, which is in none of these models.{_hint(name, known)}")


def _check_distinct(design: Design, names: Names) -> None:
    seen: dict[str, Column] = {}
    unlabelled = Names({})
    for column in design.columns:
        first = seen.setdefault(label := _label(column, names), column)
        if first is not column and _label(first, unlabelled) != _label(column, unlabelled):
            raise InputError(
                f"`{first.name}` and `{column.name}` would both be shown as `{label}`. "
                "Give each a label of its own."
            )


def coding_notes(designs: Mapping[str, Design], rows: Sequence[TermRow], names: Names) -> list[str]:
    """A level's coefficient means something else where its factor has another reference."""
    references: dict[str, dict[str, list[str]]] = {}
    for row in rows:
        columns = {model: designs[model].columns[place] for model, place in row.places.items()}
        if len({tuple(part.reference for part in column.parts) for column in columns.values()}) == 1:
            continue
        for model, column in columns.items():
            for part in filter(_is_level, column.parts):
                factor = references.setdefault(str(Prose(names.variable(part.variable))), {})
                models = factor.setdefault("none" if part.reference is None else part.reference, [])
                if model not in models:
                    models.append(model)
    return [
        f"The reference level of {factor} differs: "
        + "; ".join(f"{level} in {listing(models, None)}" for level, models in levels.items())
        + "."
        for factor, levels in references.items()
        if len(levels) > 1
    ]


def _hint(name: str, known: Iterable[str]) -> str:
    known = sorted(known)
    near = nearest(name, known)
    return f" The nearest: {quoted(near)}." if near else f" They have {quoted(known)}."


def _spellings(column: Column) -> list[str]:
    """R's name, and statsmodels'."""
    others = [column.alias] if column.parts else [column.alias, INTERCEPT, "Intercept"]
    return [column.name, *filter(None, others)]


def _whole_variable(column: Column) -> list[str]:
    """The variable of a main effect, as it is written and as the one column that it reads."""
    if len(column.parts) != 1:
        return []
    variable = column.parts[0].variable
    is_one_column = len(variable.sources) == 1 and (
        variable.levels or variable.label.strip("`") == variable.sources[0]
    )
    return [variable.label, *(variable.sources if is_one_column else ())]


def _is_level(part: Part) -> bool:
    return part.coding in ("treatment", "indicator") or part.reference is not None


def _label(column: Column, names: Names) -> str:
    """Its own label; or else its variables, with theirs, as in ``wt × cyl = 6``."""
    if labelled := [name for name in _spellings(column) if name in names.labels]:
        return called(labelled[0], names)
    if not column.parts:
        return INTERCEPT
    return str(Prose(" × ".join(_part(part, names) for part in column.parts)))


def _part(part: Part, names: Names) -> str:
    if _is_level(part):
        return names.level(part, part.level)
    if (
        part.level is None
        and (power := _POWER.fullmatch(part.variable.label))
        and power[0] not in names.labels
    ):
        return names.of(power[1]) + {"2": "²", "3": "³"}[power[2]]
    if part.level is None:
        return names.variable(part.variable)
    return names.of(part.variable.label) + printable(part.level)
