"""Notes on errors and tests that are arithmetically right, and do not mean what a reader takes them to."""

import math

from lmcheck.claims.claim import TERM_TESTS
from lmcheck.claims.claimed import Case
from lmcheck.claims.term_tables import tests_of
from lmcheck.core.design import Codes, Floats
from lmcheck.core.findings import Finding
from lmcheck.core.text import counted, number, quoted
from lmcheck.manual.independence import FEW_CLUSTERS
from lmcheck.manual.sandwich import cluster_count
from lmcheck.manual.term_tests import containing_terms

_FEW_TREATED = 3


def weak_clusters(case: Case) -> list[Finding]:
    refit = case.claimed.shown or case.refit
    statistics = refit.statistics
    covariance, rows = statistics.covariance, statistics.rows
    if covariance.kind != "cluster" or rows is None or not case.claims_any(*TERM_TESTS):
        return []
    counts = [cluster_count(way, rows.weights) for way in covariance.groups]
    if min(counts) == statistics.n and not covariance.adjustment.observations:
        return _note(
            "Every cluster is a single row, as when clustered errors are asked for and no clusters are "
            "named. These errors are robust to heteroskedasticity only, and allow for no dependence between "
            "rows. Name the clusters, such as the entities of a panel."
        )
    way, count = covariance.groups[counts.index(min(counts))], min(counts)
    if count < FEW_CLUSTERS:
        return _note(
            f"There are only {count} clusters. With so few, cluster-robust errors tend to be too small, and "
            "their tests reject too often. Confirm them by a wild cluster bootstrap."
        )
    used = slice(None) if rows.weights is None else rows.weights > 0
    way = way[used]
    treated = {refit.names[j]: _clusters_treated(rows.X[used, j], way) for j in statistics.estimable}
    few = {name: each for name, each in treated.items() if 0 < each <= _FEW_TREATED}
    if not few or len(few) >= count - 1:  # those are the clusters' own dummies
        return []
    name = min(few, key=few.__getitem__)
    return _note(
        f"`{name}` has one value everywhere but in {counted(few[name], 'cluster')} of the {count:,}. With so "
        "few treated, its cluster-robust error tends to be far too small. Use randomisation inference."
    )


def _clusters_treated(values: Floats, way: Codes) -> int:
    """In how many clusters a column leaves its least value, or else its greatest, whichever is fewer.

    A sample of the rows is enough to show that they are more than a few.
    """
    for step in (len(values) // 1000 + 1, 1):
        some, clusters = values[::step], way[::step]
        count = min(cluster_count(clusters[some != end], None) for end in (some.min(), some.max()))
        if count > _FEW_TREATED:
            break
    return count


def coded_type_3(case: Case) -> list[Finding]:
    """car's ``Anova`` tests each term's coefficients as they are coded, and calls that Type III."""
    claimed_f = [c.recomputed for c in case.checks if c.statistic == "term_f" and c.status == "agrees"]
    if not claimed_f or case.statistics.aliased.any():
        return []
    contained = [term for term, above in containing_terms(case.refit.design).items() if above]
    coded = tests_of("coded", case.refit) if contained else {}
    for_coding = [
        term for term in contained if any(math.isclose(f, coded[term].f_statistic) for f in claimed_f)
    ]
    if not for_coding:
        return []
    usual = tests_of(3, case.refit)
    for tests in (usual, tests_of(1, case.refit), tests_of(2, case.refit)):
        for_coding = [t for t in for_coding if not math.isclose(tests[t].f_statistic, coded[t].f_statistic)]
    if not for_coding:
        return []
    term = for_coding[0]
    return _note(
        f"These Type III tests of {quoted(for_coding)} are of the model's own contrasts, which do not sum to "
        "zero. Under treatment coding a main effect is tested only at the reference level of what it "
        f"interacts with. With sum-to-zero contrasts, F for `{term}` is {number(usual[term].f_statistic)}, "
        f"not {number(coded[term].f_statistic)}. Fit with contr.sum, or use lmcheck.anova(model, type=3)."
    )


def _note(message: str) -> list[Finding]:
    return [Finding("misleading", "note", message)]
