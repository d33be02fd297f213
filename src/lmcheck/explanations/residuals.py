"""The residuals at the top of R's summary."""

import numpy as np

from lmcheck.core.text import counted
from lmcheck.explanations.arithmetic import Calculation, equals, shown
from lmcheck.explanations.steps import step, working
from lmcheck.explanations.straight_line import StraightLine
from lmcheck.explanations.subject import Outline, Steps, Subject, untested
from lmcheck.writing.blocks import Step, table
from lmcheck.writing.numerals import brief, numeral
from lmcheck.writing.prose import Math, Prose, maths, name

_LABELS = ("Min", "1Q", "Median", "3Q", "Max")
_MOST_LISTED = 12


def residual_of(subject: Subject, row: int, lead: str) -> Steps:
    """One row's residual, and its weighted residual if there are weights."""
    response = subject.design.response[row] - (
        0 if (offset := subject.design.offset) is None else offset[row]
    )
    observed = r"\mathrm{response}_i" if subject.absorbed else "y_i"
    steps: Steps = [subject.work("residuals", lead, "y - fitted", row, y=(observed, float(response)))]
    if (weights := subject.design.weights) is not None:
        lead = "Times the root of its weight, which puts all the rows on one scale:"
        steps.append(subject.work("weighted_residuals", lead, "sqrt(w) * residuals", row, w=("w_i", weights)))
    return steps


def _fitted(subject: Subject, row: int, lead: str) -> Steps:
    if line := StraightLine.of(subject):
        return line.fitted(row, lead)
    terms = r"\sum_j x_{ij} \hat\beta_j"
    if subject.absorbed:
        lead = f"{lead[:-1]}. The absorbed effects alone would fit it by {maths('a_i')}:"
        terms = f"a_i + {terms}"
    return [step(lead, r"\hat y_i", terms, numeral(subject.statistics.fitted[row]))]


def residual_quartiles(subject: Subject) -> Outline:
    statistics = subject.statistics
    residuals, quartiles = statistics.weighted_residuals, statistics.residual_quartiles
    kind = "weighted residual" if subject.weighted else "residual"
    lowest, count = int(residuals.argmin()), len(residuals)
    lead = f"Take row {name(subject.design.rows[lowest])}, which has the lowest {kind}:"
    steps = [*_fitted(subject, lowest, lead), *residual_of(subject, lowest, "")]
    essential = len(steps)
    if count <= _MOST_LISTED:
        order = np.argsort(residuals, kind="stable").tolist()
        rows = (
            [str(place), name(subject.design.rows[row]), str(numeral(residuals[row]))]
            for place, row in enumerate(order, start=1)
        )
        steps.append(table(f"All the {kind}s, sorted:", ["Position", "Row", kind.capitalize()], rows, "rlr"))
    formula = subject.formula("residual_quartiles")
    lead = (
        f"Sort the {counted(count, kind)}. The quantile for a share {maths('s')} is at position "
        f"{maths(f'k = 1 + s({count} - 1)')}. If {maths('k')} has a fraction {maths('g')}, go that far from "
        f"the residual below it, {subject.symbol('quartile_below')}, to the one above, "
        f"{subject.symbol('quartile_above')}:"
    )
    symbolic = formula.in_symbols({n: subject.symbol(n) for n in formula.inputs})
    steps.append(Step(Prose(lead), (subject.symbol("residual_quartiles"), equals(symbolic))))
    cases = [Calculation({n: subject.value(n, k) for n in formula.inputs}, quartiles[k]) for k in range(5)]
    for k, numbers in enumerate(shown(formula, cases)):
        lead = f"{_LABELS[k]}, at position {statistics.quartile_position[k]:.15g}"
        if statistics.quartile_fraction[k]:
            steps.append(working(lead, [Math.of(f"Q_{k}")], formula, numbers))
        else:
            steps.append(step(lead, f"Q_{k}", numeral(quartiles[k])))
    return Outline(
        f"{kind.capitalize()} quartiles",
        f"A residual is how far a row's {subject.response} lies above the model's value for that row. R sums "
        f"up the {kind}s by the least, the three quartiles and the greatest.",
        steps,
        "; ".join(f"{label} {numeral(value)}" for label, value in zip(_LABELS, quartiles, strict=True)),
        quartiles,
        _reading(subject, kind),
        essential=essential,
    )


def _reading(subject: Subject, kind: str) -> list[str]:
    statistics = subject.statistics
    if subject.exact:
        return [untested(statistics)]
    least, lower, median, upper, greatest = map(brief, statistics.residual_quartiles.tolist())
    reading = [
        f"The middle half of the {kind}s runs from {lower} to {upper}, and all lie between {least} and "
        f"{greatest}. Errors that are symmetric put the median near 0 (here it is {median}) and make the "
        "quartiles about equal in size. Five numbers cannot show a curve, a changing spread or dependence "
        "between rows: plot the residuals for those."
    ]
    if not statistics.intercept and not statistics.spans_constant:
        reading.append("Without an intercept, the residuals need not average 0.")
    if unweighted := len(statistics.residuals) - statistics.n:
        reading.append(f"As in R, each row of weight 0 (there are {unweighted:,}) counts as a residual of 0.")
    if statistics.df_residual <= 5:
        reading.append("With five or fewer residual degrees of freedom, R prints every residual instead.")
    return reading
