"""Check claims against one another, where there are no data.

Each relation turns the ranges that some numbers allow into the range that they imply for another, which must
meet that number's own range. What is left of both goes on to the next. A number in no relation is unchecked.
"""

import math
from collections.abc import Sequence
from functools import lru_cache
from inspect import signature
from operator import add, mul, sub, truediv

import numpy as np

from lmcheck.claims.claimed import Claimed
from lmcheck.core.findings import Check, Finding, note
from lmcheck.manual import tails
from lmcheck.reconciler.analysis_relations import relate_tests
from lmcheck.reconciler.identities import IDENTITIES
from lmcheck.reconciler.ranges import UNDEFINED, Figure, Ledger, Range, exactly, image
from lmcheck.reconciler.sheet import ANY_DF, Sheet

DEFAULT_SLACK = 1e-10  # for the program's own arithmetic between these numbers, and its tails
_DESCRIBED = 5  # inconsistencies that get a finding each
_POSITIVE = Range(0.0, math.inf)


@np.errstate(all="ignore")
def relate(claimed: Claimed, rtol: float) -> tuple[list[Check], list[Finding]]:
    ledger = Ledger(rtol)
    sheet = _Relations(claimed, ledger)
    sheet.counts()
    sheet.identities()
    sizes = [sheet.term(sheet.rows[row]) for row in sheet.tested_rows]
    sheet.fit([size for size, row in zip(sizes, sheet.tested_rows, strict=True) if row in sheet.slopes])
    sheet.likelihood()
    sheet.shape()
    sheet.residuals()
    tests = [row for row in sheet.labelled.values() if "estimate" not in row]
    own_df = claimed.conventions.own_df
    relate_tests(tests, sheet.model, sheet.df_of_tests, ledger, classical=sheet.classical, own_df=own_df)
    for constant in (row for row in sheet.labelled.values() if "estimate" in row):
        sheet.term(constant)
    checks = [figure.outcome() for figure in sheet.figures]
    dropped = any(claim.name == "n_missing" for claim in claimed.claims)
    remark = note("The number of rows deleted for missingness takes the data to check, and is left out.")
    findings = _findings(sheet.figures, checks)
    return checks, [*findings, remark] if dropped else findings


def _findings(figures: Sequence[Figure], checks: Sequence[Check]) -> list[Finding]:
    wrong = [place for place, figure in enumerate(figures) if figure.fault]
    findings = [
        Finding("unexplained", "error", figures[place].fault, (place,)) for place in wrong[:_DESCRIBED]
    ]
    if findings:
        more = wrong[_DESCRIBED:]
        closing = f" {len(more):,} more numbers are inconsistent." if more else ""
        closing += " These cannot all come from one fit: compare the text with its source, or give the data."
        last = findings.pop()
        findings.append(Finding(last.code, last.severity, last.message + closing, (*last.explains, *more)))
    message = (
        "Without the data, a number is held only by its relations to the others, and one that has none is "
        "unchecked. Give the data to recompute them."
    )
    loose = tuple(place for place, check in enumerate(checks) if check.status == "unchecked")
    return [*findings, note(message, loose)] if checks else findings


def two_sided_p(size: Range, df: Range) -> Range:
    """The p of any t of this size. It is least for the largest t on the most df."""
    if df.low == df.high:
        most, least = tails.t_two_sided(np.array(size), df.low).tolist()
        return Range(least, most)
    return image(tails.t_two_sided, size, df)


@lru_cache(maxsize=64)
def critical_t(levels: Range, df: Range) -> Range:
    return image(lambda level, df: tails.t_quantile_upper((1 - level) / 2, df), levels, df)


def _explained(f: float, q: float, df: float) -> float:
    """The R² that gives this F."""
    return 1 / (1 + df / (q * max(f, 0.0)))


class _Relations(Sheet):
    def counts(self) -> None:
        model, rows = self.model, "the rows of the table"
        if self.whole:
            self.meet(model.get("aliased"), exactly(len(self.tested_rows) - self.rank), rows)
            self.meet(model.get("rank"), exactly(self.rank), rows)
            # Without a constant in name, some programs find one among the columns.
            implicit = (
                not self.intercept
                and self.claimed.conventions.centred is not False
                and not self.claimed.conventions.r_names
            )
            self.meet(model.get("df_model"), Range(len(self.slopes) - implicit, len(self.slopes)), rows)
        if (df := self.range("df_residual")) and self.whole:
            self.meet(
                model.get("n"),
                Range(df.low + self.rank, df.high + self.rank),
                "the df and the coefficients",
                self.using("df_residual"),
            )
        elif self.whole and not self.clustered and (df := self.range("df_inference", "t_df")):
            self.meet(
                model.get("n"),
                Range(df.low + self.rank, df.high + self.rank),
                "the df and the coefficients",
                self.using("df_inference", "t_df"),
            )
        if df := self.range("t_df", *() if self.clustered else ("df_residual",)):
            self.meet(
                model.get("df_inference"), df, "the df of the t tests", self.using("t_df", "df_residual")
            )
        listed, quartiles = self.lists["residuals"], self.lists["residual_quartiles"]
        if listed or quartiles or "rank" in model:  # R chooses by the df
            form = Range(1, 5) if listed else Range(6, math.inf) if quartiles else exactly(0)
            if self.claimed.conventions.r_names and not self.absorbed:
                self.meet(model.get("df_residual"), form, "the way that the residuals are shown")

    def identities(self) -> None:
        for name, basis, function in IDENTITIES:
            inputs = list(signature(function).parameters)
            if all(each in self.model for each in (name, *inputs)):
                implied = image(function, *map(self._possible, inputs))
                self.meet(self.model[name], implied, basis, self.using(*inputs))

    def _possible(self, name: str) -> Range:
        """A sum of squares that is printed as 0 is not below it."""
        low, high = self.model[name].range
        return Range(0.0 if name.endswith(("_ss", "_ms")) and low < 0 <= high else low, high)

    def shape(self) -> None:
        n, skew, kurtosis = given = self.using("n", "skew", "kurtosis")
        if n and skew and kurtosis:
            excess = Range(kurtosis.range.low - 3, kurtosis.range.high - 3)
            implied = image(lambda n, s, k: n / 6 * (s**2 + k**2 / 4), n.range, skew.range.size, excess.size)
            self.meet(self.model.get("jarque_bera"), implied, "the skew and the kurtosis", given)

    def term(self, cells: dict[str, Figure]) -> Range:
        """Check one row, and return the range of the size of its t."""
        df = cells["row_df"].range if "row_df" in cells else self.df_of_tests
        estimate, error, t = cells["estimate"], cells.get("std_error"), cells.get("t_value")
        implied = t.range if t else Range(-math.inf, math.inf)
        if error:
            undefined = math.isnan(estimate.range.low) or not df.high or self._is_withheld(error)
            if undefined or error.range.high < 0 or (math.isnan(error.range.low) and self.classical):
                self.meet(error, UNDEFINED if undefined else _POSITIVE, "its estimate and the df", [estimate])
            implied = image(truediv, estimate.range, Range(max(error.range.low, 0.0), error.range.high))
            if estimate.range.size.low == 0 >= error.range.low:  # both may be 0, so t may be anything
                both_are = estimate.range == error.range == exactly(0) or (t and math.isnan(t.value))
                implied = UNDEFINED if both_are else Range(-math.inf, math.inf)
            self.meet(t, implied, "its estimate and standard error", [estimate, error])
        elif t and not math.isnan(estimate.value):
            sign = Range(
                -math.inf if estimate.range.low <= 0 else 0.0, math.inf if estimate.range.high >= 0 else 0.0
            )
            if t.range.high < sign.low or t.range.low > sign.high:
                self.meet(t, sign, "the sign of its estimate")
        size, p = (t.range if t else implied).size, cells.get("p_value")
        chance = two_sided_p(size, df) if error or t else None
        if chance:
            self.meet(
                p, chance, "its t and the df", [*([t] if t else [estimate, error]), cells.get("row_df")]
            )
        stars = cells.get("stars")
        is_untested = stars and stars.range.high == 1 and error and error.value == 0  # as in a perfect fit
        if known := (p.range if p else None if is_untested else chance):
            self.meet(stars, known, "its t and p")
        self._limits(cells, df)
        self.meet(cells.get("parameter_df"), Range(float(estimate.range.size.low > 0), 1), "its estimate")
        if inflation := cells.get("variance_inflation"):
            self.meet(cells.get("tolerance"), image(np.reciprocal, inflation.range), "its VIF", [inflation])
        return size

    def _is_withheld(self, figure: Figure) -> bool:
        """Whether it is left out of a perfect fit, as Stata does."""
        residual = self.model.get("residual_ss")
        return math.isnan(figure.value) and residual is not None and residual.value == 0

    def _limits(self, cells: dict[str, Figure], df: Range) -> None:
        estimate, error = cells["estimate"], cells.get("std_error")
        low, high = cells.get("conf_low"), cells.get("conf_high")
        if error and (low or high):
            levels = self.claimed.conventions.levels
            critical = critical_t(Range(min(levels), max(levels)), df)
            reach = image(mul, critical, Range(max(error.range.low, 0.0), error.range.high))
            for limit, side in ((low, sub), (high, add)):
                self.meet(
                    limit,
                    image(side, estimate.range, reach),
                    "its estimate and standard error",
                    [estimate, error],
                )
        if low and high:
            self.meet(
                high,
                image(lambda centre, low: 2 * centre - low, estimate.range, low.range),
                "its estimate and its lower limit",
                [estimate, low],
            )

    def fit(self, tested: Sequence[Range]) -> None:
        """R², adjusted R², F and its p. ``tested`` are the sizes of the t values that F is about."""
        model, df = self.model, self.df
        q = self.range("df_model") or (exactly(len(self.slopes)) if self.whole and self.intercept else None)
        if self.whole and self.claimed.conventions.r_names:
            q = exactly(max(len(self.slopes), 1))
        if q is None or not q.high > 0:
            return
        counts = self.using("df_model", "df_residual", "df_inference")
        if f := model.get("f_statistic"):
            self._f(f, q, tested)
            denominator = self.range("df_inference") or (Range(1, df.high) if self.clustered else df)
            p = self._p_of_f(f, q, denominator)
            self.meet(model.get("f_p_value"), p, "F and its df", [f, *counts])
            self.meet(model.get("f_stars"), p, "F and its df")
        if f and self.classical and self.absorbed and (own := self.range("df_inference")):
            implied = image(_explained, f.range, q, own)
            self.meet(model.get("within_r_squared"), implied, "F and its df", [f, *counts])
        if (r_squared := model.get("r_squared")) is None or self.absorbed:
            return
        if f and math.isnan(r_squared.value) and math.isnan(f.value):  # the response does not vary
            self.meet(r_squared, UNDEFINED, "F")
        elif not df.high:
            self.meet(r_squared, exactly(1.0), "the df")
        elif f and self._is_withheld(f):
            self.meet(r_squared, exactly(1.0), "the residual sum of squares")
        elif f and self.classical:
            implied = image(_explained, f.range, q, df)
            self.meet(r_squared, implied, "F and its df", [f, *counts])
        if (n := self.range("n")) and "df_residual" in model and df.high and not self.whole:
            # Effects that the table does not show take up df too. Without a constant, the total has one more.
            total = Range(n.low - 1, n.high - self.intercept)
            adjusted = image(lambda r, total, df: 1 - (1 - r) * total / df, r_squared.range, total, df)
            self.meet(
                model.get("adj_r_squared"), adjusted, "R², n and the df", [r_squared, *counts, model["n"]]
            )
        elif df != ANY_DF:
            adjusted = (
                image(lambda r, q, df: r - (1 - r) * q / df, r_squared.range, q, df) if df.high else UNDEFINED
            )
            self.meet(model.get("adj_r_squared"), adjusted, "R², F and the df", [r_squared, *counts])

    def _p_of_f(self, f: Figure, q: Range, df: Range) -> Range:
        """A robust covariance may be singular, and statsmodels then tests only as many slopes as its rank."""

        def on(q: Range) -> Range:
            return image(lambda f, q, df: tails.f_upper(max(f, 0.0), q, df), f.range, q, df)

        usual, printed = on(q), self.model.get("f_p_value")
        if self.classical or printed is None or "df_inference" in self.model or usual.meets(printed.range):
            return usual
        fewer = (on(exactly(rank)) for rank in reversed(range(1, min(int(q.low), len(self.slopes)))))
        return next((each for each in fewer if each.meets(printed.range)), usual)

    def _f(self, f: Figure, q: Range, tested: Sequence[Range]) -> None:
        if self._is_withheld(f):
            self.meet(f, UNDEFINED, "the residual sum of squares")
            return
        sigma, tested = self.model.get("sigma"), [size for size in tested if not math.isnan(size.low)]
        if not self.df.high:
            self.meet(f, UNDEFINED, "the df")
        elif (
            tested
            and self.whole
            and q.low == len(self.slopes)
            and (q.low == 1 or self.classical)
            and (sigma is None or sigma.value)
        ):
            # Testing all the coefficients explains no less than testing any one.
            square = image(np.square, max(tested))
            self.meet(f, square if q.low == 1 else Range(square.low / q.low, math.inf), "the t values")
        if self.classical and (top := self.range("model_ms")) and (bottom := self.range("residual_ms")):
            self.meet(f, image(np.divide, top, Range(max(bottom.low, 0.0), bottom.high)), "the mean squares")

    def likelihood(self) -> None:
        """Programs differ on whether the error variance counts as a parameter."""
        if not (self.whole and (likelihood := self.range("log_likelihood"))):
            return
        counted, n = Range(self.rank, self.rank + 1), self.range("n")
        using = self.using("log_likelihood")
        self.meet(
            self.model.get("aic"),
            image(lambda ll, k: 2 * k - 2 * ll, likelihood, counted),
            "the log-likelihood",
            using,
        )
        if n:
            implied = image(lambda ll, k, n: np.log(n) * k - 2 * ll, likelihood, counted, n)
            self.meet(self.model.get("bic"), implied, "the log-likelihood", using)

    def residuals(self) -> None:
        """The residual standard error against the residuals, and those against one another."""
        sigma, df, told = self.model.get("sigma"), self.df, self.claimed.specification
        listed, quartiles = self.lists["residuals"], self.lists["residual_quartiles"]
        if not df.high:
            self.meet(sigma, UNDEFINED, "the df")
            return
        n, ranges = df.high + self.rank, [each.range for each in listed or quartiles]
        sizes = [each.size for each in ranges]
        for k, quartile in enumerate(quartiles):
            # With an intercept, the residuals lie on both sides of 0.
            least = 0.0 if self.intercept and k == 4 else -math.inf
            most = 0.0 if self.intercept and k == 0 else math.inf
            low = max([least, *(each.low for each in ranges[:k])])
            high = min([most, *(each.high for each in ranges[k + 1 :])])
            self.meet(quartile, Range(low, high), "the order of the quartiles")
        if listed:
            length = Range(*(math.hypot(*ends) for ends in zip(*sizes, strict=True)))
            rows = Range(n, math.inf if told.weighted else n)  # rows of weight 0 are listed too
            if math.isfinite(n):
                self.meet(self.model.get("rows"), rows, "the df and the coefficients")
        elif quartiles:
            largest = max(sizes[0].high, sizes[-1].high)
            length = Range(
                math.hypot(sizes[0].low, sizes[-1].low), largest * math.sqrt(n) if self.whole else math.inf
            )
        if ranges:
            self.meet(
                sigma,
                image(lambda length, df: length / np.sqrt(df), length, df),
                "the residuals and the df",
                listed,
            )
        if (
            sigma
            and self.whole
            and self.rank == self.intercept == 1
            and self.classical
            and told.formula
            and not (told.weighted or told.weights)
        ):
            error = image(lambda sigma, df: sigma / np.sqrt(df + 1), sigma.range, df)
            self.meet(
                self.rows[self.tested_rows[0]].get("std_error"),
                error,
                "the residual standard error and the df",
                [sigma],
            )
