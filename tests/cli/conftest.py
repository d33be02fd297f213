import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

from lmcheck.cli import main


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Run the command in a scratch copy of files/, and require this exit status."""
    shutil.copytree(Path(__file__).with_name("files"), tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)

    def run(*arguments, status=0, **keywords):
        result = CliRunner().invoke(main, arguments, catch_exceptions=False, **keywords)
        assert result.exit_code == status, result.output
        return result

    return run
