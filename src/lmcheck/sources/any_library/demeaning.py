"""Demeaning that stopped early. A library's own demeaned data are evidence of that, and of nothing else."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from lmcheck.claims.claim import TERM_TESTS
from lmcheck.claims.claimed import Approximation, Case
from lmcheck.core.design import Floats
from lmcheck.core.findings import Finding
from lmcheck.core.text import number
from lmcheck.exact import Rows
from lmcheck.manual import Statistics
from lmcheck.sources.any_library.data import FittedData
from lmcheck.sources.any_library.faults import APPROXIMATE_RTOL, plainest_correction

_ROUNDING = 1e-13
_OF_THE_FIT = frozenset({"estimate", "residual_ss", "rmse", "within_r_squared"})


@dataclass(frozen=True, eq=False)
class Demeaning:
    data: FittedData
    theirs: Callable[[], Floats]  # [X y], not weighted. X may lack the last columns, which were absorbed too
    opening: str  # who stopped, and at what tolerance
    remedy: str

    @property
    def approximation(self) -> Approximation:
        return Approximation(APPROXIMATE_RTOL, self._cause)

    def _cause(self, case: Case) -> str | None:
        found = self._confirmed(case)
        return None if found is None else found[0]

    def stopped_early(self, case: Case) -> list[Finding]:
        if (found := self._confirmed(case)) is None:
            return []
        cause, explains = found
        correction = plainest_correction(case, explains)
        return case.error("low-precision", f"{cause} {correction}{self.remedy}", explains)

    def _confirmed(self, case: Case) -> tuple[str, list[int]] | None:
        """If their data are off, by nothing but effects, and give their claims: how, and which checks."""
        statistics = case.statistics
        exact = statistics.absorbed.within if statistics.absorbed else statistics.rows
        if not self.data.absorbed or exact is None:
            return None
        theirs = self.theirs()
        width = theirs.shape[1] - 1
        ours = np.column_stack([exact.X[:, :width], exact.y])
        others = exact.X[:, [column for column in statistics.estimable if column >= width]]
        if others.size:
            roots = 1.0 if exact.weights is None else np.sqrt(exact.weights)[:, None]
            ours -= others @ np.linalg.lstsq(others * roots, ours * roots)[0]
        spreads = ours.std(axis=0)
        varying = spreads > 1e-12 * np.abs(ours).max(axis=0)
        shares = np.sqrt(np.mean((theirs - ours) ** 2, axis=0)) / np.where(varying, spreads, np.inf)
        worst = int(shares.argmax())
        raw = np.column_stack([self.data.X[:, :width], self.data.y])
        if not (shares[worst] > _ROUNDING and are_effects(theirs - ours, raw, self.data, others)):
            return None
        X = np.pad(theirs[:, :-1], ((0, 0), (0, exact.X.shape[1] - width)))
        if not (explains := _reproduced(case, Rows(X, theirs[:, -1], self.data.weights))):
            return None
        name = [*case.refit.names[:width], self.data.response_name][worst]
        cause = f"its demeaned `{name}` is off by {number(shares[worst], 2)} of its spread"
        return f"{self.opening}: {cause}, and its demeaned data give its numbers.", explains


def _reproduced(case: Case, rows: Rows) -> list[int]:
    """The open checks that these rows account for, if they give all the numbers that rest on them alone."""
    own = case.statistics
    adjustment = own.covariance.adjustment._replace(parameters=own.parameters_counted)
    covariance = replace(own.covariance, adjustment=adjustment, df=own.df_inference)
    replay = Statistics.of(rows, intercept=not own.absorbed, covariance=covariance, tol=_ROUNDING)
    checks = case.under(replay.without(own.aliased.nonzero()[0].tolist()))
    if any(check.status == "disagrees" and check.statistic in _OF_THE_FIT | TERM_TESTS for check in checks):
        return []
    # The fit feels what is left of the effects only as its square, and robust errors feel it in full.
    if case.wrong_among(_OF_THE_FIT):
        return case.open
    return [place for place in case.open if checks[place].status == "agrees"]


def are_effects(differences: Floats, raw: Floats, data: FittedData, others: Floats | None = None) -> bool:
    """Whether these are effects of the factors and any ``others``, but for rounding in the ``raw`` data."""
    if not np.isfinite(differences).all():
        return False
    sizes = np.abs(raw).max(axis=0)
    mixture = np.random.default_rng(0).uniform(1, 2, len(sizes)) / np.where(sizes > 0, sizes, 1.0)
    factors = tuple(factor.codes for factor in data.absorbed)
    # One mixture of the columns stands for them all.
    rows = Rows(raw[:, :0] if others is None else others, differences @ mixture, absorbed=factors)
    return Statistics.of(rows).residual_ss < (100 * _ROUNDING) ** 2 * raw.size
