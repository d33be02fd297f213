"""Blocks as Markdown, with LaTeX between dollar signs. Whatever the user wrote stays text."""

import re
from collections.abc import Callable, Sequence

from lmcheck.writing.blocks import (
    Aside,
    Block,
    Callout,
    Definitions,
    Equation,
    Gallery,
    JournalTable,
    Listing,
    Picture,
    Section,
    Step,
    Tabular,
    walk,
)
from lmcheck.writing.prose import Math, Prose, typeset

_SPECIAL = re.compile(r"[\\`*_\[\]<>&$|~^@#{}]|(?<=\w):(?=//)|(?<=www)\.")
_UNSAFE_IN_CODE = re.compile(r"[`$|\\]|^\s|\s$|^$|\{\{")


def escaped(text: str) -> str:
    """Text that no renderer reads as markup. The span keeps MathJax from pairing a dollar sign."""
    return _SPECIAL.sub(_escape, text)


def _escape(match: re.Match[str]) -> str:
    character = match[0]
    if character in "$\\":
        return f'<span class="tex2jax_ignore mathjax_ignore">&#{ord(character)};</span>'
    # A backslash before a square bracket would open maths in some renderers.
    return f"&#{ord(character)};" if character in "[]<>&|" else f"\\{character}"


def _name(name: str) -> str:
    return f"<code>{escaped(name)}</code>" if _UNSAFE_IN_CODE.search(name) else f"`{name}`"


def _maths(maths: Math) -> str:
    latex = maths.latex.replace(r"\left|", r"\left\vert ").replace(r"\right|", r"\right\vert ")
    latex = latex.replace("|", r"\vert ")  # a bar would end a table's cell
    return f"${latex.strip()}$"


def inline(prose: Prose) -> str:
    return prose.render(text=escaped, name=_name, math=_maths)


def _table(content: Tabular) -> str:
    rows = [[inline(cell) for cell in row] for row in (content.header, *content.rows)]
    rows.insert(1, [":--" if side == "l" else "--:" for side in content.align])
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def journal_table(table: JournalTable) -> str:
    """Markdown has one header and no spans, so the spanners are its first row."""
    rows = [list(map(escaped, row)) for row in (table.header, table.spanners, *table.rows)]
    widths = [max(3, *map(len, cells)) for cells in zip(*rows, strict=True)]
    rows.insert(1, [":".ljust(widths[0], "-"), *(f":{'-' * (width - 2)}:" for width in widths[1:])])
    lines = (f"| {' | '.join(map(str.ljust, row, widths))} |" for row in rows)
    return "\n".join([*lines, "", " ".join(map(escaped, table.notes))]).rstrip()


def write(blocks: Sequence[Block], level: int, path_of: Callable[[Picture], str] = str) -> str:
    """``level`` is that of the outermost headings."""
    written = []
    for depth, block in walk(blocks):
        if isinstance(block, Step | Tabular):
            written.append(inline(block.lead))
        written.append(_block(block, level + depth, path_of))
    return "\n\n".join(filter(None, written))


def _block(block: Block, level: int, path_of: Callable[[Picture], str]) -> str:
    match block:
        case Prose():
            return inline(typeset(block))
        case Aside() | Equation():
            return inline(typeset(block.text))
        case Callout():
            return f"> **{inline(block.label).strip()}.** {inline(typeset(block.text))}"
        case Step():
            return f"$$\n{block.aligned}\n$$"
        case Tabular():
            return _table(block)
        case JournalTable():
            return journal_table(block)
        case Listing():
            text = "\n".join(block.lines)
            fence = "`" + max(["``", *re.findall("`+", text)], key=len)  # longer than any inside
            return f"{fence}{block.language}\n{text}\n{fence}"
        case Definitions():
            return "\n".join(f"- **{inline(key).strip()}:** {inline(value)}" for key, value in block.pairs)
        case Gallery():
            return "\n".join(f"![{escaped(p.description)}]({path_of(p)})" for p in block.pictures)
        case Section():
            return f"{'#' * level} {inline(block.title)}"
