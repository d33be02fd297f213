"""A study's folder: what is read in it, what is left alone, and its page."""

import json

import lxml.html
import pytest
from click.testing import CliRunner

import lmcheck
from lmcheck.cli import main
from lmcheck.errors import InputError


def run(*arguments):
    return CliRunner().invoke(main, ["verify", *map(str, arguments)])


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_the_paper_is_traced_to_the_log_and_the_log_to_its_data(study):
    before = contents(study)
    audit = lmcheck.verify(study)
    assert audit.ok, audit
    assert [(part.file, part.recomputed) for part in audit.parts if part.kind == "table"] == [
        ("paper.md", True),
        ("paper.md", True),
        ("paper.md", False),
    ]
    assert "with exact arithmetic, and the rest" in audit.verdict
    assert contents(study) == before


def test_other_data_fail_the_log(study):
    data = study / "code" / "cars.csv"
    data.write_text(data.read_text().replace("21.0", "31.0"))
    assert {part.file for part in lmcheck.verify(study).parts if part.errors} == {"code/analysis.Rout"}


def test_a_list_of_files_is_a_study(study):
    audit = lmcheck.verify([study / "paper.md", study / "code" / "analysis.Rout"])
    assert (audit.ok, audit.recomputed) == (True, False)
    assert (
        run(study / "paper.md", study / "code" / "analysis.Rout", study / "code" / "cars.csv").exit_code == 0
    )
    with pytest.raises(InputError, match="list of Paths"):
        lmcheck.verify(["paper.md"])


def test_other_files_are_passed_over_and_a_damaged_one_is_listed(study):
    (study / "figure.png").write_bytes(b"\x89PNG")
    (study / "README.md").write_text("It takes 2.5 minutes.")
    (study / "other.dta").write_bytes(b"damaged, and loaded by no log")
    assert lmcheck.verify(study).ok
    (study / "appendix.docx").write_bytes(b"PK damaged")
    audit = lmcheck.verify(study)
    assert [part.file for part in audit.parts if not part.ok] == ["appendix.docx"]
    assert audit.status == "incomplete"


def test_no_link_is_followed_out_of_the_folder(study, tmp_path):
    outside = (study / "code").rename(tmp_path / "outside")
    (study / "code").symlink_to(outside)
    (study / "run.Rout").symlink_to(outside / "analysis.Rout")
    assert {part.file for part in lmcheck.verify(study).parts} == {"paper.md"}


def test_a_folder_with_no_results_is_refused(tmp_path):
    (tmp_path / "notes.md").write_text("Nothing yet.")
    assert "holds no document with regression output" in run(tmp_path).stderr


def test_prose_can_be_left_out(study):
    paper = study / "paper.md"
    paper.write_text(paper.read_text("utf-8").replace("p < .001.", "p = .21."), "utf-8")
    assert (run(study).exit_code, run(study, "--no-prose").exit_code) == (1, 0)


def test_each_traced_number_links_to_its_line_in_the_log(study):
    assert run(study, "-o", study / "page.html").exit_code == 0
    page = lxml.html.parse(study / "page.html").getroot()
    assert not page.xpath("//script")
    for text, line, words in (("-3.177", "power", "and recomputed"), ("-4.024", "wt ", "not recomputed")):
        (link,) = page.xpath(f"//a[span='{text}']")
        assert page.get_element_by_id(link.get("href")[1:]).text_content().startswith(line)
        assert words in link[0].get("title")
    assert {link[1:] for link in page.xpath("//a/@href")} <= set(page.xpath("//@id"))


def test_the_page_replaces_only_an_earlier_page_and_is_no_part_of_the_study(study):
    first, second = (run(study, "-o", study / "page.html", "--json").stdout for _ in range(2))
    assert json.loads(first) == json.loads(second)
    (study / "paper.html").write_text("<p>The paper</p>")
    assert "is a file of the study" in run(study, "-o", study / "paper.html").stderr
    assert (study / "paper.html").read_text() == "<p>The paper</p>"


def test_sources_are_stored(study):
    audit = lmcheck.verify(study)
    again = lmcheck.Audit.from_json(audit.to_json())
    assert [check.source for check in again.checks] == [check.source for check in audit.checks]
    assert str(again) == str(audit)


def test_a_bar_shows_progress(study, capsys):
    lmcheck.verify(study, progress=True)
    assert capsys.readouterr().err.split() == ["Reading", "Checking"]
