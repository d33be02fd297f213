"""lmcheck's side of reference/scripts/results.R, and the comparison of the two."""

import math
import warnings
from dataclasses import replace

import numpy as np

import lmcheck
from lmcheck.rtext import numbers
from lmcheck.rtext.anova import Anova
from lmcheck.rtext.summary import Summary

MEASURES = ("fitted", "residual", "leverage", "standardised_residual", "cooks_distance")


def cells(values):
    """R's numbers from JSON, with None for NA."""
    return [None if value in ("NA", None) else float(value) for value in values]


def floats(values):
    return np.array(cells(values), dtype=float)


def assert_same_formats(case, r):
    values, digits = cells(case["values"]), case["digits"]
    known = [value for value in values if value is not None and not math.isnan(value)]
    assert numbers.format_numbers(values, digits) == r["format"], case
    assert [numbers.format_general(value, digits) for value in known] == r["formatC"], case
    p_values = [abs(value) for value in known if abs(value) <= 1]
    assert numbers.format_p_values(p_values, digits) == r["p_values"], case
    for name, function in (("round", numbers.round_to), ("zapsmall", numbers.zap_small)):
        rounded = function(values, digits)
        assert numbers.format_numbers(rounded, digits) == numbers.format_numbers(cells(r[name]), digits), case
        np.testing.assert_allclose(floats(rounded), floats(r[name]), rtol=1e-14, err_msg=str(case))


def model_results(case, data):
    """Each result's printout, or None, and its numbers by name."""
    arguments = {"weights": case.get("weights"), "subset": case.get("subset"), "data_name": case["data"]}
    digits = {"digits": case["digits"]} if "digits" in case else {}
    style = digits | {"signif_stars": case.get("signif_stars", True)}
    level = case.get("level", 0.95)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", lmcheck.LmcheckWarning)
        fit, *others = (lmcheck.lm(f, data, **arguments) for f in (case["formula"], *case.get("others", ())))
        printouts = {
            "summary": lmcheck.summary(fit, **style),
            "anova": lmcheck.anova(fit, **style),
            "confint": lmcheck.confint(fit, level, **digits),
        }
        if others and all(other.design.rows.equals(fit.design.rows) for other in others):
            printouts["nested"] = lmcheck.anova(fit, *others, **style)
        results = {kind: (printout, _numbers_of(printout)) for kind, printout in printouts.items()}
        if "new_rows" in case:
            tables = _tables(fit, data.iloc[[row - 1 for row in case["new_rows"]]], level)
            results |= {kind: (None, table) for kind, table in tables.items()}
    return results


def _tables(fit, new, level):
    rows, model = lmcheck.augment(fit), lmcheck.glance(fit)
    weighty = rows[rows["(weights)"] > 0] if "(weights)" in rows else rows
    tables = {
        "augment": {name: (rows if name in MEASURES[:2] else weighty)[name] for name in MEASURES},
        "glance": {name: model[name] for name in ("log_likelihood", "aic", "bic", "n")},
    }
    try:
        intervals = ("confidence", "prediction")
        tables["predict"] = {kind: lmcheck.predict(fit, new, kind, level=level) for kind in intervals}
    except lmcheck.LmcheckError:
        pass  # a level that the fit has not seen: R must have refused too
    return tables


def _numbers_of(printout):
    if isinstance(printout, Anova):
        return {"table": printout.to_frame()}
    if not isinstance(printout, Summary):
        return {"limits": printout.to_frame()}
    tested = ("r_squared", "adj_r_squared", "f_statistic", "f_p_value")
    shown = {name: getattr(printout, name) if printout.df_model > 0 else math.nan for name in tested}
    return shown | {
        "residuals": printout.residuals,
        "coefficients": printout.to_frame(),
        "sigma": printout.sigma,
    }


def flat(values):
    return np.asarray(values, dtype=float).ravel(order="F")


def with_numbers(printout, r):
    """lmcheck's printout with R's numbers in place of its own."""
    if isinstance(printout, Anova):
        values = np.reshape(np.array(cells(r["table"]), dtype=object), (len(printout.columns), -1)).tolist()
        columns = [column._replace(values=v) for column, v in zip(printout.columns, values, strict=True)]
        return replace(printout, columns=columns)
    if not isinstance(printout, Summary):
        return replace(printout, limits=floats(r["limits"]).reshape(2, -1).T)
    arrays = {"residuals": floats(r["residuals"]), "coefficients": floats(r["coefficients"]).reshape(4, -1).T}
    return replace(printout, **arrays, **{name: floats(r[name]).item() for name in r.keys() - arrays.keys()})
