"""Standard errors: classical ones with the variance inflation factor, and each robust kind."""

import math

import numpy as np

from lmcheck.core.design import CLASSICAL, Covariance
from lmcheck.explanations.steps import matrix, step
from lmcheck.explanations.straight_line import StraightLine
from lmcheck.explanations.subject import MOST_MATRIX, MOST_WORKED, Outline, Steps, Subject, meaning, untested
from lmcheck.writing.blocks import table
from lmcheck.writing.numerals import brief, numeral
from lmcheck.writing.prose import maths

_SHORTCUT = maths(r"\hat\sigma / \sqrt{S_{jj}}")
_COLUMN_MEAN = r"\bar x_j"
_CLASSICAL = maths(r"\hat\sigma \sqrt{C_{jj}}")
_LAGGED = maths(r"A_l = \sum_i u_i u_{i-l}^{\top}")
_HETEROSKEDASTIC = {
    "HC0": r"\sum_i u_i u_i^{\top}",
    "HC1": r"\frac{n}{n - k} \times \sum_i u_i u_i^{\top}",
    "HC2": r"\sum_i \frac{u_i u_i^{\top}}{1 - h_i}",
    "HC3": r"\sum_i \frac{u_i u_i^{\top}}{(1 - h_i)^2}",
}


def std_error(subject: Subject) -> Outline:
    statistics, covariance = subject.statistics, subject.statistics.covariance
    title, essential = "Standard errors", None
    if not covariance.robust:
        steps, reading = _classical(subject)
        essential = len(steps)
        if statistics.df_counted == statistics.df_residual and not StraightLine.of(subject):
            inflation, lesson = _inflation(subject)
            steps, reading = steps + inflation, reading + lesson
    else:
        title += f", {covariance.description}"
        steps, reading = (
            _fixed(subject, covariance) if covariance.kind == "fixed scale" else _robust(subject, covariance)
        )
    if subject.tested:
        j = subject.example if subject.example in subject.tested else subject.tested[0]
        reading.insert(
            0,
            f"Over repeated samples like this one, the estimate for {subject.name(j)} would typically miss "
            f"its coefficient by about {brief(statistics.std_error[j])}. That is sampling noise only: it "
            "takes no account of a missing predictor or a wrong form of model.",
        )
    if len(subject.tested) < len(subject.columns):
        reading = [*(reading if subject.tested else []), untested(statistics)]
    result, value = subject.listed("std_error"), subject.picked("std_error")
    return Outline(title, meaning("std_error"), steps, result, value, reading, essential=essential)


def _diagonal(subject: Subject) -> str:
    return (
        f"{subject.symbol('unscaled_variance')} is the diagonal entry "
        f"{maths(f'[({subject.xtx})^{{-1}}]_{{jj}}')}"
    )


def _classical(subject: Subject) -> tuple[Steps, list[str]]:
    statistics = subject.statistics
    variance = (
        "an error variance in inverse proportion to its weight"
        if subject.weighted
        else "the same error variance"
    )
    reading = [f"The formula assumes that the rows are independent and that each has {variance}."]
    if line := StraightLine.of(subject):
        return line.std_errors(), reading
    if statistics.df_counted != statistics.df_residual:
        lead = (
            f"This fit's own count {maths('d')} takes the place of the residual df, and {_diagonal(subject)}:"
        )
        expression = "sqrt(residual_ss / d * unscaled_variance)"
        return subject.work_each("std_error", lead, expression, d=("d", statistics.df_counted)), reading
    lead = f"Here {subject.symbol('sigma')} is the residual standard error, and {_diagonal(subject)}:"
    return subject.work_each("std_error", lead), reading


def _inflation(subject: Subject) -> tuple[Steps, list[str]]:
    """The classical errors again, from the variance inflation factors."""
    statistics = subject.statistics
    slopes = [j for j in subject.tested if math.isfinite(statistics.variance_inflation[j])]
    if not slopes:
        return [], []
    about, squares = "about 0, as there is no intercept", "x_{ij}^2"
    if statistics.intercept:
        about, squares = f"about its mean {maths(_COLUMN_MEAN)}", rf"(x_{{ij}} - {_COLUMN_MEAN})^2"
    lead = f"To see what makes one large, take the column's sum of squares {about}:"
    steps: Steps = [step(lead, subject.symbol("column_ss").latex, rf"\sum_i {subject.w}{squares}")]
    steps += subject.work_each("variance_inflation", "Its variance inflation factor is:", columns=slopes)
    j = max(slopes, key=lambda column: statistics.variance_inflation[column])
    bridge = "sigma / sqrt(column_ss) * sqrt(variance_inflation)"
    lead = (
        "So a standard error grows with the noise, shrinks with the column's spread, and grows with its "
        "overlap with the other columns:"
    )
    steps += subject.work_each("std_error", lead, bridge, [j])
    inflation = statistics.variance_inflation[j]
    shortcut = f"The shortcut {_SHORTCUT} is right only when the factor is 1"
    unrelated = "uncorrelated with" if statistics.intercept else "orthogonal to"
    here = "Here it is, to three decimals."
    if inflation >= 1.0005:
        here = (
            f"For {subject.name(j)} the factor is {brief(inflation)}"
            f"{', the largest here' if len(slopes) > 1 else ''}, so its standard error is "
            f"{brief(math.sqrt(inflation))} times what the shortcut gives."
        )
    return steps, [f"{shortcut}, that is, for a column {unrelated} the others. {here}"]


def _fixed(subject: Subject, covariance: Covariance) -> tuple[Steps, list[str]]:
    scale = (r"\sigma^2", float(covariance.scale))
    lead = f"The error variance {maths(scale[0])} is given, not estimated, and {_diagonal(subject)}:"
    steps = subject.work_each("std_error", lead, "sqrt(scale * unscaled_variance)", scale=scale)
    reading = f"These are right only if the error variance really is {brief(covariance.scale)}."
    if subject.statistics.df_residual:
        reading += f" The residuals would put it at {brief(subject.statistics.residual_ms)}."
    return steps, [reading]


def _robust(subject: Subject, covariance: Covariance) -> tuple[Steps, list[str]]:
    statistics, kept = subject.statistics, subject.statistics.estimable
    lead = f"Row {maths('i')} of {maths('X')}, written {maths('x_i')}, pulls on the estimates by its score:"
    steps: Steps = [step(lead, "u_i", f"{subject.w}e_i x_i")]
    if observations := covariance.adjustment.observations:
        lead = f"The weights are frequencies: a row stands for that many, each scoring {maths('e_i x_i')}."
        steps = [step(lead, "n", str(observations))]
    if covariance.kind in ("HC2", "HC3"):
        leverage = rf"{subject.w}x_i^{{\top}}({subject.xtx})^{{-1}}x_i"
        if subject.absorbed:
            lead = f"Its leverage, of which the absorbed effects alone give {maths('h_{0i}')}, is:"
            steps.append(step(lead, "h_i", f"h_{{0i}} + {leverage}"))
        else:
            steps.append(step("Its leverage is:", "h_i", leverage))
    middle, allows = _meat(covariance)
    if covariance.corrected or covariance.kind == "HC1":
        lead = "The small-sample factor counts these parameters:"
        steps.append(step(lead, "k", str(statistics.parameters_counted)))
    steps += middle
    lead = (
        f"The covariance of the estimates is a sandwich, with {maths(f'C = ({subject.xtx})^{{-1}}')} outside:"
    )
    estimable = statistics.covariance_matrix[np.ix_(kept, kept)] if len(kept) <= MOST_MATRIX else None
    shown = [matrix(estimable)] if estimable is not None and np.isfinite(estimable).all() else []
    steps.append(step(lead, r"\hat V", r"C\,M\,C", *shown))
    variances = (r"\hat V_{jj}", statistics.covariance_matrix.diagonal())
    steps += subject.work_each(
        "std_error", "Each standard error is the root of a diagonal entry:", "sqrt(v)", v=variances
    )
    if subject.tested and len(subject.columns) <= MOST_WORKED:
        classical = statistics.under(covariance=CLASSICAL).std_error
        rows = (
            [subject.name(j), *(str(numeral(errors[j])) for errors in (statistics.std_error, classical))]
            for j in subject.tested
        )
        lead = f"Beside the classical ones, {_CLASSICAL}:"
        steps.append(table(lead, ["Term", "Robust", "Classical"], rows))
    return steps, [f"{allows} The estimates themselves are those of least squares, unchanged."]


def _meat(covariance: Covariance) -> tuple[Steps, str]:
    """The middle of the sandwich, and what it allows for."""
    if covariance.kind == "cluster":
        adjustment = covariance.adjustment
        factor = r"\frac{G}{G - 1} \times " if adjustment.clusters != "none" else ""
        factor = factor + rf"\frac{{{adjustment.numerator}}}{{n - k}} \times " if covariance.corrected else ""
        lead = (
            f"Add the scores within each of the {maths('G')} clusters, to get a total {maths('U_g')}. "
            "The products of the totals measure how far the clusters scatter:"
        )
        steps: Steps = [step(lead, "M", rf"{factor}\sum_g U_g U_g^{{\top}}")]
        if len(covariance.groups) == 2:
            own = "the least" if adjustment.clusters == "fewest" else "its own"
            lead = (
                "Do that for each way of clustering, and once more for the cells in which they cross, "
                f"each with {own} {maths('G')}. The cells would otherwise count twice:"
            )
            steps.append(step(lead, "M", "M_1 + M_2 - M_{12}"))
        return steps, (
            "These errors allow for unequal variances and for any correlation within a cluster, but assume "
            "that rows which share no cluster are independent. With few clusters they tend to be too small."
        )
    if covariance.kind == "HAC":
        lead = (
            f"With {_LAGGED} for rows {maths('l')} apart, add the products of "
            f"the scores up to {maths(f'L = {covariance.lags}')} rows apart, with weights that fall to 0:"
        )
        total = r"A_0 + \sum_{1 \le l \le L} \left(1 - \frac{l}{L + 1}\right)(A_l + A_l^{\top})"
        total = rf"\frac{{n}}{{n - k}} \times \left[{total}\right]" if covariance.corrected else total
        return [step(lead, "M", total)], (
            "These errors allow for unequal variances and for correlation between nearby rows. They assume "
            "that the rows are in time order and evenly spaced, and that the series is long."
        )
    lead = "The products of the scores measure how far the rows scatter"
    if covariance.kind in ("HC2", "HC3"):
        lead += (
            f". A row of high leverage {maths('h_i')} draws the fit to itself, so its product is scaled up"
        )
    factor = r"\frac{n}{n - k} \times " if covariance.corrected and covariance.kind in ("HC2", "HC3") else ""
    return [step(f"{lead}:", "M", factor + _HETEROSKEDASTIC[covariance.kind])], (
        "These errors allow each row its own error variance, but still assume that the rows are independent. "
        "They rest on a large sample, and can be too small in a small one."
    )
