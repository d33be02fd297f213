"""The claims of one column, with each reading that its table allows."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

from lmcheck.claims.claim import Claim, Specification, Stated
from lmcheck.claims.claimed import Claimed
from lmcheck.claims.term_names import is_intercept
from lmcheck.core.design import CLASSICAL
from lmcheck.documents.outputs import definitions
from lmcheck.documents.outputs.claims import claimed_by, with_readings
from lmcheck.documents.outputs.coefficients import BRACKETED, LIMITS
from lmcheck.documents.outputs.numbers import Written, half
from lmcheck.documents.outputs.output import Output, Printed
from lmcheck.documents.outputs.program import Program
from lmcheck.documents.outputs.rounding import Rounding
from lmcheck.documents.outputs.specification import as_asked, specification_of
from lmcheck.documents.outputs.standard_errors import Errors, any_usual_errors, errors_of
from lmcheck.documents.programs.fixest import FIXEST_PROGRAM, with_unprinted_settings
from lmcheck.documents.programs.journals.notes import Notes
from lmcheck.documents.steps.session import FitStep

_A_GUESS = (
    "A table does not show all of its model, so that was guessed from its rows. Pass formula= (--formula)."
)


class _PaddedRounding(Rounding):
    """Zeros after the seventh digit may be padding, as in stargazer's tables and in any copied from them."""

    def amount(self, printed: Printed, number: Written) -> Stated:
        if number.digits > 7 and number.last_nonzero_place >= number.place_of_digit(7):
            return number.within(1.1 * half(number.place_of_digit(7)))
        return super().amount(printed, number)


class _StargazerRounding(_PaddedRounding):
    """stargazer may round twice at the seventh digit, and rounds a p-value up."""

    def amount(self, printed: Printed, number: Written) -> Stated:
        unit = 2 * half(number.place)
        if printed.role in ("p_value", "f_p_value"):
            return number.within(unit)._replace(high=number.value + unit / 2)
        return number.within(1.1 * unit / 2) if number.digits == 7 else super().amount(printed, number)


_ANY = Program(source="the table", recognised=False, rounding=_PaddedRounding)
_STARGAZER = _ANY._replace(rounding=_StargazerRounding)
_ETABLE = FIXEST_PROGRAM._replace(
    source="the table", recognised=False, legend=(), meanings={**FIXEST_PROGRAM.meanings, "f_statistic": None}
)
_SIGNS = (
    (
        re.compile(
            r"^\s*(?:S\.E\.|VCOV)[ :]|^Fixed-[Ee]ffects:?\s*(?:-|$)|Signif\. Codes: \*|Standard-[Ee]rrors",
            re.M,
        ),
        _ETABLE,
    ),
    (re.compile(r"Dependent variable:\s*$|\*p<0\.\d+; \*\*p<", re.M), _STARGAZER),
)


def claims_of(output: Output, notes: Notes, own: Specification, fit: FitStep | None) -> Claimed:
    """``own`` is what the document tells of any model at this place, and ``fit`` the one that the code
    suggests.
    """
    program = next((program for sign, program in _SIGNS if sign.search(output.text)), _ANY)
    shown = specification_of(output)._replace(preparation=own.preparation, uncertain=_A_GUESS)
    specifications = list(_specifications(output, shown))
    if fit:
        specifications.insert(
            0, as_asked(fit.specification, shown)._replace(uncertain=_A_GUESS, gapped=False)
        )
    errors = _errors(output, program, notes)
    is_texregs = "outside the confidence" in output.text and output.has("conf_low")
    legend = ((0.05, "*"),) if is_texregs else None
    complete = None if any(map(is_intercept, output.terms)) else False
    # Classical errors come first, as more follows from them where there are no data.
    kinds = [Errors((CLASSICAL,)), errors] if errors.guessed and errors.words is None else [errors]
    readings = [
        claimed_by(output, program, told, kind, complete=complete, legend=legend)
        for told in specifications
        for kind in kinds
    ]
    has_other_brackets = any(each.role is None and each.row is not None for each in output.numbers)
    if assumed := notes.from_other_tests() | ({"stars"} if has_other_brackets else set()):
        readings = [_assuming(each, assumed) for each in readings]
    if program is _ETABLE:
        readings = [with_unprinted_settings(_with_indicators(each)) for each in readings]
    return with_readings(
        *readings, *(each for first in readings[: len(kinds)] for each in _other_numbers(first, output))
    )


def _assuming(claimed: Claimed, names: frozenset[str]) -> Claimed:
    conventions = claimed.conventions._replace(assumed=claimed.conventions.assumed | names)
    return replace(
        claimed, conventions=conventions, otherwise=[_assuming(each, names) for each in claimed.otherwise]
    )


def _specifications(output: Output, told: Specification) -> Iterator[Specification]:
    has_constant = any(map(is_intercept, output.terms))
    yield told
    if told.absorbed:
        yield told._replace(singletons=True)
    if told.absorbed and has_constant:  # it may be that of a fit with dummies, whose rows are left out
        yield told._replace(dummies=True)
    if not told.absorbed and (groups := output.first("GROUPS")):
        yield told._replace(absorbed=(groups,), singletons=True)
    elif not (told.absorbed or has_constant):
        lacking = (
            "It shows no constant, so it may leave out effects or other coefficients. Pass "
            "formula= (--formula)."
        )
        yield told._replace(gapped=True, lacking=lacking)


def _errors(output: Output, program: Program, notes: Notes) -> Errors:
    """What the table states binds. It never shows whether robust errors were tested by t or by z."""
    words, clusters = ("", ()) if output.said["ERRORS"] else notes.errors()
    errors = errors_of(output, program, words, clusters, free=True)
    if (
        program is _ETABLE
        and not errors.covariances
        and re.fullmatch(r"[\w.]+(?: & [\w.]+)?", errors.words or "")
    ):
        errors = errors_of(output, program, clusters=(errors.words or "").split(" & "))
    if re.fullmatch(r"robust", words, re.I) and not clusters:  # as Stata's tables call clustered errors too
        usual = any_usual_errors(program).covariances
        errors = Errors(
            (*errors.covariances, *(each for each in usual if each.kind == "cluster")), words, guessed=True
        )
    if program is _ETABLE:
        return errors
    by_z = [replace(each, use_t=False) for each in errors.covariances if each.robust]
    clustered = (each for each in errors.covariances if each.kind == "cluster" and errors.words)
    on_residual_df = [replace(each, cluster_df=False) for each in clustered]
    return errors._replace(covariances=(*errors.covariances, *on_residual_df, *by_z))


def _with_indicators(claimed: Claimed) -> Claimed:
    """etable writes the column ``year::2001:treat`` of ``i()`` as ``treat x year = 2001``."""
    crossed = re.compile(r"(?P<variable>[\w.]+):(?P<factor>[\w.]+)\[(?P<level>[^\]]+)\]")
    terms = [
        crossed.sub(r"\g<factor>::\g<level>:\g<variable>", term) if crossed.fullmatch(term) else term
        for term in claimed.terms
    ]
    return (
        claimed
        if terms == list(claimed.terms)
        else with_readings(replace(claimed, terms=terms, otherwise=()), claimed)
    )


def _other_numbers(claimed: Claimed, output: Output) -> Iterator[Claimed]:
    """What else its brackets may hold."""

    def changed(statistics: Sequence[str], change: Callable[[Claim], Claim]) -> Claimed:
        claims = [change(claim) if claim.statistic in statistics else claim for claim in claimed.claims]
        return replace(claimed, claims=claims, otherwise=())

    if output.has(BRACKETED) and not any(claim.statistic == "t_value" for claim in claimed.claims):
        yield changed(["std_error"], _as_size_of_t)
        yield changed(["std_error"], lambda claim: claim._replace(statistic="p_value"))
    if output.has(*LIMITS):
        yield from (changed(LIMITS, partial(_as_normal_limit, level)) for level in claimed.conventions.levels)


def _as_size_of_t(claim: Claim) -> Claim:
    size = definitions.MEANINGS["absolute_t"].definition
    return claim._replace(statistic="t_value", name="absolute_t", definition=size)


def _as_normal_limit(level: float, claim: Claim) -> Claim:
    """stargazer and texreg take their limits from the normal distribution."""
    definition = definitions.limit(level, claim.statistic, normal=True)
    return claim._replace(name=f"normal_{claim.statistic}", definition=definition)
