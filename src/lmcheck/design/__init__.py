"""A formula and data to a design matrix, with R's meaning and names."""

from lmcheck.design.building import build_design
from lmcheck.design.calls import LmCall, describe_call, parse_call
from lmcheck.design.collation import r_sorted
from lmcheck.design.partitioned import PartitionedDesign, partitioned_design
from lmcheck.design.patsy_bridge import patsy_info
from lmcheck.design.request import FormulaColumns, formula_columns

__all__ = [
    "FormulaColumns",
    "LmCall",
    "PartitionedDesign",
    "build_design",
    "describe_call",
    "formula_columns",
    "parse_call",
    "partitioned_design",
    "patsy_info",
    "r_sorted",
]
