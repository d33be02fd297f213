"""LaTeX that compiles with pdflatex, lualatex and xelatex, whatever the names in it."""

import re
import unicodedata
from collections.abc import Iterable

from lmcheck.reports.formats import Rendered, figure_files, figure_path
from lmcheck.reports.formats.paging import column_widths, folded, journal_widths, within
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
    Section,
    Step,
    Tabular,
)
from lmcheck.writing.decimals import DecimalCell, with_minus_signs
from lmcheck.writing.prose import Prose, typeset

_LISTING_ROOM, _TABLE_ROOM = 104, 96  # characters to a line
_SMALLEST_ROOM = 128  # the same, in the smallest type
_GUTTERS = r"\setlength{\tabcolsep}{0.8em}"  # wide enough for stars to hang in
_HEADINGS = ("section", "subsection", "subsubsection")
_LITERAL = {
    "\\": r"\textbackslash{}",
    "{": r"\{",
    "}": r"\}",
    "'": r"\textquotesingle{}",
    "`": r"\textasciigrave{}",
}
_IN_LISTING = str.maketrans(_LITERAL | {"{": r"\symbol{123}", "}": r"\symbol{125}"})
_ESCAPES = _LITERAL | {
    **{sign: "\\" + sign for sign in "#$%&_"},
    "\N{NO-BREAK SPACE}": "~",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\textquotedbl{}",
    # After a line break, these would be read as its arguments.
    "[": "{[}",
    "]": "{]}",
    "*": "{*}",
}
_LIGATURE = re.compile(r"([-,])(?=\1)")
_IN_NAME = str.maketrans(_ESCAPES)
_IN_TEXT = str.maketrans(_ESCAPES | {"'": "'"})
# A fragment may be set in any font encoding, and the oldest has no straight double quote.
_IN_FRAGMENT = str.maketrans(_ESCAPES | {"'": "'", '"': r'\string"'})
_IN_MATHS_FONTS = re.compile(r"[^\x00-\x7f]")
_STARS = re.compile(r"(?<=\d)\*+$|(?<!\S)\*+(?=\xa0p\xa0<)")
_RUN = re.compile(r"[^\s:_.]{1,12}[:_.]?|.", re.DOTALL)
_SIGNS = {
    "−": "-",
    "×": r"\times",
    "·": r"\cdot",
    "±": r"\pm",
    "≤": r"\le",
    "≥": r"\ge",
    "≠": r"\ne",
    "≈": r"\approx",
    "∞": r"\infty",
    "√": r"\surd",
    "→": r"\to",
    "ℓ": r"\ell",
    "ŷ": r"\hat y",
    "ς": r"\varsigma",
    **dict(zip("ΑΒΕΖΗΙΚΜΝΟΡΤΧ", (rf"\mathrm{{{letter}}}" for letter in "ABEZHIKMNOPTX"), strict=True)),
    "ο": "o",
}


def render(document: Document, stem: str) -> Rendered:
    parts = {
        "title": _inline(document.title),
        "subtitle": _inline(document.subtitle),
        "body": "\n\n".join(_block(block, depth, stem) for depth, block in document.walk()),
    }
    characters = sorted(set("".join(parts.values())).difference(map(chr, range(128))))
    stand_ins = [(character, f"{ord(character):04X}", _as_maths(character)) for character in characters]
    text = template("page.tex").render(parts, characters=stand_ins)
    return Rendered(text.encode(), figure_files(document, stem))


def _as_maths(character: str) -> str:
    """A character that the text fonts may lack, in the maths fonts. Empty if they lack it too."""
    if character in _SIGNS:
        return _SIGNS[character]
    if "Α" <= character <= "Ω" or "α" <= character <= "ω":
        letter = unicodedata.name(character, "").rpartition(" ")[2].replace("LAMDA", "LAMBDA")
        return letter and "\\" + (letter.title() if character.isupper() else letter.lower())
    script = {"<super>": "^", "<sub>": "_"}.get(unicodedata.decomposition(character).partition(" ")[0])
    plain = unicodedata.normalize("NFKC", character).replace("−", "-")
    return f"{{}}{script}{{{plain}}}" if script and plain.isascii() else ""


def _escaped(text: str, escapes: dict[int, str]) -> str:
    return _LIGATURE.sub(r"\1\\kern0pt{}", unicodedata.normalize("NFC", text).translate(escapes))


def _name(name: str) -> str:
    """A long name may break, so that it never runs off the page."""
    runs = _RUN.findall(unicodedata.normalize("NFC", name)) if len(name) > 16 else [name.replace(" ", "\xa0")]
    return r"\texttt{" + r"\lmbreak{}".join(_escaped(run, _IN_NAME) for run in runs) + "}"


def _inline(prose: Prose) -> str:
    return prose.render(
        text=lambda text: _escaped(text, _IN_TEXT), name=_name, math=lambda math: rf"\({math.latex}\)"
    )


def _block(block: Block, depth: int, stem: str) -> str:
    match block:
        case Prose():
            return _inline(typeset(block))
        case Aside():
            return rf"\lmaside{{{_inline(block.text)}}}"
        case Equation():
            return rf"\lmequation{{{_inline(block.text)}}}"
        case Callout():
            return rf"\lmcallout{{{block.tone}}}{{{_inline(block.label)}}}{{{_inline(block.text)}}}"
        case Step():
            return rf"\lmstep{{{_inline(block.lead)}}}{{{block.aligned}}}"
        case Tabular():
            return f"\\lmroom{{}}{_inline(block.lead)}\n{_table(block)}" if block.lead else _table(block)
        case JournalTable():
            return "\n\n".join(map(_long_journal_table, within(block, _SMALLEST_ROOM)))
        case Listing():
            lines = folded(tuple(unicodedata.normalize("NFC", line) for line in block.lines), _LISTING_ROOM)
            text = "\n".join(line.translate(_IN_LISTING) for line in lines)
            return f"\\begin{{lmlisting}}\n{text}\n\\end{{lmlisting}}"
        case Definitions():
            rows = "".join(f"{_inline(key)} & {_inline(value)} \\\\\n" for key, value in block.pairs)
            return f"\\begin{{lmfacts}}\n{rows}\\end{{lmfacts}}"
        case Gallery():
            return "\n\n".join(
                r"\noindent"
                + "".join(rf"\lmpicture{{{0.5 if p.narrow else 1}}}{{{figure_path(p, stem)}}}" for p in line)
                for line in block.lines
            )
        case Section():
            return rf"\lmroom\{_HEADINGS[depth]}*{{{_inline(block.title)}}}"


def _table(table: Tabular) -> str:
    widths = column_widths(table, _TABLE_ROOM)
    room = max(_TABLE_ROOM, sum(widths))
    columns = "".join(
        f"{side.upper()}{{{width / room:.3f}}}" for side, width in zip(table.align, widths, strict=True)
    )
    header = " & ".join(rf"\textbf{{{_inline(cell)}}}" for cell in table.header)
    lines = [rf"\toprule {header} \\ \midrule \endhead", r"\bottomrule \endfoot"]
    for number, row in enumerate(table.rows):
        rule = r"\midrule " if number in table.ruled else ""
        colour = r"\rowcolor{bad!10}" if number in table.flagged else ""
        lines.append(rule + colour + " & ".join(map(_inline, row)) + r" \\")
    size = r"\small" if room == _TABLE_ROOM else r"\scriptsize"
    return "\n".join([rf"{{{size}\begin{{longtable}}[l]{{{columns}}}", *lines, r"\end{longtable}}"])


def journal_table(table: JournalTable) -> str:
    r"""A fragment for ``\input``, which needs only booktabs."""
    head, body = _journal_rows(table)
    lines = [r"\begin{tabular}{l" + "c" * len(table.widest) + "}", *head, *body, r"\end{tabular}"]
    return "\n".join([r"% Needs \usepackage{booktabs}.", f"{{{_GUTTERS}%", *lines]) + "}%\n"


def _long_journal_table(table: JournalTable) -> str:
    """The same, to run over a report's pages."""
    head, body = _journal_rows(table)
    size = r"\small" if sum(journal_widths(table)) <= _TABLE_ROOM else r"\scriptsize"
    start = rf"{{{size}{_GUTTERS}\begin{{longtable}}[l]{{l{'c' * len(table.widest)}}}"
    return "\n".join([start, *head, r"\endhead", *body, r"\end{longtable}}"])


def _journal_rows(table: JournalTable) -> tuple[list[str], list[str]]:
    """The lines of its head, and those of its body and notes."""

    def line(cells: Iterable[str]) -> str:
        return " & ".join(cells) + r" \\"

    spanners, rules, first, widest = [_words(table.spanners[0])], "", 2, table.widest
    for text, count in table.spans:
        spanners.append(rf"\multicolumn{{{count}}}{{c}}{{{_words(text)}}}")
        rules += rf"\cmidrule(lr){{{first}-{first + count - 1}}}"
        first += count
    head = [r"\toprule", line(spanners), rules, line(map(_words, table.header))]
    body = []
    for panel in table.panels:
        body.append(r"\midrule")
        for place, (name, *cells) in enumerate(panel):
            if place and name and not panel[place - 1][0]:  # to bind an estimate to its brackets
                body.append(r"\addlinespace[0.4ex]")
            body.append(line([_words(name), *map(_on_point, cells, widest)]))
    # A digit is half an em. The notes are kept a little short of the table, lest they stretch it.
    width = 0.46 * sum(journal_widths(table)) - 1
    notes = r"\footnotesize\raggedright " + _starred(table.note)
    note = rf"\multicolumn{{{len(table.header)}}}{{p{{{width:.0f}em}}}}{{{notes}}} \\"
    return [*head, body[0]], [*body[1:], r"\bottomrule", *([note] if table.notes else [])]


def _words(text: str) -> str:
    """With no preamble to say what stands in for a character, that is written in its place."""

    def stand_in(found: re.Match[str]) -> str:
        return f"${maths}$" if (maths := _as_maths(found[0])) else found[0]

    return _IN_MATHS_FONTS.sub(stand_in, _escaped(text, _IN_FRAGMENT))


def _starred(text: str) -> str:
    """The stars of a number, or of a legend, are raised."""
    pieces = _STARS.split(text)
    stars = [f"$^{{{run}}}$" for run in _STARS.findall(text)]
    return "".join(_words(piece) + run for piece, run in zip(pieces, [*stars, ""], strict=True))


def _on_point(cell: str, widest: DecimalCell) -> str:
    """Centred, with signs and stars hanging outside, and unseen zeros for the digits that it lacks."""
    if not (number := DecimalCell.of(cell)):
        return cell and _starred(with_minus_signs(cell))
    before, after = (
        rf"\phantom{{{zeros}}}" if (zeros := "0" * room.count("0")) else "" for room in number.padding(widest)
    )
    start, end = number.opening, number.closing
    if number.sign or before or after:
        sign = number.sign and f"${number.sign}$"
        start, end = (start or sign) and rf"\llap{{{start}{sign}}}", end and rf"\rlap{{{end}}}"
    stars = number.stars and rf"\rlap{{$^{{{number.stars}}}$}}"
    return before + start + number.whole + number.fraction + end + stars + after
