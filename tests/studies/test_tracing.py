"""A paper's tables against logs. The logs and the right cells are statsmodels'."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

import lmcheck
from lmcheck.claims.claim import Stated
from lmcheck.reconciler.causes.slips import retyped

rng = np.random.default_rng(5)
DATA = pd.DataFrame(rng.normal(size=(300, 4)), columns=["a", "b", "c", "e"])
DATA = DATA.assign(
    y=DATA.eval("3 + 1.2 * a - 0.7 * b + 0.4 * c + e * (1 + a**2)"), z=DATA.eval("5 + 2 * b + a + 3 * e")
)
FITS = [smf.ols(formula, DATA).fit() for formula in ("y ~ a + b", "y ~ a + b + c", "z ~ a + b + c")]
LABELS = {"a": "Age", "b": "Tenure", "c": "Hours", "Intercept": "Constant"}
LOG = "\n\n".join(str(fit.summary()) for fit in FITS)


def cells_of(fits, digits=3, scale=1):
    cells = {}
    for k, fit in enumerate(fits):
        for term in fit.params.index:
            cells[term, k] = f"{scale * fit.params[term]:.{digits}f}"
            cells[term, k, "se"] = f"{scale * fit.bse[term]:.{digits}f}"
            cells[term, k, "stars"] = "*" * sum(fit.pvalues[term] < limit for limit in (0.1, 0.05, 0.01))
        cells["N", k], cells["R2", k] = f"{fit.nobs:.0f}", f"{fit.rsquared:.3f}"
    return cells


def table(cells, labels=LABELS, headings=None):
    columns = sorted({key[1] for key in cells})
    rows = [["", *(headings or (f"({k + 1})" for k in columns))], ["---"] * (len(columns) + 1)]
    for term, label in labels.items():
        rows.append([label, *(cells.get((term, k), "") + cells.get((term, k, "stars"), "") for k in columns)])
        rows.append(["", *(f"({cells[term, k, 'se']})" if (term, k) in cells else "" for k in columns)])
    rows += [[name, *(cells[name, k] for k in columns)] for name in ("N", "R2") if (name, 0) in cells]
    note = "Standard errors in parentheses. * p < 0.1, ** p < 0.05, *** p < 0.01"
    return "\n".join(f"| {' | '.join(row)} |" for row in rows) + f"\n\n{note}\n"


@pytest.fixture
def columns(tmp_path):
    def columns(text, log=LOG, data=None):
        (tmp_path / "paper.md").write_text(text, "utf-8")
        (tmp_path / "run.log").write_text(log, "utf-8")
        return [part for part in lmcheck.verify(tmp_path, data).parts if part.file == "paper.md"]

    return columns


def only_error(parts):
    (error,) = (error for part in parts for error in part.errors)
    return error.message


def test_columns_are_traced_whatever_their_labels_order_and_omissions(columns):
    parts = columns(table(cells_of(FITS), {"b": "Tenure", "a": "Age"}))
    assert [part.status for part in parts] == ["ok"] * 3
    lines = LOG.split("\n")
    for check in (check for part in parts for check in part.checks if check.statistic == "estimate"):
        assert (check.source.file, check.source.recomputed) == ("run.log", False)
        assert float(lines[check.source.line - 1].split()[1]) == pytest.approx(check.claimed, abs=6e-4)


def test_with_data_the_columns_are_recomputed(columns):
    parts = columns(table(cells_of(FITS, digits=5)), data=DATA)
    assert all(part.ok and part.recomputed for part in parts)
    beyond_the_log = cells_of(FITS, digits=5) | {("a", 0, "se"): f"{FITS[0].bse['a'] + 1e-4:.5f}"}
    assert columns(table(beyond_the_log), data=DATA)[0].status == "failed"


@pytest.mark.parametrize(
    ("key", "value", "words"),
    [
        (("b", 1), f"{-FITS[1].params['b']:.3f}", "the sign is wrong"),
        (("b", 1), f"{100 * FITS[1].params['b']:.1f}", "multiplied by 100"),
        (("b", 2), f"{FITS[1].params['b']:.3f}", "columns are exchanged"),
        (("a", 1, "se"), f"{FITS[1].tvalues['a']:.3f}", "that output's t-value"),
        (("R2", 1), f"{FITS[1].rsquared_adj:.3f}", "that output's adjusted R²"),
        (("N", 1), "380", "is 300 at"),
        (("a", 1, "stars"), "*", "its p is"),
    ],
)
def test_one_wrong_cell_fails_with_its_place_in_the_log(columns, key, value, words):
    message = only_error(columns(table(cells_of(FITS) | {key: value})))
    assert words in message
    assert "run.log, line" in message


def test_a_tiny_number_is_not_one_digit_from_a_large_one_in_scientific_notation():
    assert 0 not in (value for _, value in retyped(2.0, Stated("2.000e+00", 1.9995, 2.0005)))
    assert 0 in (value for _, value in retyped(0.002, Stated("0.002", 0.0015, 0.0025)))


def test_rounding_twice_is_named(columns):
    fit = smf.ols("y ~ a + b", DATA.assign(y=DATA.y + (1.23447 - FITS[0].params["a"]) * DATA.a)).fit()
    log = str(lmcheck.summary(lmcheck.lm("y ~ a + b", fit.model.data.frame), digits=6))
    assert "rounded twice" in only_error(columns(table(cells_of([fit]) | {("a", 0): "1.235"}), log))


def test_rows_that_bear_each_others_names_fail(columns):
    (part,) = columns(table(cells_of(FITS[1:2]), {"a": "b", "b": "a", "c": "c", "Intercept": "Constant"}))
    assert "rows are exchanged" in part.errors[0].message


def test_columns_under_each_others_headings_fail(columns):
    assert all(part.ok for part in columns(table(cells_of(FITS[1:]), headings=["y", "z"])))
    parts = columns(table(cells_of(FITS[1:]), headings=["z", "y"]))
    assert ["is exchanged with" in part.errors[0].message for part in parts] == [True, True]


def test_a_row_pasted_from_another_outcome_fails(columns):
    other = smf.ols("z ~ b + c", DATA).fit()
    cells = cells_of(FITS) | {
        (key[0], 1, *key[2:]): v for key, v in cells_of([other], 4).items() if key[0] == "b"
    }
    parts = columns(table(cells), f"{LOG}\n\n{other.summary()}")
    assert [part.status for part in parts] == ["ok", "failed", "ok"]
    assert "the row is that of run.log" in parts[1].errors[0].message


def test_errors_of_another_run_fail(columns):
    errors = {(key[0], 0, "se"): value for key, value in cells_of(FITS[2:]).items() if key[2:] == ("se",)}
    (part,) = columns(table(cells_of(FITS[1:2]) | errors))
    assert "those of another run" in part.errors[0].message


def test_errors_that_no_log_prints_are_unchecked_unless_the_data_give_them(columns):
    robust = table(cells_of([FITS[1].model.fit(cov_type="HC1", use_t=True)]))
    (part,) = columns(robust)
    assert part.status == "incomplete"
    assert "no output gives its errors" in part.reasons()[0].message
    assert columns(robust, data=DATA)[0].ok


def fixest_output(names, estimates, errors, n, r_squared, effects=""):
    rows = (f"{x} {b:.6f} {se:.6f} {b / se:.3f}" for x, b, se in zip(names, estimates, errors, strict=True))
    head = f"OLS estimation, Dep. Var.: y\nObservations: {n}\n{effects}Standard-errors: IID"
    return "\n".join([head, "  Estimate Std. Error t value", *rows, f"Adj. R2: {r_squared:.5f}"])


def test_a_column_with_the_dummies_that_its_log_absorbs_is_refitted_from_its_own_rows():
    data = DATA.assign(g=np.resize(["p", "q", "r"], len(DATA)))
    fit = smf.ols("y ~ g + a + b", data).fit()
    slopes = fit.params[["a", "b"]], fit.bse[["a", "b"]]
    log = fixest_output("ab", *slopes, 300, fit.rsquared_adj, "Fixed-effects: g: 3\n")
    text = table(cells_of([fit]), {name: name for name in fit.params.index}, headings=["y"])
    assert [part.status for part in lmcheck.verify(f"{log}\n\n{text}", data).parts] == ["ok", "ok"]


def test_rescaling_throughout_is_a_note(columns):
    for part in columns(table(cells_of(FITS, digits=1, scale=100))):
        assert part.ok
        assert "100 times those of the output" in str(part)


def test_a_stale_column_is_incomplete_with_the_nearest_output(columns):
    (part,) = columns(table(cells_of([smf.ols("z ~ a + b + c", DATA[:280]).fit()])))
    assert part.status == "incomplete"
    assert "The nearest is run.log" in part.findings[0].message
    assert "z ~ a + b + c" in part.findings[0].message


def test_a_column_of_too_few_digits_stays_unchecked(columns):
    cells = {key: value for key, value in cells_of(FITS[:2], digits=1).items() if key[0] == "b"}
    for part in columns(table(cells, {"b": "Tenure"})):
        assert part.complete
        assert not any(check.source for check in part.checks)


def test_a_column_may_stack_several_regressions(columns):
    cells = {key: v for key, v in cells_of(FITS[:1], 4).items() if key[0] == "a"}
    cells |= {key: v for key, v in cells_of(FITS[2:], 4).items() if key[0] == "b"}
    (part,) = columns(table(cells, {"a": "Age", "b": "Tenure"}))
    assert part.ok
    assert len({check.source.line for check in part.checks}) == 2


def test_a_second_bracket_of_another_meaning_does_not_convict(columns):
    text = table(cells_of(FITS[1:2], 4)).replace(") |\n", ") [10.923] |\n").replace("(1) [10.923]", "(1)")
    (part,) = columns(text)
    assert part.status != "failed"
    assert any(check.source for check in part.checks)


def test_a_table_is_traced_within_its_own_document():
    text = table(cells_of(FITS) | {("c", 2): "0.912"})
    assert "line" in only_error(lmcheck.verify(f"{LOG}\n\n{text}").parts)


def random_model(rng):
    """The numbers of a model as studies have them: small estimates, t near 2, and a few sizes of sample."""
    errors = 10 ** rng.uniform(-2.5, 0, 4)
    estimates = errors * rng.normal(0, 2.5, 4)
    return estimates, errors, rng.choice([500, 1200, 8000]), rng.uniform(0.02, 0.6)


def test_unrelated_tables_are_hardly_ever_traced_and_never_fail(columns):
    rng, tables = np.random.default_rng(0), []
    log = [fixest_output(["x0", "x1", "x2", "x3"], *random_model(rng)) for _ in range(400)]
    for count in range(600):
        estimates, errors, n, _ = random_model(rng)
        digits, terms = 2 + count % 2, "abc"[: 1 + count % 3]
        cells = {(t, 0): f"{b:.{digits}f}" for t, b in zip(terms, estimates, strict=False)}
        cells |= {(t, 0, "se"): f"{se:.{digits}f}" for t, se in zip(terms, errors, strict=False)}
        tables.append(table(cells | {("N", 0): str(n)}, {t: LABELS[t] for t in terms}).partition(". *")[0])
    parts = columns("\n\n# Next\n\n".join(tables), "\n\n".join(log))
    assert len(parts) > 550
    assert sum(any(check.source for check in part.checks) for part in parts) <= 0.01 * len(parts)
    assert not any(part.errors for part in parts)


def test_ratios_beside_the_errors_of_their_logarithms_do_not_fail(columns):
    fit, lines = FITS[1], ["| term | estimate | std.error | statistic | p.value | conf.low | conf.high |"]
    for term, (low, high) in fit.conf_int().iterrows():
        numbers = (
            np.exp(fit.params[term]),
            fit.bse[term],
            fit.tvalues[term],
            fit.pvalues[term],
            *np.exp([low, high]),
        )
        lines.append(f"| {term} | {' | '.join(f'{each:.3f}' for each in numbers)} |")
    lines.insert(1, "|---" * 7 + "|")
    (part,) = columns("\n".join(lines))
    assert part.status == "incomplete"
