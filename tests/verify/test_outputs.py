"""What other programs print, from reference/outputs.json. Those that cannot be run here are imitations."""

import random
import re
import subprocess
import sys

import pandas as pd
import pytest
import statsmodels.formula.api as smf
from support.reference import REFERENCE, recorded

import lmcheck
from lmcheck.errors import LmcheckError
from lmcheck.reconciler import reconciling
from lmcheck.testing import assert_matches_r

CASES = {case["id"]: case for case in recorded("outputs")}
DATA = {name: pd.read_csv(REFERENCE / "data" / f"{name}.csv") for name in ("panel", "mtcars")}
PROSE = "\n\nIn 2019 the survey had 3 waves, and 41.5% of 1,204 people answered (see section 2.1).\n\n"
# One of each format. The others differ from these only in their options.
FORMATS = [
    *("summary, decimal commas", "coeftest, z", "confint", "anova, three models", "Anova II", "drop1"),
    *(
        "estimatr, clustered",
        "fixest, two effects",
        "etable, t",
        "stargazer, one model",
        "texreg, LaTeX",
    ),
    *("modelsummary, p", "tibble", "statsmodels, summary2", "statsmodels, HAC", "summary_col"),
    *("pyfixest, robust", "linearmodels", "pspp"),
    *(
        f"imitation of {name}"
        for name in ("Stata, weighted", "areg", "xtreg", "reghdfe", "esttab", "SAS, REG")
    ),
    *(f"imitation of {name}" for name in ("SAS, GLM", "SPSS", "Excel", "gretl", "EViews", "Minitab", "JMP")),
    *(f"imitation of {name}" for name in ("MATLAB", "Julia", "jamovi")),
]
NUMBER = re.compile(r"(?<![\w.,^=+])(?<![eE]-)(?<![eE]- )\d*[.,]?\d+(?:[eE][-+]? ?\d+)?(?![\w%^]|[.,]\d)")
# Commands, legends, dates, headings and the like.
CLAIMS_NOTHING = re.compile(
    r"^(?:\. |Call:|Model \d|Sample|\s*\w+ ~|\s*\[\d\]|.*(?:Signif|p ?\$?<|p&lt|\\multicolumn|\\cline"
    r"|Date:|Time:|SAS System|A tibble|converged"
    r"|Absorbing|Lower|P>\|[tz]\||\(1\)|Model 1|formula))"
)


def verified(case, text=None):
    return lmcheck.verify(text or case["text"], DATA[case["data"]], response=case["response"])


@pytest.mark.parametrize("name", CASES)
def test_genuine_output_agrees(name):
    case = CASES[name]
    audit, alone = verified(case), lmcheck.verify(case["text"])
    assert audit.ok == case["whole"], audit
    for each in (audit, alone):
        assert not each.counts["disagrees"], each
        assert not each.errors, each
    assert any(
        check.statistic.endswith(("estimate", "_df", "conf_low")) and check.status == "agrees"
        for check in audit.checks
    )


def changes(text, rng):
    """The text with each number changed in turn, by two to seven in its first digit that is not 0."""
    start = 0
    for line in text.split("\n"):
        for number in () if CLAIMS_NOTHING.match(line) else NUMBER.finditer(line):
            before = line[: number.start()].strip()
            if before.endswith(("<", "\N{EN DASH}")) or (not before and len(number[0]) == 1):
                continue  # a looser bound is still true, and the others are levels or count the rows
            digit = re.search(r"[1-9]|0$", number[0].lower().partition("e")[0])
            place = start + number.start() + digit.start()
            other = str((int(text[place]) - 1 + rng.randint(2, 7)) % 9 + 1)
            changed = text[:place] + other + text[place + 1 :]
            yield changed[start + number.start() : start + number.end()], changed
        start += len(line) + 1


@pytest.mark.parametrize("name", FORMATS)
def test_a_changed_number_is_caught_or_listed_as_unchecked(name, monkeypatch):
    monkeypatch.setattr(reconciling, "findings_for", lambda *_: [])  # why it is wrong takes longer to find
    case, missed, count = CASES[name], [], 0
    unchecked = verified(case).counts["unchecked"]
    for number, text in changes(case["text"], random.Random(name)):
        count += 1
        try:
            audit = verified(case, text)
        except LmcheckError:
            continue
        left = [check.stated or "" for check in audit.checks if check.status == "unchecked"]
        listed = any(number in each or number.startswith(f"{each},") for each in left)  # as in F(2,117)
        if not (audit.counts["disagrees"] or listed or audit.counts["unchecked"] > unchecked):
            missed.append(number)
    assert count > 5
    assert not missed


def test_each_model_in_a_document_has_its_own_verdict_and_line():
    cases = [
        case for case in CASES.values() if case["whole"] and case["data"] == "panel" and not case["response"]
    ]
    texts = [case["text"] for case in random.Random(0).sample(cases, 20)]
    audit = lmcheck.verify(PROSE.join(texts), DATA["panel"])
    assert audit.ok, audit
    assert len(audit.parts) >= len(texts)
    before, wrong = (
        PROSE.join(texts) + PROSE,
        CASES["fixest, subset"]["text"].replace("Observations: 75", "Observations: 57"),
    )
    parts = lmcheck.verify(before + wrong + PROSE + texts[0], DATA["panel"]).parts
    assert [part.line for part in parts if not part.ok] == [before.count("\n") + 1]


def test_outputs_need_nothing_between_them():
    names = [
        "fixest, subset",
        "imitation of xtreg",
        "statsmodels, arrays",
        "pspp",
        "estimatr, clustered",
        "drop1",
    ]
    audit = lmcheck.verify("\n".join(CASES[name]["text"] for name in names * 2), DATA["panel"])
    assert audit.ok, audit
    assert len(audit.parts) == 2 * len(names)


SUMMARY = str(lmcheck.summary(lmcheck.lm("y ~ x1 + x2", DATA["panel"])))


@pytest.mark.parametrize(
    "more",
    [
        "F-statistic: 85.34 on 2 and 117 DF,  p-value: < 2.2e-16",
        PROSE + "F-statistic: 85.34 on 2 and 117 DF,  p-value: < 2.2e-16",
        str(lmcheck.anova(lmcheck.lm("y ~ x1 + x2", DATA["panel"]))).replace("280.41", "208.41", 1),
        "            Schaetzung Fehler\n(Intercept)      1.744  0.821\nx1               0.766  0.081",
        "term   first   second\nx1     1.744    0.821\nx2     0.766    0.081",
        "Dispersion:  3.44",
        "> AIC(fit)\n[1] 12.3",
    ],
    ids=["F", "F after prose", "anova", "other headings", "no known heading", "unknown label", "AIC"],
)
@pytest.mark.parametrize("data", [DATA["panel"], None], ids=["data", "alone"])
def test_nothing_after_a_summary_goes_unread(more, data):
    assert lmcheck.verify(SUMMARY, data).ok
    assert not lmcheck.verify(f"{SUMMARY.rstrip()}\n{more}\n", data).ok


@pytest.mark.parametrize(
    "more",
    [
        PROSE,
        "\nThe R-squared of 0.5 means that x1 and x2 explain half, and F = 58.3 is large.\n",
        "\n## Logistic regression\n\nWe shall fit one in 2025, to 1,200 rows.\n",
        f"\n{DATA['panel'].head()}\n",
        f"\n{DATA['panel'].describe()}\n",
    ],
    ids=["prose", "prose with statistics", "a heading", "rows of the data", "a description of the data"],
)
def test_prose_and_the_data_are_no_output(more):
    audit = lmcheck.verify(more + SUMMARY + more, DATA["panel"], prose=False)
    assert audit.ok, audit
    assert len(audit.parts) == 1


def test_a_model_that_is_not_least_squares_is_skipped():
    logit = smf.logit("am ~ wt", DATA["mtcars"]).fit(disp=0).summary()
    audit = lmcheck.verify(f"{SUMMARY}\n{logit}", DATA["panel"])
    assert audit.ok
    assert "Logit" in audit.skipped[0].what


def test_a_table_with_no_response_is_tried_as_the_model_before_it():
    model, limits = CASES["summary, decimal commas"]["text"], CASES["confint"]["text"]
    audit = lmcheck.verify(f"{model}\n{limits}", DATA["panel"])
    assert audit.ok, audit
    assert audit.parts[1].title == audit.parts[0].title
    assert (
        lmcheck.verify(f"{model}\n{limits.replace('0.59', '0.95')}", DATA["panel"]).counts["disagrees"] == 1
    )


@pytest.mark.parametrize(
    ("rows", "kept"),
    [
        ("if year > 2012 & !missing(w)", "year > 2012"),
        ('if inlist(sector, "energy", "retail") & x2 < .', "sector != 'transport'"),
        ("if inrange(firm, 2, 9) in 12/l", "2 <= firm <= 9 and index >= 11"),
    ],
)
def test_statas_conditions_choose_the_rows(rows, kept):
    fit = smf.ols("y ~ x1", DATA["panel"].query(kept)).fit()
    numbers = " ".join(
        f"{each:10.6f}" for each in (fit.params["x1"], fit.bse["x1"], *fit.conf_int().loc["x1"])
    )
    text = f". regress y x1 {rows}\n  y |  Coef.  Std. Err.  [95% Conf. Interval]\n x1 | {numbers}\n"
    assert lmcheck.verify(text, DATA["panel"]).ok
    assert not lmcheck.verify(text.replace(rows, ""), DATA["panel"]).ok


def test_the_second_line_of_a_call_is_no_command():
    text = CASES["plm, within"]["text"]
    call = text[text.index("plm::plm(") : text.index("Balanced")]
    wrapped = text.replace(call, 'plm(formula = y ~ x1 + x2, data = d,\n    index = "firm")\n\n')
    assert lmcheck.verify(f"library(plm)\n{wrapped}", DATA["panel"]).counts["agrees"] > 20
    assert not lmcheck.verify(text.partition("N = 120")[2]).counts["disagrees"]


def test_a_number_asked_of_a_named_fit_is_checked():
    session = "> fit <- lm(y ~ x1, data = d)\n> AIC(fit)\n[1] 523.09\n"  # as R has it
    assert lmcheck.verify(session, DATA["panel"]).ok
    assert lmcheck.verify(session.replace("523", "532"), DATA["panel"]).counts["disagrees"]


def test_a_model_that_the_output_does_not_tell_in_full_is_no_false_alarm():
    panel = DATA["panel"]
    weighted = str(smf.wls("y ~ x1 + x2", panel, weights=panel.w).fit().summary())
    assert "Pass weights=" in lmcheck.verify(weighted, panel).findings[-1].message
    assert lmcheck.verify(weighted, panel, weights="w").ok
    shortened = re.sub(r"x2 .*\n.*\n.*\n", "", CASES["stargazer, one model"]["text"])
    assert lmcheck.verify(shortened, panel).verdict.startswith("INCOMPLETE")
    assert lmcheck.verify(shortened, panel, "y ~ x1 + x2 + sector").ok


def test_stars_follow_the_legend():
    case = CASES["imitation of esttab"]
    assert verified(case, case["text"].replace("* p<0.05, ** p<0.01", "* p<0.02, ** p<0.01")).counts[
        "disagrees"
    ]
    unexplained = verified(case, case["text"].partition("* p<")[0])
    assert unexplained.ok
    assert "No legend" in unexplained.findings[0].message


def test_each_number_leads_back_to_its_place():
    case = CASES["imitation of xtreg"]
    lines = case["text"].split("\n")
    for check in verified(case).checks:
        cell = check.stated
        assert lines[cell.line - 1][cell.start : cell.start + len(cell)] == cell


def test_a_fit_is_held_to_any_format():
    fit = smf.ols("y ~ x1 + x2 + sector", DATA["panel"]).fit()
    for name in ("stargazer, one model", "tibble", "statsmodels, summary2", "drop1"):
        assert_matches_r(fit, CASES[name]["text"])
        with pytest.raises(AssertionError):
            assert_matches_r(smf.ols("y ~ x1 + x2 + sector", DATA["panel"][1:]).fit(), CASES[name]["text"])


def test_reading_loads_no_heavy_library():
    script = (
        "import sys; from lmcheck.sources.reading import read_claims; read_claims(sys.stdin.read());"
        "print(*sorted({'pandas', 'scipy', 'statsmodels'} & set(sys.modules)))"
    )
    text = PROSE.join(CASES[name]["text"] for name in FORMATS)
    run = subprocess.run([sys.executable, "-c", script], input=text, capture_output=True, encoding="utf-8")
    assert (run.stdout.strip(), run.stderr) == ("", "")
