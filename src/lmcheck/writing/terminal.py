"""Blocks as plain text."""

import textwrap
from collections.abc import Sequence
from itertools import chain, groupby

from lmcheck.rtext.layout import display_width
from lmcheck.writing.blocks import (
    Block,
    Callout,
    Equation,
    JournalTable,
    Listing,
    Section,
    Step,
    Tabular,
    walk,
)
from lmcheck.writing.decimals import DecimalCell
from lmcheck.writing.prose import Prose

_WIDTH = 88
_INDENT = "    "
_GLUE = "\x00"  # a space that no line breaks at
_SHORT_NAME = 28


def _padded(text: str, width: int, side: str = "l") -> str:
    space = " " * (width - display_width(text))
    if side == "c":
        return space[: len(space) // 2] + text + space[len(space) // 2 :]
    return text + space if side == "l" else space + text


def _paragraph(prose: Prose, start: str = "") -> str:
    text = prose.render(text=str, name=lambda name: f"`{name}`", math=lambda m: m.text.replace(" ", _GLUE))
    lines = [start] if start else []
    for word in text.split(" "):
        if lines and len(lines[-1]) + len(word) < _WIDTH:
            lines[-1] += f" {word}"
        else:
            lines.append(_INDENT + word if start else word)
    return "\n".join(lines).replace(_GLUE, " ")


def _label(step: Step | Tabular) -> str:
    """The lead of a step that only names a term or a row of a list, which goes on the step's own line."""
    text = str(step.lead)
    return (
        text if isinstance(step, Step) and not text.endswith((":", ".)")) and len(text) <= _SHORT_NAME else ""
    )


def _equation(step: Step, start: str) -> str:
    left = start + step.pieces[0].text
    indent = display_width(left)
    lines: list[str] = []
    for pieces in step.lines(_WIDTH - indent):
        line = " " * (indent + 2 * (not pieces[0].text.startswith("="))) if lines else left
        for piece in pieces:  # the rows of a matrix go under its first
            line += " " + piece.text.replace("\n", "\n" + " " * (display_width(line) + 3))
        lines.append(line)
    return "\n".join(lines)


def _table(table: Tabular) -> str:
    rows = [[str(cell) for cell in row] for row in (table.header, *table.rows)]
    widths = [max(map(display_width, column)) for column in zip(*rows, strict=True)]
    return "\n".join((_INDENT + "  ".join(map(_padded, row, widths, table.align))).rstrip() for row in rows)


def journal_table(table: JournalTable) -> str:
    """A spanner is repeated over each of its columns."""
    widest = table.widest
    panels = [[table.spanners, table.header]]
    panels += [[(row[0], *map(_on_point, row[1:], widest)) for row in panel] for panel in table.panels]
    widths = [max(map(display_width, cells)) for cells in zip(*chain(*panels), strict=True)]
    sides, width = "l" + "c" * len(widest), sum(widths) + 2 * len(widest)
    body = (
        "\n".join("  ".join(map(_padded, row, widths, sides)).rstrip() for row in rows) for rows in panels
    )
    notes = (line for note in table.notes for line in textwrap.wrap(note, max(width, _WIDTH)))
    return "\n".join(["=" * width, f"\n{'-' * width}\n".join(body), "=" * width, *notes])


def _on_point(cell: str, widest: DecimalCell) -> str:
    if not (number := DecimalCell.of(cell)):
        return cell
    before, after = number.padding(widest)
    return " " * len(before) + cell + " " * len(after)


def _steps(steps: Sequence[Step | Tabular]) -> list[str]:
    labels = [_label(step) for step in steps]
    width = max(map(display_width, labels), default=0)
    blocks: list[str] = []
    for place, (step, label) in enumerate(zip(steps, labels, strict=True)):
        if step.lead and not label:
            blocks.append(_paragraph(step.lead))
        start = _INDENT + (_padded(label, width + 2) if label else "")
        text = _table(step) if isinstance(step, Tabular) else _equation(step, start)
        follows_on = isinstance(step, Step) and not step.lead and "\n" not in text
        if place and ((label and labels[place - 1]) or follows_on):
            blocks[-1] += f"\n{text}"
        else:
            blocks.append(text)
    return blocks


def _block(block: Block) -> str:
    match block:
        case Section():
            return f"\n{block.title}\n{'-' * len(str(block.title))}"
        case Callout():
            return _paragraph(block.text, f"{block.label}:")
        case Listing():
            return textwrap.indent("\n".join(block.lines), _INDENT)
        case Equation():
            return _paragraph(block.text)
    assert isinstance(block, Prose)
    return _paragraph(block)


def write(blocks: Sequence[Block]) -> str:
    """For the blocks of an explanation. Steps in a row are set together, so that their labels line up."""
    written: list[str] = []
    for _, group in groupby((block for _, block in walk(blocks)), lambda b: isinstance(b, Step | Tabular)):
        run = list(group)
        steps = [block for block in run if isinstance(block, Step | Tabular)]
        written += _steps(steps) if steps else map(_block, run)
    return "\n\n".join(written)
