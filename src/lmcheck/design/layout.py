"""The columns of the design: how each term codes its variables, and the filling of the matrix.

Within a term the first variable's columns vary fastest. A factor gets contrasts where earlier terms cover
the rest of the term, and a dummy for every level where they do not.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain, product
from typing import NamedTuple

import numpy as np

from lmcheck.core.design import INTERCEPT, MAX_COLUMNS, Codes, Column, Floats, Part, Variable
from lmcheck.design.contrasts import Coding, Contrast, code
from lmcheck.design.indicators import Indicators, Selection
from lmcheck.design.limits import MAX_CELLS, MAX_CROSSINGS
from lmcheck.design.terms import Member, Terms
from lmcheck.design.values import Factor, Value
from lmcheck.errors import InputError

Cell = tuple[int, ...]  # which of its columns each piece contributes to a product
_LEFT_OUT, _UNKNOWN = -1, -2  # in place of the column of a cell


@dataclass(frozen=True, eq=False)
class Piece:
    """One variable within one term."""

    variable: int
    suffixes: tuple[str, ...]
    levels: tuple[str, ...] = ()
    coding: Coding | None = None  # None for numbers
    names: tuple[str, ...] = ()  # of its columns, where i() names them
    # Where i() leaves out levels or cells: the first of them, and whether that level is all that is left out.
    reference: str | None = None
    sole_reference: bool = False


@dataclass(frozen=True, eq=False)
class Block:
    """One term's columns."""

    label: str
    pieces: tuple[Piece, ...]
    start: int
    width: int
    # With i(), the cells that have a column, and those that have one or are known to be 0.
    chosen: tuple[Cell, ...] | None = None
    known: tuple[Cell, ...] = ()

    def cells(self) -> Sequence[Cell]:
        """One for each column."""
        return self.chosen or _crossed(_all_of(piece).cells for piece in self.pieces)


@dataclass(frozen=True, eq=False)
class Layout:
    intercept: bool
    blocks: tuple[Block, ...]
    width: int


class _Group(NamedTuple):
    """The pieces of one member of a term, with cells as a ``Block`` has them."""

    pieces: tuple[Piece, ...]
    cells: list[Cell]
    known: list[Cell]


def lay_out(terms: Terms, values: Mapping[int, Value], selections: Mapping[Indicators, Selection]) -> Layout:
    blocks, start = [], int(terms.intercept)
    replace_intercept = not terms.intercept  # the first factor then keeps all its levels
    has_constant = terms.intercept  # as fixest sees it, for which any earlier i() stands for one
    contrasts: dict[int, Coding] = {}
    for term in terms.terms:
        groups = []
        for member, covered in zip(term.members, term.covered, strict=True):
            variable = member.variables[0]
            value = values[variable]
            if member.indicators is not None:
                selection = selections[member.indicators]
                spans_constant = selection.takes_reference and len(term.members) == 1
                groups.append(_chosen(member, selection, values, drop_first=spans_constant and has_constant))
                has_constant = has_constant or len(term.members) == 1
            elif isinstance(value, Factor):
                coding = Coding(value.levels)
                if covered and not replace_intercept:
                    if variable not in contrasts:
                        contrast = value.contrast or Contrast("poly" if value.ordered else "treatment")
                        contrasts[variable] = code(contrast, value.levels, terms.labels[variable])
                    coding = contrasts[variable]
                groups.append(_all_of(Piece(variable, coding.suffixes, value.levels, coding)))
                replace_intercept = False
            else:
                several = value.values.ndim == 2 and value.values.shape[1] > 1
                groups.append(_all_of(Piece(variable, value.suffixes if several else ("",))))
        pieces = tuple(piece for group in groups for piece in group.pieces)
        width = math.prod(len(group.cells) for group in groups)
        block = Block(term.label, pieces, start, width)
        if any(member.indicators for member in term.members):
            _check_crossing(block)
            chosen, known = _crossed(g.cells for g in groups), _crossed(g.known for g in groups)
            block = replace(block, chosen=tuple(chosen), known=tuple(known))
        blocks.append(block)
        start += width
        if start > MAX_COLUMNS:
            widest = max(blocks, key=lambda block: block.width)
            raise InputError(
                f"The design would have more than {MAX_COLUMNS:,} columns, which is the limit; "
                f"`{widest.label}` makes {widest.width:,}. Drop a term, or merge levels."
            )
    return Layout(terms.intercept, tuple(blocks), start)


def _check_crossing(block: Block) -> None:
    if not block.width:
        raise InputError(f"`{block.label}` has only its reference in the rows used. Drop the term.")
    if (count := math.prod(len(piece.suffixes) for piece in block.pieces)) > MAX_CROSSINGS:
        raise InputError(
            f"`{block.label}` crosses {count:,} levels, and the limit is {MAX_CROSSINGS:,}. Merge levels."
        )


def _all_of(piece: Piece) -> _Group:
    cells: list[Cell] = [(column,) for column in range(len(piece.suffixes))]
    return _Group((piece,), cells, cells)


def _crossed(groups: Iterable[list[Cell]]) -> list[Cell]:
    return [tuple(chain(*reversed(cells))) for cells in product(*reversed(list(groups)))]


def _chosen(member: Member, selection: Selection, values: Mapping[int, Value], *, drop_first: bool) -> _Group:
    """A call of i(). Its factors have a dummy for every level, and only some products of those are kept."""
    wanted = [cell for cell in selection.cells[int(drop_first) :] if cell in selection.present]
    pieces = []
    for place, (variable, name) in enumerate(zip(member.variables, selection.names, strict=True)):
        value = values[variable]
        if not isinstance(value, Factor):
            pieces.append(Piece(variable, ("",), names=(name,)))
        elif place >= selection.n_factors:  # a condition, which counts as 0 or 1
            pieces.append(Piece(variable, ("TRUE",), value.levels, Coding(("TRUE",), 0), (name,)))
        else:
            used = {cell[place] for cell in wanted}
            unused = [level for level in value.levels if level not in used]
            reference, sole = next(iter(unused), None), len(unused) == 1
            if drop_first and selection.n_factors == 2 and place == 0:
                reference, sole = value.levels[0], False  # one cell, and no whole level
            names = tuple(f"{name}::{level}" for level in value.levels)
            pieces.append(
                Piece(variable, value.levels, value.levels, Coding(value.levels), names, reference, sole)
            )
    places = [{level: i for i, level in enumerate(piece.levels)} for piece in pieces[: selection.n_factors]]
    second = (0,) * (len(pieces) - selection.n_factors)

    def numbered(cells: Iterable[tuple[str, ...]]) -> list[Cell]:
        return [(*(own[level] for own, level in zip(places, cell, strict=True)), *second) for cell in cells]

    return _Group(tuple(pieces), numbered(wanted), numbered(selection.present))


def fill(layout: Layout, values: Mapping[int, Value], length: int) -> Floats:
    """The matrix, by columns. No factor may have a missing value."""
    size = f"The design would have {length:,} rows and {layout.width:,} columns"
    if length * layout.width > MAX_CELLS:
        raise InputError(f"{size}, and the limit is {MAX_CELLS:,} cells. Drop a term, or merge levels.")
    try:
        matrix = np.zeros((length, layout.width), order="F")
    except MemoryError:
        raise InputError(
            f"{size}, which is more than the memory holds. Drop a term, or merge levels."
        ) from None
    if layout.intercept:
        matrix[:, 0] = 1
    with np.errstate(all="ignore"):
        for block in layout.blocks:
            _fill_block(matrix[:, block.start : block.start + block.width], block, values)
    return matrix


def _fill_block(out: Floats, block: Block, values: Mapping[int, Value]) -> None:
    """Dummies are never formed: they only say in which column a row's product goes."""
    shifts = absent = None
    dense: list[list[tuple[int, Floats]]] = []
    stride = 1
    for piece in block.pieces:
        value, coding = values[piece.variable], piece.coding
        if not isinstance(value, Factor):
            columns = value.values.T if value.values.ndim == 2 else [value.values]
            dense.append([(stride * j, column) for j, column in enumerate(columns)])
        elif coding is not None and coding.matrix is not None:
            dense.append([(stride * j, column[value.codes]) for j, column in enumerate(coding.matrix.T)])
        elif coding is not None:
            places = value.codes
            if coding.reference is not None:
                left_out = places == coding.reference
                absent = left_out if absent is None else absent | left_out
                places = np.where(left_out, 0, places - (places > coding.reference))
            shifts = stride * places if shifts is None else shifts + stride * places
        stride *= len(piece.suffixes)
    rows = None if shifts is None else np.arange(len(out)) if absent is None else np.flatnonzero(~absent)
    columns_of_cells = None if block.chosen is None else _columns_of_cells(block)
    for cell in product(*dense):
        column = sum(shift for shift, _ in cell)
        entries = math.prod((factor for _, factor in cell[1:]), start=cell[0][1]) if cell else None
        if shifts is None:
            out[:, column] = entries
            continue
        assert rows is not None
        filled, targets = rows, column + shifts[rows]
        if columns_of_cells is not None:
            targets = columns_of_cells[targets]
            out[rows[targets == _UNKNOWN]] = np.nan
            filled, targets = rows[targets >= 0], targets[targets >= 0]
        out[filled, targets] = 1 if entries is None else entries[filled]


def _columns_of_cells(block: Block) -> Codes:
    """For every product of the pieces' columns. One that the fit never saw cannot be coded."""
    shape = [len(piece.suffixes) for piece in block.pieces]
    columns = np.full(shape, _UNKNOWN, order="F")
    columns[tuple(np.transpose(block.known))] = _LEFT_OUT
    columns[tuple(np.transpose(block.cells()))] = range(block.width)
    return columns.ravel(order="F")


def describe(layout: Layout, variables: Mapping[int, Variable]) -> tuple[Column, ...]:
    columns = [Column(INTERCEPT, INTERCEPT)] if layout.intercept else []
    for block in layout.blocks:
        choices = [_named_parts(piece, variables[piece.variable]) for piece in block.pieces]
        for cell in block.cells():
            names, parts = zip(*(own[j] for own, j in zip(choices, cell, strict=True)), strict=True)
            columns.append(Column(":".join(names), block.label, parts))
    return tuple(columns)


def _named_parts(piece: Piece, variable: Variable) -> list[tuple[str, Part]]:
    names = piece.names or [variable.label + suffix for suffix in piece.suffixes]
    return [
        (name, _part(piece, variable, suffix)) for name, suffix in zip(names, piece.suffixes, strict=True)
    ]


def _part(piece: Piece, variable: Variable, suffix: str) -> Part:
    if piece.coding is None:
        return Part(variable, "basis", suffix) if len(piece.suffixes) > 1 else Part(variable)
    if piece.reference is not None:
        return Part(variable, "treatment" if piece.sole_reference else "contrast", suffix, piece.reference)
    if piece.coding.matrix is not None:
        return Part(variable, "contrast", suffix)
    if piece.coding.reference is None:
        return Part(variable, "indicator", suffix)
    return Part(variable, "treatment", suffix, piece.levels[piece.coding.reference])
