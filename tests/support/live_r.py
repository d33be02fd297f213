"""Running R, for the tests that compare with it live."""

import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest
from support.reference import REFERENCE

RSCRIPT = shutil.which("Rscript")

# A module of live tests sets `pytestmark = NEEDS_R`.
NEEDS_R = [pytest.mark.live_r, pytest.mark.skipif(RSCRIPT is None, reason="Rscript is not on PATH")]


def map_in_r(function, items):
    """Apply an R function, given as text, to every item in one run of R.

    Items and results travel as JSON, which keeps every double. The function can call those of
    reference/scripts/results.R.
    """
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        shutil.copy(REFERENCE / "scripts" / "results.R", folder)
        (folder / "items.json").write_text(json.dumps(items), encoding="utf-8")
        (folder / "run.R").write_text(
            'source("results.R")\n'
            'items <- jsonlite::read_json("items.json", simplifyVector = FALSE)\n'
            f'writeLines(vapply(lapply(items, {function}), to_json, ""), "results.jsonl")\n',
            encoding="utf-8",
        )
        settings = os.environ | {"LC_ALL": "", "LC_COLLATE": "", "LANG": "C.UTF-8", "LANGUAGE": "en"}
        run = subprocess.run(
            [RSCRIPT, "--vanilla", "run.R"], cwd=folder, env=settings, capture_output=True, text=True
        )
        assert run.returncode == 0, run.stderr
        with (folder / "results.jsonl").open(encoding="utf-8") as lines:
            return [json.loads(line) for line in lines]
