"""Several absorbed factors on panels that are large or badly connected, against the model with dummies."""

from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from flint import fmpz_mat
from numpy.testing import assert_allclose
from support.rationals import exact_fit, fractions, root

import lmcheck
from lmcheck.errors import InputError
from lmcheck.exact import Rows
from lmcheck.exact.effects import dummies, leverages, references, schur
from lmcheck.fitting.results import demeaning
from lmcheck.manual import Statistics


def chain(rng, firms):
    """Each worker links a firm to the next."""
    worker = np.repeat(np.arange(firms + 2), 3)
    return [worker, np.minimum(worker + np.tile([0, 0, 1], firms + 2), firms - 1)]


def few_movers(rng, firms):
    """Many parts, most of them trees."""
    worker = np.repeat(np.arange(2 * firms), 2)
    moves = rng.random(len(worker)) < 0.15
    return [worker, np.where(moves, rng.integers(firms, size=len(worker)), worker // 2)]


def barbell(rng, firms):
    """Two markets, with one worker between them."""
    worker = np.repeat(np.arange(firms + 2), 4)
    firm = rng.integers(firms // 2, size=len(worker)) + firms // 2 * (worker > firms // 2)
    firm[0] = firm[-1]
    return [worker, firm]


def chain_and_years(rng, firms):
    worker, firm = chain(rng, firms)
    return [worker, firm, rng.integers(3, size=len(worker))]


def trade(rng, size):
    countries = max(int(size**0.5), 4)
    exporter, importer, year = np.indices((countries, countries, countries - 1)).reshape(3, -1)
    flows = [exporter * countries + importer, exporter * countries + year, importer * countries + year]
    used = rng.random(len(year)) < 0.9
    return [codes[used] for codes in flows]


def crossed_at_random(rng, size):
    return list(rng.integers(size, size=(3, 5 * size)))


PANELS = [chain, few_movers, barbell, chain_and_years, trade, crossed_at_random]


def observed(panel, size, seed, weighted):
    rng = np.random.default_rng(seed)
    factors = [np.unique(codes, return_inverse=True)[1] for codes in panel(rng, size)]
    trend = sum(np.cumsum(rng.normal(size=codes.max() + 1))[codes] for codes in factors)
    X = rng.normal(size=(len(trend), 2)) + trend[:, None]
    y = X @ [2, -1] + 1e3 * trend + rng.normal(size=len(trend))
    return X, y, np.round(10 ** rng.uniform(0, 4, len(y))) if weighted else None, factors


def dummies_of(factors):
    return np.column_stack([codes[:, None] == np.unique(codes) for codes in factors]).astype(float)


def absorbing(X, y, weights, factors):
    return Statistics.of(Rows(X, y, weights, absorbed=tuple(factors)))


@pytest.fixture(params=["factorised", "iterated", "iterated on a band"])
def solver(monkeypatch, request):
    if request.param != "factorised":
        monkeypatch.setattr(schur, "_FEW_LEVELS", 0)
        monkeypatch.setattr(schur.Schur, "_band", None)
        monkeypatch.setattr(demeaning._OtherFactors, "_direct", None)
    if request.param == "iterated on a band":
        monkeypatch.setattr(schur, "_FIRST_STEPS", 0)
    else:
        monkeypatch.setattr(schur.Schur, "_band_by_factor", None)


@pytest.mark.usefixtures("solver")
@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("panel", PANELS)
def test_every_digit_is_that_of_rationals(panel, weighted):
    X, y, weights, factors = data = observed(panel, 8, 0, weighted)
    got, want = absorbing(*data), exact_fit(np.column_stack([dummies_of(factors), X]), y, weights)
    assert got.df_residual == want.df
    assert_allclose(got.estimate, want.estimate[-2:].astype(float), rtol=1e-15)
    errors = [root(want.inverse[j, j] * want.rss / want.df) for j in (-2, -1)]
    assert_allclose(got.std_error, errors, rtol=1e-15)
    assert_allclose(got.residuals, want.residuals.astype(float), rtol=1e-12)
    typical = root(want.rss / want.w.sum())
    assert_allclose(got.residuals, want.residuals.astype(float), rtol=1e-15, atol=1e-15 * typical)


@pytest.mark.usefixtures("solver")
@pytest.mark.parametrize("panel", PANELS)
def test_the_bound_holds_in_the_weakest_direction(panel):
    X, y, weights, factors = observed(panel, 60, 1, weighted=True)
    absorbed = absorbing(X, y, weights, factors).absorbed
    D = dummies_of(absorbed.levels.places) * np.sqrt(weights)[:, None]
    least = np.linalg.svd(D / np.linalg.norm(D, axis=0), compute_uv=False)[absorbed.rank - 1]
    assert 1 <= absorbed.dummies.inflation * least**2 < 1e8


@pytest.mark.parametrize("seed", range(12))
def test_completed_sides_are_sums_of_some_variable(seed):
    rng = np.random.default_rng(seed)
    factors = [trade(rng, 50), chain_and_years(rng, 20), [*few_movers(rng, 30), np.arange(120) % 7]][seed % 3]
    factors = [np.unique(codes, return_inverse=True)[1] for codes in factors]
    y = rng.normal(size=len(factors[0]))
    absorbed = absorbing(np.empty((len(y), 0)), y, None, factors).absorbed
    found, D = absorbed.dummies._references, dummies_of(absorbed.levels.places)
    sides = rng.normal(size=(2, len(found.free))) * found.free
    completed = found.completed(sides)
    assert_allclose(completed * found.free, sides, rtol=0, atol=0)
    assert_allclose(completed @ np.linalg.pinv(D, 1e-10) @ D, completed, atol=1e-9)


def test_what_the_effects_miss_is_within_its_bound(monkeypatch):
    """They are stopped early, as a careless solver would stop."""
    monkeypatch.setattr(schur, "_FEW_LEVELS", 0)
    monkeypatch.setattr(dummies, "_TOLERANCE", 0.01)
    X, y, _, factors = observed(barbell, 12, 2, weighted=False)
    absorption = absorbing(X, y, None, factors).absorbed.absorption
    step, left = absorption.elimination, exact_fit(dummies_of(factors), y).rss
    assert len(step.guesses) > 2
    explained = (fractions(y) @ fractions(y) - left) / Fraction(4) ** int(absorption.raw.exponents[2])
    while step:
        form = step.form.entry(2, 2)
        assert 0 < explained - Fraction(int(form.p), int(form.q)) <= step.misses[2] ** 2
        step = step.earlier


@pytest.mark.parametrize("seed", range(30))
def test_the_rank_is_that_of_the_dummies(seed, monkeypatch):
    monkeypatch.setattr(references, "_ROWS_AT_ONCE", 7)
    rng = np.random.default_rng(seed)
    factors = list(rng.integers(rng.integers(2, 90, (2 + seed % 3, 1)), size=(2 + seed % 3, 150)))
    factors = trade(rng, 50) if seed < 3 else factors
    y = rng.normal(size=len(factors[0]))
    weights = rng.integers(seed % 2, 5, len(y)).astype(float)
    want = fmpz_mat(dummies_of(factors)[weights > 0].astype(int).tolist()).rank()
    assert absorbing(np.empty((len(y), 0)), y, weights, factors).rank == want


@pytest.mark.parametrize("powers", [6, 9])
@pytest.mark.parametrize("panel", PANELS)
def test_leverages_keep_their_digits_where_links_are_weak(panel, powers):
    X, y, _, factors = observed(panel, 12, 1, weighted=False)
    weights = np.round(10 ** np.random.default_rng(1).uniform(0, powers, len(y)))
    got = absorbing(X, y, weights, factors)
    want = exact_fit(np.column_stack([dummies_of(factors), X]), y, weights).complements()
    assert_allclose(got.leverage, (1 - want).astype(float), rtol=1e-12)
    assert_allclose(got.leverage_complement, want.astype(float), rtol=1e-12)


def test_leverages_that_cannot_keep_their_digits_are_refused(monkeypatch):
    monkeypatch.setattr(leverages, "_MOST_WEAK_ENTRIES", 0)
    with pytest.raises(InputError, match="weakly linked in"):
        lmcheck.augment(fitted(chain, 40, weighted=True))


def fitted(panel, size, *, weighted=False, **options):
    X, y, weights, factors = observed(panel, size, 3, weighted)
    names = [f"f{k}" for k in range(len(factors))]
    data = pd.DataFrame({"x": X[:, 0], "z": X[:, 1], "y": y} | dict(zip(names, factors, strict=True)))
    return lmcheck.lm(f"y ~ x + z | {' + '.join(names)}", data, weights=weights, **options)


@pytest.mark.usefixtures("solver")
@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("panel", PANELS)
def test_statsmodels_agrees_and_so_does_the_model_with_dummies(panel, weighted):
    fit = fitted(panel, 64, weighted=weighted, cov_type="HC1")
    design = fit.design
    X = np.column_stack([dummies_of([factor.codes for factor in design.absorbed]), design.matrix])
    want = Statistics.of(Rows(X, design.response, design.weights), covariance=fit.statistics.covariance)
    assert fit.statistics.rank == want.rank
    assert_allclose(fit.statistics.estimate, want.estimate[-2:], rtol=1e-15)
    assert_allclose(fit.statistics.std_error, want.std_error[-2:], rtol=1e-12)
    assert lmcheck.audit(fit).ok


def test_a_long_chain_has_the_estimates_of_the_rows_that_share_a_job():
    """Each other row is the only link between two parts of the panel, and so is fitted exactly."""
    X, y, _, (worker, firm) = observed(chain, 7000, 4, weighted=False)
    got = absorbing(X, y, None, [worker, firm])
    want = absorbing(X, y, None, [np.unique(worker * 7000 + firm, return_inverse=True)[1]])
    assert got.df_residual == want.df_residual
    assert_allclose([got.estimate, got.std_error], [want.estimate, want.std_error], rtol=1e-15)
    assert_allclose(got.residuals, want.residuals, rtol=1e-12)


@pytest.mark.parametrize("panel", [barbell, crossed_at_random])
def test_more_levels_than_a_design_has_columns(panel):
    fit = fitted(panel, 6000 if panel is barbell else 3000, cov_type="cluster", cov_kwds={"groups": "f0"})
    assert sum(sorted(factor.size for factor in fit.design.absorbed)[:-1]) > 5000
    assert lmcheck.audit(fit).ok
    with pytest.raises(InputError, match="Leverages take a dense matrix"):
        lmcheck.augment(fit)


def test_too_many_unknowns_are_refused(monkeypatch):
    monkeypatch.setattr(references, "MAX_COLUMNS", 3)
    with pytest.raises(InputError, match="more than 3 unknowns"):
        fitted(crossed_at_random, 200)
