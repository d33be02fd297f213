"""Prove and explain linear regressions. Each name loads its module on first use."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:  # for editors and type checkers
    from lmcheck.api.audit import audit as audit
    from lmcheck.api.diagnostics import diagnose as diagnose
    from lmcheck.api.diagnostics import influence as influence
    from lmcheck.api.diagnostics import vif as vif
    from lmcheck.api.explanations import explain as explain
    from lmcheck.api.explanations import interpret as interpret
    from lmcheck.api.fixed_effects import fixed_effects as fixed_effects
    from lmcheck.api.hypotheses import hypothesis as hypothesis
    from lmcheck.api.hypotheses import t_test as t_test
    from lmcheck.api.lm import lm as lm
    from lmcheck.api.means import contrast as contrast
    from lmcheck.api.means import marginal_means as marginal_means
    from lmcheck.api.means import pairwise as pairwise
    from lmcheck.api.means import slopes as slopes
    from lmcheck.api.predict import predict as predict
    from lmcheck.api.printouts import confint as confint
    from lmcheck.api.printouts import summary as summary
    from lmcheck.api.reports import plot as plot
    from lmcheck.api.reports import report as report
    from lmcheck.api.selection import step as step
    from lmcheck.api.selection import update as update
    from lmcheck.api.table import table as table
    from lmcheck.api.term_tests import anova as anova
    from lmcheck.api.term_tests import drop1 as drop1
    from lmcheck.api.term_tests import effect_sizes as effect_sizes
    from lmcheck.api.tidy import augment as augment
    from lmcheck.api.tidy import glance as glance
    from lmcheck.api.tidy import tidy as tidy
    from lmcheck.api.verify import verify as verify
    from lmcheck.datafiles.reading import read_data as read_data
    from lmcheck.errors import LmcheckError as LmcheckError
    from lmcheck.errors import LmcheckWarning as LmcheckWarning
    from lmcheck.fitting.fit import Fit as Fit
    from lmcheck.manual import Statistics as Statistics
    from lmcheck.manual import recompute as recompute
    from lmcheck.reconciler import Audit as Audit

    __version__: str

_HOMES = {
    "LmcheckError": "errors",
    "LmcheckWarning": "errors",
    "Statistics": "manual",
    "read_data": "datafiles.reading",
    "recompute": "manual",
    "Fit": "fitting.fit",
    "lm": "api.lm",
    "Audit": "reconciler",
    "audit": "api.audit",
    "explain": "api.explanations",
    "interpret": "api.explanations",
    "verify": "api.verify",
    "summary": "api.printouts",
    "confint": "api.printouts",
    "anova": "api.term_tests",
    "drop1": "api.term_tests",
    "effect_sizes": "api.term_tests",
    "fixed_effects": "api.fixed_effects",
    "hypothesis": "api.hypotheses",
    "t_test": "api.hypotheses",
    "marginal_means": "api.means",
    "pairwise": "api.means",
    "contrast": "api.means",
    "slopes": "api.means",
    "vif": "api.diagnostics",
    "influence": "api.diagnostics",
    "diagnose": "api.diagnostics",
    "update": "api.selection",
    "step": "api.selection",
    "predict": "api.predict",
    "tidy": "api.tidy",
    "glance": "api.tidy",
    "augment": "api.tidy",
    "plot": "api.reports",
    "report": "api.reports",
    "table": "api.table",
}
__all__ = list(_HOMES)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return import_module("importlib.metadata").version("lmcheck")
    if name not in _HOMES:
        raise AttributeError(f"module 'lmcheck' has no attribute {name!r}")
    globals()[name] = value = getattr(import_module(f"lmcheck.{_HOMES[name]}"), name)
    return value
