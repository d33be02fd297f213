"""What a piece of LaTeX reads as. Formatting goes, its content stays, and so does every line break."""

import re
import unicodedata

from lmcheck.documents.containers.building import LOWER, RAISE

MAX_ARGUMENT = 2_000  # characters: a brace that is not closed by then is taken for a stray one

_GREEK = [
    "alpha",
    "beta",
    "gamma",
    "delta",
    "epsilon",
    "eta",
    "theta",
    "kappa",
    "lambda",
    "mu",
    "nu",
    "pi",
    "rho",
    "sigma",
    "tau",
    "phi",
    "chi",
    "omega",
]
_SYMBOLS = {
    "times": "×",
    "cdot": "·",
    "ast": "*",
    "star": "*",
    "dagger": "†",
    "dag": "†",
    "ddagger": "‡",
    "textless": "<",
    "lt": "<",
    "textgreater": ">",
    "gt": ">",
    "le": "<=",
    "leq": "<=",
    "pm": "±",
    "textbar": "|",
    "vert": "|",
    "mid": "|",
    "sim": "~",
    "textasciitilde": "~",
    "textasciicircum": "^",
    "textminus": "-",
    "textendash": "-",
    "textunderscore": "_",
    "textasteriskcentered": "*",
    "textbackslash": "\\",
    "checkmark": "✓",
    **{name: unicodedata.lookup(f"GREEK SMALL LETTER {name.replace('mb', 'm')}") for name in _GREEK},
    **{
        name.title(): unicodedata.lookup(f"GREEK CAPITAL LETTER {name.replace('mb', 'm')}") for name in _GREEK
    },
    "varepsilon": "ε",
    "ge": ">=",
    "geq": ">=",
    "ne": "≠",
    "neq": "≠",
    "approx": "≈",
    "minus": "-",
    "hyp": "-",
    "textemdash": "—",
    "textpm": "±",
    "textperiodcentered": "·",
    "texttwosuperior": "²",
    "percent": "%",
    ",": "\N{THIN SPACE}",
    "log": "log",
    "ln": "ln",
    "exp": "exp",
    "sqrt": "sqrt",
    "ss": "ß",
    "o": "ø",
    "textdagger": "†",
    "VBAR": "|",
    "PLUS": "+",
    "TOPT": "-",
    "BOTT": "-",
    "HLI": "-----",
    "caret": "^",
    "tytilde": "~",
    **dict.fromkeys(["\\", " ", ";", ":", "quad", "qquad", "newline", "linebreak", "enspace", "item"], " "),
    **{sign: sign for sign in "%&_$#{}\n"},
}
_ACCENTS = {'"': "\u0308", "'": "\u0301", "`": "\u0300", "^": "\u0302", "~": "\u0303"}
# Commands whose first arguments are not text, by the number of those.
_SILENT = {
    name: count
    for count, names in enumerate(
        [
            "toprule midrule bottomrule addlinespace",
            "begin end label cline cmidrule hhline hspace vspace phantom hphantom vphantom noalign color "
            "textcolor cellcolor rowcolor arrayrulecolor scalebox rotatebox raisebox parbox includegraphics "
            "usepackage documentclass extracolsep captionsetup SetCell SetRow HLI tnote href footnote "
            "input include cite citep citet bibliography bibliographystyle url pagestyle thispagestyle",
            "multicolumn multirow resizebox rule setlength addtolength fontsize newcommand renewcommand "
            "providecommand cmidrulewidth",
            "specialrule definecolor",
        ]
    )
    for name in names.split()
}
_RAISED = ("sym", "textsuperscript")
_TYPED_TOKEN = re.compile(r"\\([a-zA-Z]+)\*?|\\(.)|[{}]", re.DOTALL)
_TOKEN = re.compile(rf"\\hat\{{\\mkern6mu\}}|{_TYPED_TOKEN.pattern}|\^|--+|[$~]|_(?=\{{)", re.DOTALL)
_SIGNS = {"~": " ", "-": "-", "_": "_", "\\": "^"}  # the last is stargazer's hat over a space
_BRACE = re.compile(r"\\.|[{}]", re.DOTALL)
_OPTION = re.compile(r"\s{0,200}(?:\[(?:[^\[\]]|\[[^\[\]]{0,200}\]){0,2000}\]|\([lr]{1,2}\))")
_ARGUMENT = re.compile(r"\s{0,200}(\\[a-zA-Z]+|[^\s}])")
_MACRO = re.compile(
    r"\\(?:(?:new|provide)command\*?|def) ?\{?\\([a-zA-Z]+)\}? ?\{((?:[^{}%\n]|\{[^{}%\n]*+\})*+)\}"
)
_MAX_MACRO = 40  # characters
_COMMAND = re.compile(r"(?<!\\def)\\(?:([a-zA-Z]+)|.)")
_DEFINITION = re.compile(r"\\[a-zA-Z@]+(?:#\d)*")


def with_macros_expanded(text: str) -> str:
    """A document's own macros that take no arguments, once over. Results and signs are often kept in them."""
    macros = {macro[1]: macro[2] for macro in _MACRO.finditer(text) if len(macro[2]) <= _MAX_MACRO}
    if not macros:
        return text
    return _COMMAND.sub(lambda use: f"{{{macros[use[1]]}}}" if use[1] in macros else use[0], text)


def arguments(text: str, at: int, count: int) -> tuple[list[str], int]:
    """The next arguments and where they end. Options in square brackets before each are passed over."""
    found = []
    for _ in range(count):
        while option := _OPTION.match(text, at):
            at = option.end()
        if not (start := _ARGUMENT.match(text, at)):
            break
        at = _closing(text, start.start(1)) if start[1] == "{" else start.end()
        found.append(text[start.end() : at - 1] if start[1] == "{" else start[1])
    return found, at


def _closing(text: str, at: int) -> int:
    depth = 0
    for brace in _BRACE.finditer(text, at, at + MAX_ARGUMENT):
        depth += (brace[0] == "{") - (brace[0] == "}")
        if not depth:
            return brace.end()
    return min(at + MAX_ARGUMENT, len(text))


def to_text(source: str, *, typed: bool = False) -> str:
    """``typed`` is for a listing, in which only backslashes and braces are markup."""
    pieces, at = [], 0
    groups: list[str] = []  # what each open brace leaves when it closes
    while token := (_TYPED_TOKEN if typed else _TOKEN).search(source, at):
        pieces.append(source[at : token.start()])
        at, name = token.end(), token[1] or token[2]
        if token[0] == "^" or name in _RAISED:
            if source.startswith("{", at):
                pieces.append(RAISE)
                groups.append(LOWER)
                at += 1
            elif raised := _ARGUMENT.match(source, at):
                shown = _SYMBOLS.get(raised[1][1:], raised[1])
                pieces.append(RAISE + shown + LOWER + "\n" * raised[0].count("\n"))
                at = raised.end()
        elif token[0] == "{":
            groups.append("")
        elif token[0] == "}":
            pieces.append(groups.pop() if groups else "")
        elif name in _ACCENTS and (letter := re.match(r"\{?([A-Za-z])\}?", source[at : at + 3])):
            pieces.append(unicodedata.normalize("NFC", letter[1] + _ACCENTS[name]))
            at += letter.end() if letter[0][0] == "{" else 1
        elif name:
            end = _after_settings(source, at, name)
            pieces.append(
                _SYMBOLS.get(name, name if name in "^~" else "") + "\n" * source.count("\n", at, end)
            )
            at = end
        else:
            pieces.append("—" if token[0] == "---" else _SIGNS.get(token[0][0], ""))
    return "".join(pieces) + source[at:]


def _after_settings(source: str, at: int, name: str) -> int:
    """Where a command's text starts, after the arguments that only say how to set it."""
    if name == "def" and (defined := _DEFINITION.match(source, at)):
        return arguments(source, defined.end(), 1)[1]
    if name == "begin":
        names, at = arguments(source, at, 1)
        if re.match(r"tabular|array|minipage|adjustbox", "".join(names)):
            return arguments(source, at, 1)[1]
    elif _SILENT.get(name):
        return arguments(source, at, _SILENT[name])[1]
    takes_options = name in _SILENT or name in ("makecell", "shortstack", "thead", "num", "caption")
    if takes_options and source.startswith("[", at) and (option := _OPTION.match(source, at)):
        return option.end()
    return at
