"""A study's outputs as sources of numbers: those that each printed, and those that follow from them."""

import math
import re
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from operator import add, mul, sub, truediv
from typing import NamedTuple

import numpy as np

from lmcheck.claims.claimed import Claimed
from lmcheck.claims.term_names import is_intercept
from lmcheck.core.findings import Citation
from lmcheck.documents.blocks import Cell, Document
from lmcheck.reconciler.audit import Audit
from lmcheck.reconciler.consistency import critical_t, two_sided_p
from lmcheck.reconciler.ranges import UNDEFINED, Figure, Ledger, Range, exactly, image
from lmcheck.reconciler.sheet import Sheet

_PRECISION = (
    1e-5  # relative, to which a program's own arithmetic is trusted beyond the digits that it printed
)
INDEXED = ("estimate", "std_error", "t_value")


class Known(NamedTuple):
    """Where an output puts a number, and the printed one that says so."""

    range: Range
    figure: Figure
    output: "Output"

    @property
    def value(self) -> float:
        ends = [end for end in self.range if math.isfinite(end)]
        return sum(ends) / len(ends) if ends else math.nan

    @property
    def citation(self) -> Citation:
        return self.output.cite(self.figure)

    def times(self, scale: float) -> "Known":
        return self._replace(range=Range(self.range.low * scale, self.range.high * scale))


class Row(NamedTuple):
    """One coefficient of an output."""

    output: "Output"
    term: str
    place: int | None  # among the output's terms; None for a constant beside absorbed effects
    figures: Mapping[str, Figure]

    def number(self, name: str, level: float = 0.95) -> Known | None:
        if name == "absolute_t":
            t = self.number("t_value")
            return t and t._replace(range=t.range.size)
        if name.endswith(("conf_low", "conf_high")) and "std_error" in self.figures:
            return self._limit(name, level)
        if name == "stars":
            return self._p_of_stars()
        if name in self.figures:
            return self.output.known(self.figures[name])
        estimate = self.figures["estimate"]
        if name == "p_value" and (t := self.number("t_value")):
            return t._replace(range=two_sided_p(t.range.size, self.output.df_of_tests))
        divisor = self.figures.get({"t_value": "std_error", "std_error": "t_value"}.get(name, ""))
        if divisor and divisor.range.size.low > 0:
            return Known(image(truediv, estimate.range, divisor.range), divisor, self.output)
        return None

    def _limit(self, name: str, level: float) -> Known:
        """By t or, as makers of tables take it, by the normal distribution."""
        estimate, error = self.figures["estimate"], self.figures["std_error"]
        df = Range(self.output.df_of_tests.low, math.inf)
        reach = image(mul, critical_t(exactly(level), df), error.range)
        return Known(image(add if name.endswith("high") else sub, estimate.range, reach), error, self.output)

    def _p_of_stars(self) -> Known | None:
        p, t = self.number("p_value"), self.number("t_value")
        if p is None or t is None:
            return p
        normal = two_sided_p(t.range.size, exactly(math.inf))
        return p._replace(range=Range(min(p.range.low, normal.low), p.range.high))


class Output:
    def __init__(self, claimed: Claimed, audit: Audit | None, document: Document, *, is_alone: bool) -> None:
        """``audit`` is None for an estimator that is not checked.

        A document that ``is_alone`` needs no name.
        """
        self.claimed, self.document = claimed, document
        self._file = None if is_alone else document.file
        self.recomputed = bool(audit and audit.recomputed and audit.status != "failed")
        sheet = Sheet(claimed, Ledger(0.0))
        if audit and self.recomputed:
            _narrow(sheet.figures, audit)
        named = [(claimed.terms[place], place, row) for place, row in sheet.rows.items()]
        self.rows = [
            Row(self, term, place, row)
            for term, place, row in (*named, *((term, None, row) for term, row in sheet.labelled.items()))
            if "estimate" in row and math.isfinite(row["estimate"].value)
        ]
        self.tests = [row for row in sheet.labelled.values() if "term_f" in row]
        self.figures = [figure for figure in sheet.figures if figure.term is None or figure.whole]
        self.overall = {name.removeprefix("model_"): figure for name, figure in sheet.model.items()}
        self.df_of_tests = sheet.df_of_tests
        self._rank = sheet.rank if sheet.whole else None

    def __str__(self) -> str:
        where = str(self.cite(None))
        return f"{where} (`{self.claimed.title:.60}`)" if self.claimed.title else where

    def cite(self, figure: Figure | None) -> Citation:
        text = figure and figure.stated.text
        line = text.line if isinstance(text, Cell) and text.line else self.claimed.line or 1
        return Citation(self._file, line, self.document.place(line), self.recomputed)

    def having(self, name: str, wanted: Range) -> list[Row]:
        """Its rows that print this statistic at or near a range."""
        lows, highs = self._ends[name]
        return [self.rows[k] for k in ((lows <= wanted.high) & (wanted.low <= highs)).nonzero()[0].tolist()]

    @cached_property
    def _ends(self) -> dict[str, np.ndarray]:
        ranges = {
            name: [row.figures[name].range if name in row.figures else UNDEFINED for row in self.rows]
            for name in INDEXED
        }
        return {name: np.array(each, float).reshape(-1, 2).T for name, each in ranges.items()}

    def known(self, figure: Figure) -> Known:
        return Known(figure.range, figure, self)

    def number(self, name: str) -> Known | None:
        """One of the whole model. R prints the df where others print the rows."""
        if name in self.overall:
            return self.known(self.overall[name])
        other, sign = {"n": ("df_residual", 1), "df_residual": ("n", -1)}.get(name, ("", 0))
        if self._rank is None or other not in self.overall:
            return None
        figure = self.overall[other]
        return Known(Range(*(end + sign * self._rank for end in figure.range)), figure, self)


def _narrow(figures: Sequence[Figure], audit: Audit) -> None:
    """A refit tells more digits than were printed."""
    exact = {id(check.stated): check.recomputed for check in audit.checks if check.status == "agrees"}
    for figure in figures:
        value = exact.get(id(figure.stated.text), math.nan)
        slack = abs(value) * _PRECISION
        low, high = max(figure.range.low, value - slack), min(figure.range.high, value + slack)
        if low <= high and math.isfinite(value) and not figure.name.endswith("stars"):
            figure.range = Range(low, high)


def name_key(label: str) -> str:
    """What is left of a name when a table's maker has set it."""
    return "(intercept)" if is_intercept(label) else re.sub(r"[\W_]", "", label.casefold())


class Outputs:
    """Finds rows by their numbers, in a time that hardly grows with the study."""

    def __init__(self, outputs: Sequence[Output]) -> None:
        self.all = outputs
        self.rows = [row for output in outputs for row in output.rows]
        self.sizes = Counter(n.range for output in outputs if (n := output.number("n")))
        # By statistic and by the power of ten of their width: the numbers' middles in order, and their rows.
        shelves: dict[tuple[str, int], list[tuple[float, int]]] = defaultdict(list)
        for place, row in enumerate(self.rows):
            for name in INDEXED:
                low, high = row.figures[name].range if name in row.figures else (math.nan, math.nan)
                if math.isfinite(high - low):
                    power = max(math.ceil(math.log10(high - low or 1e-300)), -12)
                    shelves[name, power].append(((low + high) / 2, place))
        self._shelves = {key: list(zip(*sorted(shelf), strict=True)) for key, shelf in shelves.items()}

    def having(self, name: str, wanted: Range) -> Iterator[Row]:
        """The rows that print this statistic within a range."""
        for (own, power), (middles, places) in self._shelves.items():
            if own == name:
                reach = 10.0**power / 2
                start, end = (
                    bisect_left(middles, wanted.low - reach),
                    bisect_right(middles, wanted.high + reach),
                )
                rows = (self.rows[place] for place in places[start:end])
                yield from (row for row in rows if row.figures[name].range.meets(wanted))

    def nearest(self, estimates: Sequence[float], but: Claimed | None = None) -> Output | None:
        """The one whose estimates come closest to these, each relative to its size."""
        outputs = [output for output in self.all if output.rows]
        if not (outputs and estimates):
            return None
        starts = np.cumsum([0, *(len(output.rows) for output in outputs[:-1])])
        distances = np.array([1e-3 * abs(len(output.rows) - len(estimates)) for output in outputs])
        for value in estimates[:30]:
            gaps = np.abs(self._estimates - value) / (np.abs(self._estimates) + abs(value) + 1e-300)
            distances += np.minimum.reduceat(gaps, starts)
        ranked = (outputs[k] for k in np.argsort(distances, kind="stable"))
        return next((output for output in ranked if output.claimed is not but), None)

    @cached_property
    def _estimates(self) -> np.ndarray:
        return np.array([row.figures["estimate"].value for row in self.rows])
