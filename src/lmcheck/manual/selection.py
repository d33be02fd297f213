"""Stepwise selection of terms, by R's rules, with every candidate solved from one set of cross-products."""

import math
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from lmcheck.core.design import CLASSICAL, Design
from lmcheck.manual.estimability import submodel
from lmcheck.manual.hypothesis import coefficients_test
from lmcheck.manual.statistics import Statistics
from lmcheck.manual.term_tests import containing_terms, selection_criterion, term_variables

Variables = frozenset[str]  # stand for a term, whichever way round its label is written

_TIE = 1e-7  # a step must lower the criterion by more
_MOST_MOVES = 20_000  # four for each column that a design can have


class Move(NamedTuple):
    sign: str  # "-" or "+", or "" for the start
    term: str
    df: int  # the coefficients lost or gained
    residual_ss: float  # after it
    criterion: float


class Rules(NamedTuple):
    direction: str  # "backward", "forward" or "both"
    criterion: str  # "AIC" or "BIC"
    keep: Collection[Variables]


class SelectedTerms(NamedTuple):
    criterion: str
    moves: Sequence[Move]  # from the start
    terms: Sequence[str]  # that are left


class _Candidate(NamedTuple):
    statistics: Statistics
    terms: dict[str, list[int]]  # by their labels in the largest model


@dataclass(frozen=True, eq=False)
class StepwiseSearch:
    """Among the terms of ``design``, the largest model that may be reached."""

    design: Design
    statistics: Statistics
    rules: Rules
    # Only where a factor stands in for the intercept or a margin: as terms come and go it may pass that job
    # on, so the columns of a smaller model are not among these. It gives the model of any terms.
    refit: Callable[[Sequence[str]], tuple[Design, Statistics]] | None

    def select(self, start: Collection[Variables]) -> SelectedTerms:
        present = [term for term, own in self._variables.items() if own in start]
        model = self._model(present)
        moves = [self._move("", "", 0, model.statistics.residual_ss, model.statistics.rank)]
        while (move := self._best(model, moves[-1].criterion)) is not None:
            present = [term for term in present if term != move.term]
            if move.sign == "+":
                present.append(move.term)
            model = self._model(present)
            moves.append(self._move(*move[:3], model.statistics.residual_ss, model.statistics.rank))
            if moves[-1].criterion > moves[-2].criterion + _TIE or len(moves) > _MOST_MOVES:
                break
        return SelectedTerms(self.rules.criterion, moves, present)

    @cached_property
    def _terms(self) -> dict[str, list[int]]:
        return self.design.terms

    @cached_property
    def _variables(self) -> dict[str, Variables]:
        return term_variables(self.design)

    @cached_property
    def _containing(self) -> dict[str, list[str]]:
        return containing_terms(self.design)

    def _model(self, present: Sequence[str]) -> _Candidate:
        """The criterion is classical, whatever the covariance."""
        if self.refit is None:
            terms = {term: self._terms[term] for term in present}
            absent = [j for term, columns in self._terms.items() if term not in terms for j in columns]
            return _Candidate(submodel(self.statistics.under(covariance=CLASSICAL), absent), terms)
        design, statistics = self.refit(present)
        columns = dict(zip(term_variables(design).values(), design.terms.values(), strict=True))
        terms = {term: columns.get(self._variables[term], []) for term in present}
        return _Candidate(statistics.under(covariance=CLASSICAL), terms)

    def _best(self, model: _Candidate, criterion: float) -> Move | None:
        """The move that lowers the criterion most. A term that adds nothing, being aliased, goes first."""
        drops = list(self._drops(model)) if self.rules.direction != "forward" else []
        if idle := [drop for drop in drops if not drop.df]:
            return idle[-1]
        adds = list(self._adds(model)) if self.rules.direction != "backward" else []
        best = min(drops + adds, key=lambda move: move.criterion, default=None)
        return best if best and best.criterion < criterion - _TIE else None

    def _move(self, sign: str, term: str, df: int, residual_ss: float, rank: int) -> Move:
        penalty = 2.0 if self.rules.criterion == "AIC" else math.log(self.statistics.n)
        criterion = selection_criterion(residual_ss, rank, len(self.design.response), penalty)
        return Move(sign, term, df, residual_ss, criterion)

    def _drops(self, model: _Candidate) -> Iterator[Move]:
        statistics, terms = model
        for term in sorted(terms, key=lambda term: len(self._variables[term])):
            kept = self._variables[term] in self.rules.keep
            if not kept and terms.keys().isdisjoint(self._containing[term]):
                df, gain, *_ = coefficients_test(statistics, terms[term])
                yield self._move("-", term, df, statistics.residual_ss + gain, statistics.rank - df)

    def _adds(self, model: _Candidate) -> Iterator[Move]:
        absent = [term for term in self._terms if term not in model.terms]
        waiting = {above for term in absent for above in self._containing[term]}
        for term in (term for term in absent if term not in waiting):
            larger = self._model([*model.terms, term]).statistics
            if (df := larger.rank - model.statistics.rank) > 0:
                yield self._move("+", term, df, larger.residual_ss, larger.rank)


def may_recode(design: Design) -> bool:
    """Whether some factor has a column for every level, in place of the intercept or a margin."""
    parts = [part for column in design.columns for part in column.parts if part.variable.levels]
    coded = Counter(label for label, _ in {(part.variable.label, part.level) for part in parts})
    return any(
        part.coding == "indicator" or coded[part.variable.label] >= len(part.variable.levels)
        for part in parts
    )
