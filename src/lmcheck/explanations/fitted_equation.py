"""The fitted model as an equation."""

import math

import numpy as np

from lmcheck.core.design import INTERCEPT, Design
from lmcheck.manual import Statistics
from lmcheck.writing.numerals import DIGITS, MOST_DIGITS, numeral
from lmcheck.writing.prose import Math, Prose, name

_LEAST_DIGITS = 4


def _digits(statistics: Statistics) -> int:
    """Enough that rounding the coefficients moves the predictions by a small share of the residuals."""
    with np.errstate(over="ignore", invalid="ignore"):
        size = statistics.terms_length
    scatter = math.sqrt(max(statistics.residual_ss, 1e-8 * statistics.total_ss))
    if not (0 < scatter < math.inf and 0 < size < math.inf):
        return DIGITS
    return min(max(math.ceil(math.log10(size / scatter)) + 2, _LEAST_DIGITS), MOST_DIGITS)


def equation(design: Design, statistics: Statistics) -> Prose:
    """``predicted y = 1.2 + 0.75 × x``. It breaks into lines at its spaces, as text does."""
    digits = _digits(statistics)
    summands: list[str] = []
    for column, estimate in zip(design.columns, statistics.estimate.tolist(), strict=True):
        if estimate == estimate:
            size = numeral(abs(estimate), digits)
            minus, plus = ("- ", "+ ") if summands else ("-", "")
            sign = minus if estimate < 0 else plus
            latex = ("{}" if summands else "") + sign + size.latex
            if column.name == INTERCEPT:
                summands.append(str(Math(sign + size.text, latex)))
            else:
                product = Math(f"{sign}{size.text} ×", latex + r" \times {}")
                summands.append(f"{product} {name(column.name)}")
    summands += (f"+ the effect of {name(factor.label)}" for factor in design.absorbed)
    if design.offset is not None:
        summands.append("+ offset" if summands else "offset")
    return Prose(f"predicted {name(design.response_name)} = {' '.join(summands).removeprefix('+ ') or 0}")
