"""A design in patsy's own terms, which statsmodels needs for ``predict``, ``anova_lm`` and Wald tests."""

from collections import Counter, OrderedDict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd
import patsy

from lmcheck.core.design import Design
from lmcheck.design.encoding import Encoder
from lmcheck.design.layout import Block, Piece
from lmcheck.design.values import Factor


def patsy_info(design: Design, keep: Sequence[int]) -> Any:
    """The ``DesignInfo`` of these columns of a design that ``build_design`` made."""
    assert isinstance(design.encode, Encoder)
    return _DesignInfo(design.encode, design.names, tuple(keep))


@dataclass(frozen=True, eq=False)
class _Factor:
    """A factor, or one column of numbers, in patsy's factor protocol."""

    encoder: Encoder
    piece: Piece
    column: int
    origin = None

    def name(self) -> str:
        suffix = "" if self.piece.coding else self.piece.suffixes[self.column]
        return self.encoder.inputs[self.piece.variable].label + suffix

    def eval(self, state: object, data: Any) -> Any:
        value = self.encoder.value(self.encoder.evaluator(data), self.piece)
        if isinstance(value, Factor):
            return pd.Categorical.from_codes(value.codes, value.levels)
        return value.values if value.values.ndim == 1 else value.values[:, self.column]


class _Term(patsy.Term):  # type: ignore[misc]
    def __init__(self, factors: Sequence[_Factor], label: str) -> None:
        super().__init__(factors)
        self.label = label

    def name(self) -> str:
        return self.label

    __str__ = name


class _Intercept(_Term):
    """Equal to the intercept of formulaic too, which statsmodels looks for when that is its engine."""

    def __eq__(self, other: object) -> bool:
        return bool(super().__eq__(other)) if isinstance(other, patsy.Term) else str(other) == "1"

    __hash__ = _Term.__hash__


class _DesignInfo(patsy.DesignInfo):  # type: ignore[misc]
    """Unlike patsy's own, it can be pickled."""

    def __init__(self, encoder: Encoder, names: tuple[str, ...], keep: tuple[int, ...]) -> None:
        self._arguments = (encoder, names, keep)
        self._factors: dict[tuple[int, int], _Factor] = {}
        codings: OrderedDict[Any, list[Any]] = OrderedDict()
        kept = set(keep)
        if encoder.layout.intercept and 0 in kept:
            codings[_Intercept([], "Intercept")] = [patsy.SubtermInfo([], {}, 1)]
        for block in encoder.layout.blocks:
            if cells := [cell for place, cell in enumerate(block.cells(), block.start) if place in kept]:
                factors = [
                    self._factor(p, j)
                    for p in block.pieces
                    for j in range(1 if p.coding else len(p.suffixes))
                ]
                codings[_Term(factors, block.label)] = self._subterms(block, cells)
        infos = {factor: _info(factor) for factor in self._factors.values()}
        # patsy needs the columns' names to differ from each other, and from those of wider terms.
        seen = Counter(
            term.name() for term, parts in codings.items() if sum(p.num_columns for p in parts) > 1
        )
        distinct = []
        for name in (names[column] for column in keep):
            distinct.append(f"{name}.{seen[name]}" if seen[name] else name)
            seen[name] += 1
        super().__init__(distinct, infos, codings)

    # What statsmodels asks of it when its engine is formulaic.
    get_slice = patsy.DesignInfo.slice
    model_spec = property(lambda self: self)

    def __reduce__(self) -> tuple[Any, ...]:
        return _DesignInfo, self._arguments

    def _factor(self, piece: Piece, column: int) -> _Factor:
        key = (piece.variable, 0 if piece.coding else column)
        return self._factors.setdefault(key, _Factor(self._arguments[0], piece, key[1]))

    def _subterms(self, block: Block, cells: list[tuple[int, ...]]) -> list[Any]:
        """One subterm for the whole term, or one for each column if some are left out or from a matrix."""
        matrices = [piece.coding.dense() if piece.coding else None for piece in block.pieces]
        every_cell = len(cells) == block.width and block.chosen is None
        whole = every_cell and all(p.coding or len(p.suffixes) == 1 for p in block.pieces)
        subterms = []
        for cell in cells[:1] if whole else cells:
            factors = [self._factor(piece, j) for piece, j in zip(block.pieces, cell, strict=True)]
            contrasts = {}
            for factor, piece, matrix, j in zip(factors, block.pieces, matrices, cell, strict=True):
                if matrix is not None:
                    columns = slice(None) if whole else slice(j, j + 1)
                    contrasts[factor] = patsy.ContrastMatrix(matrix[:, columns], piece.suffixes[columns])
            subterms.append(patsy.SubtermInfo(factors, contrasts, block.width if whole else 1))
        return subterms


def _info(factor: _Factor) -> Any:
    if factor.piece.coding is None:
        return patsy.FactorInfo(factor, "numerical", {}, num_columns=1)
    return patsy.FactorInfo(factor, "categorical", {}, categories=factor.piece.levels)
