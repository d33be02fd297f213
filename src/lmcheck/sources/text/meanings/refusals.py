"""Why something that looks like a model's output is not checked."""

import re
from collections.abc import Collection

from lmcheck.claims.claim import Unread
from lmcheck.claims.claimed import Claimed
from lmcheck.sources.text.headings import is_intercept, key, role_of
from lmcheck.sources.text.layout.lines import Line
from lmcheck.sources.text.layout.scanning import RUN_ON, Stray
from lmcheck.sources.text.layout.tabulations import Tabulation
from lmcheck.sources.text.layout.tokens import MAX_LINE, tail_of
from lmcheck.sources.text.meanings.dialects import LEAST_SQUARES, OTHER_METHOD, UNLISTED, other_model
from lmcheck.sources.text.meanings.grouping import Bundle, first_line
from lmcheck.sources.text.meanings.outputs import Output
from lmcheck.sources.text.meanings.topics import Topic, topic_of_rows

_OTHER_MODEL, _OTHER_SUMMARY, _CUT = "another model", "the summary of another model", "a truncated summary"
_OF_A_FIT = (
    "r_squared",
    "adj_r_squared",
    "f_statistic",
    "sigma",
    "rmse",
    "log_likelihood",
    "aic",
    "estimate",
)
_DESCRIPTIVE = re.compile(
    r"n|obs|count|mean|average|sd|stddev(iation)?|std|variance|min(imum)?|max(imum)?|median|sum|1stqu|3rdqu|[27]5|50"
    r"|freq(uency)?|percent|cum|levels|values"
)
_LISTING = re.compile(
    r"l|li|list|su|sum|summ|summarize|tab|tabulate|tabstat|des|describe|codebook|corr\w*|pwcorr"
)
_BROKEN = re.compile(r"\s*(?:Residual standard error|Multiple R-squared|F-statistic:.* on)")


def fatal(claimed: Claimed) -> str | None:
    """Why a text that holds only this is refused."""
    return next((each.reason for each in claimed.unread if each.what in (_OTHER_SUMMARY, _CUT)), None)


def is_of_a_model(output: Output) -> bool:
    return output.has(*_OF_A_FIT) or bool(output.unread)


def _not_least_squares(what: str) -> Unread:
    return Unread(_OTHER_MODEL, f"This is {what}. lmcheck checks only least-squares fits.")


def of_model(output: Output, bundle: Bundle) -> Unread | None:
    if not (output.terms or bundle.kinds or is_of_a_model(output)):
        begun = output.dialect.opens and output.said.get("RESPONSE")
        return (
            Unread("a table", "This output is not understood: no table was found in it.") if begun else None
        )
    if cut := next((each for each in output.unread if each.what == _CUT and not output.terms), None):
        return cut
    if what := _other_kind(output):
        in_r = output.text.startswith("Call:") or "Dispersion parameter" in output.text
        return _not_least_squares(what)._replace(what=_OTHER_SUMMARY if in_r else _OTHER_MODEL)
    # Stata's postestimation commands print such lines too.
    vague = output.dialect is UNLISTED or output.dialect.name == "Stata"
    named = output.instruction and output.instruction.told.formula
    if vague and not (named or output.terms or bundle.kinds or output.unread):
        first = next(each for each in output.numbers if each.role in _OF_A_FIT)
        reason = (
            f"The numbers from line {first.cell.line:,} on are of a model or a test, but belong to no table."
        )
        return Unread("numbers without a table", reason, first.cell)
    return None


def _other_kind(output: Output) -> str | None:
    if not output.in_column and (what := other_model(output.text)):
        return f"the output of {what}"
    if output.instruction and output.instruction.refusal:
        return output.instruction.refusal
    methods = (each for each in output.said["METHOD"] if not LEAST_SQUARES.fullmatch(each))
    if method := next((each for each in methods if OTHER_METHOD.search(each)), None):
        return f"a model of the kind `{method:.60}`"
    likelihood = output.has("foreign") or (output.in_column and output.has("log_likelihood"))
    if likelihood and not output.has("r_squared", "adj_r_squared"):
        return "a model with the statistics of maximum likelihood"
    return None


def damage(output: Output, bundle: Bundle) -> list[Unread]:
    """What is left over of R's summary: lines that break off, and a table that no model's numbers follow."""
    lines = [item for item in bundle.items if isinstance(item, Line)]
    found = list(map(_unread_row, output.damaged))
    if "Correlation of Coefficients" in output.text:
        found.append(Unread("correlations", "The correlations of the coefficients are not checked."))
    if output.dialect.rounding != "summary" or (output.instruction and output.instruction.unknown):
        return found
    broken = [line for line in lines if _BROKEN.match(line.text)]
    if bundle.loose_end and not output.has("f_p_value") and not bundle.loose_end.text.endswith(" 1"):
        broken.append(bundle.loose_end)
    pairs = (("sigma", "df_residual"), ("r_squared", "adj_r_squared"), ("f_statistic", "f_p_value"))
    if "standard error:" in output.text and any(output.has(one) > output.has(other) for one, other in pairs):
        broken.append(first_line(bundle.items[-1]))
    if broken or not (output.terms or output.has("sigma")):
        where = f"line {broken[0].number:,} is not whole" if broken else "it has no table of coefficients"
        found.append(Unread(_CUT, f"The summary is truncated or damaged: {where}. Paste the whole of it."))
    return found


def _unread_row(line: Line) -> Unread:
    text = " ".join(line.text.split())
    reason = f'The row "{text:.100}" on line {line.number:,} cannot be put under the headings of its table.'
    return Unread("a row", f"{reason} Compare it with its source.")


def of_table(table: Stray | Tabulation, bundle: Bundle, text: str, terms: Collection[str]) -> Unread | None:
    """None for a table that describes or lists the data, and for a single row that may be anything."""
    if isinstance(table, Stray):
        headings = table.above.split()
        labels = [" ".join(line.text[: tail_of(line).end].replace("|", " ").split()) for line in table.lines]
    else:
        headings, labels = [each.text for each in table.headings], [row.label for row in table.rows]
    roles = set(map(role_of, headings))
    inferential = roles & {"foreign", "p_value", "f_p_value", "estimate"} or any(map(is_intercept, labels))
    run_on = isinstance(table, Stray) and RUN_ON.search(table.lines[0].text[:MAX_LINE])
    if what := other_model(text) or ("foreign" in roles and "another kind of model"):
        return _not_least_squares(f"the output of {what}")

    if not (inferential or run_on) and not re.search(
        r"Residuals?\b(?!:)|Predicted|\blwr\b", " ".join([*headings, *labels])
    ):
        described = any(
            sum(bool(_DESCRIPTIVE.fullmatch(key(each))) for each in names) > 1 for names in (headings, labels)
        )
        listed = all(re.fullmatch(r"(?:\[?\d+[.,:]?\]*(?: .*)?)?", label) for label in labels)
        verb = bundle.instruction.verb if bundle.instruction else ""
        single = len(labels) == 1 and isinstance(table, Stray) and len(tail_of(table.lines[0]).values) < 4
        topic = topic_of_rows(table, terms, bundle.topic) if isinstance(table, Stray) else None
        if described or _LISTING.fullmatch(verb) or Topic.DATA in (topic, bundle.topic):
            return None
        if topic is Topic.MODEL:
            reason = "These numbers seem to be of a model, but have no headings that say what they are."
            return Unread("numbers without headings", reason)
        if listed or single:
            return None
    reason = (
        "This table is not understood: its headings are not those of a regression's coefficients or tests."
    )
    return Unread("a table", reason)
