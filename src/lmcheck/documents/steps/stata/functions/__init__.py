"""The functions in which Stata differs from R, by the definitions in its Functions Reference Manual."""

from lmcheck.documents.steps.stata.functions import across_rows, dates, numbers, results, text

__all__ = ["across_rows", "dates", "numbers", "results", "text"]
