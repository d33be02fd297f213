"""Term tests, means and diagnostics in reports. Expected numbers are from car and emmeans."""

import json
import re
import zipfile

import pytest
from numpy.testing import assert_allclose

import lmcheck

SECTIONS = ["interpretation", "term_tests", "means", "diagnostics"]


@pytest.fixture
def two_way(cars):
    return lmcheck.lm("mpg ~ factor(cyl) * factor(am) + wt", cars)


def test_the_record_has_the_numbers(two_way, tmp_path):
    record = json.loads(lmcheck.report(two_way, tmp_path / "r.json", sections=SECTIONS).read_text())
    (model,) = record["models"]
    assert record["version"] == 1
    assert model["term_tests"][0]["f_statistic"] == pytest.approx(7.2815324180504)
    cylinders, _, crossed = model["means"]
    assert_allclose(
        [m["std_error"] for m in cylinders["means"]], [1.084733527234, 0.985807015635, 1.08252124]
    )
    assert_allclose(
        [c["p_value"] for c in cylinders["comparisons"]], [0.028405299, 0.00254162994, 0.215369669]
    )
    assert (crossed["factor"], crossed["by"], crossed["comparisons"][-1]["within"]) == ("cyl", ["am"], ["1"])
    assert "breusch_pagan" in [check["check"] for check in model["diagnostics"]]


@pytest.mark.parametrize("suffix", [".html", ".md", ".tex", ".docx"])
def test_every_format_has_the_tables_and_names_an_influential_row(suffix, two_way, cars, tmp_path):
    def text(fit):
        path = lmcheck.report(fit, tmp_path / f"r{suffix}", sections=SECTIONS)
        return (
            zipfile.ZipFile(path).read("word/document.xml") if suffix == ".docx" else path.read_bytes()
        ).decode()

    assert all(number in text(two_way) for number in ("7.282", "23.27", "0.00254"))
    spoiled = cars.assign(mpg=cars.mpg.mask(cars.index == "Maserati Bora", 45))
    assert "leans heavily on row Maserati Bora" in text(lmcheck.lm("mpg ~ hp", spoiled))


def test_the_paragraph_is_set_in_one_font(two_way, tmp_path):
    page = lmcheck.report(two_way, tmp_path / "r.html", sections="interpretation").read_text()
    paragraph = re.search("(?s)<p>A linear regression.*</p>", page)[0]
    assert "<i>F</i>(2, 25) = 7.28" in paragraph
    assert "<math" not in paragraph
