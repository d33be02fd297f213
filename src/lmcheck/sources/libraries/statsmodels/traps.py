"""Faults behind the design matrix, where both computations agree on a model that nobody meant."""

import ast
import datetime
import re
from collections.abc import Iterator
from numbers import Number
from typing import Any

import numpy as np
import pandas as pd
import patsy
from patsy.parse_formula import parse_formula

from lmcheck.claims.claimed import Case
from lmcheck.core.findings import Finding
from lmcheck.core.text import is_not, listing
from lmcheck.design import build_design
from lmcheck.errors import LmcheckError
from lmcheck.exact import Rows
from lmcheck.manual import Statistics
from lmcheck.sources.any_library.formulas import FittedFormula
from lmcheck.sources.libraries.statsmodels.expressions import column_behind, parse, step, value
from lmcheck.sources.libraries.statsmodels.results import Reading

_DIGITS = r"\d[\d,]*\.?\d*|\.\d+|\d{1,3}(?:[\s.'\u2019]\d{3})+(?:[.,]\d+)?"
_NUMBER = re.compile(rf"\s*[-+\u2212(]?[$€£]?\s?(?:{_DIGITS})(?:[eE][-+]?\d+)?\s*[%$€£)]?\s*")
_WHOLE = re.compile(r"\s*[-(]?\d+(?:\.0)?\)?\s*")
_REPEATED = re.compile(r"(?<![\w.])(\w[^\s*:+~]*)\s*[*:]\s*\1(?![\w.])")
_CODE = re.compile(r"0\d+")  # a leading zero marks an identifier
_DAY = r"\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/. ](?:\d\d?|[A-Za-z]{3,9})[-/. ]\d\d(?:\d\d)?"
_DATE = re.compile(rf"(?:{_DAY}|[A-Za-z]{{3,9}} \d\d?, \d{{4}})(?:[ T][\d:.]+(?:Z|[-+][\d:]+| ?[AP]M)?)?")
_FEW_LEVELS = 10  # whole numbers as text may well be meant as categories, up to this many
_FEW_DOSES = 5  # and so may any numbers, up to this many, with as many rows each


def traps(case: Case, reading: Reading) -> list[Finding]:
    formula = reading.formula
    if formula is None:
        return []
    findings = []
    for code in [reading.response_name, *formula.factors]:
        if not code.isidentifier() and (tree := parse(code)) is not None:
            findings += _arithmetic(case, reading, formula, code, tree)
        if code in formula.levels:
            findings += _column_type(case, reading, formula, code)
    return findings + list(_idle_powers(case, reading, formula))


def _as_meant(
    case: Case, reading: Reading, formula: FittedFormula, text: str, replaced: dict[str, Any] | None = None
) -> str:
    """A sentence with the R² of the formula read as R reads it, where lmcheck can fit that."""
    try:
        frame = pd.DataFrame(formula.frame).assign(**(replaced or {})).reset_index(drop=True)
        frame = frame.drop(index=formula.dropped)
        design = build_design(text, frame, weights=reading.weights)
        meant = Statistics.of(Rows.of(design), intercept=design.intercept, tol=1e-13)
    except (LmcheckError, KeyError, ValueError):  # such as a formula that calls the caller's functions
        return ""
    return f"As it was meant, the model has R² {is_not(meant.r_squared, case.claimed_value('r_squared'))}. "


def _arithmetic(
    case: Case, reading: Reading, formula: FittedFormula, code: str, tree: ast.expr
) -> list[Finding]:
    """XOR for a power, integers that wrap around, and functions that fall back to float16."""
    for node in reversed(list(ast.walk(tree))):
        if isinstance(node, ast.BinOp) and isinstance(node.op, ast.BitXor):
            if _is_logical(node.left, formula) and _is_logical(node.right, formula):
                continue
            spelled = code.replace(" ^ ", " ** ")
            text = formula.text if code.startswith("I(") else _rewritten(formula, code, f"I({spelled})")
            message = (
                f"In `{code}`, Python ran ^ as a bitwise XOR, not as a power. "
                f"{_as_meant(case, reading, formula, text)}"
                f"Write {spelled if node is not tree else f'I({spelled})'}, or fit with lmcheck.lm."
            )
            return [Finding("formula-trap", "error", message)]
        native = value(node, formula) if step(node) else None
        if not isinstance(native, np.ndarray) or not (
            native.dtype.kind in "iu" or native.dtype == np.float16
        ):
            continue
        right = np.asarray(value(node, formula, unbounded=True), float)
        wrong = ~np.isclose(native, right, rtol=1e-9, atol=0) & np.isfinite(right)
        if not wrong.any() or _comes_out_right(tree, formula):
            continue
        row = int(wrong.argmax())
        label = reading.row_labels[row] if len(wrong) == len(reading.y) else row
        overflow = native.dtype.kind in "iu"
        message = (
            f"In `{code}`, `{ast.unparse(node)}` {'overflowed' if overflow else 'was computed in'} "
            f"{native.dtype}: in row {label} it is {is_not(float(right[row]), float(native[row]))}. "
            f"{_as_meant(case, reading, formula, formula.text)}"
            "Convert the column with astype(float), or fit with lmcheck.lm."
        )
        return [Finding("formula-trap" if overflow else "low-precision", "error", message)]
    return []


def _comes_out_right(tree: ast.expr, formula: FittedFormula) -> bool:
    """As when the rows that overflow are not selected, or an unsigned difference wraps back."""
    native, right = value(tree, formula), value(tree, formula, unbounded=True)
    return (
        native is not None
        and right is not None
        and np.allclose(native, np.asarray(right, float), rtol=1e-9, atol=0)
    )


def _is_logical(node: ast.expr, formula: FittedFormula) -> bool:
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.BitAnd | ast.BitOr | ast.BitXor):
        return _is_logical(node.left, formula) and _is_logical(node.right, formula)
    if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Invert):
        return _is_logical(node.operand, formula)
    values = value(node, formula)
    return isinstance(node, ast.Compare) or bool(values is not None and np.isin(values, (0, 1)).all())


def _rewritten(formula: FittedFormula, code: str, replacement: str) -> str:
    """The formula with one factor replaced. patsy respaces a factor's code, so spaces may differ."""
    return re.sub(r"\s*".join(map(re.escape, code.split())), lambda _: replacement, formula.text)


def _idle_powers(case: Case, reading: Reading, formula: FittedFormula) -> Iterator[Finding]:
    """Outside I(), **, * and : cross terms, and a single term crossed with itself is that term."""
    text = formula.text if formula.is_patsy else formula.text.replace("^", "**")
    if "**" not in text and not _REPEATED.search(text):
        return
    try:
        nodes = [parse_formula(text)]
    except patsy.PatsyError:
        return
    for node in nodes:
        nodes += node.args
        if node.type not in ("**", "*", ":") or node.args[0].type != "PYTHON_EXPR":
            continue
        base, other = (argument.token and argument.token.extra for argument in node.args)
        if other == "1" or (node.type != "**" and other != base):
            continue
        power = other if node.type == "**" else 2
        meant = f"{text[: node.origin.start]}I({base}**{power}){text[node.origin.end :]}"
        message = (
            f"`{base}{node.type}{other}` crosses `{base}` with itself, which adds no term: it is not a "
            f"power. {_as_meant(case, reading, formula, meant) if text[node.origin.start] != '(' else ''}"
            f"Write I({base}**{power})."
        )
        yield Finding("formula-trap", "error", message)


def _column_type(case: Case, reading: Reading, formula: FittedFormula, code: str) -> list[Finding]:
    """A column that became a factor without being declared one, although it holds numbers or dates."""
    levels, source = formula.levels[code], column_behind(code, formula)
    label = code
    if source is None and (objects := _objects_in_arithmetic(code, formula)):
        label, source = objects[0], formula.variable(objects[0])
    if source is None or len(levels) < 3 or isinstance(getattr(source, "dtype", None), pd.CategoricalDtype):
        return []
    many = len(levels) > min(_FEW_LEVELS, len(reading.y) / 2)
    if all(_is_date(level, many) for level in levels):
        kind, remedy = "dates", "Convert them to days since a start, or fit with lmcheck.lm"
        if isinstance(levels[0], str):
            remedy = "Convert them with pd.to_datetime, and then to days since a start"
        meant = pd.to_datetime(pd.Series(np.asarray(source)).astype(str), errors="coerce", format="ISO8601")
    else:
        strays = [level for level in levels if not _is_number(level)]
        numbers = [level for level in levels if _is_number(level)]
        if len(numbers) < 3 or len(strays) > max(1, len(levels) // 4):
            return []
        if not many and all(isinstance(level, str) for level in numbers):
            doses = not strays and len(levels) <= min(_FEW_DOSES, len(reading.y) / _FEW_DOSES)
            if doses or all(map(_WHOLE.fullmatch, numbers)):
                return []
        kind = "numbers as text" if any(isinstance(level, str) for level in levels) else "numbers as objects"
        kind += f" (because of {listing(map(repr, strays), 3)})" if strays else ""
        remedy = "Convert it with pd.to_numeric" + (", after repairing those cells" if strays else "")
        unread = pd.to_numeric(pd.Series(numbers, dtype=object), errors="coerce").isna().to_numpy()
        if unread.any():
            remedy += f", once values like {numbers[unread.argmax()]!r} are plain decimals"
        meant = pd.to_numeric(pd.Series(np.asarray(source, object)), errors="coerce")
        meant = meant.mask(np.full(len(meant), unread.any()))  # some are numbers that would be lost
    name = getattr(source, "name", label)
    right = (
        _as_meant(case, reading, formula, formula.text, {name: meant.to_numpy()})
        if meant.notna().mean() > 0.7
        else ""
    )
    message = (
        f"`{label}` holds {kind}, so {'it' if label == code else f'`{code}`'} became a factor with one level "
        f"for each of its {len(levels):,} values. {right}{remedy}; if a factor is meant, write C({code})."
    )
    return [Finding("column-type", "error", message)]


def _objects_in_arithmetic(code: str, formula: FittedFormula) -> list[str]:
    """Arithmetic on a column of Python objects gives objects, which are taken for levels."""
    tree = parse(code)
    if tree is None or step(tree) is None or not isinstance(formula.levels[code][0], Number):
        return []
    return [name for name in formula.sources(code) if np.asarray(formula.variable(name)).dtype == object]


def _is_date(level: Any, many: bool) -> bool:
    if isinstance(level, str):
        return many and _DATE.fullmatch(level) is not None
    return isinstance(level, datetime.date | datetime.timedelta | np.datetime64 | np.timedelta64)


def _is_number(level: Any) -> bool:
    if isinstance(level, str):
        return _NUMBER.fullmatch(level) is not None and _CODE.fullmatch(level) is None
    return isinstance(level, Number) and not isinstance(level, bool)
