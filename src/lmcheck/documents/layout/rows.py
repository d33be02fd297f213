"""Put the numbers of one row of a table under its headings."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from lmcheck.claims.term_names import is_intercept
from lmcheck.documents.blocks import Cell
from lmcheck.documents.layout.headers import Heading
from lmcheck.documents.layout.headings import GROUPS, LABELS, source_of
from lmcheck.documents.layout.lines import Line, nearest
from lmcheck.documents.layout.tokens import Tail, Token, tail_of

_NOT_FOR_INTERCEPT = {"standardised_estimate", *GROUPS["collinearity"], *GROUPS["correlations"]}
_OF_VARIATION = ("df", "sum_of_squares", "mean_square")
_OF_ESTIMATES = {"estimate", "std_error", "t_value", "p_value"}
_NEVER_BOUNDS = ("t_value", "df")  # so a bound under them shows that the headings are misread
_NUMBERS_IN_NAME = re.compile(r"\d\.\d+\s+\S*\d| -?\d*\.\d{4,}$")


class Row(NamedTuple):
    label: str
    cells: Sequence[Cell | None]  # one for each heading; none at all for a title among the rows
    line: Line
    stars: Cell | None = None
    omitted: bool = False
    damaged: bool = False  # its numbers could not be put under the headings


def read_row(line: Line, headings: Sequence[Heading]) -> Row:
    tail, empty = tail_of(line, line.bar), [None] * len(headings)
    of_estimates = any(heading.role == "estimate" for heading in headings)
    values, stars = _without_code(tail, len(headings))
    most = len(headings) if line.in_grid else len(headings) - 1  # only cells show where a full row starts
    while 0 < len(values) <= most and _is_in_name(values[0], line, headings):
        values = values[1:]
    label = " ".join(
        line.text[: line.bar - 1 if line.bar else values[0].start if values else tail.end].split()
    )
    if of_estimates and len(values) > 2 and not label and not any(value.decimal for value in values):
        return Row(label, empty, line, damaged=True)  # such as data that are printed beside the table
    if len(values) == len(headings):
        if any(
            value.cell[0] == "<" and each.role in _NEVER_BOUNDS
            for value, each in zip(values, headings, strict=True)
        ):
            return Row(label, empty, line, damaged=True)
        return Row(label, [value.cell for value in values], line, stars, tail.omitted)
    zero = len(values) == 1 and bool(re.fullmatch(r"0|0?[.,]0+", values[0].cell))
    if tail.omitted or (zero and of_estimates):
        return Row(label, empty, line, omitted=True)
    may_have_one = zero or line.in_grid or source_of(label) or (label.isdigit() and not of_estimates)
    if len(values) < (1 if may_have_one else 2):
        if of_estimates and _NUMBERS_IN_NAME.search(line.text) and not line.is_prose:
            return Row(label, empty, line, damaged=True)
        return Row(" ".join(line.text.replace("|", " ").split()), (), line)
    places = _by_rule(label, len(values), headings) or _by_position(line, values, headings)
    missing = {heading.role for k, heading in enumerate(headings) if k not in (places or ())}
    gapped = of_estimates and missing & _OF_ESTIMATES and not line.in_grid
    if not places or gapped or _NUMBERS_IN_NAME.search(label) or _has_unread_cell(line, values, headings):
        return Row(label, empty, line, damaged=True)
    placed = {place: value.cell for place, value in zip(places, values, strict=True)}
    return Row(label, [placed.get(k) for k in range(len(headings))], line, stars)


def _has_unread_cell(line: Line, values: Sequence[Token], headings: Sequence[Heading]) -> bool:
    """Whether a grid has digits under a heading, in a cell that is no number."""
    cells = (
        line.cells[max(int(headings[0].extent.left), 2) : int(values[0].extent.left)] if line.in_grid else ()
    )
    return any(re.search(r"\d", cell) for cell in cells)


def _without_code(tail: Tail, width: int) -> tuple[list[Token], Cell | None]:
    """A dot after a p-value is R's code, where SAS's and Stata's stands for no number."""
    values = tail.values
    if len(values) > width and sum(value.cell == "." for value in values) == 1 and values[-1].cell == ".":
        return values[-width - 1 : -1], values[-1].cell
    values = values[-width:]
    own = tail.stars and values and tail.stars.start >= values[0].start  # and not a sign in the name
    return values, tail.stars.cell if tail.stars and own else None


def _is_in_name(value: Token, line: Line, headings: Sequence[Heading]) -> bool:
    """Whether a row's first number is its name, or a level or the like at the end of its name."""
    if value.decimal or line.bar:
        return False
    named = bool(line.text[: value.start].strip())
    if line.in_grid:
        return not named and value.extent.left < headings[0].extent.left
    if not named:
        return True
    return headings[0].role not in (*_OF_VARIATION, "df_residual") and line.text[value.start - 2] != " "


def _by_rule(label: str, count: int, headings: Sequence[Heading]) -> list[int] | None:
    """The columns that a short row must fill, where its name tells."""
    roles = [heading.role or "" for heading in headings]
    if source := source_of(label):
        choices = [] if source == "model" else [_OF_VARIATION, _OF_VARIATION[:2], _OF_VARIATION[:1]]
    elif is_intercept(label.lstrip("0123456789")):
        choices = [
            tuple(set(roles) - lacking) for lacking in (_NOT_FOR_INTERCEPT, set(GROUPS["collinearity"]))
        ]
    elif "estimate" not in roles:  # the first of several models, or the one from which terms are dropped
        choices = [tuple(LABELS - {"f_statistic", "f_p_value"})]
    else:
        return None
    places = ([k for k, role in enumerate(roles) if role in choice] for choice in choices)
    return next((found for found in places if len(found) == count), None)


def _by_position(line: Line, values: Sequence[Token], headings: Sequence[Heading]) -> list[int] | None:
    if not line.in_grid and "  " not in line.text.strip():
        return None
    places: list[int] = []
    free = list(range(len(headings)))
    for k, value in enumerate(values):
        if k and value.extent == values[k - 1].extent and places[-1] + 1 in free:  # two limits in one cell
            places.append(places[-1] + 1)
            free.remove(places[-1])
        else:
            places.append(free[nearest(value.extent, [headings[each].extent for each in free])])
    return places if len(set(places)) == len(places) else None
