"""Results know the fits that they are about, so that a report takes no other model's."""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import TypeVar

from lmcheck.fitting.fit import Fit
from lmcheck.rtext.hypothesis import CoefficientTest
from lmcheck.rtext.printout import TablePrintout

Result = TypeVar("Result", bound=TablePrintout | CoefficientTest)


def fingerprints(fits: Sequence[Fit]) -> tuple[Hashable, ...]:
    """One is the same for two fits with the same names, estimates and errors. It holds no rows."""
    return tuple(
        (
            fit.design.response_name,
            tuple(fit.design.names),
            fit.statistics.estimate.tobytes(),
            fit.statistics.std_error.tobytes(),
        )
        for fit in fits
    )


def about(fits: Sequence[Fit], result: Result) -> Result:
    return replace(result, fingerprints=fingerprints(fits))
