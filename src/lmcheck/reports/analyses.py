"""The questions after the summary: term tests, marginal means and diagnostics, as blocks and as records."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from lmcheck.core.text import listing
from lmcheck.manual.comparisons import Comparisons
from lmcheck.manual.means import EstimatedRows, Means
from lmcheck.reports.reported import ReportedModel
from lmcheck.rtext.diagnosis import CHECKS
from lmcheck.writing.blocks import Aside, Block, Callout, table
from lmcheck.writing.numerals import p_equals, p_value, tabulated
from lmcheck.writing.paper import sentence
from lmcheck.writing.prose import Prose, backticked, name

_MOST_ROWS = 30  # of means, or of comparisons


def _cell(value: float, digits: int = 4) -> str:
    return "" if math.isnan(value) else tabulated(value, digits, zeros=True)


def _p(p: float) -> str:
    return "no test" if math.isnan(p) else p_value(p)


def term_test_blocks(model: ReportedModel) -> list[Block]:
    statistics, tests = model.statistics, model.term_tests
    if not tests:
        return [Prose("The model has no terms to test.")]
    robust = statistics.covariance.robust
    rows = [
        [name(term), f"{test.df:,}", _cell(test.sum_of_squares, 5), _cell(test.f_statistic), _p(test.p_value)]
        for term, test in tests.items()
    ]
    rows.append(["Residuals", f"{statistics.df_inference:,}", _cell(statistics.residual_ss, 5), "", ""])
    header = ["Term", "df", "Sum of squares", "Wald F" if robust else "F", "p"]
    if robust:
        header, *rows = ([*row[:2], *row[3:]] for row in (header, *rows))
    note = (
        "Type II tests: each asks what a term adds to all the others, leaving aside the interactions that "
        "contain it. They depend neither on the order of the terms nor on how factors are coded."
    )
    if any(not test.df for test in tests.values()):
        note += " A term with 0 df cannot be told apart from the others."
    return [table("", header, rows, ruled=frozenset([len(tests)])), Aside(Prose(note))]


def term_test_record(model: ReportedModel) -> list[dict[str, Any]]:
    return [{"term": term, "type": 2, **test._asdict()} for term, test in model.term_tests.items()]


def means_blocks(model: ReportedModel) -> list[Block]:
    blocks: list[Block] = []
    for means, pairs in model.means:
        blocks.append(_means_table(model, means))
        if pairs is not None:
            blocks.append(_pairs_table(model, pairs))
    if not blocks:
        return [Prose("Marginal means cannot be formed for this fit.")] if model.margins.factors else []
    note = (
        "Marginal means weigh the other factors' levels equally, and hold numeric predictors at their means. "
        "The limits and p-values of differences have Tukey's adjustment within each set of levels."
    )
    if (count := len(model.margins.factors)) > sum(not means.by for means, _ in model.means):
        note += f" Not all of the {count:,} factors are shown: use lmcheck.marginal_means for the others."
    return [*blocks, Aside(Prose(note))]


def _numbers(estimates: EstimatedRows, row: int) -> list[str]:
    if math.isnan(estimates.estimate[row]):
        return ["not estimable", "", ""]
    low, high = _cell(estimates.conf_low[row]), _cell(estimates.conf_high[row])
    return [_cell(estimates.estimate[row]), _cell(estimates.std_error[row], 3), low and f"{low} to {high}"]


def _level(model: ReportedModel) -> str:
    return f"{100 * (1 - model.alpha):g}% interval"


def _means_table(model: ReportedModel, means: Means) -> Block:
    axes, estimates, names = (
        (*means.by, *means.factors),
        means.estimates(1 - model.alpha),
        model.margins.names,
    )
    count = len(estimates.estimate)
    rows = (
        [*(name(means.labels[axis.name][row]) for axis in axes), *_numbers(estimates, row)]
        for row in range(min(count, _MOST_ROWS))
    )
    headings = [names.of(axis.name) for axis in axes]
    setting = model.margins.setting(means)
    lead = f"mean {names.of(model.design.response_name)} by {listing(headings)}{setting and f', {setting}'}"
    if count > _MOST_ROWS:
        lead += f" (the first {_MOST_ROWS} of {count:,})"
    return table(sentence(lead), [*headings, "Mean", "SE", _level(model)], rows, "l" * len(axes) + "rrr")


def _ends(pairs: Comparisons) -> Iterator[tuple[list[Any], Any, Any]]:
    """For each comparison, the levels that it is within, and the two that it is between."""
    means = pairs.means
    levels = means.labels[means.factors[0].name]
    for first, second in zip(pairs.first.tolist(), pairs.second.tolist(), strict=True):
        yield [means.labels[axis.name][first] for axis in means.by], levels[first], levels[second]


def _pairs_table(model: ReportedModel, pairs: Comparisons) -> Block:
    estimates, means = pairs.estimates, pairs.means
    rows = [
        [
            *map(name, within),
            f"{name(first)} − {name(second)}",
            *_numbers(estimates, row),
            _p(estimates.p_value[row]),
        ]
        for row, (within, first, second) in enumerate(_ends(pairs))
    ]
    lead = ""
    if len(rows) > _MOST_ROWS:
        lead = f"The {_MOST_ROWS} clearest of {len(rows):,} differences."
        rows = [rows[row] for row in np.argsort(estimates.p_value, kind="stable")[:_MOST_ROWS]]
    headings = [model.margins.names.of(axis.name) for axis in (*means.by, *means.factors)]
    header = [*headings, "Difference", "SE", _level(model), "p"]
    return table(lead, header, rows, "l" * len(headings) + "rrrr")


def means_record(model: ReportedModel) -> list[dict[str, Any]]:
    def numbers(estimates: EstimatedRows, row: int, *more: str) -> dict[str, float]:
        return {
            key: getattr(estimates, key)[row]
            for key in ("estimate", "std_error", "conf_low", "conf_high", *more)
        }

    records = []
    for means, pairs in model.means:
        estimates, factor = means.estimates(1 - model.alpha), means.factors[0].name
        record = {"factor": factor, "by": [axis.name for axis in means.by], "df": estimates.df}
        record["means"] = [
            {"level": level, "within": [means.labels[axis.name][row] for axis in means.by]}
            | numbers(estimates, row)
            for row, level in enumerate(means.labels[factor])
        ]
        record["comparisons"] = pairs and [
            {"first": first, "second": second, "within": within}
            | numbers(pairs.estimates, row, "t_value", "p_value")
            for row, (within, first, second) in enumerate(_ends(pairs))
        ]
        records.append(record)
    return records


def diagnostic_blocks(model: ReportedModel) -> list[Block]:
    """What needs a look comes first, and then every check."""
    diagnosis = model.diagnosis
    checks = diagnosis.found.checks
    blocks: list[Block] = [
        Callout("caution", Prose(CHECKS[key][0]), Prose(backticked(diagnosis.readings[key])))
        for key, check in checks.items()
        if check.flagged
    ]
    rows = []
    for key, check in checks.items():
        outcome = "see above" if check.flagged else backticked(diagnosis.readings[key])
        test = "" if math.isnan(check.p_value) else f", {p_equals(check.p_value)}"
        found = (
            "" if math.isnan(check.statistic) else f"{CHECKS[key][1]} {tabulated(check.statistic, 3)}{test}"
        )
        rows.append([CHECKS[key][0], found, outcome])
    note = "These readings are no part of the verdict. A small sample can hide a real departure."
    return [*blocks, table("", ["Check", "Statistic", "Reading"], rows, "lll"), Aside(Prose(note))]


def diagnostic_record(model: ReportedModel) -> list[dict[str, Any]]:
    diagnosis = model.diagnosis
    return [
        {"check": key, **check._asdict(), "reading": diagnosis.readings[key]}
        | {"rows": [str(model.design.rows[row]) for row in check.rows]}
        for key, check in diagnosis.found.checks.items()
    ]
