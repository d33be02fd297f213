import shutil

import pytest
from support.reference import REFERENCE


@pytest.fixture
def study(tmp_path):
    """The manual's example, whose log is R's, with its one slip put right."""
    folder = shutil.copytree(REFERENCE.parent / "examples" / "study", tmp_path / "study")
    paper = folder / "paper.md"
    paper.write_text(paper.read_text("utf-8").replace("-3.717", "-3.177"), "utf-8")
    return folder
