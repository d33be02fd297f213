"""patsy's formulas as R's. Each piece of Python in one becomes a column, named by its code."""

import ast
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from lmcheck.claims.term_names import in_r, in_r_syntax
from lmcheck.design.deparse import quote_name
from lmcheck.design.syntax import Argument, Name, Node, Numeral, Subscript, children
from lmcheck.documents.steps.python.indexing import set_column
from lmcheck.documents.steps.python.meanings import FAULTS, Frame, Series, require
from lmcheck.documents.steps.steps import call, within

if TYPE_CHECKING:
    from lmcheck.documents.steps.python.reader import Reader

_TOKEN = re.compile(r"""\*\*|"[^"]*"|'[^']*'|\d+\.?\d*[eE][-+]\d+|[\w.]+|\S|\s+""")
_OPERATORS = ("~", "+", "-", "*", "/", ":", "**", "|")
_KEPT = ("C", "bs", "i")  # which make several columns, and which R's formulas have too


def _pieces(formula: str) -> Iterator[tuple[str, bool]]:
    """Its operators and brackets, and the code between them, each with whether it is code."""
    code, depth = "", 0
    for token in _TOKEN.findall(formula):
        if not depth and (token in _OPERATORS or token == ")" or (token == "(" and not code.strip())):
            if code.strip():
                yield code.strip(), True
            yield token, False
            code = ""
        else:
            depth += (token in "([{") - (token in ")]}")
            code += token
    if code.strip():
        yield code.strip(), True


def translated(reader: "Reader", formula: str, frame: Frame) -> tuple[str, Frame]:
    """The formula, and the data with the columns that it now names."""
    result = replace(frame)

    def column(node: ast.expr) -> str:
        match node:
            case ast.Call(ast.Name("Q"), [ast.Constant(str(name))]):
                return quote_name(name)
            case ast.Name(name) if name in own or name not in reader.scope:
                return quote_name(name)
        name = in_r(ast.unparse(node)).replace("`", "")
        set_column(reader, result, name, reader.among_columns(node, frame))
        return quote_name(name)

    def spline(node: ast.Call) -> str:
        (x,) = (reader.among_columns(each, frame) for each in node.args)
        settings = {str(each.arg): reader.node(reader.evaluate(each.value)) for each in node.keywords}
        basis = within(frame.data, call("bs", reader.node(x, frame), **settings))
        width = len(getattr(reader.inspector.value(frame.data, basis), "suffixes", ()))
        names = [f"{ast.unparse(node)}[{place}]" for place in range(width)]
        for place, name in enumerate(names):
            set_column(reader, result, name, Series(data=frame.data, node=column_at(basis, place)))
        return f"({' + '.join(map(quote_name, names))})"

    def variable(code: str) -> str:
        if code.isdigit():
            return code
        node = reader.expression_in(code)
        if not (isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and node.func.id in _KEPT):
            return column(node)
        if node.func.id == "bs":
            return spline(node)
        first, *rest = node.args
        others = [in_r_syntax(ast.unparse(each)) for each in (*rest, *node.keywords)]

        return f"{node.func.id}({', '.join([column(first), *others])})"

    own = reader.columns(frame.data)
    texts = [variable(text) if is_code else text.replace("**", "^") for text, is_code in _pieces(formula)]
    return _in_patsys_order(reader, " ".join(texts), result), result


def column_at(matrix: Node, place: int) -> Node:
    return Subscript(matrix, "[", (Argument(None, None), Argument(None, Numeral(place + 1))))


def _in_patsys_order(reader: "Reader", formula: str, frame: Frame) -> str:
    """It groups terms by their numeric parts. Where it codes factors otherwise than R, this gives up."""
    from lmcheck.design.terms import expand

    def is_factor(node: Node) -> bool:
        if not isinstance(node, Name):
            return True
        with suppress(*FAULTS):
            kind = reader.inspector.value(frame.data, call("pd.dtype", node))
            return getattr(kind, "levels", ()) not in (("float64",), ("int64",))
        return False

    found = expand(formula, None)
    reader.n_read += 5 * len(found.terms)
    terms = {frozenset(member.node for member in term.members): term.label for term in found.terms}
    factors = set(filter(is_factor, frozenset().union(*terms)))
    has_margins = all(
        term - {each} in terms for term in terms if len(term & factors) > 1 for each in term & factors
    )
    is_plain = found.intercept or not any(len(children(each)) > 1 for each in factors)
    require(has_margins and is_plain, "patsy codes these factors otherwise than R")
    kinds = list(dict.fromkeys([frozenset[Node](), *(term - factors for term in terms)]))
    ordered = sorted(terms, key=lambda term: kinds.index(term - factors))
    return f"{found.labels[0]} ~ {' + '.join([str(int(found.intercept)), *map(terms.__getitem__, ordered)])}"
