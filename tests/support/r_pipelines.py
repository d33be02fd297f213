"""R code that prepares data, what R makes of it, and what lmcheck does. Run this file to record R's side."""

import json
import random
from pathlib import Path

import numpy as np
from support.live_r import map_in_r

from lmcheck.design.syntax import Name
from lmcheck.design.values import Factor
from lmcheck.documents.statement import Statement
from lmcheck.documents.steps.r import parse
from lmcheck.documents.steps.replay import Replay, Source
from lmcheck.documents.steps.session import Session

HERE = Path(__file__).parents[1] / "documents" / "steps"
RECORDED = HERE / "recorded_in_r.jsonl"
N_RECORDED = 60
IDIOMS = (HERE / "idioms.R").read_text(encoding="utf-8").strip().split("\n\n")[1:]
FILES = {
    "d": """id,x,y,z,k,g,day,t
1,0.5,3,2.5,1,a,1/5/2020,"$1,200"
2,-1.25,NA,4,2,b,2/29/2020,$35
3,NA,1,1.5,4,c,12/31/2019,$7
4,2,-2,30,3,a,3/1/2021,$12.50
5,0.5,0,3.25,2,b,7/4/2020,$0
6,-3,5,6,1,a,1/1/2021,$99
7,1.75,NA,5.5,3,c,10/10/2020,$5
8,NA,2,2,2,b,6/15/2020,$41
9,4,2,7.75,4,a,11/2/2020,$8
10,-0.5,-1,4,1,b,5/20/2020,$16
""",
    "e": "g,s,rate\na,1,0.1\nb,2,0.25\nb,3,NA\nq,1,0.5\n",
}
OPENING = "library(dplyr); library(tidyr); library(tibble); library(stringr); library(lubridate)\n"
IN_R = """function(item) {
  suppressMessages(eval(parse(text = item$opening)))
  for (name in names(item$files)) assign(name, read.csv(text = item$files[[name]]), globalenv())
  scope <- new.env(parent = globalenv())
  suppressWarnings(suppressMessages(eval(parse(text = item$code), scope)))
  lapply(as.list(scope$r), function(column) list(
    cells = I(if (is.numeric(column) || is.logical(column)) sprintf("%.17g", as.numeric(column))
              else ifelse(is.na(column), "<NA>", as.character(column))),
    kind = if (is.factor(column)) I(levels(column)) else if (is.character(column)) "text" else "numbers"))
}"""


def in_r(codes):
    return map_in_r(IN_R, [{"opening": OPENING, "files": FILES, "code": code} for code in codes])


class Followed:
    """The frame `r`, after some code that starts from the files in a folder."""

    def __init__(self, code, folder, printed=""):
        for name, text in FILES.items():
            (folder / f"{name}.csv").write_text(text)
        self.replay = Replay([Source(folder / f"{name}.csv", name) for name in FILES])
        loads = OPENING + 'd <- read.csv("d.csv"); e <- read.csv("e.csv")'
        statements = [Statement("R", loads, 1), Statement("R", code, 3, printed)]
        self.step = Session("R", parse, statements, self.replay).meaning("r")

    def value(self, name):
        return self.replay.value(self.step, Name(name))

    def is_certain(self, name):
        return self.replay.is_certain(self.step, Name(name))

    def agrees_with(self, columns):
        """Cell for cell, in the same order, of the same kind, and with nothing in doubt."""
        assert list(self.replay.names(self.step)) == list(columns)
        for name, column in columns.items():
            value, cells = self.value(name), column["cells"]
            if isinstance(value, Factor):
                assert ("text" if value.text else list(value.levels)) == column["kind"], name
                assert [(*value.levels, "<NA>")[code] for code in value.codes] == cells, name
            elif column["kind"] == "numbers":
                expected = [float("nan" if cell == "NA" else cell) for cell in cells]
                np.testing.assert_allclose(
                    value.values.ravel(), expected, rtol=1e-12, atol=1e-13, err_msg=name
                )
            else:  # with no cell to tell by, the kind is not known
                assert (
                    value.missing().tolist() == [cell == "<NA>" for cell in cells] == [True] * len(cells)
                ), name
            assert self.is_certain(name), name


def random_pipeline(seed):
    """A few steps of base R and of dplyr. They keep the columns `id`, `x`, `y`, `z`, `k` and `g`."""
    draw = random.Random(seed)
    pick, pipe = draw.choice, draw.choice([" %>% ", " |> "])

    def number(of="", depth=2):
        column = of + pick("xyzk")
        if not depth:
            return pick([column, column, str(pick([1, 2, 0.5]))])
        inner = number(of, depth - 1)
        return pick(
            [
                f"({column} {pick('+-*')} {inner})",
                f"{pick(['abs', 'floor', 'round', 'cumsum', 'rev', 'lag', 'lead', 'min_rank'])}({column})",
                f"({column} - "
                f"{pick(['mean', 'median', 'sum', 'sd'])}({column}{pick(['', ', na.rm = TRUE'])}))",
                f"ifelse({test(of)}, {column}, {inner})",
                f"{pick(['pmax', 'coalesce'])}({column}, {inner})",
                f"({column} {pick(['%%', '%/%', '^', '/'])} 2)",
            ]
        )

    def test(of=""):
        simple = [
            f"{of}{pick('xyzk')} {pick(['>', '<=', '!=', '>='])} {pick([0, 1, 2])}",
            f"!is.na({of}{pick('xy')})",
            f'{of}g != "{pick("abc")}"',
            f"{of}k %in% c(1, 2, {pick([3, 4])})",
        ]
        return pick(simple) if draw.random() < 0.6 else f"({pick(simple)} {pick('&||')} {pick(simple)})"

    def base(new):
        return pick(
            [
                f"r${pick([new, 'x', 'y'])} <- {number('r$')}",
                f"r${pick('xyz')}[{test('r$')}] <- {pick(['NA', '0', '7'])}",
                f"r <- r[{test('r$')}, ]",
                f"r <- r[which({test('r$')}), ]",
                f"r <- subset(r, {test()})",
                f"r <- transform(r, {new} = {number()})",
                f"r <- r[order(r${pick('xykg')}, -r$z), ]",
                f"r <- r[-{pick([1, 2])}, ]",
                f"r${new} <- factor(r${pick('kg')})",
                f"r${new} <- with(r, {number()})",
            ]
        )

    def verb(new):
        return pick(
            [
                f"mutate({new} = {number()})",
                f"mutate({pick('xy')} = {number()}, {new} = x + y)",
                f'mutate({new} = case_when({test()} ~ "u", {test()} ~ "v"))',
                f"filter({test()})",
                f"filter(row_number() {pick(['> 1', '<= 3', '< n()'])} | k == 1)",
                f"arrange({pick(['x', 'desc(y)', 'g, desc(z)'])})",
                f"drop_na({pick('xy')})",
                f"fill({pick('xy')})",
                f"distinct({pick(['g, k', 'z'])}, .keep_all = TRUE)",
                f"{pick(['left', 'inner', 'right', 'full'])}_join(select(e, g, {new} = rate), by = 'g')",
            ]
        )

    def chain(new):
        verbs = [verb(f"{new}{k}") for k in range(draw.randint(1, 2))]
        grouped = [f"group_by({pick(['g', 'k', 'g, k'])})"] if draw.random() < 0.5 else []
        return "r <- " + pipe.join(["r", *grouped, *verbs, "as.data.frame()"])

    lines = [pick([base, chain])(f"v{k}") for k in range(draw.randint(2, 4))]
    if draw.random() < 0.25:
        summaries = "summarise(n = n(), x = mean(x, na.rm = TRUE), z = sum(z))"
        lines.append("r <- " + pipe.join(["r", f"group_by({pick(['g', 'k, g'])})", summaries]))
    return "\n".join(["r <- select(d, id:g)", *lines])


if __name__ == "__main__":
    codes = [*IDIOMS, *map(random_pipeline, range(N_RECORDED))]
    (version,) = map_in_r(
        'function(item) paste(R.version.string, "with dplyr", packageVersion("dplyr"))', [0]
    )
    lines = [version, *({"code": code, "r": r} for code, r in zip(codes, in_r(codes), strict=True))]
    RECORDED.write_text("".join(json.dumps(line, separators=(",", ":")) + "\n" for line in lines))
