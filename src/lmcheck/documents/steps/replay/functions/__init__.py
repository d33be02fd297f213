"""The functions that a step may call beyond those of a formula. Each serves every language that agrees."""

from lmcheck.documents.steps.replay.functions import choices, dates, levels, order, pandas, text  # noqa: F401
from lmcheck.documents.steps.replay.functions.registry import STEP_FUNCTIONS

__all__ = ["STEP_FUNCTIONS"]
