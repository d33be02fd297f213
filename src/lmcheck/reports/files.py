"""Writing files so that a failure leaves what was there before."""

import os
import secrets
import shutil
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from lmcheck.core.text import listing
from lmcheck.errors import InputError


def destination(path: Any, suffixes: Sequence[str]) -> Path:
    """A file of one of these formats, in a folder that exists."""
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"path is a {type(path).__name__}. Give a file name.")
    file = Path(path).expanduser()
    if file.suffix.lower() not in (*suffixes, ".htm"):
        hint = " For a PDF, print the HTML or compile the LaTeX." if file.suffix.lower() == ".pdf" else ""
        raise InputError(f"{file} names no format. End it in {listing(suffixes, None, 'or')}.{hint}")
    if not file.parent.is_dir():
        raise InputError(f"The folder {file.parent} does not exist. Create it, or choose another.")
    return file


def write_atomically(path: str | os.PathLike[str], content: bytes) -> None:
    """Replace a file in one step, keeping its permissions and any link that leads to it."""
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".lmcheck-{secrets.token_hex(8)}.tmp")
    try:
        exists = target.exists()
        if exists and not (target.is_file() and os.access(target, os.W_OK)):
            raise InputError(f"{path} is not a file that can be written to. Choose another name.")
        with draft.open("xb") as file:
            if exists:
                shutil.copymode(target, draft)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        os.replace(draft, target)
    except OSError as error:
        raise _unwritable(path, error) from error
    finally:
        with suppress(OSError):
            draft.unlink()


def write_with_figures(path: Path, content: bytes, figures: Mapping[str, bytes]) -> None:
    """Write a document last, after the figures that it names. No figure replaces an existing file."""
    added: list[Path] = []
    try:
        for name, image in figures.items():
            figure = path.parent / name
            try:
                if not figure.parent.is_dir():
                    figure.parent.mkdir()
                    added.append(figure.parent)
                found = figure.read_bytes() if figure.exists() else None
            except OSError as error:
                raise _unwritable(figure, error) from error
            if found is None:
                write_atomically(figure, image)
                added.append(figure)
            elif found != image:
                raise InputError(f"{figure} is in the way of a figure. Move it, or rename the report.")
        write_atomically(path, content)
    except BaseException:
        for entry in reversed(added):
            with suppress(OSError):
                entry.rmdir() if entry.is_dir() else entry.unlink()
        raise


def _unwritable(path: str | os.PathLike[str], error: OSError) -> InputError:
    return InputError(
        f"Cannot write {path}: {error.strerror or error}. Any earlier file is as it was. "
        "Check that the folder exists, can be written to and has room."
    )
