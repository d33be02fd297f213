"""What leaving out each row does to a fit, for HC2, HC3 and statsmodels' influence measures."""

from functools import cached_property
from typing import Any

import numpy as np
from statsmodels.stats.outliers_influence import OLSInfluence

from lmcheck.core.design import Floats

_CANCELLED = 1e-4  # a difference this small, next to its terms, is found by fitting without the row


class RowDeletion:
    """For the results of a well-conditioned model, with rows weighted. NaN where the leverage is 1."""

    def __init__(self, results: Any) -> None:
        Z, y, residuals = results.model.wexog, results.model.wendog, results.wresid
        self.slack: Floats = 1 - np.einsum("ij,ji->i", Z, results.model.pinv_wexog)  # 1 - h
        with np.errstate(all="ignore"):
            self.errors: Floats = residuals / self.slack  # in predicting the row from the others
            self.residual_ss: Floats = results.ssr - residuals * self.errors
        if not results.df_resid:
            self.slack[:], self.errors[:], self.residual_ss[:] = 0, np.nan, np.nan
            return
        alone = np.count_nonzero(Z, axis=0) == 1  # as for a level that occurs once
        certain = Z[:, alone].any(axis=1)
        self.slack[certain], self.errors[certain], self.residual_ss[certain] = 0, np.nan, results.ssr
        delicate = self.slack < _CANCELLED
        if results.df_resid > 1:
            delicate |= self.residual_ss < _CANCELLED * results.ssr
        for row in np.flatnonzero(delicate & ~certain).tolist():
            self._refit_without(row, Z, y, results.ssr)

    def _refit_without(self, row: int, Z: Floats, y: Floats, ssr: float) -> None:
        others, response = np.delete(Z, row, axis=0), np.delete(y, row)
        left, singular, right = np.linalg.svd(others, full_matrices=False)
        if singular[-1] < 1e-11 * singular[0]:
            self.slack[row], self.errors[row], self.residual_ss[row] = 0, np.nan, ssr
            return
        reach, effects = right @ Z[row] / singular, left.T @ response
        self.slack[row] = 1 / (1 + reach @ reach)
        self.errors[row] = y[row] - reach @ effects
        self.residual_ss[row] = np.sum((response - left @ effects) ** 2)


class OwnInfluence(OLSInfluence):  # type: ignore[misc]
    """statsmodels' measures with R's values: its own ignore weights, and refit on the columns as they are."""

    def __init__(self, results: Any, inner: Any, deletion: RowDeletion) -> None:
        super().__init__(inner)
        self.results, self._deletion = results, deletion
        self.exog, self.endog = results.model.exog, results.fittedvalues + results.resid
        self.resid = deletion.errors * deletion.slack

    @cached_property
    def hat_matrix_diag(self) -> Floats:
        return 1 - self._deletion.slack

    @cached_property
    def sigma2_not_obsi(self) -> Floats:
        df = self.results.df_resid - (self._deletion.slack > 0)
        return np.asarray(self._deletion.residual_ss / np.where(df > 0, df, np.nan))

    @cached_property
    def dfbeta(self) -> Floats:
        return np.asarray((self.results.model.pinv_wexog * self._deletion.errors).T)

    @cached_property
    def dfbetas(self) -> Floats:
        variances = np.outer(self.sigma2_not_obsi, np.diag(self.results.normalized_cov_params))
        return np.asarray(self.dfbeta / np.sqrt(variances))

    @cached_property
    def params_not_obsi(self) -> Floats:
        return np.asarray(self.results.params - self.dfbeta)

    @cached_property
    def cov_ratio(self) -> Floats:
        slack = np.where(self._deletion.slack > 0, self._deletion.slack, np.nan)
        return np.asarray((self.sigma2_not_obsi / self.scale) ** self.k_vars / slack)

    @cached_property
    def det_cov_params_not_obsi(self) -> Floats:
        return np.asarray(self.cov_ratio * np.prod(self.scale / self.results.eigenvals))
