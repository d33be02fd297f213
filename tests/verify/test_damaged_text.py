"""Text that is not one whole summary gets a clear error, and nothing else."""

import contextlib
import random
import re

import pytest
from support.printouts import CASES, PASTES, printout
from support.reference import dataset

import lmcheck
from lmcheck.errors import LmcheckError, PrintoutError

GLM = """Call:
glm(formula = am ~ wt, family = binomial, data = mtcars)

Coefficients:
            Estimate Std. Error z value Pr(>|z|)
(Intercept)   12.040      4.510   2.670  0.00759 **
wt            -4.024      1.436  -2.801  0.00509 **

(Dispersion parameter for binomial family taken to be 1)
"""
SCRAPS = [
    *"0159.-+e<>*():`\"' \n#\x00é٣",
    *("NA", "NaN", "Inf", "-Inf", "1e999", "1e-999", "9" * 400, " 0 ", " -1 ", " 1e+300 ", " <2e-16 "),
    *("Coefficients:", "Residuals:", "Call:", "Estimate", "Min", "Signif. codes:", "Standard errors: HC1"),
]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("printout.txt", "not a file's name"),
        ("", "no regression output"),
        (
            "In 2019, 41.5% of 1,204 people answered (see section 2.1), and R-squared was 0.75.",
            "no regression",
        ),
    ],
    ids=lambda value: value[:20],
)
def test_the_message_says_what_the_text_is(text, words):
    with pytest.raises(PrintoutError, match=words):
        lmcheck.verify(text, prose=False)


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("0.035629", "0.O35629", 'The row "X1'),
        ("0.035629", "", 'The row "X1'),
        ("***\nX2", "****\nX2", "this code"),
        ("0.05 ‘.’", "0.06 ‘.’", "legend"),
    ],
)
def test_a_damaged_line_is_named(old, new, words):
    audit = lmcheck.verify(printout("my_df").replace(old, new), dataset("my_df"))
    assert audit.status == ("consistent" if words == "this code" else "incomplete")
    assert any(words in finding.message for finding in audit.findings)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (GLM, "glm"),
        (GLM.partition("\n\n")[2], "not least squares"),
        (printout("my_df").replace("lm(", "MASS::rlm("), "fitted by rlm()"),
    ],
    ids=["glm", "glm without its call", "rlm"],
)
def test_another_kind_of_model_is_named_and_leaves_nothing_to_check(text, words):
    audit = lmcheck.verify(text)
    assert audit.status == "incomplete"
    assert words in audit.skipped[0].what


def test_text_cut_within_a_line_never_passes():
    text, data = printout("quartet1").strip(), dataset("quartet1")
    for end in range(len("Call:\nlm("), text.index("(Intercept)")):
        with pytest.raises(PrintoutError, match="truncated"):
            lmcheck.verify(text[:end], data)
    for end in range(text.index("(Intercept)"), len(text)):
        if text.index("Signif") < end < text.index("Residual standard"):
            continue  # a page may cut the legend off, and that holds no number of the fit
        rest = text[end:].partition("\n")[0]
        if text[end - 1] != "\n" and not re.fullmatch(r"[\d.*\s-]*", rest):  # else a last number may be whole
            with contextlib.suppress(PrintoutError):
                assert not lmcheck.verify(text[:end], data).ok, text[:end]


@pytest.mark.parametrize("end", ["---", "Residual standard", "Multiple", "F-statistic"])
def test_part_of_a_summary_is_read(end):
    text = printout("my_df").partition(end)[0]
    assert lmcheck.verify(text, dataset("my_df")).ok
    assert not lmcheck.verify(text.replace("0.035629", "0.035639"), dataset("my_df")).ok


def test_text_without_its_call_is_tried_on_each_column():
    text = "Coefficients:" + printout("my_df").partition("Coefficients:")[2]
    assert lmcheck.verify(text, dataset("my_df")).ok
    assert lmcheck.verify(text, dataset("my_df").assign(y=range(80))).status == "incomplete"
    assert lmcheck.verify(text, dataset("my_df"), "y ~ .").ok
    assert lmcheck.verify(text, dataset("my_df"), response="y").ok
    assert lmcheck.verify(text).counts == {"agrees": 32, "unchecked": 1}


@pytest.mark.parametrize("remark", ["# as expected", "<- as expected", "as expected"])
def test_a_readers_remarks_are_passed_over(remark):
    text = re.sub(r"(?m)(\*\*\*|freedom)$", rf"\1 {remark}", printout("my_df"))
    assert lmcheck.verify(text, dataset("my_df")).counts == {"agrees": 38}


def test_an_unknown_functions_table_is_read_but_not_refitted():
    text = printout("my_df").replace("lm(", "own_fit(")
    audit = lmcheck.verify(text, dataset("my_df"))
    assert audit.verdict.startswith("INCOMPLETE")
    assert "own_fit()" in " ".join(finding.message for finding in audit.findings)
    assert lmcheck.verify(text.replace("0.737086", "0.837086")).counts["disagrees"]


def test_another_model_in_the_session_is_skipped():
    audit = lmcheck.verify(GLM + printout("my_df"), dataset("my_df"))
    assert [(part.line, part.ok) for part in audit.parts] == [(11, True)]
    assert [(each.line, each.what) for each in audit.skipped] == [(1, "a model fitted by glm()")]


def damaged(text, rng):
    for _ in range(rng.choice([1, 1, 2, 5])):
        start = rng.randrange(len(text) + 1)
        end = start + rng.choice([0, 1, 1, 3, 10, 80])
        text = text[:start] + rng.choice(["", "", rng.choice(SCRAPS), text[start:end] * 2]) + text[end:]
    words = text.split(" ")
    if rng.random() < 0.5:
        words[rng.choice([k for k, word in enumerate(words) if word] or [0])] = rng.choice(SCRAPS)
    return " ".join(words)


@pytest.mark.filterwarnings("error", "ignore::lmcheck.errors.LmcheckWarning")
@pytest.mark.parametrize("seed", range(4))
def test_damage_gives_an_audit_or_a_clear_error(seed):
    rng, frames, audits = random.Random(seed), {}, 0
    for _ in range(250):
        case = rng.choice(list(CASES.values()))
        text = damaged(rng.choice(list(PASTES.values()))(printout(case["id"])), rng)
        if case["data"] not in frames:
            frames[case["data"]] = dataset(case["data"])
        with contextlib.suppress(LmcheckError):
            audit = lmcheck.verify(text, rng.choice([None, frames[case["data"]]]))
            assert audit.verdict in str(audit)
            assert lmcheck.Audit.from_json(audit.to_json()).ok == audit.ok
            audits += 1
    assert audits > 25
