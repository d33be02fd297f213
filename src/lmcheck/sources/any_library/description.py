"""Describe somebody's own fit as a Design, with R's names for its columns."""

import re
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from lmcheck.core.design import INTERCEPT, Column, Design, Floats, Part, Variable
from lmcheck.core.warning_filters import quietly
from lmcheck.design import describe_call
from lmcheck.errors import InputError
from lmcheck.manual import Statistics
from lmcheck.sources.any_library.data import FittedData
from lmcheck.sources.any_library.formulas import FittedFormula, FittedTerm

_ROWS_CHECKED = 50
_SUFFIX = r"\[.*?\]|\.(?:Constant|Linear|Quadratic|Cubic)|\^\d+"  # polynomial contrasts have no brackets


def describe(data: FittedData, statistics: Statistics, formula: FittedFormula | None = None) -> Design:
    """As in R, a formula says whether there is an intercept. Without one, a constant column does."""
    allowed = (formula is None or formula.has_intercept) and data.may_have_intercept
    constant = None if data.absorbed else statistics.under(intercept=allowed).intercept_column
    if formula is None:
        columns = [
            Column(INTERCEPT, INTERCEPT, alias=name)
            if position == constant and data.X[0, position] == 1
            else Column(
                name, name, () if position == constant else (Part(Variable(name, (name,), (), values)),)
            )
            for position, (name, values) in enumerate(zip(data.names, data.X.T, strict=True))
        ]
        terms = [_quoted(column.name) for column in columns if column.parts]
        if constant is None and not data.absorbed:
            terms.insert(0, "0")
        text = f"{_quoted(data.response_name)} ~ {' + '.join(terms) or '1'}"
        if data.absorbed:
            text += " | " + " + ".join(_quoted(factor.label) for factor in data.absorbed)
    else:
        variables = {code: _variable(code, formula, data) for code in formula.factors}
        columns = [
            _column(data.names[position], term, variables, data.names, position == constant)
            for term in formula.terms
            for position in term.columns
        ]
        text = formula.text
    dropped = data.dropped
    return Design(
        matrix=data.X,
        response=data.y,
        columns=tuple(columns),
        response_name=data.response_name,
        intercept=constant is not None,
        rows=pd.Index(data.row_labels),
        call=describe_call(text, weighted=data.weights is not None),
        formula=text,
        weights=data.weights,
        positions=np.delete(np.arange(len(data.y) + len(dropped)), dropped) if dropped else None,
        n_missing=len(dropped),
        n_excluded=data.n_excluded,
        absorbed=data.absorbed,
        encode=_Encoder(formula, data.names, constant, data.X[0]),
        sources=None if formula is None else partial(_sources, formula, list(variables.values()), data),
    )


def _sources(formula: FittedFormula, variables: list[Variable], data: FittedData) -> dict[str, Any]:
    """A library may keep the caller's own frame, so this makes sure that it still gives the fitted matrix."""
    coded = {v.label: v for v in variables if v.values is not None}
    columns = {}
    for name in dict.fromkeys(source for variable in variables for source in variable.sources):
        if name in coded and not coded[name].levels:
            columns[name] = coded[name].values
            continue
        values = formula.used(formula.frame[name])
        levels = getattr(getattr(formula.frame[name], "dtype", None), "categories", None)
        columns[name] = (
            values if levels is None and values.dtype.kind in "biufmM" else pd.Categorical(values, levels)
        )
    some = np.linspace(0, len(data.y) - 1, min(len(data.y) // 2 + 1, _ROWS_CHECKED), dtype=int)
    if columns and not (
        all(values is not None and len(values) == len(data.y) for values in columns.values())
        and np.allclose(_encoded(formula, columns, some), data.X[some], rtol=1e-6, atol=1e-12)
    ):
        raise InputError(
            "The data no longer give this fit's columns, row by row: they have changed, or the formula takes "
            "something from the whole of them, as x - x.mean() does. Compute that as a column, and fit again."
        )
    return columns


def _encoded(formula: FittedFormula, columns: dict[str, Any], rows: Any) -> Floats:
    try:
        with quietly():
            return formula.encode({name: values[rows] for name, values in columns.items()})[0]
    except Exception:  # the formula is the caller's own code, and may raise anything
        return np.array(np.nan)


def _quoted(name: str) -> str:
    return name if name.isidentifier() else f"`{name}`"


def _level_name(level: Any) -> str:
    return str(level).upper() if isinstance(level, bool | np.bool_) else str(level)


def _variable(code: str, formula: FittedFormula, data: FittedData) -> Variable:
    sources = formula.sources(code)
    levels = formula.levels.get(code, ())
    values = None
    if code in data.names and not levels:
        values = data.X[:, data.names.index(code)]
    elif len(sources) == 1 and len(column := formula.used(formula.frame[sources[0]])) == len(data.y):
        if levels:
            values = pd.Index(levels, dtype=object, tupleize_cols=False).get_indexer(column)
            values = values if values.min() >= 0 else None
        elif code == sources[0]:
            values = column.astype(float)
    return Variable(code, sources, tuple(map(_level_name, levels)), values)


def _column(
    name: str, term: FittedTerm, variables: dict[str, Variable], names: list[str], constant: bool
) -> Column:
    """Split a name such as ``a[T.b]:x`` into its parts; some of the term's factors may be absent."""
    if not term.factors:
        return Column(INTERCEPT, INTERCEPT, alias=name)
    pattern = "".join(rf"(?:({re.escape(code)})({_SUFFIX})?(?::|$))?" for code in term.factors)
    match = re.fullmatch(pattern, name, re.DOTALL)
    if match is None:
        return Column(name, term.label, (Part(Variable(name)),))
    pieces = zip(match.groups()[::2], match.groups()[1::2], strict=True)
    parts = tuple(_part(variables[code], suffix, names) for code, suffix in pieces if code)
    r_name = ":".join(part.variable.label + (part.level or "") for part in parts)
    return Column(r_name, term.label, () if constant else parts, alias=name)


def _part(variable: Variable, suffix: str | None, names: list[str]) -> Part:
    if suffix is None:
        return Part(variable)
    if not suffix.startswith("["):
        return Part(variable, "contrast", suffix)
    suffix = suffix[1:-1]
    if not variable.levels:
        return Part(variable, "basis", f"[{suffix}]")
    spelled = {level.title() if level in ("TRUE", "FALSE") else level: level for level in variable.levels}
    spelled |= {level: level for level in variable.levels}
    if suffix in spelled:
        return Part(variable, "indicator", spelled[suffix])
    if not (suffix.startswith("T.") and suffix[2:] in spelled):
        return Part(variable, "contrast", f"[{suffix}]")
    coded = "\n".join(names)
    present = {level for text, level in spelled.items() if f"{variable.label}[T.{text}]" in coded}
    absent = [level for level in variable.levels if level not in present]
    if len(absent) != 1:  # dummies were dropped, so no one level is the reference
        return Part(variable, "contrast", spelled[suffix[2:]])
    return Part(variable, "treatment", spelled[suffix[2:]], absent[0])


class _Encoder:
    """New data to a design matrix: through the formula, or by the columns' names or positions."""

    def __init__(self, formula: FittedFormula | None, names: list[str], constant: int | None, first: Floats):
        self.formula, self.names, self.constant, self.first = formula, names, constant, first

    def __call__(self, data: Any) -> tuple[Floats, None]:
        try:
            return self.formula.encode(data) if self.formula else (self._arrange(data), None)
        except Exception as error:  # the formula is the caller's own code, and may raise anything
            raise InputError(
                f"The new data do not fit the model: {error}\nGive the columns that it was fitted with."
            ) from error

    def _arrange(self, data: Any) -> Floats:
        varying = [name for position, name in enumerate(self.names) if position != self.constant]
        if isinstance(data, dict | pd.DataFrame):
            data = pd.DataFrame(data).rename(columns=str)
            if list(data.columns) not in (self.names, varying):  # in order, names may repeat
                data = data[varying]
        matrix = np.asarray(data, float)
        matrix = matrix.reshape(-1, 1) if matrix.ndim < 2 and len(varying) == 1 else np.atleast_2d(matrix)
        if self.constant is not None and matrix.shape[1] == len(varying):
            matrix = np.insert(matrix, self.constant, self.first[self.constant], axis=1)
        if matrix.shape[1] != len(self.names):
            raise ValueError(f"they have {matrix.shape[1]} columns, not {len(self.names)}.")
        return matrix
