"""What an expression stands for. One that is not followed is a value in doubt, and never an error."""

import ast
import builtins
import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial, reduce
from typing import Any

from lmcheck.core.warning_filters import quietly
from lmcheck.documents.steps.constants import MAX_LISTED
from lmcheck.documents.steps.python import columns, conversions, indexing, operators, plain, queries
from lmcheck.documents.steps.python.arrays import column_stack
from lmcheck.documents.steps.python.meanings import (
    ATTRIBUTES,
    FAULTS,
    Accessor,
    Frame,
    Function,
    Groups,
    Library,
    Meaning,
    Names,
    Opaque,
    Rows,
    Scalar,
    Scope,
    Series,
    Symbolic,
    fits_in,
    require,
)
from lmcheck.documents.steps.python.workspace import Workspace
from lmcheck.documents.steps.session import FitStep, Session
from lmcheck.documents.steps.steps import NotFollowedError

_USUAL = {
    "np": "numpy",
    "pd": "pandas",
    "sm": "statsmodels.api",
    "smf": "statsmodels.formula.api",
    "sns": "seaborn",
    "plt": "matplotlib.pyplot",
}
_CONSTANTS = {"nan": math.nan, "NaN": math.nan, "NA": math.nan, "inf": math.inf, "pi": math.pi, "e": math.e}
_CONSTANTS_OF = ("numpy", "math", "pandas")
# What leaves a fit's numbers as they are, and shows some or all of them.
_PARTS = {
    **dict.fromkeys(("summary", "summary2"), ("tables", "as_text", "as_html", "as_latex", "[]")),
    **dict.fromkeys(("params", "bse", "tvalues", "pvalues"), ("sort_values", "[]")),
}
# A frame's own attributes, which a column of that name does not hide.
_OF_ANY_FRAME = ("T", "size", "ndim", "empty", "plot", "style", "ix", "axes", "count", "mean", "rank", "var")


class Evaluator(Workspace):
    """The reader of statements adds calls, loops and assignment."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.mask: Frame | None = None  # whose columns hide other names, in a formula or a query
        self.in_query = False

    def call(self, node: ast.Call) -> Meaning:
        raise NotImplementedError

    def invoke(self, function: Meaning, values: list[Meaning], named: dict[str, Meaning]) -> Meaning:
        raise NotImplementedError

    def comprehension(self, node: ast.ListComp | ast.GeneratorExp | ast.DictComp) -> Meaning:
        raise NotImplementedError

    def attempt(self, work: Callable[[], Meaning], *inputs: Meaning) -> Meaning:
        try:
            return self.current(work())
        except FAULTS as error:
            return self.unknown(inputs, error)

    @contextmanager
    def inside(self, scope: Scope, mask: Frame | None = None, *, in_query: bool = False) -> Iterator[None]:
        before = self.scope, self.mask, self.in_query
        self.scope, self.mask, self.in_query = scope, mask, in_query
        try:
            yield
        finally:
            self.scope, self.mask, self.in_query = before

    def expression_in(self, text: str) -> ast.expr:
        try:
            with quietly():
                return ast.parse(f"({text.strip()})", mode="eval").body
        except (SyntaxError, MemoryError):
            raise NotFollowedError from None

    def among_columns(self, node: ast.expr, frame: Frame) -> Meaning:
        with self.inside(self.scope, frame):
            return self.evaluate(node)

    def query(self, text: str, frame: Frame) -> Meaning:
        with self.inside(self.scope, replace(frame, is_cell=True), in_query=True):
            return self.evaluate(self.expression_in(queries.as_python(text)))

    def look_up(self, name: str, *, is_called: bool = False) -> Meaning:
        if name.startswith(queries.OUTSIDE):
            name = name.removeprefix(queries.OUTSIDE)
        elif self.mask is not None and not is_called:
            if name in self.columns(self.mask.data):
                return self.column(self.mask, name)
            if self.in_query:
                node = indexing.LABEL if name == "index" else self.mask.index[name]
                return Series(data=self.mask.data, node=node, is_cell=True)
        if name in self.scope:
            return self.current(self.scope[name])
        if name == "__name__":
            return "__main__"
        if is_called or name in _USUAL or hasattr(builtins, name):
            return Library(_USUAL.get(name, name))
        self.scope.maps[-1][name] = frame = self.unmade(name)
        return frame

    def evaluate(self, node: ast.expr | None) -> Meaning:
        self.n_read += 1
        match node:
            case None:
                return None
            case ast.Constant(value):
                return self.attempt(lambda: plain.limited(value))
            case ast.Name(name):
                return self.attempt(lambda: self.look_up(name))
            case ast.List(parts) | ast.Tuple(parts):
                kind = list if isinstance(node, ast.List) else tuple
                return self.attempt(lambda: kind(self.spread(parts)))
            case ast.Dict(keys, values):
                pairs = [(self.evaluate(k), self.evaluate(v)) for k, v in zip(keys, values, strict=True)]
                is_plain = None not in keys and all(
                    plain.is_plain(k) and type(k) is not list for k, _ in pairs
                )
                return self.attempt(lambda: dict(pairs), pairs) if is_plain else self.unknown([None, pairs])
            case ast.Slice(start, stop, step):
                return slice(*map(self.evaluate, (start, stop, step)))
            case ast.Attribute(owner, name):
                return self.attribute(self.evaluate(owner), name)
            case ast.Subscript(owner, key):
                return self.subscript(self.evaluate(owner), self.evaluate(key))
            case ast.Call():
                return self.call(node)
            case ast.Lambda():
                return self.defined(node)
            case ast.BinOp(left, sign, right):
                return self.operate(type(sign), self.evaluate(left), self.evaluate(right))
            case ast.UnaryOp(prefix, operand):
                value = self.evaluate(operand)
                return self.attempt(lambda: self.unary(prefix, value), value)
            case ast.Compare(first, signs, others):
                parts = [self.evaluate(each) for each in (first, *others)]
                tests = map(self.operate, map(type, signs), parts, parts[1:])
                return reduce(partial(self.operate, ast.BitAnd), tests)
            case ast.BoolOp(sign, operands):
                return self.attempt(lambda: self.either(isinstance(sign, ast.Or), operands))
            case ast.IfExp(test, yes, no):
                return self.conditional(self.evaluate(test), yes, no)
            case ast.JoinedStr(parts):
                texts = [self.evaluate(part) for part in parts]
                shown = [text for text in texts if not (isinstance(text, str) and text.isspace())]
                if shown and _opaque(texts) == shown[-1:]:  # numbers after their label
                    return shown[-1]
                return self.attempt(lambda: plain.limited("".join(texts)), None, texts)
            case ast.FormattedValue(inner, conversion, style):
                value = self.evaluate(inner)
                if conversion != -1 or not (plain.is_atom(value) or isinstance(value, Scalar)):
                    return value if isinstance(value, Opaque) else Opaque(self.origin, fits=fits_in(value))
                return self.attempt(lambda: plain.formatted(self.constant(value), self.evaluate(style) or ""))
            case ast.ListComp() | ast.GeneratorExp() | ast.DictComp():
                return self.attempt(lambda: self.comprehension(node))
            case ast.NamedExpr(ast.Name(name), inner):
                self.bind(name, value := self.evaluate(inner))
                return value
        return Opaque(self.origin)

    def spread(self, nodes: Sequence[ast.expr]) -> list[Meaning]:
        values = []
        for node in nodes:
            if isinstance(node, ast.Starred):
                values += plain.items_of(self, self.evaluate(node.value))
            else:
                values.append(self.evaluate(node))
        require(len(values) <= MAX_LISTED)
        return values

    def defined(self, node: ast.FunctionDef | ast.Lambda) -> Function:
        given = node.args
        names = [each.arg for each in (*given.posonlyargs, *given.args)][::-1]
        pairs = [*zip(names, given.defaults[::-1], strict=False)]
        pairs += [
            (each.arg, value)
            for each, value in zip(given.kwonlyargs, given.kw_defaults, strict=True)
            if value
        ]
        return Function(node, self.scope, {name: self.evaluate(value) for name, value in pairs})

    def about(self, value: FitStep | Opaque, name: str) -> Opaque:
        """An attribute of a fit, or of something that comes from one."""
        if isinstance(value, FitStep):
            return Opaque(self.origin, "it rests on the numbers of a fit", (value,), name)
        is_part = name in _PARTS.get(value.function, ())
        return Opaque(value.origin, value.reason, value.fits, value.function if is_part else "other")

    def attribute(self, owner: Meaning, name: str) -> Meaning:
        if isinstance(owner, Library):
            is_constant = owner.path in _CONSTANTS_OF and name in _CONSTANTS
            return _CONSTANTS[name] if is_constant else Library(f"{owner.path}.{name}"[-200:])
        if isinstance(owner, Opaque) and not owner.fits and (Frame, name) in ATTRIBUTES:
            owner = self.frame(owner)
        body = ATTRIBUTES.get((type(owner), name))
        if isinstance(owner, FitStep | Opaque):
            found = self.attempt(lambda: body(self, owner)) if body else None
            return found if isinstance(found, Series) else self.about(owner, name)
        if body:
            return self.attempt(lambda: body(self, owner), owner)
        if isinstance(owner, Frame | Groups) and name not in _OF_ANY_FRAME:
            return self.subscript(owner, name)
        return self.unknown([owner.of if isinstance(owner, Accessor) else owner])

    def subscript(self, owner: Meaning, key: Meaning) -> Meaning:
        if owner == Library("numpy.c_"):
            return self.attempt(lambda: column_stack(self, key), key)
        if isinstance(owner, Opaque):
            if owner.fits or not isinstance(key, str | list | Series):
                return self.about(owner, "[]")
            owner = self.frame(owner)
        subject = owner.of if isinstance(owner, Accessor) else owner
        if not isinstance(subject, Rows):
            return self.attempt(
                lambda: indexing.subscript(self, owner, key), None, *_opaque([key]), fits_in(owner)
            )
        return self.attempt(lambda: indexing.subscript(self, owner, key), subject, key)

    def operate(self, sign: type, left: Meaning, right: Meaning) -> Meaning:
        def work() -> Meaning:
            if sign in (ast.Is, ast.IsNot):
                require(
                    right is None and not isinstance(left, Opaque) and not getattr(left, "is_cell", False)
                )
                return (left is None) == (sign is ast.Is)
            is_list = self.in_query and isinstance(right, list | tuple) and sign in (ast.Eq, ast.NotEq)
            if sign in (ast.In, ast.NotIn) or is_list:
                found = columns.contains(self, left, right)
                return found if sign in (ast.In, ast.Eq) else self.unary(ast.Not(), found)
            if sign is ast.Div and isinstance(left, str) and isinstance(right, str):  # as paths are joined
                return plain.limited(f"{left}/{right}")
            sides = (
                (_as_dtype(each) for each in (left, right)) if sign in (ast.Eq, ast.NotEq) else (left, right)
            )
            return operators.operate(sign, self, *sides)

        return self.attempt(work, left, right)

    def unary(self, sign: ast.unaryop, value: Meaning) -> Meaning:
        if isinstance(sign, ast.USub | ast.UAdd):
            require(isinstance(value, int | float | Symbolic | Names))
            return operators.operate(ast.Mult, self, value, -1 if isinstance(sign, ast.USub) else 1)
        if isinstance(value, Rows):
            return operators.elementwise(self, operators.negated, value)
        if isinstance(sign, ast.Not):
            return not self.truth(value)
        require(isinstance(value, Names) and all(isinstance(each, bool) for each in value))
        return Names(not each for each in value)

    def truth(self, value: Meaning) -> bool:
        require(isinstance(value := self.constant(value), str | int | float | list | tuple | dict | None))
        return bool(value)

    def either(self, is_or: bool, operands: Sequence[ast.expr]) -> Meaning:
        value = self.evaluate(operands[0])
        for operand in operands[1:]:
            if isinstance(value, Series):
                value = self.operate(ast.BitOr if is_or else ast.BitAnd, value, self.evaluate(operand))
            elif self.truth(value) != is_or:
                value = self.evaluate(operand)
        return value

    def conditional(self, test: Meaning, yes: ast.expr, no: ast.expr) -> Meaning:
        if isinstance(test, Series):
            return self.attempt(
                lambda: operators.chosen(self, test, self.evaluate(yes), self.evaluate(no)), test
            )
        try:
            return self.evaluate(yes if self.truth(test) else no)
        except FAULTS as error:
            return self.unknown([self.evaluate(yes), self.evaluate(no)], error)


def _opaque(values: Sequence[Meaning]) -> list[Any]:
    return [value for value in values if isinstance(value, Opaque)]


def _as_dtype(value: Meaning) -> Meaning:
    """As in ``x.dtype == object``. Such a test of a column that it names otherwise is not followed."""
    if isinstance(value, Library):
        require((name := conversions.type_name(value)) in ("object", "float64", "int64", "bool"))
        return name
    return value
