"""Stata's layouts, imitated. No Stata ran: the estimates and errors come from exact rationals, by the
formulas in Stata's manual, and the tails from SciPy."""

import re
from types import SimpleNamespace

import numpy as np
import pandas as pd
from scipy import stats
from support.rationals import exact_fit

RULE, CROSSED = "-" * 78, "-" * 13 + "+" + "-" * 64
HEADINGS = "| Coefficient  Std. err.      t    P>|t|     [95% conf. interval]"


def workers(n=48):
    """A panel of 8 firms over 6 years. Every value is exact in single precision."""
    rng = np.random.default_rng(7)
    firm, year = np.divmod(np.arange(n), 6)
    age, school = rng.integers(20, 60, n), rng.integers(8, 19, n)
    region = rng.permutation(np.arange(n) % 3 + 1)
    pay = np.round(4 * (age / 8 + school / 2 + region + firm / 2 + rng.normal(0, 2, n))) / 4
    columns = {"firm": firm + 1, "year": year + 2001, "pay": pay, "age": age, "school": school}
    return pd.DataFrame({**columns, "region": region, "size": rng.integers(1, 9, n)})


def g(value, width=9):
    """The format %9.0g, or a wider one."""
    if value and not 1e-5 <= abs(value) < 10 ** (width - 2):
        return f"{value:.2e}"
    whole = len(str(int(abs(value))).lstrip("0"))
    text = f"{value:.{width - 2 - whole}f}"
    return re.sub(r"^(-?)0\.", r"\1.", text.rstrip("0").rstrip(".") if "." in text else text) or "0"


def fit(y, columns, *, constant=True, weights=None, errors="", clusters=None, effects=None, lags=0):
    """`effects` are absorbed, and the constant is then their mean. Under "nested" they take no df."""
    y, n = np.asarray(y, float), len(y)
    names = [*columns, *["_cons"] * constant]
    X = np.column_stack([*(np.asarray(x, float) for x in columns.values()), *[np.ones(n)] * constant])
    w = np.ones(n) if weights is None else np.asarray(weights, float) / np.mean(weights)
    total = float(np.sum(w * (y - constant * np.average(y, weights=w)) ** 2))
    absorbed = 0 if effects is None else len(set(effects)) - 1
    if absorbed:
        both = pd.DataFrame(np.column_stack([y, X]))
        both = (both - both.groupby(np.asarray(effects)).transform("mean") + both.mean()).to_numpy()
        y, X = both[:, 0], both[:, 1:]
    exact = exact_fit(X, y, w)
    b, bread, e = (np.array(each, float) for each in (exact.estimate, exact.inverse, exact.residuals))
    df = df_t = exact.df - absorbed
    scores = X * (w * e)[:, None]
    if clusters is not None:
        sums = pd.DataFrame(scores).groupby(np.asarray(clusters)).sum().to_numpy()
        df_t, counted = len(sums) - 1, exact.df if errors == "nested" else df
        meat = sums.T @ sums * len(sums) / df_t * (n - 1) / counted
    else:
        meat = scores.T @ scores
        for lag in range(1, lags + 1):
            product = scores[lag:].T @ scores[:-lag]
            meat += (1 - lag / (lags + 1)) * (product + product.T)
        meat *= n / df
    is_robust = bool(errors or lags) or clusters is not None
    V = bread @ meat @ bread if is_robust else bread * float(exact.rss) / df
    q = len(columns)
    f = b[:q] @ np.linalg.solve(V[:q, :q], b[:q]) / q if 0 < q <= df_t else np.nan
    return SimpleNamespace(
        names=names,
        b=b,
        V=V,
        se=np.sqrt(np.diag(V)),
        n=n,
        q=q,
        df=df,
        df_t=df_t,
        rss=float(exact.rss),
        tss=total,
        within=float(exact.centred_ss),
        constant=constant,
        f=f,
        p=stats.f.sf(f, q, df_t),
        robust=is_robust,
        sigma=(float(exact.rss) / df) ** 0.5,
        r2=1 - float(exact.rss) / total,
        adjusted=1 - float(exact.rss) / df / (total / (n - constant)),
    )


def row(name, b, se, df):
    t, reach = b / se, stats.t.isf(0.025, df) * se
    tests = f"{t:9.2f}{2 * stats.t.sf(abs(t), df):8.3f}"
    return f"{name:>12} | {g(b):>10} {g(se):>10}{tests}{g(b - reach):>13}{g(b + reach):>12}"


def table(m, response):
    """A name may start with the lines that stand above it, and a level ends with a space."""
    lines = [RULE, *[f"{'|':>14}{'Robust':>21}"] * m.robust, f"{response:>12} {HEADINGS}", CROSSED]
    for name, b, se in zip(m.names, m.b, m.se, strict=True):
        *above, name = name.split("\n")
        lines += [*(each if "|" in each else f"{each:>12} |" for each in above), row(name, b, se, m.df_t)]
    return "\n".join([*lines, RULE, ""])


def head(left, right):
    left = [*left, *[""] * len(right)]
    return "".join(
        f"{a:<48}{label:<18}= {value:>10}\n" for a, (label, value) in zip(left, right, strict=False)
    )


def facts(m):
    f, p = (".", ".") if np.isnan(m.f) else (f"{m.f:.2f}", f"{m.p:.4f}")
    return [
        *(("Number of obs", f"{m.n:,}"), (f"F({m.q}, {m.df_t})", f), ("Prob > F", p)),
        *(("R-squared", f"{m.r2:.4f}"), ("Adj R-squared", f"{m.adjusted:.4f}"), ("Root MSE", g(m.sigma, 7))),
    ]


def regress(m, response="pay", clusters=""):
    if m.robust:
        note = f"(Std. err. adjusted for {m.df_t + 1} clusters in {clusters})".rjust(78) + "\n"
        shown = head(["Linear regression"], [*facts(m)[:4], facts(m)[5]])
        return f"{shown}\n{note if clusters else ''}{table(m, response)}"
    sums = {"Model": (m.tss - m.rss, m.q), "Residual": (m.rss, m.df), "Total": (m.tss, m.q + m.df)}
    rows = [f"{name:>12} | {g(s, 11):>11} {df:>9} {g(s / df, 11):>11}   " for name, (s, df) in sums.items()]
    top, rule = "      Source |       SS           df       MS      ", CROSSED[:48] + "   "
    return f"{head([top, rule, *rows[:2], rule, rows[2]], facts(m))}\n{table(m, response)}"


def areg(m, factor, count):
    right = [facts(m)[0], ("No. of categories", count), *facts(m)[1:]]
    left = ["Linear regression, absorbing indicators", f"Absorbed variable: {factor}"]
    return f"{head(left, right)}\n{table(m, 'pay')}"


def xtreg(m, factor, count, clusters=""):
    left = ["Fixed-effects (within) regression", f"Group variable: {factor}", "R-squared:"]
    top = head(left, [facts(m)[0], ("Number of groups", count), *facts(m)[1:3]])
    note = f"(Std. err. adjusted for {count} clusters in {clusters})".rjust(78) + "\n" if clusters else ""
    return f"{top}     Within  = {1 - m.rss / m.within:.4f}\n\n{note}{table(m, 'pay')}"


def reghdfe(m, factor, count):
    right = [*facts(m)[:5], ("Within R-sq.", f"{1 - m.rss / m.within:.4f}"), ("Root MSE", f"{m.sigma:.4f}")]
    rule = "-" * 53
    return (
        f"(MWFE estimator converged in 1 iterations)\n\n"
        f"{head(['HDFE Linear regression', 'Absorbing 1 HDFE group'], right)}\n{table(m, 'pay')}\n"
        f"Absorbed degrees of freedom:\n{rule}+\n Absorbed FE | Categories  - Redundant  = Num. Coefs |\n"
        f"{CROSSED[:53]}|\n{factor:>12} |{count:>10}{0:>12}{count:>12}     |\n{rule}+\n"
    )


def newey(m, lags):
    left = ["Regression with Newey–West standard errors", f"Maximum lag = {lags}"]
    return f"{head(left, facts(m)[:3])}\n{table(m, 'pay').replace('    Robust', 'Newey–West')}"


def wald(m, *names):
    """What ``test`` prints."""
    places = [m.names.index(name) for name in names]
    f = m.b[places] @ np.linalg.solve(m.V[np.ix_(places, places)], m.b[places]) / len(places)
    equations = "".join(f" ({k:2})  {name} = 0\n" for k, name in enumerate(names, 1))
    p = stats.f.sf(f, len(places), m.df_t)
    return f"{equations}\n       F({len(places):3},{m.df_t:6}) = {f:7.2f}\n            Prob > F = {p:9.4f}\n"


def log(*pieces):
    """A command is one line, and an output ends with a line break. A line with its number follows on."""
    text = ""
    for piece in pieces:
        is_numbered = re.match(r" +\d\. ", piece)
        text += f"{piece}\n" if is_numbered else piece if piece.startswith("(") else "\n"
        text += "" if is_numbered or piece.startswith("(") else piece if "\n" in piece else f". {piece}\n"
    return text


def spoiled(text, number):
    """With another first digit in this number."""
    wrong = re.sub("[1-9]", lambda digit: str((int(digit[0]) + 3) % 9 + 1), number, count=1)
    assert number in text
    assert wrong != number
    return text.replace(number, wrong, 1)
