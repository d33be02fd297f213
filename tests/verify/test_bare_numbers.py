"""What follows a summary in a log. session.txt is R's, with m <- lm(mpg ~ wt + hp, d) and d from mtcars."""

from pathlib import Path

import pandas as pd
import pytest
from support.reference import REFERENCE

import lmcheck

CARS = pd.read_csv(REFERENCE / "data" / "mtcars.csv")
SESSION = "\n" + Path(__file__).with_name("session.txt").read_text()
PRINTED = dict(f"{each}\n".split("\n", 1) for each in SESSION.split("\n> ")[1:])
OF_DATA = ["head(d)", "summary(d)", "str(d)", "cor(d)", "quantile(d$wt)", "summary(d$wt)", "dim(d)"]
OF_MODEL = ["car::vif(m)", "unname(coef(m))", "unname(confint(m))", "AIC(m)"]
either_way = pytest.mark.parametrize("prompts", [True, False])


def log(*commands, prompts=True):
    return "".join(f"> {each}\n" * prompts + PRINTED[each] for each in commands)


@either_way
@pytest.mark.parametrize("command", OF_MODEL)
def test_bare_numbers_after_a_summary_are_listed(command, prompts):
    assert lmcheck.verify(log("summary(m)", command, prompts=prompts), CARS).status == "consistent"


@either_way
def test_they_are_listed_after_other_output_too(prompts):
    assert not lmcheck.verify(log("summary(m)", "head(d)", "car::vif(m)", prompts=prompts), CARS).ok


@either_way
@pytest.mark.parametrize(("command", "number"), [("coef(m)", "3.877830"), ("confint(m)", "5.171916")])
def test_estimates_and_limits_after_a_summary_are_checked(command, number, prompts):
    text = log("summary(m)", command, prompts=prompts)
    assert lmcheck.verify(text, CARS).ok
    changed = text.replace(number, "4" + number[1:])
    assert not lmcheck.verify(changed, CARS).ok
    assert not lmcheck.verify(changed).ok


@either_way
@pytest.mark.parametrize("command", [*OF_DATA, "vcov(m)"])
def test_what_is_no_estimate_is_skipped(command, prompts):
    assert lmcheck.verify(log(command, "summary(m)", command, prompts=prompts), CARS).ok


def test_a_series_under_the_names_of_terms_is_listed():
    series = "\n\n\nwt    1.766625\nhp    1.766625\ndtype: float64\n"
    assert lmcheck.verify(log("summary(m)") + series, CARS).status == "consistent"


def test_a_long_log_with_prose_is_ok():
    prose = "\nSo wt lowers mpg by 3.88, and hp by 0.03, in 32 cars from 1974.\n"
    assert lmcheck.verify(log("summary(m)", "mean(d$wt)", "colMeans(d)", *OF_DATA) + prose, CARS).ok
