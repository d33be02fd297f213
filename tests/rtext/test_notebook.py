"""Tables of results show as tables in a notebook."""

from xml.etree import ElementTree

import pytest
from support.reference import dataset

import lmcheck

NAME, LEVEL = "<b>$x$&", "<script>$y$"
DATA = dataset("seedlings").rename(columns={"feed": NAME}).replace("compost", LEVEL)
FIT = lmcheck.lm(f"height ~ `{NAME}` * water + start + light", DATA)
RESULTS = {
    "anova": lambda: lmcheck.anova(FIT, type=2),
    "wald": lambda: lmcheck.anova(lmcheck.update(FIT, cov_type="HC3"), type=3),
    "drop1": lambda: lmcheck.drop1(FIT),
    "hypothesis": lambda: lmcheck.hypothesis(FIT, "start = 1"),
    "confint": lambda: lmcheck.confint(FIT),
    "means": lambda: lmcheck.marginal_means(FIT, "water", NAME),
    "pairs": lambda: lmcheck.pairwise(FIT, NAME, control="control"),
    "contrasts": lambda: lmcheck.contrast(FIT, "water", {NAME: [1, -1]}),
    "effect sizes": lambda: lmcheck.effect_sizes(FIT),
    "fixed effects": lambda: lmcheck.fixed_effects(lmcheck.lm(f"height ~ start | `{NAME}`", DATA)),
    "t test": lambda: lmcheck.t_test(FIT, f"`{NAME}`mineral"),
}


@pytest.mark.parametrize("name", RESULTS)
def test_the_table_has_the_printed_numbers_and_names_stay_text(name):
    result = RESULTS[name]()
    page = ElementTree.fromstring(result._repr_html_())
    assert {element.tag for element in page.iter()} == {
        "div",
        "strong",
        "table",
        "thead",
        "tbody",
        "tr",
        "th",
        "td",
    }
    assert "mathjax_ignore" in page.get("class")
    assert NAME in "".join(page.itertext()) or LEVEL in "".join(page.itertext())
    assert len(page.findall("table/tbody/tr")) == len(result.to_frame())
    assert len({len(row) for row in page.iter("tr")}) == 1
    numbers = [cell.text for cell in page.iter("td") if cell.text]
    assert numbers
    assert all(number in str(result) for number in numbers)
