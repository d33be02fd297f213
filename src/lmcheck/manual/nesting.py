"""Which of several models are special cases of others, and the F tests between them."""

from collections.abc import Sequence
from typing import Generic, NamedTuple, Protocol, TypeVar

import numpy as np

from lmcheck.core.design import Design, Floats
from lmcheck.exact import Rows
from lmcheck.manual.statistics import FTest, Statistics


class Fitted(Protocol):
    @property
    def design(self) -> Design: ...
    @property
    def statistics(self) -> Statistics: ...


Model = TypeVar("Model", bound=Fitted)


class NestedTest(NamedTuple, Generic[Model]):
    smaller: Model
    larger: Model
    largest: Model  # whose residual variance the test uses
    test: FTest


def nested_tests(models: Sequence[Model]) -> list[NestedTest[Model]]:
    """Each model against those just inside it. For a chain of models, these are R's ``anova``."""
    ordered = sorted(models, key=lambda model: model.statistics.rank)
    nested = {(a, b) for a in ordered for b in ordered if _contains(b, a)}
    tests = []
    for larger in ordered:
        inside = [model for model in ordered if (model, larger) in nested]
        largest = [larger, *(model for model in ordered if (larger, model) in nested)][-1]
        for smaller in inside:
            if not any((smaller, between) in nested for between in inside):
                test = largest.statistics.compare(smaller.statistics, larger.statistics)
                tests.append(NestedTest(smaller, larger, largest, test))
    return tests


def same_response(first: Design, other: Design) -> bool:
    if not np.array_equal(first.response, other.response):
        return False
    weights = [1.0 if design.weights is None else design.weights for design in (first, other)]
    return bool(np.all(weights[0] == weights[1]))


def _contains(larger: Fitted, smaller: Fitted) -> bool:
    """Whether every fit that one model can give, the other can too: judged by the numbers, not the names."""
    big, small, s = larger.design, smaller.design, larger.statistics
    if smaller.statistics.rank >= s.rank or not same_response(big, small):
        return False
    known = {big.names[j]: big.matrix[:, j] for j in s.estimable}
    others: list[Floats] = [
        small.matrix[:, j]
        for j in smaller.statistics.estimable
        if not np.array_equal(small.matrix[:, j], known.get(small.names[j], ()))
    ]
    offsets = [np.zeros(len(big.response)) if d.offset is None else d.offset for d in (big, small)]
    if not np.array_equal(offsets[0], offsets[1]):
        others.append(offsets[0] - offsets[1])
    if not (others or small.absorbed):
        return True
    factors = tuple(factor.codes for factor in (*big.absorbed, *small.absorbed))
    joint = Rows(
        np.column_stack([big.matrix[:, s.estimable], *others]), big.response, big.weights, None, factors
    )
    return Statistics.of(joint, tol=s.tol).rank == s.rank
