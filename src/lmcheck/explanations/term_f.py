"""The F test of a whole term, as a line of an ANOVA table has it."""

import math

import numpy as np

from lmcheck.core.text import listing
from lmcheck.explanations.code import literal, wrapped
from lmcheck.explanations.leaving_out import chosen_terms
from lmcheck.explanations.steps import by_hand, matrix, step
from lmcheck.explanations.subject import MOST_MATRIX, Outline, Steps, Subject, untested
from lmcheck.manual import FTest
from lmcheck.manual.hypothesis import Hypothesis
from lmcheck.manual.term_tests import containing_terms, term_tests, term_variables, type_3_hypothesis
from lmcheck.writing.blocks import table
from lmcheck.writing.numerals import brief, numeral
from lmcheck.writing.prose import maths, name

_MOST_WORKED = 3  # terms
_QUESTIONS = {
    1: "what a term adds to those before it in the formula",
    2: "what a term adds to all the others, leaving aside the interactions that contain it",
    3: "what a term adds to all the others, interactions included, with every factor coded to sum to zero",
}
_CAUTIONS = {
    1: "Unless the design is balanced, another order of terms gives another test.",
    2: "The test does not depend on the order of terms or on how factors are coded.",
    3: "It compares means in which every cell counts equally.",
}
_WALD = """\
def wald(L):
    b = L @ estimate
    return b @ np.linalg.solve(L @ covariance_matrix @ L.T, b)"""


def term_f(subject: Subject, type: int) -> Outline:
    statistics, terms = subject.statistics, chosen_terms(subject)
    title, what = f"Type {'I' * type} F of a term", f"A test of {_QUESTIONS[type]}."
    if not terms:
        return Outline(title, what, [], "None.", None, ["The intercept is no term: see its t test."], "")
    every = term_tests(subject.design, statistics, type)
    tests = {term: every[term] for term in terms}
    tested = [term for term, test in tests.items() if math.isfinite(test.f_statistic)]
    notes = []
    if idle := [name(term) for term, test in tests.items() if not test.df]:
        notes.append(
            f"There is no test of {listing(idle, last='or')}: the data cannot tell it from other terms."
        )
    if partial := [name(term) for term in tested if tests[term].df < len(subject.design.terms[term])]:
        notes.append(f"Some columns are aliased, so of {listing(partial)} only what is estimable is tested.")
    if type == 3 and (numeric := _numeric_partners(subject, tested)):
        notes.append(
            f"The terms that interact with {numeric} are tested where that is 0, so centre it first."
        )
    if len(tested) + len(idle) < len(tests):
        notes.append(untested(statistics))
    if not tested:
        return Outline(title, what, [], "Undefined.", None, notes, "")
    clearest = min(tested, key=lambda term: tests[term].p_value)
    steps: Steps = []
    for term in tested if len(tested) <= _MOST_WORKED else [clearest]:
        steps += _working(subject, term, tests[term], type)
    if len(tested) > 1:
        rows = ([name(t), str(tests[t].df), *(str(numeral(v)) for v in tests[t][-2:])] for t in tested)
        steps.append(table("For every term:", ["Term", "df", maths("F"), maths("p")], rows))
    test, values = tests[clearest], np.array([tests[term].f_statistic for term in tested])
    reading = (
        f"If {name(clearest)} added nothing, F would be near 1, and here it is {brief(test.f_statistic)}. F "
        "takes all of a term's columns together, and does not say which levels differ or by how much. "
        f"{_CAUTIONS[type]}"
    )
    result = "; ".join(
        f"for {name(term)}, {maths('F')} = {numeral(tests[term].f_statistic)}" for term in tested
    )
    if len(tested) > _MOST_WORKED:
        result = "The F column of the table."
    value = values.item() if len(values) == 1 else values
    code = _code(subject, {term: tests[term] for term in tested}, type)
    return Outline(title, what, steps, result, value, [reading, *notes], code)


def _numeric_partners(subject: Subject, terms: list[str]) -> str:
    """The numeric variables that one of these terms is multiplied by."""
    design = subject.design
    containing, variables = containing_terms(design), term_variables(design)
    partners = {v for term in terms for above in containing[term] for v in variables[above] - variables[term]}
    return listing(name(label) for label, v in design.variables.items() if label in partners and not v.levels)


def _set_aside(subject: Subject, term: str, type: int) -> list[str]:
    """The terms that are in neither of the two models."""
    if type == 1:
        order = list(subject.design.terms)
        return order[order.index(term) + 1 :]
    return containing_terms(subject.design)[term] if type == 2 else []


def _columns(subject: Subject, terms: list[str]) -> list[int]:
    columns = subject.design.terms
    return [j for term in terms for j in columns[term]]


def _working(subject: Subject, term: str, test: FTest, type: int) -> Steps:
    wald = subject.robust and type > 1
    df = subject.statistics.df_inference if wald else subject.statistics.df_residual
    steps = (_by_wald if wald else _by_squares)(subject, term, test, type)
    if test.p_value > 1e-290:
        lead = "Its p-value is the upper tail:"
        given = {"f": ("F", test.f_statistic), "q": ("q", test.df), "df": (r"\nu", df)}
        steps.append(by_hand(lead, "p", "f_upper(f, q, df)", test.p_value, **given))
    return steps


def _by_squares(subject: Subject, term: str, test: FTest, type: int) -> Steps:
    statistics, aside = subject.statistics, _set_aside(subject, term, type)
    larger = (statistics.without(_columns(subject, aside)) if aside else statistics).residual_ss
    model = f"The model without {listing(map(name, aside))}" if aside else "The whole model"
    coded = ", in sum-to-zero coding," if type == 3 else ""
    lead = (
        f"{model} leaves the residual sum of squares {maths('R_1')}. Taking out the columns of "
        f"{name(term)}{coded} raises it to {maths('R_0')}:"
    )
    sums = {"smaller": ("R_0", larger + test.sum_of_squares), "larger": ("R_1", larger)}
    ratio = {
        "ss": (r"\mathrm{SS}", test.sum_of_squares),
        "q": ("q", test.df),
        "rss": (r"\mathrm{RSS}", statistics.residual_ss),
        "df": (r"\nu", statistics.df_residual),
    }
    share = f"Share that among the term's {maths('q')} df, and divide by the whole model's residual variance:"
    return [
        by_hand(lead, r"\mathrm{SS}", "smaller - larger", test.sum_of_squares, **sums),
        by_hand(share, "F", "(ss / q) / (rss / df)", test.f_statistic, **ratio),
    ]


def _by_wald(subject: Subject, term: str, test: FTest, type: int) -> Steps:
    statistics, aside = subject.statistics, _set_aside(subject, term, type)
    lead = (
        f"Sums of squares give F only under classical errors. Let {maths('b')} be the estimates under "
        f"test for {name(term)}, and {maths('V')} their robust covariance"
    )
    if aside:
        lead += f", given that those of {listing(map(name, aside))} are 0"
    steps: Steps = []
    if not aside and test.df <= MOST_MATRIX and not statistics.aliased.any():
        hypothesis = _hypothesis(subject, term, type)
        covariance = hypothesis.matrix @ statistics.covariance_matrix @ hypothesis.matrix.T
        steps = [step(f"{lead}:", "b", matrix(hypothesis.estimate)), step("", "V", matrix(covariance))]
    lead = f"{'' if steps else lead + '. '}Their squared distance from 0 is:"
    wald = test.f_statistic * test.df
    given = {"wald": (r"\mathrm{Wald}", wald), "q": ("q", test.df)}
    return [
        *steps,
        step(lead, r"\mathrm{Wald}", r"b^{\top}V^{-1}b", numeral(wald)),
        by_hand(f"For each of the term's {maths('q')} df:", "F", "wald / q", test.f_statistic, **given),
    ]


def _hypothesis(subject: Subject, term: str, type: int) -> Hypothesis:
    if type == 3:
        return type_3_hypothesis(subject.design, subject.statistics, term)
    return Hypothesis.zero(subject.statistics, subject.design.terms[term])


def _code(subject: Subject, tests: dict[str, FTest], type: int) -> str:
    by_squares = type == 1 or (type == 2 and not subject.robust)
    if not by_squares and subject.statistics.aliased.any():
        return ""
    lines = ["F = []"] if by_squares else [_WALD, "F = []"]
    for term, test in tests.items():
        aside = _columns(subject, _set_aside(subject, term, type))
        lines.append(wrapped(f"own = {subject.design.terms[term]}"))
        if by_squares:
            lines.append(wrapped(f"aside = {aside}"))
            ratio = f"(rss_without(aside + own) - rss_without(aside)) / {test.df} / residual_ms"
        elif type == 2:
            lines.append(wrapped(f"aside = {aside}"))
            ratio = f"(wald(np.eye(rank)[aside + own]) - wald(np.eye(rank)[aside])) / {test.df}"
        elif weights := literal(_hypothesis(subject, term, type).matrix):
            lines[-1], ratio = f"L = {weights}", f"wald(L) / {test.df}"
        else:
            return ""
        lines.append(f"F.append({ratio})")
    return "\n".join([*lines, f"print({'F[0]' if len(tests) == 1 else 'np.array(F)'})"])
