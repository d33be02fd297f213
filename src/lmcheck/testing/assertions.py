"""Assertions about a fit. They raise AssertionError, so they serve any test runner."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any, Literal

from lmcheck.api.audit import audit
from lmcheck.api.verify import verify
from lmcheck.claims.claim import Claim, Conventions, Stated
from lmcheck.claims.claimed import Claimed
from lmcheck.claims.refit import Refit
from lmcheck.core.arguments import check_alpha, is_finite_number
from lmcheck.core.findings import Finding
from lmcheck.core.text import number
from lmcheck.errors import InputError, UnsupportedModelError
from lmcheck.fitting.fit import Fit
from lmcheck.fitting.library_fits import as_fit
from lmcheck.reconciler import DEFAULT_RTOL
from lmcheck.reconciler.causes.two_fits import other_options
from lmcheck.reconciler.display import paragraph
from lmcheck.sources import snapshots
from lmcheck.sources.libraries import FittedTo, shared_out
from lmcheck.testing.judgement import Allow, Judgement, allowed_codes
from lmcheck.testing.verdicts import conclude, given_rtol, held_to, tolerance, trusted

__tracebackhide__ = __unittest = True

_LEAST = math.ulp(0.0)
_SIGNS = {"positive": Stated("> 0", _LEAST, math.inf), "negative": Stated("< 0", -math.inf, -_LEAST)}


def assert_verified(
    model: Any,
    *,
    rtol: float | None = None,
    allow: Allow = (),
    X: Any = None,
    y: Any = None,
    weights: Any = None,
) -> None:
    """Fail unless every number of the fit agrees with exact arithmetic and no finding is an error.

    ``allow`` lists finding codes. Each excuses that finding and the disagreements that it explains, and
    nothing else. Numbers that lmcheck cannot recompute fail unless ``allow`` has "unchecked".
    """
    allowed = allowed_codes(allow)
    conclude(
        "assert_verified",
        Judgement(audit(model, given_rtol(rtol), X=X, y=y, weights=weights), allowed),
        model,
    )


def assert_matches_r(
    model: Any, printout: Any, *, allow: Allow = (), X: Any = None, y: Any = None, weights: Any = None
) -> None:
    """Fail unless every number that R or another program printed is the fit's, to the digits shown."""
    fit, _, faults = trusted(
        "assert_matches_r", model, FittedTo(X=X, y=y, weights=weights), None, allow, snapshots.is_kept
    )
    conclude("assert_matches_r", Judgement(verify(printout, fit)), model, closing=_also("The fit", faults))


def assert_same_fit(
    a: Any,
    b: Any,
    *,
    rtol: float | None = None,
    allow: Allow = (),
    by_position: bool = False,
    X: Any = None,
    y: Any = None,
    weights: Any = None,
) -> None:
    """Fail unless two fits have the same coefficients, tests and measures of fit.

    Coefficients are matched by R's names for them, in any order, or else ``by_position``.
    """
    allow, (of_a, of_b) = allowed_codes(allow), shared_out(FittedTo(X=X, y=y, weights=weights), [a, b])
    first, unknown, first_faults = trusted("assert_same_fit", a, of_a, rtol, allow, snapshots.is_kept)
    second, also_unknown, second_faults = trusted("assert_same_fit", b, of_b, rtol, allow, snapshots.is_kept)
    compare = partial(
        _compared, without=unknown | also_unknown, by_position=by_position, rtol=tolerance(rtol)
    )
    outcome, renamed = compare(first, second, "the first fit")
    recomputed = "second"
    if _is_unexplained(outcome):  # a cause may show only from the other side, as demeaning by hand does
        reverse, _ = compare(second, first, "the second fit")
        if reverse.errors and not _is_unexplained(reverse):
            outcome, recomputed = reverse, "first"
    closing = [_also("The first fit", first_faults), _also("The second fit", second_faults)]
    if renamed:
        closing.append("If only the names differ, pass by_position=True.")
    conclude(
        "assert_same_fit",
        outcome,
        b,
        opening=f'The fits differ. "recomputed" is the {recomputed} fit.',
        closing="\n\n".join(filter(None, closing)),
    )


def _compared(
    theirs: Fit, fit: Fit, source: str, *, without: set[str], by_position: bool, rtol: float
) -> tuple[Judgement, bool]:
    """One fit's numbers held to another, and whether its terms may only have other names."""
    numbers = snapshots.snapshot(theirs.design, theirs.statistics)
    claimed = snapshots.claims_of(
        numbers, source, fit.design, fit.statistics, without=without, by_position=by_position
    )
    cause = partial(other_options, theirs=Refit.of(theirs.design, theirs.statistics))
    renamed = None in (claimed.columns or ()) and len(theirs.design.columns) == len(fit.design.columns)
    return held_to(fit, replace(claimed, last_resorts=[cause]), rtol), renamed


def _is_unexplained(judgement: Judgement) -> bool:
    return any(error.code == "unexplained" for error in judgement.errors)


def _also(subject: str, faults: Sequence[Finding]) -> str:
    """The errors of its own audit, such as a trap in its formula, which may be why a comparison fails."""
    return "\n".join([f"{subject} is not sound:", *map(paragraph, faults)]) if faults else ""


def assert_coefficient(
    model: Any,
    term: str,
    value: float | None = None,
    *,
    rtol: float | None = None,
    atol: float = 0.0,
    sign: Literal["positive", "negative"] | None = None,
    significant: bool | None = None,
    alpha: float = 0.05,
    allow: Allow = (),
    X: Any = None,
    y: Any = None,
    weights: Any = None,
) -> None:
    """Fail unless the coefficient has this ``value`` and ``sign``, and is ``significant`` or is not.

    Give any of the three. ``term`` is R's name or the library's. The estimate may be off ``value`` by
    ``atol`` plus ``rtol`` of it. Significant means a two-sided p-value below ``alpha``.
    """
    _check_expectations(value, atol, sign, significant, alpha)
    needed = {"estimate"} if significant is None else {"estimate", "p_value"}
    fit = as_fit(model, FittedTo(X=X, y=y, weights=weights))
    column = fit.design.position(term)
    names = (fit.design.names[column], fit.design.columns[column].alias)
    _, unknown, _ = trusted(
        "assert_coefficient",
        fit,
        {},
        None if rtol is None else max(tolerance(None), tolerance(rtol)),
        allow,
        lambda check: check.statistic in needed and check.term in names,
    )
    if unknown:
        raise UnsupportedModelError(
            f"lmcheck cannot recompute this fit's covariance, so it cannot say whether `{term}` is "
            "significant. Assert its value or sign, or use another covariance."
        )

    # The reconciler's floor of a standard error suits rounding, but would swallow a wide tolerance.
    rounding = min(tolerance(rtol), DEFAULT_RTOL) if value is not None else 0.0
    claims = []
    if value is not None:
        reach = atol + (tolerance(rtol) - rounding) * abs(value)
        text = number(value, 15) + (f" ± {number(reach)}" if reach else "")
        claims.append(Claim("estimate", [value], [Stated(text, value - reach, value + reach)]))
    if sign is not None:
        claims.append(Claim("estimate", [math.nan], [_SIGNS[sign]], exact=True))
    if significant is not None:
        below = Stated(f"< {alpha:g}", 0.0, math.nextafter(alpha, 0))
        bound = below if significant else Stated(f">= {alpha:g}", alpha, 1.0)
        claims.append(Claim("p_value", [alpha], [bound], exact=True))
    conventions = Conventions((fit.statistics.covariance,), complete=False)
    claimed = Claimed("the test", [term], claims, conventions=conventions, columns=[column])
    audited = held_to(fit, claimed, rounding).audit
    causes = tuple(f for f in audited.findings if f.code != "unexplained")  # an expectation needs no cause
    outcome = Judgement(replace(audited, findings=causes))
    aliased = f"`{term}` is aliased, so it has no estimate." if fit.statistics.aliased[column] else ""
    opening = f"The coefficient of `{term}` is not as expected."
    conclude("assert_coefficient", outcome, model, opening=opening, closing=aliased)


def _check_expectations(value: Any, atol: Any, sign: Any, significant: Any, alpha: Any) -> None:
    if value is None and sign is None and significant is None:
        raise InputError("There is nothing to assert. Give value, sign or significant.")
    if not (value is None or is_finite_number(value)):
        raise InputError(f"value is {value!r}. Give a finite number.")
    if not (is_finite_number(atol) and atol >= 0):
        raise InputError(f"atol is {atol!r}. Give 0 or a positive number.")
    if sign not in (None, *_SIGNS):
        raise InputError(f"sign is {sign!r}. Use 'positive' or 'negative'.")
    if significant not in (None, True, False):
        raise InputError(f"significant is {significant!r}. Use True or False, and alpha for the level.")
    check_alpha(alpha)
