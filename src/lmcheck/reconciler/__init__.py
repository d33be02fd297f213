"""Claims against Statistics: tolerances, verdicts and causes."""

from lmcheck.reconciler.audit import Audit, Check
from lmcheck.reconciler.comparison import DEFAULT_RTOL, compare
from lmcheck.reconciler.findings import CODES, Finding

__all__ = ["CODES", "DEFAULT_RTOL", "Audit", "Check", "Finding", "compare"]
