"""What the plots draw. Expected numbers are from R 4.5.3, on mtcars and my_df."""

import io
import sys

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_allclose
from support import faulty_fits
from support.reference import dataset

import lmcheck
from lmcheck.errors import InputError, LmcheckWarning
from lmcheck.reports.plots import KINDS
from lmcheck.reports.plots.clouds import draw_trend


def dots(axes):
    return next(line.get_xydata() for line in axes.lines if line.get_marker() == "o")


def texts(axes):
    return [text.get_text() for text in axes.texts]


def row_names(axes):
    return [label.get_text() for label in axes.get_yticklabels()]


def share_of_width(axes, x):
    return axes.transAxes.inverted().transform(axes.transData.transform((x, 0)))[0]


def area(collection):
    x, y = collection.get_paths()[0].vertices.T
    return abs(x @ np.roll(y, 1) - y @ np.roll(x, 1)) / 2


def test_intervals_are_rs(small):
    (axes,) = lmcheck.plot(small, "coefficients", alpha=0.1, labels={"wt": "weight"}).axes
    limits = [segment[:, 0] for segment in axes.collections[0].get_segments()]
    assert_allclose(limits, [[-4.952925323, -2.802736162], [-0.04711557073, -0.01643032323]], rtol=1e-9)
    assert row_names(axes) == ["weight", "hp"]


def test_t_shows_each_value_and_tails_of_alpha(small):
    (axes,) = lmcheck.plot(small, "t").axes
    assert_allclose(
        axes.collections[-1].get_offsets()[:, 0], [23.2846887, -6.12869522, -3.51871191], rtol=1e-8
    )
    assert "5% beyond ±2.05" in texts(axes)
    assert area(axes.collections[1]) == pytest.approx(0.025, rel=0.01)


def test_one_terms_shaded_area_is_its_p_value(cars):
    fit = lmcheck.lm("mpg ~ wt + drat", cars)
    (axes,) = lmcheck.plot(fit, "t", terms="drat").axes
    assert area(axes.collections[5]) + area(axes.collections[6]) == pytest.approx(0.330854, rel=0.005)


def test_f_of_354_leaves_the_density_room(worked):
    (axes,) = lmcheck.plot(worked, "F").axes
    assert any(text.startswith("F = 354.3,") for text in texts(axes))
    assert 0.2 < share_of_width(axes, 2.493696) < 0.6 < share_of_width(axes, 354.3369) < 1
    assert area(axes.collections[1]) == pytest.approx(0.05, rel=0.01)


def test_diagnostics_are_rs(small):
    residuals, quantiles, spread, leverage = lmcheck.plot(small, "diagnostics").axes
    assert_allclose(dots(residuals)[16], [9.192486992, 5.507513008], rtol=1e-9)
    assert_allclose(dots(quantiles)[-2], [1.675939723, 2.354517159], rtol=1e-9)
    assert_allclose(dots(spread)[16], [9.192486992, 2.354517159**0.5], rtol=1e-9)
    assert_allclose(dots(leverage)[16], [0.1864872089, 2.354517159], rtol=1e-9)
    assert texts(residuals) == ["Toyota Corolla", "Fiat 128", "Chrysler Imperial"]
    assert texts(leverage)[:3] == ["Chrysler Imperial", "Maserati Bora", "Toyota Corolla"]


def test_the_trend_is_rs_lowess(cars):
    axes = Figure().add_subplot()
    draw_trend(axes, cars.wt.to_numpy(), cars.mpg.to_numpy())
    x, y = axes.lines[0].get_data()
    expected = [31.50709292, 23.47378931, 19.17743016, 17.10125877, 11.4782863]
    assert_allclose(np.interp([1.513, 2.465, 3.215, 3.57, 5.424], x, y), expected, rtol=1e-6)


def test_fitted_values_include_the_offset_and_rows_without_weight_are_left_out(cars):
    fit = lmcheck.lm("mpg ~ wt + offset(qsec)", cars, weights=(cars.am == 0) * 1.0)
    assert_allclose(dots(lmcheck.plot(fit).axes[0]).sum(axis=1), cars.mpg[cars.am == 0])
    assert_allclose(dots(lmcheck.plot(fit, "predictors").axes[0]), cars[cars.am == 0][["wt", "mpg"]])


def test_each_predictor_has_one_panel(cars):
    weight, cylinders = lmcheck.plot(lmcheck.lm("mpg ~ log(wt) * factor(cyl)", cars), "predictors").axes
    assert_allclose(dots(weight), np.column_stack([np.log(cars.wt), cars.mpg]))
    assert [label.get_text() for label in cylinders.get_xticklabels()] == ["4", "6", "8"]
    assert_allclose(4 + 2 * dots(cylinders)[:, 0].round(), cars.cyl)


def test_each_column_of_a_basis_has_its_own_panel(cars):
    panels = lmcheck.plot(lmcheck.lm("mpg ~ poly(wt, 2, raw = TRUE)", cars), "predictors").axes
    assert_allclose([dots(axes)[:, 0] for axes in panels], [cars.wt, cars.wt**2])


def test_one_outlier_among_many_rows_is_drawn_and_named():
    rng = np.random.default_rng(0)
    data = pd.DataFrame({"x": rng.normal(size=50_000), "y": rng.normal(size=50_000)})
    data.loc[31_415, "y"] = 40
    residuals, quantiles, *_ = lmcheck.plot(lmcheck.lm("y ~ x", data)).axes
    opaque = residuals.images[0].get_array()[..., :3].min(axis=2) < 255
    assert opaque[len(opaque) // 2 :].sum() == 1
    assert texts(residuals)[0] == "31415"
    assert len(dots(quantiles)) < 5000
    assert dots(quantiles)[:, 1].max() > 35


def test_what_is_left_out_is_counted(wide):
    figure = lmcheck.plot(wide, "predictors")
    assert len(figure.axes) == 36
    assert "first 36 of 60 predictors" in figure.get_supxlabel()
    assert sum(len(row_names(axes)) for axes in lmcheck.plot(wide, "t").axes) == 61


@pytest.mark.filterwarnings("ignore:Glyph")
@pytest.mark.parametrize("kind", KINDS)
def test_dollars_in_names_are_not_maths(awkward, kind):
    """The names are not valid maths, so matplotlib would raise if it parsed them."""
    lmcheck.plot(awkward, kind, terms="g" if kind == "event" else None).savefig(
        content := io.BytesIO(), dpi=30
    )
    assert content.getvalue().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("formula", "kind", "options", "message"),
    [
        ("mpg ~ wt", "pie", {}, "Use one of"),
        ("mpg ~ factor(cyl)", "event", {}, "a term such as i.*`factor.cyl.`"),
        ("mpg ~ wt + i(cyl)", "event", {"terms": "wt"}, "`wt` is not a term with a dummy"),
        ("mpg ~ 1", "f", {}, "no finite F"),
        ("mpg ~ 1", "predictors", {}, "no predictor"),
        ("I(2 * wt) ~ wt", "diagnostics", {}, "not all 0"),
        ("I(2 * wt) ~ wt", "t", {}, "no finite t"),
        ("mpg ~ wt", "t", {"terms": ["wtt"]}, "nearest are: wt"),
        ("mpg ~ wt", "predictors", {"terms": "hp"}, "It has: wt"),
        ("mpg ~ wt", "f", {"terms": "wt"}, "takes no terms"),
        ("mpg ~ wt", "t", {"alpha": 95}, "alpha is 95"),
    ],
)
def test_refusals(cars, formula, kind, options, message):
    with pytest.raises(InputError, match=message):
        lmcheck.plot(lmcheck.lm(formula, cars), kind, **options)


def test_a_wrong_statsmodels_fit_is_plotted_with_a_warning():
    with pytest.warns(LmcheckWarning, match="statsmodels differs"):
        lmcheck.plot(faulty_fits.ill_conditioned(), "t")


def test_no_pyplot_and_a_notebook_can_show_it(monkeypatch, small):
    monkeypatch.setitem(sys.modules, "matplotlib.pyplot", None)
    figure = lmcheck.plot(small, "f")
    assert figure.canvas.manager is None
    assert figure._repr_png_().startswith(b"\x89PNG")


def test_marginal_means_are_those_of_emmeans(cars):
    fit = lmcheck.lm("mpg ~ factor(cyl) * factor(am) + wt", cars)
    cylinders, _, crossed = lmcheck.plot(fit, "means").axes
    assert_allclose(dots(cylinders)[:, 1], [23.2719342129, 19.4037844381, 16.8055560241])
    lower = [segment[0, 1] for segment in cylinders.collections[0].get_segments()]
    assert_allclose(lower, [21.0378836941, 17.3734768838, 14.5760617952])
    assert [text.get_text() for text in crossed.get_legend().get_texts()] == ["0", "1"]


def test_a_curve_is_drawn_along_the_datas_own_column(cars):
    (axes,) = lmcheck.plot(lmcheck.lm("mpg ~ poly(wt, 2)", cars), "curve").axes
    assert_allclose(dots(axes), cars[["wt", "mpg"]])
    assert_allclose(axes.lines[-1].get_xydata()[[0, -1]], [[1.513, 32.3671767557], [5.424, 11.8089767011]])


def test_an_added_variable_plot_has_both_sets_of_residuals(cars):
    (axes,) = lmcheck.plot(lmcheck.lm("mpg ~ wt + hp", cars), "added", terms="wt").axes
    assert_allclose(dots(axes)[0], [-0.25235228574, -1.59374995175])


def test_a_balanced_design_shows_residuals_by_level():
    frame = pd.DataFrame({"a": list("pq") * 6, "b": list("uuvvww") * 2, "y": np.sin(np.arange(12.0))})
    last = lmcheck.plot(lmcheck.lm("y ~ a * b", frame)).axes[-1]
    assert last.get_title() == "Residuals vs Factor Levels"
    assert len(np.unique(dots(last)[:, 0])) == 6
    assert lmcheck.plot(lmcheck.lm("y ~ a + b", frame[1:])).axes[-1].get_title() == "Residuals vs Leverage"


@pytest.mark.parametrize(
    ("kind", "terms", "message"),
    [("means", None, "take a factor"), ("curve", "age", "no numeric predictor `age`")],
)
def test_a_plot_of_what_the_model_lacks_is_refused(kind, terms, message, small):
    with pytest.raises(InputError, match=message):
        lmcheck.plot(small, kind, terms=terms)


def test_means_share_a_scale_and_say_what_is_not_estimable():
    data = dataset("seedlings").query('feed != "mineral" | water != "weekly"')
    panels = lmcheck.plot(lmcheck.lm("height ~ feed * water", data), "means").axes
    assert len({axes.get_ylim() for axes in panels}) == 1
    assert [(text.get_position()[0], text.get_text()) for text in panels[0].texts] == [(2, "not estimable")]


def test_added_variables_allow_for_absorbed_effects():
    formulas = "y ~ x1 + x2 | firm + year", "y ~ x1 + x2 + factor(firm) + factor(year)"
    plots = (lmcheck.plot(lmcheck.lm(formula, dataset("panel")), "added", terms="x2") for formula in formulas)
    assert_allclose(*(dots(plot.axes[0]) for plot in plots), atol=1e-12)


def test_an_event_study_runs_along_time_with_its_reference_at_0():
    data = dataset("panel").assign(since=lambda d: np.where(d.firm % 2, d.year - 2014, -1000))
    fit = lmcheck.lm("y ~ x1 + i(since, ref = c(-1, -1000)) | firm + year", data)
    (axes,) = lmcheck.plot(fit, "event", alpha=0.1, labels={"since": "Years since"}).axes
    estimates, references = (line.get_xydata() for line in axes.lines if line.get_marker() == "o")
    table = lmcheck.tidy(fit, 0.9)[1:]
    assert_allclose(estimates.T, [[-3, -2, 0, 1, 2, 3, 4], table.estimate])
    assert_allclose(
        [ends[:, 1] for ends in axes.collections[0].get_segments()], table[["conf_low", "conf_high"]]
    )
    assert references.tolist() == [[-1, 0]]
    assert axes.get_xlim()[0] > -4
    assert axes.get_xlabel() == "Years since (reference: -1000 and -1)"


def test_an_event_plot_marks_what_is_aliased_and_parts_the_groups():
    data = dataset("panel")
    (axes,) = lmcheck.plot(lmcheck.lm("y ~ i(year, firm > 7) | firm + year", data), "event").axes
    assert texts(axes) == ["aliased"]
    fit = lmcheck.lm("y ~ i(year, sector, ref = 2014, ref2 = 'energy') | firm + year", data)
    titles = [axes.get_title() for axes in lmcheck.plot(fit, "event", terms="year").axes]
    assert titles == [f"y on sector = {name}, by year" for name in sorted(set(data.sector))[1:]]
