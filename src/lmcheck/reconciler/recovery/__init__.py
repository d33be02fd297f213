"""Recover the model that some claims describe, and refit it to the caller's data."""

from lmcheck.reconciler.recovery.given import Given

__all__ = ["Given"]
