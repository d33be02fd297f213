"""The language of ``query`` and ``eval``, as Python."""

import re

OUTSIDE = "_outside_"  # in place of @, before the name of a variable
_PART = re.compile(r"""("[^"]*"|'[^']*')|`([^`]*)`|[@&|]""")


def as_python(text: str) -> str:
    """There ``&`` and ``|`` bind as loosely as ``and`` and ``or``."""

    def respelled(part: re.Match[str]) -> str:
        if part[2] is not None:
            return f"Q({part[2]!r})"
        return part[1] or {"@": OUTSIDE, "&": " and ", "|": " or "}[part[0]]

    return _PART.sub(respelled, text)
