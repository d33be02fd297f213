"""The results section of a paper."""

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
from lmcheck.manual.conditioning import fits_perfectly
from lmcheck.writing import markdown
from lmcheck.writing.numerals import digits_short_of_one
from lmcheck.writing.paper import no_zero, share, stated
from lmcheck.writing.prose import Prose

_NOT_DETECTED = re.compile(r"\b[Nn]o(ne)? .*detect|not differ detectably")


@dataclass(frozen=True, repr=False)
class Interpretation:
    """A model's results in words. ``str`` gives each paragraph on one line, ready to paste."""

    paragraphs: tuple[Prose, ...]

    @classmethod
    def of(
        cls,
        design: Design,
        statistics: Statistics,
        alpha: float = 0.05,
        labels: Mapping[Any, str] | None = None,
    ) -> "Interpretation":
        effects = Effects(design, statistics, Names({} if labels is None else labels))
        paragraphs = _Results(effects, check_alpha(alpha)).paragraphs()
        return cls(tuple(Prose(" ".join(sentences)) for sentences in paragraphs if sentences))

    def __str__(self) -> str:
        return "\n\n".join(map(str, self.paragraphs))

    __repr__ = __str__

    def _repr_markdown_(self) -> str:
        return "\n\n".join(map(markdown.inline, self.paragraphs))


class _Results:
    def __init__(self, effects: Effects, alpha: float) -> None:
        self.effects, self.alpha = effects, alpha
        self.design, self.names, self.statistics = effects.design, effects.names, effects.statistics
        self.robust = self.statistics.covariance.robust
        self.brackets = Brackets(self.statistics, alpha)

    def paragraphs(self) -> list[list[str]]:
        """The model and its fit, then its terms, and last what the data could not tell."""
        opening = [self._model(), *self._fit()]
        if self.effects.adjusted and self.statistics.df_model > 1:
            opening.append("Each association below is adjusted for the other predictors.")
        paragraphs = [opening, *TermSentences(self.effects, self.brackets).paragraphs()]
        closing = self._aliased()
        if any(_NOT_DETECTED.search(text) for sentences in paragraphs for text in sentences):
            level = stated(r"\alpha", no_zero(np.format_float_positional(self.alpha, min_digits=2)))
            closing.append(
                f"What was not detected at {level} may still exist: confidence intervals give the sizes "
                "that are compatible with the data."
            )
        return [*paragraphs, closing]

    def _aliased(self) -> list[str]:
        aliased = self.statistics.aliased.nonzero()[0].tolist()
        if not aliased:
            return []
        listed = listing((self.names.of(self.design.names[j]) for j in aliased), MOST_LISTED, "or")
        others = "the other terms and the fixed effects" if self.design.absorbed else "the other terms"
        reason = f"which the data cannot separate from {others}"
        return [f"No coefficient could be estimated for {listed}, {reason}."]

    def _model(self) -> str:
        design, statistics = self.design, self.statistics
        variables = design.variables
        said = dict.fromkeys(map(self.names.variable, variables.values()))
        on = listing(said, None) if len(said) <= MOST_LISTED else counted(len(said), "predictor")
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
        reasons = {
            "had missing values": design.n_missing,
            "had no weight": design.n_weightless + len(design.response) - statistics.n,
            "had a fixed effect to themselves": design.n_singletons,
        }
        left_out = listing(f"{count:,} more {reason}" for reason, count in reasons.items() if count)
        text = (
            f"{method} regression of {self.names.of(design.response_name)} on {on}{having} was fitted to "
            f"{counted(statistics.n, 'observation')}{left_out and f' ({left_out})'}."
        )
        if self.robust:
            fixed = statistics.covariance.kind == "fixed scale"
            text += f" Standard errors {'assume a' if fixed else 'are'} {statistics.covariance.description}."
        return text

    def _fit(self) -> list[str]:
        statistics = self.statistics
        if not statistics.df_residual:
            return [
                "The model has as many parameters as observations, so it fits exactly and its error "
                "variance cannot be estimated."
            ]
        if statistics.sigma == 0:
            return ["The model fits exactly, which leaves no scatter to test the coefficients against."]
        if fits_perfectly(statistics):
            return ["The model fits exactly but for rounding, so the tests below mean nothing."]
        if statistics.df_model <= 0:
            return []
        response, weighted = self.effects.response, "weighted " if self.design.weights is not None else ""
        what = (
            f"variance in {response}" if statistics.intercept else f"sum of squares of {response} about zero"
        )
        whole = f"accounted for {_percent(statistics.r_squared)} of the {weighted}{what}"
        shares = (
            f"{'' if statistics.intercept else 'uncentred '}{stated('R^2', share(statistics.r_squared))}, "
            f"adjusted {stated('R^2', share(statistics.adj_r_squared))}"
        )
        test = ""
        if math.isfinite(statistics.f_statistic):
            test = (
                f", {self.brackets.f_test(statistics.df_model, statistics.f_statistic, statistics.f_p_value)}"
            )
        sentences = [f"The model {whole} ({shares}{test})."]
        if self.design.absorbed:  # F is then the test of the predictors alone
            within = statistics.within_r_squared
            sentences = [
                f"With its fixed effects, the model {whole} ({shares}).",
                f"The predictors accounted for {_percent(within)} of what the fixed effects left (within "
                f"{stated('R^2', share(within))}{test}).",
            ]
        if statistics.f_p_value >= self.alpha and len(self.design.terms) > 1:
            sentences.append("Taken together, the terms showed no detectable association with the response.")
        return sentences


def _percent(part: float) -> str:
    return f"{100 * part:.{max(1, digits_short_of_one(part, 0) - 2)}f}%"
