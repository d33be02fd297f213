"""The results on one screen, and the route by which the derivations reach them."""

import math

from lmcheck.core.text import counted
from lmcheck.explanations.effects import Effects
from lmcheck.explanations.subject import MOST_WORKED, Subject
from lmcheck.writing.blocks import Block, table
from lmcheck.writing.numerals import brief, percent
from lmcheck.writing.paper import sentence
from lmcheck.writing.prose import Prose

_ROUTE = (
    "Below, each number comes from those before it: the estimates, their residuals, the standard errors, "
    "the tests, and last the fit as a whole."
)


def overview(subject: Subject) -> list[Block]:
    blocks: list[Block] = []
    sentences = _fit(subject)
    if subject.columns:
        blocks.append(_coefficients(subject))
        j = subject.example
        effect = Effects(subject.design, subject.statistics).of(j)
        sentences.insert(0, sentence(effect.sentence(subject.statistics.estimate[j])))
    return [*blocks, Prose(" ".join([*sentences, _ROUTE]))]


def _coefficients(subject: Subject) -> Block:
    statistics, shown = subject.statistics, subject.columns[:MOST_WORKED]
    rows = []
    for j in shown:
        row = [subject.name(j), brief(statistics.estimate[j]), brief(statistics.std_error[j])]
        if j in subject.tested:
            limits = f"{brief(statistics.conf_low[j])} to {brief(statistics.conf_high[j])}"
            rows.append([*row, brief(statistics.t_value[j]), brief(subject.value("p_value", j), 3), limits])
        else:
            rows.append([*row, "", "", ""])
    lead = (
        "" if shown == subject.columns else f"The first {len(shown)} of {len(subject.columns):,} estimates:"
    )
    return table(lead, ["Term", "Estimate", "SE", subject.letter, "p", "95% interval"], rows)


def _fit(subject: Subject) -> list[str]:
    statistics = subject.statistics
    if subject.exact:
        return ["The model passes through every row."]
    sentences = [
        f"The residual standard error is {brief(statistics.sigma)}, on "
        f"{counted(statistics.df_residual, 'degree')} of freedom."
    ]
    if statistics.covariance.robust:
        sentences.insert(0, f"The standard errors are {statistics.covariance.description}.")
    if subject.varies and statistics.df_model > 0:
        test = ""
        if math.isfinite(statistics.f_statistic):
            f, p = brief(statistics.f_statistic), brief(subject.value("f_p_value"), 3)
            df = f"{statistics.df_model}, {statistics.df_inference}"
            test = f" For its terms together, F({df}) = {f}, p = {p}."
        variation = "weighted variation" if subject.weighted else "variation"
        about = "its mean" if statistics.intercept else "0"
        model = "The model, with its absorbed effects," if subject.absorbed else "The model"
        sentences.append(
            f"{model} accounts for {percent(statistics.r_squared)} of the {variation} "
            f"of {subject.response} about {about} (R²).{test}"
        )
    return sentences
