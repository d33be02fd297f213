"""R code, in a console log or a knitted page, as steps."""

from lmcheck.documents.steps.r.printed_calls import called
from lmcheck.documents.steps.r.reader import parse

__all__ = ["called", "parse"]
