"""One reader for each program. Journals' tables and the reader by headings take what these leave."""

from lmcheck.documents.programs import by_headings, journals
from lmcheck.documents.programs.readers import READERS

__all__ = ["READERS", "by_headings", "journals"]
