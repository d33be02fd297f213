"""Plain NumPy and SciPy that reproduces each statistic. No name from the data is ever written into it."""

import ast
import re
import textwrap
from functools import cached_property, lru_cache

import numpy as np

from lmcheck.explanations.formulas import Formula
from lmcheck.explanations.leaving_out import chosen_terms
from lmcheck.explanations.subject import Subject
from lmcheck.manual import CATALOGUE
from lmcheck.model import Covariance
from lmcheck.rtext.tables import STARS

_ILL_CONDITIONED = 1e6  # a variance inflation at which the normal equations lose too many digits
_FUNCTIONS = {"sqrt": "np.sqrt", "log": "np.log", "exp": "np.exp", "pi": "np.pi", "f_upper": "stats.f.sf"}
_WORD = re.compile(r"(?<![\w.])[A-Za-z_]\w*")
_LOG_TAIL = """\
def log_tail(law, x):  # the area beyond x, added up in logarithms so that it cannot underflow
    beyond = x * np.exp(np.arange(-40, 40, 0.1))
    return np.logaddexp.reduce(law.logpdf(x + beyond) + np.log(0.1 * beyond))"""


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

    def __init__(self, subject: Subject, *, borrowed: bool) -> None:
        self.subject, self.statistics, self.borrowed = subject, subject.statistics, borrowed
        self.X, self.y = ("Xw", "yw") if subject.weighted else ("X", "y")
        self.used = "[w > 0]" if self.statistics.n < len(subject.design.response) else ""
        self.df = (
            "df_residual" if self.statistics.df_inference == self.statistics.df_residual else "df_inference"
        )
        self.defined: set[str] = set()

    @property
    def setup(self) -> str:
        design = self.subject.design
        lines = ["import numpy as np", "from scipy import stats", ""]
        if self.borrowed:
            lines.append("X, y = np.asarray(fit.model.exog, float), np.asarray(fit.model.endog, float)")
        else:
            lines.append(
                "X, y = fit.design.matrix, fit.design.response"
                + " - fit.design.offset" * (design.offset is not None)
            )
        if self.subject.weighted:
            lines.append(f"w = fit.{'model' if self.borrowed else 'design'}.weights")
        if aliased := self.statistics.aliased.nonzero()[0].tolist():
            lines.append(
                _wrapped(f"X_all, X = X, np.delete(X, {aliased}, axis=1)") + "  # without the aliased columns"
            )
        if self.subject.weighted:
            lines.append(
                "Xw, yw = X * np.sqrt(w)[:, None], y * np.sqrt(w)  # weighted least squares is plain least squares on these"
            )
        return "\n".join(lines)

    def lines(self, statistic: str, value: object, *, per_term: bool) -> str:
        """Code that ends by printing the statistic: of the chosen columns, if it is ``per_term``."""
        numbers = np.asarray(np.nan if value is None else value)
        undefined = numbers.dtype.kind == "f" and not np.isfinite(numbers).any()
        if undefined or self._definition(statistic) is None:
            return ""
        self.defined.discard(statistic)
        lines = [*self._needs(statistic), f"print({statistic}{self._selection if per_term else ''})"]
        logarithm = {"p_value": "log_p_value", "f_p_value": "log_f_p_value"}.get(statistic)
        if logarithm and (numbers == 0).any():
            lines[-1] += "  # 0 only because a double cannot hold it"
            lines += [*self._needs(logarithm), f"print({logarithm}{self._selection if per_term else ''})"]
        return "\n".join(lines)

    @cached_property
    def _selection(self) -> str:
        kept, columns = self.statistics.solution.columns, self.subject.columns
        if len(self.subject.chosen) == 1 and columns:
            return f"[{kept.index(columns[0])}]"
        return (
            "" if len(columns) == len(kept) else _wrapped(f"[{[kept.index(column) for column in columns]}]")
        )

    def _needs(self, name: str) -> list[str]:
        if name in self.defined or (definition := self._definition(name)) is None:
            return []
        self.defined.add(name)
        reads = _WORD.findall(re.sub("#.*", "", definition).replace("Q", "R"))  # one line defines both
        return [*(line for word in reads for line in self._needs(word)), definition]

    def _definition(self, name: str) -> str | None:
        if name in self._blocks:
            return self._blocks[name]
        if name in self._expressions:
            return f"{name} = {self._expressions[name]}"
        if name in CATALOGUE and CATALOGUE[name].formula:
            return f"{name} = {_from_catalogue(self.subject.formula(name), self.subject.normal, self.df)}"
        return None

    @cached_property
    def _by_qr(self) -> bool:
        inflation = self.statistics.unscaled_variance * self.statistics.column_length**2
        return not np.nanmax(inflation, initial=0) < _ILL_CONDITIONED

    @cached_property
    def _expressions(self) -> dict[str, str]:
        """For what the catalogue takes straight from the data, or has a formula for classical errors only."""
        X, y, weighted, statistics = self.X, self.y, self.subject.weighted, self.statistics
        w, e = ("w * ", "weighted_residuals") if weighted else ("", "residuals")
        y_mean, X_mean = (
            ("w @ y / w.sum()", "w @ X / w.sum()") if weighted else ("y.mean()", "X.mean(axis=0)")
        )
        y_about, X_about = (f"(y - {y_mean})", f"(X - {X_mean})") if statistics.intercept else ("y", "X")
        limits, codes = [limit for limit, _ in STARS], [code for _, code in STARS]
        law = "stats.norm" if self.subject.normal else f"stats.t({self.df})"
        expressions = {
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
            "stars": f"np.array({[*codes, '']})[np.searchsorted({limits}, p_value)]".replace("'", '"'),
            "interval": "np.column_stack([conf_low, conf_high])",
            "log_weights": f"np.sum(np.log(w{self.used}))" if weighted else "0",
            "log_p_value": f"np.log(2) + np.array([log_tail({law}, t) for t in abs(t_value)])",
            "log_f_p_value": f"log_tail(stats.f(df_model, {self.df}), f_statistic)",
            "leverage": "np.sum(Q**2, axis=1)" if self._by_qr else f"np.sum({X} @ C * {X}, axis=1)",
            "skew": f"stats.skew({e}{self.used})",
            "kurtosis": f"stats.kurtosis({e}{self.used}, fisher=False)",
            "omnibus": f"stats.normaltest({e}{self.used}).statistic",
            "durbin_watson": f"np.sum(np.diff({e}{self.used})**2) / residual_ss",
        }
        if self.subject.robust and statistics.covariance is not None:
            expressions |= self._robust(statistics.covariance)
        return expressions

    def _robust(self, covariance: Covariance) -> dict[str, str]:
        statistics = self.statistics
        pull = "w * residuals" if self.subject.weighted else "residuals"
        pull += {"HC2": " / np.sqrt(1 - leverage)", "HC3": " / (1 - leverage)"}.get(covariance.kind, "")
        pull = pull if pull.isidentifier() else f"({pull})"
        scores = f"X @ C * {pull}[:, None]"
        matrix = "influence.T @ influence"
        if covariance.kind == "fixed scale":
            matrix = f"{float(covariance.scale)!r} * C"
        elif covariance.kind == "HAC":
            matrix += f" + sum((1 - lag / {covariance.lags + 1}) * lagged(lag) for lag in range(1, {covariance.lags + 1}))"
            matrix = f"({matrix})" if covariance.corrected else matrix
        elif covariance.kind == "cluster":
            both = "clustered(first) + clustered(second) - clustered(first * (second.max() + 1) + second)"
            matrix = "clustered(first)" if len(covariance.groups) == 1 else both
        if covariance.kind == "HC1" or (covariance.kind == "HAC" and covariance.corrected):
            matrix += " * n / df_residual"
        tested = "np.arange(rank)"
        if statistics.intercept_column is not None:
            tested = f"np.delete({tested}, {statistics.solution.columns.index(statistics.intercept_column)})"
        expressions = {
            "influence": (f"({scores}){self.used}" if self.used else scores)
            + "  # each row's score, times C",
            "covariance_matrix": matrix,
            "std_error": "np.sqrt(np.diag(covariance_matrix))",
            "tested": tested,
            "wald_statistic": "estimate[tested] @ np.linalg.solve(covariance_matrix[np.ix_(tested, tested)], estimate[tested])",
            "f_statistic": "wald_statistic / df_model",
        }
        ways = ["first", "second"][: len(covariance.groups)]
        for k, way in enumerate(ways):
            source = f"fit.statistics.covariance.groups[{k}]"
            if self.borrowed:
                source = 'np.asarray(fit.cov_kwds["groups"])' + (f"[:, {k}]" if len(ways) == 2 else "")
            expressions[way] = f"{source}{self.used}  # each row's cluster"
        if self.df == "df_inference":
            counts = [f"len(np.unique({way}))" for way in ways]
            expressions["df_inference"] = (
                f"{counts[0]} - 1" if len(ways) == 1 else f"min({', '.join(counts)}) - 1"
            )
        return expressions

    @cached_property
    def _blocks(self) -> dict[str, str]:
        """Definitions that are more than one assignment."""
        covariance = self.statistics.covariance
        factor = " * G / (G - 1) * (n - 1) / df_residual" * bool(covariance and covariance.corrected)
        return {
            "R": f"Q, R = np.linalg.qr({self.X})  # the normal equations would lose too many digits on this design",
            "log_tail": _LOG_TAIL,
            "lagged": "def lagged(lag):\n    A = influence[lag:].T @ influence[:-lag]\n    return A + A.T",
            "clustered": (
                "def clustered(groups):\n"
                "    cluster = np.unique(groups, return_inverse=True)[1]\n"
                "    U = np.column_stack([np.bincount(cluster, column) for column in influence.T])\n"
                + "    G = len(U)\n" * bool(factor)
                + f"    return U.T @ U{factor}"
            ),
            "r_squared_drop": self._leaving_out(),
        }

    def _leaving_out(self) -> str:
        terms, X, y = list(chosen_terms(self.subject).values()), self.X, self.y
        fitted = f"A @ np.linalg.lstsq(A, {y})[0]"
        if self.statistics.aliased.any():
            X = "X_all * np.sqrt(w)[:, None]" if self.subject.weighted else "X_all"
        elif self._by_qr:
            fitted = f"(A := np.linalg.qr(A)[0]) @ (A.T @ {y})"
        start = terms[0][0] if terms else 0
        if len(terms) == 1:
            rise = f"(rss_without({terms[0]}) - residual_ss)"
        else:
            each = terms == [[j] for j in range(start, start + len(terms))]
            listed = f"range({start}, {start + len(terms)})" if each else str(terms)
            rise = f"(np.array([rss_without(term) for term in {listed}]) - residual_ss)"
        return (
            f"def rss_without(columns):\n    A = np.delete({X}, columns, axis=1)\n"
            f"    return np.sum(({y} - {fitted})**2)\n" + _wrapped(f"r_squared_drop = {rise} / total_ss")
        )


def _wrapped(line: str) -> str:
    """For a line that is long only inside its brackets."""
    end = line.rindex("]")
    return textwrap.fill(line[:end], 80, subsequent_indent="    ") + line[end:]
