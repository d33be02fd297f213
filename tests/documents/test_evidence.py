"""The three rules of evidence. The tables' numbers are statsmodels', and the printouts are R's."""

import html
import json

import pytest
import statsmodels.formula.api as smf
from support.reference import dataset, recorded

import lmcheck

CARS, PANEL = dataset("mtcars"), dataset("panel")
PRINTED = {case["id"]: case["text"] for case in recorded("outputs")}
OTHERS = recorded("outputs", "others")
SUMMARY = PRINTED["summary, decimal commas"]
MODEL = smf.ols("mpg ~ wt + hp + qsec", CARS)
LEGEND = "* p < 0.05, ** p < 0.01, *** p < 0.001"


def table(note="", results=None, number="{:.3f}".format, n="32", heading="mpg"):
    results = results or MODEL.fit()
    rows = [f"| | {heading} |", "|---|---|"]
    for term, estimate in results.params.items():
        stars = "*" * sum(results.pvalues[term] < limit for limit in (0.05, 0.01, 0.001))
        rows += [f"| {term} | {number(estimate)}{stars} |", f"| | ({number(results.bse[term])}) |"]
    return "\n".join([*rows, f"| N | {n} |", "", f"{note} {LEGEND}"])


def clustered(by):
    return MODEL.fit(cov_type="cluster", cov_kwds={"groups": CARS[by]}, use_t=True)


def status(text, data=CARS, **options):
    return lmcheck.verify(text, data, **options).status


def test_a_guessed_model_confirms_but_does_not_convict():
    assert status(table()) == "ok"
    other_rows = table(results=smf.ols(MODEL.formula, CARS[CARS.cyl > 4]).fit(), n="21")
    audit = lmcheck.verify(other_rows, CARS)
    assert audit.status == "incomplete"
    assert "formula=" in str(audit)
    assert status(other_rows, formula=MODEL.formula) == "failed"


def test_a_guess_that_reproduces_the_rest_convicts_one_number():
    assert status(table().replace("-4.359", "-4.959")) == "failed"


@pytest.mark.parametrize(
    "note",
    [
        "Standard errors in parentheses. Table 3 reports robustness checks.",
        "Standard errors in parentheses. Black and white respondents only.",
        "Non-robust standard errors in parentheses.",
        "Standard errors in parentheses. Cars are clustered near the median weight.",
    ],
)
def test_a_note_is_read_only_for_what_it_says_of_the_errors(note):
    assert status(table(note)) == "ok"


@pytest.mark.parametrize(
    "note",
    [
        "Standard errors clustered at cyl level in parentheses.",
        "Standard errors, clustered by cyl, in parentheses.",
        "Robust standard errors in parentheses are clustered at the cyl level.",
    ],
)
def test_the_clusters_that_are_stated_bind(note):
    assert status(table(note, clustered("cyl"))) == "ok"
    assert status(table(note, clustered("gear"))) == "failed"


@pytest.mark.parametrize(
    "note", ["Robust standard errors in parentheses.", "White standard errors in parentheses."]
)
def test_robust_errors_that_are_stated_bind(note):
    assert status(table(note, MODEL.fit(cov_type="HC1", use_t=True))) == "ok"
    assert status(table(note)) != "ok"


@pytest.mark.parametrize(
    ("results", "name"), [(MODEL.fit(cov_type="HC3", use_t=True), "HC3"), (clustered("gear"), "gear")]
)
def test_where_the_text_is_silent_any_usual_errors_pass_and_are_named(results, name):
    audit = lmcheck.verify(table("Standard errors in parentheses.", results), CARS)
    assert audit.ok
    assert any(name in finding.message for finding in audit.findings)


def test_clusters_may_be_the_combinations_of_two_columns():
    note = "Standard errors clustered by cyl^am."
    cells = MODEL.fit(cov_type="cluster", cov_kwds={"groups": 10 * CARS.cyl + CARS.am}, use_t=True)
    assert status(table(note, cells)) == "ok"
    assert status(table(note, clustered("cyl"))) == "failed"


def test_a_raised_two_is_a_square():
    squared = table(results=smf.ols("mpg ~ wt + I(wt ** 2)", CARS).fit())
    assert status(squared.replace("I(wt ** 2)", "wt²")) == "ok"


def test_stars_without_a_legend_cannot_fail():
    bare = table().replace(LEGEND, "")
    assert status(bare) == "ok"
    assert status(bare.replace("0.511", "0.511***")) == "consistent"
    assert status(table().replace("0.511", "0.511***")) == "failed"


@pytest.mark.parametrize("name", OTHERS)
@pytest.mark.parametrize("data", [PANEL, None], ids=["data", "alone"])
def test_what_is_identified_is_skipped_and_never_refitted(name, data):
    audit = lmcheck.verify(
        f"{SUMMARY}\n\nAnd then there was another analysis of the data.\n\n{OTHERS[name]}", data
    )
    assert audit.ok, audit
    assert len(audit.parts) == 1
    assert audit.skipped
    assert "Skipped" in audit.verdict


def test_a_document_of_other_models_has_nothing_to_check():
    audit = lmcheck.verify(OTHERS["glm"], PANEL)
    assert (audit.status, audit.parts, len(audit.skipped)) == ("incomplete", (), 1)


@pytest.mark.parametrize("heading", ["Logit", "2SLS", "Poisson"])
def test_a_column_of_another_estimator_is_skipped(heading):
    assert not lmcheck.verify(table(heading=heading), CARS, response="mpg").parts


@pytest.mark.parametrize("cell", ["9 999", "9'999", "9\N{NARROW NO-BREAK SPACE}999", "9,999"])
def test_thousands_as_typeset_are_read(cell):
    assert status(table(n=cell)) == "failed"


@pytest.mark.parametrize("minus", "\N{MINUS SIGN}\N{EN DASH}\N{FIGURE DASH}\N{NON-BREAKING HYPHEN}")
def test_any_minus_and_a_middle_dot_are_read(minus):
    def typeset(value):
        return f"{value:.3f}".replace("-", minus).replace(".", "·")

    assert status(table(number=typeset)) == "ok"
    assert status(table(number=typeset).replace(f"{minus}4·359", "4·359")) == "failed"


def test_an_error_after_a_plus_or_minus_sign_is_read():
    results = MODEL.fit()
    rows = (
        f"| {term} | {results.params[term]:.3f} ± {results.bse[term]:.3f} |" for term in results.params.index
    )
    text = "\n".join(["| | mpg |", "|---|---|", *rows, "| N | 32 |"])
    assert status(text) == "ok"
    assert status(text.replace("0.753", "0.573")) == "failed"


@pytest.mark.parametrize("cell", ["-4.3x9", "-4.359 or so", "-4..359"])
def test_a_cell_that_is_no_number_is_unread(cell):
    assert status(table().replace("-4.359***", cell)) in ("incomplete", "failed")


@pytest.mark.parametrize("between", ["\n\n     Notes on panels\n3  RESULTS        7\n\n", "\n.\n", "\n...\n"])
@pytest.mark.parametrize("data", [PANEL, None], ids=["data", "alone"])
def test_a_page_break_or_an_elision_causes_no_failure(between, data):
    text = SUMMARY.replace("\nx2 ", f"{between}x2 ")
    audit = lmcheck.verify(text, data)
    assert audit.status in ("ok", "consistent"), audit
    assert sum(check.statistic == "estimate" for check in audit.checks) == 5


def test_rows_that_are_cut_out_are_not_passed_over():
    text = "\n".join(line for line in SUMMARY.split("\n") if not line.startswith("x2 "))
    assert (status(text, None), status(text, PANEL)) == ("consistent", "consistent")


def test_a_table_that_names_no_response_is_tried_on_each_column():
    assert status(table(heading="(1)")) == "ok"
    assert status(table(heading="(1)"), CARS.drop(columns="mpg")) == "incomplete"


def test_a_relation_that_most_rows_of_an_unknown_table_fail_does_not_convict():
    odds = (
        "term  estimate  std.error  statistic\na  2.718  0.500  2.000\nb  7.389  0.500  4.000\nc  "
        "1.649  0.250  2.000"
    )
    assert status(odds, None) == "incomplete"
    slip = (
        "term  estimate  std.error  statistic\na  1.000  0.500  2.000\nb  2.000  0.500  4.000\nc  "
        "0.900  0.250  2.000"
    )
    assert status(slip, None) == "failed"


def test_numbers_with_nothing_to_be_held_to_are_consistent_and_not_ok():
    audit = lmcheck.verify(str(MODEL.fit().summary()))
    assert (audit.status, audit.ok) == ("consistent", False)
    assert audit.verdict.startswith("CONSISTENT")


def test_the_status_and_what_was_skipped_are_stored():
    audit = lmcheck.verify(f"{MODEL.fit().summary()}\n\n{OTHERS['glm']}\n{SUMMARY}")
    again = lmcheck.Audit.from_json(audit.to_json())
    assert (again.status, again.verdict, again.skipped) == ("consistent", audit.verdict, audit.skipped)
    assert [(part.title, part.place) for part in again.parts] == [(p.title, p.place) for p in audit.parts]


def test_an_audit_stored_without_a_status_is_not_made_better_than_it_was():
    stored = lmcheck.verify(str(MODEL.fit().summary())).to_dict()
    del stored["status"], stored["complete"]
    assert lmcheck.Audit.from_json(json.dumps(stored)).status == "incomplete"


def test_many_sound_models_fit_on_one_screen_after_the_one_that_fails():
    wrong = SUMMARY.replace("R-squared:  0,", "R-squared:  0,1", 1)
    shown = str(lmcheck.verify("\n".join([SUMMARY] * 199 + [wrong])))
    assert len(shown.split("\n")) < 24
    assert shown.index("y ~ x1 + x2 + sector: FAILED") < shown.index("OK: 199 models")


def test_a_row_that_tests_is_no_coefficient():
    text = table().replace("| N |", "| F test for wt and hp | 41.2 |\n| | [0.000] |\n| N |")
    assert status(text, None) == "consistent"


def test_a_legend_makes_the_lack_of_stars_a_claim():
    text = (
        "| | y |\n|---|---|\n| x | 0.10 |\n| | (0.20) |\n| N | 90 |\n\nStandard errors in "
        f"parentheses. {LEGEND}"
    )
    assert (status(text, None), status(text.replace("0.10", "9.90"), None)) == ("consistent", "incomplete")


def test_a_bracket_among_a_rows_numbers_is_unread():
    text = "| | a | b |\n|---|---|---|\n| x | 1.10*** | (0.2) |\n| | (0.20) | |\n| Constant | 2.0 | 1.0 |"
    assert status(text, None) == "incomplete"


def test_an_equation_of_a_system_is_skipped():
    text = "OLS estimates for 'demand' (equation 1)\n" + SUMMARY.partition("Coefficients:")[2]
    assert [each.what for each in lmcheck.verify(text).skipped] == ["an equation of a system"]


def test_slides_are_read_as_the_markdown_that_they_hold():
    page = '<!DOCTYPE html><body><textarea id="source">\n# Fit\n\n```\n{}```\n</textarea></body>'
    assert status(page.format(html.escape(SUMMARY)), PANEL) == "ok"
    assert status(page.format(SUMMARY.replace("0,730", "0,930")), PANEL) == "failed"
