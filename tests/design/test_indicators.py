"""``i()`` gives fixest's columns under fixest's names."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose
from support.reference import dataset, recorded

import lmcheck

PANEL = dataset("panel")
EVENTS = PANEL.assign(
    treated=(PANEL.firm % 2 == 0) * 1.0, size=PANEL.firm % 3, lagged=PANEL.x1.where(PANEL.year > 2011)
)
CASES = recorded("indicators")


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["formula"])
def test_the_fit_is_that_of_fixest(case):
    fit = lmcheck.lm(case["formula"], EVENTS, subset=case["subset"])
    table = lmcheck.tidy(fit).dropna(subset="estimate")
    assert list(table.term) == case["terms"]
    assert_allclose(table[["estimate", "std_error"]].T, [case["estimate"], case["std_error"]], rtol=1e-7)
    new = EVENTS.iloc[np.array(case["rows"]) - 1]
    assert_allclose(
        np.ravel(lmcheck.predict(pickle.loads(pickle.dumps(fit)), new)), case["fitted"], rtol=1e-7
    )
    assert lmcheck.audit(fit).ok


@pytest.mark.parametrize(
    "right", ["i(year, treated, ref = c(2011, 2014))", "i(size, sector)", "i(year, x1 > 10)"]
)
def test_statsmodels_predicts_as_lmcheck_does(right):
    fit = lmcheck.lm(f"y ~ {right}", EVENTS)
    assert_allclose(fit.results.predict(EVENTS[5:30]), fit.results.fittedvalues[5:30], rtol=1e-10)


def test_a_level_or_cell_that_was_never_fitted_is_not_taken_for_the_reference():
    fit = lmcheck.lm("y ~ i(year, i.size)", EVENTS, subset="year != 2013 | size != 1")
    predicted = np.ravel(lmcheck.predict(fit, {"year": [2013, 2013, 2011], "size": [1, 2, 0]}))
    assert np.isnan(predicted).tolist() == [True, False, False]
    with pytest.raises(lmcheck.LmcheckError, match="not fitted to the level '1990'"):
        lmcheck.predict(fit, {"year": [1990], "size": [1]})


@pytest.mark.parametrize(
    ("right", "usual", "term"),
    [
        ("i(year, ref = 2014) + x1", "factor(year) + x1", "x1"),
        ("i(year, sector)", "factor(year) * sector", "(Intercept)"),
        ("x1 + i(sector, x1, ref = 'energy')", "x1 + x1:sector", "x1"),
    ],
)
def test_means_and_type_3_tests_do_not_depend_on_the_notation(right, usual, term):
    fits = [lmcheck.lm(f"y ~ {side}", EVENTS) for side in (right, usual)]
    assert_allclose(*(lmcheck.anova(fit, type=3).to_frame().loc[term] for fit in fits), rtol=1e-10)
    factor = "year" if "year" in right else "sector"
    assert_allclose(*(lmcheck.marginal_means(fit, factor).to_frame().estimate for fit in fits), rtol=1e-10)


def test_update_and_step_keep_the_call():
    fit = lmcheck.lm("y ~ x1 + i(year, treated, ref = 2014) + i(sector) + w", EVENTS)
    assert lmcheck.update(fit, ". ~ . - w").design.names == fit.design.names[:-1]
    assert "i(year, treated, ref = 2014)" not in lmcheck.step(fit, criterion="BIC").design.terms


@pytest.mark.parametrize(
    ("right", "message"),
    [
        ("i(year, ref = 1990)", "`ref` is '1990', which is none of the levels. They are '2011'"),
        ("i(year, sector, keep2 = 'mining')", "`keep2` is 'mining'"),
        ("i(year, ref = 2011:2018)", "leaves out every level"),
        ("i(year, treated, ref = firm)", "`ref` must be written out"),
        ("i(year, bin = 2)", "`bin` is not one of its arguments"),
        ("i()", "names no factor"),
        ("i(year, i.year)", "crosses a factor with itself"),
        ("i(year, x1):x1", "both inside i"),
        ("i(year, poly(x1, 2))", "several columns"),
        ("i(yaer)", "yaer"),
    ],
)
def test_refusals(right, message):
    with pytest.raises(lmcheck.LmcheckError, match=message):
        lmcheck.lm(f"y ~ {right}", EVENTS)


def test_a_test_of_all_the_cells_is_not_called_one_of_interaction():
    assert "An interaction" not in str(lmcheck.interpret(lmcheck.lm("y ~ i(sector, i.treated)", EVENTS)))
