"""What a model's output tells of it: its response, terms, absorbed effects, rows and weights."""

import re

from lmcheck.claims.claim import Specification
from lmcheck.sources.text.headings import is_intercept
from lmcheck.sources.text.meanings.analyses import as_in_r
from lmcheck.sources.text.meanings.outputs import Output, Printed

_NO_RESPONSE = "The output does not name its response. Beside data=, pass response= or formula=."
_GAPPED = "Its terms are not all known, as some rows are left out or cannot be read. Pass formula=."
_NO_TERMS = "The output does not list the model's terms. Pass formula=."


def specifications_of(output: Output) -> list[Specification]:
    """The likeliest comes first. A command that may not be this output's is followed by the output's own."""
    own, instruction = _printed(output), output.instruction
    if instruction is None:
        return [own]
    told = instruction.told
    subsets = dict.fromkeys(filter(None, (told.subset, own.subset)))
    asked = told._replace(
        response=own.response or told.response,
        absorbed=told.absorbed or own.absorbed,
        subset=" & ".join(f"({each})" for each in subsets) if len(subsets) > 1 else told.subset or own.subset,
        predictors=own.predictors,
        gapped=own.gapped or told.gapped,
        factors=own.factors,
        weighted=own.weighted,
        lacking=told.lacking or own.lacking,
    )
    if instruction.verb:  # Stata's, which may abbreviate its variables
        asked = asked._replace(singletons=instruction.verb != "reghdfe")
        if not _spells_out(output, instruction.variables):
            asked = asked._replace(formula=None)
        elif asked.formula and asked.absorbed:
            asked = asked._replace(formula=f"{asked.formula} | {' + '.join(asked.absorbed)}")
    elif told.formula and " | " in told.formula and "Call: lm(" in output.text and not own.absorbed:
        left, _, right = told.formula.partition(" ~ ")
        asked = asked._replace(formula=f"{left} ~ ({right})")  # in R's own lm, a bar is a logical or
    elif not instruction.certain:
        same = own.response is None or (told.formula or "").startswith(f"{own.response} ~")
        return [asked._replace(formula=own.formula or told.formula), own] if same else [own]
    return [asked] if instruction.certain else [asked, own]


def _spells_out(output: Output, variables: tuple[str, ...]) -> bool:
    shown = set(re.findall(r"\w+", " ".join([*output.terms, *output.said["RESPONSE"]])))
    typed = set(re.findall(r"\w+(?![\w.])", " ".join(variables)))
    return not any(name.startswith(word) for word in typed - shown for name in shown)


def _printed(output: Output) -> Specification:
    response = output.first("RESPONSE") or (output.first("FORMULA") or "").partition(" ~ ")[0] or None
    if response and output.dialect.name in ("SAS", "pyfixest"):
        response = response.split()[0].rstrip(",")  # its label, or more, follows
    tested = [each for each in output.numbers if each.table not in ("", "models") and each.label]
    labels = dict.fromkeys(each.label or "" for each in tested)
    predictors = tuple(as_in_r(label) for label in labels if not is_intercept(label) and label != "<none>")
    split = re.fullmatch(r"(\w+)(?:\):| =) (.+)", output.first("SPLIT") or "")
    subset = output.first("SUBSET")
    if split and split[2] not in ("all", "Full sample"):
        subset = (
            f"{split[1]} == {split[2]}"
            if re.fullmatch(r"[\d.]+", split[2])
            else f'{split[1]} == "{split[2]}"'
        )
    weights, gapped = output.first("WEIGHTS"), bool(output.damaged) or output.elided
    return Specification(
        _formula(output),
        response,
        _absorbed(output),
        subset=subset,
        weights=weights and weights.rpartition("$")[2],
        offset=output.first("OFFSET"),
        factors=frozenset(filter(None, map(_factor, tested))),
        predictors=predictors,
        gapped=gapped,
        weighted=bool(re.search(r"Weighted|\bWLS\b", output.text)),
        singletons=output.dialect.name == "Stata" and "HDFE" not in output.text,
        lacking=_GAPPED if gapped else _NO_RESPONSE if output.terms or predictors else _NO_TERMS,
    )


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
    # MATLAB's and Julia's are not R's, but their coefficients say as much.
    return formulas[-1] if formulas and not output.terms else None


def _absorbed(output: Output) -> tuple[str, ...]:
    names = (name for text in output.said["ABSORBED"] for name in re.split(r", +| ?\+ ?", text))
    plain = (re.sub(r": [\d,]+$| \(\d+ levels?\)$", "", name).strip() for name in names)
    return tuple(dict.fromkeys(name for name in plain if name not in ("0", "", "None", "none")))
