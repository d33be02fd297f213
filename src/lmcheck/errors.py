"""The exceptions and the warning that lmcheck raises."""

import sys
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from importlib import import_module
from types import ModuleType

from lmcheck.core.text import printable


@dataclass(frozen=True)
class Option:
    """One of the command's options for reading a file, where a message names it."""

    name: str  # such as "skip-row"
    value: object = ""

    def spelled(self, prefix: str = "") -> str:
        return f"--{prefix}{self.name} {self.value}".rstrip()

    def __str__(self) -> str:
        return self.spelled()


Wording = str | Option | Iterable["Wording"]


def pieces_of(wording: Wording) -> Iterator[str | Option]:
    if isinstance(wording, str | Option):
        yield wording
    else:
        for part in wording:
            yield from pieces_of(part)


def separated(separator: str, items: Iterable[Wording]) -> Wording:
    """As ``str.join``, for pieces of a message."""
    return [piece for item in items for piece in (separator, item)][1:]


class LmcheckError(Exception):
    """The root of every error that lmcheck raises. ``row`` is the row of the data that it names, if any."""

    def __init__(self, *wording: Wording, row: object = None) -> None:
        self.pieces, self.row = tuple(pieces_of(wording)), row
        super().__init__("".join(map(str, self.pieces)))

    @property
    def options(self) -> list[Option]:
        return [piece for piece in self.pieces if isinstance(piece, Option)]

    def spelled(self, prefix: str) -> str:
        """The message for a file whose options start with this, as ``--printout-sheet`` does."""
        return "".join(piece if isinstance(piece, str) else piece.spelled(prefix) for piece in self.pieces)

    def __str__(self) -> str:
        return printable(super().__str__(), block=True)


class InputError(LmcheckError, ValueError):
    """Data or an argument that cannot be used."""


class NonFiniteError(InputError):
    """NaN or infinity where a number is needed."""


class FormulaError(InputError):
    """A formula that cannot be parsed or evaluated."""


class PrintoutError(InputError):
    """Text that cannot be read as R's ``summary(lm)``."""


class UnsupportedModelError(LmcheckError, TypeError):
    """An object that is not a least-squares fit, or no longer holds its data."""


class MissingExtraError(LmcheckError, ImportError):
    """An optional feature whose packages are not installed."""


class LmcheckWarning(UserWarning):
    """Something the caller should know that does not stop the work."""

    def __str__(self) -> str:
        return printable(super().__str__(), block=True)


def warn(message: str) -> None:
    """Warn at the line that called lmcheck."""
    level, frame = 1, sys._getframe()
    while frame.f_back is not None and frame.f_globals.get("__name__", "").startswith("lmcheck."):
        level, frame = level + 1, frame.f_back
    warnings.warn(message, LmcheckWarning, stacklevel=level)


def require(module: str, *, extra: str, purpose: str) -> ModuleType:
    """Import an optional package, or say which extra provides it."""
    try:
        return import_module(module)
    except ImportError as error:
        raise MissingExtraError(
            f"{purpose} needs the package {module}. Install lmcheck's `{extra}` extra: "
            f'pip install ".[{extra}]" in a clone of lmcheck.'
        ) from error
