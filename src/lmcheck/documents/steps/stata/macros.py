"""Macros: text that Stata pastes into a command before it reads it."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field

from lmcheck.documents.steps.stata.commands import number_text, unquoted, words
from lmcheck.documents.steps.steps import NotFollowedError

# Stands where a macro's text cannot be told. A command that holds it is tried without it, and is in doubt.
UNTOLD = "\ue000"
UNTOLD_MACRO = "the text of one of its macros is not known"
MAX_CHARACTERS = 100_000  # of a command with its macros expanded
MAX_NESTING = 20  # of macros within macros

_LOCAL = re.compile(r"""`(?!")([^`']*)'""")
_GLOBAL = re.compile(rf"\$(?:\{{([^{{}}$]*)\}}|([A-Za-z_][\w{UNTOLD}]*))")
_STEPPED = re.compile(r"(\+\+|--)?(\w+)(\+\+|--)?")
_DELAYED = {"\\$": "\ue001", "\\`": "\ue002"}
_LIST_OPERATIONS: dict[str, Callable[[list[str], list[str]], list[str]]] = {
    "|": lambda left, right: left + [word for word in right if word not in left],
    "&": lambda left, right: [word for word in left if word in right],
    "-": lambda left, right: [word for word in left if word not in right],
}


@dataclass
class Macros:
    evaluate: Callable[[str], str]  # the text of an expression's value
    globals: dict[str, str] = field(default_factory=dict)
    locals: dict[str, str] = field(default_factory=dict)
    unset: str = UNTOLD  # a local that was not seen being set: empty, unless the log began after its do-file
    n_temporary: int = 0  # names that ``tempvar`` and its like have given

    def expand(self, text: str) -> str:
        if "`" not in text and "$" not in text:
            return text
        for escape, mark in _DELAYED.items():
            text = text.replace(escape, mark)
        for _ in range(MAX_NESTING):
            text, count = self._pasted(_LOCAL, self._local, text)
            if not count:
                text, count = self._pasted(_GLOBAL, self._global, text)
            if not count:
                for escape, mark in _DELAYED.items():
                    text = text.replace(mark, escape[1])
                return text
        raise NotFollowedError(f"its macros are nested past the limit of {MAX_NESTING}")

    def _pasted(self, pattern: re.Pattern[str], look_up: Callable[[str], str], text: str) -> tuple[str, int]:
        size = len(text)

        def paste(found: re.Match[str]) -> str:
            nonlocal size
            size += len(value := look_up(found[found.lastindex or 0]))
            if size > MAX_CHARACTERS:
                raise NotFollowedError(f"its macros pass the limit of {MAX_CHARACTERS:,} characters")
            return value

        return pattern.subn(paste, text)

    def _global(self, name: str) -> str:
        return self.globals.get(name.strip(), UNTOLD)

    def _local(self, name: str) -> str:
        name = self._pasted(_GLOBAL, self._global, name)[0].strip()
        if name.startswith(":"):
            return self.function(name[1:])
        if name.startswith(("=", "r(", "e(")):
            return self.evaluate(name.removeprefix("="))
        if not (found := _STEPPED.fullmatch(name)):
            return self.locals.get(name, UNTOLD) if name else ""
        before = self.locals.get(found[2], self.unset)
        if sign := found[1] or found[3]:
            is_whole = re.fullmatch(r"-?\d{1,15}", before)
            self.locals[found[2]] = number_text(int(before) + int(f"{sign[0]}1")) if is_whole else UNTOLD
        return self.locals[found[2]] if found[1] else before

    def set_arguments(self, text: str) -> None:
        """Those of a program or a do-file, or the words of ``tokenize``."""
        self.locals = {
            name: value for name, value in self.locals.items() if not name.isdigit() or name == "0"
        }
        self.locals |= {str(place): word for place, word in enumerate(words(text), 1)}
        self.locals["*"] = " ".join(words(text))

    def function(self, text: str) -> str:
        """The functions of words and lists, which follow a colon."""
        if UNTOLD in text:
            return UNTOLD
        match text.split(maxsplit=3):
            case ["word", "count", *rest]:
                return str(len(words(" ".join(rest))))
            case ["word", place, "of", *rest] if re.fullmatch(r"[1-9]\d{0,8}", place):
                return "".join(words(" ".join(rest))[int(place) - 1 : int(place)])
            case ["list", *rest]:
                return self._list(" ".join(rest))
            case ["subinstr", "local" | "global" as scope, name, rest] if len(words(rest)) >= 2:
                return self._substituted(self._local(name) if scope == "local" else self._global(name), rest)
        return UNTOLD

    def _list(self, text: str) -> str:
        if not (found := re.fullmatch(r"(?:(uniq|sort|sizeof) +)?(\w+)(?: *([-|&]) *(\w+))?", text)):
            return UNTOLD
        left, right = self._local(found[2]), self._local(found[4] or "")
        if UNTOLD in left + right:
            return UNTOLD
        listed = _LIST_OPERATIONS[found[3]](left.split(), right.split()) if found[3] else left.split()
        if found[1] == "sizeof":
            return str(len(listed))
        return " ".join(
            sorted(listed) if found[1] == "sort" else dict.fromkeys(listed) if found[1] else listed
        )

    @staticmethod
    def _substituted(text: str, arguments: str) -> str:
        old, new, *options = words(arguments)
        if not old or len(text) * len(new) > 10 * MAX_CHARACTERS:
            return UNTOLD
        options = " ".join(options).replace(",", " ").split()
        pattern = rf"(?<!\S){re.escape(old)}(?!\S)" if "word" in options else re.escape(old)
        return re.sub(pattern, lambda _: new, text, count=0 if "all" in options else 1)

    def define(self, text: str, *, is_global: bool, doubt: str) -> None:
        """All that follows ``local`` or ``global``. ``doubt`` is put after a text that may not be set."""
        if not (found := re.fullmatch(rf"(\+\+|--)?([\w{UNTOLD}]+)\s*([=:]?)(.*)", text, re.DOTALL)):
            return
        step, name, sign, rest = found.groups()
        value = self.evaluate(rest) if sign == "=" else self.function(rest) if sign else unquoted(rest)
        (self.globals if is_global else self.locals)[name] = (
            self._local(step + name) if step else value
        ) + doubt
