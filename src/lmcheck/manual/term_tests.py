"""The F tests of whole terms: in turn, by Type II and Type III, and one model against another."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from lmcheck.core.design import INTERCEPT, Design
from lmcheck.manual.estimability import submodel
from lmcheck.manual.hypothesis import Hypothesis, coefficients_test
from lmcheck.manual.statistics import FTest, Statistics
from lmcheck.manual.sum_coding import SumCoding


class Deletion(NamedTuple):
    """The model without one term."""

    test: FTest
    residual_ss: float
    aic: float


class Deletions(NamedTuple):
    aic: float  # of the whole model
    terms: dict[str, Deletion]


def term_tests(design: Design, statistics: Statistics, type: int) -> dict[str, FTest]:
    """A test for each term. Its df count only what the data can estimate, and may be 0.

    Type I is always classical. With a robust covariance the others are Wald tests.
    """
    if type == 1:
        terms = design.terms
        return dict(zip(terms, statistics.sequential(list(terms.values())), strict=True))
    return _type_2(design, statistics) if type == 2 else _type_3(design, statistics)


def term_variables(design: Design) -> dict[str, frozenset[str]]:
    """The labels of each term's variables."""
    return {
        term: frozenset(part.variable.label for j in columns for part in design.columns[j].parts)
        for term, columns in design.terms.items()
    }


def containing_terms(design: Design) -> dict[str, list[str]]:
    """For each term, those that have all its variables and more: `a:b` for `a`."""
    variables = term_variables(design)
    products = {term: own for term, own in variables.items() if len(own) > 1}
    return {term: [t for t, theirs in products.items() if own < theirs] for term, own in variables.items()}


def _type_2(design: Design, statistics: Statistics) -> dict[str, FTest]:
    """What each term adds to all those that do not contain it."""
    terms, tests = design.terms, {}
    reduced: dict[tuple[int, ...], Statistics] = {}
    for term, containing in containing_terms(design).items():
        above = tuple(j for other in containing for j in terms[other])
        if statistics.covariance.robust:
            tests[term] = Hypothesis.zero(statistics, [*above, *terms[term]]).test(given=len(above))
            continue
        if above not in reduced:
            reduced[above] = submodel(statistics, above)
        tests[term] = coefficients_test(reduced[above], terms[term], errors_of=statistics)
    return tests


def _type_3(design: Design, statistics: Statistics) -> dict[str, FTest]:
    """Whether each term's coefficients would be 0, were every factor coded by sum-to-zero contrasts."""
    coding = SumCoding(design)
    return {
        term: coefficients_test(statistics, columns)
        if (matrix := coding.matrix(term)) is None
        else Hypothesis.of(statistics, matrix).test()
        for term, columns in coding.terms.items()
    }


def type_3_hypothesis(design: Design, statistics: Statistics, term: str = INTERCEPT) -> Hypothesis:
    """What the Type III test of a term asks of the model's own coefficients."""
    coding = SumCoding(design)
    matrix = coding.matrix(term)
    return (
        Hypothesis.zero(statistics, coding.terms[term])
        if matrix is None
        else Hypothesis.of(statistics, matrix)
    )


def selection_criterion(residual_ss: float, rank: int, n: int, penalty: float = 2.0) -> float:
    """The AIC of R's ``drop1`` and ``step``. It differs from the full one by a constant."""
    return n * (math.log(residual_ss / n) if residual_ss > 0 else -math.inf) + penalty * rank


def deletions(design: Design, statistics: Statistics) -> Deletions:
    """Leave out each term that no other contains. As in R, the AIC counts rows of weight 0 too."""
    found, terms = {}, design.terms
    for term in (term for term, containing in containing_terms(design).items() if not containing):
        test = coefficients_test(statistics, terms[term])
        residual_ss = statistics.residual_ss + test.sum_of_squares
        aic = selection_criterion(residual_ss, statistics.rank - test.df, len(design.response))
        found[term] = Deletion(test, residual_ss, aic)
    return Deletions(
        selection_criterion(statistics.residual_ss, statistics.rank, len(design.response)), found
    )


def model_tests(models: Sequence[Statistics]) -> list[FTest]:
    """Each model after the first against the one before it, on the residual variance of the largest."""
    largest = min(models, key=lambda model: model.df_residual)
    return [largest.compare(before, after) for before, after in pairwise(models)]
