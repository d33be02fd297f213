"""Stata's language, parsed to steps. Its rules are those of Stata's manuals."""

from lmcheck.documents.steps.stata.reading import parse

__all__ = ["parse"]
