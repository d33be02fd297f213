"""The page that shows a verified document, read back as a browser would read it."""

import json
import re
from html import escape

import lxml.html
import numpy as np
import pandas as pd
import pytest

import lmcheck

rng = np.random.default_rng(3)
DATA = pd.DataFrame(rng.normal(size=(40, 3)), columns=["y", "x", "z"]).eval("y = y + 2 * x")
FIT = lmcheck.lm("y ~ x + z", DATA)
PRINTOUT = str(lmcheck.summary(FIT))
TIDY = lmcheck.tidy(FIT)[["term", "estimate", "std_error"]]
ROWS = [["", "Estimate", "Std. Error"], *([t, f"{b:.3f}", f"{se:.3f}"] for t, b, se in TIDY.to_numpy())]
ONE_LINE = f"<table>{''.join('<tr><td>' + '<td>'.join(row) for row in ROWS)}</table>"
UNREAD = """
            Schaetzung Fehler Wert
(Intercept)       1.25   0.50  2.5
"""
CONTAINERS = {
    "text": lambda text: text,
    "knitted": lambda text: "".join(f"## {line}\n" for line in text.splitlines()),
    "one line of HTML": lambda text: f"<pre>{escape(text).replace(chr(10), '<br>')}</pre>",
    "notebook": lambda text: json.dumps(
        {"cells": [{"cell_type": "code", "outputs": [{"name": "stdout", "text": text}]}]}
    ),
}


@pytest.fixture
def page(tmp_path):
    def page(audit, **options):
        text = lmcheck.report(audit, tmp_path / "a.html", **options).read_text("utf-8")
        return lxml.html.fromstring(text)

    return page


def marked(page, status):
    return [span.text for span in page.xpath(f"//section//span[starts-with(@class, '{status}')]")]


@pytest.mark.parametrize("container", CONTAINERS)
def test_each_number_is_marked_and_the_wrong_one_corrected(page, container):
    right = re.search(r"\nx +\S+ +(\S+)", PRINTOUT)[1]
    text = CONTAINERS[container](PRINTOUT.replace(right, "9" + right[1:]))
    audit = lmcheck.verify(text, DATA)
    shown = page(audit)
    assert marked(shown, "disagrees") == ["9" + right[1:]]
    (correction,) = shown.xpath("//section//ins/text()")
    assert float(correction) == pytest.approx(TIDY["std_error"][1], rel=1e-4)
    printed = [c.stated for c in audit.checks if c.status == "agrees" and c.stated and c.stated in PRINTOUT]
    assert sorted(text.rstrip(",") for text in marked(shown, "agrees")) == sorted(printed)
    above, below = next(
        pair
        for pair in zip(*(shown.find(".//pre").text_content().split("\n")[k:] for k in (0, 1)), strict=False)
        if pair[1].strip() == correction
    )
    assert above.index("9" + right[1:]) == below.index(correction)


def test_equal_numbers_on_one_line_of_the_file_are_told_apart(page):
    twin = ONE_LINE.replace(ROWS[3][2], ROWS[2][2]) + "<p>Standard errors: classical"
    shown = page(lmcheck.verify(twin, DATA, response="y"))
    (row,) = shown.xpath("//section//tr[td/span[@class='disagrees']]")
    assert row[0].text == "z"
    assert float(row.find(".//ins").text) == pytest.approx(TIDY["std_error"][2], rel=1e-3)
    assert len(marked(shown, "agrees")) == 5


def test_what_was_not_read_is_shown_unchecked(page):
    shown = page(lmcheck.verify(f"{PRINTOUT}\n\n{UNREAD}", DATA))
    assert marked(shown, "unchecked") == ["1.25", "0.50", "2.5"]
    assert shown.xpath("//section//h2/span/text()") == ["INCOMPLETE", "OK"]
    assert "layout is not understood" in shown.xpath("//ul[@class='reasons']")[0].text_content()


def test_without_data_no_value_is_called_right(page):
    shown = page(lmcheck.verify(re.sub(r"(Adjusted R-squared: +)0\.\d", r"\g<1>0.1", PRINTOUT)))
    assert [text[0] for text in shown.xpath("//section//ins/text()")] == ["≈"]
    assert "right value" not in shown.text_content()


def test_the_documents_text_stays_text(page):
    name = '"><script>alert(1)</script><img src=x>'
    table = ONE_LINE.replace("<td>z", f"<td>{escape(name)}").replace("<table>", "<table><caption>&lt;b&gt;")
    text = f"{table}\n\n<pre>{escape(PRINTOUT.replace('Call:', f'{name} Call:'))}</pre>"
    shown = page(lmcheck.verify(text, DATA.rename(columns={"z": name}), response="y"), title=name)
    assert not shown.xpath("//script | //img | //b")
    assert shown.findtext(".//h1") == name
    assert name in shown.xpath("//td/text()")


def test_a_frame_has_a_page_of_its_checks(page):
    assert "OK" in page(lmcheck.verify(TIDY, DATA, "y ~ x + z")).text_content()
