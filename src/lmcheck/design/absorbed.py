"""The levels of absorbed factors, and the rows that they leave, as in fixest."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial, reduce
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from lmcheck.core.design import AbsorbedFactor, Codes, Design, Floats
from lmcheck.design.columns import identities
from lmcheck.design.deparse import label
from lmcheck.design.effects import Effect
from lmcheck.design.encoding import Encoder
from lmcheck.design.evaluator import Evaluator
from lmcheck.design.faults import EvaluationError, fault_in
from lmcheck.design.frame import Frame
from lmcheck.design.memory import Memory
from lmcheck.design.syntax import Name, Node
from lmcheck.design.values import Factor, Mask
from lmcheck.errors import InputError


class LevelKeys(NamedTuple):
    """What each level of a factor is called in the data."""

    variables: tuple[Node, ...]
    values: list[Any]  # for each of those, its value in each level

    def codes(self, encoder: Encoder, data: Any) -> Codes:
        """As in ``AbsorbedFactor.encode``."""
        evaluator = encoder.evaluator(data)
        columns = [pd.Series(_column(node, evaluator)).array for node in self.variables]
        levels = _index(self.values)
        codes = levels.get_indexer(_index(columns))
        missing = np.logical_or.reduce([pd.isna(column) for column in columns])
        return np.where(missing, -1, np.where(codes < 0, len(levels), codes))


class Absorbed(NamedTuple):
    factors: tuple[AbsorbedFactor, ...]
    keys: Sequence[LevelKeys | None]  # None in a partition
    n_singletons: int
    n_weightless: int

    def into(self, design: Design) -> Design:
        """The design was built with an intercept, so that its factors get contrasts."""
        encoder = design.encode
        assert isinstance(encoder, Encoder)
        return replace(
            design,
            matrix=design.matrix[:, 1:],
            columns=design.columns[1:],
            intercept=False,
            encode=partial(_without_intercept, encoder),
            absorbed=tuple(
                replace(factor, encode=partial(keys.codes, encoder), keys=keys.values) if keys else factor
                for factor, keys in zip(self.factors, self.keys, strict=True)
            ),
            n_singletons=self.n_singletons,
            n_weightless=self.n_weightless,
        )


def _without_intercept(encoder: Encoder, data: Any) -> tuple[Floats, Floats | None]:
    matrix, offset = encoder(data)
    return matrix[:, 1:], offset


def absorb(
    effects: Sequence[Effect], evaluator: Evaluator, frame: Frame, weights: Floats | None, *, singletons: bool
) -> tuple[Frame, Absorbed]:
    """The frame less the rows with no level, no weight or, unless ``singletons``, a level to themselves.

    ``weights`` are those of the frame's rows.
    """
    ways = [[_identifiers(node, evaluator, frame) for node in effect.variables] for effect in effects]
    factors = [reduce(_combined, (one.codes for one in crossed)) for crossed in ways]
    used = np.logical_and.reduce([codes >= 0 for codes in factors])
    counts = [len(used), int(np.count_nonzero(used))]
    if weights is not None:
        used &= weights > 0
    counts.append(int(np.count_nonzero(used)))
    if evaluator.memory.partitioned:
        shared = _across_partitions(effects, ways[0], used, evaluator.memory, least=1 if singletons else 2)
        used &= shared.codes >= 0
        absorbed = [replace(shared, codes=shared.codes[used])]
        keys: Sequence[LevelKeys | None] = [None]
    else:
        if not singletons:
            _drop_singletons(factors, used)
        absorbed = [
            _renumbered(one.label, _where(used, codes)) for one, codes in zip(effects, factors, strict=True)
        ]
        keys = list(map(partial(_keys, np.flatnonzero(used)), effects, ways, absorbed))
    n_missing, n_weightless, n_singletons = (-np.diff([*counts, int(np.count_nonzero(used))])).tolist()
    if not (used.any() or evaluator.memory.partitioned):
        names = " or ".join(f"`{effect.label}`" for effect in effects)
        cause = "is alone in its level of" if n_singletons else "of positive weight lacks"
        raise InputError(f"Every row {cause} {names}, so nothing is left to fit. Absorb a coarser factor.")
    if not used.all():
        positions = np.flatnonzero(used) if frame.positions is None else frame.positions[used]
        n_missing += frame.n_missing
        frame = replace(frame, positions=positions, rows=frame.rows[used], n_missing=n_missing)
    return frame, Absorbed(tuple(absorbed), keys, n_singletons, n_weightless)


class _Identifiers(NamedTuple):
    """One variable, on the rows of a frame."""

    codes: Codes  # -1 where it is missing
    values: Callable[[Any], Any]  # in some rows. Unlike the codes, they mean the same in other data


def _column(node: Node, evaluator: Evaluator) -> Any:
    """A column is read as it is held, so that long identifiers stay apart and no level needs a label."""
    if isinstance(node, Name) and node.name in evaluator.table.keys:
        return evaluator.table.column(node.name)
    value = evaluator.evaluate(node, label(node))
    return pd.Categorical.from_codes(value.codes, value.levels) if isinstance(value, Factor) else value.values


def _identifiers(node: Node, evaluator: Evaluator, frame: Frame) -> _Identifiers:
    name, length = label(node), len(frame.values[0])
    try:
        column = _column(node, evaluator)
        codes = identities(column).astype(np.intp, copy=False)
    except EvaluationError as error:
        raise fault_in(name, error) from None
    if len(codes) != length:
        raise InputError(f"`{name}` has {len(codes):,} values for {length:,} rows. Give one for each row.")
    rows = frame.positions
    return _Identifiers(
        codes if rows is None else codes[rows],
        lambda chosen: pd.Series(column, copy=False).array[chosen if rows is None else rows[chosen]],
    )


def _keys(rows: Codes, effect: Effect, crossed: Sequence[_Identifiers], factor: AbsorbedFactor) -> LevelKeys:
    examples = np.empty(factor.size, np.intp)
    examples[factor.codes] = rows
    return LevelKeys(effect.variables, [one.values(examples) for one in crossed])


def _index(columns: Sequence[Any]) -> Any:
    arrays = [np.asarray(column) for column in columns]
    return pd.MultiIndex.from_arrays(arrays) if len(arrays) > 1 else pd.Index(arrays[0])


def _combined(left: Codes, right: Codes) -> Codes:
    codes = pd.factorize(left * (right.max(initial=0) + 1) + right)[0]
    return np.where((left < 0) | (right < 0), -1, codes)


def _across_partitions(
    effects: Sequence[Effect], crossed: Sequence[_Identifiers], used: Mask, memory: Memory, *, least: int
) -> AbsorbedFactor:
    """The factor, coded by the levels that have ``least`` rows or more in the whole data. Any other is -1."""
    if len(effects) > 1:
        raise InputError(
            f"With a Dask DataFrame one factor can be absorbed, and the formula has {len(effects)}. Absorb "
            "the largest and write the others as factor() terms, or call .compute()."
        )
    keys = _index([one.values(used) for one in crossed])
    levels = memory.recall(("absorbed", effects[0].label), keys.value_counts, partial(_common, least))
    codes = np.full(len(used), -1)
    codes[used] = levels.get_indexer(keys) if len(keys) else []
    return AbsorbedFactor(effects[0].label, codes, len(levels))


def _common(least: int, counts: list[Any]) -> Any:
    every = pd.concat([part for part in counts if len(part)] or counts)
    totals = every.groupby(level=list(range(every.index.nlevels)), sort=False).sum()
    return totals.index[totals >= least]


def _drop_singletons(factors: Sequence[Codes], used: Mask) -> None:
    """Dropping a row may leave another alone. A level's last row is known by the sum of its positions."""
    factors_used = [_where(used, codes) for codes in factors]
    counts = [np.bincount(codes) for codes in factors_used]
    if not any((count == 1).any() for count in counts):
        return
    rows = np.flatnonzero(used).astype(float)
    sums = [np.bincount(codes, rows).astype(np.intp) for codes in factors_used]
    alone = [total[count == 1] for count, total in zip(counts, sums, strict=True)]
    while len(dropped := np.unique(np.concatenate(alone))):
        used[dropped], alone = False, []
        for codes, count, total in zip(factors, counts, sums, strict=True):
            levels = codes[dropped]
            np.subtract.at(count, levels, 1)
            np.subtract.at(total, levels, dropped)
            alone.append(total[levels[count[levels] == 1]])


def _where(used: Mask, codes: Codes) -> Codes:
    return codes if used.all() else codes[used]


def _renumbered(name: str, codes: Codes) -> AbsorbedFactor:
    present = np.zeros(codes.max(initial=-1) + 1, bool)
    present[codes] = True
    numbers = codes if present.all() else (np.cumsum(present) - 1)[codes]
    return AbsorbedFactor(name, numbers, int(present.sum()))
