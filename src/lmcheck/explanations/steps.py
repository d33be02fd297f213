"""Displayed equations, from LaTeX or from a formula and its numbers."""

from collections.abc import Sequence

from lmcheck.core.design import Floats
from lmcheck.explanations.arithmetic import Calculation, Shown, equals, shown, worked
from lmcheck.explanations.formulas import Formula
from lmcheck.writing.blocks import Step
from lmcheck.writing.numerals import numeral
from lmcheck.writing.prose import Math, Prose

_CANCELS = "(The terms cancel or overflow in any digits that can be shown: this is from exact arithmetic.)"


def step(lead: str, left: str, *sides: str | Math) -> Step:
    """An equation from the LaTeX of its sides."""
    rest = (equals(Math.of(side) if isinstance(side, str) else side) for side in sides)
    return Step(Prose(lead), (Math.of(left), *rest))


def matrix(values: Floats) -> Math:
    """A vector is a column."""
    cells = [[numeral(value) for value in row] for row in values.reshape(len(values), -1).tolist()]
    widths = [max(len(cell.text) for cell in column) for column in zip(*cells, strict=True)]
    lines = ("  ".join(cell.text.rjust(w) for cell, w in zip(row, widths, strict=True)) for row in cells)
    body = r" \\ ".join(" & ".join(cell.latex for cell in row) for row in cells)
    return Math("\n".join(f"[ {line} ]" for line in lines), rf"\begin{{bmatrix}} {body} \end{{bmatrix}}")


def working(lead: str, left: Sequence[Math], formula: Formula, numbers: Shown) -> Step:
    if not numbers.redoes and numbers.result.text not in ("undefined", "∞", "-∞"):
        lead = f"{lead} {_CANCELS}".lstrip()
    first, *rest = worked(formula, numbers)
    sides = rest if first == left[-1] else [first, *rest]
    return Step(Prose(lead), (*left, *sides))


def by_hand(lead: str, left: str, expression: str, result: float, **given: tuple[str, float]) -> Step:
    """An uncatalogued formula. ``given`` has each input's LaTeX, which may be empty, and its value."""
    formula = Formula.of(expression)
    (numbers,) = shown(formula, [Calculation({n: value for n, (_, value) in given.items()}, result)])
    symbols = {n: Math.of(latex) for n, (latex, _) in given.items() if latex}
    symbolic = [equals(formula.in_symbols(symbols))] if symbols else []
    return working(lead, [Math.of(left), *symbolic], formula, numbers)
