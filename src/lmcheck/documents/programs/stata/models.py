"""What a listing of a model claims, and whether the model is one of least squares."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from lmcheck.claims.claim import COUNT, FROM_COVARIANCE, Claim, Specification
from lmcheck.claims.claimed import Claimed
from lmcheck.documents.blocks import Cell
from lmcheck.documents.outputs.claims import claimed_by
from lmcheck.documents.outputs.numbers import claim_of
from lmcheck.documents.outputs.other_models import OTHER_METHOD
from lmcheck.documents.outputs.output import Output, Printed
from lmcheck.documents.outputs.rounding import Rounding, read_numbers
from lmcheck.documents.outputs.standard_errors import Errors
from lmcheck.documents.programs.stata import conventions
from lmcheck.documents.programs.stata.listings import Listing, column_roles
from lmcheck.documents.programs.stata.table import CONSTANT, TableRow, part_of
from lmcheck.documents.steps.stata.estimation import Estimation, OfStatement
from lmcheck.documents.steps.stata.shown import Part, Row, Shown

# The command whose output has each title.
_TITLES = {
    "areg": r"^\s*Linear regression, absorbing",
    "xtreg": r"^\s*Fixed-effects \(within\) regression",
    "reghdfe": r"^\s*HDFE Linear regression",
    "newey": r"^\s*Regression with Newey.West",
    "regress": r"^\s*(?:Linear regression\s|Regression with robust|Source *\|? +SS +df +MS)",
}
_NOT_LEAST_SQUARES = re.compile(
    r"^\s*(?P<title>(?:Instrumental.variables|Prais.Winsten|Cochrane.Orcutt|First-stage regression"
    r"|Survey: |Multiple-imputation|Nonlinear regression|Linear regression, correlated|IV \(2SLS\))"
    r".*?)(?:\s\s|$)|Res\. dev\.",
    re.MULTILINE,
)
_OF_F = ("df_model", "f_statistic", "f_p_value")
_OF_FACTORS = ("n_levels", "n_redundant", "n_effects")
_OF_WEIGHTED_PANELS = frozenset(
    {"between_r_squared", "overall_r_squared", "effects_sd", "effects_share", "effects_correlation", "sigma"}
)
_GUESS = "The document does not show the command that fitted it, which may have chosen rows or weights."


def verb_of(listing: Listing) -> str | None:
    """The command of least squares that prints such a listing. Empty if it has no head to tell by."""
    text, headings = listing.output.text, listing.headings
    if listing.kind == "anova":
        return None if listing.output.said["METHOD"] else "anova"
    if _NOT_LEAST_SQUARES.search(text) or any(row.term == "_hatsq" for row in listing.rows):
        return None
    if any(re.search(r"\bc\.", name) for name in listing.output.said["ABSORBED"]):
        return None
    if headings and not headings["estimate"].startswith("Coef"):
        return None
    if verb := next((verb for verb, title in _TITLES.items() if re.search(title, text, re.MULTILINE)), None):
        return verb
    if headings is None or headings["statistic"] == "z" or OTHER_METHOD.search(text):
        return None
    has_title = re.search(r"^\s*[A-Z].*\S\s+Number of obs", text, re.MULTILINE)
    return None if has_title else "areg" if listing.output.said["ABSORBED"] else ""


def is_first_stage(listing: Listing) -> bool:
    """Whether it is one, among the listings of a command with instruments."""
    is_by_t = listing.headings is not None and listing.headings["statistic"] == "t"
    return is_by_t and listing.output.has("sigma") and not re.search("Instrumental.var", listing.output.text)


def title_of(listing: Listing) -> str:
    """What another kind of model calls itself."""
    text = listing.output.text
    if any(re.search(r"\bc\.", name) for name in listing.output.said["ABSORBED"]):
        return "a model with varying slopes"
    found = _NOT_LEAST_SQUARES.search(text) or re.search(
        r"^\s*(?P<title>[A-Z].*?\S)\s+Number of obs", text, re.M
    )
    title = listing.output.first("METHOD") or (
        found and found["title"] and f'Stata\'s "{found["title"]:.60}"'
    )
    return title or "a model that is not least squares"


def other_model(listing: Listing, what: str, title: str) -> Claimed:
    """Only so that a paper's table can be traced to it."""
    width = len(column_roles(listing.headings)) if listing.headings else 0
    rows = [row for row in listing.rows if len(row.cells) == width]
    output = _with_coefficients(listing, rows)
    output.numbers = [
        each for each in output.numbers if each.row is not None or each.role in ("n", "r_squared")
    ]
    output.damaged = []
    told = Specification(response=listing.headings["response"] if listing.headings else None)
    claimed = claimed_by(output, conventions.STATA, told, Errors(()))
    return replace(claimed, estimator=what, title=title or claimed.title, otherwise=())


def _with_coefficients(listing: Listing, rows: Sequence[TableRow]) -> Output:
    output = replace(
        listing.output, numbers=list(listing.output.numbers), damaged=list(listing.output.damaged)
    )
    if listing.headings is None:
        return output
    roles, heading = column_roles(listing.headings), f"{listing.headings['level']}% conf. interval"
    output.terms = [row.term for row in rows]
    for place, row in enumerate(rows):
        added = row.cells[len(roles) :] if listing.headings["added"] else ()  # a column that an author typed
        output.numbers += [Printed(None, cell, listing.headings["added"].strip()) for cell in added]
        if len(row.cells) != len(roles) + len(added):
            output.damaged.append(row.line)
            continue
        cells = dict(zip(roles, row.cells, strict=False))
        is_noise = "obust" in output.text and _has_no_error(cells)
        for role, cell in cells.items():
            if is_noise and role != "estimate":
                if cell != ".":
                    output.numbers.append(Printed(None, cell, "the test of an error that is only rounding"))
            elif role != "standardised_estimate" or row.term != CONSTANT:
                output.numbers.append(
                    Printed(role, cell, heading if role.startswith("conf") else role, place)
                )
    return output


def _has_no_error(cells: Mapping[str, Cell]) -> bool:
    """A robust error may be 0 but for rounding, as is that of a cluster's own dummy."""
    t = cells.get("t_value", "")
    return (
        t == "."
        or "e+" in t
        or all(re.search(r"e-[1-9]\d", cells[role]) for role in ("estimate", "std_error"))
    )


def least_squares(
    listing: Listing, verb: str, preparation: OfStatement, fit: Estimation | None, *, has_command: bool
) -> Claimed:
    """``fit`` is the command that printed it, where that can be told without the data."""
    output = _with_coefficients(listing, [row for row in listing.rows if row.cells])
    statistic = listing.headings["statistic"] if listing.headings else None
    errors = conventions.errors_of(
        output, verb, fit.errors if fit else "", fit.clusters if fit else (), statistic
    )
    if listing.kind == "model" and listing.headings is None and not output.has("model_ss"):
        errors = Errors(())  # only the table would say what they are
    absorbed = tuple(output.said["ABSORBED"] or (fit.specification.absorbed if fit else ()))
    if verb == "reghdfe" and not absorbed and not re.search(r"Absorbing 1 HDFE", output.text):
        absorbed = ("its effects",)
    shown = _shown(listing, verb, output, errors, fit)
    told = Specification(
        response=shown.response.name or None,
        absorbed=absorbed,
        weighted=False,
        uncertain="" if has_command else _GUESS,
        preparation=replace(preparation, shown=shown),
    )
    own = list(_own_claims(output))
    output.numbers = list(_of_the_model(output, errors))
    if errors.robust and _tests_some_slopes(output):
        output.numbers = [
            each._replace(role=None, heading="an F of some of the slopes") if each.role in _OF_F else each
            for each in output.numbers
        ]
    program = conventions.of_reghdfe(listing.output) if verb == "reghdfe" else conventions.STATA
    claimed = claimed_by(output, program, told, errors, complete=_is_complete(listing, output))
    is_weighted = bool(output.said["WEIGHTED"] or (fit and fit.command.weight))
    return replace(
        claimed,
        claims=[*map(conventions.if_withheld, claimed.claims), *own],
        conventions=claimed.conventions._replace(assumed=_assumed(verb, output, is_weighted=is_weighted)),
        title=fit.text if fit else claimed.title,
        otherwise=(),
        approximation=conventions.ARITHMETIC,
    )


def _assumed(verb: str, output: Output, *, is_weighted: bool) -> frozenset[str]:
    """The numbers whose definitions no manual gives in full."""
    if "non-positive semi-definite" in output.text:  # how reghdfe repairs it depends on its version
        return FROM_COVARIANCE - {"df_inference", "t_df"}
    return _OF_WEIGHTED_PANELS if verb == "xtreg" and is_weighted else frozenset()


def with_other_readings(claimed: Claimed) -> Claimed:
    """Stata may have found a constant among the columns, and may have stored numbers in another precision."""
    told, readings = claimed.specification, [claimed]
    if claimed.terms and CONSTANT not in claimed.terms and not told.absorbed:
        readings.append(replace(claimed, conventions=claimed.conventions._replace(centred=True)))
    assert isinstance(told.preparation, OfStatement)
    stored = [
        told._replace(preparation=replace(told.preparation, storage=kind)) for kind in ("double", "float")
    ]
    others = (replace(reading, specification=each) for each in stored for reading in readings)
    return replace(claimed, otherwise=[*readings[1:], *others])


def _shown(listing: Listing, verb: str, output: Output, errors: Errors, fit: Estimation | None) -> Shown:
    rows = [Row(row.term, row.parts, bool(row.cells)) for row in listing.rows if row.term != CONSTANT]
    clusters = errors.covariances[0].by if errors.covariances else ()
    response = part_of(listing.headings["response"]) if listing.headings else Part("")
    has_table, has_constant = listing.headings is not None, CONSTANT in output.terms
    absorbed = output.said["ABSORBED"]
    return Shown(
        verb or (fit.function if fit else "regress"),
        response,
        rows if has_table else None,
        has_constant,
        absorbed,
        clusters,
        listing.group,
    )


def _tests_some_slopes(output: Output) -> bool:
    """The first stage of ``ivregress`` drops the constraints that robust errors cannot test, and prints F."""
    slopes = sum(term != CONSTANT for term in output.terms)
    tested = (each.cell for each in output.numbers if each.role == "df_model")
    is_first_stage = output.has("adj_r_squared") and not (output.said["ABSORBED"] or output.has("model_ss"))
    return is_first_stage and any(cell.isdecimal() and int(cell) < slopes for cell in tested)


def _of_the_model(output: Output, errors: Errors) -> Iterator[Printed]:
    """F's first df are the model's only if Stata could test all the slopes. With none, F claims nothing."""
    cells = {each.role: each.cell for each in output.numbers if each.row is None and not each.table}
    has_no_slopes = cells.get("df_tested") == "0" and cells.get("f_statistic") in ("0.00", ".")
    # With no residual df, its mean square is a dot, and its root is 0.
    is_saturated = "0" in (cells.get("df_residual"), cells.get("df_inference"))
    for each in output.numbers:
        if each.role == "df_inference" and any(covariance.by for covariance in errors.covariances):
            yield from (each, each._replace(role="t_df"))  # the clusters may outnumber the residual df
        elif (each.role, each.cell, cells.get("f_p_value")) == ("f_statistic", ".", "0.0000"):
            continue  # it is too large for its place
        elif is_saturated and (each.role, each.cell) in (("residual_ms", "."), ("sigma", "0")):
            continue
        elif each.role == "df_tested":
            if not (errors.robust and cells.get("f_statistic") == "."):
                yield each._replace(role="df_model")
        elif (
            each.role in ("f_statistic", "f_p_value", "model_ms")
            and has_no_slopes
            and each.cell in ("0.00", ".")
        ):
            continue
        elif each.role not in (*_OF_FACTORS, "size_of_way"):
            yield each


def _own_claims(output: Output) -> Iterator[Claim]:
    """The counts of each absorbed factor and each way of clustering, which go by their order."""
    counts = [each for each in output.numbers if each.role in (*_OF_FACTORS, "size_of_way")]
    for each, number in read_numbers(counts, Rounding)[0]:
        label, role = each.label or "", each.role or ""
        if role == "size_of_way":
            role, definition = "n_clusters", conventions.size_of_way(output.said["CLUSTERED"].index(label))
        else:
            definition = conventions.absorbed_count(role, output.said["ABSORBED"].index(label), number.stated)
        yield claim_of(COUNT, [number], labels=[label], name=role, definition=definition)


def _is_complete(listing: Listing, output: Output) -> bool:
    """Only its df can show that no row has been left out."""
    counts = {each.role: each.cell.replace(",", "") for each in output.numbers if each.row is None}
    slopes = sum(term != CONSTANT for term in output.terms)
    if not listing.rows or not all(
        re.fullmatch(r"\d{1,15}", counts.get(role, "0")) for role in ("n", "df_inference")
    ):
        return False
    rank = int(counts.get("n", -1)) - int(counts.get("df_inference", 0))
    return (
        rank == len(output.terms)
        or (counts.get("df_model") == str(slopes) and CONSTANT in output.terms)
        or (counts.get("df_model") == str(slopes) and bool(output.said["ABSORBED"]))
    )
