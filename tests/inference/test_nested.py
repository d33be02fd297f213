"""Type III tests average a nested factor over the levels that each parent has."""

import numpy as np
import pytest
from support.reference import dataset, recorded

import lmcheck

PANEL = dataset("panel")
NESTED = PANEL.assign(
    firm="f" + PANEL.firm.astype(str),
    half=PANEL.firm.astype(str) + (PANEL.year > 2013 + PANEL.firm % 3).astype(str),
    era=np.where(PANEL.year > 2014, "late", "early"),
    place="p" + PANEL.groupby("sector").firm.rank(method="dense").astype(int).astype(str),
)[(PANEL.firm != 15) & (PANEL.firm * PANEL.year % 11 != 3)]


@pytest.mark.parametrize("case", recorded("nested"), ids=lambda case: f"{case['formula']}, {case['term']}")
def test_the_outer_terms_have_the_tests_of_emmeans(case):
    row = lmcheck.anova(lmcheck.lm(case["formula"], NESTED), type=3).to_frame().loc[case["term"]]
    assert (row["Df"], row["F value"]) == (case["df"], pytest.approx(case["f"], rel=1e-9))


def test_the_labels_of_the_inner_factor_do_not_matter():
    unique, reused = (
        lmcheck.anova(lmcheck.lm(f"y ~ (sector / {inner}) * (era + x1)", NESTED), type=3).to_frame()
        for inner in ("firm", "place")
    )
    assert unique["Df"].all()
    np.testing.assert_allclose(unique, reused, rtol=1e-8)


def test_the_intercept_is_the_mean_of_the_outer_means():
    fit = lmcheck.lm("y ~ sector / firm", NESTED)
    cells = NESTED.groupby(["sector", "firm"]).y.agg(["mean", "size"])
    weights = 1 / cells.groupby("sector")["size"].transform("size")
    expected = (weights @ cells["mean"]) ** 2 / (weights**2 / cells["size"]).sum()
    assert lmcheck.anova(fit, type=3).to_frame().loc["(Intercept)", "Sum Sq"] == pytest.approx(expected)
