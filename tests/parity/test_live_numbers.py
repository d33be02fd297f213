"""Number formatting against a live R, from the least magnitudes to the greatest."""

import random

import pytest
from parity.comparison import assert_same_formats
from support.live_r import NEEDS_R, map_in_r

from lmcheck.rtext.layout import matrix_lines, vector_lines

pytestmark = NEEDS_R


def number(rng, exponent):
    kind = rng.choices(["any", "short", "tie", "nines", "special"], [8, 4, 3, 2, 1])[0]
    if kind == "special":
        return rng.choice([0.0, -0.0, None, "NaN", "Inf", "-Inf"])
    length = rng.randint(0, 8)
    mantissa = {
        "any": repr(rng.uniform(1, 10)),
        "short": f"{rng.uniform(1, 9):.{length}f}",
        "tie": f"{rng.uniform(1, 9):#.{length}f}5",
        "nines": f"9.{'9' * length}{rng.randint(0, 9)}",
    }[kind]
    return float(f"{rng.choice('+-')}{mantissa}e{exponent}")


@pytest.mark.parametrize(("least", "greatest"), [(-5, 6), (-20, 20), (-105, -95), (95, 105), (-290, 290)])
def test_numbers_are_formatted_as_in_r(least, greatest):
    rng = random.Random(least)
    cases = []
    for _ in range(1000):
        centre, spread = rng.randint(least, greatest), rng.choice([0, 1, 3, 8])
        values = [number(rng, centre + rng.randint(-spread, spread)) for _ in range(rng.randint(1, 6))]
        cases.append({"values": values, "digits": rng.randint(1, 10)})
    for case, r in zip(cases, map_in_r("number_results", cases), strict=True):
        assert_same_formats(case, r)


def test_names_are_aligned_and_wrapped_as_in_r():
    rng = random.Random(1)
    alphabet = [
        *"abc \"'`\\\t\n\x01\x7f\x85\xadöß身長ｱＡ한🙂\u200b\u2028",
        "e\u0301",
        "\u1112\u1161\u11ab",
        "कि",
    ]
    cases = []
    for _ in range(300):
        names = ["".join(rng.choices(alphabet, k=rng.randint(1, 30))) for _ in range(rng.randint(1, 6))]
        cases.append({"names": names, "cells": [str(rng.randrange(10 ** rng.randint(1, 12))) for _ in names]})
    in_r = """function(case) {
      x <- setNames(unlist(case$cells), unlist(case$names))
      m <- cbind(A = x, B = x, C = x)
      list(vector = printed(x, quote = FALSE), matrix = printed(m, quote = FALSE, right = TRUE))
    }"""
    for case, r in zip(cases, map_in_r(in_r, cases), strict=True):
        names, cells = case["names"], case["cells"]
        assert "\n".join([*vector_lines(names, cells), ""]) == r["vector"]
        assert "\n".join([*matrix_lines(names, [(heading, cells) for heading in "ABC"]), ""]) == r["matrix"]
