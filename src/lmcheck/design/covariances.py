"""Between statsmodels' ``cov_type`` and ``cov_kwds`` and lmcheck's description of a covariance."""

from collections.abc import Mapping
from dataclasses import replace
from numbers import Integral, Real
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from lmcheck.core.design import CLASSICAL, COV_KWDS, WITH_EFFECTS, Covariance, Design
from lmcheck.design import with_clusters
from lmcheck.errors import InputError

Kind = Literal["HC0", "HC1", "HC2", "HC3", "cluster", "HAC", "fixed scale"]
KINDS: dict[str, Kind] = {
    "hc0": "HC0",
    "hc1": "HC1",
    "hc2": "HC2",
    "hc3": "HC3",
    "cluster": "cluster",
    "hac": "HAC",
    "fixed scale": "fixed scale",
    "fixed_scale": "fixed scale",
}


def requested_covariance(
    cov_type: str, keywords: Mapping[str, Any] | None, data: Any, design: Design
) -> Covariance:
    """What ``cov_type`` and ``cov_kwds`` ask for, for the design that was built from these data."""
    keywords = {} if keywords is None else keywords
    if not isinstance(keywords, Mapping):
        raise InputError(f"cov_kwds is a {type(keywords).__name__}. Give a dict, as {{'groups': 'id'}}.")
    kind = KINDS.get(str(cov_type).lower())
    if kind is None and str(cov_type) != "nonrobust":
        raise InputError(
            f"cov_type is {cov_type!r}. Use 'nonrobust', 'HC0' to 'HC3', 'cluster', 'HAC' or 'fixed scale'."
        )
    allowed = () if kind is None else (*COV_KWDS.get(kind, ()), "use_t")
    if unknown := [name for name in keywords if name not in allowed]:
        takes = ", ".join(allowed) or "none"
        raise InputError(f"cov_type {cov_type!r} does not take cov_kwds {unknown[0]!r}. It takes: {takes}.")
    if kind is None:
        return CLASSICAL
    if kind == "cluster" and keywords.get("groups") is None:
        raise InputError("Clustered errors need the clusters. Pass cov_kwds={'groups': 'column name'}.")
    for name in ("use_t", "use_correction", "df_correction"):
        if not isinstance(keywords.get(name), bool | np.bool_ | None):
            raise InputError(f"{name} is {keywords[name]!r}. Give True or False.")
    keywords = {name: value for name, value in keywords.items() if value is not None}
    n = len(design.rows) if design.weights is None else int(np.count_nonzero(design.weights))
    lags, scale = keywords.get("maxlags"), keywords.get("scale", 1.0)
    if lags is not None and not (isinstance(lags, Integral) and 0 <= int(lags) < n):
        raise InputError(f"maxlags is {lags!r}. Give a whole number from 0 to {n - 1}, the rows less one.")
    if not (isinstance(scale, Real) and 0 < float(scale) < np.inf):
        raise InputError(f"scale is {scale!r}. Give the variance of the errors, a positive number.")
    covariance = covariance_of(kind, keywords, [], n)
    if design.absorbed:
        covariance = replace(covariance, adjustment=WITH_EFFECTS)
    return with_clusters(covariance, data, design, keywords.get("groups"))


def covariance_of(
    kind: Kind, keywords: Mapping[str, Any], groups: list[NDArray[np.intp]], n: int
) -> Covariance:
    lags = keywords.get("maxlags")
    return Covariance(
        kind,
        use_t=bool(keywords.get("use_t", True)),
        groups=tuple(groups),
        cluster_df=keywords.get("df_correction") in (None, True),
        corrected=bool(keywords.get("use_correction", kind == "cluster")),
        lags=int(4 * (n / 100) ** (2 / 9) if lags is None else lags),
        scale=float(keywords.get("scale", 1.0)),
    )


def fit_arguments(covariance: Covariance, rows: Any) -> dict[str, Any]:
    """The arguments of statsmodels' ``fit`` for this covariance, on the selected rows."""
    if not covariance.robust:
        return {"use_t": covariance.use_t}
    keywords: dict[str, Any] = {}
    if covariance.kind == "cluster":
        groups = np.column_stack([pd.factorize(way[rows])[0] for way in covariance.groups])
        keywords = {"groups": groups, "use_correction": covariance.corrected}
        keywords["df_correction"] = covariance.cluster_df
    elif covariance.kind == "HAC":
        keywords = {"maxlags": covariance.lags, "use_correction": covariance.corrected}
    elif covariance.kind == "fixed scale":
        keywords = {"scale": covariance.scale}
    return {"cov_type": covariance.kind, "cov_kwds": keywords, "use_t": covariance.use_t}
