"""The values that each of the data's columns takes in a reference grid."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lmcheck.core.design import Codes, Design, Variable
from lmcheck.core.text import nearest, quoted
from lmcheck.errors import InputError


@dataclass(frozen=True, eq=False)
class Axis:
    name: str
    labels: tuple[Any, ...]  # a factor's levels, as text; otherwise the values
    values: Any  # as the data hold them
    codes: Codes | None = None  # for a factor, each row's place in ``labels``, or -1

    def is_finer_than(self, other: "Axis") -> bool:
        """Whether this factor has more levels than the other, each of which occurs with just one of those."""
        assert self.codes is not None
        assert other.codes is not None
        kept = self.codes >= 0
        return len(self.labels) > len(other.labels) and _settles(self.codes[kept], other.codes[kept])

    def place(self, level: Any) -> int:
        """Of a level, which may be given as its label or as the value in the data."""
        spelled = str(level).upper() if isinstance(level, bool | np.bool_) else str(level)
        written = [f"{label:.15g}" for label in self.labels if isinstance(label, float)]
        for known, wanted in ((self.labels, spelled), (list(self.values), level), (written, spelled)):
            if np.ndim(wanted) == 0 and wanted in known:
                return known.index(wanted)
        raise InputError(f"`{self.name}` has no level `{level}`. Its levels are {quoted(self.labels)}.")

    def at(self, wanted: Any) -> "Axis":
        """With only these levels, or at these values."""
        items = list(wanted) if np.iterable(wanted) and not isinstance(wanted, str) else [wanted]
        if not items:
            raise InputError(f"`at` gives no value for `{self.name}`. Give one or more.")
        if self.codes is not None:
            places = list(dict.fromkeys(map(self.place, items)))
            recoded = np.full(len(self.labels), -1)
            recoded[places] = range(len(places))
            return Axis(
                self.name, tuple(self.labels[i] for i in places), self.values[places], recoded[self.codes]
            )
        is_time = self.values.dtype.kind in "mM"
        try:
            values = np.array(list(dict.fromkeys(items)), self.values.dtype)
        except (TypeError, ValueError):
            values = np.array(np.nan)
        if not (values.ndim == self.values.ndim == 1 and np.isfinite(values).all()):
            kind = "dates or durations" if is_time else "finite numbers"
            raise InputError(f"`at` gives {wanted!r:.80} for `{self.name}`. Give {kind}.")
        return replace(self, labels=tuple(values if is_time else values.tolist()), values=values)


class Axes:
    """Finds the columns by the names that a user may give them: `cyl` or `factor(cyl)`."""

    def __init__(self, design: Design) -> None:
        self.variables = design.variables
        self.columns = {} if design.sources is None else dict(design.sources())
        for label, variable in self.variables.items():
            if design.sources is None and variable.sources == (label,) and not variable.levels:
                self.columns[label] = variable.values
            if not variable.sources or any(self.columns.get(source) is None for source in variable.sources):
                raise InputError(
                    f"`{label}` is not made from columns that this fit has kept, so it cannot be set to a "
                    "value. Make it a column of the data, and fit again."
                )

    def column(self, name: Any) -> str:
        text = str(name)
        if (bare := text.strip("`")) in self.columns:
            return bare
        variable = self.variables.get(text)
        if variable is not None and variable.levels and len(variable.sources) == 1:
            return variable.sources[0]
        if variable is not None:
            raise InputError(f"`{text}` is computed from {quoted(variable.sources)}. Name that instead.")
        choice = f"It has {quoted(self.columns) or 'none'}."
        if sum(piece.strip(" `") in self.columns for piece in re.split(r"[:*+|,]", text)) > 1:
            choice = "Give several factors as a list, or some of them as `by`."
        elif near := nearest(text, self.columns, 1):
            choice = f"Did you mean {quoted(near)}?"
        raise InputError(f"The model has no variable `{text}` among its predictors. {choice}")

    def all(self, shown: Sequence[Any], at: Mapping[Any, Any]) -> dict[str, Axis]:
        axes = {name: self._axis(name) for name in self.columns}
        for variable in filter(None, (self.variables.get(str(name)) for name in shown)):
            name = self.column(variable.label)
            if variable.levels and axes[name].labels != variable.levels and self._is_sole_reader(variable):
                axes[name] = _by_levels(name, self.columns[name], variable)  # such as cut(x, 3)
        for name, wanted in at.items():
            axes[self.column(name)] = axes[self.column(name)].at(wanted)
        return axes

    def _is_sole_reader(self, variable: Variable) -> bool:
        readers = [other for other in self.variables.values() if variable.sources[0] in other.sources]
        return len(readers) == 1 and variable.values is not None

    def _axis(self, name: str) -> Axis:
        values = self.columns[name]
        plain = getattr(values, "codes", values)
        for variable in self.variables.values():
            if not (variable.levels and name in variable.sources and variable.values is not None):
                continue
            if variable.label == name or _settles(variable.values, plain):
                return (
                    _by_levels(name, values, variable)
                    if len(variable.sources) == 1
                    else _distinct(name, values)
                )
        if plain is not values or values.dtype.kind == "b":
            return _distinct(name, values)
        mean = values[:1] + (values - values[:1]).mean(axis=0) if values.dtype.kind in "mM" else None
        if mean is None:
            mean = values.mean(axis=0, dtype=float, keepdims=True)
        return Axis(name, tuple(mean if values.dtype.kind in "mM" else mean.tolist()), mean)


def _examples(codes: Codes) -> Codes:
    """A row that has each code, or -1."""
    rows = np.full(codes.max(initial=0) + 1, -1)
    rows[codes] = np.arange(len(codes))
    return rows


def _settles(codes: Codes, values: NDArray[Any]) -> bool:
    """Whether rows with the same code have the same value."""
    return bool((values[_examples(codes)][codes] == values).all())


def _by_levels(name: str, values: Any, variable: Variable) -> Axis:
    assert variable.values is not None
    rows = _examples(variable.values)
    occurring = np.flatnonzero(rows >= 0)
    codes = variable.values if len(occurring) == len(rows) else np.searchsorted(occurring, variable.values)
    return Axis(name, tuple(variable.levels[i] for i in occurring), values[rows[occurring]], codes)


def _distinct(name: str, values: Any) -> Axis:
    _, rows, codes = np.unique(getattr(values, "codes", values), return_index=True, return_inverse=True)
    distinct = values[rows]
    labels = (f"{v:.15g}" if isinstance(v, float) else str(v) for v in distinct.tolist())
    return Axis(
        name, tuple(text.upper() if values.dtype == bool else text for text in labels), distinct, codes
    )
