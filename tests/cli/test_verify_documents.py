"""``lmcheck verify`` on documents of several models, with several files of data."""

import json
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from support.reference import REFERENCE

import lmcheck

OUTPUTS = json.loads((REFERENCE / "outputs.json").read_text("utf-8"))["cases"]
SAMPLE = [case for k, case in enumerate(OUTPUTS) if k % 8 == 0 or re.search("clustered|nova", case["id"])]
rng = np.random.default_rng(5)
CARS = pd.DataFrame({"mpg": rng.normal(20, 5, 30), "wt": rng.normal(3, 1, 30), "foreign": [0, 1] * 15}).round(
    2
)
OTHERS = CARS.assign(mpg=CARS["mpg"].to_numpy()[::-1])


def printout(formula, data, name="d", **options):
    text = str(lmcheck.summary(lmcheck.lm(formula, data, **options)))
    return f"Call:\nlm(formula = {formula}, data = {name})\n\n" + text[text.index("Residuals:") :]


def stata(command, formula, data):
    rows = lmcheck.tidy(lmcheck.lm(formula, data)).replace("(Intercept)", "_cons").itertuples()
    lines = [f"{row.term:>12} | {row.estimate:10.6f} {row.std_error:10.6f}" for row in rows]
    heading = f"{formula.split()[0]:>12} |      Coef.  Std. Err."
    return "\n".join([f". {command}", "", "-" * 36, heading, "-" * 13 + "+" + "-" * 22, *lines, "-" * 36, ""])


@pytest.fixture
def log(run):
    CARS.to_csv("cars.csv", index=False)
    OTHERS.to_csv("others.csv", index=False)
    texts = [printout("mpg ~ wt", CARS, "cars"), printout("mpg ~ wt + foreign", OTHERS, "d")]
    Path("a.log").write_text("\n".join(texts), "utf-8")
    return 2 + texts[0].count("\n")


def test_each_model_has_a_line_and_its_own_data(run, log):
    printed = run("verify", "a.log", "--data", "cars.csv", "--data", "d=others.csv").stdout
    assert f"OK: 2 models (lines 1 and {log})" in printed
    swapped = run("verify", "a.log", "--data", "cars=others.csv", "--data", "d=cars.csv", "--json", status=1)
    parts = json.loads(swapped.stdout)["parts"]
    assert [(part["line"], part["ok"]) for part in parts] == [(1, False), (log, False)]


@pytest.mark.parametrize("case", SAMPLE, ids=lambda case: case["id"])
def test_the_command_finds_the_columns_of_any_programs_model(run, case):
    data = REFERENCE / "data" / f"{case['data']}.csv"
    expected = lmcheck.verify(case["text"], pd.read_csv(data), response=case["response"])
    options = ["--data", str(data), *["--response", case["response"]] * bool(case["response"])]
    printed = run("verify", "-", *options, input=case["text"].encode(), status=int(not expected.ok)).stdout
    assert printed.startswith(expected.verdict)


def test_a_bad_cell_stops_only_the_model_that_uses_it(run, log):
    CARS.assign(foreign=["<1", *CARS["foreign"][1:]]).to_csv("cars.csv", index=False)
    printed = run("verify", "a.log", "--data", "cars.csv", status=1).stdout
    assert "OK: Line 1, mpg ~ wt." in printed
    assert f"Not checked:\n- Line {log}," in printed
    assert "'<1' is not a number" in " ".join(printed.split())


def test_statas_labelled_columns_are_numbers_where_stata_takes_them_so(run):
    pyreadstat.write_dta(CARS, "cars.dta", variable_value_labels={"foreign": {0: "Domestic", 1: "Foreign"}})
    texts = [
        stata("regress mpg wt foreign", "mpg ~ wt + foreign", CARS),
        stata("regress foreign wt", "foreign ~ wt", CARS),
        stata("regress mpg wt if foreign == 1", "mpg ~ wt", CARS[CARS["foreign"] == 1]),
        stata("regress mpg i.foreign", "mpg ~ foreign", CARS).replace("   foreign |", " 1.foreign |"),
    ]
    Path("a.log").write_text("\n".join(texts))
    assert run("verify", "a.log", "--data", "cars.dta").stdout.startswith("OK: all 18 numbers from 4 models")


def test_a_response_for_a_table_that_names_none(run, log):
    table = lmcheck.tidy(lmcheck.lm("mpg ~ wt", CARS))[["term", "estimate", "std_error"]].round(3)
    Path("table.html").write_text(table.to_html(index=False))
    CARS.assign(remark=["1", "<2"] * 15).to_csv("cars.csv", index=False)
    run("verify", "table.html", "--data", "cars.csv", "--response", "mpg")
    run("verify", "table.html", "--data", "cars.csv", "--response", "foreign", status=1)


def test_the_page_is_written_whatever_the_verdict(run, log):
    result = run("verify", "a.log", "--data", "cars.csv", "-o", "marked.html", "--json", status=1)
    assert not json.loads(result.stdout)["ok"]
    assert "<title>Verification of a.log</title>" in Path("marked.html").read_text("utf-8")


def test_without_data_nothing_heavy_is_imported(log):
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "lmcheck", "verify", "a.log"],
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "click" in imported
    assert not imported & {"pandas", "statsmodels", "scipy"}
