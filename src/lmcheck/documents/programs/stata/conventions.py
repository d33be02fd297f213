"""How Stata defines what it prints of a least-squares fit, by the Methods and formulas of each command."""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from lmcheck.claims.claim import FROM_COVARIANCE, Claim, Stated
from lmcheck.claims.claimed import Approximation, Case
from lmcheck.claims.refit import Refit
from lmcheck.core.design import CLASSICAL, USUAL, Adjustment, Covariance
from lmcheck.documents.outputs.definitions import (
    CRITERIA_OF_COEFFICIENTS,
    WALD_F,
    Definition,
    Meaning,
    either,
    of_statistics,
)
from lmcheck.documents.outputs.numbers import Written, half
from lmcheck.documents.outputs.output import Output, Printed
from lmcheck.documents.outputs.program import Program
from lmcheck.documents.outputs.rounding import Rounding
from lmcheck.documents.outputs.standard_errors import Errors
from lmcheck.manual import Statistics, panels, reported
from lmcheck.manual.conditioning import EPSILON, overlap

_PERFECT = 1e-14  # the share of variance that the rounding of single precision leaves
_CANCELLED = 1e-14  # the share of the total sum of squares that a few dozen roundings can reach
_ROUNDED = 2e-8  # a third of the rounding of one value to single precision
_SWEPT = 1e-6  # what may be left of a tolerance of 1e-8 on the change in an iteration
_KNOWN_ERRORS = ("", "robust", "cluster", "hc2", "hc3")
_SCALED = ("sigma", "model_ss", "residual_ss", "total_ss", "model_ms", "residual_ms", "total_ms")


def _with_mean_weight_one(statistic: str) -> Meaning:
    power = 0.5 if statistic == "sigma" else 1
    return Meaning(
        statistic, of_statistics(lambda s: getattr(s, statistic) / reported.mean_weight(s) ** power)
    )


class _Rounding(Rounding):
    """Stata finds one sum of squares as the difference of two, so a small one has the error of the total."""

    def __init__(self, pairs: Sequence[tuple[Printed, Written]]) -> None:
        super().__init__(pairs)
        totals = (number.value for each, number in pairs if each.role == "total_ss")
        self.noise = _CANCELLED * max(filter(math.isfinite, totals), default=0.0)

    def amount(self, printed: Printed, number: Written) -> Stated:
        if printed.role in ("model_ss", "model_ms"):
            return number.within(half(number.place) + self.noise)
        return number.within(half(number.place))


STATA = Program(
    meanings={
        **WALD_F,
        **CRITERIA_OF_COEFFICIENTS,
        **{name: _with_mean_weight_one(name) for name in _SCALED},
    },
    rounding=_Rounding,
    robust=("HC1",),
    adjustments=(USUAL,),
)


def errors_of(
    output: Output, verb: str, typed: str, clusters: Sequence[str], statistic: str | None
) -> Errors:
    """``typed`` and ``clusters`` are from the command, if it is known. The output has the last word."""
    text = output.text
    said = re.search(
        r"Bootstrap|Jackknife|Newey.West|Robust(?: HC[23])?|robust to heterosk|Driscoll|BRR|HAC", text
    )
    words = said[0] if said else typed
    if statistic == "z" or re.search("Bootstrap|Jackknife|Driscoll|BRR|HAC|degrees of freedom adj", text):
        return Errors((), words or None)
    if lags := output.first("LAGS"):
        return Errors((Covariance("HAC", lags=int(lags), corrected=True),), words)
    named = re.search("(?:HC|hc)([23])", f"{text} {typed}")
    robust = Covariance("HC1" if not named else "HC2" if named[1] == "2" else "HC3")
    by = tuple((output.first("CLUSTERS") or "").split() or output.said["CLUSTERED"] or clusters)
    adjustments = _adjustments(output, verb)
    if len(by) > 2 or (by and named) or verb == "newey" or typed not in _KNOWN_ERRORS:
        return Errors((), words or None)
    if by:
        return Errors(
            tuple(Covariance("cluster", by=by, corrected=True, adjustment=a) for a in adjustments), words
        )
    return Errors(
        tuple(replace(robust if words else CLASSICAL, adjustment=each) for each in adjustments), words or None
    )


def _adjustments(output: Output, verb: str) -> Sequence[Adjustment]:
    """``areg`` counts every effect. ``xtreg`` and ``reghdfe`` leave out those that are nested in clusters."""
    if verb == "xtreg":
        return (Adjustment("unnested"),)
    if verb != "reghdfe":
        return (USUAL,)
    unnested = Adjustment("unnested", clusters="fewest")
    if (effects := _total(output, "n_effects")) is None:
        return unnested, unnested._replace(nominal=True)
    slopes = sum(term != "_cons" for term in output.terms)
    return unnested._replace(parameters=slopes + max(effects, 1)), unnested


def _total(output: Output, role: str, labels: Sequence[str] | None = None) -> int | None:
    cells = [n.cell for n in output.numbers if n.role == role and (labels is None or n.label in labels)]
    counts = [cell.replace(",", "") for cell in cells]
    return sum(map(int, counts)) if counts and all(re.fullmatch(r"\d{1,12}", c) for c in counts) else None


def of_reghdfe(output: Output) -> Program:
    """Its root MSE and adjusted R² count the effects as its table does, with the nested ones in full."""
    effects, nested = _total(output, "n_effects"), _total(output, "n_levels", output.said["NESTED"]) or 0
    if effects is None:
        return STATA

    def variance(s: Statistics) -> float:
        df = s.n - len(s.estimable) - effects - nested
        return s.residual_ss / df if df > 0 else math.nan

    def meaning(name: str, of_variance: Callable[[Statistics, float], float]) -> Meaning:
        usual, own = (lambda s: of_variance(s, s.sigma**2)), (lambda s: of_variance(s, variance(s)))
        return Meaning(name, choices=[of_statistics(usual), of_statistics(own)])

    meanings = {
        "sigma": meaning("sigma", lambda s, v: math.sqrt(v / reported.mean_weight(s))),
        "adj_r_squared": meaning("adj_r_squared", lambda s, v: 1 - v / s.total_ms),
    }
    return STATA._replace(meanings={**STATA.meanings, **meanings})


def absorbed_count(role: str, place: int, stated: Stated) -> Definition:
    """The levels of an absorbed factor, how many are redundant, or how many are left.

    Before version 6, reghdfe counted the constant with the first factor that is not nested in clusters.
    """

    def count(refit: Refit, *, older: bool) -> int | None:
        statistics, factors = refit.statistics, refit.design.absorbed
        if place >= len(factors) or statistics.rows is None:
            return None
        size = factors[place].size
        if role == "n_levels":
            return size
        redundant = panels.redundant_levels(statistics, statistics.rows)
        is_first = all(
            count == factor.size for count, factor in zip(redundant[:place], factors, strict=False)
        )
        own = 0 if older and is_first and redundant[place] == 1 < size else redundant[place]
        return own if role == "n_redundant" else size - own

    return either(stated, [lambda refit: count(refit, older=False), lambda refit: count(refit, older=True)])


def size_of_way(place: int) -> Definition:
    def count(refit: Refit) -> int | None:
        ways = refit.statistics.covariance.groups
        return len(np.unique(ways[place])) if place < len(ways) else None

    return count


def _lost_digits(case: Case) -> str | None:
    """Why Stata's last digits may be wrong, if its arithmetic can account for all that differs."""
    statistics = case.statistics
    collinearity = float(overlap(statistics).max(initial=1.0))
    # The normal equations square the collinearity, and a sandwich multiplies by their inverse twice.
    bound = EPSILON * math.sqrt(statistics.n) * collinearity ** (4 if statistics.covariance.robust else 2)
    why = "Stata solves the normal equations in doubles, which loses digits on columns as collinear as these."
    if len(case.refit.design.absorbed) > 1 and bound < _SWEPT:
        bound, why = (
            _SWEPT,
            "Stata removes several sets of effects by iteration, and stops short of every digit.",
        )
    if bound < _ROUNDED:
        bound, why = (
            _ROUNDED,
            "Stata's own rounding, as of a variable to single precision, can move a last digit.",
        )
    checks = case.judge(case.claimed, case.positions, case.refit, min(bound, ARITHMETIC.rtol))
    return None if any(check.status == "disagrees" for check in checks) else why


ARITHMETIC = Approximation(1e-4, _lost_digits)


def if_withheld(claim: Claim) -> Claim:
    """Stata prints a dot for every error and test of a perfect fit."""
    if not (claim.statistic in FROM_COVARIANCE and claim.stated and all(s.text == "." for s in claim.stated)):
        return claim

    def withheld(refit: Refit) -> Any:
        value = claim.definition(refit) if claim.definition else getattr(refit.statistics, claim.statistic)
        is_perfect = 1 - refit.statistics.r_squared < _PERFECT
        return np.full(np.shape(value), np.nan).tolist() if is_perfect and value is not None else value

    return claim._replace(definition=withheld)
