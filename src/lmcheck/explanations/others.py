"""Statistics outside R's summary: the parts that it is built from, diagnostics, and any new entry."""

import numpy as np

from lmcheck.core.text import capitalised, counted
from lmcheck.explanations.overall import residual_ss, single, total_ss
from lmcheck.explanations.residuals import residual_of
from lmcheck.explanations.steps import matrix, step
from lmcheck.explanations.subject import MOST_MATRIX, Outline, Steps, Subject, meaning
from lmcheck.manual import CATALOGUE
from lmcheck.writing.blocks import table
from lmcheck.writing.numerals import numeral
from lmcheck.writing.prose import name

_MOMENTS = r"m_k = \frac{1}{n} \sum (e_i - \bar e)^k"
_NORMALITY = (
    "A small p-value says that the residuals are not normal. In a large sample that is found for harmless "
    "departures, and in a small one serious ones are missed: look at a quantile plot."
)
_LOGARITHM = "It holds a p-value of any size. Divide it by 2.302585 for the power of ten."
_WITHIN = "It gives the predictors no credit for what fixed effects explain."
_LIMIT = "The 95% belongs to the method over repeated samples, not to this one interval."
_SQUARES = (
    "It is in the squared units of the response and grows with the number of rows, so it says little alone."
)

# The LaTeX of what comes straight from the data (W stands for any weight), and what each one tells.
_NOTES = {
    "n": ("", "Rows with a missing value, outside the subset or of weight 0 are not counted."),
    "rank": ("", "It is less than the number of columns when some are aliased."),
    "df_model": ("", "It counts coefficients, not terms: a factor has one for each level but its reference."),
    "df_inference": ("", "The fewer there are, the heavier the tails of t and the wider the intervals."),
    "parameters_counted": ("", "Programs differ over it when fixed effects are absorbed."),
    "within_ss": ("", _SQUARES),
    "within_r_squared": ("", _WITHIN),
    "adj_within_r_squared": ("", _WITHIN),
    "total_ss": ("", _SQUARES),
    "residual_ss": ("", _SQUARES),
    "model_ss": ("", _SQUARES),
    "residual_ms": ("", "Its root is the residual standard error, which is in the units of the response."),
    "r_squared_penalty": ("", "It is large when there are many coefficients for the number of rows."),
    "r_squared_with_intercept": ("", "It compares with the mean, whether or not the model has an intercept."),
    "log_weights": (
        r"\sum \ln w_i",
        "It enters the log-likelihood, and is the same for any model of these rows.",
    ),
    "t_critical": ("", "It tends to the normal distribution's 1.96 as the degrees of freedom grow."),
    "conf_low": ("", _LIMIT),
    "conf_high": ("", _LIMIT),
    "log_p_value": ("", _LOGARITHM),
    "log_f_p_value": ("", _LOGARITHM),
    "wald_statistic": ("", "It is F times the number of coefficients under test."),
    "unscaled_variance": (
        r"[(X^{\top}WX)^{-1}]_{jj}",
        "It depends on the predictors alone, not on the response.",
    ),
    "column_length": (r"\sqrt{\sum Wx_{ij}^2}", "It changes with the column's units."),
    "response_length": (r"\sqrt{\sum Wy_i^2}", "It changes with the response's units."),
    "column_ss": (r"\sum W(x_{ij} - \bar x_j)^2", "The more a column varies, the better its slope is known."),
    "variance_inflation": (
        "",
        "It is 1 for a column that is unrelated to the others. A high value widens the interval, but "
        "biases nothing.",
    ),
    "condition_number": (
        r"\frac{d_{\max}}{d_{\min}}",
        "It changes with the columns' units, so a high value may mean poor scaling and not collinearity.",
    ),
    "skew": (
        r"\frac{m_3}{m_2^{3/2}}",
        "It is positive when the long tail is on the right. One outlier can dominate it.",
    ),
    "kurtosis": (
        r"\frac{m_4}{m_2^2}",
        "Above 3, the tails are heavier than normal. One outlier can dominate it.",
    ),
    "jarque_bera": ("", _NORMALITY),
    "jarque_bera_p_value": ("", _NORMALITY),
    "omnibus": ("Z_S^2 + Z_K^2", _NORMALITY),
    "omnibus_p_value": ("", _NORMALITY),
    "durbin_watson": (
        r"\frac{\sum (e_i - e_{i-1})^2}{\sum e_i^2}",
        "Below 2, neighbouring residuals are alike. It means something only if the order of the rows does.",
    ),
    "residuals": ("", "They are not the errors themselves: the fit makes them a little smaller on average."),
    "weighted_residuals": ("", "These, not the raw residuals, should show an even spread."),
    "fitted": (
        r"\sum_j x_{ij} \hat\beta_j",
        "Each estimates the mean response of rows with the same predictors.",
    ),
    "leverage": (
        r"Wx_i^{\top}(X^{\top}WX)^{-1}x_i",
        "It depends on the predictors alone. A row of high leverage could move the fit, but need not have.",
    ),
    "leverage_complement": (
        r"1 - Wx_i^{\top}(X^{\top}WX)^{-1}x_i",
        "Near 0, the fit passes through the row whatever its response is.",
    ),
    "standardised_residuals": ("", "With normal errors, about 1 in 20 lies beyond 2 either way."),
    "cooks_distance": ("", "A large value is a reason to check the row, not to delete it."),
    "covariance_matrix": ("", "The roots of its diagonal are the standard errors."),
}
_LEADS = {
    "condition_number": "From the largest and smallest singular values:",
    "omnibus": "The sum of the squares of skew and kurtosis, each transformed to a standard normal score:",
}


def other(subject: Subject, statistic: str) -> Outline:
    entry = CATALOGUE[statistic]
    definition, note = _NOTES.get(statistic, ("", ""))
    if statistic == "column_ss" and not subject.statistics.intercept:
        definition = r"\sum Wx_{ij}^2"
    definition = definition.replace(r"X^{\top}WX", "@").replace("W", subject.w).replace("@", subject.xtx)
    title, reading = capitalised(entry.label), [note] if note else []
    if entry.per == "row":
        steps, result = _per_row(subject, statistic, definition)
        return Outline(
            title, meaning(statistic), steps, result, getattr(subject.statistics, statistic), reading
        )
    if entry.per == "term":
        steps = (
            subject.work_each(statistic, "")
            if subject.can_work(statistic)
            else _per_term(subject, statistic, definition)
        )
        return Outline(
            title, meaning(statistic), steps, subject.listed(statistic), subject.picked(statistic), reading
        )
    if statistic == "covariance_matrix":
        kept = subject.statistics.estimable
        value = subject.statistics.covariance_matrix[np.ix_(kept, kept)]
        sides = [] if subject.robust else [rf"\hat\sigma^2 ({subject.xtx})^{{-1}}"]
        steps = [
            step("", entry.symbol, *(sides or [r"C\,M\,C"]), *[matrix(value)][: 0 < len(kept) <= MOST_MATRIX])
        ]
        return Outline(
            title, meaning(statistic), steps, f"A {len(kept):,} by {len(kept):,} matrix.", value, reading
        )
    if entry.per != "model":
        value = getattr(subject.statistics, statistic)
        steps = [step("", entry.symbol, matrix(value))] if len(value) <= MOST_MATRIX else []
        return Outline(title, meaning(statistic), steps, f"{counted(value.size, 'number')}.", value, reading)
    return single(subject, statistic, title, _per_model(subject, statistic, definition), reading)


def _per_model(subject: Subject, statistic: str, definition: str) -> Steps:
    if statistic in ("total_ss", "residual_ss"):
        return [total_ss(subject) if statistic == "total_ss" else residual_ss(subject)]
    if subject.can_work(statistic):
        return [subject.work(statistic)]
    if not definition:
        return [step("", subject.symbol(statistic).latex, numeral(subject.value(statistic)))]
    usual = "Of the weighted residuals:" if subject.weighted and "e_i" in definition else ""
    lead = _LEADS.get(statistic, usual)
    steps: Steps = [subject.define(statistic, lead, definition)]
    if statistic in ("skew", "kurtosis"):
        steps.insert(
            0,
            step(
                f"The central moments of the {'weighted ' if subject.weighted else ''}residuals are:",
                *_MOMENTS.split(" = "),
            ),
        )
    return steps


def _per_term(subject: Subject, statistic: str, definition: str) -> Steps:
    rows = ([subject.name(j), str(numeral(subject.value(statistic, j)))] for j in subject.columns)
    symbol = subject.symbol(statistic)
    values = table("", ["Term", str(symbol)], rows)
    return [step("", symbol.latex, definition), values] if definition else [values]


def _per_row(subject: Subject, statistic: str, definition: str) -> tuple[Steps, str]:
    """Worked for the row where it is largest in size."""
    values = getattr(subject.statistics, statistic)
    row = int(np.nan_to_num(np.abs(values), nan=-1).argmax())
    label, value = name(subject.design.rows[row]), numeral(values[row])
    lead = f"It is largest in size in row {label}:"
    if statistic in ("residuals", "weighted_residuals"):
        steps = residual_of(subject, row, lead)[: 1 if statistic == "residuals" else 2]
    elif subject.can_work(statistic) and not definition:
        steps = [subject.work(statistic, lead, row=row)]
    else:
        steps = [step(lead, CATALOGUE[statistic].symbol, *filter(None, [definition]), value)]
    return steps, f"One for each of the {len(values):,} rows; {value} in row {label}."
