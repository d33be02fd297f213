"""What must hold among the rows of an analysis of variance, whatever the data."""

import math
from collections.abc import Callable, Mapping, Sequence
from itertools import pairwise

import numpy as np

from lmcheck.manual import tails
from lmcheck.reconciler.ranges import Figure, Ledger, Range, image

Figures = Mapping[str, Figure]  # by name


def relate_tests(
    rows: Sequence[Figures], model: Figures, df: Range, ledger: Ledger, *, classical: bool, own_df: bool
) -> None:
    """``df`` are those of the tests' denominator, as far as the rest of the output tells."""

    def hold(
        figure: Figure | None, basis: str, function: Callable[..., object], *given: Figure | None
    ) -> None:
        inputs = [each for each in given if each is not None]
        if figure and len(inputs) == len(given):
            ledger.meet(figure, image(function, *(each.range for each in inputs)), basis, inputs)

    errors = {"ss": model.get("residual_ss"), "df": model.get("df_residual")}
    if compared := [row for row in rows if "term_df_residual" in row]:
        largest = min(compared, key=lambda row: row["term_df_residual"].value)
        errors = {"ss": largest.get("term_residual_ss"), "df": largest["term_df_residual"]}
        df = largest["term_df_residual"].range
    for before, row in pairwise(compared):
        for step, name in (("term_df", "term_df_residual"), ("term_ss", "term_residual_ss")):
            hold(row.get(step), "the two models' residuals", np.subtract, before.get(name), row.get(name))
    # Among deletions, the whole model's row is the one with no test.
    whole = next((row.get("term_residual_ss") for row in rows if "term_df" not in row and not compared), None)
    for row in rows:
        ss, count, f = row.get("term_ss"), row.get("term_df"), row.get("term_f")
        if not (count and count.value):
            continue
        hold(row.get("term_ms"), "its sum of squares and df", np.divide, ss, count)
        if whole and count.term and not count.term.startswith("+"):
            hold(ss, "the residual sums of squares", np.subtract, row.get("term_residual_ss"), whole)
        if classical and f and not math.isnan(f.value):
            hold(f, "the sums of squares", _f, ss, count, errors["ss"], errors["df"])
            hold(f, "the mean squares", _ratio, row.get("term_ms"), model.get("residual_ms"))
        if f and (p := row.get("term_p")):
            df = row["term_df_residual"].range if own_df and compared else df
            chance = image(lambda f, q, df: tails.f_upper(max(f, 0.0), abs(q), df), f.range, count.range, df)
            ledger.meet(p, chance, "F and its df", [f, count, errors["df"]])
            ledger.meet(row.get("stars"), p.range, "F and its p")


def _ratio(top: float, bottom: float) -> float:
    return float(np.divide(max(top, 0.0), max(bottom, 0.0))) if top > 0 else 0.0


def _f(ss: float, df: float, residual_ss: float, df_residual: float) -> float:
    return _ratio(ss / df, residual_ss / df_residual)
