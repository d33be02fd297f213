"""A fit's main statistics as plain numbers, to be claimed of another fit."""

from collections import Counter
from collections.abc import Collection, Sequence
from typing import NamedTuple

from lmcheck.claims.claim import Claim, Conventions
from lmcheck.claims.claimed import Claimed
from lmcheck.core.design import Design
from lmcheck.core.findings import Check
from lmcheck.manual import CATALOGUE, Statistics
from lmcheck.manual.catalogue import LOGARITHMS

KEPT = (
    *("estimate", "std_error", "t_value", "p_value"),
    *("n", "df_model", "df_residual", "sigma", "r_squared", "adj_r_squared"),
    *("f_statistic", "f_p_value", "log_likelihood"),
)
_TINY = 1e-280  # a smaller p-value is held as its logarithm, well before doubles run out of digits


class Snapshot(NamedTuple):
    model: dict[str, float]
    terms: list[tuple[str, dict[str, float]]]


def is_kept(check: Check) -> bool:
    """Whether a snapshot holds this check's statistic."""
    return check.statistic in KEPT


def kept(per: str) -> list[str]:
    return [name for name in KEPT if CATALOGUE[name].per == per]


def snapshot(design: Design, statistics: Statistics, without: Collection[str] = ()) -> Snapshot:
    def read(names: Sequence[str], column: int | None) -> dict[str, float]:
        def value(name: str) -> float:
            found = getattr(statistics, name)
            return found if isinstance(found, int) else float(found if column is None else found[column])

        wanted = [name for name in names if name not in without]
        wanted = [LOGARITHMS[name] if name in LOGARITHMS and value(name) < _TINY else name for name in wanted]
        return {name: value(name) for name in wanted}

    terms = [(name, read(kept("term"), column)) for column, name in enumerate(design.names)]
    return Snapshot(read(kept("model"), None), terms)


def claims_of(
    numbers: Snapshot,
    source: str,
    design: Design,
    statistics: Statistics,
    *,
    without: Collection[str] = (),
    by_position: bool = False,
) -> Claimed:
    """The snapshot, as claims about this model."""
    terms = [name for name, _ in numbers.terms]
    theirs, ours = (range(len(names)) if by_position else _keys(names) for names in (terms, design.names))
    columns = {key: column for column, key in enumerate(ours)}
    by_statistic: dict[str, dict[int, float]] = {}
    for row, (_, values) in enumerate(numbers.terms):
        for statistic, value in values.items():
            by_statistic.setdefault(statistic, {})[row] = value
    claims = [Claim(name, list(rows.values()), rows=list(rows)) for name, rows in by_statistic.items()]
    claims += [Claim(name, [value]) for name, value in numbers.model.items()]
    left_out = {*without, *(LOGARITHMS.get(name) for name in without)}
    return Claimed(
        source,
        terms,
        [claim for claim in claims if claim.statistic not in left_out],
        conventions=Conventions((statistics.covariance,)),
        columns=[columns.get(key) for key in theirs],
    )


def _keys(names: Sequence[str]) -> list[tuple[str, int]]:
    """``a:b`` is ``b:a``, and a name that repeats is told apart by its turn."""
    seen: Counter[str] = Counter()
    keys = []
    for name in names:
        key = ":".join(sorted(name.split(":")))
        seen[key] += 1
        keys.append((key, seen[key]))
    return keys
