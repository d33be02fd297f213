"""From the numbers that are printed of one model to what they claim."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

from lmcheck.claims.claim import FROM_COVARIANCE, Claim, Conventions, Specification, Unread
from lmcheck.claims.claimed import Claimed
from lmcheck.core.text import quoted
from lmcheck.sources.text.headings import BY_ROW, is_intercept
from lmcheck.sources.text.meanings import definitions
from lmcheck.sources.text.meanings.analyses import analysis_claims
from lmcheck.sources.text.meanings.coefficients import LIMITS, Coefficients
from lmcheck.sources.text.meanings.errors import errors_of
from lmcheck.sources.text.meanings.outputs import BRACKETED, Output, Pairs, Printed
from lmcheck.sources.text.meanings.overall import model_claims, residual_claims, row_claims
from lmcheck.sources.text.meanings.rounding import read_numbers
from lmcheck.sources.text.meanings.specifications import specifications_of
from lmcheck.sources.text.meanings.stars import read_stars

_LEVELS = (0.95, 0.9, 0.99, 0.8)


def claimed_by(output: Output) -> Claimed:
    """The likeliest reading, with any others that the text allows."""
    told, *others = specifications_of(output)
    claimed = _reading(output, told, others)
    if output.in_column and told.absorbed and any(map(is_intercept, output.terms)):
        # Its constant may be that of a fit with dummies, whose rows are left out.
        dummies = _reading(output, told._replace(dummies=True), ())
        return replace(claimed, otherwise=[dummies, *claimed.otherwise, *dummies.otherwise])
    return claimed


def _reading(output: Output, told: Specification, others: Sequence[Specification]) -> Claimed:
    errors = errors_of(output)
    table = Coefficients(output, absorbed=bool(told.absorbed) and not told.dummies)
    numbers, digits = read_numbers(output)
    stars, unexplained = read_stars(output, numbers, table.level or _LEVELS[0])
    pairs = [*numbers, *stars]
    unknown: list[Printed] = []
    claims = [
        *table.claims([pair for pair in pairs if pair[0].row is not None], unknown),
        *model_claims(_of_whole_model(pairs), output, unknown, robust=errors.robust),
        *analysis_claims([pair for pair in pairs if pair[0].table], output.said["FORMULA"], unknown),
        *residual_claims(pairs),
        *row_claims(pairs),
    ]
    conventions = Conventions(
        errors.covariances,
        errors.words,
        (table.level,) if table.level else _LEVELS if output.has(*LIMITS) else _LEVELS[:1],
        centred=_is_centred(output),
        digits=digits,
        r_names=output.dialect.r_names,
        complete=_is_complete(output, table.terms) and not told.dummies,
        placeholders=frozenset(output.omitted),
    )
    claimed = Claimed(
        output.title or output.dialect.source,
        table.terms,
        list(map(_if_withheld, claims)),
        told,
        conventions,
        columns=range(len(table.terms)) if _is_unlabelled(table.terms) else None,
        unread=[*output.unread, *unexplained, *_unread(output, pairs, unknown)],
        line=output.line or None,
    )
    readings = [replace(claimed, specification=each) for each in others]
    if errors.guessed:
        readings.append(replace(claimed, conventions=conventions._replace(covariances=())))
    return replace(
        claimed, otherwise=[*readings, *_other_numbers(claimed, output), *_other_models(claimed, output)]
    )


def _is_centred(output: Output) -> bool | None:
    """estimatr may drop the intercept in place of a column that repeats it, and still centres R²."""
    if "(uncentered)" in output.text:
        return False
    dropped = (each.row for each in output.numbers if each.role == "estimate" and each.cell == "NA")
    return any(row is not None and is_intercept(output.terms[row]) for row in dropped) or None


def _if_withheld(claim: Claim) -> Claim:
    """Stata prints a dot for every error and test of a perfect fit."""
    if claim.statistic in FROM_COVARIANCE and claim.stated and all(each.text == "." for each in claim.stated):
        return claim._replace(definition=definitions.unless_perfect(claim.statistic, claim.definition))
    return claim


def _of_whole_model(pairs: Pairs) -> Pairs:
    return [
        (printed, number)
        for printed, number in pairs
        if printed.row is None
        and not printed.table
        and printed.role not in ("residuals", "residual_quartiles", *BY_ROW)
    ]


def _unread(output: Output, pairs: Pairs, unknown: Sequence[Printed]) -> Iterator[Unread]:
    """What has no known meaning, and what has one but is no number."""
    read = {id(printed) for printed, _ in pairs}
    left = [each for each in output.numbers if id(each) not in read and not each.is_stars]
    unknown = [*unknown, *(each for each in left if each.role is None)]
    headings = quoted(dict.fromkeys(each.heading or each.role or "a number" for each in unknown))
    reason = f"lmcheck does not know what is meant by {headings}, and cannot check it."
    yield from (Unread(each.heading or "a number", reason, each.cell) for each in unknown)
    for each in left:
        if each.role:
            yield Unread(each.role, f'"{each.cell:.40}" on line {each.cell.line:,} is no number.', each.cell)


def _is_unlabelled(terms: Sequence[str]) -> bool:
    """Excel numbers the columns of a range that has no labels."""
    return len(terms) > 1 and list(terms) == ["Intercept", *(f"X Variable {k}" for k in range(1, len(terms)))]


def _is_complete(output: Output, terms: Sequence[str]) -> bool:
    """Whether the table shows every coefficient. Only the numbers around it can say so."""
    if output.damaged or output.elided:
        return False
    if output.dialect.rounding == "summary":
        return output.has("sigma")
    counts = {each.role: int(each.cell) for each in output.numbers if re.fullmatch(r"[0-9]{1,18}", each.cell)}
    estimated = len(terms) - len(output.omitted)
    if "df_model" in counts:
        return bool(terms) and counts["df_model"] == estimated - sum(map(is_intercept, terms))
    if {"n", "df_residual"} <= counts.keys():
        return counts["n"] - counts["df_residual"] == estimated
    return "fixest" in output.dialect.name and not output.in_column


def _other_numbers(claimed: Claimed, output: Output) -> Iterator[Claimed]:
    """What else a journal's brackets may hold."""

    def changed(statistics: Sequence[str], change: Callable[[Claim], Claim]) -> Claimed:
        return claimed.claiming([change(c) if c.statistic in statistics else c for c in claimed.claims])

    if output.has(BRACKETED) and not any(claim.statistic == "t_value" for claim in claimed.claims):
        yield changed(["std_error"], _as_size_of_t)
        yield changed(["std_error"], lambda claim: claim._replace(statistic="p_value"))
    if output.in_column and output.has(*LIMITS):
        yield from (changed(LIMITS, partial(_as_normal_limit, level)) for level in claimed.conventions.levels)


def _as_size_of_t(claim: Claim) -> Claim:
    size = definitions.MEANINGS["absolute_t"].definition
    return claim._replace(statistic="t_value", name="absolute_t", definition=size)


def _as_normal_limit(level: float, claim: Claim) -> Claim:
    """stargazer and texreg take their limits from the normal distribution."""
    definition = definitions.limit(level, claim.statistic, normal=True)
    return claim._replace(name=f"normal_{claim.statistic}", definition=definition)


def _other_models(claimed: Claimed, output: Output) -> Iterator[Claimed]:
    """What a program may have done without saying so."""
    told, conventions = claimed.specification, claimed.conventions
    if claimed.terms and not any(map(is_intercept, output.terms)) and not conventions.r_names:
        # It found a constant among the columns, and took R² about the mean.
        yield replace(claimed, conventions=conventions._replace(centred=True))
    if not claimed.terms and any("3" in each.table for each in output.numbers):
        yield replace(claimed, specification=told._replace(summed=True))
    if output.dialect.name == "Stata":
        yield replace(claimed, specification=told._replace(single_precision=True))
    if told.weighted and not told.weights:
        lacking = "The fit is weighted, and the output does not say by what. Pass weights=."
        yield replace(claimed, specification=told._replace(gapped=True, lacking=lacking))
    elif claimed.terms and not conventions.complete and output.has("df_model", "df_residual"):
        lacking = "Its df show that the table leaves out some coefficients. Pass formula=."
        yield replace(claimed, specification=told._replace(gapped=True, lacking=lacking))
    elif output.in_column and not (told.absorbed or any(map(is_intercept, output.terms))):
        lacking = "It shows no constant, so it may leave out other coefficients too. Pass formula=."
        yield replace(claimed, specification=told._replace(gapped=True, lacking=lacking))
    if told.absorbed and not output.instruction:
        yield replace(claimed, specification=told._replace(singletons=not told.singletons))
