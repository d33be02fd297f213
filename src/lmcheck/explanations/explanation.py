"""An explanation: which derivations it has, in what order, and what the reader needs first."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from lmcheck.core.design import Design
from lmcheck.core.text import counted, listing, nearest
from lmcheck.errors import InputError
from lmcheck.explanations import (
    estimates,
    leaving_out,
    likelihood,
    marginal,
    others,
    overall,
    residuals,
    significance,
    standard_errors,
    term_f,
)
from lmcheck.explanations.agreement import Agreements
from lmcheck.explanations.code import Script
from lmcheck.explanations.derivation import Derivation
from lmcheck.explanations.fitted_equation import equation
from lmcheck.explanations.overview import overview
from lmcheck.explanations.straight_line import StraightLine
from lmcheck.explanations.subject import MOST_WORKED, Outline, Subject
from lmcheck.manual import CATALOGUE, Statistics
from lmcheck.manual.comparisons import comparisons
from lmcheck.manual.means import marginal_means
from lmcheck.reconciler.audit import Audit
from lmcheck.writing import markdown, terminal
from lmcheck.writing.blocks import Block, Listing, Step
from lmcheck.writing.prose import Math, Prose, backticked, maths, name

_COEFFICIENTS: dict[str, Callable[[Subject], Outline]] = {
    "estimate": estimates.estimate,
    "std_error": standard_errors.std_error,
    "t_value": significance.t_value,
    "p_value": significance.p_value,
    "stars": significance.stars,
    "interval": significance.interval,
}
# Each uses only what those before it have derived.
_READING_ORDER: dict[str, Callable[[Subject], Outline]] = {
    "estimate": estimates.estimate,
    "aliased": estimates.aliased,
    "residual_quartiles": residuals.residual_quartiles,
    "df_residual": overall.df_residual,
    "sigma": overall.sigma,
    **_COEFFICIENTS,
    "r_squared": overall.r_squared,
    "adj_r_squared": overall.adj_r_squared,
    "f_statistic": overall.f_statistic,
    "f_p_value": overall.f_p_value,
    "log_likelihood": likelihood.log_likelihood,
    "aic": likelihood.aic,
    "bic": likelihood.bic,
    "r_squared_drop": leaving_out.r_squared_drop,
}
_ONLY_IN_FULL = ("stars", "log_likelihood", "aic", "bic", "r_squared_drop")
_OF_A_TERM = ("anova", "f_statistic")
_OF_LEVELS = ("marginal_means", "pairwise")


class Choices(NamedTuple):
    """Those of ``anova``, ``marginal_means`` and ``pairwise``."""

    type: int = 2
    by: Sequence[str] = ()
    at: Mapping[str, Any] | None = None
    adjust: str = "tukey"


_USUAL = Choices()
_TAKES = {
    "anova": {"type"},
    "f_statistic": {"type"},
    "marginal_means": {"by", "at"},
    "pairwise": {"by", "at", "adjust"},
}


def _needs_estimates(statistic: str) -> bool:
    """Whether there is one for each coefficient that has an estimate."""
    per_term = statistic in CATALOGUE and CATALOGUE[statistic].per == "term"
    return statistic in _COEFFICIENTS or (per_term and statistic != "aliased")


def _takes_a_term(statistic: str) -> bool:
    return _needs_estimates(statistic) or statistic in ("aliased", "r_squared_drop")


def select(
    design: Design, statistic: str | None, term: str | None, choices: Choices
) -> tuple[str | None, list[int]]:
    """The derivation and the columns that a request is for. ``term`` is a coefficient, or a whole term."""
    known = [*_READING_ORDER, "anova", *_OF_LEVELS, *CATALOGUE]
    if statistic is not None and statistic not in known:
        labels = {entry.label.lower(): name for name, entry in CATALOGUE.items()} | {
            name: name for name in known
        }
        near = ", ".join(dict.fromkeys(labels[match] for match in nearest(statistic, labels)))
        advice = f"The nearest are: {near}" if near else f"Use one of: {', '.join(_READING_ORDER)}"
        if statistic in design.names:
            advice = f"For that coefficient, pass term={statistic!r}"
        raise InputError(f"There is no statistic {statistic!r} to explain. {advice}.")
    if statistic is not None and statistic.startswith("quartile_"):
        statistic = "residual_quartiles"
    changed = (key for key, value in choices._asdict().items() if value != getattr(_USUAL, key))
    if idle := [key for key in changed if key not in _TAKES.get(statistic or "", ())]:
        takers = listing((repr(one) for one, keys in _TAKES.items() if idle[0] in keys), last="or")
        raise InputError(f"{idle[0]} has no bearing on this. It is for explaining {takers}.")
    if statistic in _OF_LEVELS and not isinstance(term, str):
        raise InputError(
            f'{statistic} is of one factor. Name it, as in explain(fit, "{statistic}", "group").'
        )
    if term is None or statistic in _OF_LEVELS:
        return statistic, list(range(len(design.columns)))
    if statistic is not None and not (_takes_a_term(statistic) or statistic in _OF_A_TERM):
        raise InputError(f"{statistic} belongs to the whole model, not to `{term}`. Leave out the term.")
    if not isinstance(term, str):
        raise InputError(f"term is {term!r}. Give the name of a coefficient, as the summary shows it.")
    return statistic, design.terms[term] if term in design.terms and term not in design.names else [
        design.position(term)
    ]


class Explanation:
    """Statistics worked out with one model's numbers. It shows itself at a prompt and in a notebook.

    Index it by a statistic's name for that derivation. ``borrowed`` says that the model is somebody's own
    fit, from which the code then takes its data. The whole summary is shown in short, unless ``full``.
    All is worked out at once, so no array is read later.
    """

    def __init__(
        self,
        design: Design,
        statistics: Statistics,
        audit: Audit,
        *,
        borrowed: bool = False,
        statistic: str | None = None,
        term: str | None = None,
        choices: Choices = _USUAL,
        full: bool = False,
    ) -> None:
        statistic, columns = select(design, statistic, term, choices)
        subject = Subject(design, statistics, columns)
        script, agreements = (
            Script(subject, maker=audit.source if borrowed else None),
            Agreements(subject, audit),
        )
        self.warnings = _warnings(subject, audit)
        self.equation = equation(design, statistics)
        self.setup = script.setup  # the code that the derivations' code follows
        is_whole = statistic is None and term is None
        self._is_short = is_whole and not full
        with np.errstate(over="ignore", invalid="ignore"):  # squares of data near the limits of a double
            self.preface = _notation(subject)
            self._overview = _overview(subject, audit) if is_whole else []
            self.derivations = tuple(
                _completed(one, _outline(subject, one, term, choices), agreements, script)
                for one in _wanted(subject, statistic, whole=term is None)
            )

    @property
    def code(self) -> str:
        """All the code, as one script. It takes the model from the variable ``fit``."""
        return "\n\n".join(filter(None, [self.setup, *(derivation.code for derivation in self.derivations)]))

    def __getitem__(self, statistic: str) -> Derivation:
        for derivation in self.derivations:
            if derivation.statistic == statistic:
                return derivation
        has = ", ".join(derivation.statistic for derivation in self.derivations)
        raise InputError(f"This explanation has no {statistic!r}. It has: {has}.")

    def __iter__(self) -> Iterator[Derivation]:
        return iter(self.derivations)

    def blocks(self) -> list[Block]:
        """The notation, the setup and the derivations."""
        lead = Prose(f"The code runs in order, with the model in a variable called {name('fit')}.")
        sections = (derivation.section() for derivation in self.derivations)
        setup: list[Block] = [lead, Listing.of(self.setup, "python")] if self.setup else []
        return [*self.preface, *setup, *sections]

    def _short_blocks(self) -> list[Block]:
        blocks: list[Block] = [*self.preface]
        shown: set[tuple[Math, ...]] = set()
        for derivation in self.derivations:
            if derivation.statistic not in _ONLY_IN_FULL:
                blocks.append(section := derivation.short_section(shown))
                shown.update(block.pieces for block in section.blocks if isinstance(block, Step))
        more = (
            f"With {name('full=True')}, each number comes with how to read it and with its code, and the "
            "stars, log-likelihood, AIC, BIC and R² without each term are worked too."
        )
        return [*blocks, Prose(more)]

    def shown_blocks(self) -> list[Block]:
        """All that is printed."""
        body = self._short_blocks() if self._is_short else self.blocks()
        return [*self.warnings, self.equation, *self._overview, *body]

    def __str__(self) -> str:
        return terminal.write(self.shown_blocks())

    __repr__ = __str__

    def to_markdown(self) -> str:
        """With LaTeX between dollar signs, as Jupyter and Quarto typeset it."""
        return markdown.write(self.shown_blocks(), 3)

    _repr_markdown_ = to_markdown


def _warnings(subject: Subject, audit: Audit) -> tuple[Prose, ...]:
    """The audit's verdict and its causes, unless it is clean."""
    if audit.ok:
        return ()
    verdict = f"{audit.verdict} The numbers below are recomputed."
    if audit.counts["unchecked"] and not subject.robust:
        verdict += " Their standard errors and tests are the classical ones."
    causes = (finding.message for finding in audit.errors or audit.findings)
    return tuple(Prose(backticked(text)) for text in (verdict, *causes))


def _overview(subject: Subject, audit: Audit) -> list[Block]:
    """A verdict that is not clean has come first, among the warnings."""
    return [*overview(subject), Prose(backticked(audit.verdict))] if audit.ok else overview(subject)


def _notation(subject: Subject) -> tuple[Prose, ...]:
    line = StraightLine.of(subject)
    digits = (
        "Results have seven digits. A number that goes into a formula has as many more as it takes for the "
        "arithmetic to come out."
    )
    return Prose(line.notation() if line else _matrix_notation(subject)), Prose(digits)


def _matrix_notation(subject: Subject) -> str:
    kept = subject.statistics.estimable
    numbered = listing((f"{subject.number(j)} for {subject.name(j)}" for j in kept), MOST_WORKED + 1)
    weights = f" {maths('W')} has the weights {maths('w_i')} on its diagonal." if subject.weighted else ""
    within = (
        f" The effects of {subject.absorbed} are absorbed: {maths('y')} and each column stand for what is "
        "left of them once those are fitted. The estimates and residuals are as with a dummy for each level."
        if subject.absorbed
        else ""
    )
    return (
        f"{maths('y')} is the response, {subject.response}, and {maths('X')} has "
        f"{counted(len(subject.design.response), 'row')} {maths('i')} and a column {maths('j')} for "
        f"each estimated coefficient{': ' if kept else ''}{numbered}.{weights}{within}"
    )


def _wanted(subject: Subject, statistic: str | None, *, whole: bool) -> list[str]:
    names = [statistic] if statistic else [one for one in _READING_ORDER if whole or _takes_a_term(one)]
    if not subject.columns:
        names = ["aliased" if _needs_estimates(one) else one for one in names]
    if statistic is None:
        idle = {
            "aliased": len(subject.columns) == len(subject.chosen),
            "r_squared_drop": not leaving_out.chosen_terms(subject),
        }
        names = [one for one in names if not idle.get(one)]
    return list(dict.fromkeys(names))


def _outline(subject: Subject, statistic: str, term: str | None, choices: Choices) -> Outline:
    if statistic == "anova" or (statistic in _OF_A_TERM and term is not None):
        return term_f.term_f(subject, choices.type)
    if statistic in _OF_LEVELS:
        means = marginal_means(subject.design, subject.statistics, [str(term)], choices.by, choices.at)
        if statistic == "pairwise":
            return marginal.pairwise(subject, comparisons(means, choices.adjust))
        return marginal.marginal_means(subject, means)
    derive = _READING_ORDER.get(statistic)
    return derive(subject) if derive else others.other(subject, statistic)


def _completed(statistic: str, outline: Outline, agreements: Agreements, script: Script) -> Derivation:
    if outline.code is None:
        code = script.lines(statistic, outline.value, per_term=_needs_estimates(statistic))
    else:
        code = script.continued(outline.code)
    return Derivation(
        statistic,
        Prose(outline.title),
        Prose(outline.meaning),
        tuple(outline.steps),
        Prose(outline.result),
        outline.value,
        agreements.of(statistic if outline.code is None else ""),
        tuple(map(Prose, outline.reading)),
        code,
        outline.essential,
    )
