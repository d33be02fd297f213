import inspect
import subprocess
import sys
import tomllib
from pathlib import Path
from typing import Any

import pytest

import lmcheck


def loaded_by(code):
    script = f"import sys, lmcheck; {code}; print(*sys.modules)"
    return set(subprocess.check_output([sys.executable, "-c", script], text=True).split())


def test_import_loads_nothing_heavy():
    loaded = loaded_by("pass")
    assert "lmcheck" in loaded
    assert not loaded & {"numpy", "scipy", "pandas", "patsy", "statsmodels", "flint"}


def test_the_version_is_the_projects():
    project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text("utf-8"))["project"]
    assert lmcheck.__version__ == project["version"]


def test_recompute_loads_nothing_that_statsmodels_fits_with():
    loaded = loaded_by("lmcheck.recompute([[1, 1], [1, 2], [1, 4]], [1, 3, 2]).p_value")
    assert "flint" in loaded
    assert not loaded & {"statsmodels", "patsy", "scipy.stats"}


@pytest.mark.parametrize("name", lmcheck.__all__)
def test_public_names_load_and_are_documented(name):
    assert name in dir(lmcheck)
    assert getattr(lmcheck, name).__doc__


@pytest.mark.parametrize("name", [name for name in lmcheck.__all__ if name.islower()])
def test_help_shows_plain_arguments_and_what_comes_back(name):
    signature = inspect.signature(getattr(lmcheck, name))
    assert signature.return_annotation not in (Any, signature.empty)
    assert "Unpack" not in str(signature)
