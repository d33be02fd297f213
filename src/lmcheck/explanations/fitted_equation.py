"""The fitted model as an equation."""

from lmcheck.explanations.numerals import numeral
from lmcheck.explanations.prose import Math, Prose, name
from lmcheck.manual import Statistics
from lmcheck.model import Design

_DIGITS = 4


def equation(design: Design, statistics: Statistics) -> Prose:
    """``predicted y = 1.2 + 0.75 × x``. It breaks into lines at its spaces, as text does."""
    summands: list[str] = []
    for column, estimate in zip(design.columns, statistics.estimate.tolist(), strict=True):
        if estimate == estimate:
            size = numeral(abs(estimate), _DIGITS)
            sign = ("- " if estimate < 0 else "+ ") if summands else "-" * (estimate < 0)
            latex = ("{}" if summands else "") + sign + size.latex
            if column.name == "(Intercept)":
                summands.append(str(Math(sign + size.text, latex)))
            else:
                product = Math(f"{sign}{size.text} ×", latex + r" \times {}")
                summands.append(f"{product} {name(column.name)}")
    if design.offset is not None:
        summands.append("+ offset" if summands else "offset")
    return Prose(f"predicted {name(design.response_name)} = {' '.join(summands) or 0}")
