"""``lmcheck verify`` on what R printed and saved."""

import json
from pathlib import Path

import pandas as pd
import pytest

import lmcheck

MODEL = ("--data", "study.csv", "--formula", "y ~ .")


def edit(name, old, new, encoding="utf-8"):
    text = Path(name).read_text("utf-8")
    assert old in text
    Path(name).write_text(text.replace(old, new), encoding)
    return name


def test_with_data_and_without(run):
    assert "agree with exact arithmetic" in run("verify", "summary.txt", "--data", "study.csv").stdout
    assert "agree with exact arithmetic" in run("verify", "weighted.txt", "--data", "write_csv2.csv").stdout
    assert "Nothing was recomputed" in run("verify", "-", input=Path("summary.txt").read_bytes()).stdout


def test_a_wrong_digit(run):
    edit("summary.txt", "0.7975", "0.7976")
    result = json.loads(run("verify", "summary.txt", "--data", "study.csv", "--json", status=1).stdout)
    assert [check["statistic"] for check in result["checks"] if check["status"] != "agrees"] == ["r_squared"]


@pytest.mark.parametrize("claims", [["summary.txt", "--data", "study.csv"], ["coefficients.csv", *MODEL]])
def test_dropped_rows_are_counted(run, claims):
    assert "2 for missing values" in run("verify", *claims).stdout


def test_only_the_models_columns_can_be_at_fault(run):
    run("verify", "weighted.txt", "--data", edit("study.csv", "2024-01-08", "soon"))


def test_a_column_that_r_took_for_a_factor_is_one(run):
    for name in ("study.csv", "summary.txt"):
        edit(edit(name, "Nan", "2"), "None", "3+")
    edit("study.csv", "größer", "1")
    run("verify", "summary.txt", "--data", "study.csv")


def test_names_as_rs_read_csv_makes_them(run):
    edit("write_csv.csv", '"x"', '"net income"')
    edit(edit("summary.txt", "\nx ", "\nnet.income "), "y ~ .", "y ~ . - X")
    run("verify", "summary.txt", "--data", "write_csv.csv")


def test_the_printouts_encoding_is_its_own(run):
    edit("summary.txt", "‘", "‘", "cp1252")
    run("verify", "summary.txt", "--data", "study.csv")
    refusal = run("verify", "summary.txt", "--data", "study.csv", "--printout-encoding", "ascii", status=2)
    assert "as in --printout-encoding" in refusal.stderr
    run("verify", "summary.txt", "--data", "study.csv", "--printout-encoding", "cp1252")
    run("verify", "summary.txt", "--encoding", "cp1252")


def test_a_table_in_each_form(run):
    run("verify", "coefficients.csv", *MODEL)
    run("verify", "-", *MODEL, input=Path("coefficients.csv").read_bytes())
    table = pd.read_csv("coefficients.csv", index_col=0).rename_axis("term")
    with pd.ExcelWriter("table.xlsx") as book:
        pd.DataFrame({"Read me": ["From R"]}).to_excel(book, sheet_name="About")
        table.to_excel(book, startrow=2)
    table.to_csv("rounded.csv", sep=";", decimal=",", float_format="%.3f")
    table.to_parquet("table.parquet")
    for name in ("table.xlsx", "rounded.csv", "table.parquet"):
        run("verify", name, *MODEL)
    run("verify", edit("rounded.csv", "0,040", "0,041"), *MODEL, status=1)


def test_a_tables_trailing_zeros_count_as_digits(run):
    Path("table.csv").write_text("term,estimate\n(Intercept),11.9\nx,0.1\n")
    Path("line.csv").write_text("y,x\n11.8,0\n12.13,1\n12.06,2\n")  # 11.8667 + 0.13 x
    model = ("--data", "line.csv", "--formula", "y ~ x")
    run("verify", "table.csv", *model)
    run("verify", edit("table.csv", "0.1", "0.10"), *model, status=1)


def test_a_parquet_folder(run):
    frame = lmcheck.read_data("study.csv")
    Path("folder").mkdir()
    for k in range(0, len(frame), 4):
        frame[k : k + 4].to_parquet(f"folder/part-{k}.parquet")
    result = run("verify", "summary.txt", "--data", "folder")
    assert "agree with exact arithmetic" in result.stdout
    assert result.stderr == ""
    run("verify", "coefficients.csv", "--data", "folder", "--formula", "y ~ .")
    assert "--missing" in run("verify", "summary.txt", "--data", "folder", "--missing", "9", status=2).stderr
    Path("folder/part-4.parquet").unlink()
    run("verify", "summary.txt", "--data", "folder", status=1)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["coefficients.csv", "--formula", "y ~ ."], "--data"),
        (["-", "--data", "-"], "standard input"),
        (["letter.txt"], "no regression output"),
        (["summary.txt", "--response", "y"], "--data"),
        (["summary.txt", "--data", "study.csv", "--data", "study=write_csv.csv"], "NAME=FILE"),
        (["summary.txt", "-o", "summary.txt"], "is the document"),
        (["summary.txt", "--data", "study.csv", "-o", "study.csv"], "is the data file"),
        (["summary.txt", "-o", "page.docx"], "must end in .html"),
        (["summary.txt", "--weights", "x"], "--data"),
    ],
)
def test_bad_input(run, arguments, message):
    Path("letter.txt").write_text("The tables follow next week.", "utf-8")
    assert message in run("verify", *arguments, status=2).stderr


def test_a_call_runs_no_code(run):
    edit("summary.txt", "y ~ .", "y ~ I(open('ran', 'w').close())")
    run("verify", "summary.txt", "--data", "study.csv")  # its rows spell out the model
    assert not Path("ran").exists()
