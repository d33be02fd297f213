"""From a path to bytes and to text: local files only, and within a limit on their size."""

import bz2
import codecs
import gzip
import io
import lzma
import os
import re
import sys
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any

from lmcheck.core.text import listing
from lmcheck.errors import InputError, LmcheckError, Option, Wording

MIB = 2**20
BLOCK = 2**18  # small enough to stay in the cache
MAX_BYTES = 2048 * MIB
MOST_GROWTH = 100
_ANY_MAY_UNPACK_TO = 128 * MIB
STANDARD_INPUT = Path("-")
MAY_NEED_ENCODING = ("It may be damaged or misnamed, or need ", Option("encoding"), ".")
_COPIES = "lmcheck-open-file-"  # starts the name of the folder into which one is copied


@contextmanager
def reading(
    path: Path | str, kind: str, remedy: Wording = "It may be damaged or misnamed."
) -> Iterator[None]:
    """Turn whatever a library raises on a bad file into an error that names the file."""
    try:
        yield
    except (LmcheckError, MemoryError, Warning):
        raise
    except Exception as error:
        name = path if isinstance(path, str) else source_name(path)
        reason = getattr(error, "strerror", None) or str(error).strip().partition("\n")[0][:200]
        raise InputError(
            f"{name} cannot be read as {kind}: {reason.rstrip('.')}.",
            [" ", remedy] if remedy else "",
        ) from error


def local_path(path: str | os.PathLike[str]) -> Path:
    if not isinstance(path, str | os.PathLike) or not isinstance(os.fspath(path), str):
        raise InputError(f"The data file is given as {type(path).__name__}. Give its path, or an open file.")
    if re.match(r"[A-Za-z][\w+.-]+://", os.fspath(path)):
        raise InputError(f"{path} is a URL, and lmcheck reads local files only. Download it first.")
    local = Path(os.path.expanduser(path))
    if local != STANDARD_INPUT and not os.path.exists(local):
        raise InputError(f"There is no file {local}.")
    return local


@contextmanager
def on_disk(file: Any) -> Iterator[Any]:
    """A path as it is. An open file is copied under its own name, as most readers need a path."""
    if not hasattr(file, "read"):
        yield file
        return
    given = getattr(file, "name", None)
    name = Path(Path(given).name if isinstance(given, str | os.PathLike) else "")
    unpacked = isinstance(file, io.TextIOBase | gzip.GzipFile | bz2.BZ2File | lzma.LZMAFile)
    name = name.with_suffix("") if unpacked and name.suffix.lower() in DECOMPRESSORS else name
    with TemporaryDirectory(prefix=_COPIES) as folder:
        path = Path(folder, name if name.suffix else "data")
        with reading(path, "a file", remedy=""), path.open("wb") as copy:
            while block := file.read(BLOCK):
                copy.write(block.encode() if isinstance(block, str) else block)
                if copy.tell() > MAX_BYTES:
                    raise InputError(f"An open file may hold {MAX_BYTES // MIB:,} MiB. Give its path.")
        yield path


def source_name(path: Path) -> str:
    """What messages call a file."""
    if path == STANDARD_INPUT:
        return "Standard input"
    return path.name if path.parent.name.startswith(_COPIES) else str(path)


def unpacked_limit(path: Path, least: int = _ANY_MAY_UNPACK_TO) -> int:
    """How far a compressed file may grow. Tables seldom shrink a hundredfold."""
    return min(MAX_BYTES, max(least, MOST_GROWTH * path.stat().st_size))


def _open_zip(path: Path) -> IO[bytes]:
    with zipfile.ZipFile(path) as archive:
        names = [name for name in archive.namelist() if not re.search(r"/$|(^|/)(\.|__MACOSX/)", name)]
        if len(names) != 1:
            raise InputError(
                f"{source_name(path)} holds {listing(map(repr, names)) or 'no file'}. "
                "Unpack it, and name one file."
            )
        return archive.open(names[0])


DECOMPRESSORS: dict[str, Callable[[Path], Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zip": _open_zip,
}


def byte_blocks(path: Path, limit: int, compression: str | None = None) -> Iterator[bytes]:
    """The file's bytes, decompressed as its suffix or ``compression`` says, until they pass the limit."""
    opener = DECOMPRESSORS.get(compression or path.suffix.lower())
    if opener:
        limit = min(limit, unpacked_limit(path))
    too_large = InputError(
        f"{source_name(path)} {'unpacks to' if opener else 'is'} more than the limit of {limit // MIB:,} MiB."
        + (" Unpack it first." if opener and limit < MAX_BYTES else "")
        + (" Save the data as Parquet." if limit == MAX_BYTES else "")
    )
    with reading(path, "a compressed file") if opener else reading(path, "a file", remedy=""):
        if path == STANDARD_INPUT:
            stream: Any = sys.stdin.buffer
        elif path.stat().st_size > limit:
            raise too_large
        else:
            stream = opener(path) if opener else path.open("rb")
        size = 0
        with stream:
            while block := stream.read(BLOCK):
                if (size := size + len(block)) > limit:
                    raise too_large
                yield block


def read_utf8(path: str | os.PathLike[str], encoding: str | None = None) -> bytes:
    """The text of a file, or of standard input for ``-``, in UTF-8 with no byte-order mark."""
    path = local_path(path)
    try:
        "".encode(encoding or "utf-8")
    except (LookupError, ValueError) as error:
        raise InputError(
            Option("encoding", encoding), " is not a text encoding that Python knows."
        ) from error
    content = io.BytesIO()
    try:
        for text in codecs.iterdecode(byte_blocks(path, MAX_BYTES), encoding or "utf-8"):
            content.write(text.encode())
    except UnicodeError as error:
        before = error.object[: error.start] if isinstance(error, UnicodeDecodeError) else b""
        line = len((content.getvalue() + before + b".").splitlines())
        raise InputError(
            f"{source_name(path)}, line {line} is not {encoding or 'UTF-8'} text. ",
            ["Name the file's encoding, as in ", Option("encoding", "cp1252"), " (Excel on Windows) or "],
            [Option("encoding", "utf-16"), ". If the file is not text, give it the suffix of its format."],
        ) from error
    return content.getvalue().removeprefix(codecs.BOM_UTF8)


def stem(path: str) -> str:
    """What a file's name calls its data."""
    file = Path(os.path.abspath(path))
    name = Path(file.stem).stem if file.suffix.lower() in DECOMPRESSORS else file.stem
    return "data" if path == "-" else name
