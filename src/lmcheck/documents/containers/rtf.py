"""Rich Text Format, as Word, SAS and Stata's esttab and outreg2 write it."""

import re
from bisect import bisect_left
from dataclasses import dataclass, replace

from lmcheck.documents.blocks import Document
from lmcheck.documents.containers.building import LOWER, RAISE
from lmcheck.documents.containers.limits import check_limit
from lmcheck.documents.containers.paragraphs import Paragraphs, is_fixed_width
from lmcheck.documents.containers.signs import in_symbol_font

_TOKEN = re.compile(
    r"\\(?P<word>[a-zA-Z]{1,32})(?P<number>-?\d{1,9})? ?|(?P<bytes>(?:\\'[\da-fA-F]{2})+)|\\(?P<sign>.)"
    r"|(?P<brace>[{}])|(?P<text>[^\\{}\n]+)",
    re.DOTALL,
)
_CHARACTERS = {
    **{sign: sign for sign in "\\{}"},
    "~": " ",
    "_": "-",
    "-": "\xad",
    "tab": "\t",
    "line": "\n",
    "emdash": "—",
    "endash": "–",
    "bullet": "•",
    "lquote": "‘",
    "rquote": "’",
    "ldblquote": "“",
    "rdblquote": "”",
    "emspace": " ",
    "enspace": " ",
    "nestcell": "\t",
    "nestrow": "\n",
}
_UNSEEN = re.compile(
    "colortbl|stylesheet|info|(?:header|footer)[lrf]?|pict|fldinst|listtext|pntext|nonesttables"
)
_CODE_PAGES = {"mac": "mac_roman", "pc": "cp437", "pca": "cp850"}
_SLACK = 50  # twentieths of a point, by which edges that look alike may differ


@dataclass
class _Group:
    """What holds until a brace closes."""

    destination: str = ""  # where its text goes, unless into the document
    font: int = 0
    raised: bool = False
    hidden: bool = False
    deleted: bool = False
    fallback: int = 1  # characters that follow each Unicode one, for older readers


class _Reader:
    def __init__(self) -> None:
        self.paragraphs = Paragraphs()
        self.groups = [_Group()]
        self.fonts: dict[int, str] = {}
        self.encoding = "cp1252"
        self.to_skip = 0
        self.text: list[str] = []
        self.typed = self.in_table = False
        self.cells: list[str] = []
        self.edges: list[int] = []  # the right edge of each cell
        self.rows: list[tuple[list[str], list[int]]] = []

    def read(self, token: re.Match[str]) -> None:
        name = token["word"] or token["sign"]
        if token["brace"]:
            self.to_skip = 0
            if token["brace"] == "{":
                self.groups.append(replace(self.groups[-1]))
            elif len(self.groups) > 1:
                self.groups.pop()
        elif token["text"]:
            self._write(token["text"][self.to_skip :])
            self.to_skip = max(self.to_skip - len(token["text"]), 0)
        elif token["bytes"]:
            self._write(self._decoded(bytes.fromhex(token["bytes"].replace("\\'", ""))[self.to_skip :]))
            self.to_skip = 0
        elif name in _CHARACTERS:
            self._write(_CHARACTERS[name])
        else:
            number = int(token["number"] or 1)
            self._set(name, number)
            if not self.groups[-1].destination:
                self._lay_out(name, number)

    def _decoded(self, content: bytes) -> str:
        try:
            return content.decode("latin-1" if self._font() == "Symbol" else self.encoding, "replace")
        except LookupError:
            return content.decode("ascii", "replace")

    def _font(self) -> str:
        return self.fonts.get(self.groups[-1].font, "").strip(" ;")

    def _set(self, word: str, number: int) -> None:
        group = self.groups[-1]
        if word in ("fonttbl", "objclass"):
            group.destination = word
        elif word == "*" or _UNSEEN.fullmatch(word):
            group.destination = "nowhere"
        elif word == "shptxt":
            group.destination = ""
        elif word == "u":
            self._write(chr(number % 2**16))
            self.to_skip = group.fallback
        elif word == "uc":
            group.fallback = max(number, 0)
        elif word == "f":
            group.font = number
        elif word in ("super", "up", "nosupersub", "sub"):
            group.raised = word in ("super", "up") and number > 0
        elif word == "v":
            group.hidden = bool(number)
        elif word == "deleted":
            group.deleted = bool(number)
        elif word == "plain":
            self.groups[-1] = _Group(group.destination, fallback=group.fallback)
        elif word == "ansicpg" or word in _CODE_PAGES:
            self.encoding = _CODE_PAGES.get(word, f"cp{number}")

    def _lay_out(self, word: str, number: int) -> None:
        if word in ("intbl", "pard"):
            self.in_table = word == "intbl"
        elif word == "trowd":
            self.edges = []
        elif word == "cellx":
            self.edges.append(number)
        elif word == "cell":
            self.cells.append(self._taken())
        elif word == "row":
            self.rows.append((self.cells, self.edges))
            self.cells, self.in_table = [], False
        elif word in ("par", "\n", "sect") and self.in_table:
            self._write("\n")
        elif word in ("par", "\n", "sect"):
            self.end_paragraph()

    def _write(self, text: str) -> None:
        group = self.groups[-1]
        if group.destination == "fonttbl":
            self.fonts[group.font] = self.fonts.get(group.font, "") + text
        elif group.destination == "objclass":
            self.paragraphs.embed(text.strip())
        elif group.destination or group.deleted:
            return
        elif group.hidden:
            self.paragraphs.hide(text)
        else:
            self.typed |= is_fixed_width(self._font())
            text = in_symbol_font(text) if self._font() == "Symbol" else text
            self.text.append(RAISE + text + LOWER if group.raised else text)

    def _taken(self) -> str:
        text, self.text, self.typed = "".join(self.text), [], False
        return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")

    def end_paragraph(self) -> None:
        if self.cells:  # of a row that was cut short
            self.rows.append((self.cells, self.edges))
        if self.rows:
            widest = max((edges for _, edges in self.rows), key=len)
            self.paragraphs.add_table([_in_columns(cells, edges, widest) for cells, edges in self.rows])
        self.rows, self.cells, typed = [], [], self.typed
        self.paragraphs.add(self._taken(), typed=typed)


def _in_columns(cells: list[str], edges: list[int], widest: list[int]) -> list[str]:
    """A cell spans columns by being wider, so it ends at one of the edges of the row with most cells."""
    if not len(cells) == len(edges) < len(widest):
        return cells
    row: list[str] = []
    for cell, edge in zip(cells, edges, strict=True):
        end = min(bisect_left(widest, edge - _SLACK), len(widest) - 1) + 1
        row += [cell, *[""] * (end - len(row) - 1)]
    return row


def read_rtf(text: str) -> Document:
    check_limit(text.count("\\") + text.count("{"), "tags")
    reader = _Reader()
    for token in _TOKEN.finditer(text):
        reader.read(token)
    reader.end_paragraph()
    return reader.paragraphs.finish()
