"""``anova_lm``'s comparison of several models, and the ways in which it goes wrong."""

import math
from collections.abc import Sequence

import numpy as np

from lmcheck.claims.claim import Claim
from lmcheck.claims.claimed import Case, Claimed
from lmcheck.claims.refit import Refit, fixed
from lmcheck.core.findings import Finding, note
from lmcheck.core.text import counted
from lmcheck.manual import tails
from lmcheck.manual.term_tests import model_tests
from lmcheck.sources.anova_lm.terms import SOURCE, described

STEPS = {"df_diff": "df", "ss_diff": "sum_of_squares", "F": "f_statistic", "Pr(>F)": "p_value"}
_STATISTICS = {
    "df_resid": "df_residual",
    "ssr": "residual_ss",
    "df_diff": "df_model",
    "ss_diff": "model_ss",
    "F": "f_statistic",
    "Pr(>F)": "f_p_value",
}


def read_models(columns: dict[str, list[float]], models: Sequence[Refit], scale: float | None) -> Claimed:
    """One row for each model. If fewer models are given, they are taken to be the last."""
    count = len(next(iter(columns.values()), ()))
    given = models[-count:]
    first = count - len(given)

    def claims(*, own_df: bool = False, all_rows: bool = False) -> list[Claim]:
        found = _model_cells(given, scale, own_df=own_df, all_rows=all_rows)
        return [
            Claim(
                _STATISTICS[name],
                [value],
                labels=[f"model {row + 1}"],
                definition=fixed(found.get((row - first, name))),
            )
            for name, values in columns.items()
            for row, value in enumerate(values)
            if row or name not in STEPS or not (value == 0 or math.isnan(value))
        ]

    def known_faults(case: Case) -> list[Finding]:
        for own_df, all_rows in ((True, False), (False, True), (True, True)) if case.open else ():
            if mended := case.confirmed_by(case.under(case.refit, claims(own_df=own_df, all_rows=all_rows))):
                message = (
                    "Each F is over the residual variance of the last model, but its p is taken on the df "
                    f"of its own row's model. {case.correction(mended)}Use lmcheck.anova with the same "
                    "models."
                )
                zeros = case.error(*described("zero weights", case, mended), mended) if all_rows else []
                return zeros + case.error("other-errors", message, mended) if own_df else zeros
        return []

    findings = []
    if first > 0:
        last = counted(len(given), "model")
        findings.append(note(f"Only the last {last} of {count} can be checked. Give them all, as a list."))
    if any(not np.array_equal(model.design.response, given[0].design.response) for model in given):
        message = (
            "The models were fitted to different rows or responses, as missing values can cause, so their "
            "sums of squares cannot be compared. Drop the incomplete rows first, then fit every model."
        )
        findings.append(Finding("other-model", "error", message))
    return Claimed(SOURCE, [], claims(), findings=findings, causes=[known_faults])


def _model_cells(
    models: Sequence[Refit], scale: float | None, *, own_df: bool, all_rows: bool
) -> dict[tuple[int, str], float]:
    fits = [model.statistics for model in models]
    dfs = [
        len(m.design.response) - m.statistics.rank if all_rows else m.statistics.df_residual for m in models
    ]
    cells: dict[tuple[int, str], float] = {}
    for row, (fit, df) in enumerate(zip(fits, dfs, strict=True)):
        cells |= {(row, "df_resid"): df, (row, "ssr"): fit.residual_ss}
    for row, test in enumerate(model_tests(fits) if fits else (), start=1):
        with np.errstate(all="ignore"):
            f = float(np.float64(test.mean_square) / (scale or np.float64(fits[-1].residual_ss) / dfs[-1]))
        p = tails.f_upper(f, test.df, dfs[row if own_df else -1])
        values = test._replace(f_statistic=f, p_value=p)._asdict()
        cells |= {(row, name): values[ours] for name, ours in STEPS.items()}
    return cells
