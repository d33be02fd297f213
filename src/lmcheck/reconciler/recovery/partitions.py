"""Refit a model to a Dask DataFrame, a partition at a time, on whichever scheduler is active."""

import sys
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext, redirect_stdout
from dataclasses import dataclass, replace
from functools import partial, reduce
from operator import add
from typing import Any

import dask
import numpy as np
from dask.diagnostics import ProgressBar
from threadpoolctl import threadpool_limits

from lmcheck.claims.refit import Refit
from lmcheck.core.design import Design, Floats
from lmcheck.core.order_statistics import Tally, quartiles
from lmcheck.design import PartitionedDesign, partitioned_design
from lmcheck.exact import Gram, Rows, cross_products
from lmcheck.exact.totals import LevelTotals
from lmcheck.manual import Statistics

_FAN_IN = 8  # results that one task adds up
_DROPPED = ("n_missing", "n_singletons", "n_weightless")

Build = Callable[[Any], Design]


@dataclass(frozen=True, eq=False)
class _PartitionedRefit(Refit):
    passes: "Passes"
    n_rows: int

    def residual_quartiles(self, guesses: Sequence[tuple[float, float]]) -> Floats:
        return quartiles(partial(self.passes.over_residuals, self.statistics), self.n_rows, guesses)

    def weighted_residuals(self) -> Floats:
        return np.array(self.passes.over_residuals(self.statistics, _listed)[0])


@dataclass(frozen=True, eq=False)
class Passes:
    design: PartitionedDesign
    progress: bool

    @classmethod
    def of(cls, formula: str, frame: Any, *, progress: bool | None, **choices: Any) -> "Passes":
        """``choices`` are those of ``partitioned_design``."""
        if progress is None:
            progress = _in_notebook() or bool(sys.stderr and sys.stderr.isatty())
        with _local_progress(progress):
            return cls(partitioned_design(formula, frame, **choices), progress)

    def refit(self) -> Refit:
        products, n_rows, *counts = self.total(_products)
        design = replace(self.design.template, **dict(zip(_DROPPED, counts, strict=True)))
        statistics = Statistics.of(products, intercept=design.intercept)
        if design.absorbed:  # for a table of coefficients, which has no residuals
            return Refit.of(design, statistics)
        return _PartitionedRefit(statistics, design.names, lambda: design, self, n_rows)

    def over_residuals(self, statistics: Statistics, summarise: Callable[[Floats], tuple[Any, ...]]) -> Any:
        statistics.solve()  # once, not in every worker
        return self.total(partial(_of_residuals, statistics, summarise))

    def total(self, summarise: Callable[[Design], tuple[Any, ...]]) -> Any:
        """One pass: the sum, place by place, of what each partition's design gives."""
        # One task holds the function, so that a cluster is sent it once.
        work = dask.delayed(partial(_on_partition, self.design.build, summarise), pure=False, traverse=False)
        results = [work(partition) for partition in self.design.frame.to_delayed()]
        while len(results) > 1:
            groups = (results[start : start + _FAN_IN] for start in range(0, len(results), _FAN_IN))
            results = [dask.delayed(_sum, pure=False)(*group) for group in groups]
        (total,) = results
        if self.progress and _cluster_is_active():
            from distributed import progress

            total = total.persist()
            with nullcontext() if _in_notebook() else redirect_stdout(sys.stderr):
                progress(total)
        # Dask already keeps the cores busy, and BLAS's own threads would only wait for one another.
        with _local_progress(self.progress), threadpool_limits(1, user_api="blas"):
            return total.compute()


def _in_notebook() -> bool:
    """Whether a kernel is running this code. That its package has been imported says nothing."""
    ipython = sys.modules.get("IPython")
    return ipython is not None and hasattr(ipython.get_ipython(), "kernel")


def _cluster_is_active() -> bool:
    return hasattr(getattr(dask.base.get_scheduler(), "__self__", None), "scheduler_info")


def _local_progress(shown: bool) -> AbstractContextManager[Any]:
    """Dask's own bar, which a cluster ignores."""
    bar: AbstractContextManager[Any] = ProgressBar(out=sys.stderr) if shown else nullcontext()
    return bar


def _on_partition(build: Build, summarise: Callable[[Design], tuple[Any, ...]], partition: Any) -> Any:
    return summarise(build(partition))


def _sum(*results: tuple[Gram | LevelTotals | Tally | int | list[float], ...]) -> tuple[Any, ...]:
    return tuple(reduce(add, place) for place in zip(*results, strict=True))


def _products(design: Design) -> tuple[Any, ...]:
    products = (LevelTotals.of if design.absorbed else cross_products)(Rows.of(design))
    return products, len(design.response), *(getattr(design, count) for count in _DROPPED)


def _of_residuals(statistics: Statistics, summarise: Callable[[Floats], Any], design: Design) -> Any:
    return summarise(replace(statistics, rows=Rows.of(design)).weighted_residuals)


def _listed(residuals: Floats) -> tuple[list[float]]:
    return (residuals.tolist(),)
