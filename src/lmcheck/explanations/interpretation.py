"""The results paragraph of a paper."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from lmcheck.core.arguments import check_alpha
from lmcheck.core.design import Design
from lmcheck.core.text import counted, listing
from lmcheck.explanations.effects import Effects
from lmcheck.explanations.evidence import Brackets
from lmcheck.explanations.terms import MOST_LISTED, TermSentences
from lmcheck.explanations.variables import Names
from lmcheck.manual import Statistics
from lmcheck.writing import markdown
from lmcheck.writing.numerals import digits_short_of_one
from lmcheck.writing.paper import no_zero, share, stated
from lmcheck.writing.prose import Prose

_NOT_DETECTED = re.compile(r"\b[Nn]o .*detect|not differ detectably")


@dataclass(frozen=True, repr=False)
class Interpretation:
    """One paragraph. ``str`` gives it on one line, ready to paste."""

    prose: Prose

    @classmethod
    def of(
        cls,
        design: Design,
        statistics: Statistics,
        alpha: float = 0.05,
        labels: Mapping[Any, str] | None = None,
    ) -> "Interpretation":
        effects = Effects(design, statistics, Names({} if labels is None else labels))
        return cls(Prose(" ".join(_Paragraph(effects, check_alpha(alpha)).sentences())))

    def __str__(self) -> str:
        return str(self.prose)

    __repr__ = __str__

    def _repr_markdown_(self) -> str:
        return markdown.inline(self.prose)


class _Paragraph:
    def __init__(self, effects: Effects, alpha: float) -> None:
        self.effects, self.alpha = effects, alpha
        self.design, self.names, self.statistics = effects.design, effects.names, effects.statistics
        self.robust = self.statistics.covariance.robust
        self.brackets = Brackets(self.statistics, alpha)

    def sentences(self) -> list[str]:
        statistics = self.statistics
        sentences = [self._model(), *self._fit()]
        if self.effects.adjusted and statistics.df_model > 1:
            sentences.append("Each association below holds the other predictors fixed.")
        sentences += TermSentences(self.effects, self.brackets).all()
        if any(_NOT_DETECTED.search(text) for text in sentences):
            level = stated(r"\alpha", no_zero(np.format_float_positional(self.alpha, min_digits=2)))
            sentences.append(
                f"What was not detected at {level} may still exist: confidence intervals give the sizes "
                "that are compatible with the data."
            )
        if aliased := statistics.aliased.nonzero()[0].tolist():
            listed = listing((self.names.of(self.design.names[j]) for j in aliased), MOST_LISTED, "or")
            sentences.append(
                f"No coefficient could be estimated for {listed}, which the data cannot separate from other "
                "terms."
            )
        return sentences

    def _model(self) -> str:
        design, statistics = self.design, self.statistics
        variables = design.variables
        said = dict.fromkeys(map(self.names.variable, variables.values()))
        on = listing(said) if len(said) <= MOST_LISTED else counted(len(said), "predictor")
        on = on or ("a constant" if design.intercept else "nothing")
        method = "A weighted least-squares" if design.weights is not None else "A linear"
        absorbed = listing(self.names.of(factor.label) for factor in design.absorbed)
        has = {
            "interactions": any(len(column.parts) > 1 for column in design.columns),
            "an offset": design.offset is not None,
            "no intercept": not (design.intercept or design.absorbed),
            f"fixed effects of {absorbed}": bool(absorbed),
        }
        features = [feature for feature, present in has.items() if present]
        having = f", with {listing(features)}," if features else ""
        missing = f" ({design.n_missing:,} more had missing values)" if design.n_missing else ""
        text = (
            f"{method} regression of {self.effects.response} on {on}"
            f"{having} was fitted to {counted(statistics.n, 'observation')}{missing}."
        )
        if self.robust:
            fixed = statistics.covariance.kind == "fixed scale"
            text += f" Standard errors {'assume a' if fixed else 'are'} {statistics.covariance.description}."
        return text

    def _fit(self) -> list[str]:
        statistics, sentences = self.statistics, []
        if not statistics.df_residual:
            return [
                "The model has as many coefficients as observations, so it fits exactly and its error "
                "variance cannot be estimated."
            ]
        if statistics.sigma == 0:
            return ["The model fits exactly, which leaves no scatter to test the coefficients against."]
        if statistics.df_model > 0:
            response = self.effects.response + (" less the offset" if self.design.offset is not None else "")
            what = (
                f"variance in {response}"
                if statistics.intercept
                else f"sum of squares of {response} about zero"
            )
            percent = 100 * statistics.r_squared
            centring = "" if statistics.intercept else "uncentred "
            numbers = [
                centring + stated("R^2", share(statistics.r_squared)),
                f"adjusted {stated('R^2', share(statistics.adj_r_squared))}",
            ]
            if self.design.absorbed:
                numbers.append(f"within {stated('R^2', share(statistics.within_r_squared))}")
            if math.isfinite(statistics.f_statistic):
                numbers.append(
                    self.brackets.f_test(statistics.df_model, statistics.f_statistic, statistics.f_p_value)
                )
            decimals = max(1, digits_short_of_one(statistics.r_squared, 0) - 2)
            weighted = "weighted " if self.design.weights is not None else ""
            sentences.append(
                f"The model accounted for {percent:.{decimals}f}% of the {weighted}{what} "
                f"({', '.join(numbers)})."
            )
            if statistics.f_p_value >= self.alpha:
                sentences.append(
                    "Taken together, the terms showed no detectable association with the response."
                )
        return sentences
