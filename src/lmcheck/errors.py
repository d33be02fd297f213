"""The exceptions and the warning that lmcheck raises."""

import sys
import warnings
from importlib import import_module
from types import ModuleType

from lmcheck.core.text import printable


class LmcheckError(Exception):
    """The root of every error that lmcheck raises."""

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
