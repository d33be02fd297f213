"""Plain NumPy and SciPy that reproduces each statistic. No name from the data is ever written into it."""

import ast
import json
import re
import textwrap
from functools import cached_property, lru_cache

import numpy as np

from lmcheck.core.design import USUAL
from lmcheck.core.r_constants import STARS
from lmcheck.explanations.formulas import Formula
from lmcheck.explanations.leaving_out import chosen_terms, columns_above
from lmcheck.explanations.robust_code import robust_lines
from lmcheck.explanations.straight_line import StraightLine
from lmcheck.explanations.subject import Subject
from lmcheck.manual import CATALOGUE

_ILL_CONDITIONED = 1e6  # a variance inflation at which the normal equations lose too many digits
_MOST_NUMBERS = 400
_FUNCTIONS = {"sqrt": "np.sqrt", "log": "np.log", "exp": "np.exp", "pi": "np.pi", "f_upper": "stats.f.sf"}
_WORD = re.compile(r"(?<![\w.])[A-Za-z_]\w*")
_STARS = (
    f"codes = np.array({json.dumps([*(code for _, code in STARS), ''])})\n"
    f"stars = codes[np.searchsorted({[limit for limit, _ in STARS]}, p_value)]"
)
_LOG_TAIL = """\
def log_tail(law, start):  # the area beyond the start, added up in logarithms
    beyond = start * np.exp(np.arange(-40, 40, 0.1))
    return np.logaddexp.reduce(law.logpdf(start + beyond) + np.log(0.1 * beyond))"""


@lru_cache(maxsize=64)
def _from_catalogue(formula: Formula, normal: bool, df: str) -> str:
    expression = ast.unparse(formula.tree)
    law = "stats.norm" if normal else "stats.t"
    if normal and re.search(r"\bt_(quantile_)?upper", expression):
        expression = expression.replace(", df_inference", "")
    spelled = _FUNCTIONS | {"t_upper": f"{law}.sf", "t_quantile_upper": f"{law}.isf", "df_inference": df}
    return _WORD.sub(lambda word: spelled.get(word[0], word[0]), expression)


class Script:
    """Hands out the lines for each statistic, leaving out those that it has handed out before."""

    def __init__(self, subject: Subject, *, maker: str | None) -> None:
        """``maker`` is the library whose fit this is, unless it is that of ``lm``."""
        self.subject, self.statistics, self.borrowed = subject, subject.statistics, maker is not None
        covariance = self.statistics.covariance
        usual = covariance.adjustment == USUAL and covariance.df is None and not subject.absorbed
        self.writable = usual and maker in (None, "statsmodels")  # else there is no code at all
        self.X, self.y = ("Xw", "yw") if subject.weighted else ("X", "y")
        self.used = "[w > 0]" if self.statistics.n < len(subject.design.response) else ""
        self.df = (
            "df_residual" if self.statistics.df_inference == self.statistics.df_residual else "df_inference"
        )
        self.defined: set[str] = set()
        self._definitions: dict[str, str | None] = {}

    @property
    def setup(self) -> str:
        if not self.writable:
            return ""
        design = self.subject.design
        lines = ["import numpy as np", "from scipy import stats", ""]
        if self.borrowed:
            lines.append("X, y = np.asarray(fit.model.exog, float), np.asarray(fit.model.endog, float)")
        else:
            lines.append(
                "X, y = fit.design.matrix, fit.design.response"
                + (" - fit.design.offset" if design.offset is not None else "")
            )
        if self.subject.weighted:
            lines.append(f"w = fit.{'model' if self.borrowed else 'design'}.weights")
        if aliased := self.statistics.aliased.nonzero()[0].tolist():
            lines.append(
                wrapped(f"X_all, X = X, np.delete(X, {aliased}, axis=1)") + "  # without the aliased columns"
            )
        if self.subject.weighted:
            lines.append("Xw, yw = X * np.sqrt(w)[:, None], y * np.sqrt(w)  # to be fitted without weights")
        return "\n".join(lines)

    def lines(self, statistic: str, value: object, *, per_term: bool) -> str:
        """Code that ends by printing the statistic: of the chosen columns, if it is ``per_term``."""
        numbers = np.asarray(np.nan if value is None else value)
        undefined = numbers.dtype.kind == "f" and not np.isfinite(numbers).any()
        if undefined or not self.writable or self._definition(statistic) is None:
            return ""
        self.defined.discard(statistic)
        lines = [*self._needs(statistic), f"print({statistic}{self._selection if per_term else ''})"]
        logarithm = {"p_value": "log_p_value", "f_p_value": "log_f_p_value"}.get(statistic)
        if logarithm and (numbers == 0).any():
            lines[-1] += "  # 0 only because a double cannot hold it"
            lines += [*self._needs(logarithm), f"print({logarithm}{self._selection if per_term else ''})"]
        return "\n".join(lines)

    def continued(self, code: str) -> str:
        """Code that was written elsewhere, after the lines that it needs."""
        needed = (line for word in _WORD.findall(code) for line in self._needs(word))
        return "\n".join([*needed, code]) if code and self.writable else ""

    @cached_property
    def _selection(self) -> str:
        kept, columns = self.statistics.estimable, self.subject.columns
        if len(self.subject.chosen) == 1 and columns:
            return f"[{kept.index(columns[0])}]"
        return "" if len(columns) == len(kept) else wrapped(f"[{[kept.index(column) for column in columns]}]")

    def _needs(self, name: str) -> list[str]:
        if name in self.defined or (definition := self._definition(name)) is None:
            return []
        self.defined.add(name)
        reads = _WORD.findall(re.sub("#.*", "", definition).replace("Q", "R"))  # one line defines both
        return [*(line for word in reads for line in self._needs(word)), definition]

    def _definition(self, name: str) -> str | None:
        if name not in self._definitions:
            self._definitions[name] = self._write(name)
        return self._definitions[name]

    def _write(self, name: str) -> str | None:
        if name in self._blocks:
            return self._blocks[name]
        if name in self._expressions:
            return f"{name} = {self._expressions[name]}"
        if name in CATALOGUE and self.subject.can_work(name):
            formula = self.subject.formula(name)
            if all(map(self._definition, formula.inputs)):
                return f"{name} = {_from_catalogue(formula, self.subject.normal, self.df)}"
        return None

    @cached_property
    def _by_qr(self) -> bool:
        inflation = self.statistics.unscaled_variance * self.statistics.column_length**2
        return not np.nanmax(inflation, initial=0) < _ILL_CONDITIONED

    @cached_property
    def _expressions(self) -> dict[str, str]:
        """For what the catalogue takes straight from the data."""
        X, y, weighted, statistics = self.X, self.y, self.subject.weighted, self.statistics
        w, e = ("w * ", "weighted_residuals") if weighted else ("", "residuals")
        y_mean, X_mean = (
            ("w @ y / w.sum()", "w @ X / w.sum()") if weighted else ("y.mean()", "X.mean(axis=0)")
        )
        y_about, X_about = (f"(y - {y_mean})", f"(X - {X_mean})") if statistics.intercept else ("y", "X")
        law = "stats.norm" if self.subject.normal else f"stats.t({self.df})"
        return {
            "n": "np.count_nonzero(w)" if weighted else "len(y)",
            "rank": "X.shape[1]",
            "C": "np.linalg.inv(R) @ np.linalg.inv(R).T" if self._by_qr else f"np.linalg.inv({X}.T @ {X})",
            "estimate": f"np.linalg.solve(R, Q.T @ {y})"
            if self._by_qr
            else f"np.linalg.solve({X}.T @ {X}, {X}.T @ {y})",
            "fitted": "X @ estimate",
            "residuals": "y - X @ estimate",
            "weighted_residuals": "np.sqrt(w) * residuals" if weighted else "residuals",
            "residual_quartiles": f"np.quantile({e}, [0, 0.25, 0.5, 0.75, 1])",
            "residual_ss": f"np.sum({w}residuals**2)",
            "total_ss": f"np.sum({w}{y_about}**2)",
            "unscaled_variance": "np.diag(C)",
            "column_ss": f"w @ {X_about}**2" if weighted else f"np.sum({X_about}**2, axis=0)",
            "column_length": f"np.linalg.norm({X}, axis=0)",
            "response_length": f"np.linalg.norm({y})",
            "condition_number": f"np.linalg.cond({X})",
            "covariance_matrix": "sigma**2 * C",
            "df_inference": "df_residual",
            "interval": "np.column_stack([conf_low, conf_high])",
            "log_weights": f"np.sum(np.log(w{self.used}))" if weighted else "0",
            "log_p_value": f"np.log(2) + np.array([log_tail({law}, abs(t)) for t in t_value])",
            "log_f_p_value": f"log_tail(stats.f(df_model, {self.df}), f_statistic)",
            "leverage": "np.sum(Q**2, axis=1)" if self._by_qr else f"np.sum({X} @ C * {X}, axis=1)",
            "leverage_complement": "1 - leverage",
            "parameters_counted": "rank",
            "within_ss": "total_ss",
            "skew": f"stats.skew({e}{self.used})",
            "kurtosis": f"stats.kurtosis({e}{self.used}, fisher=False)",
            "omnibus": f"stats.normaltest({e}{self.used}).statistic",
            "durbin_watson": f"np.sum(np.diff({e}{self.used})**2) / residual_ss",
        } | self._straight_line(w)

    def _straight_line(self, w: str) -> dict[str, str]:
        """What takes the place of the matrices, for an intercept and then one slope."""
        line = StraightLine.of(self.subject)
        if line is None or line.intercept != 0:
            return {}
        count = "w.sum()" if w else "n"
        return {
            "x": "X[:, 1]",
            "x_mean": f"np.sum({w}x) / {count}",
            "y_mean": f"np.sum({w}y) / {count}",
            "Sxx": f"np.sum({w}(x - x_mean)**2)",
            "Sxy": f"np.sum({w}(x - x_mean) * (y - y_mean))",
            "slope": "Sxy / Sxx",
            "estimate": "np.array([y_mean - slope * x_mean, slope])",
            "unscaled_variance": f"np.array([1 / {count} + x_mean**2 / Sxx, 1 / Sxx])",
        }

    @cached_property
    def _blocks(self) -> dict[str, str]:
        """Definitions that are more than one assignment, or are those of a robust covariance."""
        blocks = {
            "R": f"Q, R = np.linalg.qr({self.X})  # here the normal equations would lose too many digits",
            "log_tail": _LOG_TAIL,
            "stars": _STARS,
            "r_squared_with_intercept": (
                f"ones = {'np.sqrt(w)[:, None]' if self.subject.weighted else 'np.ones((len(y), 1))'}\n"
                f"bases = ones, np.hstack([ones, {self.X}])\n"
                f"null, full = (np.sum(({self.y} - A @ np.linalg.lstsq(A, {self.y})[0])**2) for A in bases)\n"
                "r_squared_with_intercept = 1 - full / null"
            ),
            "rss_without": self._rss_without(),
            "r_squared_drop": self._leaving_out(),
        }
        if self.subject.robust:
            blocks |= robust_lines(self.subject, self.used, borrowed=self.borrowed)
        return blocks

    def _rss_without(self) -> str:
        X, y = self.X, self.y
        if aliased := self.statistics.aliased.any():
            X = "X_all * np.sqrt(w)[:, None]" if self.subject.weighted else "X_all"
        lines = ["def rss_without(columns):", f"    A = np.delete({X}, columns, axis=1)"]
        if self._by_qr and not aliased:
            lines.append(
                "    A = np.linalg.qr(A)[0]  # the same span, in columns that are safe to solve with"
            )
        lines.append(f"    return np.sum(({y} - A @ np.linalg.lstsq(A, {y})[0])**2)")
        return "\n".join(lines)

    def _leaving_out(self) -> str:
        chosen, above = chosen_terms(self.subject), columns_above(self.subject)
        terms, lines = list(chosen.values()), []
        if any(above[term] for term in chosen):
            pairs = [[columns, above[term]] for term, columns in chosen.items()]
            rises = "[rss_without(own + above) - rss_without(above) for own, above in terms]"
            lines = [wrapped(f"terms = {pairs}"), f"rises = np.array({rises})"]
            return "\n".join([*lines, f"r_squared_drop = rises{'[0]' if len(terms) == 1 else ''} / total_ss"])
        if len(terms) == 1:
            lines.append(wrapped(f"rss = rss_without({terms[0]})"))
        else:
            start, end = (terms[0][0], terms[-1][-1] + 1) if terms else (0, 0)
            each = terms == [[j] for j in range(start, end)]
            lines.append(f"terms = range({start}, {end})" if each else wrapped(f"terms = {terms}"))
            lines.append("rss = np.array([rss_without(columns) for columns in terms])")
        return "\n".join([*lines, "r_squared_drop = (rss - residual_ss) / total_ss"])


def wrapped(line: str) -> str:
    """For a line that is long only inside its brackets."""
    end = line.rindex("]")
    return textwrap.fill(line[:end], 76, subsequent_indent="    ") + line[end:]


def literal(values: np.ndarray) -> str:
    """An array as code, with every digit. Empty if it is too large to write out."""
    if values.size > _MOST_NUMBERS:
        return ""
    text = np.array2string(values + 0, 80, separator=", ", formatter={"float": lambda v: repr(float(v))})
    return "np.array(\n" + textwrap.indent(text, "    ") + "\n)" if "\n" in text else f"np.array({text})"
