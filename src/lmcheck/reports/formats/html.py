"""One HTML file that needs no network and runs no script, with maths as MathML."""

import base64
import re
from functools import lru_cache
from html import escape, unescape
from importlib.resources import files
from itertools import pairwise
from xml.etree.ElementTree import tostring

from lmcheck.reports.formats import Rendered
from lmcheck.reports.formats.templates import template
from lmcheck.writing.blocks import (
    Aside,
    Block,
    Callout,
    Definitions,
    Document,
    Equation,
    Gallery,
    JournalTable,
    Listing,
    Picture,
    Section,
    Step,
    Tabular,
)
from lmcheck.writing.decimals import DecimalCell, with_minus_signs
from lmcheck.writing.prose import Math, Prose, typeset

_PUNCTUATED = re.compile(r'[(\[]?(?:<math>.*?</math>|<span class="stated">.*?</span>)[)\],.:;]*')
_STATED = re.compile(r"([A-Za-zα])(²?(?:\([\d, ]+\))? [=<>] [-+.,\de]+)")
_SHORT_NAME = 16  # characters, up to which a name is kept on one line
_PIXELS = 112  # to an inch of a picture


def render(document: Document, stem: str) -> Rendered:
    return Rendered(page(document).encode())


def page(document: Document) -> str:
    return template("page.html").render(
        title=str(document.title),
        subtitle=_inline(document.subtitle),
        opening=[block_markup(block, 1) for block in document.opening],
        sections=[(str(section.title), _section(section, 2)) for section in document.sections],
    )


@lru_cache(maxsize=4096)
def _mathml(latex: str, displayed: bool = False) -> str:
    from latex2mathml.converter import convert_to_element  # a page of audits does without it

    root = convert_to_element(latex)
    root.attrib = {"displaystyle": "true"} if displayed else {}
    for element in root.iter():
        element.text = unescape(element.text or "")
    for element in root.iter():
        if element.tag == "mover":
            element.set("accent", "true")
            element[1].set("stretchy", "false")
        for before, sign in pairwise(element):
            # Unlike TeX, a browser spaces the sign of a negative number as a subtraction.
            if sign.text == "−" and before.tag == "mo" and before.text not in (")", "]", "|"):
                sign.attrib.update(lspace="0", rspace="0")
    return tostring(root, "unicode", short_empty_elements=False)


def _name(name: str) -> str:
    breakable = " " in name and len(name) <= _SHORT_NAME
    return f'<code class="whole">{escape(name)}</code>' if breakable else f"<code>{escape(name)}</code>"


def _maths(math: Math) -> str:
    """A stated statistic, such as F(2, 27) = 2.88, is set in the font and size of the text around it."""
    if not (stated := _STATED.fullmatch(math.text)):
        return _mathml(math.latex)
    return f'<span class="stated"><i>{stated[1]}</i>{escape(stated[2].replace("-", "−"))}</span>'


def _inline(prose: Prose) -> str:
    markup = typeset(prose).render(text=escape, name=_name, math=_maths)
    return _PUNCTUATED.sub(r'<span class="whole">\g<0></span>', markup)


def _section(section: Section, level: int) -> str:
    heading = f"<h{level}>{_inline(section.title)}</h{level}>"
    return "\n".join([heading, *(block_markup(block, level) for block in section.blocks)])


def block_markup(block: Block, level: int) -> str:
    match block:
        case Prose():
            return f"<p>{_inline(block)}</p>"
        case Aside():
            return f'<p class="aside">{_inline(block.text)}</p>'
        case Equation():
            return f'<p class="equation">{_inline(block.text)}</p>'
        case Callout():
            text = f"<strong>{_inline(block.label)}</strong> {_inline(block.text)}"
            return f'<p class="callout {block.tone}">{text}</p>'
        case Step():
            pieces = "".join(_piece(piece, place) for place, piece in enumerate(block.pieces))
            return f'{_lead(block.lead)}<div class="step">{pieces}</div>'
        case Tabular():
            return _lead(block.lead) + _table(block)
        case JournalTable():
            return f'<div class="table" tabindex="0">{journal_table(block)}</div>'
        case Listing():
            text = escape("\n".join(block.lines), quote=False)
            return f'<pre class="{block.language}" tabindex="0">\n{text}</pre>'
        case Definitions():
            pairs = (f"<dt>{_inline(key)}</dt><dd>{_inline(value)}</dd>\n" for key, value in block.pairs)
            return f"<dl>\n{''.join(pairs)}</dl>"
        case Gallery():
            return f"<figure>\n{''.join(map(_picture, block.pictures))}</figure>"
        case Section():
            return f"<section>\n{_section(block, level + 1)}\n</section>"


def _lead(lead: Prose) -> str:
    return f'<p class="lead">{_inline(lead)}</p>\n' if lead else ""


def _piece(piece: Math, place: int) -> str:
    """Browsers break lines between elements, never inside one. An empty group keeps a sign's spacing."""
    return _mathml("{}" + piece.latex if place else piece.latex, True)


def _table(table: Tabular) -> str:
    def cells(row: tuple[Prose, ...], tag: str) -> str:
        sides = ("" if side == "l" else ' class="r"' for side in table.align)
        return "".join(f"<{tag}{side}>{_inline(cell)}</{tag}>" for side, cell in zip(sides, row, strict=True))

    style = f" {table.style}".rstrip()
    marks = dict.fromkeys(table.ruled, ' class="ruled"') | dict.fromkeys(table.flagged, ' class="flagged"')
    body = "".join(f"<tr{marks.get(n, '')}>{cells(row, 'td')}</tr>\n" for n, row in enumerate(table.rows))
    return (
        f'<div class="table{style}" tabindex="0"><table>\n'
        f"<thead><tr>{cells(table.header, 'th')}</tr></thead>\n"
        f"<tbody>\n{body}</tbody></table></div>"
    )


def journal_table(table: JournalTable) -> str:
    """With its own styles, for any page or a notebook. Its classes keep MathJax from a `$` in a name."""
    widest = table.widest
    spanners = "".join(
        f'<th colspan="{count}"><span>{escape(text)}</span></th>' for text, count in table.spans
    )
    header = "".join(f'<th scope="col">{escape(text)}</th>' for text in table.header)
    lines = [
        '<div class="lmcheck-table tex2jax_ignore mathjax_ignore">',
        f"<style>\n{files(__package__).joinpath('journal.css').read_text('utf-8')}</style>",
        "<table>",
        f"<thead>\n<tr><th>{escape(table.spanners[0])}</th>{spanners}</tr>\n<tr>{header}</tr>\n</thead>",
    ]
    for panel in table.panels:
        lines.append("<tbody>")
        for name, *cells in panel:
            lines.append(
                f'<tr><th scope="row">{escape(name)}</th>{"".join(map(_on_point, cells, widest))}</tr>'
            )
        lines.append("</tbody>")
    notes = [f"<p>{escape(table.note)}</p>"] if table.notes else []
    return "\n".join([*lines, "</table>", *notes, "</div>\n"])


def journal_page(table: JournalTable) -> str:
    head = '<!DOCTYPE html>\n<html lang="en">\n<meta charset="utf-8">\n<title>Regression table</title>'
    return f"{head}\n{journal_table(table)}</html>\n"


def _on_point(cell: str, widest: DecimalCell) -> str:
    """The style sheet leaves room for the padding, which is thus no part of the text."""
    number = DecimalCell.of(cell)
    padding = zip(("before", "after"), number.padding(widest), strict=True) if number else ()
    rooms = "".join(f' data-{side}="{escape(room.replace("-", "−"))}"' for side, room in padding if room)
    return f"<td{rooms}>{escape(with_minus_signs(cell))}</td>"


def _picture(picture: Picture) -> str:
    return (
        f'<img class="{"narrow" if picture.narrow else "wide"}" alt="{escape(picture.description)}" '
        f'width="{picture.width * _PIXELS:.0f}" height="{picture.height * _PIXELS:.0f}" '
        f'src="data:image/png;base64,{base64.b64encode(picture.png).decode()}">\n'
    )
