"""What a CSV file loses is recovered from the coefficients. The expected numbers are statsmodels'."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from support.printouts import PASTES, printout
from support.reference import dataset

import lmcheck

DOSES = ["none", "low", "mid", "high", "top"]


def trial(seed=0, n=90):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {"dose": rng.choice(DOSES, n), "site": rng.integers(1, 4, n), "x": rng.normal(size=n)}
    )
    return frame.assign(y=frame.x + frame.dose.str.len() + frame.site + rng.normal(size=n))


def summary_of(formula, data, **types):
    return str(lmcheck.summary(lmcheck.lm(formula, data.astype(types))))


def assert_passes_and_can_fail(text, data):
    audit = lmcheck.verify(text, data)
    assert audit.ok, audit
    assert not lmcheck.verify(text, data.assign(y=np.roll(data.y, 1))).ok
    return " ".join(finding.message for finding in audit.findings)


@pytest.mark.parametrize(
    "formula",
    ["y ~ dose + x", "y ~ dose * site", "y ~ 0 + site + dose:x", "y ~ site/dose", "y ~ site:dose", "y ~ ."],
)
@pytest.mark.parametrize("ordered", [False, True])
def test_levels_and_their_order(formula, ordered):
    for seed in range(3):
        data, rng = trial(seed), np.random.default_rng(seed)
        types = {
            name: pd.CategoricalDtype(rng.permutation(data[name].unique()), ordered)
            for name in ("dose", "site")
        }
        assert_passes_and_can_fail(summary_of(formula, data, **types), data)


def test_a_note_gives_the_order_that_was_inferred():
    table = smf.ols("y ~ C(dose, Poly, levels=DOSES)", trial()).fit().summary2().tables[1]
    table.index = ["(Intercept)", "dose.L", "dose.Q", "dose.C", "dose^4"]
    audit = lmcheck.verify(table, trial(), "y ~ dose")
    assert audit.ok
    assert "polynomial contrasts for the order none, low, mid, high and top" in audit.findings[0].message
    table.iloc[2, 0] *= 1.001
    assert lmcheck.verify(table, trial(), "y ~ dose").counts["disagrees"] == 1


def test_polynomial_suffixes_are_no_levels():
    data = trial().assign(site=lambda frame: np.array(["L", "Q", "H"])[frame.site - 1])
    assert_passes_and_can_fail(
        summary_of("y ~ site", data, site=pd.CategoricalDtype(list("QHL"), True)), data
    )


def test_ordered_levels_with_equal_means():
    data = pd.DataFrame({"g": list("aaabbbbbccccdd"), "y": [1, 2, 3, 0, 1, 2, 3, 4, 5, 6, 7, 9, 0, 1.5]})
    for order in ("abcd", "bacd", "dbca", "dacb"):
        assert_passes_and_can_fail(summary_of("y ~ g", data, g=pd.CategoricalDtype(list(order), True)), data)


@pytest.mark.parametrize(
    ("contrasts", "words"),
    [("Sum", "sum"), ("Helmert", "Helmert"), ("[[-2, 0], [1, -1], [1, 1]]", "forward Helmert")],
)
@pytest.mark.parametrize("levels", [[1, 2, 3], ["c", "a", "b"]])
def test_numbered_contrasts(contrasts, words, levels):
    data = trial().assign(site=lambda frame: np.array(levels)[frame.site - 1])
    table = smf.ols(f"y ~ C(site, {contrasts}, levels={levels}) + x", data).fit().summary2().tables[1]
    audit = lmcheck.verify(table.set_axis(["(Intercept)", "site1", "site2", "x"]), data, "y ~ site + x")
    assert audit.ok
    assert f"those of {words} contrasts" in audit.findings[0].message


@pytest.mark.parametrize("scheme", ["contr.sum", "contr.SAS", "contr.treatment(3, base = 2)"])
def test_contrasts_in_the_call(scheme):
    text = summary_of(f"y ~ C(site, {scheme})", trial()).partition("Residuals:")[2]
    call = f"Call: lm(formula = y ~ site, data = d, contrasts = list(site = {scheme})) Residuals:"
    assert_passes_and_can_fail(call + text.replace(f"C(site, {scheme})", "site"), trial())


@pytest.mark.parametrize(
    "levels",
    [
        ["0 to 17", "18 to 25", "26 to 40 years old at the start of the study", "over 40", "41 1 2"],
        ["a:b", "x", "x:x", "Men's", 'say "a"'],
        ["< 5", "5 - 10", "> 10", "[0,5)", "1 < 2"],
        ["a\\b", "a  b", "# 1", "é", "語"],
        ["-1", "0.5", "1e+05", "2", "10"],
    ],
)
@pytest.mark.parametrize("form", ["as printed", "one line", "knitr"])
def test_awkward_levels(levels, form):
    data = trial().assign(dose=lambda frame: frame.dose.map(dict(zip(DOSES, levels, strict=True))))
    for formula in ("y ~ dose", "y ~ dose * x"):
        text = summary_of(formula, data, dose=pd.CategoricalDtype(["unused", *levels]))
        assert_passes_and_can_fail(PASTES[form](text), data)


@pytest.mark.parametrize(
    ("in_r", "as_read"),
    [
        (["01", "02", "10"], [1, 2, 10]),
        (["1", "2", "3"], [1.0, 2.0, 3.0]),
        ([False, True, True], [0, 1, 1]),
        (["no", "true", "true"], [False, True, True]),
    ],
)
def test_levels_that_a_reader_respells(in_r, as_read):
    data = trial()
    text = summary_of("y ~ site + x", data.assign(site=np.array(in_r)[data.site - 1]))
    assert_passes_and_can_fail(text, data.assign(site=np.array(as_read)[data.site - 1]))


def test_one_name_that_begins_another():
    data = trial().assign(site=lambda frame: frame.site * 5 + 5, site1=lambda frame: frame.x)
    assert_passes_and_can_fail(summary_of("y ~ site * site1", data, site="category"), data)


def test_a_subset_that_removes_the_first_level():
    fit = lmcheck.lm("y ~ site", trial().astype({"site": "category"}), subset='site != "1"')
    assert_passes_and_can_fail(str(lmcheck.summary(fit)), trial())


def test_saved_row_names_are_no_part_of_the_dot():
    data = dataset("my_df").reset_index(names="Unnamed: 0")
    assert "`Unnamed: 0`" in assert_passes_and_can_fail(printout("dot expanded"), data)


def test_names_that_read_csv_changed():
    data = trial().rename(columns={"x": "net income", "site": "2020"})
    text = summary_of("y ~ net.income + X2020", trial().rename(columns={"x": "net.income", "site": "X2020"}))
    assert_passes_and_can_fail(text, data)


def test_a_level_that_pandas_reads_as_missing_is_pointed_out():
    data = trial().replace({"dose": {"none": "None"}})
    audit = lmcheck.verify(summary_of("y ~ dose", data), data.replace({"dose": {"None": None}}))
    assert "keep_default_na=False" in audit.errors[0].message


def test_the_data_are_left_as_they_were():
    data = trial()
    lmcheck.verify(summary_of("y ~ site", data, site=pd.CategoricalDtype([3, 1, 2], True)), data)
    pd.testing.assert_frame_equal(data, trial())


def test_r_s_contrasts_of_high_degree_are_named_as_the_cause():
    """The printout is R 4.5.3's, for these data with `g` ordered."""
    text = Path(__file__).with_name("ordered_24_levels.txt").read_text(encoding="utf-8")
    data = pd.DataFrame({"g": [*range(1, 25)] * 2, "y": np.round(10 * np.sin(np.arange(1, 49) ** 2), 1)})
    audit = lmcheck.verify(text, data)
    (error,) = audit.errors
    assert error.code == "ill-conditioned"
    assert {audit.checks[place].term for place in error.explains} == {"g^21", "g^22", "g^23"}
    assert "past degree 20" in error.message


def test_the_rows_that_the_call_chose_are_taken():
    data = trial()
    rows = data[data.dose != "low"]
    text = str(lmcheck.summary(lmcheck.lm("y ~ dose", rows, data_name='subset(d, dose != "low")')))
    for audit in (lmcheck.verify(text, data), lmcheck.verify(text, rows)):
        assert audit.ok, audit
    assert not lmcheck.verify(text.replace('!= "low"', '!= "none"'), data).ok
