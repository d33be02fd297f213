import os
import random

from design import sample
from design.in_r import assert_as_in_r, build, described_by_r
from support.live_r import NEEDS_R, map_in_r

from lmcheck.design import r_sorted

pytestmark = NEEDS_R

COUNT = int(os.environ.get("LMCHECK_FORMULAS", "300"))
ATOMS = [
    *("x", "z", "a", "b", "o", "flag", "hole", "gap", "größe.cm", "`net income`", "poly(x, 2)", "offset(z)"),
    *("1", "0", "log(z + 1, base = 10)", "ifelse(x > 0 & größe.cm < 170, pmax(x, z, 0.25), -z/3)"),
]


def side(rng, depth):
    if depth == 0 or rng.random() < 0.15:
        return rng.choice(ATOMS)
    if rng.random() < 0.12:
        return f"({side(rng, depth - 1)})^{rng.choice([2, 3])}"
    sign = rng.choice(["+", "+", "+", "+", "-", "*", ":", ":", "/", "%in%"])
    text = f"{side(rng, depth - 1)} {sign} {side(rng, depth - 1)}"
    return f"({text})" if rng.random() < 0.4 else text


def test_generated_formulas():
    rng, data = random.Random(3), sample.frame()
    cases = [{"formula": f"y ~ {side(rng, rng.choice([2, 3, 3]))}"} for _ in range(COUNT)]
    failures = []
    for case, want in zip(cases, described_by_r(cases), strict=True):
        try:
            assert_as_in_r(build(case, data), want)
        except AssertionError as error:
            failures.append(f"{case['formula']}: {str(error)[:200]}")
    assert not failures, f"{len(failures)} differ:\n" + "\n".join(sorted(failures, key=len)[:10])


def test_generated_levels_sort_as_in_r():
    rng = random.Random(5)
    alphabets = [
        "aAbB 1_-.",
        "eéEÉèêëf",
        "aäåæAÄeoøöOØ",
        "sßStTŁlłm",
        "09<>+($%/",
        "иийЙкеёЕαΑάβ中",
        "cçčCnñıiI",
    ]
    lists = [
        sorted({"".join(rng.choices(alphabet, k=rng.randint(1, 4))) for _ in range(150)})
        for alphabet in alphabets
    ]
    for levels, want in zip(lists, map_in_r("function(x) levels(factor(unlist(x)))", lists), strict=True):
        assert r_sorted(levels) == want
