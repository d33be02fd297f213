"""Verdicts on notebooks whose outputs come from running their cells with statsmodels."""

import ast
import contextlib
import io
import json
import re

import numpy as np
import pandas as pd
import pytest

import lmcheck

OPENING = """import numpy as np, pandas as pd
import statsmodels.api as sm, statsmodels.formula.api as smf
df = pd.read_csv('d.csv')
df = df[df.id > 1].copy()"""
SUMMARY = "print(smf.ols('y ~ x', df).fit().summary())"


@pytest.fixture(autouse=True)
def _data(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rng, n = np.random.default_rng(0), 100
    frame = pd.DataFrame({"x": rng.normal(5, 2, n), "w": rng.uniform(1, 3, n), "id": np.arange(n) // 5})
    frame = frame.assign(g=rng.choice(["b", "A", "c"], n), h=rng.choice(["u", "v"], n))
    frame.assign(y=20 + frame.x + rng.normal(0, 2, n)).round(3).to_csv("d.csv", index=False)


def run(*sources):
    scope, cells = {}, []
    for count, source in enumerate((OPENING, *sources), start=1):
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            exec(compile(ast.parse(source), "cell", "exec"), scope)
        outputs = [{"output_type": "stream", "name": "stdout", "text": printed.getvalue()}]
        cells.append({"cell_type": "code", "source": source, "outputs": outputs, "execution_count": count})
    return cells


def verify(cells, folder):
    notebook = {"cells": cells, "metadata": {"kernelspec": {"language": "python"}}, "nbformat": 4}
    (folder / "n.ipynb").write_text(json.dumps(notebook))
    return lmcheck.verify(folder / "n.ipynb", folder / "d.csv")


def change_the_data():
    frame = pd.read_csv("d.csv")
    frame.assign(y=frame.y + np.arange(len(frame)) % 3).to_csv("d.csv", index=False)


def formula(text, shown="m.summary()", fit=""):
    return f"m = smf.ols({text!r}, df).fit({fit})\nprint({shown})"


@pytest.mark.parametrize(
    "code",
    [
        formula("np.log(y) ~ I(x**2) + np.power(w, 2) + I(x > 5) + g"),
        formula("y ~ x * C(g, Treatment('c')) + center(w)"),
        formula("y ~ 0 + g + bs(x, df=4)"),
        formula("y ~ x + g + np.log(w)", "sm.stats.anova_lm(m)"),
        formula("y ~ x + g", "m.params"),
        formula("y ~ x + g", "m.tvalues[m.pvalues < 0.05].sort_values()"),
        formula("y ~ x + g", "m.conf_int(alpha=0.1)", "cov_type='HC1'"),
        formula("y ~ x + g", "m.conf_int(0.95)"),
        formula("y ~ x + g", "f'Fit: {m.rsquared:.4f}'"),
        formula("y ~ x", "m.bse", "cov_type='cluster', cov_kwds={'groups': df['id']}"),
        "print(sm.OLS(df.y, sm.add_constant(df[['x', 'w']].values, prepend=False)).fit().summary())",
        "print(sm.OLS(df.y, pd.get_dummies(df[['x', 'g']], dtype=float)).fit().summary())",
        "X = sm.add_constant(df.drop(columns=['y', 'g', 'h']))\n"
        "print(sm.WLS(df.y, X, 1 / df.w).fit().summary())",
        "for g in ['b', 'c']:\n    print(smf.ols('y ~ x', df[df.g == g]).fit().summary())",
        "df['e'] = smf.ols('y ~ x', df).fit().resid ** 2\n" + formula("e ~ w"),
        "df['noise'] = np.random.normal(size=len(df))\n" + SUMMARY,
    ],
)
def test_a_followed_model_passes_and_can_fail(code, tmp_path):
    cells = run(code)
    audit = verify(cells, tmp_path)
    assert audit.ok, str(audit)
    assert audit.recomputed
    change_the_data()
    assert verify(cells, tmp_path).status == "failed"


@pytest.mark.parametrize(
    "step",
    [
        "df = df.sample(50)",
        "df['x'] = df.x + np.random.normal(size=len(df))",
        "df['x'] = df.x.apply(lambda v: len(repr(v)))",
        "df['x'] = df.x.ewm(3).mean()",
        "df.update(pd.DataFrame({'x': df.w}))",
        "while len(df) > 50: df = df.iloc[1:]",
        "if df.x.skew() > 9: df['x'] = df.w",
        "exec('df.x = df.w')",
    ],
)
def test_an_unknown_step_is_quoted_and_never_convicts(step, tmp_path):
    audit = verify(run(step, SUMMARY), tmp_path)
    assert audit.status == "incomplete"
    assert step in re.sub(r"\s+", " ", str(audit))


@pytest.mark.parametrize("code", ["df = df.sample(50, random_state=1)\n" + SUMMARY, formula("y ~ g:h")])
def test_a_guess_confirms_and_never_convicts(code, tmp_path):
    cells = run(code)
    assert verify(cells, tmp_path).ok
    change_the_data()
    assert verify(cells, tmp_path).status == "incomplete"


def test_cells_are_taken_in_the_order_in_which_they_ran(tmp_path):
    opening, double, fit, later = run("df['x'] = df.x * 2", SUMMARY, "df['y'] = 0")
    assert verify([opening, later, fit, double], tmp_path).ok
    double["execution_count"], later["execution_count"] = 4, 2
    later["source"] = "pass"
    assert verify([opening, later, fit, double], tmp_path).status == "failed"


def test_a_gap_in_the_counts_may_hide_a_step(tmp_path):
    opening, _, fit = run("df['x'] = df.x * 2", SUMMARY)
    audit = verify([opening, fit], tmp_path)
    assert audit.status == "incomplete"
    assert "counts" in str(audit)


def test_a_cell_that_was_run_again_later_is_tried_in_its_place(tmp_path):
    opening, new, fit = run("df['z'] = df.x * 2", formula("y ~ z"))
    assert verify([opening, new | {"execution_count": 9}, fit], tmp_path).ok


def test_other_estimators_are_skipped(tmp_path):
    audit = verify(run(SUMMARY, "print(smf.rlm('y ~ x', df).fit().params)"), tmp_path)
    assert audit.ok
    assert len(audit.skipped) == 1


@pytest.mark.parametrize(
    "code",
    [
        "open('made', 'w').write('x')\n__import__('os').system('touch made')\n!touch made",
        'df.to_csv(\'made\')\ndf.query(\'@open("made", "w")\')\nsmf.ols(\'y ~ open("made", "w")\', df).fit()',
        "s = 'a' * 10**12\nt = 9**9**9\nu = f'{1:999999999999}' + '%999999999999d' % 1",
        "for i in range(10**12): pass\nwhile True: pass",
        "a = [1]\nfor i in range(200):\n    a = [a, a]\nb = {(a,): str(a)}\nc = a == a",
        "s = 'ab'\nfor i in range(200):\n    s = s + s.replace('a', s)",
        "def f(n):\n    return f(n) + f(n) + f(n) + f(n)\nf(1)",
        "for i in range(200):\n  for j in range(200):\n    for k in range(200):\n      z = i",
        "z = df.x\nfor i in range(150):\n    z = z + z\ndf['z'] = z",
        "z = " + "+".join(["1"] * 5000),
        "this is not Python (",
    ],
)
def test_no_code_is_run_and_none_runs_away(code, tmp_path):
    opening, other, fit = run("pass", SUMMARY)
    assert verify([opening, other | {"source": code}, fit], tmp_path).ok
    assert not (tmp_path / "made").exists()


def test_a_path_in_the_code_is_not_opened(tmp_path):
    pd.read_csv("d.csv").iloc[::2].to_csv("other.csv", index=False)
    audit = verify(run(f"df = pd.read_csv({str(tmp_path / 'other.csv')!r})", SUMMARY), tmp_path)
    assert audit.status == "incomplete"
