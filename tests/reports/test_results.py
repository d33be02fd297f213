"""A report holds the analysis that was run. Expected numbers are from car and emmeans."""

import json
import zipfile

import pytest
import statsmodels.formula.api as smf
from support.reference import dataset

import lmcheck
from lmcheck.errors import InputError
from lmcheck.reports import SECTIONS

FORMULA = "height ~ feed * water + start"


@pytest.fixture(scope="module")
def fit():
    return lmcheck.lm(FORMULA, dataset("seedlings"))


def text(path):
    if path.suffix == ".docx":
        return zipfile.ZipFile(path).read("word/document.xml").decode()
    return path.read_text("utf-8")


def keys(fit, tmp_path, **options):
    (model,) = json.loads(text(lmcheck.report(fit, tmp_path / "r.json", **options)))["models"]
    return set(SECTIONS) & set(model)


def test_own_results_take_the_place_of_their_defaults(fit, tmp_path):
    usual = keys(fit, tmp_path)
    for result, replaced in (
        (lmcheck.anova(fit, type=3), {"term_tests", "interpretation"}),
        (lmcheck.pairwise(fit, "feed", control="control"), {"means", "interpretation"}),
        (lmcheck.hypothesis(fit, "start = 1"), set()),
        (lmcheck.t_test(fit, "start", 1), set()),
        (lmcheck.effect_sizes(fit), set()),
    ):
        assert keys(fit, tmp_path, results=result) ^ usual == {"results", *replaced}


def test_a_section_that_is_named_stays(fit, tmp_path):
    options = {"results": [lmcheck.anova(fit, type=3)], "sections": "interpretation"}
    assert keys(fit, tmp_path, **options) == {"results", "interpretation"}
    assert "of Type II, and any" in text(lmcheck.report(fit, tmp_path / "r.md", **options))


@pytest.mark.parametrize("suffix", [".html", ".md", ".tex", ".docx", ".json"])
def test_each_format_has_their_numbers_and_keeps_names_text(fit, suffix, tmp_path):
    results = [lmcheck.contrast(fit, "feed", {r"<i>\bye": [0.5, -1, 0.5]}), lmcheck.anova(fit, type=3)]
    written = text(lmcheck.report(fit, tmp_path / f"r{suffix}", results=results, sections="results"))
    assert "2.412" in written
    assert "Type III" in written
    assert {".tex": r"\bye", ".json": "\0"}.get(suffix, "<i>") not in written


def test_each_goes_with_its_model(cars, small, tmp_path):
    other = smf.ols("mpg ~ wt", cars).fit()
    results = [lmcheck.drop1(small), lmcheck.anova(other, small), lmcheck.table([other, small], digits=5)]
    record = json.loads(text(lmcheck.report([other, small], tmp_path / "r.json", results=results)))
    assert ["results" in model for model in record["models"]] == [False, True]
    assert record["results"][0]["rows"][1]["F"] == pytest.approx(12.381, abs=5e-4)
    page = text(lmcheck.report([other, small], tmp_path / "r.md", results=results, sections="verdict"))
    assert "-0.03177" in page
    assert "Nested F tests" not in page


def test_what_is_not_of_the_model_is_refused(fit, small, tmp_path):
    for result, message in (
        (lmcheck.anova(small), "Result 2 is of a model that is not in this report"),
        (lmcheck.confint(lmcheck.update(fit, cov_type="HC3")), "standard errors differ"),
        (lmcheck.tidy(fit), "Result 2 is a DataFrame"),
        (lmcheck.marginal_means(fit, "start", at={"start": list(range(2001))}), "2,001 rows"),
        (lmcheck.table(fit), "two or more"),
    ):
        with pytest.raises(InputError, match=message):
            lmcheck.report(fit, tmp_path / "r.md", results=[lmcheck.anova(fit), result])


def test_the_first_line_says_what_was_checked_against_what(cars, small, tmp_path):
    own = text(lmcheck.report(small, tmp_path / "r.md", sections="verdict"))
    assert (
        "**OK.** This model was fitted twice: by lmcheck in exact arithmetic, and by the statsmodels" in own
    )
    borrowed = smf.ols("mpg ~ wt", cars).fit()
    assert "fitted twice" not in text(lmcheck.report(borrowed, tmp_path / "r.md", sections="verdict"))
