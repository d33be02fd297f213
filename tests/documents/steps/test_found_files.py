"""Files that were found in a folder are opened only if the code loads them, and never convict by a guess."""

from pathlib import Path

import pytest

from lmcheck.documents.steps.replay import Source, sources
from lmcheck.reconciler import reconcile
from lmcheck.reconciler.recovery import Given
from lmcheck.sources.reading import read_claims

RIGHT = "x,y\n1,2\n2,1\n3,5\n4,4\n5,8\n"
OTHER = "x,y\n1,7\n2,1\n3,5\n4,2\n5,3\n"
# By hand: the slope is Sxy / Sxx = 15 / 10, and the intercept 4 - 1.5 * 3.
LOG = """> d <- read.csv("{}")
> lm(y ~ x, data = d)

Call:
lm(formula = y ~ x, data = d)

Coefficients:
(Intercept)            x
       -0.5          1.5

"""


@pytest.fixture
def opened(monkeypatch):
    paths, open_table = [], sources.open_table
    monkeypatch.setattr(
        sources, "open_table", lambda path, *rest: paths.append(path) or open_table(path, *rest)
    )
    return paths


def audit_of(folder, load, files, *, others=5, near=""):
    files = files | {f"junk{k}.dta": "damaged" for k in range(others)}
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    found = [Source(folder / name, Path(name).stem) for name in files]
    (claimed,) = read_claims(LOG.format(load)).models
    return reconcile(claimed, Given(found, found=True, near=folder / near / "run.Rout"))


def without_data(load):
    return reconcile(read_claims(LOG.format(load)).models[0])


@pytest.mark.parametrize(("text", "status"), [(RIGHT, "ok"), (OTHER, "failed")])
def test_only_the_file_that_is_loaded_is_opened(tmp_path, opened, text, status):
    assert audit_of(tmp_path, "C:/me/wages.csv", {"wages.csv": text, "d.csv": RIGHT}).status == status
    assert set(opened) == {tmp_path / "wages.csv"}


def test_a_load_of_an_absent_file_is_judged_as_without_data(tmp_path, opened):
    audit = audit_of(tmp_path, "secret.csv", {"wages.csv": RIGHT, "d.csv": RIGHT})
    assert str(audit) == str(without_data("secret.csv"))
    assert not opened


def test_among_a_few_files_a_guess_confirms_and_never_convicts(tmp_path):
    assert audit_of(tmp_path, "secret.csv", {"a.csv": OTHER, "b.csv": RIGHT}, others=1).ok
    audit = audit_of(tmp_path, "secret.csv", {"a.csv": OTHER}, others=1)
    assert str(audit) == str(without_data("secret.csv"))


def test_of_one_name_the_path_decides_and_then_the_nearest(tmp_path, opened):
    files = {"one/raw/w.csv": OTHER, "one/clean/w.csv": OTHER, "two/clean/w.csv": RIGHT, "two/w.csv": OTHER}
    assert audit_of(tmp_path, "../clean/w.csv", files, near="two").ok
    assert set(opened) == {tmp_path / "two/clean/w.csv"}
    assert audit_of(tmp_path, "../clean/w.csv", files, near="one").status == "incomplete"


def test_a_file_of_another_format_is_a_guess(tmp_path):
    assert audit_of(tmp_path, "wages.txt", {"wages.csv": OTHER}).status == "incomplete"


def test_a_damaged_file_is_reported_and_not_raised(tmp_path):
    audit = audit_of(tmp_path, "junk1.dta", {})
    assert audit.status == "incomplete"
    assert "junk1.dta" in str(audit)
