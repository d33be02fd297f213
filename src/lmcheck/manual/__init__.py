"""Every statistic from first principles, in exact arithmetic on the doubles given."""

from lmcheck.exact.dependencies import Dependency
from lmcheck.manual.catalogue import CATALOGUE, Statistic
from lmcheck.manual.inference import TTest
from lmcheck.manual.statistics import R_TOLERANCE, FTest, Statistics, recompute

__all__ = [
    "CATALOGUE",
    "R_TOLERANCE",
    "Dependency",
    "FTest",
    "Statistic",
    "Statistics",
    "TTest",
    "recompute",
]
