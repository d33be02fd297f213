"""Data files as people save them, read into a data frame or refused with the cause."""

from lmcheck.datafiles.parquet import read_partitions
from lmcheck.datafiles.reading import open_table, read_data, to_frame
from lmcheck.datafiles.sources import read_utf8
from lmcheck.datafiles.table import ReadOptions, Table

__all__ = ["ReadOptions", "Table", "open_table", "read_data", "read_partitions", "read_utf8", "to_frame"]
