"""Stata's expressions and commands. No Stata ran: each expected value is worked out here with pandas or
NumPy, or follows from a definition in Stata's manuals."""

from datetime import date

import numpy as np
import pandas as pd
import pytest
from documents.stata.replayed import Replayed, single

NA = np.nan
D = pd.DataFrame(
    {
        "id": [1, 1, 1, 2, 2, 2],
        "year": [2001, 2002, 2004, 2001, 2002, 2003],
        "income": [10, 30, NA, 25, 15, 50],
        "kids": [0, 2, 1, NA, 3, 2],
        "town": ["Ely", "Bath", "", "Ely", "York", "Bath"],
    }
)
BY_ID = D.groupby("id").income


def after(code, **frames):
    return Replayed(f"use d\n{code}", d=D, **frames)


def days(*parts):
    return (date(*parts) - date(1960, 1, 1)).days


EXPRESSIONS = {
    ". > 1e300": 1,
    ". == .": 1,
    "!.": 0,
    ". & 1": 1,
    "1 / 0": NA,
    "ln(0)": NA,
    "sqrt(-1)": NA,
    "-2^2": -4,
    "2^3^2": 64,
    "1 | 0 & 0": 1,
    "3 > 2 > 1": 0,
    "round(2.5) + round(-2.5)": 1,
    "round(5.2, 2)": 6,
    "int(-5.8)": -5,
    "mod(-1, 3)": 2,
    "max(1, ., 3)": 3,
    "cond(., 1, 2)": 1,
    "cond(., 1, 2, 3)": 3,
    "inrange(., 1, .)": 0,
    "inrange(5, 1, .)": 1,
    "inlist(2, 1, 2)": 1,
    "float(.1) == .1": 0,
    "irecode(3, -10, -5, -3, -3, 0, 15, .)": 5,
    "recode(4, 2, 5, 9)": 5,
    "clip(7, 1, 5)": 5,
    '"B" < "a"': 1,
    'real("5.2") + 1': 6.2,
    'real("hello")': NA,
    'strpos("this", "is")': 3,
    'length(trim("  ab "))': 2,
    'regexm("a12", "^a[0-9]+$")': 1,
    'substr("abcdef", 2, 3)': "bcd",
    'substr("abcdef", -3, .)': "def",
    'substr("ab-c", 1, strpos("ab-c", "-") - 1)': "ab",
    'subinstr("this is the day", "is", "X", 1)': "thX is the day",
    'word("a b c", -1)': "c",
    'upper("a") + proper("mR. joHn")': "AMr. John",
    'string(4) + string(7, "%02.0f")': "407",
    "mdy(2, 29, 2020)": days(2020, 2, 29),
    "mdy(2, 29, 2021)": NA,
    'date("1/15/08", "MDY", 2019)': days(2008, 1, 15),
    'date("1/15/51", "MD19Y")': days(1951, 1, 15),
    'date("20200131", "YMD")': days(2020, 1, 31),
    'date("March 3, 1999", "MDY")': days(1999, 3, 3),
    'date("no date", "DMY")': NA,
    "td(02jan1960)": 1,
    "dow(td(03jan1960))": 0,
    "tq(1961q2)": 5,
    'monthly("1961-03", "YM")': 14,
    "qofd(mdy(12, 31, 1959))": -1,
    "dofm(ym(2000, 3))": days(2000, 3, 1),
    "week(mdy(12, 31, 2020))": 52,
    "year(.)": NA,
}


@pytest.mark.parametrize("expression", EXPRESSIONS)
def test_expressions(expression):
    after(f"gen double x = {expression}").holds("x", [EXPRESSIONS[expression]] * 6)


COMMANDS = {
    "gen x = income / 7": single(D.income / 7),
    "gen double x = income / 7": D.income / 7,
    "set type double\ngen x = income / 7": D.income / 7,
    "gen byte x = income * 2.55": [25, 76, NA, 63, 38, NA],
    "gen byte x = 1\nreplace x = income / 7": single(D.income / 7),
    "gen long x = 1\nreplace x = income / 7": D.income / 7,
    "g x = inc > 20": [0, 1, 1, 1, 0, 1],
    "gen x = 1 if kids\nreplace x = 5 in -2/l": [NA, 1, 1, 1, 5, 5],
    "gen x = kids\nreplace x = .a if x == 2": [0, NA, 1, NA, 3, NA],
    "gen x = sum(income)": [10, 40, 40, 65, 80, 130],
    "gen x = income[_n-1]": D.income.shift(),
    "bysort id (year): gen x = income - income[1]": D.income - BY_ID.transform("first"),
    "bys id (year): gen x = _N - _n": [2, 1, 0, 2, 1, 0],
    "gen x = income\nreplace x = x[_n-1] if missing(x)": D.income.ffill(),
    "xtset id year\ngen x = L.income": [NA, 10, NA, NA, 25, 15],
    "xtset id year\ngen x = D.income + F0.kids": [NA, 22, NA, NA, -7, 37],
    "xtset id year\ngen x = tin(2002, )": D.year >= 2002,
    'gen x = real(regexs(1)) if regexm(string(year), "^200([12])")': [1, 2, NA, 1, 2, NA],
    "egen x = mean(income), by(id)": BY_ID.transform("mean"),
    "bys id: egen x = total(income) if year > 2001": [NA, 30, 30, NA, 65, 65],
    "egen x = sd(income)": single([D.income.std()] * 6),
    "egen x = std(income)": single((D.income - 26) / D.income.std()),
    "egen x = count(town), by(id)": [2, 2, 2, 3, 3, 3],
    "egen x = pctile(income), p(40)": [20] * 6,
    "egen x = mad(income)": [10] * 6,
    "egen x = group(town)": [2, 1, NA, 2, 3, 1],
    "egen x = tag(town)": [1, 1, 0, 0, 1, 0],
    "egen x = rank(kids)": D.kids.rank(),
    "egen x = rank(kids), field": D.kids.rank(method="min", ascending=False),
    "egen x = seq(), by(id)": [1, 2, 3, 1, 2, 3],
    "egen x = rowmean(income kids)": D[["income", "kids"]].mean(axis=1),
    "egen x = rowtotal(income-kids)": D[["income", "kids"]].sum(axis=1),
    "egen x = rowsd(id income kids)": single(D[["id", "income", "kids"]].std(axis=1)),
    "egen x = rowfirst(income kids)": D.income.fillna(D.kids),
    "egen x = anycount(id kids), values(1 3)": [1, 1, 2, 0, 1, 0],
    "egen x = cut(income), at(10, 25, 50)": [10, 25, NA, 25, 10, NA],
    "egen x = cut(income), at(10(20)70) icodes": [0, 1, NA, 0, 0, 2],
    'egen x = concat(id town), punct("_")': D.id.astype(str) + "_" + D.town,
    "xtile x = income, nq(2)": [1, 2, NA, 1, 1, 2],
    "recode kids (0 = 9) (1/2 = 0) (missing = -1), gen(x)": [9, 0, 0, -1, 3, 0],
    "recode kids (2/max = 1) (else = 0) if id == 1, gen(x)": [0, 1, 0, NA, NA, NA],
    "clonevar x = kids\nmvdecode x, mv(2 3)": [0, NA, 1, NA, NA, NA],
    "winsor income, gen(x) p(.2)": [15, 30, NA, 25, 15, 30],
    "mkspline low 20 x = income": (D.income - 20).clip(lower=0),
    "encode town, gen(x)": [2, 1, NA, 2, 3, 1],
    "encode(town), gen(x)": [2, 1, NA, 2, 3, 1],
    "encode town, gen(code)\ndecode code, gen(x)": D.town,
    "tostring year, gen(text)\nsplit text, parse(00) destring\nrename text2 x": D.year - 2000,
    "tab kids, gen(k)\nrename k3 x": (D.kids == 2).where(D.kids.notna()).astype(float),
    "xi i.id*income\nrename _IidXincome_2 x": (D.id == 2) * D.income,
    "mark x if id == 2\nmarkout x kids": [0, 0, 0, 0, 1, 1],
    "sum income if id == 2\ngen x = income - r(mean)": D.income - 30,
    "sum income [aw=kids]\nscalar m = r(mean)\ngen x = m": single([205 / 7] * 6),
    "_pctile income, p(20 50)\ngen x = r(r1) + r(r2)": [37.5] * 6,
    "count if kids > 1\nlocal n = r(N)\ngen x = `n'": [4] * 6,
    "gen x = 0\nforvalues k = 1/3 {\nreplace x = x + `k' * id\n}": 6 * D.id,
    "global v id year\ngen x = 0\nforeach v of global v {\nreplace x = x + `v'\n}": D.id + D.year,
    "local k 0\ngen x = 0\nwhile `k' < 3 {\nlocal ++k\nreplace x = x + `k'\n}": [6] * 6,
    "gen x = 0\nlevelsof id, local(all)\nforeach k of local all {\nreplace x = 3 * `k' if id == `k'\n}": 3
    * D.id,
    "local all id year\ngettoken y rest : all\ngen x = `rest' - `y'": D.year - D.id,
    "if _N > 9 {\ngen x = 1\n}\nelse {\ngen x = 2\n}": [2] * 6,
    "program twice\nargs v\ngen x = 2 * `v'\nend\ntwice id": 2 * D.id,
    "#delimit ;\ngen x = id\n + 1; * a remark;\n#delimit cr\nreplace x = x /// more\n * 2": 2 * D.id + 2,
    "capture gen id = 5\ngen x = id": D.id,
    "gen x = id\npreserve\ndrop if id == 1\nrestore": D.id,
    "drop if income > 20\ngen x = income": [10, 15],
    "gsort -year -id\ngen x = year + id": [2005, 2005, 2004, 2003, 2003, 2002],
    "duplicates drop town, force\ngen x = year": [2001, 2002, 2004, 2002],
    "expand kids if id == 1\ngen x = year": [*D.year, 2002],
    "expand kids if id == 1, generate(x)": [0] * len(D) + [1],
    "set obs 7\ngen x = id": [*D.id, NA],
    "collapse (mean) x = income, by(id)": [20, 30],
    "collapse (sum) x = income [fw=kids], by(id)": [60, 145],
    "collapse (lastnm) x = income, by(id)": [30, 50],
    "contract year, freq(x)": [2, 2, 1, 1],
    "keep id year income\nreshape wide income, i(id) j(year)\ngen x = income2003": [NA, 50],
    "keep id year kids\nreshape wide kids, i(id) j(year)\nreshape long kids, i(id) j(t)\ngen x = kids": [
        *(0, 2, NA, 1, NA, 3, 2, NA)
    ],
    "tempfile t\nkeep in 1/2\nsave `t'\nappend using `t'\ngen x = income": [10, 30, 10, 30],
}


@pytest.mark.parametrize("code", COMMANDS)
def test_commands(code):
    expected = COMMANDS[code]
    after(code).holds("x", list(expected) if isinstance(expected[0], str) else np.asarray(expected, float))


FIRMS = pd.DataFrame({"id": [2, 3], "x": [20, 30]})


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("merge m:1 id using firms", [NA, NA, NA, 20, 20, 20, 30]),
        ("merge m:1 id using firms, keep(match) nogen", [20, 20, 20]),
        ("sort id year\nmerge id using firms, nokeep", [NA, NA, NA, 20, 20, 20]),
        ("merge 1:1 _n using firms", [20, 30, NA, NA, NA, NA]),
        ("joinby id using firms", [20, 20, 20]),
    ],
)
def test_joins(code, expected):
    after(code, firms=FIRMS).holds("x", expected)


def test_rows_that_a_merge_adds_bring_their_own_values():
    after("merge m:1 id using firms", firms=FIRMS.assign(year=1990)).holds("year", [*D.year, 1990])


def test_a_saved_file_does_not_stand_for_one_of_its_name_in_another_folder():
    after("drop in 1\nsave clean/d\nuse clean/d").holds("id", D.id[1:])
    after("drop in 1\nsave clean/d\nuse raw/d").holds("id", D.id)


def test_names_and_their_order():
    assert after(
        "rename (id kids) (unit n)\nrename in* pay*\norder town, first\ndrop year-paycome"
    ).names == [*("town", "unit", "n")]
    assert after("gen x = 1, after(id)\nkeep id-year").names == ["id", "x", "year"]


@pytest.mark.parametrize(
    ("code", "spoiled"),
    [
        ("gen x = runiform()", {"x"}),
        ("gen x = id\nreplace x = mystery(id)", {"x"}),
        ("gen x = id if $unset", {"x"}),
        ("sort id\ngen x = _n", {"x"}),
        ("gen x = id\nreplace x = x[_n-1] + 1", {"x"}),
        ("logit kids income\npredict x", {"x"}),
        ("gen x = id\nhistogram x\nttest x, by(id)", set()),
        ("gen x = id\nsample 50", {"x", "year"}),
        ("gen x = id\nmystery x", {"x", "year"}),
        ("gen x = id\nmerge m:m id using d", {"x", "year"}),
    ],
)
def test_a_step_that_is_not_followed_spoils_only_what_it_may_touch(code, spoiled):
    data = after(code)
    assert {name for name in ("x", "year") if not data.is_certain(name)} == spoiled


@pytest.mark.parametrize("seed", range(5))
def test_random_pipelines_agree_with_pandas(seed):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame({"g": rng.integers(1, 5, 60), "t": rng.permutation(60), "x": rng.normal(size=60)})
    frame["x"] = single(frame.x.where(rng.random(60) > 0.2))
    steps = {
        "replace x = x * 1.7 if x > 0": lambda d: d.assign(x=single(d.x.where(d.x <= 0, d.x * 1.7)).tolist()),
        "drop if x > 2 & g == 1": lambda d: d[(d.x <= 2) | (d.g != 1)],
        "sort t\nreplace x = x[_n+1]": lambda d: d.sort_values("t").assign(x=lambda d: d.x.shift(-1)),
        "bys g (t): drop if _n == 1": lambda d: d[d.t > d.groupby("g").t.transform("min")],
        "egen m = max(x), by(g)\nreplace x = m - x\ndrop m": lambda d: d.assign(
            x=single(d.groupby("g").x.transform("max") - d.x)
        ),
    }
    chosen, expected = rng.choice(list(steps), 8), frame
    for code in chosen:
        expected = steps[code](expected)
    Replayed("\n".join(["use d", *chosen, "sort t"]), d=frame).holds("x", expected.sort_values("t").x)
