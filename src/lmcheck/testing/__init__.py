"""Assertions about linear models, for pytest or unittest, and the pytest plugin.

pytest imports this package in every run, so each name loads its module on first use.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from lmcheck.testing.assertions import (
        assert_coefficient,
        assert_matches_r,
        assert_same_fit,
        assert_verified,
    )
    from lmcheck.testing.baselines import Baseline

__all__ = ["Baseline", "assert_coefficient", "assert_matches_r", "assert_same_fit", "assert_verified"]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{'baselines' if name == 'Baseline' else 'assertions'}"), name)
