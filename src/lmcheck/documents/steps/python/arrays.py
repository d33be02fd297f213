"""NumPy's functions, and the arrays that frames are turned into."""

from dataclasses import replace
from functools import partial

from lmcheck.design.syntax import Numeral
from lmcheck.documents.steps.constants import MAX_LISTED
from lmcheck.documents.steps.python import conversions, operators, plain
from lmcheck.documents.steps.python.combining import side_by_side
from lmcheck.documents.steps.python.indexing import FROM_ZERO, numbered
from lmcheck.documents.steps.python.meanings import (
    Frame,
    Meaning,
    Names,
    Rows,
    Scalar,
    Series,
    as_list,
    attribute,
    function,
    method,
    require,
)
from lmcheck.documents.steps.python.workspace import Workspace
from lmcheck.documents.steps.steps import TRUE, Blank, call

MAX_ROWS = 5_000_000  # of an array that the code makes from nothing
_ELEMENTWISE = (
    "log log2 log10 log1p exp expm1 exp2 sqrt cbrt square sign abs absolute fabs floor ceil trunc sin cos "
    "tan sinh cosh tanh arcsin arccos arctan arcsinh radians deg2rad minimum maximum isnan isinf isfinite"
)
for _name in _ELEMENTWISE.split():
    function(f"np.{_name}")(operators.applying(f"np.{_name}"))
for _names, _sign in operators.OPERATORS.items():
    function(" ".join(f"np.{name}" for name in _names.split()))(partial(operators.operate, _sign))
function("pow")(partial(operators.operate, operators.OPERATORS["pow power"]))
function("abs")(operators.applying("abs"))
function("np.float64")(operators.applying("pd.float"))


@function("np.array np.asarray")
@attribute("values", Series, Frame)
@method("to_numpy as_matrix", Series, Frame)
def as_array(reader: Workspace, value: Meaning, dtype: Meaning = None) -> Meaning:
    if isinstance(value, list) and value and all(isinstance(each, Series) for each in value):
        return _Transposed(value)
    if dtype is not None:
        value = conversions.as_type(reader, value if isinstance(value, Rows) else reader.series(value), dtype)
    if isinstance(value, Frame):
        return numbered(reader, value)
    if isinstance(value, list) and all(isinstance(each, str) for each in value):
        return Names(value)
    return replace(reader.series(value), name=None, index={}, is_array=True)


class _Transposed:
    """An array whose rows are these columns."""

    def __init__(self, parts: list[Meaning]) -> None:
        self.parts = parts


@function("np.vstack")
def _vstack(reader: Workspace, parts: Meaning) -> Meaning:
    require(all(isinstance(each, Series) for each in parts))
    return _Transposed(list(parts))


@function("np.transpose")
@attribute("T", _Transposed)
@method("transpose", _Transposed)
def _transposed(reader: Workspace, rows: _Transposed) -> Meaning:
    return column_stack(reader, rows.parts)


@function("np.column_stack")
def column_stack(reader: Workspace, parts: Meaning) -> Frame:
    return side_by_side(reader, [replace(reader.frame(each), is_array=True, index={}) for each in parts])


@function("np.hstack")
def _hstack(reader: Workspace, parts: Meaning) -> Meaning:
    return _concatenate(reader, parts, 1)


@function("np.concatenate")
def _concatenate(reader: Workspace, parts: Meaning, axis: int) -> Meaning:
    require(axis == 1 and all(isinstance(each, Frame) for each in parts))
    return column_stack(reader, parts)


@function("np.append")
def _append(reader: Workspace, arr: Frame, values: Frame, axis: int) -> Meaning:
    return _concatenate(reader, [arr, values], axis)


@function("np.reshape")
@method("reshape", Series, Frame)
def _reshape(reader: Workspace, rows: Rows, *shape: Meaning) -> Meaning:
    _, *width = as_list(shape[0]) if len(shape) == 1 else shape
    require(width in ([], [1]))
    series = _flat(reader, rows)
    return reader.frame(series) if width else series


@function("np.ravel")
@method("ravel flatten", Series, Frame)
def _flat(reader: Workspace, rows: Rows) -> Meaning:
    return as_array(reader, reader.series(rows))


@method("squeeze", Series, Frame)
def _squeeze(reader: Workspace, rows: Rows) -> Meaning:
    return reader.series(rows)


def of_length(reader: Workspace, count: Meaning) -> Series:
    if isinstance(count, Scalar) and count.counted is not None:
        return Series(data=count.counted.data, node=FROM_ZERO, is_array=True)
    require(0 < (rows := reader.whole(count)) <= MAX_ROWS)
    return Series(data=Blank(reader.origin, rows), node=FROM_ZERO, is_array=True)


def _filled(number: int, reader: Workspace, shape: Meaning, dtype: Meaning = None) -> Meaning:
    count, *width = as_list(shape)
    require(width in ([], [1]))
    series = of_length(reader, count)
    series = reader.derived(series, call("rep", Numeral(number), call("n")))
    return reader.frame(series) if width else series


function("np.ones")(partial(_filled, 1))
function("np.zeros")(partial(_filled, 0))


@function("np.arange")
def _arange(reader: Workspace, *limits: Meaning) -> Meaning:
    if len(limits) == 1:
        return of_length(reader, *limits)
    numbers = range(*map(reader.whole, limits))
    return reader.series(plain.limited(list(numbers[: MAX_LISTED + 1])))


@function("np.where")
def _where(reader: Workspace, condition: Meaning, x: Meaning, y: Meaning) -> Meaning:
    values = (as_array(reader, each) if isinstance(each, Rows) else each for each in (condition, x, y))
    return operators.chosen(reader, *values)


@function("np.select")
def _select(reader: Workspace, condlist: list[Series], choicelist: Meaning, default: Meaning = 0) -> Meaning:
    first = as_array(reader, condlist[0])
    cases = (reader.node(each, first) for pair in zip(condlist, choicelist, strict=True) for each in pair)
    return reader.derived(first, call("case_when", *cases, TRUE, reader.node(default, first)))
