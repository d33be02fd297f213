"""Trace a paper's tables and sentences to their outputs, and hold their numbers to those."""

from lmcheck.reconciler.tracing.study import Placed, reconcile_study

__all__ = ["Placed", "reconcile_study"]
