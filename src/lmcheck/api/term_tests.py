"""``anova``, ``drop1`` and ``effect_sizes``: whole terms, and one model against another."""

from dataclasses import replace
from typing import Any

import numpy as np

from lmcheck.api.audit import tested_fit
from lmcheck.api.fingerprints import about
from lmcheck.core.arguments import check_level
from lmcheck.core.design import Design
from lmcheck.errors import InputError, warn
from lmcheck.fitting.library_fits import as_fits
from lmcheck.manual import effect_sizes as manual
from lmcheck.manual.term_tests import deletions, model_tests, term_tests
from lmcheck.rtext.anova import Anova, deletion_table, model_table, term_table, untested
from lmcheck.rtext.effect_sizes import EffectSizes, effect_size_table
from lmcheck.sources.libraries import FittedTo

_TYPES = {spelling: type for type in (1, 2, 3) for spelling in (str(type), "I" * type)}


def anova(
    model: Any,
    *larger: Any,
    type: int | str = 1,
    digits: int = 5,
    signif_stars: bool = True,
    X: Any = None,
    y: Any = None,
    weights: Any = None,
) -> Anova:
    """Test one model's terms, or each model against the one before it.

    Type 1 is R's ``anova``: what each term adds to those before it. Types 2 and 3 are car's ``Anova``. Type 2
    tests what a term adds to all those that do not contain it. Type 3 tests it as sum-to-zero contrasts
    would, whatever the model's own coding. With a robust covariance these two are Wald tests, and the others
    stay classical. Several models must share their rows, response and weights, and should be nested.
    """
    kind = _sums_of_squares(type)
    if larger and (kind != 1 or isinstance(larger[0], int | str)):
        raise InputError(
            "Give one model and its type, as in anova(fit, type=2), or several models and no type."
        )
    fits = [tested_fit(fit, {}) for fit in as_fits([model, *larger], FittedTo(X=X, y=y, weights=weights))]
    design, statistics = fits[0].design, fits[0].statistics
    if larger:
        for number, fit in enumerate(fits[1:], start=2):
            _require_same_data(design, fit.design, number)
        models = [fit.statistics for fit in fits]
        table = model_table([str(fit.design.formula) for fit in fits], models, model_tests(models))
    else:
        kind = 3 if kind == 2 and not design.terms else kind  # as in car, the intercept is then tested
        tests = term_tests(design, statistics, kind)
        if kind == 2 and (notes := untested(design, tests)):
            warn(" ".join(["The model has aliased columns.", *notes]))
        table = term_table(design, statistics, tests, kind)
    return about(fits, replace(table, digits=digits, signif_stars=signif_stars))


def drop1(
    model: Any,
    *,
    digits: int = 5,
    signif_stars: bool = True,
    X: Any = None,
    y: Any = None,
    weights: Any = None,
) -> Anova:
    """What R's ``drop1(fit, test = "F")`` prints: the model without each term that no other contains.

    With a robust covariance, F is a Wald test.
    """
    fit = tested_fit(model, FittedTo(X=X, y=y, weights=weights))
    table = deletion_table(fit.design, fit.statistics, deletions(fit.design, fit.statistics))
    return about([fit], replace(table, digits=digits, signif_stars=signif_stars))


def effect_sizes(
    model: Any,
    level: float = 0.95,
    *,
    type: int | str = 2,
    digits: int = 4,
    X: Any = None,
    y: Any = None,
    weights: Any = None,
) -> EffectSizes:
    """Each term's partial η² and partial ω², with two-sided confidence limits from the noncentral F.

    ``type`` is that of the sums of squares, as in ``anova``. The default does not depend on the terms' order.
    """
    kind, level = _sums_of_squares(type), check_level(level)
    fit = tested_fit(model, FittedTo(X=X, y=y, weights=weights))
    if not fit.design.terms:
        raise InputError("The model has no terms, so it has no effect sizes. Add a predictor.")
    sizes = manual.effect_sizes(fit.design, fit.statistics, kind, level)
    return about([fit], effect_size_table(fit.design, fit.statistics, sizes, kind, level, digits))


def _sums_of_squares(type: int | str) -> int:
    if (kind := _TYPES.get(str(type).upper())) is None:
        raise InputError(f"type is {type!r}. Use 1, 2 or 3.")
    return kind


def _require_same_data(first: Design, other: Design, number: int) -> None:
    pair = f"Models 1 and {number}"
    if len(first.response) != len(other.response):
        missing = first.n_missing != other.n_missing
        raise InputError(
            f"{pair} were fitted to different rows ({len(first.response):,} and {len(other.response):,}), "
            "so their sums of squares cannot be compared. "
            + (
                "Missing values are the cause: drop the incomplete rows first, then fit every model."
                if missing
                else "Fit every model to the same data and subset."
            )
        )
    if not (first.rows.equals(other.rows) or _unlabelled(first) or _unlabelled(other)):
        raise InputError(
            f"{pair} were fitted to different rows, or to rows in another order: "
            f"{_first_difference(first.rows, other.rows)}. Fit every model to the same complete rows."
        )
    if not np.array_equal(first.response, other.response):
        raise InputError(
            f"{pair} have different responses (`{first.response_name}` and `{other.response_name}` "
            "differ in value), so an F test cannot compare them. Fit every model to the same response."
        )
    weights = [1.0 if design.weights is None else design.weights for design in (first, other)]
    if np.any(weights[0] != weights[1]):
        raise InputError(
            f"{pair} have different weights, so their sums of squares cannot be compared. "
            "Fit every model with the same weights."
        )


def _unlabelled(design: Design) -> bool:
    """Whether the rows are merely counted, as those of an array are: then only their values identify them."""
    return design.positions is None and np.array_equal(design.rows, np.arange(len(design.rows)))


def _first_difference(rows: Any, others: Any) -> str:
    pairs = zip(rows.tolist(), others.tolist(), strict=True)
    return next(
        (f"one has row {a!r} where the other has {b!r}" for a, b in pairs if a != b), "the labels differ"
    )
