"""The summaries of R's fixest and of pyfixest."""

import math
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from lmcheck.claims.claim import Claim
from lmcheck.claims.claimed import Approximation, Claimed
from lmcheck.claims.refit import Refit
from lmcheck.core.design import CLASSICAL, FIXEST, Floats
from lmcheck.core.r_constants import STARS
from lmcheck.documents.blocks import Cell
from lmcheck.documents.layout.facts import REST
from lmcheck.documents.outputs.assembly import assemble
from lmcheck.documents.outputs.claims import with_readings
from lmcheck.documents.outputs.definitions import (
    CRITERIA_OF_COEFFICIENTS,
    RMSE_OVER_N,
    Meaning,
    of_statistics,
)
from lmcheck.documents.outputs.extent import gather
from lmcheck.documents.outputs.other_models import other_model
from lmcheck.documents.outputs.output import Output, Printed
from lmcheck.documents.outputs.pairing import of_likeliest_fit
from lmcheck.documents.outputs.program import Program
from lmcheck.documents.outputs.rounding import Rounding
from lmcheck.documents.programs.r.rounding import ColumnRounding
from lmcheck.documents.transcript import Found, Reader, Transcript
from lmcheck.manual import Statistics, reported, tails

_OPENING = re.compile(
    r"(?!Observations)(?P<method>[A-Z][\w ]{1,20}) estimation(?:, (?:Dep|family)| -|: )"
    r"|Estimation: +(?P<estimator>\w+)"
)


def _centred_r_squared(statistics: Statistics) -> float:
    """fixest takes R² about the mean, even with no intercept."""
    return 1 - statistics.residual_ss / (reported.response_sd(statistics) ** 2 * (statistics.n - 1))


def _adjusted(count: str, statistics: Statistics) -> float:
    """Adjusted R², counting the free effects, or those that the errors count, or all their levels."""
    if count == "nominal":
        every_level = replace(CLASSICAL, adjustment=FIXEST._replace(parameters="all"))
        statistics = statistics.under(covariance=every_level)
    parameters = statistics.rank if count == "free" else statistics.parameters_counted
    r_squared = statistics.r_squared if statistics.intercept else _centred_r_squared(statistics)
    return 1 - (1 - r_squared) * (statistics.n - statistics.intercept) / (
        statistics.n - parameters or math.nan
    )


_ADJUSTED = [of_statistics(partial(_adjusted, count)) for count in ("free", "errors", "nominal")]
FIXEST_PROGRAM = Program(
    phrases=(
        ("estimation,", r"^OLS estimation,"),
        ("errors:", rf"Standard-errors:\s*(?P<ERRORS>{REST})"),
        ("inference:", rf"^Inference:\s*(?P<ERRORS>{REST})"),
        ("effects:", r"Fixed[- ]effects: +(?P<ABSORBED>[\w`][^\t]{0,400})$"),
        ("slopes:", r"^Varying slopes: +(?P<SLOPES>.+)"),
        ("offset:", r"^Offset: +(?P<OFFSET>\S+)"),
        ("subset:", r"^Subset: +(?P<SUBSET>.+)"),
        ("sample (", r"^Sample \((?P<SPLIT>\w+\): .+)"),
        ("sample:", r"^sample: (?P<SPLIT>\w+ = .+)"),
        (
            "removed",
            r"^\.\.\. <aliased> variables? \w+ removed because of collinearity \((?P<REMOVED>[^\[]+)\)$",
        ),
    ),
    notes=re.compile(r"Signif\. codes|^\.\.\. \d+ variables? "),
    respell=str,
    meanings=RMSE_OVER_N
    | CRITERIA_OF_COEFFICIENTS
    | {"adj_r_squared": Meaning("adj_r_squared", choices=_ADJUSTED)},
    rounding=ColumnRounding,
    legend=STARS,
    robust=("HC1",),
    # ssc() sets these, and no output shows it.
    adjustments=(
        FIXEST,
        FIXEST._replace(parameters="all"),
        FIXEST._replace(clusters="each"),
        FIXEST._replace(parameters="coefficients"),
        FIXEST._replace(parameters="all", nominal=False),
        FIXEST._replace(parameters=0, numerator="n"),
        FIXEST._replace(parameters=0, numerator="n", clusters="none"),
    ),
)
_ITERATED = Approximation(
    1e-6, lambda case: "fixest takes out several sets of effects by iteration, to a tolerance of 1e-6."
)
_PYFIXEST = FIXEST_PROGRAM._replace(rounding=Rounding, closing=re.compile(r"^RMSE: "))


def _read(transcript: Transcript, within: range) -> Found | None:
    first = transcript.lines[within.start]
    opened = _OPENING.match(first.text.strip())
    program = _PYFIXEST if opened and opened["estimator"] else FIXEST_PROGRAM
    if opened and (method := opened["method"] or opened["estimator"]) != "OLS":
        return other_model(transcript, within, program, _OPENING, f"a model of the kind `{method}`")
    parts, end = gather(transcript.lines, within, program)
    (output, *_) = assemble(parts, program, first.number)
    if not output.terms and not output.has("rmse"):
        return None
    output.said["RESPONSE"] = [name.removesuffix(",") for name in output.said["RESPONSE"]]
    output.said["ERRORS"] = [
        re.sub(r"combine_fixef\w*\((\w+), (\w+)\)", r"\1^\2", re.sub(r"Newey.*", "custom", words))
        for words in output.said["ERRORS"]
    ]  # its Newey-West runs within a panel that it does not name
    _add_removed(output)
    claimed = of_likeliest_fit(output, program, transcript, within.start, complete=True)
    if output.said["SLOPES"] or any("[" in name for name in output.said["ABSORBED"]):
        return Found([replace(claimed, estimator="a model with varying slopes")], end)
    return Found([with_unprinted_settings(claimed)], end)


def _add_removed(output: Output) -> None:
    """fixest names the collinear columns under its table, in which they have no rows."""
    for name in (name for text in output.said["REMOVED"] for name in re.split(", | and ", text)):
        output.numbers.append(Printed("estimate", Cell("NA", output.line), row=len(output.terms)))
        output.terms.append(name)


def with_unprinted_settings(claimed: Claimed) -> Claimed:
    """With the readings for what fixest may have been told, or may have done, without showing it."""
    if len(claimed.specification.absorbed) > 1:
        claimed = replace(claimed, approximation=_ITERATED)
    first, *rest = (_with_counts_of_df(each) for each in (replace(claimed, otherwise=()), *claimed.otherwise))
    return with_readings(first, *rest, *_other_settings(first))


def _with_counts_of_df(claimed: Claimed) -> Claimed:
    """Classical errors count the effects in fixest's ways too, and clustered tests may be on n - k."""
    covariances = []
    for each in claimed.conventions.covariances:
        if each.kind == "classical":
            covariances += [replace(each, adjustment=own) for own in FIXEST_PROGRAM.adjustments[:5]]
        else:
            covariances.append(each)
    covariances += [replace(each, cluster_df=False) for each in covariances if each.kind == "cluster"]
    return replace(claimed, conventions=claimed.conventions._replace(covariances=tuple(covariances)))


def _other_settings(claimed: Claimed) -> Iterator[Claimed]:
    told = claimed.specification
    if claimed.conventions.complete:  # it may show only some rows
        yield replace(claimed, conventions=claimed.conventions._replace(complete=False))
    if told.absorbed:
        yield replace(claimed, specification=told._replace(singletons=not told.singletons))
    if any(len(each.by) > 1 for each in claimed.conventions.covariances):
        yield claimed.claiming(list(map(_with_repaired_covariance, claimed.claims)))


def _with_repaired_covariance(claim: Claim) -> Claim:
    if claim.statistic in ("std_error", "t_value", "p_value", "conf_low", "conf_high") and claim.per_term:
        return claim._replace(definition=partial(_repaired, claim.statistic))
    return claim


def _repaired(statistic: str, refit: Refit) -> Floats:
    """Cameron, Gelbach and Miller's repair of a two-way covariance: its negative eigenvalues become 0."""
    statistics, kept = refit.statistics, refit.statistics.estimable
    values, vectors = np.linalg.eigh(statistics.covariance_matrix[np.ix_(kept, kept)])
    errors = np.full(len(statistics.estimate), np.nan)
    errors[kept] = np.sqrt(vectors**2 @ np.maximum(values, 0.0))
    if statistic in ("conf_low", "conf_high"):
        return statistics.limits(statistics.estimate, errors, 0.95)[:, int(statistic == "conf_high")]
    t_values = statistics.estimate / errors
    if statistic == "p_value":
        return np.array([tails.t_two_sided(t, statistics.df_inference) for t in t_values.tolist()])
    return errors if statistic == "std_error" else t_values


READER = Reader(_read, _OPENING, re.compile(r"Standard-errors: |Within R2: "))
