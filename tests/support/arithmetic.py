"""Redo the arithmetic that an explanation shows, from its text and from its LaTeX, in mpmath."""

import re
from decimal import Decimal
from functools import cache

import mpmath
from mpmath import mpf

NUMBER = r"\d+\.?\d*(?:e[-+]\d+)?"


@cache
def _beta_tail(f, top, bottom):
    """P(F > f), by integrating the density of the matching beta variable on a log scale."""
    a, b, x = bottom / 2, top / 2, bottom / (bottom + top * f)
    if bottom < 1000:
        return mpmath.betainc(a, b, 0, x, regularized=True)
    area = mpmath.quad(
        lambda s: mpmath.exp(-s) * (1 - x * mpmath.exp(-s / a)) ** (b - 1), [0, 1, 10, 100, 1000]
    )
    return area * x**a / a / mpmath.beta(a, b)


@cache
def _t_quantile(tail, df):
    return mpmath.findroot(lambda t: _beta_tail(t * t, 1, df) / 2 - tail, (1.9, 13), solver="illinois")


_NAMES = {
    "mpf": mpf,
    "sqrt": mpmath.sqrt,
    "ln": mpmath.log,
    "exp": mpmath.exp,
    "pi": mpmath.pi,
    "T": lambda df, t: _beta_tail(t * t, 1, df) / 2,
    "F": lambda top, bottom, f: _beta_tail(f, top, bottom),
    "Z": lambda z: mpmath.ncdf(-z),
    "t": _t_quantile,
    "z": lambda tail: mpmath.sqrt(2) * mpmath.erfinv(1 - 2 * tail),
}
_CALLS = {f"{name}(" for name in (*_NAMES, "abs")} | {"pi"}
_TEXT = [
    (rf"√({NUMBER})", r"sqrt(\1)"),
    ("√", "sqrt"),
    (r"\|(.*?)\|", r"abs(\1)"),
    (r"P\(([TF])\((.*?)\) > ", r"\1(\2, "),
    (r"P\(Z > ", "Z("),
    (";", ","),
    ("×", "*"),
    ("²", "**2"),
    ("π", "pi"),
]
_GROUP = r"\{((?:[^{}]|\{[^{}]*\})*)\}"


def from_latex(latex):
    """The same expression as an explanation's text would spell it."""
    text = re.sub(r" \\times 10\^\{(-?\d+)\}", lambda match: f"e{int(match[1]):+03d}", latex)
    text = re.sub(r"\\left|\\right|\\,", "", text)
    text = re.sub(r"([TFtz])_\{(.*?)\}", r"\1(\2)", text)
    while r"\frac" in text or r"\sqrt" in text:
        text = re.sub(rf"\\sqrt{_GROUP}", r"√(\1)", text)
        text = re.sub(rf"\\frac{_GROUP}{_GROUP}", r"((\1) / (\2))", text)
    return text.replace(r"\times", "×").replace(r"\pi", "π").replace("^2", "²").replace("\\", "")


@cache
def evaluate(text):
    """None if the text holds a symbol."""
    for pattern, replacement in _TEXT:
        text = re.sub(pattern, replacement, text)
    if not text.isascii() or set(re.findall(r"[A-Za-z_]\w*\(?", re.sub(NUMBER, "0", text))) - _CALLS:
        return None
    with mpmath.workdps(40):
        return eval(re.sub(NUMBER, r"mpf('\g<0>')", text), dict(_NAMES))


def rounds_to(value, shown):
    """Whether the value is within half a unit of the last digit shown. Seven are implied."""
    digits = Decimal(shown)
    place = min(digits.normalize().as_tuple().exponent, digits.adjusted() - 6)
    with mpmath.workdps(40):
        reach = mpf(10) ** place / 2 if digits else 0
        return abs(value - mpf(shown)) <= reach * (1 + mpf("1e-5")) + (0 if digits else mpf("1e-35"))


def calculations(step):
    """A step's (numbers put in, result), from its text and from its LaTeX; nothing if it has no sums."""
    sides = step.text.split(" = ")
    if len(sides) < 3 or "[" in step.text or not re.fullmatch(rf"-?{NUMBER}", sides[-1]):
        return []
    if not re.search("[0-9]", sides[-2]) or evaluate(sides[-2]) is None:
        return []
    return [tuple(sides[-2:]), tuple(map(from_latex, step.latex.split(" = ")[-2:]))]
