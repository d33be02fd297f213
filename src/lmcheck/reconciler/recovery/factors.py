"""Recover from the coefficients what a file of data has lost: its factors, their levels and their order."""

import re
from collections import defaultdict
from collections.abc import Collection, Hashable, Iterator, Sequence
from dataclasses import replace
from itertools import combinations, islice, permutations

import numpy as np

from lmcheck.claims.claimed import Claimed
from lmcheck.claims.term_names import Mentions, suffixes_by_term
from lmcheck.core.design import Column, Floats, variables_of
from lmcheck.core.text import listing
from lmcheck.datafiles.numerals import is_number
from lmcheck.reconciler.matching import Match
from lmcheck.reconciler.recovery.recoding import Recoding, contrast_matrix

_SCHEMES = {"poly": "polynomial", "sum": "sum", "helmert": "Helmert", "forward": "forward Helmert"}
_UNNAMED = "(reference)"
_POLYNOMIAL = re.compile(r"\.[LQC]|\^\d+")
_MOST_SWAPS = 20
_MOST_PERMUTED = 4
_MOST_PLANNED = 20  # levels for which somebody might write out contrasts


def codings_shown(
    rows: Sequence[Mentions | None], placeholders: Collection[int], columns: Sequence[Column]
) -> tuple[dict[str, Recoding], dict[str, Recoding]]:
    """Each factor's coding by its names; and those of them that the formula and the data do not give."""
    shown = suffixes_by_term([mentions for row, mentions in enumerate(rows) if row not in placeholders])
    everything, named, needed = suffixes_by_term(rows), {}, {}
    for label, variable in variables_of(columns).items():
        if not (variable.levels and label in shown):
            continue
        parts = [part for column in columns for part in column.parts if part.variable.label == label]
        drafted = {part.level for part in parts}
        coding = named[label] = _coding_of(shown[label], variable.levels)
        own_contrasts = coding.scheme == "treatment" and any(part.coding == "contrast" for part in parts)
        if not drafted.issuperset(suffix for term in shown[label] for suffix in term):
            suffixes = max(shown[label], key=len)
            if coding.scheme == "treatment" and len(suffixes) == len(drafted):
                references = [s for term in everything[label] for s in term if s not in suffixes]
                coding = named[label] = _relabelled(coding, variable.levels, suffixes, references)
            needed[label] = coding
        elif coding.levels != variable.levels and not own_contrasts:
            needed[label] = coding
    return named, needed


def _relabelled(
    coding: Recoding, levels: Sequence[str], suffixes: list[str], references: list[str]
) -> Recoding:
    """Labels that the data lack go to the levels that are left, in their order."""
    labels = [*(references or [_UNNAMED])[: len(levels) - len(suffixes)], *suffixes]
    if len(labels) != len(levels) or set(levels).issuperset(suffixes):
        return coding
    if not set(levels).isdisjoint(suffixes) and all(map(is_number, suffixes)):
        return coding  # beside numbers that the data have, one that they lack is no label
    spare = iter(level for level in levels if level not in labels)
    return Recoding(
        tuple(label if label in levels else next(spare) for label in labels), labels=tuple(labels)
    )


def keeps_known_labels(coding: Recoding) -> bool:
    """A label that the data have stands for that level, whatever the numbers say."""
    pairs = zip(coding.labels, coding.levels, strict=False)
    return all(label == level or label not in coding.levels for label, level in pairs)


def relabelling(label: str, coding: Recoding) -> str:
    pairs = zip(coding.labels, coding.levels, strict=True)
    moved = [f"`{name}` stands for {level}" for name, level in pairs if name not in (level, _UNNAMED)]
    return f"the levels of `{label}` have other labels: {listing(moved, 12)}"


def describe(label: str, coding: Recoding, *, confirmed: bool) -> str:
    """What was taken from the numbers, since the names do not show it."""
    if coding.labels:
        basis = "By their numbers" if confirmed else "Going only by their order"
        return f"{basis}, {relabelling(label, coding)}. The reference is {coding.levels[0]}."
    return (
        f"The names do not show how `{label}` was coded. The estimates are those of "
        f"{_SCHEMES[coding.scheme]} contrasts for the order {listing(coding.levels, 20)}."
    )


def _coding_of(terms: Sequence[list[str]], levels: Sequence[str]) -> Recoding:
    """How a factor was coded, for its terms to have these suffixes."""
    known = set(levels)
    polynomial = [t for t in terms if not known.issuperset(t) and all(map(_POLYNOMIAL.fullmatch, t))]
    counted = [t for t in terms if not known.issuperset(t) and t == _counted(levels)]
    # The longest term shows most of the order. The reference is the level with no row.
    named = sorted((term for term in terms if term not in polynomial + counted), key=len, reverse=True)
    shown = dict.fromkeys(suffix for term in named for suffix in term if suffix in known)
    order = (*(level for level in levels if level not in shown), *shown)
    if polynomial:
        return Recoding(order, "poly")
    return Recoding(order, "sum" if counted else "treatment")


def _counted(levels: Sequence[str]) -> list[str]:
    return [str(number) for number in range(1, len(levels))]


def same_names(coding: Recoding, levels: Sequence[str]) -> list[Recoding]:
    """The codings whose names cannot be told from this one's, with ``levels`` in the data's order."""
    if coding.scheme == "poly" or coding.labels:
        return [coding]
    if coding.scheme == "treatment" and list(coding.levels[1:]) != _counted(levels):
        return []
    order = tuple(levels) if coding.scheme == "treatment" else coding.levels
    codings = [Recoding(order, "sum"), Recoding(order, "helmert")]
    if 2 < len(order) <= _MOST_PLANNED:
        codings.append(Recoding(order, "forward"))
    if coding.scheme != "treatment":
        codings.append(Recoding(order, labels=("0", *_counted(levels))))
    return codings


def reordered(label: str, coding: Recoding, claimed: Claimed, matched: Match) -> Iterator[Recoding]:
    """The coding in the other orders that the claimed estimates imply. ``matched`` is under ``coding``."""
    ours, theirs, slack = _effects(label, contrast_matrix(coding), claimed, matched)
    orders = [tuple(order) for order in _orders(ours, theirs, slack)] if ours.size else []
    if len(coding.levels) <= _MOST_PERMUTED and (coding.labels or not orders):
        # With a contrast aliased, or a second factor out of order, the levels' effects are unknown.
        orders += permutations(range(len(coding.levels)))
    for order in dict.fromkeys(orders):
        if order != tuple(sorted(order)):
            yield replace(coding, levels=tuple(coding.levels[level] for level in order))


def _effects(
    label: str, contrasts: Floats, claimed: Claimed, matched: Match
) -> tuple[Floats, Floats, Floats]:
    """Our effects of the levels, theirs, and their rounding: a column for each whole set of coefficients."""
    claims = {matched.positions[row]: number for row, number in claimed.per_term("estimate").items()}
    sets: dict[Hashable, list[tuple[float, float, float]]] = defaultdict(list)
    for position, column in enumerate(matched.refit.design.columns):
        rest = [part for part in column.parts if part.variable.label != label]
        if len(rest) < len(column.parts) and position in claims and all(p.coding != "contrast" for p in rest):
            value, stated = claims[position]
            key = tuple((part.variable.label, part.level) for part in rest)
            sets[key].append((matched.refit.statistics.estimate[position], value, stated.high - stated.low))
    levels, effects = len(contrasts), []
    for each in sets.values():
        if len(each) in (levels - 1, levels) and (np.abs(each) < 1e150).all():
            coding = contrasts if len(each) < levels else np.eye(levels)
            ours, theirs, slack = np.array(each).T
            centred = coding - coding.mean(axis=0)
            effects.append((centred @ ours, centred @ theirs, np.abs(centred) @ slack))
    ours, theirs, slack = np.array(effects).reshape(-1, 3, levels).transpose(1, 2, 0)
    return ours, theirs, slack


def _orders(ours: Floats, theirs: Floats, slack: Floats) -> Iterator[list[int]]:
    """Orders of the levels that put each one's effect where the claims have it.

    About their mean, a level has the same effect wherever it stands. Effects that the
    rounding cannot tell apart are tried both ways.
    """
    from scipy.optimize import linear_sum_assignment

    scale = np.abs(ours).max(axis=0) + np.abs(theirs).max(axis=0) + np.finfo(float).tiny
    distances = (((theirs[:, None] - ours[None]) / scale) ** 2).sum(axis=2)
    order = linear_sum_assignment(distances)[1].tolist()
    yield order
    pairs = combinations(range(len(order)), 2)
    ties = [
        (a, b)
        for a, b in pairs
        if (np.abs(theirs[a] - theirs[b]) <= slack[a] + slack[b] + 1e-9 * scale).all()
    ]
    swaps = (chosen for size in range(1, len(ties) + 1) for chosen in combinations(ties, size))
    for chosen in islice(swaps, _MOST_SWAPS):
        swapped = order.copy()
        for a, b in chosen:
            swapped[a], swapped[b] = swapped[b], swapped[a]
        yield swapped
