"""A formula fitted to one frame, in memory or in partitions."""

import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from lmcheck.claims.refit import Refit
from lmcheck.core.design import Column
from lmcheck.core.warning_filters import quietly
from lmcheck.design import build_design
from lmcheck.design.covariances import requested_covariance
from lmcheck.design.dataset import Dataset
from lmcheck.errors import InputError
from lmcheck.manual import Statistics


class Draft(NamedTuple):
    """A model whose columns are known. With partitioned data, fitting it takes a pass."""

    columns: Sequence[Column]
    refit: Callable[[], Refit]


def is_partitioned(data: Any) -> bool:
    return "dask.dataframe" in sys.modules and isinstance(data, sys.modules["dask.dataframe"].DataFrame)


def column_names(frame: Any) -> list[str]:
    return Dataset(frame._meta if is_partitioned(frame) else frame).names or []


@dataclass(frozen=True, eq=False)
class Drafter:
    """All that a fit takes but its formula, which reaches only the data and the listed functions."""

    frame: Any
    weights: Any = None
    subset: Any = None
    cov_type: str = "nonrobust"
    cov_kwds: Mapping[str, Any] | None = None
    progress: bool | None = None
    singletons: bool = False

    def __call__(self, formula: str) -> Draft:
        if is_partitioned(self.frame):
            return self._in_partitions(formula)
        with quietly():  # most drafts are trials, of formulas that the user never wrote
            design = build_design(
                formula, self.frame, weights=self.weights, subset=self.subset, singletons=self.singletons
            )
        covariance = requested_covariance(self.cov_type, self.cov_kwds, self.frame, design)
        return Draft(design.columns, lambda: Refit.of(design, Statistics.of(design, covariance=covariance)))

    def _in_partitions(self, formula: str) -> Draft:
        from lmcheck.reconciler.recovery.partitions import Passes

        if self.cov_type != "nonrobust" or self.cov_kwds:
            raise InputError(
                "Robust errors need the data in memory. Call .compute(), or check the estimates alone."
            )
        passes = Passes.of(
            formula,
            self.frame,
            weights=self.weights,
            subset=self.subset,
            singletons=self.singletons,
            progress=self.progress,
        )
        return Draft(passes.design.template.columns, passes.refit)
