"""LaTeX to Word's own equations (Office Math Markup Language), by way of MathML."""

from functools import lru_cache
from html import escape, unescape
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element

NAMESPACES = (
    'xmlns:m="http://schemas.openxmlformats.org/officeDocument/2006/math" '
    'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
)
_FONT = '<w:rPr><w:rFonts w:ascii="Cambria Math" w:hAnsi="Cambria Math"/></w:rPr>'
# Each MathML element that has a fixed number of children: Word's name for it, and for each child.
_FORMS = {
    "mfrac": ("f", "num", "den"),
    "msub": ("sSub", "e", "sub"),
    "msup": ("sSup", "e", "sup"),
    "msubsup": ("sSubSup", "e", "sub", "sup"),
    "munder": ("sSub", "e", "sub"),
    "munderover": ("sSubSup", "e", "sub", "sup"),
}
_ACCENTS = {"^": "\u0302", "¯": "\u0305", "―": "\u0305", "~": "\u0303"}
_CLOSERS = {"(": ")", "[": "]", "|": "|", "‖": "‖", "⌊": "⌋", "⌈": "⌉"}


@lru_cache(maxsize=4096)
def equation(latex: str) -> str:
    return f"<m:oMath {NAMESPACES}>{_convert(convert_to_element(latex))}</m:oMath>"


def _tag(name: str, content: str) -> str:
    return f"<m:{name}>{content}</m:{name}>"


def _text(element: Element) -> str:
    return unescape(element.text or "")


def _run(text: str, properties: str = "") -> str:
    content = f'<m:t xml:space="preserve">{escape(text)}</m:t>'
    return _tag("r", (properties and _tag("rPr", properties)) + _FONT + content)


def _convert(element: Element) -> str:
    children, text = list(element), _text(element)
    match element.tag:
        case "mrow" if children and all(child.get("mathvariant") == "normal" for child in children):
            return _run("".join(map(_text, children)), "<m:nor/>")
        case "mi" if len(text) == 1 and element.get("mathvariant") != "normal" and text.isalpha():
            return _run(text)
        case "mi" | "mo" | "mn" | "mtext":
            # As literal text: LibreOffice reads a lone *, | or bracket as an operator that lacks an operand.
            return _run(text, "<m:nor/>" if text not in "=+−×<>≤≥" else "")
        case "mspace":
            return _run("\u2009", "<m:nor/>")
        case "msqrt":
            return _tag(
                "rad", '<m:radPr><m:degHide m:val="1"/></m:radPr><m:deg/>' + _tag("e", _row(children))
            )
        case "mover":
            accent = _ACCENTS[_text(children[1])]
            return _tag(
                "acc", f'<m:accPr><m:chr m:val="{accent}"/></m:accPr>' + _tag("e", _convert(children[0]))
            )
        case "mtable":
            rows = ("".join(_tag("e", _convert(cell)) for cell in row) for row in children)
            return _tag("m", "".join(_tag("mr", row) for row in rows))
        case form if form in _FORMS:
            whole, *slots = _FORMS[form]
            return _tag(whole, "".join(map(_tag, slots, map(_convert, children))))
        case _:
            return _row(children)


def _row(children: list[Element]) -> str:
    """Brackets that must grow, those of a matrix or of ``\\left``, become one element with what they hold."""
    for start, child in enumerate(children[:-2]):
        opener = _text(child)
        if opener in _CLOSERS and (child.get("fence") == "true" or children[start + 1].tag == "mtable"):
            end = len(children) - 1 if child.get("fence") == "true" else start + 2
            signs = f'<m:dPr><m:begChr m:val="{opener}"/><m:endChr m:val="{_CLOSERS[opener]}"/></m:dPr>'
            inside = _tag("d", signs + _tag("e", _row(children[start + 1 : end])))
            return _row(children[:start]) + inside + _row(children[end + 1 :])
    return "".join(map(_convert, children))
