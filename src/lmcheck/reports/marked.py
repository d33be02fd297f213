"""A verified document's tables as one HTML page, with each number marked and each wrong one corrected."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from html import escape
from itertools import groupby

from lmcheck.claims.labels import label_of
from lmcheck.core.text import number, printable
from lmcheck.documents.blocks import Cell, Grid
from lmcheck.reconciler import Audit
from lmcheck.reconciler.overview import (
    counted_parts,
    group_name,
    name_of,
    reasons_not_checked,
    skipped_kinds,
    table_account,
    table_name,
    tables_in,
)
from lmcheck.reports import audits
from lmcheck.reports.excerpts import Excerpt, ExcerptRow, Mark, MarkedDocument
from lmcheck.reports.formats.html import block_markup
from lmcheck.reports.formats.templates import template
from lmcheck.writing.blocks import Aside, Block
from lmcheck.writing.prose import Prose

_GRAVITY = ("failed", "incomplete", "consistent", "ok")
_MOST_OPEN = 3  # excerpts; of more, only those that fail are unfolded
_TAB = 8
_CLOSING = tuple(")],;%")
_NOTE = 24  # characters, beyond which the only text of a row is taken for a note


def marked_page(audit: Audit, title: str) -> str:
    """What fails comes first, then what is untraced or not checked. Models that agree are folded away."""
    with_files = len(audit.documents) > 1
    cited = {check.source[:2] for check in audit.checks if check.source}
    links = {place: f"line-{number}" for number, place in enumerate(sorted(cited, key=str), 1)}
    excerpts = []
    for document in audit.documents:
        own = [part for part in audit.parts if part.file == document.file]
        marked = MarkedDocument(document, own, links)
        excerpts += [(excerpt, marked) for excerpt in marked.excerpts]
    excerpts.sort(key=lambda each: _rank(each[0]))
    anchors = {id(part): place for place, (excerpt, _) in enumerate(excerpts, 1) for part in excerpt.parts}
    rest = [part for part in audit.parts if part.status != "failed"]
    reasons: dict[str, list[tuple[int | None, str, str]]] = {"Untraced": [], "Not checked": []}
    for held, reason in reasons_not_checked(rest):
        item = anchors.get(id(held[0])), printable(group_name(held, with_files)), _inline(reason)
        reasons["Untraced" if "untraced" in reason else "Not checked"].append(item)
    agreeing = {status: [part for part in rest if part.status == status] for status in ("ok", "consistent")}
    return template("marked.html").render(
        title=printable(title),
        subtitle="",
        opening=[block_markup(audits.verdict(audit), 1)],
        recomputed=audit.recomputed,
        failures=[
            (anchors.get(id(part)), printable(name_of(part, with_files)), _inline(part.errors[0].message))
            for part in audit.parts
            if part.errors and audit.several
        ],
        reasons=reasons,
        tables=[
            (
                anchors.get(id(columns[0])),
                printable(table_name(columns, with_files)),
                audits.tone(_worst(columns)),
                _worst(columns).status,
                printable(table_account(columns)),
            )
            for columns in tables_in(audit.parts)
        ],
        counts=[(status, counted_parts(parts)) for status, parts in agreeing.items() if parts],
        skipped=_inline(skipped_kinds(audit.skipped)),
        sections=[
            ("", _section(excerpt, marked, with_files, len(excerpts) > _MOST_OPEN))
            for excerpt, marked in excerpts
        ],
    )


def _worst(parts: Sequence[Audit]) -> Audit:
    return min(parts, key=lambda part: _GRAVITY.index(part.status))


def _rank(excerpt: Excerpt) -> tuple[bool, bool, int]:
    """After the failures, the paper stands before its logs."""
    gravity = _GRAVITY.index(_worst(excerpt.parts).status) if excerpt.parts else len(_GRAVITY)
    return gravity > 0, all(part.kind == "output" for part in excerpt.parts), gravity


def _inline(message: str) -> str:
    pieces = map(_text, message.split("`"))
    return "".join(f"<code>{piece}</code>" if k % 2 else piece for k, piece in enumerate(pieces))


def _section(excerpt: Excerpt, document: MarkedDocument, with_file: bool, may_fold: bool) -> str:
    shown = []
    for _, run in groupby(excerpt.rows, lambda row: isinstance(row.block, Grid) and id(row.block)):
        rows = list(run)
        block = rows[0].block
        is_prose = bool(excerpt.parts) and all(part.kind == "sentence" for part in excerpt.parts)
        shown.append(
            _table(block, rows, document) if isinstance(block, Grid) else _listing(rows, document, is_prose)
        )
    if not excerpt.parts:
        where = _text(", ".join(filter(None, [document.file, f"line {excerpt.rows[0].cells[0].line:,}"])))
        return f"<details><summary><h2>{where}: another estimator</h2></summary>\n{''.join(shown)}</details>"
    worst = _worst(excerpt.parts)
    name = table_name(excerpt.parts, with_file) if excerpt.parts[1:] else name_of(worst, with_file)
    heading = f'<h2>{_text(name)} <span class="{audits.tone(worst)}">{worst.status.upper()}</span></h2>'
    remarks = dict.fromkeys(block_markup(block, 2) for block in _remarks(excerpt))
    body = "\n".join([*shown, *remarks, *_steps(excerpt)])
    if may_fold and worst.status != "failed":
        return f"<details><summary>{heading}</summary>\n{body}</details>"
    return f"{heading}\n{body}"


def _remarks(excerpt: Excerpt) -> Iterator[Block]:
    """The reasons why numbers are unchecked stand once, at the top of the page."""
    for part in sorted(excerpt.parts, key=lambda part: not part.errors):
        own = [each for each in part.findings if part.status == "failed" or each not in part.reasons()]
        yield from audits.findings(replace(part, findings=tuple(own)))
    if listed := [check for check in excerpt.unplaced if check.status != "agrees" and check.stated]:
        yield audits.check_table(excerpt.parts[0], listed)
        yield Aside(Prose("These could not be marked in the text above."))


def _steps(excerpt: Excerpt) -> Iterator[str]:
    if steps := dict.fromkeys(step for part in excerpt.parts for step in part.steps):
        listed = _text("\n".join(steps))
        yield (
            "<details><summary>The steps that it rests on</summary><pre "
            f'class="remarks">{listed}</pre></details>'
        )


def _table(grid: Grid, rows: Sequence[ExcerptRow], document: MarkedDocument) -> str:
    def cells(row: ExcerptRow) -> Iterator[str]:
        """A note in the first cell runs on under the empty ones, so that it does not widen its column."""
        last = max(k for k, cell in enumerate(row.cells) if cell)
        is_note = last <= 1 and not any(map(document.marks, row.cells)) and len(row.cells[last]) > _NOTE
        for k, cell in enumerate(row.cells[: last + 1] if is_note else row.cells):
            marks = document.marks(cell)
            if is_note and k == last:
                style = f' colspan="{len(row.cells) - last}"'
            else:
                style = ' class="r"' if k else ""
            yield f"<td{style}>{_target(cell, document, _marked(cell, marks, document, corrected=True))}</td>"

    caption = f"<caption>{_text(grid.caption)}</caption>" if grid.caption else ""
    body = "".join(f"<tr>{''.join(cells(row))}</tr>\n" for row in rows)
    return f'<div class="table" tabindex="0"><table>{caption}<tbody>\n{body}</tbody></table></div>'


def _target(cell: Cell, document: MarkedDocument, markup: str) -> str:
    """What a paper's number links to."""
    name = document.target(cell)
    return f'<span class="line" id="{name}">{markup}</span>' if name else markup


def _listing(rows: Sequence[ExcerptRow], document: MarkedDocument, is_prose: bool) -> str:
    """A correction goes under its number, so that the columns stay as they were."""
    lines, width = [], 0
    for (line,), _ in rows:
        marks = document.marks(line)
        lines.append(_target(line, document, _marked(line, marks, document, corrected=is_prose)))
        lines += [] if is_prose else _corrections(line, marks)
        width = max(width, len(line.rstrip().expandtabs(_TAB)) if marks else 0)
    text = "\n".join(lines).strip("\n")
    style = f'class="marked" style="--columns: {width}"' if width else 'class="remarks"'
    style = 'class="prose"' if is_prose else style
    return f'<pre {style} tabindex="0">\n{text}</pre>' if text.strip() else ""


def _corrections(line: Cell, marks: Sequence[Mark]) -> Iterator[str]:
    markup, length = "", 0
    for mark in marks:
        if mark.check.status == "disagrees":
            right, column = _right_value(mark), len(line[: mark.start].expandtabs(_TAB))
            if length and column <= length:
                yield markup
                markup, length = "", 0
            markup += f"{' ' * (column - length)}<ins>{escape(right)}</ins>"
            length = column + len(right)
    if markup:
        yield markup


def _marked(cell: Cell, marks: Sequence[Mark], document: MarkedDocument, *, corrected: bool) -> str:
    pieces, at = [], 0
    for mark, following in zip(marks, [*marks[1:], None], strict=False):
        status, end = mark.check.status, mark.end
        if mark.start == end and status == "agrees":
            continue
        # One sign serves a number and its stars, and stands after any bracket.
        joined = following and following.start == end < following.end and following.check.status == status
        end += cell.startswith(_CLOSING, end) and not (following and following.start == end)
        start = mark.start - (mark.start > at and cell[mark.start - 1] in "([" and end > mark.end)
        style, text = status + (" joined" if joined else ""), _text(cell[start:end])
        markup = f'<span class="{style}" title="{escape(_description(mark))}">{text}</span>'
        if mark.check.source:
            markup = f'<a href="#{document.links[mark.check.source[:2]]}">{markup}</a>'
        pieces += [_text(cell[at:start]), markup]
        at = end
    wrong = (_right_value(mark) for mark in marks if corrected and mark.check.status == "disagrees")
    return "".join([*pieces, _text(cell[at:].rstrip()), *(f"<ins>{escape(right)}</ins>" for right in wrong)])


def _text(text: str) -> str:
    return escape(printable(text, block=True), quote=False)


def _description(mark: Mark) -> str:
    check = mark.check
    label = label_of(check.statistic)
    subject = f"{label}, {check.term}" if check.term else label
    has_value = check.status == "disagrees" or (check.status == "agrees" and mark.recomputed)
    outcome = f"{subject}: {check.status}" + (f" ({_right_value(mark)})" if has_value else "")
    if check.source:
        outcome += (
            f". From {check.source}, {'and' if check.source.recomputed else 'not'} recomputed from the data"
        )
    return printable(outcome)


def _right_value(mark: Mark) -> str:
    """With a digit more than was printed. Without data, it is the nearest that the other numbers allow."""
    check = mark.check
    printed = sum(map(str.isdigit, (check.stated or "").lower().partition("e")[0].lstrip("-+<(0., ")))
    value = number(check.recomputed, min(max(printed + 1, (check.digits or 0) + 2, 3), 15) if printed else 3)
    if check.statistic == "stars":
        return f"p {'=' if mark.recomputed else '≈'} {value}"
    return value if mark.recomputed or check.source or math.isnan(check.recomputed) else f"≈{value}"
