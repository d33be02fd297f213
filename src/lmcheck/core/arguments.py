"""The checks that arguments of several public functions share."""

import math
from collections.abc import Iterable, Mapping
from numbers import Real
from typing import Any

from lmcheck.errors import InputError


def is_finite_number(value: Any) -> bool:
    return isinstance(value, Real) and math.isfinite(value)


def as_list(given: Any) -> list[Any]:
    """Of an argument that may be None, one value, or a list or tuple of them."""
    if given is None:
        return []
    return list(given) if isinstance(given, list | tuple) else [given]


def as_models(given: Any) -> list[Any]:
    """One model, or a list or tuple of them. SciPy's result is one, although it is a kind of tuple."""
    return list(given) if type(given) in (list, tuple) else [given]


def named_models(models: Any, numbered: str) -> dict[str, Any]:
    """Those of a dict, or those of a list under the names that their numbers give ``numbered``."""
    if not isinstance(models, Mapping):
        return {numbered.format(number): model for number, model in enumerate(as_models(models), start=1)}
    named = {str(name): model for name, model in models.items()}
    if len(named) < len(models):
        raise InputError("Two models have names that read the same. Give each its own.")
    return named


def as_names(names: Any, argument: str) -> list[str]:
    listed = list(names) if isinstance(names, Iterable) and not isinstance(names, str) else [names]
    if not (listed and all(isinstance(name, str) for name in listed)):
        raise InputError(f"{argument} is {names!r}. Give a name or a list of names.")
    return listed


def in_full(choice: Any, meanings: Mapping[str, str | None]) -> Any:
    """What a choice means, which as in R may be shortened. An unknown one is left as it is."""
    found = {meanings[name] for name in meanings if isinstance(choice, str) and name.startswith(choice)}
    return found.pop() if len(found) == 1 else choice


def check_rtol(rtol: Any) -> float:
    if not (is_finite_number(rtol) and 0 <= rtol < 1):
        raise InputError(f"rtol is {rtol!r}. Give a relative tolerance from 0 up to 1, such as 1e-6.")
    return float(rtol)


def check_alpha(alpha: Any) -> float:
    """Any smaller, and 1 - alpha would be 1."""
    if not (is_finite_number(alpha) and 1e-15 < alpha < 1):
        raise InputError(f"alpha is {alpha!r}. Give a share between 0 and 1, such as 0.05.")
    return float(alpha)


def check_level(level: Any) -> float:
    if not (is_finite_number(level) and 0 < level < 1):
        raise InputError(f"level is {level!r}. Give a share between 0 and 1, such as 0.95.")
    return float(level)
