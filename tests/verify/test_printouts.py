"""R's genuine printouts pass however they are pasted, and altered ones fail with their cause."""

import re
import subprocess
import sys
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from support.printouts import CASES, PASTES, printout, with_each_digit_changed
from support.reference import REFERENCE, dataset

import lmcheck
from lmcheck.errors import InputError

SOUND = [name for name in CASES if name != "zero response"]


def data_of(name):
    return dataset(CASES[name]["data"])


def wrong(audit):
    return [(check.statistic, check.term) for check in audit.checks if check.status == "disagrees"]


def cause(audit):
    assert not audit.ok
    return audit.errors[0].message


@pytest.mark.parametrize("name", SOUND)
def test_genuine_printouts_pass_with_and_without_data(name):
    audit = lmcheck.verify(printout(name), pd.read_csv(REFERENCE / "data" / f"{CASES[name]['data']}.csv"))
    assert audit.ok, audit
    assert audit.recomputed
    alone = lmcheck.verify(printout(name))
    assert alone.ok, alone
    assert "consistent" in alone.verdict
    assert "Nothing was recomputed" in alone.verdict


@pytest.mark.parametrize("form", PASTES)
def test_every_way_of_pasting_gives_the_same_checks(form):
    for name in (
        "my_df",
        "wide names wrapped",
        "residuals wrapped",
        "long call",
        "rows missing",
        "singular",
        "tiny",
    ):
        text, data = printout(name), data_of(name)
        pasted, printed = (
            replace(lmcheck.verify(each, data), line=None, place="") for each in (PASTES[form](text), text)
        )
        assert pasted.to_json() == printed.to_json(), name


@pytest.mark.parametrize(
    "name", ["my_df", "factor", "huge", "singular", "one row missing", "five residual df", "7 digits"]
)
def test_any_changed_digit_is_caught(name):
    fit = lmcheck.lm(CASES[name]["formula"], data_of(name), subset=CASES[name].get("subset"))
    assert lmcheck.verify(printout(name), fit).ok
    changes = dict(with_each_digit_changed(printout(name)))
    assert len(changes) > 100
    missed = [change for change, text in changes.items() if lmcheck.verify(text, fit).ok]
    assert [change for change in missed if not _is_a_tie(change, fit)] == []


def _is_a_tie(change, fit):
    """R rounds twice, so a value that its first rounding takes to a 5 may be printed either way."""
    numbers = change.split(" to ")
    middle, step = sum(map(float, numbers)) / 2, abs(float(numbers[0]) - float(numbers[1]))
    s = fit.statistics
    values = np.concatenate([s.residual_quartiles, s.estimate, s.std_error, s.t_value])
    return np.nanmin(np.abs(values - middle)) <= 0.05 * step


@pytest.mark.parametrize("data", [None, dataset("quartet1")], ids=["alone", "with data"])
@pytest.mark.parametrize(
    ("before", "after", "checks"),
    [
        ("0.00135 **", "0.00135 ***", [("stars", "x1")]),
        ("0.00135 **", "0.00135 *", [("stars", "x1")]),
        ("0.00135 **", "0.00135", [("stars", "x1")]),
        ("0.14744", "0.14744 .", [("stars", "x2")]),
        ("0.14744", "0.14844", [("p_value", "x2")]),
        ("4.802", "4.902", [("t_value", "x1")]),
        ("0.6846", "0.6864", [("adj_r_squared", None)]),
        ("0.7477", "1", [("r_squared", None)]),
        ("0.004054", "0.004154", [("f_p_value", None)]),
        ("on 2 and", "on 3 and", [("df_model", None)]),
        ("and 8 DF", "and 9 DF", [("df_inference", None)]),
        ("on 8 degrees", "on 9 degrees", [("df_residual", None)]),
        ("1.141", "3.141", [("sigma", None)]),
        ("-0.61053", "-1.71053", [("residual_quartiles", "1Q")]),
        ("Coefficients:", "Coefficients: (1 not defined because of singularities)", [("aliased", None)]),
    ],
)
def test_one_edit_is_named(before, after, checks, data):
    audit = lmcheck.verify(printout("quartet1").replace(before, after), data)
    slip = data is not None and after not in ("1", "-1.71053")
    assert [finding.code for finding in audit.errors][:1] == ["miscopied" if slip else "unexplained"]
    if data is not None:
        assert wrong(audit) == checks
    elif checks[0][0] not in ("df_residual", "df_model"):  # alone, it is what rests on these that disagrees
        assert checks[0] in wrong(audit)


def test_a_bound_must_hold():
    text = printout("quartet1").replace("0.00135 **", "<2e-16 ***")
    assert ("p_value", "x1") in wrong(lmcheck.verify(text, dataset("quartet1")))
    assert ("p_value", "x1") in wrong(lmcheck.verify(text))
    assert lmcheck.verify(printout("my_df").replace("<2e-16", "<0.001"), dataset("my_df")).ok  # eps.Pvalue


def test_a_tie_may_round_either_way():
    data = pd.DataFrame({"y": [1, 2, 2, 3, 3, 4, 5, 5.125]})  # the mean is 3.140625
    text = str(lmcheck.summary(lmcheck.lm("y ~ 1", data), digits=5))
    for mean, ok in (("3.14062", True), ("3.14063", True), ("3.14064", False), ("3.14061", False)):
        assert lmcheck.verify(re.sub(r"3\.1406[23]", mean, text), data).ok == ok


@pytest.mark.parametrize(
    ("before", "after", "words"),
    [
        ("0.5299", "0.5799", "The estimate of `x1` is 0.5299331, not 0.5799 (one mistyped digit)"),
        ("0.4017", "0.4071", "two digits swapped"),
        (" 0.6443", "-0.6443", "the sign is wrong"),
    ],
)
def test_slips_are_described(before, after, words):
    assert words in cause(lmcheck.verify(printout("quartet1").replace(before, after), dataset("quartet1")))


def test_other_rows_are_named():
    message = cause(lmcheck.verify(printout("my_df"), dataset("my_df")[:-3]))
    assert "other rows: it was fitted to 80, and the data give 77" in message


def test_rounded_data_get_the_facts_and_no_guess():
    (error,) = lmcheck.verify(printout("quartet1"), dataset("quartet1").round(2)).errors
    assert error.code == "unexplained"
    assert "Every estimate has its first 3 digits right" in error.message


def test_other_units_are_named():
    data = dataset("quartet1").assign(x2=lambda frame: frame.x2 * 100)
    assert "other units, with `x2` divided by 100" in cause(lmcheck.verify(printout("quartet1"), data))


def test_another_reference_level_is_named():
    data = dataset("mtcars").assign(cyl=lambda frame: frame.cyl.replace({4: 8, 8: 4}))
    assert "`4` stands for 8 and `8` stands for 4" in cause(lmcheck.verify(printout("factor"), data))


def test_a_mistyped_level_is_no_relabelling():
    assert not lmcheck.verify(printout("factor").replace("(cyl)6", "(cyl)5"), dataset("mtcars")).ok


def test_a_level_that_the_printout_lacks_fails():
    data = dataset("mtcars")
    data.loc[0, "cyl"] = 12
    assert "`factor(cyl)12`, which the printout lacks" in cause(lmcheck.verify(printout("factor"), data))


def test_rows_dropped_beforehand_are_named():
    data = dataset("trial").dropna(subset="身長")
    audit = lmcheck.verify(printout("one row missing"), data)
    assert wrong(audit) == [("n_missing", None)]
    assert "incomplete" in cause(audit)


def test_rows_that_r_never_saw_are_counted_in_a_note():
    text = re.sub(
        r".*deleted due to missingness.*\n", "", printout("one row missing")
    )  # data = na.omit(trial)
    audit = lmcheck.verify(text, dataset("trial"))
    assert audit.ok
    assert "dropped 1 for missing values" in audit.findings[0].message


def test_numbers_for_an_aliased_column_are_an_error():
    text = re.sub(r"NA +NA +NA +NA", "1.00000 1.00000 1.000 0.32555", printout("singular"))
    assert [finding.code for finding in lmcheck.verify(text, dataset("mtcars")).errors] == ["aliased"]
    notes = lmcheck.verify(printout("singular"), dataset("mtcars")).findings
    assert [(finding.code, finding.severity) for finding in notes] == [("aliased", "note")]


@pytest.mark.filterwarnings("ignore::lmcheck.errors.LmcheckWarning")
def test_the_tests_of_a_perfect_fit_are_noise():
    data = pd.DataFrame({"x": np.arange(10) / 10}).assign(y=lambda frame: 0.3 + 0.7 * frame.x)
    text = str(lmcheck.summary(lmcheck.lm("y ~ x", data)))
    assert [finding.code for finding in lmcheck.verify(text, data).findings] == ["perfect-fit"]


def test_arguments_stand_in_for_what_the_call_does_not_hold():
    data = dataset("panel")
    text = printout("weights").replace("y ~ x1 + sector", "f").replace("weights = w", "weights = elsewhere")
    assert lmcheck.verify(text, data, weights="w").ok  # its rows spell out the formula
    with pytest.raises(InputError, match=r"(?s)elsewhere.*weights="):
        lmcheck.verify(text, data, "y ~ x1 + sector")
    assert lmcheck.verify(text, data, "y ~ x1 + sector", weights=data.w.to_numpy()).ok
    text = printout("subset").replace("am == 1 & hp < 200", "keep")
    assert lmcheck.verify(text, dataset("mtcars"), subset="am == 1 & hp < 200").ok


def test_an_offset_argument_is_taken_from_the_call():
    text = printout("offset").replace(" + offset(qsec), data = mtcars", ", data = mtcars, offset = qsec")
    assert lmcheck.verify(text, dataset("mtcars")).ok


def test_correlations_are_said_to_be_skipped():
    text = (
        printout("quartet1") + "Correlation of Coefficients:\n   (Intercept) x1\nx1 -0.25\nx2 -0.80 -0.35\n"
    )
    assert lmcheck.verify(text, dataset("quartet1")).verdict.endswith("Skipped 1 other output.")


@pytest.mark.parametrize(
    "term",
    [
        "__import__('os').system('touch {path}')",
        "open('{path}', 'w')",
        "system('touch {path}')",
        "np.save('{path}', x2)",
    ],
)
def test_a_formula_never_runs_as_code(term, tmp_path):
    text = printout("quartet1").replace("x1 + x2", "x1 + " + term.format(path=tmp_path / "ran"))
    with suppress(InputError):
        lmcheck.verify(text, dataset("quartet1"))
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("cov_type", "cov_kwds"),
    [
        ("HC1", {}),
        ("HC3", {"use_t": False}),
        ("HAC", {"maxlags": 2, "use_correction": True}),
        ("fixed scale", {"scale": 2.5}),
    ],
)
def test_lmchecks_own_robust_summary(cov_type, cov_kwds):
    data = dataset("panel")
    text = str(lmcheck.summary(lmcheck.lm("y ~ x1 + sector", data, cov_type=cov_type, cov_kwds=cov_kwds)))
    assert lmcheck.verify(text, data).ok
    assert lmcheck.verify(text).ok
    assert not lmcheck.verify(re.sub("Standard errors: .*", "", text), data).ok


def test_clusters_that_are_not_named_are_found_or_else_unchecked():
    data, options = dataset("panel"), {"cov_type": "cluster", "cov_kwds": {"groups": "firm"}}
    text = str(lmcheck.summary(lmcheck.lm("y ~ x1 + x2", data, **options)))
    assert "those of `firm`" in str(lmcheck.verify(text, data))
    assert lmcheck.verify(text, data.drop(columns="firm")).verdict.startswith("INCOMPLETE")
    assert lmcheck.verify(text, data, **options).ok
    assert lmcheck.verify(text).ok


def test_a_fit_of_another_model_does_not_match():
    audit = lmcheck.verify(printout("my_df"), lmcheck.lm("y ~ X1 + X3 + X4", dataset("my_df")))
    assert "the printout has `X2`, which the model lacks" in cause(audit)


def test_statsmodels_is_not_imported():
    code = (
        "import sys, lmcheck, pandas;"
        "assert lmcheck.verify(sys.stdin.buffer.read().decode(), pandas.read_csv(sys.argv[1])).ok;"
        "assert not {'statsmodels', 'dask'} & set(sys.modules)"
    )
    command = [sys.executable, "-c", code, REFERENCE / "data" / "mtcars.csv"]
    subprocess.run(command, input=printout("factor").encode(), check=True)
