"""The cluster of each row that a design uses."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from lmcheck.core.design import Codes, Covariance, Design
from lmcheck.design.columns import identities
from lmcheck.design.dataset import Dataset
from lmcheck.design.faults import EvaluationError, fault_in
from lmcheck.errors import InputError


def with_clusters(covariance: Covariance, data: Any, design: Design, groups: Any = None) -> Covariance:
    """The covariance with its ``groups`` read, for the design that was built from these data.

    They are the caller's ``groups``, or else the columns that ``covariance.by`` names.
    """
    if groups is None and not covariance.by:
        return covariance
    total = design.n_given
    table = Dataset.along(data, design.data_index, total)
    ways = _ways(covariance.by if groups is None else groups, total)
    if not 1 <= len(ways) <= 2:
        raise InputError(
            f"groups gives {len(ways):,} ways of clustering. Give one or two, each with all {total:,} rows."
        )
    return replace(covariance, groups=tuple(_codes(table, design, way) for way in ways), by=())


def _ways(groups: Any, total: int) -> list[Any]:
    """Each a column's name, or one value per row."""
    if isinstance(groups, np.ndarray) and groups.ndim == 2:
        return list(groups.T)
    if isinstance(groups, pd.DataFrame):
        return [column for _, column in groups.items()]
    if hasattr(groups, "columns"):  # a frame of Polars or Arrow
        frame = Dataset(groups)
        return [frame.column(name) for name in frame.keys]
    if isinstance(groups, list | tuple) and (len(groups) != total or total <= 2):
        named_or_listed = all(isinstance(way, str) or pd.api.types.is_list_like(way) for way in groups)
        return list(groups) if named_or_listed else [groups]
    return [groups]


def _codes(table: Dataset, design: Design, way: Any) -> Codes:
    name = way if isinstance(way, str) else "groups"
    try:
        ids = _identities(table, way)
    except EvaluationError as error:
        raise fault_in(name, error) from None
    if len(ids) != table.length:
        raise InputError(f"`{name}` has {len(ids):,} values for {table.length:,} rows. Give one per row.")
    ids = ids if design.positions is None else ids[design.positions]
    if ids.min() < 0:
        row = design.rows[ids.argmin()]
        raise InputError(f"`{name}` is missing in row {row}. Give every row a cluster.", row=row)
    codes: Codes = pd.factorize(ids)[0]
    if np.count_nonzero(np.bincount(codes, design.weights)) < 2:
        raise InputError(f"`{name}` puts every row in one cluster. Clustered errors need at least two.")
    return codes


def _identities(table: Dataset, way: Any) -> Codes:
    """As in fixest, ``a^b`` stands for the combinations of two columns."""
    if not (isinstance(way, str) and "^" in way and way not in table.keys):
        return identities(table.per_row(way))
    first, second = (_identities(table, name.strip()) for name in way.split("^", 1))
    combined: Codes = pd.factorize(first * (second.max() + 1) + second)[0]
    return np.where((first < 0) | (second < 0), -1, combined)
