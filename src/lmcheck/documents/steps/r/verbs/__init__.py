"""The functions of R, dplyr and tidyr that take a frame. Each module enters its own in the table."""

from lmcheck.documents.steps.r.verbs import columns, facts, joins, names, reshaping, rows  # noqa: F401
from lmcheck.documents.steps.r.verbs.making import made, side_by_side
from lmcheck.documents.steps.r.verbs.registry import (
    MAKERS,
    OF_FRAMES_ONLY,
    VERBS,
    applied,
    by_column,
    finished,
    subject_place,
)
from lmcheck.documents.steps.r.verbs.summaries import aggregated

__all__ = [
    "MAKERS",
    "OF_FRAMES_ONLY",
    "VERBS",
    "aggregated",
    "applied",
    "by_column",
    "finished",
    "made",
    "side_by_side",
    "subject_place",
]
