"""What the caller gave beside the claims, and the choice of a frame and a formula for each model."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from lmcheck.claims.claim import Specification, Unread
from lmcheck.claims.claimed import Claimed
from lmcheck.core.findings import note
from lmcheck.core.text import quoted
from lmcheck.design.dataset import VARIABLE_LABELS
from lmcheck.design.parser import parse
from lmcheck.design.syntax import names_in
from lmcheck.errors import FormulaError, InputError
from lmcheck.reconciler.matching import Match
from lmcheck.reconciler.recovery.drafts import Drafter, column_names
from lmcheck.reconciler.recovery.formulas import NoColumnError, formula_from_terms
from lmcheck.reconciler.recovery.frequencies import with_rows_repeated
from lmcheck.reconciler.recovery.labels import with_names
from lmcheck.reconciler.recovery.recoding import as_read_csv_names
from lmcheck.reconciler.recovery.refitting import refit_as_claimed


class Unloaded(ABC):
    """Data that give each model a frame of its own, as a file does of which only some columns are read."""

    @abstractmethod
    def names(self, claimed: Claimed) -> Sequence[str]: ...

    @abstractmethod
    def labels(self, claimed: Claimed) -> Mapping[str, str]: ...

    @abstractmethod
    def load(self, claimed: Claimed) -> Any: ...


@dataclass(frozen=True, eq=False)
class Given:
    """The arguments of ``verify``. Each takes the place of what a source says."""

    data: Any  # a frame, or several by name
    formula: str | None = None
    response: str | None = None
    weights: Any = None
    subset: Any = None
    cov_type: str = "nonrobust"
    cov_kwds: Mapping[str, Any] | None = None
    progress: bool | None = None
    alone: bool = True  # whether there is one model, so that what stops its refit can be raised

    def recover(self, claimed: Claimed, rtol: float | None) -> Iterator[Match | Unread]:
        """The model on each frame that it may come from, or why there is none. The likeliest comes first."""
        for name, frame in self._frames(claimed):
            columns = _names(frame, claimed)  # what is no frame is the caller's mistake
            try:
                matched = self._on(frame, with_names(claimed, _labels(frame, claimed), columns), rtol)
            except InputError as error:
                reason = f"{error}{self._hint(claimed.specification, columns)}"
                if self.alone and name is None and not isinstance(error, NoColumnError):
                    raise (FormulaError if isinstance(error, FormulaError) else InputError)(reason) from None
                target = f" to `{name}`" if name else ""
                yield Unread("the model", f"It cannot be refitted{target}. {reason}")
                continue
            chosen = [] if name is None else [note(f"The data are those named `{name}`.")]
            yield replace(matched, notes=[*matched.notes, *chosen])

    def _frames(self, claimed: Claimed) -> Sequence[tuple[str | None, Any]]:
        data, told = self.data, claimed.specification
        if not (isinstance(data, Mapping) and data and all(map(_is_frame, data.values()))):
            return [(None, data)]
        words = re.findall(r"[\w.]+", told.data or "")
        words += [word.rpartition(".")[0] for word in words]  # a file's name without its suffix
        named = [(str(name), frame) for name, frame in data.items() if name == told.data or name in words]
        wanted = set(re.findall(r"[\w.]+", self.formula or told.formula or told.response or ""))
        frames = ((str(name), frame) for name, frame in data.items())
        return named or sorted(frames, key=lambda each: -len(wanted.intersection(_names(each[1], claimed))))

    def _on(self, frame: Any, claimed: Claimed, rtol: float | None) -> Match:
        frame = frame.load(claimed) if isinstance(frame, Unloaded) else frame
        if hasattr(frame, "iloc"):
            frame = _as_stored(frame, claimed, self.formula)
            claimed = _with_sum_contrasts(claimed, frame) if claimed.specification.summed else claimed
        told = claimed.specification
        weights = told.weights if self.weights is None else self.weights
        if told.frequencies:
            frame, weights = with_rows_repeated(frame, weights), None
        subset = told.subset if self.subset is None else self.subset
        singletons = told.singletons and bool(told.absorbed)  # effects that only the caller names are lm's
        drafter = Drafter(frame, weights, subset, self.cov_type, self.cov_kwds, self.progress, singletons)
        if formula := self.formula or told.formula:
            try:
                return refit_as_claimed(claimed, formula, drafter, rtol)
            except FormulaError as error:
                if self.formula is None and _not_columns(formula, column_names(frame)):
                    raise NoColumnError(str(error)) from None
                raise
        matches: list[Match] = []
        for formula in formula_from_terms(claimed, frame, self.response):
            matched = refit_as_claimed(claimed, formula, drafter, rtol)
            if not (unknown := matched.unplaced):
                matches.append(matched)
                if not matched.wrong:
                    break
        if not matches:
            raise NoColumnError.of([claimed.terms[row] for row in unknown])
        return min(matches, key=lambda each: each.wrong)

    def _hint(self, told: Specification, columns: Sequence[str]) -> str:
        for role in ("weights", "subset"):
            if getattr(self, role) is None and (unknown := _not_columns(getattr(told, role), columns)):
                return f" The {role} of the fit rest on {quoted(unknown)}: pass their values as {role}=."
        return ""


def _as_stored(frame: Any, claimed: Claimed, formula: str | None) -> Any:
    """A pandas frame with the names and the precision that the source's program gave its columns."""
    told = claimed.specification
    if claimed.conventions.r_names:
        texts = (formula, told.formula, told.response, told.weights, told.subset, told.offset)
        renamed = as_read_csv_names(list(frame.columns), " ".join([*filter(None, texts), *claimed.terms]))
        frame = frame.rename(columns=renamed) if renamed else frame
    if told.single_precision:
        doubles = dict.fromkeys(frame.select_dtypes("float64"), "float32")
        frame = frame.astype(doubles).astype(dict.fromkeys(doubles, "float64"))
    return frame


def _with_sum_contrasts(claimed: Claimed, frame: Any) -> Claimed:
    """For its factors, and for its columns of two values."""
    told = claimed.specification
    named = (name for name in told.predictors if name in frame)
    factors = {name for name in named if frame[name].dtype.kind not in "iuf" or frame[name].nunique() == 2}
    factors |= told.factors.intersection(frame)
    told = told._replace(factors=frozenset(factors), contrasts=dict.fromkeys(factors, "contr.sum"))
    return replace(claimed, specification=told)


def _names(frame: Any, claimed: Claimed) -> Sequence[str]:
    return frame.names(claimed) if isinstance(frame, Unloaded) else column_names(frame)


def _labels(frame: Any, claimed: Claimed) -> Mapping[str, str]:
    if isinstance(frame, Unloaded):
        return frame.labels(claimed)
    return dict(frame.attrs.get(VARIABLE_LABELS, {})) if isinstance(frame, pd.DataFrame) else {}


def _not_columns(text: str | None, columns: Sequence[str]) -> list[str]:
    try:
        names = names_in(parse(text)) if text else []
    except FormulaError:
        return []
    known = {*columns, ".", "TRUE", "FALSE", "T", "F", "NA", "pi"}
    return [name for name in names if name not in known]


def _is_frame(value: Any) -> bool:
    return isinstance(value, Mapping | Unloaded) or hasattr(value, "columns")
