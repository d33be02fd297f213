"""``hypothesis`` and ``t_test``: tests of what the caller states of the coefficients."""

from dataclasses import replace
from typing import Any

from lmcheck.api.audit import shown_fit, tested_fit
from lmcheck.api.fingerprints import about
from lmcheck.core.arguments import in_full, is_finite_number
from lmcheck.design.equations import read_equations
from lmcheck.errors import InputError
from lmcheck.manual.restrictions import combination_test, restriction
from lmcheck.rtext.hypothesis import RELATIONS, CoefficientTest, CombinationTest, HypothesisTest, combination
from lmcheck.sources.libraries import FittedTo

_ALTERNATIVES = {"two.sided": "two-sided"} | {name: name for name in RELATIONS}


def hypothesis(
    model: Any,
    *equations: Any,
    digits: int = 5,
    signif_stars: bool = True,
    X: Any = None,
    y: Any = None,
    weights: Any = None,
) -> HypothesisTest:
    """Test linear equations in the coefficients' names all at once, as car's ``linearHypothesis`` does.

    An equation is text such as ``"income = education"`` or ``"2 * x - z = 1"``. It is parsed, and never run.
    The result has ``f_statistic``, ``df`` and ``p_value``. With a robust covariance it is a Wald test.
    """
    texts = [text for given in equations for text in (given if isinstance(given, list | tuple) else [given])]
    if not texts:
        raise InputError('There is nothing to test. Give equations, as in hypothesis(fit, "x = 0", "z = 1").')
    fit = tested_fit(model, FittedTo(X=X, y=y, weights=weights))
    stated = [equation for text in texts for equation in read_equations(text, fit.design)]
    test = HypothesisTest.of(fit.design, fit.statistics, stated, restriction(fit.statistics, stated))
    return about([fit], replace(test, digits=digits, signif_stars=signif_stars))


def t_test(
    model: Any,
    term: str,
    value: float = 0,
    alternative: str = "two-sided",
    *,
    X: Any = None,
    y: Any = None,
    weights: Any = None,
) -> CoefficientTest:
    """Test whether a coefficient differs from ``value``, or is ``"greater"`` or ``"less"`` than it.

    ``term`` may be a combination, such as ``"income - education"``.
    """
    if not is_finite_number(value):
        raise InputError(f"value is {value!r}. Give the finite number to test `{term}` against.")
    fit, alternative = (
        shown_fit(model, FittedTo(X=X, y=y, weights=weights)),
        in_full(alternative, _ALTERNATIVES),
    )
    design, statistics = fit.design, fit.statistics
    equation, *others = read_equations(
        f"`{term}`" if term in design.names and "`" not in term else term, design
    )
    if others or (equation.value and value):
        raise InputError(
            f"`{term}` is not one combination to test against `value`. For several, use lmcheck.hypothesis."
        )
    name, value = combination(design, equation), float(equation.value or value)
    if list(equation.weights.values()) != [1]:
        estimate, std_error, test = combination_test(statistics, equation, value, alternative, name)
        return about([fit], CombinationTest(name, estimate, std_error, value, alternative, *test))
    (column,) = equation.weights
    if statistics.aliased[column]:
        raise InputError(
            f"`{name}` is a combination of other columns, so it has no estimate to test. "
            "lmcheck.audit names them; drop one and fit again."
        )
    estimate, std_error = float(statistics.estimate[column]), float(statistics.std_error[column])
    test = statistics.t_test(column, value, alternative)
    return about([fit], CoefficientTest(name, estimate, std_error, value, alternative, *test))
