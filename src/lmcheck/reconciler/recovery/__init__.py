"""Recover the model that some claims describe, and refit it to the caller's data."""

from lmcheck.documents.steps.replay.sources import sources_in
from lmcheck.reconciler.recovery.given import Given

__all__ = ["Given", "sources_in"]
