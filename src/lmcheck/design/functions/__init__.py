"""The functions that a formula may call. Importing each module adds its own to the table."""

from lmcheck.design.functions import bases, elementwise, factors, groups, sequences, summaries, text
from lmcheck.design.functions.registry import FUNCTIONS, Function

__all__ = [
    "FUNCTIONS",
    "Function",
    "bases",
    "elementwise",
    "factors",
    "groups",
    "sequences",
    "summaries",
    "text",
]
