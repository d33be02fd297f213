"""The ways in which programs make up for a small sample, and the words for each."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations

from lmcheck.claims.claimed import Case
from lmcheck.core.design import USUAL, WITH_EFFECTS, Adjustment, Covariance
from lmcheck.core.text import counted, quoted
from lmcheck.manual import Statistics

_MOST_FACTORS = 4  # whose every subset is tried


def usual_adjustment(statistics: Statistics, kind: str) -> Adjustment:
    """The model's own for its own kind of errors, and else the one that ``lm`` would give this kind."""
    if kind == statistics.covariance.kind:
        return statistics.covariance.adjustment
    return WITH_EFFECTS if statistics.absorbed else USUAL


def parameter_counts(case: Case) -> dict[int, str]:
    """The k that programs take for a model with effects or dummies, each with what it counts."""
    statistics, design = case.statistics, case.refit.design
    if design.absorbed:
        extra = {factor.label: factor.size - 1 for factor in design.absorbed}
        slopes, noun = len(statistics.estimable), "effects"
    else:
        extra = {
            term: len(set(columns) & set(statistics.estimable))
            for term, columns in factor_terms(case).items()
        }
        slopes, noun = statistics.rank - sum(extra.values()) - statistics.intercept, "dummies"
    if not extra:
        return {}
    counts = {statistics.rank: f"all the {noun} are counted", slopes: f"no {noun} are counted"}
    labels = sorted(extra, key=extra.__getitem__, reverse=True)[:_MOST_FACTORS]
    everything = slopes + 1 + sum(extra.values())
    for size in range(1, len(labels) + 1):
        for some in combinations(labels, size):
            k = everything - sum(extra[label] for label in some)
            counts.setdefault(k, f"the {noun} of {quoted(some)} are not counted")
            counts.setdefault(k - 1, f"the {noun} of {quoted(some)} are not counted, nor a constant")
    counts.setdefault(everything, f"all the {noun} are counted, even those that others determine")
    return counts


def factor_terms(case: Case) -> dict[str, list[int]]:
    """The columns of each term that is one factor alone."""
    design = case.refit.design
    return {
        term: columns
        for term, columns in design.terms.items()
        if all(len(parts := design.columns[j].parts) == 1 and parts[0].variable.levels for j in columns)
    }


def with_other_counts(covariance: Covariance, case: Case) -> Iterator[Covariance]:
    if counts_parameters(covariance):
        for k in parameter_counts(case):
            yield replace(covariance, adjustment=covariance.adjustment._replace(parameters=k))


def counts_parameters(covariance: Covariance) -> bool:
    return covariance.corrected or covariance.kind in ("classical", "HC1")


def with_other_factors(clustered: Covariance) -> Iterator[Covariance]:
    """Each part of G / (G - 1) times (n - 1) / (n - k) alone, and with n in place of n - 1."""
    own = clustered.adjustment
    others = [
        own._replace(parameters=0, numerator="n"),
        own._replace(clusters="none", numerator="n - 1"),
        own._replace(clusters="none", numerator="n"),
    ]
    whole = [own._replace(clusters="each", numerator="n - 1"), own._replace(clusters="each", numerator="n")]
    others += whole
    if len(clustered.groups) > 1:
        others += [adjustment._replace(clusters="fewest") for adjustment in whole]
    return (replace(clustered, corrected=True, adjustment=adjustment) for adjustment in others)


def factor_in_words(covariance: Covariance, usual: Adjustment) -> str:
    """The formula of a factor for clusters; nothing if it is the usual one."""
    if covariance.kind != "cluster" or not covariance.corrected:
        return ""

    def formula(adjustment: Adjustment) -> str:
        parts = [] if adjustment.clusters == "none" else ["G / (G - 1)"]
        if parts and len(covariance.groups) > 1:
            parts[0] += (
                " of each way" if adjustment.clusters == "each" else " of the way with the fewest clusters"
            )
        if adjustment.parameters != 0 or adjustment.numerator != "n":
            parts.append("n / (n - k)" if adjustment.numerator == "n" else "(n - 1) / (n - k)")
        return " times ".join(parts) if len(parts) > 1 else f"{parts[0] if parts else 1} alone"

    return "" if formula(covariance.adjustment) == formula(usual) else formula(covariance.adjustment)


def count_in_words(covariance: Covariance, usual: Adjustment, case: Case) -> str:
    """What its k is; nothing if that is the usual one, or plays no part."""
    has_no_k = covariance.kind == "cluster" and covariance.adjustment.parameters == 0
    if has_no_k or not counts_parameters(covariance):
        return ""
    k, usual_k = (
        case.statistics.under(covariance=replace(covariance, adjustment=adjustment)).parameters_counted
        for adjustment in (covariance.adjustment, usual)
    )
    if k == usual_k:
        return ""
    what = parameter_counts(case).get(k)
    return f"that make up for {counted(k, 'parameter')}, not {usual_k:,}" + (f" ({what})" if what else "")
