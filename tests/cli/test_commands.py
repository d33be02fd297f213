"""What each subcommand prints, and the status it ends with."""

import json
import os
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import click
import pandas as pd
import pytest
from support.reference import REFERENCE, recorded

import lmcheck
from lmcheck.cli import main

MY_DF = str(REFERENCE / "data" / "my_df.csv")
PANEL = str(REFERENCE / "data" / "panel.csv")
FULL = "y ~ X1 + X2 + X3 + X4"


def text_of(name):
    return Path(name).read_text("utf-8")


def process(*arguments, **keywords):
    return subprocess.run([sys.executable, *arguments], capture_output=True, **keywords)


def test_summary_as_json_has_the_worked_examples_numbers(run):
    result = json.loads(run("summary", MY_DF, FULL, "--json").stdout)
    assert result["ok"] is True
    assert result["coefficients"][1]["term"] == "X1"
    assert result["coefficients"][1]["p_value"] == pytest.approx(1.008681e-32, rel=1e-6, abs=0)
    assert result["statistics"]["f_statistic"] == pytest.approx(354.3369, abs=5e-5)
    assert result["models"][0]["rows"]["used"] == 80


def test_weights_and_subset(run):
    printed = run("summary", "study.csv", "y ~ x", "--weights", "x^2", "--subset", "treated").stdout
    assert printed.startswith(text_of("weighted.txt"))
    assert "Used 7 of 14 rows; dropped 1 for missing values, 6 by the subset." in printed


def test_absorbed_effects_count_the_rows_that_they_drop(run):
    Path("panel.csv").write_text("y,x,id\n1,1,a\n3,2,a\n4,4,a\n2,1,b\n7,3,b\n5,5,c\n6,1,\n")
    printed = run("summary", "panel.csv", "y ~ x | id").stdout
    assert "Fixed effects: id (2 levels)" in printed
    assert "Used 5 of 7 rows; dropped 1 for missing values, 1 for being alone in a level." in printed


def test_robust_errors_are_those_of_rs_sandwich(run):
    cases = [case for case in recorded("sandwich") if set(case["cov_kwds"] or ()) <= {"groups", "maxlags"}]
    cases = list({(case["cov_type"], str(case["cov_kwds"])): case for case in cases}.values())
    assert {case["cov_type"] for case in cases} >= {"HC0", "HC3", "cluster", "HAC"}
    for case in cases:
        keywords = case["cov_kwds"] or {}
        options = [f"--cluster={name}" for name in keywords.get("groups", ())]
        options += [f"--maxlags={keywords['maxlags']}"] if "maxlags" in keywords else []
        options = options or [f"--cov-type={case['cov_type'].lower()}"]
        options += [f"--weights={case['weights']}"] if case["weights"] else []
        result = json.loads(run("summary", PANEL, case["formula"], "--json", *options).stdout)
        assert [row["std_error"] for row in result["coefficients"]] == pytest.approx(
            case["std_error"], rel=1e-9
        )


def test_a_cluster_column_is_a_predictor_only_if_the_formula_says_so(run):
    result = json.loads(run("summary", "study.csv", "y ~ . - arm - day", "--cluster", "day", "--json").stdout)
    assert [row["term"] for row in result["coefficients"]] == ["(Intercept)", "x", "treatedTRUE"]


def test_anova(run):
    assert run("anova", "study.csv", "y ~ x + arm").stdout.startswith(text_of("anova.txt"))
    nested = run("anova", "study.csv", "y ~ day", "y ~ day + treated").stdout
    assert nested.startswith(text_of("nested.txt"))
    assert "Model 2: OK" in nested
    assert "different rows" in run("anova", "study.csv", "y ~ day", "y ~ day + x", status=2).stderr
    table = json.loads(run("anova", "study.csv", "y ~ x + arm", "--json").stdout)["anova"]
    assert [(row["term"], row["Df"]) for row in table] == [("x", 1), ("arm", 2), ("Residuals", 8)]
    assert table[2]["F value"] is None


def test_explain(run):
    printed = run("explain", MY_DF, FULL, "--statistic", "t_value", "--term", "X1").stdout
    assert "20.6" in printed
    assert "-29.27" not in printed
    assert "X1" in run("explain", MY_DF, FULL, "--term", "x1", status=2).stderr


MODEL_COMMANDS = [["summary"], ["audit"], ["anova"], ["explain"], ["report", "-o", "out.md"]]


@pytest.mark.parametrize("command", MODEL_COMMANDS, ids=lambda command: command[0])
def test_every_command_counts_dropped_rows_and_can_disagree(run, command):
    arguments = [*command, "study.csv", "y ~ x + arm"]
    printed = run(*arguments).stdout
    assert "2 for missing values" in printed or "(2 observations deleted due to missingness)" in printed
    result = json.loads(run(*arguments, "--json").stdout)
    assert result.get("models", [result])[0]["rows"]["missing"] == 2
    assert "FAILED" in run(*arguments, "--rtol", "1e-18", status=1).stdout
    assert json.loads(run(*arguments, "--rtol", "1e-18", "--json", status=1).stdout)["ok"] is False


def test_report(run):
    assert "Wrote my_df-report.html" in run("report", MY_DF, FULL).stdout
    assert "354.3" in text_of("my_df-report.html")
    assert "--output" in run("report", MY_DF, "y ~ X1", status=2).stderr
    assert "354.3" in text_of("my_df-report.html")
    run("report", MY_DF, "y ~ X1", FULL, "-o", "both.md")
    assert "Model 2" in text_of("both.md")


@pytest.mark.parametrize("link", [None, os.link, os.symlink])
def test_an_output_that_is_the_input_is_refused(run, link):
    Path("study.csv").rename("study.md")
    before = text_of("study.md")
    if link:
        link("study.md", "out.md")
    message = run("report", "study.md", "y ~ x", "-o", "out.md" if link else "./study.md", status=2).stderr
    assert "is the data file" in message
    assert text_of("study.md") == before


def test_an_output_inside_a_parquet_folder_is_refused(run):
    Path("folder").mkdir()
    lmcheck.read_data("study.csv").to_parquet("folder/1.parquet")
    assert "inside" in run("report", "folder", "y ~ x", "-o", "folder/out.html", status=2).stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["summary", "nowhere.csv", "y ~ x"], "no file nowhere.csv"),
        (["summary", "file:///study.csv", "y ~ x"], "local files only"),
        (["summary", "y ~ x", "study.csv"], "DATA comes first"),
        (["summary", "study.csv", "y ~ treatd"], "`treated`"),
        (["summary", "study.csv", "y ~ x +"], "y ~ x +"),
        (["summary", "study.csv", "y", "~", "x"], "quotes"),
        (["anova", "study.csv", "y", "~", "x"], "quotes"),
        (["summary", "study.csv", "y ~ x", "--weights", "x"], "negative"),
        (["summary", "study.csv", "y ~ x", "--cluster", "site"], "'site'"),
        (["summary", "study.csv", "y ~ x", "--cov-type", "cluster"], "--cluster"),
        (["summary", "study.csv", "y ~ x", "--cov-type", "HC1", "--cluster", "day"], "one kind"),
        (["summary", "study.csv", "y ~ x", "--rtol", "nan"], "--rtol"),
        (["summary", "study.csv", "y ~ x", "--sheet", "1"], "--sheet is for workbooks"),
        (["summary", "study.csv", "y ~ x", "--encoding", "hex"], "not a text encoding"),
        (["summary", ".", "y ~ x"], "Parquet"),
        (["anova", "study.csv", "y ~ x", "--cov-type", "HC3"], "classical"),
        (["report", "study.csv", "y ~ x", "-o", "out.pdf"], ".html"),
        (["report", "study.csv", "y ~ x", "-o", "nowhere/out.html"], "nowhere"),
    ],
)
def test_bad_input_gets_a_short_message(run, arguments, message):
    result = run(*arguments, status=2)
    assert message in result.stderr
    assert result.stdout == ""
    assert len(result.stderr) < 600


CODE = "open('ran', 'w').close()"


@pytest.mark.parametrize(
    "arguments",
    [[f"y ~ I({CODE})"], ["y ~ x", "--weights", CODE], ["y ~ x", "--subset", CODE], ["y ~ np.load(x)"]],
)
def test_formulas_run_no_code(run, arguments):
    run("summary", "study.csv", *arguments, status=2)
    assert not Path("ran").exists()


def test_names_and_levels_are_only_text(run):
    levels = ["\x1b[2Ja", "\x1b[2Jb"] * 3
    pd.DataFrame({"y": [1, 3, 2, 7, 5, 4], CODE: range(6), "g": levels}).to_csv("odd.csv", index=False)
    printed = run("summary", "odd.csv", "y ~ .", color=True).stdout
    assert CODE in printed
    assert "\x1b[2J" not in printed
    assert not Path("ran").exists()


def test_a_fault_in_lmcheck_is_not_reported_as_a_disagreement(run, monkeypatch):
    monkeypatch.setattr(lmcheck, "audit", lambda *_, **__: 1 / 0, raising=False)
    assert "ZeroDivisionError" in run("audit", "study.csv", "y ~ x", status=3).stderr


def test_windows_leaves_stars_and_dollars_in_a_formula_alone(monkeypatch):
    seen = []
    monkeypatch.setattr(click.core, "os", SimpleNamespace(**vars(os) | {"name": "nt"}))
    monkeypatch.setenv("x", "expanded")
    monkeypatch.setattr(sys, "argv", ["lmcheck", "summary", "*", "y ~ d$x"])
    monkeypatch.setattr(
        main.commands["summary"], "callback", lambda data, formula, **_: seen.extend([data, formula])
    )
    main.main(standalone_mode=False)
    assert seen == ["*", "y ~ d$x"]


def test_colour_only_on_a_terminal(run):
    arguments = ("audit", "study.csv", "y ~ x")
    assert "\x1b[32m" in run(*arguments, color=True, env={"NO_COLOR": None}).stdout
    assert "\x1b" not in run(*arguments, color=True, env={"NO_COLOR": "1"}).stdout
    assert "\x1b" not in run(*arguments).stdout


def test_a_real_process_writes_utf8_to_a_pipe_in_any_locale(run):
    environment = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    done = process("-m", "lmcheck", "summary", "study.csv", "y ~ .", env=environment)
    assert (done.returncode, done.stderr) == (0, b"")
    assert done.stdout.startswith(Path("summary.txt").read_bytes())


def test_the_summary_is_out_before_statsmodels_is_imported(run):
    command = [sys.executable, "-X", "importtime", "-m", "lmcheck", "summary", "study.csv", "y ~ ."]
    environment = os.environ | {"PYTHONUNBUFFERED": ""}
    both = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, env=environment).stdout
    before, after = both.split(b"F-statistic")
    assert b" statsmodels\n" not in before
    assert b" statsmodels\n" in after


@pytest.mark.parametrize("command", ["", *main.commands])
def test_help_has_examples_and_loads_nothing_heavy(command):
    done = process("-X", "importtime", "-m", "lmcheck", *command.split(), "--help", text=True)
    assert done.returncode == 0
    assert f"lmcheck {command}" in done.stdout.partition("Examples:")[2]
    assert not {"numpy", "pandas", "flint"} & {line.split()[-1] for line in done.stderr.splitlines()}


@pytest.mark.parametrize(
    "arguments", [["verify", "-"], ["report", "-", "y ~ x"], ["verify", "a.txt", "--data", "-"]]
)
def test_an_output_that_is_standard_input_is_refused(tmp_path, arguments):
    (page := tmp_path / "page.html").write_text("y,x\n1,2\n2,1\n4,4\n")
    (tmp_path / "a.txt").touch()
    with page.open() as given:
        command = [sys.executable, "-m", "lmcheck", *arguments, "-o", "page.html"]
        done = subprocess.run(command, stdin=given, capture_output=True, text=True, cwd=tmp_path)
    assert (done.returncode, page.read_text()) == (2, "y,x\n1,2\n2,1\n4,4\n")
    assert "Choose another --output" in done.stderr
