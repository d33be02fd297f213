"""The lines at the foot of R's summary: degrees of freedom, the residual standard error, R² and F."""

import math

import numpy as np

from lmcheck.core.text import plural
from lmcheck.explanations.significance import degrees_of_tests, far_tail
from lmcheck.explanations.steps import matrix, step
from lmcheck.explanations.subject import MOST_MATRIX, Outline, Steps, Subject, meaning, untested
from lmcheck.writing.blocks import Step
from lmcheck.writing.numerals import brief, numeral, percent
from lmcheck.writing.prose import maths, name

_MEAN = r"\bar y"
_NO_VARIATION = "The null model already fits the response exactly, so there is no error to remove."
_NO_F = "The model is the null model itself, so there is nothing to compare, and R prints no F."


def single(
    subject: Subject, statistic: str, title: str, steps: Steps, reading: list[str], what: str = ""
) -> Outline:
    """The outline of a statistic that is one number."""
    value = getattr(subject.statistics, statistic)
    return Outline(title, what or meaning(statistic), steps, subject.stated(statistic), value, reading)


def _null(subject: Subject) -> str:
    """What the null model predicts."""
    if not subject.statistics.intercept:
        return "0 for every row" if subject.design.offset is None else "the offset alone"
    mean = "weighted mean" if subject.weighted else "mean"
    return f"the {mean} of {subject.response} for every row"


def residual_ss(subject: Subject) -> Step:
    lead = f"Square the residuals{', weight them' if subject.weighted else ''} and add them up:"
    return subject.define("residual_ss", lead, rf"\sum {subject.w}e_i^2")


def total_ss(subject: Subject) -> Step:
    squares = r"(y_i - \bar y)^2" if subject.statistics.intercept else "y_i^2"
    mean = f", {maths(_MEAN)}" if subject.statistics.intercept else ""
    lead = f"The null model predicts {_null(subject)}{mean}. Its squared error"
    lead += ", with the response as it was, is:" if subject.absorbed else " is:"
    return subject.define("total_ss", lead, rf"\sum {subject.w}{squares}")


def df_residual(subject: Subject) -> Outline:
    design, statistics = subject.design, subject.statistics
    intercept = ", the intercept included" if statistics.intercept else ""
    if subject.absorbed:
        intercept = f", the free effects of {subject.absorbed} included"
    lead = (
        f"The fit has {subject.stated('n')} {plural('row', statistics.n)} and {subject.stated('rank')} "
        f"{plural('estimated coefficient', statistics.rank)}{intercept}:"
    )
    steps: Steps = [subject.work("df_residual", lead), *degrees_of_tests(subject)]
    reading = [
        "Each estimate ties the residuals by one equation, so only "
        f"{statistics.df_residual:,} of the {statistics.n:,} are free to vary. That counts rows, not "
        "information: rows that repeat or depend on one another are worth fewer."
        if statistics.df_residual
        else untested(statistics)
    ]
    omitted = {
        "rows deleted for missing values": design.n_missing,
        "rows outside the subset": design.n_excluded,
        "rows of weight 0": len(design.response) - statistics.n + design.n_weightless,
        "rows alone in an absorbed level": design.n_singletons,
        "aliased columns": int(statistics.aliased.sum()),
    }
    if counts := [f"{what} ({count:,})" for what, count in omitted.items() if count]:
        reading.append(f"Not counted: {'; '.join(counts)}.")
    return single(subject, "df_residual", "Degrees of freedom", steps, reading)


def sigma(subject: Subject) -> Outline:
    statistics = subject.statistics
    lead = (
        "The fit was chosen to make that small, so dividing by the number of rows would understate the "
        "variance. Divide by the residual degrees of freedom, and take the root:"
    )
    steps: Steps = [residual_ss(subject), subject.work("sigma", lead)]
    reading = [untested(statistics)]
    if statistics.sigma > 0:
        row = "A row of weight 1" if subject.weighted else "A row"
        scaled = (
            f" For a row of weight {maths('w')}, divide by the root of {maths('w')}."
            if subject.weighted
            else ""
        )
        reading = [
            f"{row} typically lies about {brief(statistics.sigma)} from the model's value, in the units of "
            f"{name(subject.design.response_name)}.{scaled} This is the scatter of single rows, not the "
            "uncertainty of an estimate: more rows would pin it down, but not shrink it."
        ]
        if subject.robust:
            reading.append("The standard errors of this fit do not use it.")
    row = ", for a row of weight 1" if subject.weighted else ""
    what = f"The estimated standard deviation of the errors{row}."
    return single(subject, "sigma", "Residual standard error", steps, reading, what)


def _about_zero(subject: Subject, what: str) -> list[str]:
    statistics = subject.statistics
    if statistics.intercept:
        return []
    return [
        f"This model has no intercept, so {what} compares it with predicting {_null(subject)}, not with the "
        "mean. That is easy to beat when the response is far from 0, so do not set it beside that of a model "
        "with an intercept."
    ]


def _within(subject: Subject) -> list[str]:
    if not subject.absorbed:
        return []
    return [
        f"That includes what the effects of {subject.absorbed} account for. Of what they leave, the columns "
        f"account for the within R², {brief(subject.statistics.within_r_squared)}."
    ]


def r_squared(subject: Subject) -> Outline:
    statistics = subject.statistics
    steps: Steps = [
        total_ss(subject),
        subject.define("residual_ss", "The model's own squared error is:", rf"\sum {subject.w}e_i^2"),
        subject.work("r_squared", "The share that the model removes is:"),
    ]
    reading = [_NO_VARIATION]
    if subject.varies:
        about = "its mean" if statistics.intercept else "0"
        variation = "weighted variation" if subject.weighted else "variation"
        reading = [
            f"The model accounts for {percent(statistics.r_squared)} of the "
            f"{variation} of {subject.response} about {about}, in these rows. "
            "That does not show that the model has the right form, that it will predict new rows as well, "
            "or that one thing brings about another.",
            "Adding a term never lowers R². Nor can it be negative on the rows that were fitted: least "
            "squares could have chosen the null model, so it does at least as well.",
            *_about_zero(subject, "R²"),
            *_within(subject),
            *([untested(statistics)] if subject.exact else []),
        ]
    return single(subject, "r_squared", "R²", steps, reading)


def adj_r_squared(subject: Subject) -> Outline:
    statistics = subject.statistics
    null_df = maths("n - 1" if statistics.intercept else "n")
    lead = (
        f"Divide each sum of squares in R² by its degrees of freedom: {null_df} for the null model, and "
        f"{subject.symbol('df_residual')} for this one:"
    )
    steps: Steps = [subject.work("adj_r_squared", lead)]
    reading = [untested(statistics) if subject.varies else _NO_VARIATION]
    if math.isfinite(statistics.adj_r_squared):
        if not subject.absorbed:
            lead = f"The null model lacks {subject.stated('df_model')} of the coefficients. Their penalty is:"
            steps.append(subject.work("r_squared_penalty", lead))
        sign = (
            "It is negative here: the terms remove less error than as many columns of noise would on average."
            if statistics.adj_r_squared < 0
            else "Unlike R², it can be negative."
        )
        reading = [
            "Even a column of noise raises R². The penalty takes back what noise would gain on average, so "
            f"adding one column raises adjusted R² only if its classical {maths('|t|')} is above 1. {sign} "
            "It does not correct for having tried many models.",
            *_about_zero(subject, "adjusted R²"),
        ]
    return single(subject, "adj_r_squared", "Adjusted R²", steps, reading)._replace(essential=1)


def _hypothesis(subject: Subject) -> str:
    if subject.absorbed:
        return f"every coefficient but the effects of {subject.absorbed}"
    return "every coefficient but the intercept" if subject.statistics.intercept else "every coefficient"


def _no_f(subject: Subject) -> list[str]:
    statistics = subject.statistics
    if statistics.df_model <= 0:
        return [_NO_F]
    return [] if math.isfinite(statistics.f_statistic) else [untested(statistics)]


def f_statistic(subject: Subject) -> Outline:
    statistics = subject.statistics
    title = "Wald F statistic" if subject.robust else "F statistic"
    what = f"A comparison of the model with the null model, in which {_hypothesis(subject)} is 0."
    lead = "The number of coefficients under test is:"
    count = (
        subject.work("df_model", lead) if not subject.absorbed else step(lead, "q", str(statistics.df_model))
    )
    steps: Steps = [count]
    if statistics.df_model > 0:
        steps += _wald(subject) if subject.robust else _classical_f(subject)
    f = brief(statistics.f_statistic)
    gain = f"Each coefficient removes on average {f} times the error that a column of noise would."
    if subject.robust:
        gain = f"The squared distance of the estimates from 0 is {f} per coefficient."
    reading = _no_f(subject) or [
        f"{gain} If the null model were true, F would be near 1. A large F says that the coefficients are "
        "not all 0. It does not say which are not, nor that the model fits well.",
        *(
            [f"With one coefficient under test, F is the square of its {maths(subject.letter)}."]
            if statistics.df_model == 1
            else []
        ),
        *_about_zero(subject, "F"),
    ]
    return single(subject, "f_statistic", title, steps, reading, what)


def _classical_f(subject: Subject) -> Steps:
    lead = "Divide the error removed per coefficient by the error left per residual degree of freedom:"
    counted, ratio = (
        subject.statistics.df_counted,
        "((within_ss - residual_ss) / df_model) / (residual_ss / d)",
    )
    if subject.absorbed or counted != subject.statistics.df_residual:
        symbol = subject.symbol("df_residual").latex
        if counted != subject.statistics.df_residual:
            symbol, lead = "d", f"{lead[:-1]}, of which this fit counts {maths('d')}:"
        null = "The absorbed effects alone leave:" if subject.absorbed else "The null model leaves:"
        squares = r"(y_i - \bar y)^2" if subject.statistics.intercept and not subject.absorbed else "y_i^2"
        within = subject.define("within_ss", null, rf"\sum {subject.w}{squares}")
        return [within, subject.work("f_statistic", lead, ratio, d=(symbol, counted))]
    return [
        total_ss(subject),
        subject.work(
            "model_ss", f"The full model leaves {subject.symbol('residual_ss')} of that, so it removes:"
        ),
        subject.work("f_statistic", lead),
    ]


def _wald(subject: Subject) -> Steps:
    statistics = subject.statistics
    columns = [j for j in statistics.estimable if j != statistics.intercept_column]
    lead = (
        f"The sums of squares give F only under classical errors. Let {maths('b')} be the estimates under "
        f"test and {maths('V')} their covariance, the one behind the standard errors"
    )
    steps: Steps = []
    if len(columns) <= MOST_MATRIX and math.isfinite(statistics.f_statistic):
        steps.append(step(f"{lead}:", "b", matrix(statistics.estimate[columns])))
        steps.append(step("", "V", matrix(statistics.covariance_matrix[np.ix_(columns, columns)])))
    lead = f"{'' if steps else lead + '. '}Their squared distance from 0 is:"
    wald = step(lead, r"\mathrm{Wald}", r"b^{\top}V^{-1}b", numeral(statistics.wald_statistic))
    return [*steps, wald, subject.work("f_statistic", "Per coefficient:", "wald_statistic / df_model")]


def f_p_value(subject: Subject) -> Outline:
    statistics = subject.statistics
    title = "p-value of F"
    what = f"If {_hypothesis(subject)} were 0, the chance of an F at least as large as the one observed."
    if reason := _no_f(subject):
        return Outline(title, what, [], "Undefined.", None, reason)
    follows = "approximately follows" if subject.robust else "follows"
    lead = (
        f"If the null model is true, F {follows} the F distribution on "
        f"{statistics.df_model:,} and {statistics.df_inference:,} degrees of freedom. Only a large F counts "
        "against it, so take the upper tail alone:"
    )
    steps: Steps = [*degrees_of_tests(subject), subject.work("f_p_value", lead)]
    p = subject.value("f_p_value")
    reading = [
        f"If the null model were true, an F of {brief(statistics.f_statistic)} or more would have "
        f"probability {brief(p)}. That is not the probability that the null model is true. It tests the "
        "terms together: with overlapping predictors it can be small when no single coefficient's p-value "
        "is.",
        *far_tail(p, "", "< 2.2e-16"),
    ]
    if not statistics.df_inference:
        reading = [untested(statistics)]
    return single(subject, "f_p_value", title, steps, reading, what)
