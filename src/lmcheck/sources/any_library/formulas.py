"""The formula behind a library's fit, read alike from patsy and from formulaic."""

import re
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import patsy
from numpy.typing import NDArray

from lmcheck.core.design import Floats

_WORD = re.compile(r"""Q\(["'](.*?)["']\)|`(.*?)`|([^\W\d]\w*)""")
_DOT = re.compile(r"""("[^"]*"|'[^']*'|`[^`]*`)|(?<![\w.)\]])\.(?![\w.])""")


class FittedTerm(NamedTuple):
    factors: tuple[str, ...]  # the code of each; none for the intercept
    columns: range

    @property
    def label(self) -> str:
        return ":".join(self.factors)


@dataclass(frozen=True, eq=False)
class FittedFormula:
    text: str
    spec: Any  # patsy's DesignInfo or formulaic's ModelSpec
    terms: list[FittedTerm]  # in the order of the columns
    levels: dict[str, tuple[Any, ...]]  # of each factor that is categorical
    frame: Any  # the data, with the rows that were dropped for missing values
    dropped: list[int]  # the positions of those rows
    names: Mapping[str, Any]  # what else the formula could see
    kept: list[int] | None  # the columns of ``spec`` that were fitted, if some were taken out

    @property
    def is_patsy(self) -> bool:
        return isinstance(self.spec, patsy.DesignInfo)

    @property
    def has_intercept(self) -> bool:
        return any(not term.factors for term in self.terms)

    @property
    def factors(self) -> list[str]:
        return list(dict.fromkeys(code for term in self.terms for code in term.factors))

    def variable(self, name: str) -> Any:
        """A column of the data or one of the caller's variables; None if there is neither."""
        if self.frame is not None and name in self.frame:
            return self.frame[name]
        return self.names.get(name)

    def sources(self, code: str) -> tuple[str, ...]:
        """The data's columns that a factor's code mentions."""
        words = (next(filter(None, match), "") for match in _WORD.findall(code))
        frame = () if self.frame is None else self.frame
        return tuple(dict.fromkeys(word for word in (code, *words) if word in frame))

    def used(self, values: Any) -> NDArray[Any]:
        """The values for the rows that were fitted."""
        if self.dropped and isinstance(values, pd.Series):  # rows first: with gaps, Int16 becomes float
            return np.asarray(values.iloc[np.delete(np.arange(len(values)), self.dropped)])
        array = np.asarray(values)
        return np.delete(array, self.dropped, axis=0) if self.dropped and array.ndim else array

    def changed(self, change: str, response: str, *, intercept: bool) -> str:
        """A formula such as ``. ~ . - x``, with the sides of this one for its dots."""
        left, _, right = change.partition("~")
        terms = " + ".join([str(int(intercept)), *(term.label for term in self.terms if term.factors)])
        return f"{_with_dot(left, response)} ~ {_with_dot(right, f'({terms})')}"

    def encode(self, data: Any) -> tuple[Floats, None]:
        """The design matrix of new data, with NaN in the rows that have a missing value."""
        frame = pd.DataFrame(data).reset_index(drop=True)
        if self.is_patsy:
            complete = patsy.build_design_matrices([self.spec], frame, return_type="dataframe")[0]
        else:
            complete = self.spec.get_model_matrix(frame, context=self.names)
        matrix = pd.DataFrame(complete).reindex(frame.index).to_numpy(float)
        return matrix if self.kept is None else matrix[:, self.kept], None


def read_formula(
    text: str, spec: Any, columns: Sequence[str], frame: Any, dropped: list[int], names: Mapping[str, Any]
) -> FittedFormula | None:
    """None unless the ``columns`` that were fitted are among those of ``spec``."""
    if isinstance(spec, patsy.DesignInfo):
        terms = [
            FittedTerm(tuple(factor.name() for factor in term.factors), range(span.start, span.stop))
            for term, span in spec.term_slices.items()
        ]
        infos = spec.factor_infos
        levels = {factor.name(): info.categories for factor, info in infos.items() if info.categories}
        for info in infos.values():
            if "eval_env" in info.state:
                names = {**names, **_visible(info.state["eval_env"])}
    else:
        terms = [
            FittedTerm(
                tuple(str(f.expr) for f in term.factors if f.expr != "1"), range(span.start, span.stop)
            )
            for term, span in spec.term_slices.items()
        ]
        levels = {
            code: tuple(state["categories"])
            for code, (_, state) in spec.encoder_state.items()
            if "categories" in state
        }
    kept = None
    if len(spec.column_names) != len(columns):
        fitted = set(columns)
        kept = [column for column, name in enumerate(spec.column_names) if name in fitted]
        if len(kept) != len(columns):
            return None
        terms = _cut_to(terms, kept)
    return FittedFormula(text, spec, terms, levels, frame, dropped, names, kept)


def _with_dot(side: str, meaning: str) -> str:
    return _DOT.sub(lambda match: match[1] or meaning, side)


def _cut_to(terms: list[FittedTerm], kept: list[int]) -> list[FittedTerm]:
    spans = (range(bisect_left(kept, t.columns.start), bisect_left(kept, t.columns.stop)) for t in terms)
    return [FittedTerm(term.factors, span) for term, span in zip(terms, spans, strict=True) if span]


def _visible(environment: Any) -> dict[str, Any]:
    """patsy keeps only the variables that the factor mentions."""
    return {name: value for space in reversed(environment._namespaces) for name, value in space.items()}
