"""The columns of the design: how each term codes its variables, and the filling of the matrix.

Within a term the first variable's columns vary fastest. A factor gets contrasts where earlier terms cover
the rest of the term, and a dummy for every level where they do not.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import product

import numpy as np

from lmcheck.core.design import INTERCEPT, MAX_COLUMNS, Column, Floats, Part, Variable
from lmcheck.design.contrasts import Coding, Contrast, code
from lmcheck.design.limits import MAX_CELLS
from lmcheck.design.terms import Terms
from lmcheck.design.values import Factor, Value
from lmcheck.errors import InputError


@dataclass(frozen=True, eq=False)
class Piece:
    """One variable within one term."""

    variable: int
    suffixes: tuple[str, ...]
    levels: tuple[str, ...] = ()
    coding: Coding | None = None  # None for numbers


@dataclass(frozen=True, eq=False)
class Block:
    """One term's columns."""

    label: str
    pieces: tuple[Piece, ...]
    start: int
    width: int

    def cells(self) -> list[tuple[int, ...]]:
        """For each column, which of its columns each piece contributes."""
        return [cell[::-1] for cell in product(*(range(len(piece.suffixes)) for piece in self.pieces[::-1]))]


@dataclass(frozen=True, eq=False)
class Layout:
    intercept: bool
    blocks: tuple[Block, ...]
    width: int


def lay_out(terms: Terms, values: Mapping[int, Value]) -> Layout:
    blocks, start = [], int(terms.intercept)
    replace_intercept = not terms.intercept  # the first factor then keeps all its levels
    contrasts: dict[int, Coding] = {}
    for term in terms.terms:
        pieces = []
        for variable, covered in zip(term.variables, term.covered, strict=True):
            value = values[variable]
            if not isinstance(value, Factor):
                several = value.values.ndim == 2 and value.values.shape[1] > 1
                pieces.append(Piece(variable, value.suffixes if several else ("",)))
                continue
            coding = Coding(value.levels)
            if covered and not replace_intercept:
                if variable not in contrasts:
                    contrast = value.contrast or Contrast("poly" if value.ordered else "treatment")
                    contrasts[variable] = code(contrast, value.levels, terms.labels[variable])
                coding = contrasts[variable]
            pieces.append(Piece(variable, coding.suffixes, value.levels, coding))
            replace_intercept = False
        width = math.prod(len(piece.suffixes) for piece in pieces)
        blocks.append(Block(term.label, tuple(pieces), start, width))
        start += width
        if start > MAX_COLUMNS:
            widest = max(blocks, key=lambda block: block.width)
            raise InputError(
                f"The design would have more than {MAX_COLUMNS:,} columns, which is the limit; "
                f"`{widest.label}` makes {widest.width:,}. Drop a term, or merge levels."
            )
    return Layout(terms.intercept, tuple(blocks), start)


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
    for cell in product(*dense):
        column = sum(shift for shift, _ in cell)
        entries = math.prod((factor for _, factor in cell[1:]), start=cell[0][1]) if cell else None
        if shifts is None:
            out[:, column] = entries
        else:
            out[rows, column + shifts[rows]] = 1 if entries is None else entries[rows]


def describe(layout: Layout, variables: Mapping[int, Variable]) -> tuple[Column, ...]:
    columns = [Column(INTERCEPT, INTERCEPT)] if layout.intercept else []
    for block in layout.blocks:
        choices = [
            [
                (variables[piece.variable].label + suffix, _part(piece, variables[piece.variable], suffix))
                for suffix in piece.suffixes
            ]
            for piece in block.pieces[::-1]
        ]
        for cell in product(*choices):
            names, parts = zip(*cell[::-1], strict=True)
            columns.append(Column(":".join(names), block.label, parts))
    return tuple(columns)


def _part(piece: Piece, variable: Variable, suffix: str) -> Part:
    if piece.coding is None:
        return Part(variable, "basis", suffix) if len(piece.suffixes) > 1 else Part(variable)
    if piece.coding.matrix is not None:
        return Part(variable, "contrast", suffix)
    if piece.coding.reference is None:
        return Part(variable, "indicator", suffix)
    return Part(variable, "treatment", suffix, piece.levels[piece.coding.reference])
