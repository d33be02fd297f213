"""What a model's output tells of it: its response, terms, absorbed effects, rows and weights."""

import re

from lmcheck.claims.claim import Specification
from lmcheck.claims.term_names import is_intercept, term_in_r
from lmcheck.documents.outputs.output import Output, Printed

_NO_RESPONSE = "The output does not name its response. Pass response= (--response)."
_GAPPED = (
    "Its terms are not all known, as some rows are left out or cannot be read. Pass formula= (--formula)."
)
_NO_TERMS = "The output does not list the model's terms. Pass formula= (--formula)."


def specification_of(output: Output) -> Specification:
    response = output.first("RESPONSE") or (output.first("FORMULA") or "").partition(" ~ ")[0] or None
    tested = [each for each in output.numbers if each.table not in ("", "models") and each.label]
    labels = dict.fromkeys(each.label or "" for each in tested)
    predictors = tuple(term_in_r(label) for label in labels if not is_intercept(label) and label != "<none>")
    weights, gapped = output.first("WEIGHTS"), bool(output.damaged) or output.elided
    return Specification(
        _formula(output),
        response,
        _absorbed(output),
        subset=_subset(output),
        weights=weights and weights.rpartition("$")[2],
        offset=output.first("OFFSET"),
        factors=frozenset(filter(None, map(_factor, tested))),
        predictors=predictors,
        gapped=gapped,
        weighted=bool(re.search(r"Weighted|\bWLS\b", output.text)),
        lacking=_GAPPED if gapped else _NO_RESPONSE if output.terms or predictors else _NO_TERMS,
    )


def as_asked(asked: Specification, shown: Specification) -> Specification:
    """What a call or command ``asked`` for, with what only its output has ``shown``."""
    subsets = dict.fromkeys(filter(None, (asked.subset, shown.subset)))
    return asked._replace(
        response=shown.response or asked.response,
        absorbed=asked.absorbed or shown.absorbed,
        subset=" & ".join(f"({each})" for each in subsets)
        if len(subsets) > 1
        else asked.subset or shown.subset,
        predictors=shown.predictors,
        gapped=shown.gapped or asked.gapped,
        factors=shown.factors | asked.factors,
        weighted=shown.weighted or asked.weighted,
        lacking=asked.lacking or shown.lacking,
    )


def _subset(output: Output) -> str | None:
    """An output for each value of a column names that value."""
    split = re.fullmatch(r"(\w+)(?:\):| =) (.+)", output.first("SPLIT") or "")
    if not split or split[2] in ("all", "Full sample"):
        return output.first("SUBSET")
    value = split[2] if re.fullmatch(r"[\d.]+", split[2]) else f'"{split[2]}"'
    return f"{split[1]} == {value}"


def _factor(tested: Printed) -> str | None:
    """The column that a row of tests shows to be a factor, by its name or by its df."""
    if wrapped := re.fullmatch(r"C\((\w+).*\)", tested.label or ""):
        return wrapped[1]
    return tested.label if tested.role == "df" and re.fullmatch(r"(?!1\b|0)\d+(\.0)?", tested.cell) else None


def _formula(output: Output) -> str | None:
    """Models that are compared are refitted as one, with all their terms."""
    formulas = output.said["FORMULA"]
    if len(formulas) > 1 and any(each.table == "models" for each in output.numbers):
        sides = [formula.partition(" ~ ") for formula in formulas]
        return f"{sides[0][0]} ~ {' + '.join(f'({right})' for _, _, right in sides)}"
    # Beside coefficients a formula may be in another language than R's, and those say as much.
    return formulas[-1] if formulas and not output.terms else None


def _absorbed(output: Output) -> tuple[str, ...]:
    names = (name for text in output.said["ABSORBED"] for name in re.split(r", +| ?\+ ?", text))
    plain = (re.sub(r": [\d,]+$| \(\d+ levels?\)$", "", name).strip() for name in names)
    return tuple(dict.fromkeys(name for name in plain if name not in ("0", "", "None", "none")))
