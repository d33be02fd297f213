"""The LaTeX, as each engine compiles it."""

import re
import shutil
import subprocess

import pytest
from support import faulty_fits

import lmcheck

pytestmark = pytest.mark.filterwarnings("ignore:Glyph")


def compiled(path, engine):
    """The log, once the engine has made a PDF without an error."""
    if shutil.which(engine) is None:
        pytest.skip(f"{engine} is not on PATH")
    command = [engine, "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", "-jobname=out"]
    run = subprocess.run([*command, path.name], cwd=path.parent, capture_output=True, timeout=240)
    log = (path.parent / "out.log").read_text("utf-8", errors="replace")
    assert run.returncode == 0, log[-2000:]
    return log


def overhang(log):
    return max(map(float, re.findall(r"Overfull \\hbox \(([\d.]+)pt", log)), default=0)


@pytest.fixture(scope="module")
def awkward_report(tmp_path_factory, awkward):
    models = {"[one] & Ω²": awkward, "*two*": faulty_fits.aliased()}
    path = tmp_path_factory.mktemp("latex") / "my report.v2.tex"
    return lmcheck.report(models, path, title="50% of $x_1$ ≤ \\bye 中 e\u0301 🙂")


@pytest.mark.parametrize("engine", ["pdflatex", "lualatex", "xelatex"])
def test_awkward_names_compile_and_stay_text(awkward_report, engine):
    log = compiled(awkward_report, engine)
    assert "Missing character" not in log
    assert overhang(log) < 5
    if shutil.which("pdftotext"):
        pdf = awkward_report.with_name("out.pdf")
        text = subprocess.run(["pdftotext", pdf, "-"], capture_output=True, encoding="utf-8").stdout
        for name in (
            "<script>alert(1)</script>",
            "$x^2$ & 50%_#~",
            r"\end{alltt}\input{x}",
            "[é](ß)",
            r"\bye",
        ):
            assert name in text
        assert "[U+4E2D]" in text


def test_sixty_terms_stay_inside_the_margins(tmp_path, wide):
    log = compiled(lmcheck.report(wide, tmp_path / "wide.tex"), "pdflatex")
    assert overhang(log) < 5
    assert "Overfull \\vbox" not in log
