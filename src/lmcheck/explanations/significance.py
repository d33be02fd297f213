"""The test of each coefficient: t or z, its p-value, the stars and the interval."""

from decimal import Decimal

import numpy as np

from lmcheck.core.r_constants import STARS
from lmcheck.explanations.subject import MOST_WORKED, Outline, Steps, Subject, meaning, untested
from lmcheck.rtext.tables import significance_code
from lmcheck.writing.blocks import table
from lmcheck.writing.numerals import Number, brief, numeral
from lmcheck.writing.prose import maths

_R_FLOOR = 2.220446049250313e-16


def _without_tests(subject: Subject, title: str, what: str, statistic: str) -> Outline:
    formula = subject.work_each(statistic, "", columns=[])
    return Outline(title, what, formula, "Undefined.", None, [untested(subject.statistics)])


def _example(subject: Subject) -> int:
    return subject.example if subject.example in subject.tested else subject.tested[0]


def _gaps(subject: Subject) -> list[str]:
    return [untested(subject.statistics)] if len(subject.tested) < len(subject.columns) else []


def t_value(subject: Subject) -> Outline:
    title, what = f"{subject.letter} values", meaning("t_value")
    if not subject.tested:
        return _without_tests(subject, title, what, "t_value")
    j = _example(subject)
    t = subject.statistics.t_value[j]
    reading = (
        f"The estimate for {subject.name(j)} is {brief(abs(t))} standard errors "
        f"{'below' if t < 0 else 'above'} 0. That measures how clearly the data separate the coefficient "
        "from 0, not how large or important it is: with enough rows, a tiny coefficient has a large "
        f"{maths(subject.letter)}."
    )
    steps = subject.work_each("t_value", "")
    return Outline(
        title, what, steps, subject.listed("t_value"), subject.picked("t_value"), [reading, *_gaps(subject)]
    )


def degrees_of_tests(subject: Subject) -> Steps:
    """The df of the tests, where they are not the residual df."""
    statistics = subject.statistics
    if statistics.df_inference == statistics.df_residual:
        return []
    which = " (of the way that has fewer)" if len(statistics.covariance.groups) == 2 else ""
    lead = f"The independent pieces of evidence are the {maths('G')} clusters{which}, not the rows:"
    return [subject.work("df_inference", lead, "clusters - 1", clusters=("G", statistics.df_inference + 1))]


def p_value(subject: Subject) -> Outline:
    title, letter = "p-values", maths(subject.letter)
    what = (
        f"If a coefficient were 0, the chance of a {letter} at least as far from 0 as the one observed, in "
        "either direction. It is an area: that of the two tails of the distribution."
    )
    if not subject.tested:
        return _without_tests(subject, title, what, "p_value")
    steps = [] if subject.normal else degrees_of_tests(subject)
    law = (
        f"the standard normal {maths('Z')}"
        if subject.normal
        else f"Student's {maths('T')} on {subject.stated('df_inference')} degrees of freedom"
    )
    exact = "approximately " if subject.robust or subject.normal else ""
    lead = f"If the coefficient is 0, {letter} is {exact}distributed as {law}. Take one tail, and double it:"
    steps += subject.work_each("p_value", lead)
    j = _example(subject)
    others = ", with the other terms in the model" if subject.statistics.rank > 1 else ""
    reading = [
        f"If the coefficient of {subject.name(j)} were 0{others}, a {letter} as far out as "
        f"{brief(subject.statistics.t_value[j])} would have probability "
        f"{brief(subject.value('p_value', j))}. That is not the probability that the coefficient is 0, nor "
        f"the height of the density curve at {letter}. A large p-value does not show that a coefficient is "
        "0: see its interval."
    ]
    if not subject.robust:
        reading[0] += " In a small sample, p-values also need errors that are close to normal."
    least = min(subject.tested, key=lambda column: -abs(subject.statistics.t_value[column]))
    reading += far_tail(subject.value("p_value", least), f" for {subject.name(least)}", "<2e-16")
    return Outline(
        title, what, steps, subject.listed("p_value"), subject.picked("p_value"), reading + _gaps(subject)
    )


def far_tail(p: Number, whose: str, printed: str) -> list[str]:
    """What to know about a p-value that is below the precision of a double."""
    if not p < _R_FLOOR:
        return []
    note = (
        f"R prints the p-value{whose} as a bound such as {printed}. That is a rule of display: the value is "
        f"{numeral(p)}. Computing it as 1 - cdf would give 0 or noise, because the cdf is within rounding "
        "of 1 and the subtraction cancels every digit. Ask for the upper tail itself."
    )
    if isinstance(p, Decimal):
        note += " This one is at or past the limit of a double, so it comes from the logarithm of the tail."
    return [
        f"{note} So far out in a tail, the digits depend heavily on the model's assumptions: read it as "
        "very small."
    ]


def stars(subject: Subject) -> Outline:
    title = "Significance stars"
    legend = ", ".join(f"{code} up to {limit}" for limit, code in STARS[:-1])
    what = (
        f"A code for the size of each p-value: {legend}, a dot up to {STARS[-1][0]}, and nothing above that."
    )
    if not subject.tested:
        return Outline(title, what, [], "None.", None, [untested(subject.statistics)])
    limits = [limit for limit, _ in STARS]
    codes, rows = [], []
    for j in subject.columns:
        p = subject.statistics.p_value[j]
        codes.append(significance_code(p))
        if j in subject.tested:
            low = max((limit for limit in limits if limit < p), default=None)
            high = next((limit for limit in limits if p <= limit), None)
            band = f"p > {low}" if high is None else f"{f'{low} < ' if low else ''}p \\le {high}"
            rows.append(
                [subject.name(j), str(numeral(subject.value("p_value", j))), maths(band), codes[-1] or "none"]
            )
    result = "; ".join(f"{row[0]} {row[-1]}" for row in rows)
    return Outline(
        title,
        what,
        [table("", ["Term", maths("p"), "Range", "Code"], rows, "lrll")],
        result if len(rows) <= MOST_WORKED else "The last column of the table.",
        codes[0] if len(subject.chosen) == 1 else np.array(codes),
        [
            "The stars add nothing to the p-values, and say nothing of size or importance. The limits are "
            "conventions: 0.049 and 0.051 are nearly the same evidence. Of many coefficients that are all 0, "
            "about 1 in 20 gets a star by chance."
        ],
    )


def interval(subject: Subject) -> Outline:
    statistics = subject.statistics
    title = "95% confidence intervals"
    what = "The values of each coefficient that a two-sided test at the 5% level would not reject."
    if not subject.tested:
        return Outline(title, what, [], "Undefined.", None, [untested(statistics)])
    steps = [] if subject.normal else degrees_of_tests(subject)
    lead = "The critical value leaves 0.025 of the distribution in the upper tail, and as much in the lower:"
    steps.append(subject.work("t_critical", lead))
    steps += subject.work_each("conf_low", "Go that many standard errors down from each estimate:")
    steps += subject.work_each("conf_high", "And as many up:")
    low, high, j = statistics.conf_low, statistics.conf_high, _example(subject)
    result = "; ".join(f"{subject.name(k)} {numeral(low[k])} to {numeral(high[k])}" for k in subject.tested)
    zero = (
        "includes 0, as its p-value is at least"
        if low[j] <= 0 <= high[j]
        else "leaves out 0, as its p-value is below"
    )
    reading = (
        f"The data are compatible with a coefficient of {subject.name(j)} from {brief(low[j])} to "
        f"{brief(high[j])}. The interval {zero} 0.05. The 95% belongs to the method: of intervals made this "
        "way from repeated samples, 95% cover the true coefficient. It is not the chance that this one "
        "does, nor a range for the response of a new row."
    )
    return Outline(
        title,
        what,
        steps,
        result if len(subject.columns) <= MOST_WORKED else "The last column of each table.",
        np.array([subject.picked("conf_low"), subject.picked("conf_high")]).T,
        [reading, *_gaps(subject)],
    )
