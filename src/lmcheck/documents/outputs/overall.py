"""The claims about a whole model: its counts, its measures of fit and its residuals."""

import math
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np

from lmcheck.claims.claim import F_TEST, Claim, Stated
from lmcheck.claims.refit import Refit
from lmcheck.documents.layout.headings import BY_ROW
from lmcheck.documents.outputs import definitions
from lmcheck.documents.outputs.definitions import CHOICES, Meaning, either
from lmcheck.documents.outputs.numbers import Number, claim_of
from lmcheck.documents.outputs.output import Output, Pairs, Printed
from lmcheck.documents.outputs.program import Program
from lmcheck.manual import CATALOGUE

_CLASSICAL = {"classical_f": "f_statistic", "classical_f_p_value": "f_p_value"}
_MOST_LISTED = 100_000  # residuals


def model_claims(
    pairs: Pairs, output: Output, program: Program, unknown: list[Printed], *, robust: bool
) -> Iterator[Claim]:
    """``robust`` is whether the errors may be. What has no meaning is added to ``unknown``."""
    for printed, number in pairs:
        if printed.role in F_TEST and robust and math.isnan(number.value):
            continue  # programs differ in when they withhold a robust F
        if printed.role and printed.label:
            definition = definitions.of_factor(printed.role, printed.label)
            yield claim_of("n", [number], labels=[printed.label], name=printed.role, definition=definition)
            continue
        if printed.role in definitions.OF_STEP:
            meaning = definitions.of_step(printed.role, output.earlier) if output.terms else None
        else:
            meaning = _meaning(printed.role, number.stated, program, robust=robust)
        if meaning and CATALOGUE[meaning.statistic].per == "model":
            chosen = either(number.stated, meaning.choices) if meaning.choices else meaning.definition
            yield claim_of(meaning.statistic, [number], name=meaning.name, definition=chosen)
        else:
            unknown.append(printed)


def _meaning(role: str | None, stated: Stated, program: Program, *, robust: bool) -> Meaning | None:
    if role and role in program.meanings and (robust or role not in F_TEST or not program.meanings[role]):
        return program.meanings[role]
    statistic = "f_p_value" if role == "f_stars" else role
    if statistic in F_TEST and robust:  # F may or may not be robust as well
        return Meaning(statistic, either(stated, CHOICES[statistic]), f"model_{role}")
    if role == "f_stars":
        return Meaning("f_p_value", name=role)
    if role in CHOICES and role not in F_TEST:
        return Meaning(definitions.HELD_AS.get(role, role), either(stated, CHOICES[role]), role)
    return definitions.meaning_of(role if robust else _CLASSICAL.get(role or "", role))


def row_claims(pairs: Pairs) -> Iterator[Claim]:
    """Excel's list of fitted values and residuals, in which each row has its number."""
    for role in BY_ROW:
        if listed := [(each.label or "", number) for each, number in pairs if each.role == role]:
            labels, numbers = [label for label, _ in listed], [number for _, number in listed]
            definition = partial(_by_row, role, labels)
            yield claim_of("weighted_residuals", numbers, labels=labels, name=role, definition=definition)


def _by_row(role: str, labels: Sequence[str], refit: Refit) -> list[float] | None:
    if refit.statistics.n > _MOST_LISTED or refit.design.weights is not None:
        return None
    residuals = np.asarray(refit.weighted_residuals())
    if role == "fitted":
        values = refit.design.response - residuals
    else:  # Excel scales them by their own root mean square, over n - 1
        scale = math.sqrt(refit.statistics.residual_ss / max(len(residuals) - 1, 1))
        values = residuals / (scale or math.nan) if role == "scaled_residual" else residuals
    by_label = {str(k): value for k, value in enumerate(values.tolist(), start=1)}
    return [by_label.get(label, math.nan) for label in labels]


def residual_claims(pairs: Pairs) -> Iterator[Claim]:
    quartiles = {each.label: number for each, number in pairs if each.role == "residual_quartiles"}
    listed = {each.label: number for each, number in pairs if each.role == "residuals"}

    def true_quartiles(refit: Refit) -> Any:
        # The neighbours of an interpolated quartile lie a little outside its printed range.
        margin = 2e-4 * refit.statistics.sigma
        return refit.residual_quartiles([(s.low - margin, s.high + margin) for _, s in quartiles.values()])

    def residuals(refit: Refit) -> Any:
        return refit.weighted_residuals() if refit.statistics.n <= _MOST_LISTED else []

    if quartiles:
        yield claim_of(
            "residual_quartiles", [*quartiles.values()], labels=[*quartiles], definition=true_quartiles
        )
    if count := len(listed):
        rows = Number(count, Stated(str(count), count, count))
        yield claim_of("n", [rows], name="rows", definition=lambda r: len(residuals(r)) or r.statistics.n)
        yield claim_of(
            "weighted_residuals", [*listed.values()], labels=[*listed], name="residuals", definition=residuals
        )
