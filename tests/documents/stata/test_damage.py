"""No damage to a log, in its commands or its output, makes the reader raise an error of its own."""

import random
from contextlib import suppress

import pytest
from documents.stata.imitation import fit, log, reghdfe, regress, wald, workers

import lmcheck
from lmcheck.errors import InputError

D = workers().assign(town=lambda d: d.region.map({1: "Ely", 2: "St Ives", 3: ""}))
MODEL = fit(D.pay, {"age": D.age, "school": D.school})
STEPS = [
    "xtset firm year, delta(1)",
    'gen long x = L.pay + date("1/2/03", "DM20Y") + length(substr(town, 1, 2)) if tin(2002, 2005) in 1/40',
    "bysort firm (year): egen m = cut(age), at(20(10)60) icodes",
    "egen r = rowsd(pay-school)",
    "recode age (min/30 = 1 young) (else = .), gen(a)",
    "mkspline s1 30 s2 = age",
    "winsor age, gen(w) p(.1)",
    'split town, parse(" ") gen(t)',
    "encode town, gen(code)",
    "tab region, gen(in)",
    "xi i.region*age",
    "order size, after(age)",
    "rename (size region) (n area)",
    "sum age [aw=size], detail",
    "levelsof region, local(all)",
    "local k : word 2 of `all'",
    "merge 1:1 firm year using workers, keep(match) nogen",
    "collapse (mean) pay age school size region [fw=size], by(firm year)",
    "reshape wide pay, i(firm age) j(year)",
    "import excel workers, cellrange(A1:C9) firstrow",
    "infile a str3 b using workers",
    "set obs 50",
    "eststo a: qui areg pay c.age##ib2.region [aw=size], a(firm)",
    "predict double e, resid",
    "scalar b = _b[age] + e(N)",
    "program p",
]
PIECES = [
    "",
    " ",
    "(",
    ")",
    ",",
    "=",
    '"',
    "`",
    "$",
    "-",
    ".",
    "#",
    "*",
    "0",
    "9e99",
    "if",
    "{",
    "}",
    ":",
    "|",
]


def damaged(text, rng):
    at = rng.randrange(len(text))
    return text[:at] + rng.choice(PIECES) + text[at + rng.choice([0, 1, 1, 4, 15, 80]) :]


def sample(rng):
    steps = [damaged(step, rng) if rng.random() < 0.6 else step for step in rng.sample(STEPS, 5)]
    absorbing = reghdfe(fit(D.pay, {"age": D.age}, effects=D.firm), "firm", 8)
    outputs = [
        "reg pay age school",
        regress(MODEL),
        "test age",
        wald(MODEL, "age"),
        "reghdfe pay age, a(firm)",
    ]
    pieces = [damaged(each, rng) if rng.random() < 0.3 else each for each in (*outputs, absorbing)]
    return log("use workers", *steps, *pieces)


@pytest.mark.parametrize("seed", range(30))
def test_a_damaged_log_gets_a_verdict_or_a_refusal(seed):
    with suppress(InputError):
        audit = lmcheck.verify(sample(random.Random(seed)), {"workers": D})
        assert audit.verdict.startswith(("OK", "CONSISTENT", "INCOMPLETE", "FAILED"))
