"""Which output a column of a table came from, by its numbers alone: its labels may be any."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from lmcheck.claims.claimed import Claimed
from lmcheck.reconciler.ranges import Figure, Ledger, Range
from lmcheck.reconciler.sheet import Sheet
from lmcheck.reconciler.tracing.chance import TRACED, bits_of, bits_to_choose
from lmcheck.reconciler.tracing.outputs import INDEXED, Known, Output, Outputs, Row, name_key

SCALES = (100.0, 1000.0, 10.0, 0.01, 0.001, 10_000.0, 0.1)
_UNITLESS = ("t_value", "absolute_t", "p_value", "stars")
_OF_FIT = {  # each with the other numbers that a table may call so
    "r_squared": ("within_r_squared", "overall_r_squared", "between_r_squared"),
    "adj_r_squared": ("adj_within_r_squared",),
    "within_r_squared": ("r_squared",),
    "df_residual": ("df_inference",),
    "rmse": ("sigma",),
    "sigma": ("rmse",),
    "f_statistic": ("classical_f",),
}
_MOST_CANDIDATES = 12
_MOST_VOTING = 30  # rows of a column that are looked up
_FEW_ROWS = 4  # of which even the shortest numbers are
_MOST_ALIKE = 20  # rows of an output that are tried for one of a column
_MOST_SOURCES = 40  # of one column
_LEAST_VOTE = 2.5  # bits, for a number to be looked up
_MOST_BEHIND = 20.0  # bits, by which an output may trail the likeliest and be tried
_LEAST_HALF = 5.0  # bits, by which one of a row's numbers pairs it when the other differs


class Column:
    """One reading of a column: its brackets may hold errors, t or p."""

    def __init__(self, claimed: Claimed) -> None:
        sheet = Sheet(claimed, Ledger(0.0))
        self.claimed, self.figures = claimed, sheet.figures
        self.rows = {
            place: row
            for place, row in sheet.rows.items()
            if "estimate" in row and math.isfinite(row["estimate"].value)
        }
        self.overall = [figure for figure in sheet.figures if figure.term is None]

    def counterpart(self, figure: Figure, source: Row, scale: float = 1.0) -> Known | None:
        """What a row of an output has for one of this column's cells."""
        levels = self.claimed.conventions.levels if "conf" in figure.name else (0.95,)
        numbers = [known for level in levels if (known := source.number(figure.name, level))]
        if figure.name not in _UNITLESS:
            numbers = [known.times(scale) for known in numbers]
        return next(
            (known for known in numbers if known.range.meets(figure.range)), next(iter(numbers), None)
        )


def overall_counterpart(figure: Figure, output: Output) -> Known | None:
    """One that agrees, if any that the name may mean does; or else the number of that very name."""
    name = figure.name.removeprefix("model_").replace("f_stars", "f_p_value")
    numbers = [output.number(each) for each in (name, *_OF_FIT.get(name, ()))]
    return next((known for known in numbers if known and known.range.meets(figure.range)), numbers[0])


class Pair(NamedTuple):
    """A row of a column, beside the output's row that it shows."""

    source: Row
    scale: float
    bits: float
    differing: int  # of its numbers, stars aside


@dataclass
class Trace:
    """The rows of a column that one output gives."""

    output: Output
    pairs: dict[int, Pair]
    bits: float  # net of all the choices that were made to find it
    differing: int

    @property
    def free(self) -> list[Row]:
        used = {id(pair.source) for pair in self.pairs.values()}
        return [row for row in self.output.rows if id(row) not in used]


def trace(claimed: Claimed, outputs: Outputs) -> tuple[Column, list[Trace]]:
    """Its likeliest reading, and its sources, the chief one first. A column may stack several regressions."""
    readings = {
        frozenset(claim.name or claim.statistic for claim in each.claims): each
        for each in reversed((claimed, *claimed.otherwise))
    }
    columns = [Column(each) for each in reversed(readings.values())]
    column, chief = columns[0], None
    for scale in (1.0, *SCALES):
        found = [
            (each, best) for each in columns if (best := _best(each, each.rows, outputs, scale, claimed))
        ]
        if found:
            column, chief = max(found, key=lambda each: _merit(each[1]))
            break
    traces = [chief] if chief else []
    while traces and len(traces) < _MOST_SOURCES:
        left = [place for place in column.rows if all(place not in each.pairs for each in traces)]
        scale = next(iter(traces[0].pairs.values())).scale
        other = _best(column, left, outputs, scale, claimed)
        if not other or any(pair.differing for pair in other.pairs.values()):
            break
        traces.append(other)
    return column, traces


def has_weak_match(column: Column, outputs: Outputs) -> bool:
    """Whether some output gives all of it, though chance might too."""
    candidates = _voted(column, column.rows, outputs, 1.0)[:_MOST_CANDIDATES]
    traces = (_against(column, column.rows, output, outputs, 1.0) for output in candidates)
    return any(len(each.pairs) == len(column.rows) and not each.differing for each in traces)


def _merit(found: Trace) -> tuple[int, float]:
    whole = sum(not pair.differing for pair in found.pairs.values())
    return 2 * whole + len(found.pairs) - found.differing, found.bits


def _best(
    column: Column, places: Collection[int], outputs: Outputs, scale: float, own: Claimed
) -> Trace | None:
    candidates = [each for each in _voted(column, places, outputs, scale) if each.claimed is not own]
    traces = (_against(column, places, output, outputs, scale) for output in candidates[:_MOST_CANDIDATES])
    found = (each for each in traces if each.pairs and each.bits >= TRACED)
    return max(found, key=lambda each: (_merit(each)[0], each.output.claimed.kind == "output"), default=None)


def _voted(column: Column, places: Collection[int], outputs: Outputs, scale: float) -> list[Output]:
    """Those that print some of its numbers, by how many bits those give."""
    votes: dict[Output, float] = defaultdict(float)
    for place in islice(places, _MOST_VOTING):
        by_row: dict[int, tuple[Output, float]] = {}
        for name, wanted in _unscaled(column.rows[place], scale):
            if (bits := bits_of(name, wanted)) >= _LEAST_VOTE or len(places) <= _FEW_ROWS:
                for row in outputs.having(name, wanted):
                    by_row[id(row)] = row.output, by_row.get(id(row), (None, 0.0))[1] + bits
        for output, bits in dict(sorted(by_row.values(), key=lambda each: each[1])).items():
            votes[output] += bits
    least = max(votes.values(), default=0.0) - _MOST_BEHIND
    close = (output for output in votes if votes[output] >= least)
    ranked = sorted(close, key=lambda output: -votes[output])[: 20 * _MOST_CANDIDATES]
    return sorted(ranked, key=lambda output: -votes[output] - _overall(column, output, outputs)[0])


def _against(
    column: Column, places: Collection[int], output: Output, outputs: Outputs, scale: float
) -> Trace:
    """Each row is paired with the free row of the output that gives most of it."""
    pairs: dict[int, Pair] = {}
    found = Trace(output, pairs, 0.0, 0)
    options = [(place, pair) for place in places for pair in _pairs(column, place, output, scale)]
    used: set[int] = set()
    for place, pair in sorted(options, key=lambda each: (each[1].differing, -each[1].bits)):
        if place not in pairs and id(pair.source) not in used:
            pairs[place] = pair
            used.add(id(pair.source))
    for place in [place for place in places if place not in pairs] if 2 * len(pairs) >= len(places) else ():
        rescaled = (pair for each in (1.0, *SCALES) for pair in _pairs(column, place, output, each))
        whole = (each for each in rescaled if not each.differing and each.bits > TRACED)
        if found_pair := next((each for each in whole if id(each.source) not in used), None):
            pairs[place] = found_pair
            used.add(id(found_pair.source))
    bits, differing = _overall(column, output, outputs)
    choices = bits_to_choose(len(outputs.all)) + (bits_to_choose(len(SCALES)) if scale != 1 else 0)
    found.bits = sum(pair.bits for pair in pairs.values()) + bits - choices
    found.differing = sum(pair.differing for pair in pairs.values()) + differing
    return found


def _pairs(column: Column, place: int, output: Output, scale: float) -> Iterator[Pair]:
    figures, label = column.rows[place], name_key(column.claimed.terms[place])
    near = (row for name, wanted in _unscaled(figures, scale) for row in output.having(name, wanted))
    for source in list({id(row): row for row in near}.values())[:_MOST_ALIKE]:
        pair = paired(column, figures, source, scale)
        is_named = name_key(source.term) == label
        bits = pair.bits if is_named else pair.bits - bits_to_choose(len(output.rows))
        if not pair.differing or (is_named and pair.bits) or bits >= _LEAST_HALF:
            yield pair._replace(bits=max(bits, 0.0) + 1e-3 * is_named)


def _unscaled(figures: Mapping[str, Figure], scale: float) -> Iterator[tuple[str, Range]]:
    """The numbers by which a row is looked up, in its output's units."""
    for name in (name for name in INDEXED if name in figures):
        unit = 1.0 if name in _UNITLESS else scale
        yield name, Range(figures[name].range.low / unit, figures[name].range.high / unit)


def paired(column: Column, figures: Mapping[str, Figure], source: Row, scale: float) -> Pair:
    """A row's error, t, p and limits all tell one thing, so only the most telling of them counts."""
    bits: dict[bool, float] = defaultdict(float)
    differing = 0
    for name, figure in figures.items():
        if name != "stars" and (known := column.counterpart(figure, source, scale)):
            if known.range.meets(figure.range):
                own = bits_of(name, figure.range, known.range, least=_half_error(figures, name))
                bits[name == "estimate"] = max(bits[name == "estimate"], own)
            else:
                differing += 1
    return Pair(source, scale, sum(bits.values()), differing)


def _half_error(figures: Mapping[str, Figure], name: str) -> float:
    return figures["std_error"].value / 2 if name == "estimate" and "std_error" in figures else 0.0


def _overall(column: Column, output: Output, outputs: Outputs) -> tuple[float, int]:
    """The bits that the rows and R² give, and how many of those two differ."""
    bits, differing = 0.0, 0
    for kind in ("n", "r_squared"):
        figures = [each for each in column.overall if each.name == kind or each.name.endswith(f"_{kind}")]
        numbers = [(each, known) for each in figures if (known := overall_counterpart(each, output))]
        agreeing = [(each, known) for each, known in numbers if known.range.meets(each.range)]
        if agreeing and kind == "n":  # a study's models share a few sizes
            bits += 2 + bits_to_choose(len(outputs.all) // max(outputs.sizes[agreeing[0][1].range], 1))
        elif agreeing:
            bits += max(bits_of(kind, each.range, known.range) for each, known in agreeing)
        elif numbers:
            differing += 1
    return bits, differing
