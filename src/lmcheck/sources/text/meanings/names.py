"""Give each coefficient a name that stands alone, where a table spreads it over several rows."""

import re
from collections.abc import Sequence

from lmcheck.core.design import INTERCEPT
from lmcheck.sources.text.layout.rows import Row
from lmcheck.sources.text.layout.tabulations import Tabulation
from lmcheck.sources.text.meanings.commands import Instruction
from lmcheck.sources.text.meanings.dialects import JMP, Dialect

# How makers of tables write a level or a power, and how patsy or R would.
_RESPELLINGS = (
    (re.compile(r"\*\*(.+)\*\*"), r"\1"),  # pander's bold
    (re.compile(r"\[([\w.]+)=([^\]]+)\]"), r"\1[\2]"),  # SPSS
    (re.compile(r"([\w.()]+)(?:::| ?= ?|: )(?![\d.]+\)|[=(])([^:\[\]]+)"), r"\1[\2]"),  # fixest and Julia
    (re.compile(r"I\(([\w.]+)([23])\)"), r"I(\1^\2)"),  # stargazer drops the sign
    (re.compile(r"([\w.]+) square"), r"I(\1^2)"),
    (re.compile(r"([\w.]+) cube"), r"I(\1^3)"),
    (re.compile(r"([\w.]+) ?\^ ?([23])"), r"I(\1^\2)"),  # R's polynomial contrasts start at ^4
)
ELISION = re.compile(r"[\[(<]? ?(?:\.{3,}|…|⋮|snip|.{0,20}omitted) ?[\])>]?")  # in place of some rows
_CROSS = re.compile(r" [x×&*#] |(?<!:):(?![: ])(?![^\[(]*[\])])")


def named_rows(
    table: Tabulation, rows: Sequence[Row], dialect: Dialect, instruction: Instruction | None
) -> list[tuple[str, Row]]:
    barred = any(line.bar for line in table.lines)
    labelled = any(stub.role == "label" for stub in table.stubs)
    named: list[tuple[str, Row]] = []
    title, fresh = "", False
    for row in rows:
        if ELISION.fullmatch(row.label) or (labelled and not row.cells):  # where SAS's label runs on
            continue
        if not row.cells and named and dialect.name == "SPSS":  # a long label runs on below its numbers
            named[-1] = (f"{named[-1][0]} {row.label}", named[-1][1])
            continue
        if not row.cells:
            # Stata breaks a long title into lines, and ends a factor with an empty row.
            title = (title + row.label if fresh and barred and row.label else row.label).rstrip(":")
            fresh = bool(title)
            continue
        name = row.label.partition(" ")[0] if labelled else row.label
        if barred and title.endswith("#"):  # the last part of a long name stands beside its numbers
            name, title = title + name, ""
        elif title and (fresh or _is_level(row, barred)):
            name = _stata_level(title, name) if barred else f"{title}[{re.split(' [-–] ', name)[0]}]"
        elif title:
            title = ""
        fresh = False
        named.append((_in_full(name, instruction) if barred else respelled(name, dialect), row))
    return named


def respelled(name: str, dialect: Dialect) -> str:
    if name == dialect.intercept:
        return INTERCEPT
    if dialect.r_names:
        return name
    if dialect is JMP:  # its factors sum to zero
        return name.replace("[", "[S.").replace("*", ":")
    parts = [_respelled(part) for part in _CROSS.split(name)]
    return ":".join(parts) if parts != _CROSS.split(name) or " # " in name else name


def _respelled(part: str) -> str:
    found = ((pattern.fullmatch(part), template) for pattern, template in _RESPELLINGS)
    return next((match.expand(template) for match, template in found if match), part)


def _is_level(row: Row, barred: bool) -> bool:
    """Stata sets a level one space further from its bar; others indent it, or name its reference."""
    if barred:
        before = row.line.text.partition("|")[0]
        return before.endswith("  ") or (" " not in row.line.text.strip()[:1] and "  " not in row.line.text)
    return row.line.text.startswith(" ") or bool(re.search(" [-–] ", row.label))


def _stata_level(title: str, label: str) -> str:
    """``foreign#c.mpg`` and ``Foreign`` give ``foreign[Foreign]#c.mpg``, and a number ``1.foreign#c.mpg``."""
    variables = title.split("#")
    factors = [name for name in variables if not name.startswith("c.")]
    if re.fullmatch(r"[LFDS]\d*\.|--\.", label):
        return title if label == "--." else label + title
    levels = label.split("#") if "#" in label or len(factors) == 1 else label.split()
    if len(levels) != len(factors):
        return f"{title} {label}"
    spelled = {
        name: f"{level}.{name}" if level.isdigit() else f"{name}[{level}]"
        for name, level in zip(factors, map(str.strip, levels), strict=True)
    }
    return "#".join(spelled.get(name, name) for name in variables)


def _in_full(name: str, instruction: Instruction | None) -> str:
    """Stata shortens ``displacement`` to ``displacem~t``."""
    typed = re.findall(r"\w+", " ".join(instruction.variables)) if instruction and "~" in name else []

    def whole(short: re.Match[str]) -> str:
        fits = {word for word in typed if word.startswith(short[1]) and word.endswith(short[2])}
        return fits.pop() if len(fits) == 1 else short[0]

    return re.sub(r"(\w+)~(\w*)", whole, name)
