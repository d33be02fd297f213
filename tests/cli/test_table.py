"""``lmcheck table``."""

import json
from pathlib import Path

import pytest
from support.reference import REFERENCE

COMMAND = ("table", str(REFERENCE / "data" / "mtcars.csv"), "mpg ~ wt", "mpg ~ wt + hp")


def test_it_prints_the_table_and_each_verdict(run):
    text = run(*COMMAND, "--label", "wt=Weight", "--keep", "wt", "--stars", "none", "--digits", "2").stdout
    lines = [line.split() for line in text.splitlines()]
    assert ["Weight", "-5.34", "-3.88"] in lines
    assert text.count(": OK: ") == 2


def test_it_writes_a_file_or_json(run):
    run(*COMMAND, "--name", "Small", "--name", "Large", "--statistic", "t_value", "-o", "table.tex")
    assert "& Small & Large" in Path("table.tex").read_text("utf-8")
    row = json.loads(run(*COMMAND, "--json").stdout)["table"][4]
    assert row == {"term": "hp", "statistic": "estimate", "(1)": None, "(2)": pytest.approx(-0.03177294698)}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--label", "wt"], "NAME=TEXT"),
        (["--label", "weight=Weight"], "`weight`"),
        (["--name", "Only"], "once for each"),
        (["--stars", "few"], "p-values"),
        (["-o", "table.pdf"], "names no format"),
    ],
)
def test_bad_options_are_refused(run, options, message):
    assert message in run(*COMMAND, *options, status=2).stderr


def test_a_report_takes_a_type_and_a_control(run):
    model = (COMMAND[1], "mpg ~ factor(cyl) * factor(am)")
    run("report", *model, "--type", "3", "--control", "cyl=4", "--section", "results", "-o", "r.md")
    text = Path("r.md").read_text("utf-8")
    assert all(words in text for words in ("Type III", "`cyl8 - cyl4`", "Dunnett"))
