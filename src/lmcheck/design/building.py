"""From a formula and data to a Design."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from lmcheck.core.design import Design, Floats, Variable
from lmcheck.design.absorbed import absorb
from lmcheck.design.contrast_calls import read_contrast
from lmcheck.design.dataset import Dataset
from lmcheck.design.encoding import Encoder
from lmcheck.design.evaluator import Evaluator
from lmcheck.design.faults import EvaluationError, fault_in
from lmcheck.design.frame import (
    Frame,
    check_finite,
    check_weights,
    evaluate_frame,
    own_numbers,
    undefined_results,
)
from lmcheck.design.indicators import select
from lmcheck.design.layout import Layout, describe, fill, lay_out
from lmcheck.design.levels import as_coded, check_text, on_used_levels
from lmcheck.design.memory import Memory, gather
from lmcheck.design.operators import arithmetic
from lmcheck.design.request import Request, read_request, sources_of
from lmcheck.design.scope import name_of
from lmcheck.design.sources import SourceColumns
from lmcheck.design.syntax import column_name
from lmcheck.design.values import Factor, Value, one_column
from lmcheck.errors import InputError, warn


def build_design(
    formula: str,
    data: Any,
    *,
    weights: Any = None,
    subset: Any = None,
    offset: str | None = None,
    contrasts: Mapping[str, str] | None = None,
    data_name: str | None = None,
    scope: Mapping[str, Any] | None = None,
    singletons: bool = False,
) -> Design:
    """The design that R's ``lm`` would build.

    ``scope`` holds the caller's variables and functions. Without one, the formula reaches only the data's
    columns and the listed functions. ``offset`` and ``contrasts`` are R's arguments, as R text.
    ``singletons`` keeps the rows that are alone in a level of an absorbed factor, as Stata's areg does.
    """
    table = Dataset(data)
    if data is not None and data_name is None:
        data_name = name_of(scope, data) or "data"
    request = read_request(
        formula,
        table.names,
        weights=weights,
        subset=subset,
        offset=offset,
        contrasts=contrasts,
        data_name=data_name,
        scope=scope,
    )
    design, messages = assemble(request, Evaluator(table, Memory(), scope), singletons=singletons)
    for message in messages:
        warn(message)
    return design


def assemble(request: Request, evaluator: Evaluator, *, singletons: bool = False) -> tuple[Design, list[str]]:
    """The design of the evaluator's data, which may be one partition, and what to warn of."""
    terms, memory = request.terms, evaluator.memory
    frame = evaluate_frame(evaluator, request.inputs, request.subset)
    if not memory.partitioned and not len(frame.rows):
        raise InputError(_why_no_rows(request, frame))
    messages = [*terms.warnings, *undefined_results(evaluator, request.inputs, frame)]
    absorbed = None
    if terms.effects:
        weights = _weights(request, frame, whole=not memory.partitioned)
        frame, absorbed = absorb(terms.effects, evaluator, frame, weights, singletons=singletons)
    response = _response(request, frame)
    weights = _weights(request, frame, whole=not memory.partitioned)
    offsets = [_offset(request, frame, i) for i in request.offsets]
    predictors = request.predictors
    absent = request.contrasts.keys() - {terms.labels[i].strip("`") for i in predictors}
    messages += [f"`{name}` is not in the formula, so its contrasts are ignored." for name in sorted(absent)]
    settled = gather(lambda i: _settle(request, evaluator, frame, i, messages), predictors)
    values = dict(zip(predictors, settled, strict=True))
    calls = {one.indicators: one.variables for term in terms.terms for one in term.members if one.indicators}
    selections = gather(lambda call: select(call, calls[call], evaluator, frame), calls)
    layout = lay_out(terms, values, dict(zip(calls, selections, strict=True)))
    matrix = fill(layout, values, len(response))
    for block in layout.blocks:
        if sum(piece.coding is None or piece.coding.matrix is not None for piece in block.pieces) > 1:
            check_finite(matrix[:, block.start : block.start + block.width], block.label, frame.rows)
    # The weights are no part of the coding, and may be the caller's own array.
    coded_inputs = request.inputs[: request.weights]
    variables = _variables(request, evaluator, frame, values, layout, matrix)
    nodes = [node for i in (*predictors, *request.offsets) if (node := request.inputs[i].node) is not None]
    read = () if memory.partitioned else sources_of(nodes, evaluator.names_read)
    design = Design(
        matrix=matrix,
        response=response,
        columns=describe(layout, variables),
        response_name=terms.labels[0],
        intercept=terms.intercept,
        rows=frame.rows,
        call=request.call,
        formula=terms.text,
        weights=weights,
        offset=sum(offsets[1:], offsets[0]) if offsets else None,
        positions=frame.positions,
        data_index=evaluator.table.index,
        n_missing=frame.n_missing,
        n_excluded=frame.n_excluded,
        encode=Encoder(
            coded_inputs,
            request.offsets,
            layout,
            memory,
            None if evaluator.scope is None else evaluator.captured,
        ),
        sources=SourceColumns.of(evaluator, read, frame.positions, variables.values()),
    )
    return design if absorbed is None else absorbed.into(design), messages


def _why_no_rows(request: Request, frame: Frame) -> str:
    if not frame.n_missing:
        return "`subset` selects no rows. Widen it." if frame.n_excluded else "The data have no rows."
    counts = {request.inputs[i].label: int(frame.values[i].missing().sum()) for i in frame.incomplete}
    if not counts:
        return "`subset` is false or missing in every row. A summary in it may need na.rm = TRUE."
    worst = max(counts, key=counts.__getitem__)
    return (
        f"No rows are left once those with missing values are dropped: `{worst}` is missing in "
        f"{counts[worst]:,} of {len(frame.values[0]):,}. Drop it from the model"
        + (", or give its summary na.rm = TRUE." if "(" in worst else ".")
    )


def _response(request: Request, frame: Frame) -> Floats:
    name = request.terms.labels[0]
    if isinstance(frame.values[0], Factor) and isinstance(text := frame.used(0), Factor) and text.text:
        check_text(text, text.counts(), name, frame.rows, response=True)
    return own_numbers(frame, 0, f"The response `{name}`")


def _offset(request: Request, frame: Frame, variable: int) -> Floats:
    name = request.inputs[variable].label
    offset = own_numbers(frame, variable, f"The offset `{name}`")
    response, shift = one_column(frame.used(0)), one_column(frame.used(variable))
    if response.ticks and shift.ticks and len(offset):
        exact = arithmetic("-", replace(response, kind="double"), replace(shift, kind="double")).values
        if np.abs(response.values - offset - exact).max() > 1e-9 * np.abs(exact).max():
            raise InputError(
                f"The response and `{name}` have more digits than doubles hold, and their difference rests "
                "on those. Make the difference the response, as in I(t1 - t0)."
            )
    return offset


def _weights(request: Request, frame: Frame, *, whole: bool) -> Floats | None:
    if request.weights is None:
        return None
    weights = own_numbers(frame, request.weights, "`weights`")
    check_weights(weights, frame.rows)
    if whole and not weights.any():
        raise InputError("All the weights are 0, so no rows are left. Give some a positive weight.")
    return weights


def _settle(
    request: Request, evaluator: Evaluator, frame: Frame, variable: int, messages: list[str]
) -> Value:
    """A predictor on the rows used; if a factor, on the levels used and with its contrasts."""
    name, value = request.terms.labels[variable], frame.used(variable)
    try:
        if isinstance(value, Factor):
            is_column = column_name(request.terms.variables[variable]) is not None
            before, value = (
                value,
                on_used_levels(value, name, evaluator.memory, frame.rows, is_column=is_column),
            )
            if value.contrast and not value.contrast.lasting and value.levels != before.levels:
                messages.append(
                    f"`{name}` has unused levels, so its contrasts were dropped, as R drops them."
                )
                value = replace(value, contrast=None)
        value = as_coded(value)
        if scheme := request.contrasts.get(name.strip("`")):
            if not isinstance(value, Factor):
                raise EvaluationError("contrasts are given for a variable that is not a factor.")
            value = replace(value, contrast=read_contrast(scheme, value, evaluator.value))
    except EvaluationError as error:
        raise fault_in(name, error) from None
    return value


def _variables(
    request: Request,
    evaluator: Evaluator,
    frame: Frame,
    values: Mapping[int, Value],
    layout: Layout,
    matrix: Floats,
) -> dict[int, Variable]:
    alone = {block.pieces[0].variable: block for block in layout.blocks if len(block.pieces) == 1}
    variables = {}
    for i, value in values.items():
        name, node = request.terms.labels[i], request.terms.variables[i]
        sources = sources_of([node], evaluator.names_read)
        if isinstance(value, Factor):
            before = frame.values[i]
            known = before.levels if isinstance(before, Factor) and before.levels != value.levels else ()
            used = set(value.levels)
            dropped = tuple(level for level in known if level not in used)
            variables[i] = Variable(name, sources, value.levels, value.codes.copy(), dropped)
        else:  # the matrix already holds a copy of a variable that is a term by itself
            block = alone.get(i)
            numbers = (
                value.values.copy() if block is None else matrix[:, block.start : block.start + block.width]
            )
            variables[i] = Variable(
                name, sources, values=numbers[:, 0] if numbers.shape[1:] == (1,) else numbers
            )
    return variables
