"""Fitting tables and listings to a page, which unlike a screen does not scroll."""

from lmcheck.explanations.document import Table

_GUTTER = 2  # characters between columns
_NARROWEST = 10


def column_widths(table: Table, room: int) -> list[int]:
    """In characters, gutters included. Text columns give way, widest first, until the table fits."""
    columns = list(zip(table.header, *table.rows, strict=True))
    wanted = [max(len(str(cell)) for cell in column) + _GUTTER for column in columns]
    least = [
        min(width, _NARROWEST)
        if side == "l"
        else min(width, max(_NARROWEST, *(len(str(cell)) + _GUTTER for cell in column[1:])))
        for width, side, column in zip(wanted, table.align, columns, strict=True)
    ]
    widths = [min(width, room) for width in wanted]
    while sum(widths) > room and (loose := [j for j, width in enumerate(widths) if width > least[j]]):
        widths[max(loose, key=widths.__getitem__)] -= 1
    return widths


def folded(lines: tuple[str, ...], room: int) -> list[str]:
    """Lines without tabs, continued on the next where they are too long."""
    plain = (line.expandtabs().rstrip() for line in lines)
    return [line[start : start + room] for line in plain for start in range(0, len(line) or 1, room)]
