"""From a table of term tests, whichever program made it, to claims."""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache, partial
from typing import Literal

from lmcheck.claims.claim import Claim, Stated
from lmcheck.claims.claimed import Case
from lmcheck.claims.refit import Refit
from lmcheck.claims.term_names import interacting
from lmcheck.core.design import INTERCEPT, Design, variables_of
from lmcheck.core.text import plain
from lmcheck.manual import FTest
from lmcheck.manual.hypothesis import coefficients_test
from lmcheck.manual.term_tests import term_tests

Kind = Literal[1, 2, 3, "coded"]  # the last tests each term's coefficients as the model happens to code them
Tests = Mapping[str, FTest]  # by term, and RESIDUAL

RESIDUAL = "(Residual)"
# By FTest's fields: the statistic whose tolerance applies, and the check's name for a term and the residual.
CELLS = {
    "df": ("df_model", "term_df", "df_residual"),
    "sum_of_squares": ("model_ss", "term_ss", "residual_ss"),
    "mean_square": ("model_ss", "term_ms", "residual_ms"),
    "f_statistic": ("f_statistic", "term_f", None),
    "p_value": ("f_p_value", "term_p", None),
}
_ROWS = {"intercept": INTERCEPT, "(intercept)": INTERCEPT} | dict.fromkeys(
    ("residual", "residuals", "error"), RESIDUAL
)


def term_claims(
    kind: Kind | Callable[[Refit], Tests],
    labels: Sequence[str],
    columns: Mapping[str, Sequence[float | None]],
    stated: Mapping[str, Sequence[Stated | None]] | None = None,
) -> list[Claim]:
    """A claim for each cell. ``columns`` are named as in ``CELLS``, with None for an empty cell.

    ``kind`` is the type of the tests, or else gives them. A row that names no term of the model is unchecked.
    """
    tests = lru_cache(maxsize=4)(kind if callable(kind) else partial(tests_of, kind))
    terms = lru_cache(maxsize=4)(lambda refit: terms_named(labels, refit.design))

    def definition(row: int, field: str, refit: Refit) -> float | None:
        test = tests(refit).get(terms(refit)[row])
        return None if test is None else float(getattr(test, field))

    claims = []
    for row, label in enumerate(labels):
        is_residual = row == len(labels) - 1 and _ROWS.get(label.casefold()) == RESIDUAL
        for field, (statistic, of_term, of_residual) in CELLS.items():
            if field not in columns or (value := columns[field][row]) is None:
                continue
            written = stated[field][row] if stated else None
            claim = Claim(
                statistic, [value], written and [written], definition=partial(definition, row, field)
            )
            whole = is_residual and of_residual
            claims.append(
                claim._replace(statistic=whole) if whole else claim._replace(labels=[label], name=of_term)
            )
    return claims


def tests_of(kind: Kind, refit: Refit) -> dict[str, FTest]:
    """In Type III the intercept is that of the model's own coding, as every program but lmcheck has it."""
    design, statistics = refit.design, refit.statistics
    constant = [j for j, column in enumerate(design.columns) if not column.parts]
    coded = {INTERCEPT: constant} | (design.terms if kind == "coded" else {})
    tests = {} if kind == "coded" else term_tests(design, statistics, kind)
    if kind in (3, "coded"):
        tests |= {term: coefficients_test(statistics, columns) for term, columns in coded.items() if columns}
    residual = FTest(
        statistics.df_residual, statistics.residual_ss, statistics.residual_ms, math.nan, math.nan
    )
    return tests | {RESIDUAL: residual}


def terms_named(labels: Sequence[str], design: Design) -> list[str]:
    """The term that each label means: by its own text, or by the data's columns that it is made from."""
    own = {plain(term): term for term in design.terms}
    loose: dict[frozenset[str], list[str]] = {}
    for term, columns in design.terms.items():
        variables = variables_of(design.columns[j] for j in columns)
        names = (v.sources[0] if v.levels and len(v.sources) == 1 else v.label for v in variables.values())
        for key in {_pieces(term), frozenset(map(_folded, names))}:
            loose.setdefault(key, []).append(term)
    found = []
    for row, label in enumerate(labels):
        special, alike = _ROWS.get(label.casefold(), ""), loose.get(_pieces(label), [])
        term = own.get(plain(label)) or (alike[0] if len(alike) == 1 else special)
        found.append(RESIDUAL if special == RESIDUAL and row == len(labels) - 1 else term)
    return found


def _pieces(label: str) -> frozenset[str]:
    return frozenset(map(_folded, interacting(label)))


def _folded(name: str) -> str:
    return "".join(name.split()).strip("`").casefold()


def coding_message(case: Case, explained: Sequence[int]) -> str:
    return (
        "These Type III tests are those of the model's own contrasts, which do not sum to zero. Under "
        "treatment coding a main effect is then tested only at the reference level of what it interacts "
        f"with. {correction(case, explained)}Use lmcheck.anova(model, type=3), which does not depend on "
        "the coding."
    )


def correction(case: Case, among: Sequence[int]) -> str:
    return case.correction(among, prefer=("term_p", "term_f", "term_ss"))
