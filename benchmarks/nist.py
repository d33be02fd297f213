"""Right digits on NIST's Statistical Reference Datasets for linear least squares."""

import re
import warnings
from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path

import numpy as np
import pandas as pd
import peers
import statsmodels.api as sm

import lmcheck


def read(path: Path) -> tuple[np.ndarray, np.ndarray, list[Decimal]]:
    """The design, the response and the certified coefficients."""
    header, _, body = path.read_text().rpartition("Data:")
    certified = {
        int(k): Decimal(value) for k, value in re.findall(r"^\s+B(\d+)\s+(\S+)\s+\S+\s*$", header, re.M)
    }
    table = np.loadtxt(body.splitlines()[1:])
    y, predictors = table[:, 0], table[:, 1:]
    if predictors.shape[1] == 1:
        return predictors ** np.array(list(certified)), y, list(certified.values())
    return sm.add_constant(predictors), y, list(certified.values())


def digits(estimates: np.ndarray, certified: list[Decimal]) -> float:
    """Of the worst coefficient, from 0 to 15. One that was dropped scores 0."""
    if len(estimates) != len(certified) or not np.isfinite(estimates).all():
        return 0.0
    worst = max(abs(Decimal(float(got)) / want - 1) for got, want in zip(estimates, certified, strict=True))
    return 15.0 if worst == 0 else min(max(-float(worst.log10()), 0.0), 15.0)


def scores(folder: Path) -> Iterator[dict[str, object]]:
    for path in sorted(folder.glob("*.dat")):
        X, y, certified = read(path)
        frame = pd.DataFrame(X).add_prefix("x").assign(y=y)
        formula = "y ~ 0 + " + " + ".join(frame.columns[:-1])
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            estimates = {
                "lmcheck": lmcheck.recompute(X, y).estimate,
                "lmcheck, tol=1e-13": lmcheck.recompute(X, y, tol=1e-13).estimate,
                "statsmodels": sm.OLS(y, X).fit().params,
            }
            if peers.HAS_R:
                estimates["R"] = np.array(
                    peers.run_r(frame, f'cat(sprintf("%.17g", coef(lm({formula}, d))))')
                )
            if peers.HAS_PYFIXEST:
                try:
                    estimates["pyfixest"] = peers.pyfixest_fit(formula, frame).coef().to_numpy()
                except (ValueError, np.linalg.LinAlgError):  # a refusal has no right digits
                    estimates["pyfixest"] = np.empty(0)
        yield {"Set": path.stem} | {name: digits(values, certified) for name, values in estimates.items()}
