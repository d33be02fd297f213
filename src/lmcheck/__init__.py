"""Prove and explain linear regressions. Each name loads its module on first use."""

from importlib import import_module
from typing import Any

_HOMES = {
    "LmcheckError": "errors",
    "LmcheckWarning": "errors",
    "Statistics": "manual",
    "read_data": "datafiles",
    "recompute": "manual",
    "Fit": "fit",
    "lm": "api.models",
    "Audit": "reconciler",
    "audit": "api.auditing",
    "explain": "api.explaining",
    "interpret": "api.explaining",
    "verify": "api.verifying",
    "summary": "api.printouts",
    "anova": "api.printouts",
    "confint": "api.printouts",
    "t_test": "api.tables",
    "predict": "api.tables",
    "tidy": "api.tables",
    "glance": "api.tables",
    "augment": "api.tables",
    "plot": "api.reporting",
    "report": "api.reporting",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'lmcheck' has no attribute {name!r}")
    globals()[name] = value = getattr(import_module(f"lmcheck.{_HOMES[name]}"), name)
    return value
