"""The model of ``fit.results``: an OLS or WLS of the design's own columns, solved by an inner one."""

from copy import copy
from typing import Any

import numpy as np
import pandas as pd
from statsmodels.base.data import PandasData
from statsmodels.regression.linear_model import OLS, WLS

from lmcheck.core.design import Design, Floats
from lmcheck.design import patsy_info
from lmcheck.errors import InputError
from lmcheck.fitting.results.conditioning import Conditioning, condition, is_fragile, needs_conditioning
from lmcheck.fitting.results.own_results import OwnResults, OwnWrapper, check_row_labels
from lmcheck.fitting.results.refusals import Guarded, Obstacle, refuse
from lmcheck.fitting.results.solvers import solve, solve_regardless, triangle_of

_PREDICT = "lmcheck.predict(fit, new_data)"


class _Data(PandasData):  # type: ignore[misc]
    """statsmodels unpickles by running the formula through patsy again. This keeps the design instead."""

    def __getstate__(self) -> dict[str, Any]:
        return dict(vars(self))


class OwnModel(WLS):  # type: ignore[misc]
    """``endog`` is the response less any offset, which fitted values and predictions get back."""

    exog, wexog, pinv_wexog = Guarded(), Guarded(), Guarded()

    def __new__(cls, *arguments: Any, **keywords: Any) -> Any:
        """statsmodels builds side models by calling a model's class, and those are ordinary ones."""
        if arguments or keywords:
            return (OLS if issubclass(cls, OLS) else WLS)(*arguments, **keywords)
        return super().__new__(cls)

    @staticmethod
    def around(plain: Any, design: Design, columns: list[int], rows: Any) -> "OwnModel":
        """``plain`` is statsmodels' model of these columns and rows of the design."""
        model: OwnModel = object.__new__(_OwnOLS if design.weights is None else OwnModel)
        model.__dict__.update(vars(plain), data=copy(plain.data))
        model._data_attr = [*plain._data_attr, "origin", "_offset", "_aliased_values"]  # for remove_data
        model._describe(design, columns, rows)
        model._choose_columns(plain)
        return model

    def _describe(self, design: Design, columns: list[int], rows: Any) -> None:
        self.origin: Any = None  # for whoever asked for this fit, to find the way back from its results
        self.columns, self._encode = columns, design.encode
        self._offset = None if design.offset is None else design.offset[rows]
        self._obstacles = _obstacles(design, columns)
        self._aliased = np.delete(np.arange(len(design.columns)), columns)
        self._aliased_values = design.matrix[:, self._aliased][rows]
        if design.formula is not None and columns:
            self.data.__class__ = _Data
            self.formula = self.data.formula = design.formula
            self.data.design_info = self.data.model_spec = patsy_info(design, columns)

    def _choose_columns(self, plain: Any) -> None:
        self._triangle = triangle_of(plain.wexog, plain.wendog)
        self.conditioned = bool(self.columns) and needs_conditioning(self._triangle)
        if self.conditioned:
            self.conditioning, self.inner = condition(plain)
            if is_fragile(self._triangle):
                self._obstacles |= Obstacle.FRAGILE
        else:
            self.conditioning, self.inner = Conditioning.none(plain.exog.shape[1]), plain
            plain.data.cov_names = [f"x{j}" for j in range(plain.exog.shape[1])]  # R's may repeat

    def has(self, obstacles: Obstacle) -> Obstacle:
        """Those of these obstacles that the model has."""
        found = (obstacles | Obstacle.ABSORBED) & self._obstacles
        if Obstacle.LONE_ROW in obstacles and not found:
            leverage = np.einsum("ij,ji->i", self.inner.wexog, self.inner.pinv_wexog)
            return Obstacle.LONE_ROW if leverage.max() > 1 - 1e-6 else found
        if Obstacle.HUGE_POWERS in obstacles and not found:
            fitted = self.exog @ (self.pinv_wexog @ self.wendog)
            sound = np.linalg.cond(triangle_of(self.exog, fitted**2, fitted**3)) < 1e10
            return found if sound else Obstacle.HUGE_POWERS
        return found

    def initialize(self) -> None:
        """There is nothing to set up again."""

    def fit(
        self, method: str = "pinv", cov_type: str = "nonrobust", cov_kwds: Any = None, use_t: Any = None
    ) -> Any:
        """New results, with the covariance that is asked for. Either ``method`` gives the same."""
        if self.rank is not None:  # it has been fitted before
            refuse("model.fit", self._obstacles & Obstacle.ABSORBED, "lmcheck.lm(..., cov_type=...)")
        with np.errstate(all="ignore"):
            check_row_labels(cov_kwds or {}, int(self.nobs))
            arguments = {"cov_type": cov_type, "cov_kwds": dict(cov_kwds or {}), "use_t": use_t}
            if not self.columns:
                inner = solve_regardless(self.inner, arguments)
            else:
                inner = solve(self.inner, arguments, None if self.conditioned else self._triangle)
            if self.rank is None:
                self._adopt_solution()
            return OwnWrapper(OwnResults(self, inner))

    def _adopt_solution(self) -> None:
        for name in ("rank", "df_model", "df_resid"):
            setattr(self, name, getattr(self.inner, name))
        self.pinv_wexog, self.wexog_singular_values = self.inner.pinv_wexog, self.inner.wexog_singular_values
        self.normalized_cov_params = self.inner.normalized_cov_params
        if self.conditioned:
            self.pinv_wexog = self.conditioning.transform @ self.pinv_wexog
            self.wexog_singular_values = self.conditioning.singular_values()
            self.normalized_cov_params = self.conditioning.covariance(self.normalized_cov_params)
        # Each aliased column as a combination of the inner ones, and the size that it is judged against.
        self._relations = self.inner.pinv_wexog @ self.whiten(self._aliased_values)
        self._aliased_sizes = np.abs(self._aliased_values).max(axis=0)

    def new_rows(self, data: Any, transform: bool) -> tuple[Floats, Any, Any]:
        """The matrix, offset and row labels of new data, or by default of the rows fitted."""
        if data is None:
            return self.exog, 0.0 if self._offset is None else self._offset, self.data.row_labels
        if not transform or self._encode is None:
            refuse("prediction from a bare matrix", self.has(Obstacle.OFFSET), _PREDICT)
            X = np.asarray(data, float)
            labels = data.index if isinstance(data, pd.DataFrame) else None
            return X.reshape(-1, len(self.exog_names)) if X.ndim < 2 else X, 0.0, labels
        if isinstance(data, pd.Series):  # one variable, or else one row
            is_variable = isinstance(data.name, str) and data.name in self.formula
            data = data.to_frame() if is_variable else data.to_frame().T.infer_objects()
        full, offset = self._encode(data)
        X = full[:, self.columns] if self.columns else np.zeros((len(full), 1))
        labels = data.index if isinstance(data, pd.DataFrame) else pd.RangeIndex(len(X))
        if len(self._aliased):
            self._check_estimable(X, full[:, self._aliased], labels)
        return X, 0.0 if offset is None else offset, labels

    def _check_estimable(self, X: Floats, aliased: Floats, labels: Any) -> None:
        gaps = np.abs(aliased - self.conditioning.rows(X) @ self._relations)
        broken = (gaps > 1e-6 * (np.abs(aliased) + self._aliased_sizes)).any(axis=1)
        if broken.any():
            raise InputError(
                f"The prediction for row {labels[broken.argmax()]} depends on an aliased coefficient, which "
                f"the data do not determine. Leave the row out, or use {_PREDICT} for R's value."
            )

    def predict(self, params: Any, exog: Any = None) -> Any:
        refuse("model.predict", self.has(Obstacle.FRAGILE), _PREDICT)
        X, offset, _ = self.new_rows(exog, transform=False)
        return X @ np.asarray(params) + offset

    def loglike(self, params: Any, scale: float | None = None) -> Any:
        residuals, scale = self._at(params, scale, "model.loglike")
        misfit = self.nobs * np.log(2 * np.pi * scale) + residuals @ residuals / scale
        return (np.log(self.weights).sum() - misfit) / 2

    def score(self, params: Any, scale: float | None = None) -> Any:
        residuals, scale = self._at(params, scale, "model.score")
        return self.wexog.T @ residuals / scale

    def hessian(self, params: Any, scale: float | None = None) -> Any:
        _, variance = self._at(params, scale, "model.hessian")
        score = self.score(params, scale)
        profiled = 2 * np.outer(score, score) / self.nobs if scale is None else 0.0
        return profiled - self.wexog.T @ self.wexog / variance

    def information(self, params: Any) -> Any:
        return -self.hessian(params)

    def _at(self, params: Any, scale: float | None, what: str) -> tuple[Floats, float]:
        """The weighted residuals of these coefficients, and by default the likeliest variance."""
        refuse(what, self.has(Obstacle.FRAGILE), "lmcheck.glance(fit) for the log-likelihood")
        residuals = self.wendog - self.wexog @ np.asarray(params)
        return residuals, residuals @ residuals / self.nobs if scale is None else scale

    def fit_regularized(self, *arguments: Any, **keywords: Any) -> Any:
        tripping = Obstacle.OFFSET | Obstacle.FRAGILE | Obstacle.ALIASED
        refuse("fit_regularized", self.has(tripping), "lmcheck.step(fit) to choose terms")
        weights = () if isinstance(self, OLS) else (self.weights,)
        plain = type(self)(self.data.orig_endog, self.data.orig_exog, *weights)
        return plain.fit_regularized(*arguments, **keywords)


class _OwnOLS(OwnModel, OLS):  # type: ignore[misc]
    """The same, without weights."""


OwnModel.__name__, _OwnOLS.__name__ = "WLS", "OLS"  # as summary() shows them


def _obstacles(design: Design, columns: list[int]) -> Obstacle:
    interacting = (part for column in design.columns if len(column.parts) > 1 for part in column.parts)
    present = {
        Obstacle.WEIGHTS: design.weights is not None,
        Obstacle.ABSORBED: bool(design.absorbed),
        Obstacle.OFFSET: design.offset is not None,
        Obstacle.ALIASED: len(columns) < len(design.columns),
        Obstacle.DUMMIES_INTERACT: any(part.coding == "treatment" for part in interacting),
    }
    return Obstacle(sum(obstacle.value for obstacle, found in present.items() if found))
