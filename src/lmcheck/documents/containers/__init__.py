"""From a document to its passages of text and its grids of cells. Nothing is fetched or run."""

from lmcheck.documents.containers.opening import open_document

__all__ = ["open_document"]
