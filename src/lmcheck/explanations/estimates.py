"""The estimates, and the columns that have none."""

from dataclasses import replace

from lmcheck.core.text import counted
from lmcheck.explanations.arithmetic import Calculation, shown
from lmcheck.explanations.effects import Effects
from lmcheck.explanations.formulas import Formula
from lmcheck.explanations.steps import matrix, step, working
from lmcheck.explanations.straight_line import StraightLine
from lmcheck.explanations.subject import MOST_MATRIX, MOST_WORKED, Outline, Steps, Subject
from lmcheck.writing.blocks import table
from lmcheck.writing.numerals import brief, numeral
from lmcheck.writing.prose import Math, maths

_MOST_PRODUCTS = 12

_ALIASED = (
    "An aliased column has no estimate, standard error or test, and uses no degree of freedom. NA does not "
    "say that it is unrelated to the response: in another order of terms, another column would be NA."
)


def estimate(subject: Subject) -> Outline:
    line = StraightLine.of(subject)
    return Outline(
        "Estimates",
        f"The coefficients that bring the model closest to {subject.response}: no others give a smaller "
        f"{'weighted sum' if subject.weighted else 'sum'} of squared residuals.",
        line.estimates() if line else _normal_equations(subject),
        subject.listed("estimate"),
        subject.picked("estimate"),
        _reading(subject),
    )


def _normal_equations(subject: Subject) -> Steps:
    statistics, xtx = subject.statistics, subject.xtx
    xty, width = xtx[:-1] + "y", len(statistics.estimable)
    squares = "weighted sum" if subject.weighted else "sum"
    lead = (
        f"The {squares} of squared residuals is least where its derivative in every coefficient is 0. "
        "That gives one equation for each coefficient, the normal equations:"
    )
    steps: Steps = [
        step(lead, rf"{xtx}\,\hat\beta", xty),
        step(f"With {maths(f'C = ({xtx})^{{-1}}')}, their solution is:", r"\hat\beta", rf"C\,{xty}"),
    ]
    if width <= MOST_MATRIX:
        steps += _by_matrices(subject, xty)
    else:
        lead = f"The matrices have {width:,} columns, too many to show. Solving gives:"
        rows = (
            [subject.name(j), str(subject.number(j)), str(numeral(statistics.estimate[j]))]
            for j in subject.columns
        )
        steps.append(table(lead, ["Term", maths("j"), str(subject.symbol("estimate"))], rows))
        if width <= _MOST_PRODUCTS:
            lead = (
                f"For example, the row of {maths('C')} for {subject.name(subject.example)} times "
                f"{maths(xty)} is:"
            )
            steps += _products(subject, {subject.example: lead})
    return steps


def _by_matrices(subject: Subject, xty: str) -> Steps:
    statistics = subject.statistics
    kept = statistics.estimable
    products, totals, inverse = statistics.normal_equations()
    entry = (
        "Each entry is a sum over the rows of the product of two "
        f"columns{' and the weight' if subject.weighted else ''}"
    )
    steps: Steps = [
        step(f"{entry}. The columns are {subject.names(kept)}:", subject.xtx, matrix(products)),
        step("", xty, matrix(totals)),
        step(
            f"Invert the first. Each estimate is then a row of {maths('C')} times {maths(xty)}:",
            "C",
            matrix(inverse),
        ),
    ]
    return steps + _products(subject, {j: subject.name(j) for j in subject.columns})


def _products(subject: Subject, leads: dict[int, str]) -> Steps:
    """A row of the inverse times X'y, for each of these columns."""
    statistics = subject.statistics
    kept = statistics.estimable
    _, totals, inverse = statistics.normal_equations()
    formula = Formula.of(" + ".join(f"c{k} * b{k}" for k in range(len(kept))))
    right = {f"b{k}": total for k, total in enumerate(totals.tolist())}
    cases = [
        Calculation(
            right | {f"c{k}": c for k, c in enumerate(inverse[kept.index(j)].tolist())},
            statistics.estimate[j],
        )
        for j in leads
    ]
    return [
        working(lead, [subject.symbol("estimate", j)], formula, numbers)
        for (j, lead), numbers in zip(leads.items(), shown(formula, cases), strict=True)
    ]


def _reading(subject: Subject) -> list[str]:
    effects = Effects(subject.design, subject.statistics)
    columns = subject.columns if len(subject.columns) <= MOST_WORKED else [subject.example]
    reading = [
        f"{subject.name(j)}: {effects.of(j).sentence(subject.statistics.estimate[j])}." for j in columns
    ]
    fixed = ""
    if effects.adjusted:
        fixed = "Each comparison holds the other predictors fixed, so it depends on which are in the model. "
    if any(subject.design.columns[j].parts for j in columns):
        reading.append(
            f"{fixed}The estimates describe associations in these data. Whether changing "
            "a predictor would change the response depends on how the data arose, which the fit cannot tell."
        )
    if left_out := [j for j in subject.chosen if subject.statistics.aliased[j]]:
        reading.append(
            f"R shows NA for {counted(len(left_out), 'aliased column')}, {subject.names(left_out)}. "
            "An aliased column is a combination of earlier ones, so the normal equations have many solutions "
            "with it. It is left out, and the columns that make it up carry its part too."
        )
    if subject.absorbed:
        reading.append(f"They rest only on what varies within the levels of {subject.absorbed}.")
    return reading


def aliased(subject: Subject) -> Outline:
    """Why the chosen columns have no estimate."""
    statistics = subject.statistics
    columns = [j for j in subject.chosen if statistics.aliased[j]]
    steps: Steps = []
    for j in columns[:MOST_WORKED]:
        made = statistics.dependency(j).coefficients
        terms = [
            (numeral(abs(c)), Math.of(f"x_{{{subject.number(k)}}}"), "-" if c < 0 else "+")
            for k, c in made.items()
        ]
        pieces = [
            Math(f"{sign} {c.text} × {x.text}", rf"{sign} {c.latex}\,{x.latex}") for c, x, sign in terms
        ]
        first = Math(*(side.removeprefix("+ ") for side in pieces[0])) if pieces else Math.of("0")
        cause = f"a combination of {subject.names(made)}" if made else "0 in every row of the fit"
        if subject.absorbed:
            cause = f"{cause}, once the effects of {subject.absorbed} are fitted"
        equation = step(f"{subject.name(j)} is {cause}:", f"x_{{{subject.number(j)}}}", first)
        steps.append(replace(equation, pieces=(*equation.pieces, *pieces[1:])))
    return Outline(
        "Aliased columns",
        "A column is aliased when the columns before it reproduce it, leaving less than "
        f"{brief(statistics.tol)} of its length. The data cannot tell its coefficient from theirs.",
        steps,
        f"NA for {subject.names(columns)}" if columns else "No column is aliased.",
        statistics.aliased[list(subject.chosen)],
        [_ALIASED] if columns else [],
    )
