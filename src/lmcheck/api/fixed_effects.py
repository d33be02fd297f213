"""``fixed_effects``."""

from lmcheck.api.audit import shown_fit
from lmcheck.api.fingerprints import about
from lmcheck.errors import InputError
from lmcheck.fitting.fit import Fit
from lmcheck.rtext.fixed_effects import FixedEffects, fixed_effects_table


def fixed_effects(model: Fit, *, digits: int = 4) -> FixedEffects:
    """The estimated effect of each level of the factors after the `|`, as fixest's ``fixef`` gives them.

    The first factor's include the constant, and each other's first level is 0. ``result["firm"]`` is one
    factor's, as a Series.
    """
    fit = shown_fit(model, {})
    if not fit.design.absorbed:
        raise InputError("The model has no absorbed effects. Write them after a `|`, as in `y ~ x | firm`.")
    if not all(factor.keys for factor in fit.design.absorbed):
        raise InputError("This fit has not kept the names of its absorbed levels. Fit it with lmcheck.lm.")
    return about([fit], fixed_effects_table(fit.design, fit.statistics, digits))
