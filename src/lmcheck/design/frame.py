"""R's model frame: every variable is evaluated on all rows; then ``subset`` and missing values drop some."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from lmcheck.core.design import Codes, Floats
from lmcheck.core.text import counted
from lmcheck.design.columns import read_column
from lmcheck.design.evaluator import Evaluator
from lmcheck.design.faults import EvaluationError, fault_in
from lmcheck.design.functions.sequences import chosen
from lmcheck.design.memory import gather
from lmcheck.design.syntax import Call, Name, Node, names_in, walk
from lmcheck.design.values import Factor, Mask, Value, Vector, numbers
from lmcheck.errors import InputError, NonFiniteError

_MAKE_MISSING_ON_PURPOSE = frozenset({"ifelse", "if_else", "np.where", "c", "cut"})
_CHOOSE_LEVELS = frozenset({"factor", "ordered", "droplevels", "reorder"})


@dataclass(frozen=True, eq=False)
class Input:
    """A variable, the weights or the subset: an expression, or else the caller's own values."""

    label: str
    node: Node | None
    given: Any = None


@dataclass(frozen=True, eq=False)
class Frame:
    values: list[Value]  # on all rows
    positions: Codes | None  # of the rows used
    rows: Any  # their labels
    n_missing: int
    n_excluded: int
    incomplete: list[int]  # the variables that have missing values
    selected: Codes | None  # the positions of the rows that ``subset`` leaves, complete or not

    def used(self, variable: int) -> Value:
        value = self.values[variable]
        return value if self.positions is None else value.take(self.positions)


def evaluate_frame(evaluator: Evaluator, inputs: Sequence[Input], subset: Input | None) -> Frame:
    values = gather(lambda one: evaluate_input(evaluator, one), [*inputs, subset] if subset else inputs)
    condition = values.pop() if subset else None
    length = len(values[0])
    for one, value in zip(inputs, values, strict=True):
        if len(value) != length or (evaluator.memory.partitioned and not value.per_row):
            raise InputError(
                f"`{one.label}` has {counted(len(value), 'value')}, and "
                f"`{inputs[0].label}` has {length:,}. Give one value for each row."
            )
    labels = evaluator.table.labels(length)
    irregular = [i for i, value in enumerate(values) if not _is_regular(value)]
    gaps = {i: gap for i in irregular if (gap := values[i].missing()).any()}
    positions = (
        None if subset is None or condition is None else _selected(evaluator, subset, condition, length)
    )
    n_selected = length if positions is None else len(positions)
    selected = None if positions is None else positions[positions >= 0]
    if gaps or positions is not None:
        complete: Mask = np.ones(length + 1, bool)
        complete[-1] = False  # where the subset's condition is missing, R counts the row as missing
        for gap in gaps.values():
            complete[:-1] &= ~gap
        positions = np.flatnonzero(complete) if positions is None else positions[complete[positions]]
    rows = labels if positions is None else labels[positions]
    frame = Frame(values, positions, rows, n_selected - len(rows), length - n_selected, list(gaps), selected)
    for i in irregular:
        if isinstance(value := values[i], Vector) and np.isinf(value.values).any():
            check_finite(
                value.values if positions is None else value.values[positions], inputs[i].label, rows
            )
    return frame


def evaluate_input(evaluator: Evaluator, one: Input) -> Value:
    if one.node is not None:
        return evaluator.evaluate(one.node, one.label)
    try:
        return read_column(evaluator.table.aligned(one.given))
    except EvaluationError as error:
        raise fault_in(one.label, error) from None


def _is_regular(value: Value) -> bool:
    return bool(
        value.codes.min(initial=0) >= 0 if isinstance(value, Factor) else np.isfinite(value.values).all()
    )


def _selected(evaluator: Evaluator, subset: Input, condition: Value, length: int) -> Codes:
    try:
        if not isinstance(condition, Vector) or condition.kind != "logical":
            if subset.node is None:
                raise EvaluationError('give a mask of True and False, or an R expression such as "1:20".')
            evaluator.check_order(isinstance(condition, Vector), "a list of row numbers")
            if (
                condition.per_row
                and isinstance(condition, Vector)
                and np.isin(condition.values, (0, 1)).all()
            ):
                raise EvaluationError("R reads 0 and 1 as row numbers. Write a condition, such as keep == 1.")
        return chosen(condition, length)
    except EvaluationError as error:
        raise fault_in("subset", error) from None


def check_finite(values: Floats, name: str, rows: Any) -> None:
    if len(faults := np.argwhere(~np.isfinite(values))):
        count = len(np.unique(faults[:, 0]))
        others = f" and {count - 1:,} more" if count > 1 else ""
        raise NonFiniteError(
            f"`{name.strip('`')}` is {values[tuple(faults[0])]} in row {rows[faults[0, 0]]}{others}. "
            "Correct the value, or leave the row out with `subset`.",
            row=rows[faults[0, 0]],
        )


def check_weights(weights: Floats, rows: Any) -> None:
    if (negative := weights < 0).any():
        place = int(negative.argmax())
        raise InputError(
            f"The weight of row {rows[place]} is negative ({weights[place]:g}). Weights must be 0 or more.",
            row=rows[place],
        )


def own_numbers(frame: Frame, variable: int, role: str) -> Floats:
    """A copy of the response, an offset or the weights."""
    value = frame.used(variable)
    if isinstance(value, Factor):
        raise InputError(
            f"{role} is {'text' if value.text else 'a factor'}, and must be numbers. "
            'Convert it, or compare it with a level, as in I(y == "yes").'
        )
    if value.values.ndim == 2 and value.values.shape[1] != 1:
        raise InputError(f"{role} has {value.values.shape[1]} columns. Fit one at a time.")
    return numbers(value).copy() if frame.positions is None else numbers(value)


def _makes_missing_on_purpose(node: Node) -> bool:
    if not isinstance(node, Call):
        return False
    return node.function in _MAKE_MISSING_ON_PURPOSE or (
        node.function in _CHOOSE_LEVELS and len(node.arguments) > 1
    )


def undefined_results(evaluator: Evaluator, inputs: Sequence[Input], frame: Frame) -> list[str]:
    """Warnings for rows that a calculation, such as log(-1), has made missing."""
    messages = []
    for i in frame.incomplete:
        node, value = inputs[i].node, frame.values[i]
        if node is None or isinstance(node, Name):
            continue
        if any(map(_makes_missing_on_purpose, walk(node))):
            continue
        sources = [evaluator.columns[name] for name in names_in(node) if name in evaluator.columns]
        if sources and all(len(source) == len(value) for source in sources):
            made = value.missing() & ~np.any([source.missing() for source in sources], axis=0)
            if count := int(made.sum()):
                first = evaluator.table.labels(len(value))[made.argmax()]
                others = f" and {count - 1:,} more" if count > 1 else ""
                messages.append(
                    f"`{inputs[i].label}` is undefined in row {first}{others}, so counts as missing there."
                )
    return messages
