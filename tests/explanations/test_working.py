"""The arithmetic that is shown gives the result that is shown, and the code gives the value."""

import re

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from support.arithmetic import calculations, evaluate, rounds_to
from support.working import assert_redoes, assert_reproduces, printed, sums_of

import lmcheck
from lmcheck.explanations import Explanation
from lmcheck.explanations.others import _NOTES
from lmcheck.fitting.library_fits import as_fit
from lmcheck.manual import CATALOGUE, Statistics
from lmcheck.manual.catalogue import Statistic
from lmcheck.writing.blocks import Tabular

EXACT = {"no residual df", "exact fit", "constant response"}


def test_the_arithmetic_shown_gives_the_result_shown(kind, models):
    explanation = lmcheck.explain(models(kind))
    for derivation in explanation:
        assert_redoes(derivation)
    if kind not in EXACT:
        without = {derivation.statistic for derivation in explanation if not sums_of(derivation)}
        no_terms = {"f_p_value", "r_squared_drop"} if kind == "intercept only" else set()
        too_wide = {"estimate"} if kind == "wide" else set()
        assert without <= {"stars", "aliased", "residual_quartiles"} | no_terms | too_wide


def test_the_check_of_the_arithmetic_can_fail():
    assert rounds_to(evaluate("√(10.41441 / 8)"), "1.140965")
    assert not rounds_to(evaluate("√(10.41439 / 8)"), "1.140965")
    assert not rounds_to(evaluate("2 × P(T(75) > |20.68763|)"), "1.008681e-32")


def test_the_code_reproduces_each_value(kind, models):
    explanation = lmcheck.explain(models(kind))
    assert_reproduces(explanation, models(kind), atol=1e-9 * (kind in EXACT))
    if kind not in EXACT | {"intercept only"}:
        assert {derivation.statistic for derivation in explanation if not derivation.code} <= {"aliased"}
    assert max(map(len, explanation.code.splitlines())) <= 100


@pytest.mark.parametrize("kind", ["my_df", "zero weights", "aliased", "cluster", "statsmodels HC2 z"])
def test_every_statistic_of_the_catalogue_is_explained_on_its_own(kind, models):
    model = models(kind)
    fit, audit = as_fit(model, {}), lmcheck.audit(model)
    for statistic in CATALOGUE:
        explanation = Explanation(
            fit.design, fit.statistics, audit, borrowed=fit.borrowed, statistic=statistic
        )
        (derivation,) = explanation
        if statistic in _NOTES:
            assert derivation.steps, statistic
            assert derivation.reading, statistic
            assert derivation.code, statistic
        assert_redoes(derivation)
        assert_reproduces(
            explanation, model, atol={"column_ss": 1e-25, "standardised_estimate": 1e-14}.get(statistic, 0)
        )
        assert str(explanation)
        assert explanation.to_markdown()


@pytest.mark.parametrize(
    ("kind", "term"),
    [
        ("aliased", "hp"),
        ("factors", "factor(cyl)"),
        ("statsmodels", "Intercept"),
        ("two-way", "x2"),
        ("wide", "x9"),
    ],
)
def test_one_term_stands_alone(kind, term, models):
    model = models(kind)
    for derivation in lmcheck.explain(model, term=term):
        alone = lmcheck.explain(model, derivation.statistic, term)
        assert_reproduces(alone, model)
        assert_redoes(alone.derivations[0])


def test_every_row_of_a_wide_models_tables_redoes(models):
    explanation = lmcheck.explain(models("wide"))
    for statistic in ("std_error", "t_value", "p_value"):
        steps = explanation[statistic].steps
        example, table = steps[1], steps[2]
        assert isinstance(table, Tabular)
        assert len(table.rows) == 15
        numbers = calculations(example)[0][0]
        worked = next([str(cell) for cell in row] for row in table.rows if str(row[0]) == str(example.lead))
        for _, *inputs, result in ([str(cell) for cell in row] for row in table.rows):
            swapped = dict(zip(worked[1:-1], inputs, strict=True))
            pattern = "|".join(map(re.escape, swapped))
            assert rounds_to(evaluate(re.sub(pattern, lambda m, to=swapped: to[m[0]], numbers)), result)


@pytest.mark.parametrize("kind", ["underflow", "underflow z"])
def test_a_p_value_beyond_doubles_is_shown_from_its_logarithm(kind, models):
    model = models(kind)
    explanation = lmcheck.explain(model)
    assert model.statistics.p_value[1] == model.statistics.f_p_value == 0
    assert re.search(r"x0 [1-9][.\d]*e-\d{4}", str(explanation["p_value"].result))
    assert re.search(r"= [1-9][.\d]*e-\d{4}", str(explanation["f_p_value"].result))
    assert not re.search(r"(probability|p\S* =) 0(?![.\d])", str(explanation))
    outputs = printed(explanation, model)
    assert_allclose(outputs["p_value"][1], model.statistics.log_p_value, rtol=1e-7)
    assert_allclose(outputs["f_p_value"][1], model.statistics.log_f_p_value, rtol=1e-7)


@pytest.mark.parametrize("seed", range(25))
def test_the_arithmetic_redoes_at_any_scale_and_closeness_of_fit(seed):
    rng = np.random.default_rng(seed)
    n, p = int(rng.integers(6, 40)), int(rng.integers(1, 4))
    X = (rng.normal(size=(n, p)) + rng.choice([0, 1e3], p)) * 10.0 ** rng.integers(-20, 20, p)
    y = (X / X.std(axis=0)) @ rng.normal(size=p) * rng.integers(2) + rng.normal(
        size=n
    ) * 10.0 ** -rng.integers(7)
    frame = pd.DataFrame(X).add_prefix("x").assign(y=y * 10.0 ** rng.integers(-20, 20))
    fit = lmcheck.lm(
        rng.choice(["y ~ .", "y ~ 0 + ."]).item(), frame, weights=rng.uniform(0.1, 9, n) if seed % 2 else None
    )
    for derivation in lmcheck.explain(fit):
        assert_redoes(derivation)


def test_numbers_that_cancel_are_not_shown_as_arithmetic():
    fit = lmcheck.lm("y ~ x", pd.DataFrame({"x": [1.0, 2, 4], "y": [1.0, 2, 4 + 2**-50]}))
    step = lmcheck.explain(fit, "estimate", "(Intercept)")["estimate"].steps[-1]
    assert step.text.endswith("x̄ = -4.440892e-16")  # -2**-51, by hand
    assert "cancel" in str(step.lead)


@pytest.mark.parametrize(
    ("per", "formula", "compute"),
    [
        ("model", "sigma**3 + max(estimate)", lambda s: s.sigma**3 + s.estimate.max()),
        ("model", "sigma / 2", lambda s: s.sigma / 2),
        ("term", None, lambda s: s.estimate / 2),
        ("row", "residuals / 2", lambda s: s.residuals / 2),
        ("row", None, lambda s: s.residuals / 2),
        ("pair", None, lambda s: s.covariance_matrix / 2),
    ],
)
def test_a_new_entry_of_the_catalogue_needs_no_other_change(per, formula, compute, monkeypatch):
    entry = Statistic(compute, "novelty", r"\xi", formula, per, "amount", None)
    monkeypatch.setitem(CATALOGUE, "novelty", CATALOGUE.pop("<lambda>"))
    monkeypatch.setattr(Statistics, "novelty", entry, raising=False)
    fit = lmcheck.lm("y ~ x", pd.DataFrame({"x": [1.0, 2, 4, 7], "y": [1.0, 3, 4, 9]}))
    explanation = lmcheck.explain(fit, "novelty")
    assert_allclose(explanation["novelty"].value, compute(fit.statistics))
    assert "Novelty" in str(explanation)
    assert_reproduces(explanation, fit)
    assert bool(explanation["novelty"].code) == (formula is not None and "max" not in formula)
