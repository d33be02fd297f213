"""Python code, in a notebook, a console or a page, as steps. Its tree is read, and none of it is run."""

from lmcheck.documents.steps.python import arrays, draws, groups, loads, preprocessing  # noqa: F401
from lmcheck.documents.steps.python.cells import parse

__all__ = ["parse"]
