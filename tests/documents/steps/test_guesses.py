"""Guesses at what a document leaves unsaid confirm its numbers, and never convict."""

import json
import re
import warnings

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf

import lmcheck
from lmcheck.design.syntax import Name
from lmcheck.documents.steps.r import reader
from lmcheck.documents.steps.replay import interpreter
from lmcheck.documents.steps.replay.sources import sources_in
from lmcheck.documents.steps.steps import UNLISTED, Load, call
from lmcheck.errors import InputError
from lmcheck.reconciler.recovery import refitting

OPENING = "import pandas as pd, statsmodels.formula.api as smf\ndf = pd.read_csv('d.csv')\n"


@pytest.fixture
def frame():
    rng, n = np.random.default_rng(1), 60
    frame = pd.DataFrame(
        {"weight": rng.uniform(1, 9, n), "power": rng.uniform(50, 90, n), "am": np.arange(n) % 2}
    )
    frame["mileage"] = 30 - frame.weight + 4 * np.log(frame.power) + 3 * frame.am + rng.normal(0, 1, n)
    return frame.assign(firm=np.arange(n) // 5).round(3)


def summary(formula, data):
    return str(smf.ols(formula, data).fit().summary())


def messages(audit):
    return " ".join(finding.message for finding in audit.findings)


def notebook(path, *cells):
    cells = [
        {
            "cell_type": "code",
            "source": source,
            "execution_count": count,
            "outputs": [{"output_type": "stream", "name": "stdout", "text": printed}] if printed else [],
        }
        for count, source, printed in cells
    ]
    whole = {"cells": cells, "metadata": {"kernelspec": {"language": "python"}}, "nbformat": 4}
    path.write_text(json.dumps(whole, indent=1, sort_keys=True))  # as Jupyter does: outputs above source
    return path


@pytest.mark.parametrize("as_file", [False, True])
def test_columns_that_were_renamed_or_logged_are_found_by_their_numbers(frame, tmp_path, as_file):
    theirs = frame.assign(mile=frame.mileage, log_power=np.log(frame.power), gears=frame.am)
    printout = summary("mile ~ weight + log_power + gears", theirs)
    frame.to_csv(tmp_path / "cars.csv", index=False)
    audit = lmcheck.verify(printout, tmp_path / "cars.csv" if as_file else frame)
    assert audit.ok
    for pair in ("`mileage` for `mile`", "log(`power`) for `log_power`", "`am` for `gears`"):
        assert pair in messages(audit)


def test_a_factor_that_was_renamed_is_found_by_its_levels(frame):
    data = frame.assign(gear=frame.firm % 3 + 1)
    theirs = data.assign(AsGear2=1 * (data.gear == 2), AsGear3=1 * (data.gear == 3))
    audit = lmcheck.verify(summary("mileage ~ weight + AsGear2 + AsGear3", theirs), data)
    assert audit.ok
    assert "`gear` for `AsGear`" in messages(audit)


def test_a_column_that_nothing_reproduces_stays_lacking(frame):
    audit = lmcheck.verify(summary("mileage ~ weight2", frame.assign(weight2=frame.weight**2)), frame)
    assert audit.status == "incomplete"
    assert "no column for `weight2`" in messages(audit)


def test_a_few_digits_identify_no_column():
    data = pd.DataFrame({"x": [1, 2, 3, 4, 5], "y": [2, 1, 5, 4, 8]})
    printout = "Call:\nlm(formula = y ~ z, data = d)\n\nCoefficients:\n(Intercept)    z\n       -0.5  1.5\n"
    assert lmcheck.verify(printout, data).status == "incomplete"
    assert lmcheck.verify(printout, data.rename(columns={"x": "z"})).ok


@pytest.mark.filterwarnings("ignore:The design matrix is rank-deficient")
def test_the_dummy_trap_is_a_true_record(frame):
    data = frame.assign(manual=1 - frame.am)
    fit = smf.ols(formula := "mileage ~ weight + am + manual", data).fit()
    audit = lmcheck.verify(printout := str(fit.summary()), data)
    assert (audit.status, audit.recomputed) == ("incomplete", True)
    slipped = printout.replace(f"{fit.params['weight']:.4f}", f"{fit.params['weight'] + 0.0002:.4f}")
    assert lmcheck.verify(slipped, data, formula=formula).status == "failed"
    assert "agree with the shortest" in messages(audit)
    assert (
        lmcheck.verify(printout, data.assign(mileage=data.mileage + data.am), formula=formula).status
        == "failed"
    )


@pytest.mark.filterwarnings("ignore")
def test_errors_from_two_clusters_are_a_true_record(frame, tmp_path):
    frame.to_csv(tmp_path / "d.csv", index=False)
    fit = smf.ols("mileage ~ am", frame).fit(cov_type="cluster", cov_kwds={"groups": frame.am})
    code = OPENING + "m = smf.ols('mileage ~ am', df).fit(cov_type='cluster', cov_kwds={'groups': df.am})\n"
    path = notebook(tmp_path / "n.ipynb", (1, code + "print(m.summary())", str(fit.summary())))
    audit = lmcheck.verify(path, tmp_path / "d.csv")
    assert (audit.status, audit.recomputed) == ("incomplete", True)
    assert lmcheck.verify(path, frame.assign(mileage=frame.mileage + 1)).status == "failed"


def test_a_cell_s_summaries_go_with_its_fits_in_turn(frame, tmp_path):
    frame.to_csv(tmp_path / "d.csv", index=False)
    formulas = ["mileage ~ weight", "mileage ~ power + am"]
    code = OPENING + "".join(f"print(smf.ols('{each}', df).fit().summary())\n" for each in formulas)

    def status(formulas):
        printed = "\n".join(summary(each, frame) for each in formulas)
        return lmcheck.verify(notebook(tmp_path / "n.ipynb", (1, code, printed)), tmp_path / "d.csv").status

    assert status(formulas) == "ok"
    assert status(formulas[::-1]) == "incomplete"


def test_columns_computed_in_single_precision_do_not_convict(frame, tmp_path):
    data = frame.assign(price=frame.mileage + 3000).astype({"price": "float32"})
    data.to_stata(tmp_path / "d.dta", write_index=False)
    code = "import pandas as pd, statsmodels.formula.api as smf\ndf = pd.read_stata('d.dta')\n"
    code += "df['price'] = df['price'] / 3\nprint(smf.ols('price ~ weight', df).fit().params)"

    def verdict(divisor):
        fit = smf.ols("price ~ weight", data.assign(price=data.price / divisor)).fit()
        printed = f"{fit.params.to_string(float_format='{:.8f}'.format)}\ndtype: float64\n"
        cell = (1, code, printed)
        return lmcheck.verify(notebook(tmp_path / "n.ipynb", cell), tmp_path / "d.dta")

    assert verdict(3).status == "incomplete"
    assert "single precision" in messages(verdict(3))
    assert verdict(4).status == "failed"


def test_a_cell_that_lost_its_count_is_tried(frame, tmp_path):
    frame.to_csv(tmp_path / "d.csv", index=False)
    fit = (
        2,
        "print(smf.ols('mileage ~ weight', df).fit().summary())",
        summary("mileage ~ weight", frame[10:]),
    )
    for first, status in ((2, "ok"), (3, "incomplete")):
        path = notebook(tmp_path / "n.ipynb", (0, f"{OPENING}df = df[df.firm >= {first}]", ""), fit)
        assert lmcheck.verify(path, tmp_path / "d.csv").status == status


# By hand: the slope is Sxy / Sxx = 15 / 10, and RSS = 30 - 22.5, so its error is the root of 2.5 / 10.
LINE = pd.DataFrame({"x": [1, 2, 3, 4, 5], "y": [2, 1, 5, 4, 8]})
LABELLED = """> m <- lm(y ~ x, data = d)
> stargazer(m, type = "text", covariate.labels = "Years of school")

===============================================
                        Dependent variable:    
                    ---------------------------
                                 y             
-----------------------------------------------
Years of school               1.500*           
                              (0.500)          
                                               
Constant                      -0.500           
                              (1.658)          
                                               
-----------------------------------------------
Observations                     5             
R2                             0.750           
===============================================
Note:               *p<0.1; **p<0.05; ***p<0.01
"""  # noqa: W291, W293


def test_a_table_s_own_label_is_placed_by_its_estimate():
    labelled = LABELLED.replace("                 y  ", "               Wage ")
    audit = lmcheck.verify(labelled, LINE)
    assert audit.ok
    assert "`Years of school` is `x`" in messages(audit)
    assert lmcheck.verify(labelled, LINE.assign(x=LINE.x * 2)).status == "incomplete"


def test_clusters_are_not_guessed_for_a_large_model(frame, monkeypatch):
    fit = sm.OLS(frame.mileage, sm.add_constant(frame[["weight", "power"]]))
    fit = fit.fit(cov_type="cluster", cov_kwds={"groups": frame.firm})
    printout = str(fit.summary())
    assert lmcheck.verify(printout, frame).ok
    monkeypatch.setattr(refitting, "_MOST_PRODUCTS_TRIED", 100)
    assert lmcheck.verify(printout, frame).status == "incomplete"


PRINTED = "> lm(y ~ x, data = d)\n\nCall:\nlm(formula = y ~ x, data = d)\n\n"
PRINTED += "Coefficients:\n(Intercept)    x\n       -0.5  1.5\n"


def test_runaway_loops_are_refused_before_they_are_read(monkeypatch):
    seen, evaluate = [], reader.Reader.evaluate
    monkeypatch.setattr(reader.Reader, "evaluate", lambda *given: seen.append(1) or evaluate(*given))
    loops = "> for (i in 1:200) for (j in 1:200) for (k in 1:200) d$y <- d$y + 1\n"
    audit = lmcheck.verify(f'> d <- read.csv("w.csv")\n{loops}{PRINTED}', LINE.assign(y=LINE.y - 1))
    assert audit.status == "incomplete"
    assert re.search("line 2.*too many", messages(audit))
    assert len(seen) < 20_000


def test_labels_that_the_load_settles_need_no_note(tmp_path):
    data = LINE.assign(g=pd.Categorical(list("aabba")))
    data.to_stata(tmp_path / "w.dta", write_index=False)
    log = '> d <- foreign::read.dta("w.dta")\n> d <- d[d$g != "c", ]\n' + PRINTED
    with warnings.catch_warnings(record=True) as shown:
        warnings.simplefilter("always")
        assert lmcheck.verify(log, tmp_path / "w.dta").ok
    assert not [each for each in shown if "--codes-for" in str(each.message)]


def test_looking_at_a_column_is_no_work(monkeypatch):
    monkeypatch.setattr(interpreter, "MAX_CELLS", 1)
    (source,) = sources_in(LINE)
    replay = interpreter.Replay([source], source)
    assert len(replay.value(Load(UNLISTED, "d", "R"), Name("x"))) == 5
    with pytest.raises(InputError, match="limit"):
        replay.value(Load(UNLISTED, "d", "R"), call("log", Name("x")))
