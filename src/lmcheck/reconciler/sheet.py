"""One model's claimed numbers by name, with what they tell of its size and its degrees of freedom."""

import math
from collections import defaultdict

from lmcheck.claims.claim import numbers_of
from lmcheck.claims.claimed import Claimed
from lmcheck.claims.term_names import is_intercept
from lmcheck.manual import CATALOGUE
from lmcheck.reconciler.ranges import Figure, Ledger, Range, exactly

ANY_DF = Range(1, math.inf)


class Sheet:
    def __init__(self, claimed: Claimed, ledger: Ledger) -> None:
        self.claimed, self.meet = claimed, ledger.meet
        self.figures: list[Figure] = []
        self.model: dict[str, Figure] = {}
        self.rows: dict[int, dict[str, Figure]] = defaultdict(dict)
        self.labelled: dict[str, dict[str, Figure]] = defaultdict(dict)  # whole terms, or models
        self.lists: dict[str, list[Figure]] = defaultdict(list)
        for claim in claimed.claims:
            name, rows, terms = claim.name or claim.statistic, claimed.rows_of(claim), claimed.terms_of(claim)
            if name == "n_missing":  # a fact about rows that are no part of the fit
                continue
            for place, (value, stated) in enumerate(numbers_of(claim)):
                if rows is not None and rows[place] in claimed.conventions.placeholders:
                    continue
                whole = CATALOGUE[claim.statistic].kind == "count"
                figure = Figure(
                    name, terms[place] if terms else None, value, stated, whole, Range(*stated[1:])
                )
                self.figures.append(figure)
                if rows is None and terms:
                    self.lists[name].append(figure)
                    if name not in ("residuals", "residual_quartiles"):
                        self.labelled[terms[place]].setdefault(name, figure)
                elif (
                    first := (self.model if rows is None else self.rows[rows[place]]).setdefault(name, figure)
                ) is not figure:
                    self.meet(figure, first.range, "the same number elsewhere", [first])

        covariances, told = claimed.conventions.covariances, claimed.specification
        self.classical = bool(covariances) and not any(each.robust for each in covariances)
        self.clustered = not covariances or any(each.kind == "cluster" or each.df for each in covariances)
        self.tested_rows = [row for row, cells in self.rows.items() if "estimate" in cells]
        estimated = [row for row in self.tested_rows if not math.isnan(self.rows[row]["estimate"].value)]
        self.slopes = [row for row in estimated if not is_intercept(claimed.terms[row])]
        self.absorbed = bool(told.absorbed)
        # Whether the rows are all of the model's parameters.
        self.whole = (
            claimed.conventions.complete
            and not self.absorbed
            and (
                bool(self.rows)
                or ("sigma" in self.model and not self.lists.keys() - {"residuals", "residual_quartiles"})
            )
        )
        self.rank, self.intercept = len(estimated), len(self.slopes) < len(estimated)

    def range(self, *names: str) -> Range | None:
        return next((self.model[name].range for name in names if name in self.model), None)

    def using(self, *names: str) -> list[Figure | None]:
        return [self.model.get(name) for name in names]

    @property
    def df(self) -> Range:
        """The residual df, as nearly as they are known."""
        if found := self.range("df_residual", *() if self.clustered else ("df_inference", "t_df")):
            return found
        if (n := self.range("n")) is None:
            return ANY_DF
        return Range(n.low - self.rank if self.whole else 1, n.high - self.rank)

    @property
    def df_of_tests(self) -> Range:
        covariances = self.claimed.conventions.covariances
        if covariances and not any(each.use_t for each in covariances):
            return exactly(math.inf)
        df = self.range("t_df") or (Range(1, self.df.high) if self.clustered and covariances else self.df)
        known = covariances or "t_df" in self.model
        return (
            df
            if known and all(each.use_t for each in covariances)
            else Range(df.low if known else 1, math.inf)
        )
