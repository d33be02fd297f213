"""The estimated effects of absorbed factors, and the errors for other programs' keywords."""

import re

import numpy as np
import pytest
from numpy.testing import assert_allclose
from support.reference import dataset, recorded

import lmcheck

PANEL = dataset("panel").query("firm * year % 7 != 3")


@pytest.mark.parametrize("case", recorded("fixef"), ids=lambda case: case["formula"])
def test_the_effects_are_those_of_fixest(case):
    shuffled = PANEL.sample(frac=1, random_state=0)
    effects = lmcheck.fixed_effects(lmcheck.lm(case["formula"], shuffled, weights=case["weights"]))
    for factor, expected in case["effects"].items():
        own = effects[factor].items()
        found = {"_".join(map(str, key)) if isinstance(key, tuple) else str(key): value for key, value in own}
        assert found == pytest.approx(expected, abs=1e-7)


@pytest.mark.parametrize(
    ("absorbed", "note"),
    [
        ("sector + firm", "3 sets"),
        ("firm + year + third", "differences from its first level"),
        ("third + year + sector^year", "overlap in 7 more ways"),
    ],
)
def test_the_effects_add_up_to_the_fitted_values(absorbed, note):
    data = PANEL.assign(third=np.arange(len(PANEL)) % 3)
    fit = lmcheck.lm(f"y ~ x1 + I(2 * x1) | {absorbed}", data, weights="w")
    effects, total = lmcheck.fixed_effects(fit), data.x1.to_numpy() * fit.coefficients["x1"]
    for factor in absorbed.split(" + "):
        total = total + effects[factor][data.set_index(factor.split("^")).index].to_numpy()
    assert_allclose(total, fit.fitted_values, 1e-12)
    assert note in str(effects)


def test_the_text_is_cut_and_the_frame_is_not():
    effects = lmcheck.fixed_effects(lmcheck.lm("y ~ x1 | sector^year", PANEL))
    assert "The first 20 of the 24 levels" in str(effects)
    assert effects.to_frame().level.tolist()[-1] == (max(PANEL.sector), 2018)


def test_a_fit_with_no_effects_has_none():
    with pytest.raises(lmcheck.LmcheckError, match="no absorbed effects"):
        lmcheck.fixed_effects(lmcheck.lm("y ~ x1", PANEL))


@pytest.mark.parametrize(
    ("keywords", "advice"),
    [
        ({"cluster": "sector"}, 'cov_type="cluster", cov_kwds={"groups": "sector"})'),
        ({"cluster": ["firm", "year"]}, '{"groups": ["firm", "year"]}'),
        ({"cluster": PANEL.firm}, 'cov_type="cluster"'),
        ({"vcov": "~ firm + year"}, '{"groups": ["firm", "year"]}'),
        ({"vcov": {"CRV1": "sector"}}, '{"groups": "sector"}'),
        ({"vcov": "hetero"}, 'cov_type="HC1").'),
        ({"vcov": np.eye(2)}, 'cov_type="HC1") or'),
    ],
)
def test_other_programs_keywords_are_answered_with_lmchecks(keywords, advice):
    fit = lmcheck.lm("y ~ x1", PANEL)
    for function, arguments in (
        (lmcheck.lm, ("y ~ x1", PANEL)),
        (lmcheck.update, [fit]),
        (lmcheck.summary, [fit]),
    ):
        with pytest.raises(lmcheck.LmcheckError, match=re.escape(advice)):
            function(*arguments, **keywords)
    with pytest.raises(TypeError, match="unexpected keyword argument 'wieghts'"):
        lmcheck.lm("y ~ x1", PANEL, wieghts="w")
