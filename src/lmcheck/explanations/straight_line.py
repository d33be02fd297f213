"""One predictor, worked as a first course does: from the means and the sums of squares, with no matrix."""

from dataclasses import dataclass

from lmcheck.explanations.steps import by_hand, step
from lmcheck.explanations.subject import Steps, Subject
from lmcheck.writing.numerals import numeral
from lmcheck.writing.prose import maths


@dataclass(frozen=True)
class StraightLine:
    subject: Subject
    slope: int  # its column
    intercept: int | None
    total_weight: float
    x_mean: float  # or 0, with no intercept, as the line then passes through the origin
    y_mean: float

    @classmethod
    def of(cls, subject: Subject) -> "StraightLine | None":
        """None unless the model has one slope, a plain intercept or none, and the usual errors."""
        statistics, intercept = subject.statistics, subject.statistics.intercept_column
        slopes = [j for j in range(len(subject.design.columns)) if j != intercept]
        usual = not (subject.absorbed or subject.robust) and statistics.df_counted == statistics.df_residual
        if not usual or len(slopes) != 1 or statistics.aliased.any():
            return None
        if intercept is None:
            return None if statistics.intercept else cls(subject, slopes[0], None, 0.0, 0.0, 0.0)
        if subject.design.matrix[0, intercept] != 1:
            return None
        products, totals, _ = statistics.normal_equations()
        weight = products.item(intercept, intercept)
        x_mean, y_mean = products.item(intercept, slopes[0]) / weight, totals.item(intercept) / weight
        return cls(subject, slopes[0], intercept, weight, x_mean, y_mean)

    @property
    def _sxx(self) -> tuple[str, float]:
        return "S_{xx}", self.subject.statistics.column_ss.item(self.slope)

    @property
    def _count(self) -> tuple[str, float]:
        """What a mean is divided by."""
        return ("W", self.total_weight) if self.subject.weighted else ("n", self.subject.statistics.n)

    def _estimate(self, column: int) -> tuple[str, float]:
        return self.subject.symbol("estimate", column).latex, self.subject.statistics.estimate.item(column)

    def notation(self) -> str:
        subject = self.subject
        weights = f" Each has a weight {maths('w_i')}." if subject.weighted else ""
        return (
            f"{maths('y')} is the response, {subject.response}, and {maths('x')} is the predictor, "
            f"{subject.name(self.slope)}. There are {subject.stated('n')} rows {maths('i')}.{weights}"
        )

    def estimates(self) -> Steps:
        subject, w = self.subject, self.subject.w
        symbol, slope = self._estimate(self.slope)
        sxy = "S_{xy}", slope * self._sxx[1]  # which keeps the digits that a sum in doubles would lose
        steps: Steps = []
        x, y, lead = "x_i", "y_i", "The line passes through the origin. Add up the squares and the products:"
        if self.intercept is not None:
            x, y = r"(x_i - \bar x)", r"(y_i - \bar y)"
            lead = "Add up the squares and the products of the deviations from them:"
            steps += self._means()
        steps += [
            step(lead, self._sxx[0], rf"\sum {w}{x}^2", numeral(self._sxx[1])),
            step("", sxy[0], rf"\sum {w}{x}{y}", numeral(sxy[1])),
            by_hand("The slope is their ratio:", symbol, "sxy / sxx", slope, sxy=sxy, sxx=self._sxx),
        ]
        if self.intercept in subject.columns:
            left, value = self._estimate(self.intercept)
            lead = "The line passes through the means, which gives the intercept:"
            given = {"y": (r"\bar y", self.y_mean), "b": (symbol, slope), "x": (r"\bar x", self.x_mean)}
            steps.append(by_hand(lead, left, "y - b * x", value, **given))
        return steps

    def _means(self) -> Steps:
        w, count, lead = self.subject.w, self._count[0], "Start from the means:"
        steps: Steps = []
        if self.subject.weighted:
            steps.append(
                step("Start from the weighted means:", count, r"\sum w_i", numeral(self.total_weight))
            )
            lead = ""
        return [
            *steps,
            step(lead, r"\bar x", rf"\frac{{\sum {w}x_i}}{{{count}}}", numeral(self.x_mean)),
            step("", r"\bar y", rf"\frac{{\sum {w}y_i}}{{{count}}}", numeral(self.y_mean)),
        ]

    def fitted(self, row: int, lead: str) -> Steps:
        given = {
            "b": self._estimate(self.slope),
            "x": ("x_i", self.subject.design.matrix.item(row, self.slope)),
        }
        if self.intercept is not None:
            given["a"] = self._estimate(self.intercept)
        expression = "a + b * x" if "a" in given else "b * x"
        return [by_hand(lead, r"\hat y_i", expression, self.subject.statistics.fitted.item(row), **given)]

    def std_errors(self) -> Steps:
        subject, statistics = self.subject, self.subject.statistics
        given = {"sigma": (subject.symbol("sigma").latex, statistics.sigma), "sxx": self._sxx}
        steps: Steps = []
        if self.slope in subject.columns:
            lead = f"The slope is better known the less the rows scatter, and the more {maths('x')} varies:"
            left, value = subject.symbol("std_error", self.slope).latex, statistics.std_error.item(self.slope)
            steps.append(by_hand(lead, left, "sigma / sqrt(sxx)", value, **given))
        if (j := self.intercept) in subject.columns:
            lead = "The intercept has the error of the mean, and that of the slope carried back to 0:"
            left, value = subject.symbol("std_error", j).latex, statistics.std_error.item(j)
            given |= {"n": self._count, "x": (r"\bar x", self.x_mean)}
            steps.append(by_hand(lead, left, "sigma * sqrt(1 / n + x**2 / sxx)", value, **given))
        return steps
