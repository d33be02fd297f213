"""An explanation reads from the top: nothing is used before it is derived, and a line needs no matrix."""

import re

import numpy as np
import pytest
import statsmodels.api as sm
from support.reference import dataset
from support.working import assert_redoes, assert_reproduces

import lmcheck
from lmcheck.manual import CATALOGUE
from lmcheck.writing.blocks import Step, walk
from lmcheck.writing.prose import Math, Prose

SYMBOL = re.compile(r"[A-Z]{2,}|Sx[xy]|Sⱼⱼ|Wald|R̄?²|t\*|[^\W\d_²ᵀ₀-₉ᵢⱼₖₗ][̂̄]?(?:_[A-Za-z]+)?")
DATA_AND_NOTATION = {"x", "y", "X", "w", "W", "i", "j", "Σ", "Σ_g", "Δ", "P", "T", "Z", "π"}
# These must be the left side of an equation. Any other symbol may be introduced in words.
COMPUTED = {
    *SYMBOL.findall("β̂ σ̂ ŷ e RSS TSS MSS SE VIF Sxx Sxy Sⱼⱼ ν n r q h ℓ R² t* M u V̂ Wald"),
    *(Math.of(CATALOGUE[name].symbol).text for name in ("within_ss", "sigma")),
}


def symbols(text):
    """Without functions, such as ln( or F(, whose arguments are symbols of their own."""
    return set(
        SYMBOL.findall(
            re.sub(r"\b(?:ln|[tzF](?=\())|\de[-+]\d+|undefined|response|e_(?:below|above)", " ", text)
        )
    )


def used_too_early(blocks):
    derived, introduced, early = set(), set(DATA_AND_NOTATION), []
    for _, block in walk(blocks):
        prose = block if isinstance(block, Prose) else getattr(block, "lead", Prose())
        for maths in (span.text for span in prose.spans if span.kind == "math"):
            derived |= symbols(maths.partition(" = ")[0]) if " = " in maths else set()
            introduced |= symbols(maths) - COMPUTED
        if isinstance(block, Step):
            left, _, right = block.text.partition(" = ")
            derived |= symbols(left)
            early += [(symbol, block.text) for symbol in symbols(right) - derived - introduced]
    return early


def test_every_quantity_is_derived_before_it_is_used(kind, models):
    explanation = lmcheck.explain(models(kind))
    assert not used_too_early(explanation.blocks())
    assert not used_too_early(explanation.shown_blocks())


@pytest.mark.parametrize("cov_type", ["nonrobust", "HC3", "cluster"])
def test_so_it_is_with_absorbed_effects(cov_type):
    groups = {"groups": "firm"} if cov_type == "cluster" else None
    fit = lmcheck.lm("y ~ x1 + x2 | firm", dataset("panel"), cov_type=cov_type, cov_kwds=groups)
    assert not used_too_early(lmcheck.explain(fit).blocks())


def test_a_quantity_out_of_order_would_be_caught(models):
    explanation = lmcheck.explain(models("quartet1"))
    blocks = [explanation[name].section() for name in ("estimate", "std_error", "sigma")]
    assert "σ̂" in dict(used_too_early(blocks))


def test_one_predictor_is_worked_from_the_means():
    """The sums are R's, such as ``sum((wt - mean(wt))^2)``."""
    explanation = lmcheck.explain(lmcheck.lm("mpg ~ wt", dataset("mtcars")))
    results = {step.pieces[0].text: step.text.split(" = ")[-1] for step in explanation["estimate"].steps}
    assert results == {
        "x̄": "3.21725",
        "ȳ": "20.09062",
        "Sxx": "29.67875",
        "Sxy": "-158.6172",
        "β̂₁": "-5.344472",
        "β̂₀": "37.28513",
    }
    assert explanation["std_error"].steps[0].text.startswith("SE₁ = σ̂ / √Sxx = ")


def _arrays():
    cars = dataset("mtcars")
    return sm.OLS(cars.mpg.to_numpy(), np.column_stack([cars.wt, np.ones(32)])).fit()


@pytest.mark.parametrize(
    "fitted",
    [
        lambda: lmcheck.lm("mpg ~ wt", dataset("mtcars")),
        lambda: lmcheck.lm("mpg ~ wt + offset(drat)", dataset("mtcars"), weights="vs"),
        lambda: lmcheck.lm("log(mpg) ~ factor(am)", dataset("mtcars"), weights="hp"),
        lambda: lmcheck.lm("mpg ~ 0 + wt", dataset("mtcars")),
        _arrays,
    ],
)
def test_one_predictor_needs_no_matrix(fitted):
    explanation = lmcheck.explain(model := fitted())
    assert not re.search("ᵀ|⁻¹|VIF", str(explanation))
    assert not used_too_early(explanation.blocks())
    assert_reproduces(explanation, model)
    for derivation in explanation:
        assert_redoes(derivation)


def test_it_opens_with_one_screen_and_keeps_the_rest_for_those_who_ask(kind, models):
    explanation = lmcheck.explain(models(kind))
    text = str(explanation)
    assert len(text.partition("is the response")[0].splitlines()) <= 30
    assert "import numpy" not in text
    assert explanation["aic"].title


def test_the_overview_has_the_numbers_of_r():
    fit = lmcheck.lm("mpg ~ wt", dataset("mtcars"))
    short, full = (str(lmcheck.explain(fit, full=full)) for full in (False, True))
    overview = " ".join(short.partition("is the response")[0].split())
    assert "wt -5.344 0.5591 -9.559 1.29e-10 -6.486 to -4.203" in overview
    assert re.search(r"3\.046, on 30 degrees.* 75\.3% .* F\(1, 30\) = 91\.38, p = 1\.29e-10", overview)
    assert len(short.splitlines()) < 240
    assert all(part in full and part not in short for part in ("import numpy", "Akaike"))
