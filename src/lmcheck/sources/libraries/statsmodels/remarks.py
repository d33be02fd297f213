"""Where statsmodels and R are both right and show different numbers: notes that give R's."""

import ast
import math
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import patsy

from lmcheck.claims.claimed import Case
from lmcheck.core.design import CLASSICAL
from lmcheck.core.findings import Finding, note
from lmcheck.core.text import number, quoted
from lmcheck.design import r_sorted
from lmcheck.sources.any_library.formulas import FittedFormula, FittedTerm
from lmcheck.sources.libraries.statsmodels.expressions import column_behind, parse
from lmcheck.sources.libraries.statsmodels.misuse import FROM_TOTAL
from lmcheck.sources.libraries.statsmodels.results import Reading

_INTERCEPT_NAME = re.compile(
    r"(?i)\W*(?:const(?:ant)?|_?cons|int(?:ercept)?|ones?|bias|unit|[cxb]_?0?|beta_?0|[01])\W*"
)


def own_definitions(case: Case) -> list[Finding]:
    """Where statsmodels' number is right by a definition that would surprise its reader."""
    statistics, notes = case.statistics, []
    unusual = {
        claim.statistic
        for claim in case.claimed.claims
        if claim.definition
        and claim.statistic in ("f_p_value", "omnibus")
        and not math.isnan(claim.values[0])
        and claim.definition(case.refit) not in (None, getattr(statistics, claim.statistic))
    }
    if "f_p_value" in unusual:
        notes.append(
            f"f_pvalue was read before fvalue, so it is on {statistics.df_residual} df. On the "
            f"{statistics.df_inference} df of the clusters, like the other tests, it is "
            f"{number(statistics.f_p_value)}."
        )
    if "omnibus" in unusual:
        notes.append(
            f"SciPy scores a skew of exactly 0 as if it were not. Omnibus is {number(statistics.omnibus)}."
        )
    return list(map(note, notes))


def information_criteria(case: Case) -> list[Finding]:
    aic, bic = case.statistics.aic, case.statistics.bic
    if not math.isfinite(aic):
        return []
    return [note(f"R counts the error variance as a parameter: its AIC is {aic:.7g} and its BIC {bic:.7g}.")]


ON_DEFINITIONS = (own_definitions, information_criteria)


def normal_tests(case: Case) -> list[Finding]:
    statistics, covariance = case.statistics, case.statistics.covariance
    if covariance.use_t or np.isnan(statistics.p_value).all():
        return []
    as_t = statistics.tested_as(replace(covariance, use_t=True))
    if np.isnan(as_t.p_value).all():
        return []
    column = int(np.nanargmax(np.abs(np.log((as_t.p_value + 0.01) / (statistics.p_value + 0.01)))))
    program = "Stata" if covariance.kind == "cluster" and covariance.cluster_df else "R's coeftest"
    return [
        note(
            f"These p-values and limits use the normal distribution. With t on {as_t.df_inference} df, as in "
            f"{program}, p for `{case.refit.names[column]}` is {number(as_t.p_value[column])} rather than "
            f"{number(statistics.p_value[column])}. Pass use_t=True for that."
        )
    ]


def missing_clusters(case: Case, reading: Reading) -> list[Finding]:
    covariance = case.statistics.covariance
    if covariance.kind != "cluster":
        return []
    missing = pd.isna(np.asarray(reading.results.cov_kwds["groups"]))
    if not missing.any():
        return []
    count = missing.reshape(len(reading.y), -1).any(axis=1).sum()
    return [
        note(
            f"The cluster is missing in {count:,} rows, and statsmodels pooled them into one cluster. R's "
            "sandwich refuses such rows: give each its cluster, or drop them before fitting."
        )
    ]


def constant_predictor(case: Case, reading: Reading) -> list[Finding]:
    """``add_constant`` adds nothing beside a constant column, which then stands in for the intercept."""
    column = case.statistics.intercept_column
    if column is None or (reading.formula is not None and reading.formula.has_intercept):
        return []
    name, value = reading.names[column], reading.X[0, column]
    if value == 1 and _INTERCEPT_NAME.fullmatch(name):
        return []
    # Among plain arrays, statsmodels itself calls any constant column const.
    named = f"`{name}`" if name != "const" else f"Column {column} of X"
    share = "" if value == 1 else f" over {number(value)}"
    message = (
        f"{named} is {number(value)} in every row, and there is no other intercept, as when sm.add_constant "
        f"skips one because of such a predictor. Its coefficient is the intercept{share}, "
        "not an effect. Drop it and add the constant again, or fit rows in which it varies."
    )
    return [Finding("intercept", "note", message)]


def intercept(case: Case, reading: Reading, *, asked_for: bool = False) -> list[Finding]:
    """``asked_for`` says that an R formula chose whether there is one."""
    statistics = case.statistics
    if statistics.intercept_column is not None and (
        asked_for or not reading.formula or reading.formula.has_intercept
    ):
        return []
    claimed = number(case.claimed_value("r_squared"))
    if reading.has_constant and not statistics.intercept:
        explains = case.wrong_among(FROM_TOTAL | {"df_model"})
        message = (
            "statsmodels took the design to have a constant, but no column or combination of columns is one, "
            f"so its R², F and model df are wrong. {case.correction(explains)}"
            "Add a constant, or pass hasconst=False."
        )
        return case.error("intercept", message, explains)
    if statistics.intercept:
        in_r = statistics.under(intercept=False, covariance=CLASSICAL)
        message = (
            f"The columns add up to a constant, so statsmodels centres R² ({claimed}). R goes by the "
            f"formula, and compares with 0: its R² is {number(in_r.r_squared)} and its F "
            f"{number(in_r.f_statistic)}."
        )
    elif not asked_for and statistics.under(intercept=True).intercept_column is not None:
        message = (
            f"The design has a constant, but hasconst=False makes R² ({claimed}) and F compare with 0, "
            f"not with the mean. Without that argument R² is {number(statistics.r_squared_with_intercept)}."
        )
    else:
        message = (
            f"The model has no intercept, so R² ({claimed}) and F compare it with 0, not with the mean. With "
            f"an intercept R² would be {number(statistics.r_squared_with_intercept)}. If you meant to "
            "have one, use sm.add_constant or a formula with one."
        )
    return [Finding("intercept", "note", message)]


def formula_conventions(case: Case, reading: Reading) -> list[Finding]:
    formula = reading.formula
    if formula is None or case.statistics.aliased.any():
        return []
    notes = _term_order(case, formula)
    for term in formula.terms:
        for code in term.factors:
            if len(term.factors) > 1 and any(other.factors == (code,) for other in formula.terms):
                continue
            # R's coefficient follows from these only if it does not rest on another factor's coding too.
            crossed = {each for other in formula.terms if code in other.factors for each in other.factors}
            main = term if len(term.factors) == 1 and not (crossed - {code}) & formula.levels.keys() else None
            notes += (
                _coding(case, formula, code, main)
                if code in formula.levels
                else _scale(case, reading, code, main)
            )
    return list(dict.fromkeys(notes + _missing_as_false(formula) + _text_as_missing(formula)))


def _term_order(case: Case, formula: FittedFormula) -> list[Finding]:
    """patsy groups terms by their numeric variables, factors first. R sorts them by degree only."""
    terms = [term for term in formula.terms if term.factors]
    if len(terms) < 2 or (not formula.levels and all(len(term.factors) == 1 for term in terms)):
        return []
    try:
        described = patsy.ModelDesc.from_formula(formula.text).rhs_termlist
    except patsy.PatsyError:  # formulaic's own syntax
        return []
    written = {frozenset(f.name() for f in term.factors): place for place, term in enumerate(described)}
    in_r = sorted(terms, key=lambda term: (len(term.factors), written.get(frozenset(term.factors), 0)))
    moved = next((place for place, term in enumerate(in_r) if term is not terms[place]), None)
    if moved is None:
        return []
    gain = case.statistics.sequential([term.columns for term in in_r], only=moved)[0].sum_of_squares
    return [
        note(
            f"R orders the terms {quoted(term.label for term in in_r)}. The fit is the same, but sequential "
            f"ANOVA is not: R's sum of squares for `{in_r[moved].label}` is {number(gain, 7)}."
        )
    ]


def _coding(case: Case, formula: FittedFormula, code: str, main: FittedTerm | None) -> list[Finding]:
    """R's reference level for text, and its polynomial contrasts for ordered factors."""
    levels, source = formula.levels[code], column_behind(code, formula, through_c=True)
    has_every_level = any(t.factors == (code,) and len(t.columns) != len(levels) - 1 for t in formula.terms)
    if source is None or has_every_level:
        return []
    effects = None if main is None else np.append(0.0, case.statistics.estimate[main.columns])
    dtype = getattr(source, "dtype", None)
    if isinstance(dtype, pd.CategoricalDtype):
        if not dtype.ordered or len(levels) < 2:
            return []
        linear = np.arange(len(levels)) - (len(levels) - 1) / 2
        trend = (
            ""
            if effects is None
            else f": its `{code}.L` is {number(effects @ linear / math.hypot(*linear), 7)}"
        )
        return [
            note(f"`{code}` is ordered, so R codes it by polynomial contrasts, not against a level{trend}.")
        ]
    in_r = list(r_sorted(levels) if all(isinstance(level, str) for level in levels) else levels)
    if in_r == list(levels):
        return []
    if in_r[0] == levels[0]:
        return [note(f"R sorts the levels of `{code}` as {quoted(in_r)}, so it lists them in another order.")]
    flipped = (
        ""
        if effects is None
        else f": its coefficient for `{levels[0]}` is {number(-effects[levels.index(in_r[0])], 7)}"
    )
    return [
        note(f"R sorts `{in_r[0]}` before `{levels[0]}`, and takes it as the reference of `{code}`{flipped}.")
    ]


def _scale(case: Case, reading: Reading, code: str, main: FittedTerm | None) -> list[Finding]:
    if (
        reading.formula is None
        or not reading.formula.is_patsy
        or not re.fullmatch(r"(scale|standardize)\([^=,]*\)", code)
    ):
        return []
    n = len(reading.y) + len(reading.formula.dropped)
    slope = (
        ""
        if main is None or n < 2
        else number(case.statistics.estimate[main.columns[0]] * math.sqrt(n / (n - 1)), 7)
    )
    return [
        note(
            f"patsy's `{code}` divides by the standard deviation on n, and R's scale() by that on n - 1"
            + (f": R's coefficient is {slope}." if slope else ".")
        )
    ]


def _text_as_missing(formula: FittedFormula) -> list[Finding]:
    """patsy drops a row whose text Python can read as the number NaN."""
    notes = []
    for code in formula.levels if formula.dropped and formula.is_patsy else ():
        source = column_behind(code, formula, through_c=True)
        lost = np.asarray(source)[formula.dropped].tolist() if np.ndim(source) == 1 else []
        if texts := [text for text in lost if isinstance(text, str) and text.strip().lower() == "nan"]:
            notes.append(
                note(
                    f"patsy took the text {texts[0]!r} in `{code}` for a missing value, and dropped its "
                    f"{len(texts):,} rows. R keeps them as a level; to do so here, rename it."
                )
            )
    return notes


def _missing_as_false(formula: FittedFormula) -> list[Finding]:
    """A comparison with a missing value is False in Python and missing in R."""
    notes = []
    for code in formula.factors:
        tree = parse(code) if any(sign in code for sign in "<>=") else None
        comparisons = [node for node in ast.walk(tree) if isinstance(node, ast.Compare)] if tree else []
        names = {node.id for test in comparisons for node in ast.walk(test) if isinstance(node, ast.Name)}
        for name in sorted(names):
            values = formula.variable(name)
            if np.ndim(values) == 1 and (count := int(pd.isna(formula.used(values)).sum())):
                notes.append(
                    note(
                        f"`{code}` gives an answer for the {count:,} rows where `{name}` is missing. R drops "
                        "those rows; to do so here, drop them before fitting."
                    )
                )
    return notes
