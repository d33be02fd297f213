"""How far R² falls when each term is left out."""

import numpy as np

from lmcheck.core.text import listing
from lmcheck.explanations.arithmetic import Calculation, shown
from lmcheck.explanations.formulas import Formula
from lmcheck.explanations.steps import step, working
from lmcheck.explanations.subject import MOST_WORKED, Outline, Steps, Subject
from lmcheck.manual.omission import omission
from lmcheck.manual.term_tests import containing_terms
from lmcheck.writing.blocks import table
from lmcheck.writing.numerals import brief, digits_short_of_one, numeral
from lmcheck.writing.prose import Math, maths, name

_TITLE = "R² without each term"
_WHAT = "How far R² falls when one term's columns are left out and the rest are refitted to the same rows."
_NO_TOTAL = "The total sum of squares is 0, or beyond the range of a double."
_FALL, _RISE = r"\Delta{R}^2", r"\Delta\mathrm{RSS}"
_SINGLE = r"\hat\beta_j^2 / C_{jj}"


def chosen_terms(subject: Subject) -> dict[str, list[int]]:
    """The terms that have a chosen column, each with all its columns."""
    chosen = set(subject.chosen)
    return {term: columns for term, columns in subject.design.terms.items() if not chosen.isdisjoint(columns)}


def columns_above(subject: Subject) -> dict[str, list[int]]:
    """For each term, the columns of the interactions that contain it."""
    columns = subject.design.terms
    return {
        term: [j for t in above for j in columns[t]]
        for term, above in containing_terms(subject.design).items()
    }


def r_squared_drop(subject: Subject) -> Outline:
    statistics, terms = subject.statistics, chosen_terms(subject)
    if not (terms and 0 < statistics.total_ss < np.inf):
        reason = _NO_TOTAL if terms else "The intercept stays in: R² is measured against it."
        return Outline(_TITLE, _WHAT, [], "None.", None, [reason])
    above = {term: tuple(columns) for term, columns in columns_above(subject).items() if term in terms}
    models = {key: statistics.without(key) if key else statistics for key in set(above.values())}
    omissions = {term: omission(models[above[term]], columns) for term, columns in terms.items()}
    formula = Formula.of("extra / total")
    cases = [
        Calculation({"extra": o.extra_ss, "total": statistics.total_ss}, o.r_squared_drop)
        for o in omissions.values()
    ]
    lines = dict(zip(terms, shown(formula, cases), strict=True))
    largest = max(omissions, key=lambda term: omissions[term].r_squared_drop)
    lead = (
        f"Without the term, the residual sum of squares rises by {maths(_RISE)}. For a single column that no "
        f"other can stand in for, the rise is {maths(_SINGLE)}, with no need to refit. R² falls by:"
    )
    steps: Steps = [step(lead, _FALL, rf"\frac{{{_RISE}}}{{\mathrm{{TSS}}}}")]
    for term in terms if len(terms) <= MOST_WORKED else [largest]:
        steps.append(working(name(term), [Math.of(_FALL)], formula, lines[term]))
    rows = (
        [
            name(term),
            str(one.df),
            str(lines[term].inputs["extra"]),
            str(numeral(one.r_squared_without, digits_short_of_one(one.r_squared_without))),
            str(lines[term].result),
        ]
        for term, one in omissions.items()
    )
    header = ["Left out", "df", maths(_RISE), "R² without it", maths(_FALL)]
    steps.append(table(f"The full model has {subject.stated('r_squared')}:", header, rows))
    without = omissions[largest].r_squared_without
    result = (
        f"Without {name(largest)}, R² falls by {lines[largest].result} to "
        f"{numeral(without, digits_short_of_one(without))}{', the largest fall' if len(terms) > 1 else ''}."
    )
    drops = np.array([one.r_squared_drop for one in omissions.values()])
    reading = [
        "Each fall is what a term adds once all the others are in. It is not the term's share of R², nor its "
        "importance: two predictors that carry the same information can each be left out at little cost, "
        "though not both."
    ]
    if 1 < len(terms) == len(subject.design.terms):
        reading[0] += (
            f" So the falls need not add up to R²: here they come to {brief(drops.sum())}, against "
            f"{brief(statistics.r_squared)}."
        )
    if inside := [name(term) for term in terms if above[term]]:
        reading.append(
            f"For {listing(inside, MOST_WORKED)}, the interactions that contain the term are left out "
            "first, and the fall is from that smaller model's R², as in a Type II test. Were they left in, "
            "it would depend on how the factors are coded."
        )
    if idle := [name(term) for term, one in omissions.items() if not one.df]:
        reading.append(
            f"Nothing is lost without {listing(idle, MOST_WORKED, 'or')}, because other columns reproduce it."
        )
    return Outline(_TITLE, _WHAT, steps, result, drops.item() if len(drops) == 1 else drops, reading)
