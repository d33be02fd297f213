"""What statsmodels, scikit-learn, SciPy and ISLP do to the data before a fit, and seeded draws of rows."""

import ast
from dataclasses import dataclass, replace
from functools import partial, reduce
from itertools import combinations_with_replacement, product
from math import comb

from lmcheck.design.syntax import Name, Node, Numeral
from lmcheck.documents.steps.python import conversions, frames, indicators, operators
from lmcheck.documents.steps.python.arrays import as_array, column_stack
from lmcheck.documents.steps.python.formulas import column_at
from lmcheck.documents.steps.python.indexing import numbered
from lmcheck.documents.steps.python.meanings import (
    FAULTS,
    Frame,
    Meaning,
    Rows,
    Series,
    function,
    label_of,
    method,
    require,
)
from lmcheck.documents.steps.python.workspace import Workspace
from lmcheck.documents.steps.steps import UNLISTED, Select, call, operation, within


@function(".add_constant")
def _add_constant(
    reader: Workspace, data: Meaning, prepend: bool = True, has_constant: str = "skip"
) -> Meaning:
    frame = replace(reader.frame(data))
    names = reader.columns(frame.data)
    if has_constant == "skip" and any(is_constant(reader, frame, name) for name in names):
        return frame
    frames.insert(reader, frame, 0 if prepend else len(names), "const", 1.0)
    return numbered(reader, frame) if frame.is_array else frame


def is_constant(reader: Workspace, frame: Frame, name: str, number: float | None = None) -> bool:
    """Whether a column is this number throughout, or else any one number but 0."""
    reader.n_read += 5
    try:
        found = reader.inspector.value(frame.data, call("pd.constant", Name(name)))
    except FAULTS:
        return False
    value = float(getattr(found, "values", [0])[0])
    return value == number if number else value != 0


@dataclass(eq=False)
class _Transformer:
    kind: str
    settings: Meaning = None
    fitted: Meaning = None


for _name in ("StandardScaler", "MinMaxScaler", "LabelEncoder"):
    function(f".{_name}")(partial(lambda kind, reader: _Transformer(kind), _name))


@function(".PolynomialFeatures")
def _polynomial_features(reader: Workspace, degree: int = 2, include_bias: bool = True) -> Meaning:
    return _Transformer("PolynomialFeatures", range(0 if include_bias else 1, degree + 1))


@function(".ModelSpec")
def _model_spec(reader: Workspace, terms: list[Meaning], intercept: bool = True) -> Meaning:
    return _Transformer("ModelSpec", (list(terms), bool(intercept)))


@function(".poly")
def _poly(reader: Workspace, name: str, degree: int = 1) -> Meaning:
    require(degree <= 30)
    return _Transformer("poly", (label_of(name), degree))


@method("fit", _Transformer, tolerant=True)
def _fit(reader: Workspace, transformer: _Transformer, rows: Meaning, y: Meaning = None) -> Meaning:
    transformer.fitted = replace(rows) if isinstance(rows, Rows) and not reader.doubt else None
    return transformer


@method("fit_transform", _Transformer)
def _fit_transform(reader: Workspace, transformer: _Transformer, rows: Meaning, y: Meaning = None) -> Meaning:
    transformer.fitted = replace(rows)
    return _transform(reader, transformer, rows)


@method("transform", _Transformer)
def _transform(reader: Workspace, transformer: _Transformer, rows: Meaning) -> Meaning:
    kind, fitted = transformer.kind, transformer.fitted
    if kind == "PolynomialFeatures":
        return _powers(reader, as_array(reader, rows), transformer.settings)
    if kind in ("ModelSpec", "LabelEncoder"):
        require(fitted.data is rows.data, "it was fitted to other data")
        if kind == "ModelSpec":
            return _model_matrix(reader, rows, *transformer.settings)
        return as_array(
            reader, reader.along(reader.series(rows), lambda x: call("pd.codes", call("pd.object", x)))
        )
    frame, basis = as_array(reader, rows), as_array(reader, fitted)

    def scaled(x: Series) -> Series:
        name = x.node.name if isinstance(x.node, Name) else ""
        own = Name(name)
        centre: Node = call(".mean" if kind == "StandardScaler" else ".min", own)
        spread = (
            call("np.nanstd", own) if kind == "StandardScaler" else operation(call(".max", own), "-", centre)
        )
        spread = call("coalesce", call("na_if", spread, Numeral(0)), Numeral(1))
        centred = operation(own, "-", within(basis.data, centre))
        return reader.derived(x, operation(centred, "/", within(basis.data, spread)))

    require(isinstance(frame, Frame))
    return reader.by_column(frame, scaled)


@function(".scale")
def _scale(reader: Workspace, rows: Rows) -> Meaning:
    return as_array(reader, _zscore(reader, rows))


@function(".zscore .standardize")
def _zscore(reader: Workspace, rows: Rows, ddof: int = 0) -> Meaning:
    return reader.by_column(
        rows, lambda x: reader.along(x, partial(call, "standardize", ddof=reader.node(ddof)))
    )


@function(".center")
def _center(reader: Workspace, x: Series) -> Meaning:
    return reader.along(x, lambda values: operation(values, "-", call(".mean", values)))


def _powers(reader: Workspace, frame: Frame, degrees: range) -> Frame:
    parts = [reader.column(frame, name) for name in reader.columns(frame.data)]
    require(degrees.stop <= 30 and comb(len(parts) + degrees.stop - 1, len(parts)) <= indicators.MAX_DUMMIES)
    one = reader.derived(parts[0], Numeral(1))
    terms = (term for degree in degrees for term in combinations_with_replacement(parts, degree))
    return column_stack(
        reader, [reduce(partial(operators.operate, ast.Mult, reader), term, one) for term in terms]
    )


def _model_matrix(reader: Workspace, frame: Frame, terms: list[Meaning], intercept: bool) -> Frame:
    """ISLP's, with its names for the columns."""

    def columns_of(term: Meaning) -> dict[str, Node]:
        if isinstance(term, tuple):
            require(len(term) == 2)
            pairs = product(*(columns_of(each).items() for each in term))
            return {f"{a}:{b}": operation(x, "*", y) for (a, x), (b, y) in pairs}
        if isinstance(term, _Transformer):
            name, degree = term.settings
            basis = call("poly", Name(name), Numeral(degree))
            return {f"poly({name}, degree={degree})[{k}]": column_at(basis, k) for k in range(degree)}
        if conversions.dtype_of(reader, reader.column(frame, label_of(term))) in conversions.NUMBERS:
            return {term: Name(term)}
        levels = list(indicators.dummies(reader, frame.data, term).items())[1:]
        return {f"{term}[{level}]": node for level, node in levels}

    made: dict[str, Node] = {"intercept": Numeral(1)} if intercept else {}
    for term in terms:
        made |= columns_of(term)
    return replace(frame, data=Select(UNLISTED, reader.assigned(frame.data, made), tuple(made)))
