"""Lay out a table that was saved as data, or was pasted with too few or many line ends."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

from lmcheck.documents.blocks import Cell
from lmcheck.sources.text.headings import role_of
from lmcheck.sources.text.layout.lines import BLANK, Line
from lmcheck.sources.text.layout.tokens import MAX_LINE

# The last headings of a table, with its first row on the same line.
_FIRST_ROW = re.compile(
    r"(?:Significance F|Pr > (?:F|\|t\|)|Sig\.|P-value|Upper (?:Bound|[\d.,]+%))"
    r" (?=(?:1 )?(?:Intercept|\(Constant\)|Regression|Model)(?: -?[\d.,]+(?:E[-+]\d+)?){3})"
)
_DECIMALS = re.compile(r"\d[.,]\d{1,20}\s{1,40}-?\d{0,20}[.,]\d")
_DOUBLE_SPACED = re.compile(r"(?<![nw])(?:[nw] (?:  )?){4,}")
_AS_CSV = re.compile(r"\s*(?:Dep\. Variable: *,|, *coef *, *std err *,|Omnibus: *,)")
# A comma between cells, or else a date or a bracket, whose commas stay.
_COMMA = re.compile(r"(?P<kept>\b[A-Z][a-z]{2}, \d\d [A-Z]|\((?:[^()]|\([^()]{0,200}\)){0,200}\))|,")
_NEXT_ROW = re.compile(r"(?<=\d) (?=[^\W\d]|\()")


def with_rows_parted(lines: Sequence[Line]) -> list[Line]:
    """Where a web page has run a table's rows together, each starts with the first word after a number."""
    parted = []
    for line in lines:
        if first := _FIRST_ROW.search(line.text, 0, MAX_LINE):
            starts = [0, first.end(), *(row.end() for row in _NEXT_ROW.finditer(line.text, first.end() + 2))]
            parted += [line.cut(start, end) for start, end in pairwise([*starts, len(line.text)])]
        else:
            parted.append(line)
    return parted


def without_commas(lines: Sequence[Line]) -> list[Line]:
    """statsmodels' ``as_csv`` keeps its columns aligned, and runs its tables together."""
    spaced: list[Line] = []
    within = False
    for line in lines:
        within = bool(_AS_CSV.match(line.text)) or (within and "," in line.text)
        spaced += [BLANK] * bool(within and _AS_CSV.match(line.text))
        spaced.append(Line(line.cells, text=_COMMA.sub(_kept, line.text)) if within else line)
    return spaced


def _kept(found: re.Match[str]) -> str:
    return found["kept"] or " "


def single_spaced(lines: Sequence[Line]) -> list[Line]:
    """A page that makes a paragraph of each line puts an empty one after every row and heading."""
    shape = "".join(" " if not line.text else "n" if _DECIMALS.search(line.text) else "w" for line in lines)
    spacers = {
        k
        for run in _DOUBLE_SPACED.finditer(shape)
        if run[0].count("n") > 1
        for k in range(run.start() + 1, run.end(), 2)
    }
    return [line for k, line in enumerate(lines) if k not in spacers]


def as_printed(lines: Sequence[Line]) -> Iterator[Line]:
    for tabbed, run in groupby(lines, key=lambda line: "\t" in line.text):
        own = list(run)
        yield from _tidied(own) if tabbed and len(own) > 1 else own


def _tidied(lines: list[Line]) -> list[Line]:
    if {"b", "se"} <= {line.text.partition("\t")[0] for line in lines[:4]}:  # Stata's r(table)
        return [Line(column) for column in zip(*(line.fields() for line in lines), strict=False)]
    roles = [role_of(text.strip()) for text in lines[0].text.split("\t", 100)]
    idle = {k for k, role in enumerate(roles) if role in ("model", "label", "remark", "dependent")}
    if not (idle and {"term", "estimate"} <= set(roles)):
        return lines
    rows = [line.fields() for line in lines]
    # SAS names the response in every row.
    responses = {row[k] for row in rows[1:] for k in idle if roles[k] == "dependent" and k < len(row)}
    top = [
        Line([Cell("Dependent Variable:", each.line), each], " ") for each in responses if len(responses) == 1
    ]
    return top + [Line([cell for k, cell in enumerate(row) if k not in idle]) for row in rows]
