"""The estimates agree, and another covariance or other tests give the rest."""

import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import combinations, islice
from typing import NamedTuple

from lmcheck.claims.claim import TERM_TESTS
from lmcheck.claims.claimed import Case
from lmcheck.claims.refit import Refit
from lmcheck.core.design import CLASSICAL, COV_KWDS, Covariance, Floats
from lmcheck.core.findings import Check, Finding
from lmcheck.core.text import capitalised, quoted
from lmcheck.errors import InputError
from lmcheck.manual import Statistics
from lmcheck.reconciler.causes.small_samples import (
    count_in_words,
    factor_in_words,
    usual_adjustment,
    with_other_counts,
    with_other_factors,
)
from lmcheck.reconciler.causes.trials import LEAST_EVIDENCE, affordable, evidence, gives
from lmcheck.reconciler.matching import Surroundings

_ROBUST = (Covariance("HC1"), Covariance("HC3"), Covariance("HC0"), Covariance("HC2"))
_MOST_LAGS, _MOST_PAIRS = 24, 15


class _Trial(NamedTuple):
    what: str
    remedy: str
    checks: list[Check]


def _limits(multiple: float) -> dict[str, Callable[[Refit], Floats]]:
    return {
        "conf_low": lambda refit: refit.statistics.estimate - multiple * refit.statistics.std_error,
        "conf_high": lambda refit: refit.statistics.estimate + multiple * refit.statistics.std_error,
    }


# Other numbers under the usual headings, with the remedy and their definitions.
_MISREADINGS: dict[str, tuple[str, dict[str, Callable[[Refit], Floats]]]] = {
    "one-sided p-values": ("Double them.", {"p_value": lambda refit: refit.statistics.p_value / 2}),
    "variances in place of errors": ("Take their roots.", {"std_error": lambda r: r.statistics.std_error**2}),
    "limits of 1.96 standard errors": ("Use the quantile of t.", _limits(1.96)),
    "limits of 2 standard errors": ("Use the quantile of t.", _limits(2)),
}


def other_errors(case: Case, data: Surroundings | None) -> list[Finding]:
    return _first_confirmed(case, _trials(case, data))


def known_errors(case: Case, covariance: Covariance) -> list[Finding]:
    """The claims are of a fit that has this covariance."""
    checks = case.under(case.statistics.under(covariance=covariance))
    remedy = "Fit both with the same kind of error."
    return _first_confirmed(case, [_Trial(_described(covariance, case), remedy, checks)])


def _first_confirmed(case: Case, trials: Iterable[_Trial]) -> list[Finding]:
    if case.wrong_among(("estimate",)) or not case.wrong_among(TERM_TESTS):
        return []
    for what, remedy, checks in trials:
        # A table of robust errors is often pasted into a summary, whose F then stays as it was.
        kept = [
            before if before.status == "agrees" and before.statistic not in TERM_TESTS else after
            for before, after in zip(case.checks, checks, strict=True)
        ]
        mended = case.confirmed_by(kept, TERM_TESTS)
        if evidence(case, checks, mended) >= LEAST_EVIDENCE:
            if any(case.checks[k].status != check.status == "disagrees" for k, check in enumerate(checks)):
                remedy = "The F test is not of that kind: report one kind throughout."
            rest = "the rest" if mended == case.wrong else "what is claimed of each coefficient"
            if case.claims_any("estimate"):
                cause = f"The estimates agree, and {what} reproduce {rest}."
            else:
                cause = f"{capitalised(what)} reproduce {rest}."
            return case.error("other-errors", f"{case.correction(mended)}{cause} {remedy}", mended)
    return []


def _trials(case: Case, data: Surroundings | None) -> Iterator[_Trial]:
    statistics = case.statistics
    own = statistics.covariance
    for what, (remedy, definitions) in _MISREADINGS.items():
        if case.wrong_among(definitions):
            claims = [
                c._replace(definition=definitions.get(c.statistic, c.definition)) for c in case.claimed.claims
            ]
            yield _Trial(what, remedy, case.under(statistics, claims))
    for covariance in islice(_covariances(case, data), affordable(case)):
        formed = statistics if covariance is own else statistics.under(covariance=covariance)
        if gives(case, formed, ("std_error", "t_value")):
            for tests in _tests(covariance, statistics):
                checks = case.under(formed.tested_as(tests))
                yield _Trial(_described(tests, case), _remedy(case, tests, data), checks)


def _covariances(case: Case, data: Surroundings | None) -> Iterator[Covariance]:
    """The nearest first."""
    statistics = case.statistics
    own, n = statistics.covariance, statistics.n
    yield own
    if own.kind in ("cluster", "HAC"):
        yield replace(own, corrected=not own.corrected)
    if own.robust:
        yield CLASSICAL
    for divisor in (n, n - 1) if statistics.residual_ss > 0 and n > 1 else ():
        yield Covariance("fixed scale", scale=statistics.residual_ss / divisor)
    if statistics.rows is None:
        return
    yield from _ROBUST
    lags = (
        Covariance("HAC", lags=lags, corrected=corrected)
        for lags in sorted(range(1, min(own.lags + _MOST_LAGS + 1, n)), key=lambda lags: abs(lags - own.lags))
        for corrected in (False, True)
    )
    if own.kind == "HAC":
        yield from lags
    yield from with_other_counts(own, case)
    if own.kind == "cluster":
        yield from with_other_factors(own)
        yield from _with_both_changed(own, case)
    asked = Covariance("cluster", corrected=True, adjustment=usual_adjustment(statistics, "cluster"))
    clusterings = []
    for column in data.groupings() if data else ():
        with suppress(InputError):
            assert data is not None
            clusterings.append(replace(data.clustered(replace(asked, by=(column,))), by=(column,)))
            yield from (clusterings[-1], replace(clusterings[-1], corrected=False))
    for first, second in islice(combinations(clusterings, 2), _MOST_PAIRS):
        yield replace(first, by=first.by + second.by, groups=first.groups + second.groups)
    yield from lags
    for covariance in (*clusterings, Covariance("HC1")):
        yield from with_other_counts(covariance, case)
    for clustered in clusterings:
        yield from with_other_factors(clustered)
    effects = {factor.label for factor in case.refit.design.absorbed}
    for clustered in sorted(clusterings, key=lambda each: effects.isdisjoint(each.by)):
        yield from _with_both_changed(clustered, case)


def _with_both_changed(clustered: Covariance, case: Case) -> Iterator[Covariance]:
    for covariance in with_other_counts(clustered, case):
        yield from with_other_factors(covariance)


def _tests(covariance: Covariance, statistics: Statistics) -> Iterator[Covariance]:
    """Each distribution that the same errors may have been tested with."""
    yield replace(covariance, use_t=True)
    if covariance.kind == "cluster":
        yield replace(covariance, use_t=True, cluster_df=not covariance.cluster_df)
    yield replace(covariance, use_t=False)
    n, df = statistics.n, statistics.df_residual
    for other in dict.fromkeys([df, n - 1, n, n - 2, df + 1, df - 1]):
        if other > 0:
            yield replace(covariance, use_t=True, df=other)


def _unusual(covariance: Covariance, case: Case) -> tuple[str, str]:
    """Its small-sample factor and its count of parameters, each in words if no argument asks for it."""
    usual = usual_adjustment(case.statistics, covariance.kind)
    return factor_in_words(covariance, usual), count_in_words(covariance, usual, case)


def _described(covariance: Covariance, case: Case) -> str:
    statistics, (factor, count) = case.statistics, _unusual(covariance, case)
    words = f"{covariance.description} errors" + (f" by {quoted(covariance.by)}" if covariance.by else "")
    if covariance.kind == "fixed scale" and covariance.scale != statistics.covariance.scale:
        divisor = statistics.residual_ss / covariance.scale
        if math.isclose(divisor, round(divisor)):
            words = (
                f"errors whose variance divides by {divisor:,.0f}, not by the {statistics.df_residual:,} df,"
            )
    if count:
        words += f" {count},"
    if covariance.kind in ("cluster", "HAC") and (factor or not count):
        words += f" with{'' if covariance.corrected else 'out'} the small-sample factor {factor}".rstrip()
    if not covariance.use_t:
        return f"{words.rstrip(',')}, in z tests,"
    if covariance.df is not None:
        return f"{words.rstrip(',')}, on {covariance.df:,} df,"
    if not covariance.cluster_df:
        return f"{words.rstrip(',')}, on {statistics.under(covariance=covariance).df_inference:,} df,"
    return words


def _remedy(case: Case, covariance: Covariance, data: Surroundings | None) -> str:
    """What checks the claims as such, if anything does. ``cov_type`` is named only where it differs."""
    own, verb = case.statistics.covariance, "Pass" if data else "Fit the model with"
    factor, count = _unusual(covariance, case)
    if count and covariance.kind == "cluster":
        return "Programs differ in which effects they count beside clusters, so say which rule was used."
    if count:
        return "Each effect uses up a df, also where it was taken out by hand: count them all."
    askable = not case.claimed.first_hand and covariance.df is None and not factor
    if askable and covariance.robust:
        return f"{verb} {_arguments(covariance, own)} to check them as such."
    if askable and own.robust and not any(each.robust for each in case.claimed.conventions.covariances):
        return f"{verb} no cov_type or cov_kwds to check them as such."
    if askable and not own.robust and case.claims_any("t_value", "p_value"):
        letter = "t" if covariance.use_t else "z"
        return f"Head the tests {letter} and P>|{letter}| to check them as such."
    return "Use the kind of error that you mean to report."


def _arguments(covariance: Covariance, own: Covariance) -> str:
    kind = covariance.kind
    usual = _keywords(own if kind == own.kind else Covariance(kind, corrected=kind == "cluster"))
    keywords = {name: value for name, value in _keywords(covariance).items() if value != usual[name]}
    if kind == own.kind:
        return f"{keywords} in cov_kwds"
    had_keywords = own.kind in COV_KWDS or (own.robust and not own.use_t)
    return f'cov_type="{kind}"' + (f", cov_kwds={keywords or None}" if keywords or had_keywords else "")


def _keywords(covariance: Covariance) -> dict[str, object]:
    every = {
        "groups": covariance.by[0] if len(covariance.by) == 1 else list(covariance.by),
        "maxlags": covariance.lags,
        "scale": covariance.scale,
        "use_correction": covariance.corrected,
        "df_correction": covariance.cluster_df,
    }
    return {name: every[name] for name in COV_KWDS.get(covariance.kind, ())} | {"use_t": covariance.use_t}
