"""Every statistic from first principles, in exact arithmetic on the doubles given."""

from lmcheck.manual.catalogue import CATALOGUE, Statistic
from lmcheck.manual.gram import Gram, cross_products
from lmcheck.manual.inference import TTest
from lmcheck.manual.rows import Rows
from lmcheck.manual.statistics import R_TOLERANCE, Dependency, FTest, Statistics, recompute

__all__ = [
    "CATALOGUE",
    "R_TOLERANCE",
    "Dependency",
    "FTest",
    "Gram",
    "Rows",
    "Statistic",
    "Statistics",
    "TTest",
    "cross_products",
    "recompute",
]
