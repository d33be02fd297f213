"""One command, by Stata's grammar: ``[prefix:] verb [arguments] [if] [in] [weight] [, options]``."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from lmcheck.documents.steps.steps import NotFollowedError

MAX_LIST = 10_000  # numbers in a list
SELECTING = ("stepwise", "sw", "nestreg")  # prefixes that choose among a model's terms

_PIECE = re.compile(r"""`".*?"'|"[^"]*"|[()\[\],:]|\s+|[^()\[\],:"`\s]+|.""")
_QUALIFIER = re.compile(r"(if|in|using)(?![\w.*?~])")
_WEIGHT = re.compile(r"\[\s*(?:([afpi])(?:w|we|wei|weig|weigh|weight|weights|req\w*)|w\w*)\s*=(.*)\]")
_MODIFIER = re.compile(
    r"(?:(?P<capture>cap(?:t|tu|tur|ture)?)|(?P<quietly>qui(?:e|et|etl|etly)?)"
    r"|(?P<noisily>n(?:o|oi|ois|oisi|oisil|oisily)?)|version +[\d.]+ *(?=:))(?:\s*:\s*|\s+|(?=\{))"
)
_NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)"
_RANGE = re.compile(rf"({_NUMBER})(?:[/:]|[(\[]({_NUMBER})[)\]])({_NUMBER})")


class RefusedError(NotFollowedError):
    """Stata itself would refuse the command on these data, and change nothing."""


@dataclass
class Command:
    verb: str = ""
    rest: str = ""  # all that follows the verb
    arguments: str = ""
    condition: str = ""
    span: str = ""  # the rows after ``in``
    using: str = ""
    weight_kind: str = ""  # "a", "f", "p" or "i"
    weight: str = ""
    options: Mapping[str, str] = field(default_factory=dict)  # each with the text in its brackets
    prefixes: dict[str, "Command"] = field(default_factory=dict)  # such as by, xi and eststo
    captured: bool = False
    quiet: bool | None = None  # None unless it says so, or says ``noisily``
    printed: str = ""  # Stata's answer, where that is known to be this command's alone

    def option(self, *spellings: str) -> str | None:
        """The text of an option, whose capitals are its shortest abbreviation, as in Stata's help."""
        found = (text for name, text in self.options.items() if any(spells(name, s) for s in spellings))
        return next(found, None)

    def has(self, *spellings: str) -> bool:
        return self.option(*spellings) is not None

    def allow(self, *spellings: str) -> None:
        for name in self.options:
            if not any(spells(name, spelling) for spelling in spellings):
                raise NotFollowedError(f"lmcheck does not follow its option `{name}`")


def spells(word: str, spelling: str) -> bool:
    """Whether "gen" may stand for "Generate". A spelling with no capitals has no abbreviation."""
    shortest = sum(map(str.isupper, spelling)) or len(spelling)
    return len(word) >= shortest and spelling.lower().startswith(word)


def abbreviations(spellings: str) -> dict[str, str]:
    """The full word, by each way of writing it."""
    return {
        spelling[:size].lower(): spelling.lower()
        for spelling in spellings.split()
        for size in range(sum(map(str.isupper, spelling)) or len(spelling), len(spelling) + 1)
    }


def read_command(text: str) -> Command:
    command = Command()
    while True:
        if modifier := _MODIFIER.match(text):
            command.captured |= bool(modifier["capture"])
            if modifier.lastgroup:
                command.quiet = modifier.lastgroup != "noisily"
            text = text[modifier.end() :]
            continue
        verb = re.match(r"\w*", text)
        assert verb is not None
        command.verb, command.rest = verb[0], text[verb.end() :].strip()
        name = "by" if spells(command.verb, "BYsort") else command.verb
        pieces = list(outer_pieces(command.rest)) if name in ("by", "xi", "eststo", *SELECTING) else []
        if ":" not in pieces:
            _read_qualifiers(command)
            return command
        colon = pieces.index(":")
        prefix = command.prefixes[name] = Command(command.verb, "".join(pieces[:colon]))
        _read_qualifiers(prefix)
        text = "".join(pieces[colon + 1 :]).strip()


def _read_qualifiers(command: Command) -> None:
    parts = dict.fromkeys(("arguments", "if", "in", "using", "options"), "")
    part = "arguments"
    for piece in outer_pieces(command.rest):
        if piece == ",":
            part = "arguments" if part == "options" else "options"
        elif weight := _WEIGHT.fullmatch(piece):
            command.weight_kind, command.weight = weight[1] or "a", weight[2].strip()
        elif part != "options" and (qualifier := _QUALIFIER.match(piece)):
            part = qualifier[1]
            parts[part] += piece[qualifier.end() :]
        else:
            parts[part] += piece
    command.arguments, command.condition, command.span, command.using, options = map(
        str.strip, parts.values()
    )
    named: dict[str, str] = {}
    name = ""
    for piece in outer_pieces(options):
        if piece.startswith("("):
            named[name] = piece[1:-1].strip()
        elif piece.strip():
            named[name := piece] = ""
    command.options = named


def outer_pieces(text: str) -> Iterator[str]:
    """Words, spaces, commas and colons. What stands in quotes or brackets is one piece."""
    depth, bracketed = 0, ""
    for piece in _PIECE.findall(text):
        depth += (piece in ("(", "[")) - (depth > 0 and piece in (")", "]"))
        bracketed += piece
        if not depth:
            yield bracketed
            bracketed = ""
    if bracketed:
        yield bracketed


def words(text: str) -> list[str]:
    """Split at spaces, but for those in quotes, which are then taken off."""
    return [unquoted(word) for word in re.findall(r"""`".*?"'|"[^"]*"|[^\s"]+""", text)]


def unquoted(text: str) -> str:
    text = text.strip()
    if text.startswith('`"') and text.endswith("\"'"):
        return text[2:-2]
    return text[1:-1] if len(text) > 1 and text[0] == text[-1] == '"' else text


def number_list(text: str) -> list[float]:
    """Such as ``1 3/5 10(5)20`` or ``2 4 to 10``."""
    text = re.sub(r"\s*([/()\[\]])\s*", r"\1", text.replace(",", " "))
    text = re.sub(
        rf"({_NUMBER})\s+({_NUMBER})\s*(?:to|:)\s*", lambda m: f"{m[1]}({float(m[2]) - float(m[1]):f})", text
    )
    numbers: list[float] = []
    for word in text.split():
        if re.fullmatch(_NUMBER, word):
            numbers.append(float(word))
        elif found := _RANGE.fullmatch(word):
            first, last = float(found[1]), float(found[3])
            step = float(found[2] or (1 if last >= first else -1))
            if not step or len(numbers) + (last - first) / step > MAX_LIST:
                raise NotFollowedError(f"its list is past the limit of {MAX_LIST:,} numbers")
            numbers += [round(first + k * step, 12) for k in range(int((last - first) / step + 1 + 1e-9))]
        else:
            raise NotFollowedError(f"`{word}` is no list of numbers")
    return numbers


def one_number(word: str) -> float:
    if len(found := number_list(word)) != 1:
        raise NotFollowedError(f"`{word}` is no number")
    return found[0]


def number_text(number: float) -> str:
    """As Stata writes a number into a macro."""
    return "." if number != number else re.sub(r"^(-?)0\.", r"\1.", f"{number + 0.0:.16g}")
