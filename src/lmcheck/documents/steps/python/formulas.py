"""patsy's formulas as R's. Each piece of Python in one becomes a column, named as patsy names it."""

import ast
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from lmcheck.claims.term_names import in_r_syntax
from lmcheck.design.deparse import quote_name
from lmcheck.documents.steps.python.indexing import set_column
from lmcheck.documents.steps.python.meanings import Frame, require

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
        name = ast.unparse(node)
        set_column(reader, result, name, reader.among_columns(node, frame))
        return quote_name(name)

    def variable(code: str) -> str:
        if code.isdigit():
            return code
        node = reader.expression_in(code)
        if not (isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and node.func.id in _KEPT):
            return column(node)
        first, *rest = node.args
        others = [in_r_syntax(ast.unparse(each)) for each in (*rest, *node.keywords)]
        require(node.func.id == "C" or isinstance(first, ast.Name))
        return f"{node.func.id}({', '.join([column(first), *others])})"

    own = reader.columns(frame.data)
    texts = [variable(text) if is_code else text.replace("**", "^") for text, is_code in _pieces(formula)]
    return " ".join(texts), result
