"""The one interpreter of steps, for every language. Unlike the parsers, it needs pandas."""

from lmcheck.documents.steps.replay.interpreter import Replay
from lmcheck.documents.steps.replay.sources import Source

__all__ = ["Replay", "Source"]
