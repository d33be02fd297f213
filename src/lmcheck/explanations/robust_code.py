"""The lines of NumPy that take the place of the classical ones under each robust covariance."""

from lmcheck.core.design import Covariance
from lmcheck.explanations.subject import Subject

_LEVERAGE = {"HC2": " / np.sqrt(1 - leverage)", "HC3": " / (1 - leverage)"}
_CLUSTERED = """\
def clustered(groups):
    cluster = np.unique(groups, return_inverse=True)[1]
    U = np.column_stack([np.bincount(cluster, column) for column in influence.T])
    return U.T @ U"""
_WAYS = ("first", "second")


def robust_lines(subject: Subject, used: str, *, borrowed: bool) -> dict[str, str]:
    """By the name that each defines. ``used`` is the subscript that leaves out rows of weight 0, if any."""
    statistics, covariance = subject.statistics, subject.statistics.covariance
    pull = ("w * residuals" if subject.weighted else "residuals") + _LEVERAGE.get(covariance.kind, "")
    scores = f"X @ C * {pull if pull.isidentifier() else f'({pull})'}[:, None]"
    tested = "np.arange(rank)"
    if statistics.intercept_column is not None:
        tested = f"np.delete({tested}, {statistics.estimable.index(statistics.intercept_column)})"
    lines = {
        "influence": f"influence = {f'({scores}){used}' if used else scores}  # each score times C",
        "clustered": _CLUSTERED
        + (" * len(U) / (len(U) - 1) * (n - 1) / df_residual" if covariance.corrected else ""),
        "covariance_matrix": _matrix(covariance),
        "std_error": "std_error = np.sqrt(np.diag(covariance_matrix))",
        "wald_statistic": (
            f"tested = {tested}\n"
            "b, V = estimate[tested], covariance_matrix[np.ix_(tested, tested)]\n"
            "wald_statistic = b @ np.linalg.solve(V, b)"
        ),
        "f_statistic": "f_statistic = wald_statistic / df_model",
    }
    ways = _WAYS[: len(covariance.groups)]
    for k, way in enumerate(ways):
        source = f"fit.statistics.covariance.groups[{k}]"
        if borrowed:
            source = 'np.asarray(fit.cov_kwds["groups"])' + (f"[:, {k}]" if len(ways) == 2 else "")
        lines[way] = f"{way} = {source}{used}  # each row's cluster"
    if statistics.df_inference != statistics.df_residual:
        counts = ", ".join(f"len(np.unique({way}))" for way in ways)
        lines["df_inference"] = f"df_inference = {counts if len(ways) == 1 else f'min({counts})'} - 1"
    return lines


def _matrix(covariance: Covariance) -> str:
    if covariance.kind == "fixed scale":
        return f"covariance_matrix = {float(covariance.scale)!r} * C"
    if covariance.kind == "cluster":
        if len(covariance.groups) == 1:
            return "covariance_matrix = clustered(first)"
        return (
            "cells = first * (second.max() + 1) + second\n"
            "covariance_matrix = clustered(first) + clustered(second) - clustered(cells)"
        )
    lines = ["covariance_matrix = influence.T @ influence"]
    if covariance.kind == "HAC":
        lines += [
            f"for lag in range(1, {covariance.lags + 1}):",
            "    A = influence[lag:].T @ influence[:-lag]",
            f"    covariance_matrix += (1 - lag / {covariance.lags + 1}) * (A + A.T)",
        ]
    if covariance.kind == "HC1" or (covariance.kind == "HAC" and covariance.corrected):
        lines.append("covariance_matrix *= n / df_residual")
    return "\n".join(lines)
