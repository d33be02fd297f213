"""Code new data as the fitted data were coded."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from lmcheck.core.design import Floats
from lmcheck.design.dataset import Dataset
from lmcheck.design.evaluator import Evaluator
from lmcheck.design.faults import EvaluationError, fault_in
from lmcheck.design.frame import Input
from lmcheck.design.labels import as_text
from lmcheck.design.layout import Layout, Piece, fill
from lmcheck.design.levels import as_coded
from lmcheck.design.memory import Memory
from lmcheck.design.scope import Captured
from lmcheck.design.values import Factor, Value, numbers, numeric
from lmcheck.errors import InputError


@dataclass(frozen=True, eq=False)
class Encoder:
    inputs: tuple[Input, ...]
    offsets: tuple[int, ...]
    layout: Layout
    memory: Memory
    captured: Captured | None

    def __call__(self, data: Any) -> tuple[Floats, Floats | None]:
        evaluator = self.evaluator(data)
        pieces = {piece.variable: piece for block in self.layout.blocks for piece in block.pieces}
        values = {variable: self.value(evaluator, piece) for variable, piece in pieces.items()}
        offsets = {variable: self.value(evaluator, Piece(variable, ("",))) for variable in self.offsets}
        lengths = {len(value): variable for variable, value in (values | offsets).items()}
        length = evaluator.table.length
        if length is None:
            length = next(iter(lengths), max((np.size(data[key]) for key in data or ()), default=0))
        for found, variable in lengths.items():
            if found != length:
                name = self.inputs[variable].label
                raise InputError(f"`{name}` has {found:,} values for {length:,} new rows. Give one for each.")
        missing = np.zeros(length, bool)
        for variable, value in values.items():
            missing |= value.missing()
            if isinstance(value, Factor):
                values[variable] = replace(value, codes=np.maximum(value.codes, 0))
        matrix = fill(self.layout, values, length)
        matrix[missing] = np.nan
        return matrix, np.sum([numbers(value) for value in offsets.values()], axis=0) if offsets else None

    def evaluator(self, data: Any) -> Evaluator:
        return Evaluator(Dataset.of_new(data), self.memory, self.captured)

    def value(self, evaluator: Evaluator, piece: Piece) -> Value:
        one = self.inputs[piece.variable]
        assert one.node is not None
        value = evaluator.evaluate(one.node, one.label)
        try:
            if piece.coding is not None:
                return as_text(as_coded(value)).conformed(piece.levels)
            if (width := int(np.prod(numeric(value).values.shape[1:]))) != len(piece.suffixes):
                raise EvaluationError(
                    f"the new data give {width} columns, and the model has {len(piece.suffixes)}."
                )
        except EvaluationError as error:
            raise fault_in(one.label, error) from None
        return value
