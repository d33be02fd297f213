"""Marginal means, and the comparisons between them."""

import math

import numpy as np

from lmcheck.core.text import counted, listing
from lmcheck.explanations.code import literal
from lmcheck.explanations.margins import Margins
from lmcheck.explanations.steps import by_hand, step
from lmcheck.explanations.subject import MOST_WORKED, Outline, Steps, Subject, untested
from lmcheck.manual.comparisons import Comparisons
from lmcheck.manual.means import EstimatedRows, Means
from lmcheck.writing.blocks import table
from lmcheck.writing.numerals import brief, numeral
from lmcheck.writing.prose import Math, maths, name

WORKED_ADJUSTMENTS = ("tukey", "holm", "bonferroni", "none")
_MOST_PRODUCTS = 12
_MOST_ROWS = 60
_SE = r"\mathrm{SE}"
_NOT_ESTIMABLE = (
    "What needs a combination of levels that has no rows cannot be estimated, and is shown as undefined."
)
_ADJUSTED = {
    "tukey": "Tukey's method",
    "holm": "Holm's method",
    "bonferroni": "Bonferroni's method",
}


def _cell(subject: Subject, means: Means, row: int) -> str:
    return Margins(subject.design, subject.statistics).cell(means, row, (*means.factors, *means.by))


def _gaps(subject: Subject, estimates: EstimatedRows) -> list[str]:
    unknown = np.isnan(estimates.estimate)
    no_error = ~(estimates.std_error > 0) & ~unknown
    gaps = [_NOT_ESTIMABLE] if unknown.any() else []
    return [*gaps, untested(subject.statistics)] if no_error.any() else gaps


def _results(lead: str, labels: list[str], columns: dict[str, np.ndarray]) -> Steps:
    rows = ([label, *(str(numeral(c.item(i))) for c in columns.values())] for i, label in enumerate(labels))
    return [table(lead, ["", *columns], rows)]


def _first_rows(count: int, noun: str) -> tuple[range, str]:
    shown = min(count, _MOST_ROWS)
    return range(shown), f"For every {noun}:" if shown == count else f"For the first {shown} of {count:,}:"


def _setting(subject: Subject, means: Means) -> str:
    """Each column's average over the grid."""
    averaged = listing(map(name, means.averaged))
    held = listing(
        f"{name(n)} at {brief(v) if isinstance(v, float) else name(v)}" for n, v in means.held.items()
    )
    return (
        f"Let {maths('l_j')} be the value of column {maths('j')} at that level"
        f"{averaged and f', averaged with equal weights over the levels of {averaged}'}"
        f"{held and f', with {held}'}"
    )


def _sum_of_products(subject: Subject, means: Means, row: int, lead: str, left: str) -> Steps:
    """Nothing if it has too many terms to write."""
    hypothesis, statistics = means.hypothesis, subject.statistics
    weights = hypothesis.matrix[row]
    used = [j for j in statistics.estimable if weights[j]]
    given = {f"l{j}": ("", weights.item(j)) for j in used} | {
        f"b{j}": ("", statistics.estimate.item(j)) for j in used
    }
    terms = [f"l{j} * b{j}" for j in used]
    if offset := -hypothesis.values.item(row):
        given["offset"], terms = ("", offset), [*terms, "offset"]
    if not 0 < len(terms) <= _MOST_PRODUCTS:
        return [step(lead, left, numeral(hypothesis.estimate.item(row)))]
    return [by_hand(lead, left, " + ".join(terms), hypothesis.estimate.item(row), **given)]


def _code(subject: Subject, means: Means, ending: str) -> str:
    hypothesis = means.hypothesis
    weights, offsets = (
        literal(hypothesis.matrix[:, subject.statistics.estimable]),
        literal(-hypothesis.values),
    )
    shift = f" + {offsets}" if hypothesis.values.any() else ""
    return weights and f"L = {weights}\nmeans = L @ estimate{shift}\n{ending}"


def marginal_means(subject: Subject, means: Means) -> Outline:
    statistics, estimates = subject.statistics, means.estimates()
    title = "Marginal means"
    what = "The model's value for each level, with the other variables set alike for all of them."
    known = np.flatnonzero(np.isfinite(estimates.estimate)).tolist()
    if not known:
        return Outline(title, what, [], "Undefined.", None, [_NOT_ESTIMABLE])
    first, weights = known[0], means.hypothesis.matrix
    label = _cell(subject, means, first)
    steps: Steps = []
    lead = f"Take {label}. {_setting(subject, means)}"
    if len(used := [j for j in statistics.estimable if weights[first, j]]) <= _MOST_ROWS:
        rows = (
            [subject.name(j), str(numeral(weights[first, j])), str(numeral(statistics.estimate[j]))]
            for j in used
        )
        steps.append(
            table(f"{lead}. Those that are not 0 are:", ["Term", maths("l_j"), maths(r"\hat\beta_j")], rows)
        )
        lead = ""
    offset = r" + \mathrm{offset}" if subject.design.offset is not None else ""
    steps.append(step(f"{lead and f'{lead}. '}The mean is:", "m", rf"\sum l_j \hat\beta_j{offset}"))
    for row in known if len(known) <= MOST_WORKED else [first]:
        steps += _sum_of_products(subject, means, row, _cell(subject, means, row), "m")
    if estimates.std_error[first] > 0:
        steps += _uncertainty(subject, estimates, first, label)
    shown, lead = _first_rows(len(weights), "level")
    columns = {maths("m"): estimates.estimate, "SE": estimates.std_error}
    columns |= {"Lower": estimates.conf_low, "Upper": estimates.conf_high}
    steps += _results(lead, [_cell(subject, means, row) for row in shown], columns)
    reading = (
        "A group's plain mean also reflects its own mix of the other variables. Marginal means give every "
        "group the same mix, so in unbalanced data the two differ. They rest on the model's form. Two "
        "intervals can overlap although the means clearly differ: compare the means for that."
    )
    result = f"{numeral(estimates.estimate[first])} for {label}; the table has all {len(weights):,}."
    code = _code(subject, means, "print(means)")
    return Outline(
        title, what, steps, result, estimates.estimate, [reading, *_gaps(subject, estimates)], code
    )


def _uncertainty(subject: Subject, estimates: EstimatedRows, row: int, label: str) -> Steps:
    mean, error = estimates.estimate.item(row), estimates.std_error.item(row)
    lead = f"With {maths('V')} the covariance of the estimates, the variance of the mean for {label} is:"
    given = {
        "m": ("m", mean),
        "t": (subject.symbol("t_critical").latex, subject.statistics.t_critical),
        "se": (_SE, error),
    }
    return [
        step(lead, "v", r"l^{\top}V\,l", numeral(error**2)),
        by_hand("", _SE, "sqrt(v)", error, v=("v", error**2)),
        by_hand(
            "Its 95% interval runs from:",
            r"\mathrm{lower}",
            "m - t * se",
            estimates.conf_low.item(row),
            **given,
        ),
        by_hand("To:", r"\mathrm{upper}", "m + t * se", estimates.conf_high.item(row), **given),
    ]


def pairwise(subject: Subject, pairs: Comparisons) -> Outline:
    means, estimates = pairs.means, pairs.estimates
    title, what = "Comparisons", "The difference between two marginal means, and its test."
    if not len(tested := np.flatnonzero(estimates.std_error > 0)):
        return Outline(title, what, [], "Undefined.", None, _gaps(subject, estimates))
    row = int(tested[np.abs(estimates.t_value[tested]).argmax()])
    margins = Margins(subject.design, subject.statistics)

    def label(i: int) -> str:
        first, second = (margins.cell(means, end, means.factors) for end in (pairs.first[i], pairs.second[i]))
        within = f", within {margins.cell(means, pairs.first[i], means.by)}" if means.by else ""
        return f"{first} less {second}{within}"

    steps = _difference(subject, pairs, row, f"The clearest is {label(row)}. The two marginal means are:")
    family = next(group for group in means.groups() if pairs.first[row] in group)
    steps += _p_value(subject, pairs, row, tested[np.isin(pairs.first[tested], family)])
    shown, lead = _first_rows(len(pairs.first), "pair")
    columns = {maths("d"): estimates.estimate, "SE": estimates.std_error}
    columns |= {maths(subject.letter): estimates.t_value, maths("p"): estimates.p_value}
    steps += _results(lead, list(map(label, shown)), columns)
    reading = "These p-values are for one comparison each: of many, some will be small by chance."
    if pairs.adjust in _ADJUSTED:
        reading = (
            f"Of many comparisons, some look clear by chance. {_ADJUSTED[pairs.adjust]} keeps the chance of "
            "even one false finding in a family to the level of the test."
        )
    reading += " A pair that is not shown to differ may still differ."
    difference, p = numeral(estimates.estimate[row]), numeral(estimates.p_value[row])
    result = f"{label(row)}: {difference}, with {maths('p')} = {p}."
    ends = [literal(pairs.first), literal(pairs.second)]
    code = _code(
        subject, means, f"first = {ends[0]}\nsecond = {ends[1]}\nprint(means[first] - means[second])"
    )
    notes = [reading, *_gaps(subject, estimates)]
    return Outline(title, what, steps, result, estimates.estimate, notes, code if all(ends) else "")


def _difference(subject: Subject, pairs: Comparisons, row: int, lead: str) -> Steps:
    hypothesis, ends = pairs.means.hypothesis, [pairs.first[row], pairs.second[row]]
    difference, error = pairs.estimates.estimate.item(row), pairs.estimates.std_error.item(row)
    (m1, m2), (v1, v2) = hypothesis.estimate[ends].tolist(), (hypothesis.std_error[ends] ** 2).tolist()
    if math.isnan(m1 + m2 + v1 + v2):  # a difference can be estimable where its means are not
        lead = lead.replace("The two marginal means are:", f"With {maths('l')} its weights on the estimates:")
        steps: Steps = [
            step(lead, "d", r"\sum l_j \hat\beta_j", numeral(difference)),
            step("", _SE, r"\sqrt{l^{\top}V\,l}", numeral(error)),
        ]
    else:
        shared = (v1 + v2 - error**2) / 2
        shared = shared if abs(shared) > 1e-12 * (v1 + v2) else 0.0
        spread = {"v1": ("v_1", v1), "v2": ("v_2", v2), "c": ("c", shared)}
        both = f"They share estimates, so besides their variances they have a covariance {maths('c')}:"
        steps = [
            *_sum_of_products(subject, pairs.means, ends[0], lead, "m_1"),
            *_sum_of_products(subject, pairs.means, ends[1], "", "m_2"),
            by_hand("", "d", "m1 - m2", difference, m1=("m_1", m1), m2=("m_2", m2)),
            by_hand(both, _SE, "sqrt(v1 + v2 - 2 * c)", error, **spread),
        ]
    t = pairs.estimates.t_value.item(row)
    return [*steps, by_hand("", subject.letter, "d / se", t, d=("d", difference), se=(_SE, error))]


def _p_value(subject: Subject, pairs: Comparisons, row: int, family: np.ndarray) -> Steps:
    t, p = pairs.estimates.t_value.item(row), pairs.estimates.p_value.item(row)
    df = pairs.estimates.df if subject.normal else subject.statistics.df_inference
    given = {"t": (subject.letter, t), "df": (r"\infty" if subject.normal else r"\nu", df)}
    if p < 1e-290:
        return [
            step(
                "The p-value is below the range of a double:",
                "p",
                Math("0, rounded", r"0,\ \mathrm{rounded}"),
            )
        ]
    if pairs.adjust == "none":
        return [by_hand("Take both tails:", "p", "2 * t_upper(abs(t), df)", p, **given)]
    if pairs.adjust == "tukey":
        size, q = len(np.union1d(pairs.first[family], pairs.second[family])), math.sqrt(2) * abs(t)
        lead = (
            f"Tukey's method asks how often the range {maths('Q')} of {counted(size, 'mean')} with one true "
            "value, in units of a mean's standard error, would be as wide as:"
        )
        tail = Math.of(rf"P(Q({size}, {numeral(df).latex}) > q)")
        return [by_hand(lead, "q", "sqrt(2) * abs(t)", q, t=given["t"]), step("", "p", tail, numeral(p))]
    lead = f"The smallest p-value of a family is multiplied by its {maths('k')} comparisons, up to at most 1:"
    if p == 1:
        return [step(lead, "p", "1")]
    return [by_hand(lead, "p", "k * 2 * t_upper(abs(t), df)", p, k=("k", len(family)), **given)]
