"""``anova --type``, ``means`` and ``diagnose``, against what R recorded."""

import json

import pytest
from numpy.testing import assert_allclose
from support.reference import REFERENCE, dataset, recorded

import lmcheck

DATA = str(REFERENCE / "data" / "seedlings.csv")
CASES = recorded("inference")
FORMULA, ANSWERS = CASES[0]["formula"], CASES[0]["answers"]


def column(printed, table, name):
    return [row[name] for row in json.loads(printed.stdout)[table]]


@pytest.mark.parametrize(("kind", "answer"), [("2", "type2"), ("iii", "type3")])
def test_anova_of_each_type(run, kind, answer):
    assert run("anova", DATA, FORMULA, "--type", kind).stdout.startswith(ANSWERS[answer]["text"])


def test_robust_term_tests(run):
    printed = run("anova", DATA, FORMULA, "--type", "2", "--cov-type", "HC3", "--json")
    assert_allclose(column(printed, "anova", "F value")[:-1], ANSWERS["robust2"][0][:-1])


def test_means_and_pairs(run):
    printed = run("means", DATA, FORMULA, "feed", "--by", "water", "--adjust", "holm", "--json")
    assert_allclose(column(printed, "means", "estimate"), ANSWERS["means"][0])
    assert_allclose(column(printed, "pairs", "p_value"), ANSWERS["pairs"]["holm"][4])
    text = run("means", DATA, FORMULA, "feed", "--control", "control").stdout
    assert "mineral - control" in text
    assert "OK" in text


def test_slopes_at_given_values(run):
    case = next(case for case in CASES if "at" in case)
    at = ["--at", "start=4", "--at", "start=7"]
    printed = run("means", DATA, case["formula"], "feed", "--slope-of", "start", *at, "--json")
    assert_allclose(column(printed, "slopes", "estimate"), case["answers"]["slopes"][0], 1e-5)


def test_what_diagnose_flags_leaves_the_exit_status_alone(run):
    printed = run("diagnose", DATA, FORMULA, "--json", "--alpha", "0.5")
    assert_allclose(column(printed, "diagnostics", "statistic")[0], ANSWERS["breusch_pagan"][0])
    assert any(column(printed, "diagnostics", "flagged"))
    assert "influential is row 5." in run("diagnose", DATA, FORMULA).stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["anova", FORMULA, "--type", "4"], "--type"),
        (["anova", FORMULA, "height ~ 1", "--type", "2"], "one model"),
        (["means", FORMULA, "food"], "`feed`"),
        (["means", FORMULA, "feed", "--at", "start"], "NAME=VALUE"),
        (["means", FORMULA, "feed", "--at", "start=high"], "finite numbers"),
        (["diagnose", FORMULA, "--alpha", "1"], "--alpha"),
    ],
)
def test_bad_input(run, arguments, message):
    assert message in run(arguments[0], DATA, *arguments[1:], status=2).stderr


def test_contrasts_and_their_options(run):
    fit, start = lmcheck.lm(FORMULA, dataset("seedlings")), ["means", DATA, FORMULA, "feed"]
    own = {"fed - control": [1 / 2, -1, 1 / 2]}
    for options, result, expected in [
        (["--contrast", "fed - control=1/2,-1,0.5"], "contrasts", lmcheck.contrast(fit, "feed", own)),
        (
            ["water", "--contrast", "poly", "--contrast", "pairwise", "--adjust", "fdr"],
            "contrasts",
            lmcheck.contrast(fit, ["feed", "water"], ["poly", "pairwise"], adjust="fdr"),
        ),
        (
            ["--control", "control", "--proportional", "--standardised"],
            "pairs",
            lmcheck.pairwise(fit, "feed", control="control", average="proportional", standardised=True),
        ),
    ]:
        printed = run(*start, *options, "--json")
        for name in ("estimate", "p_value"):
            assert_allclose(column(printed, result, name), expected.to_frame()[name])
    assert "NAME=WEIGHTS" in run(*start, "--contrast", "c=1,x", status=2).stderr


def test_effect_sizes_and_fixed_effects(run):
    sizes = lmcheck.effect_sizes(lmcheck.lm(FORMULA, dataset("seedlings")), 0.9, type=3).to_frame()
    printed = run("effect-sizes", DATA, FORMULA, "--type", "3", "--level", "0.9", "--json")
    assert_allclose(column(printed, "effect_sizes", "conf_high"), sizes.conf_high)
    printed = run("fixed-effects", DATA, "height ~ 1 | feed", "--json")
    assert_allclose(
        column(printed, "fixed_effects", "estimate"), dataset("seedlings").groupby("feed").height.mean()
    )
