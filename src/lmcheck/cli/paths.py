"""Where output may safely go."""

import os
import sys
from pathlib import Path

from lmcheck.datafiles.sources import STANDARD_INPUT, stem
from lmcheck.errors import InputError


def output_path(output: str | None, data: str | Path, role: str = "the data file") -> Path:
    path = Path(os.path.expanduser(output or f"{stem(str(data))}-report.html"))
    source = Path(os.path.expanduser(data))
    if path.exists() and _is_read_from(source, path):
        raise InputError(f"{path} is {role}. Choose another --output.")
    if source.is_dir() and path.resolve().is_relative_to(source.resolve()):
        raise InputError(f"{path} is inside the Parquet folder {source}. Choose another --output.")
    if not output and path.exists():
        raise InputError(f"{path} exists. To replace it, or to write another file, name it with --output.")
    return path


def _is_read_from(source: Path, file: Path) -> bool:
    """Also where the shell gave the file as standard input."""
    try:
        return os.path.samestat(
            os.fstat(sys.stdin.fileno()) if source == STANDARD_INPUT else source.stat(), file.stat()
        )
    except OSError:  # there is no such source, or standard input is no file
        return False
