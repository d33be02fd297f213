"""An explanation as Markdown with LaTeX between dollar signs. Whatever the user wrote stays text."""

import re

from lmcheck.explanations.document import Derivation, Step, Table
from lmcheck.explanations.prose import Math, Prose

_SPECIAL = re.compile(r"[\\`*_\[\]<>&$|~^@#{}]|(?<=\w):(?=//)|(?<=www)\.")
_UNSAFE_IN_CODE = re.compile(r"[`$|\\]|^\s|\s$|^$|\{\{")


def escaped(text: str) -> str:
    """Text that no renderer reads as markup. The span keeps MathJax from pairing a dollar sign."""
    return _SPECIAL.sub(_escape, text)


def _escape(match: re.Match[str]) -> str:
    character = match[0]
    if character in "$\\":
        return f'<span class="tex2jax_ignore mathjax_ignore">&#{ord(character)};</span>'
    # A backslash before a square bracket would open maths in some renderers.
    return f"&#{ord(character)};" if character in "[]<>&|" else f"\\{character}"


def _name(name: str) -> str:
    return f"<code>{escaped(name)}</code>" if _UNSAFE_IN_CODE.search(name) else f"`{name}`"


def _maths(maths: Math) -> str:
    latex = maths.latex.replace(r"\left|", r"\left\vert ").replace(r"\right|", r"\right\vert ")
    latex = latex.replace("|", r"\vert ")  # a bar would end a table's cell
    return f"${latex.strip()}$"


def inline(prose: Prose) -> str:
    return prose.render(text=escaped, name=_name, math=_maths)


def code(lines: str) -> str:
    return f"```python\n{lines}\n```"


def table(content: Table) -> str:
    """Without its lead."""
    rows = [[inline(cell) for cell in row] for row in (content.header, *content.rows)]
    rows.insert(1, [":--" if side == "l" else "--:" for side in content.align])
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def derivation_blocks(derivation: Derivation, level: int) -> list[str]:
    """Its blocks, to be joined by blank lines, under a heading of this level."""
    blocks = [f"{'#' * level} {inline(derivation.title)}", inline(derivation.meaning)]
    for step in derivation.steps:
        blocks += [inline(step.lead), f"$${step.aligned}$$" if isinstance(step, Step) else table(step)]
    blocks += [
        f"**Result:** {inline(derivation.result)}",
        f"**Check:** {inline(derivation.agreement.message)}",
        *map(inline, derivation.reading),
        derivation.code and code(derivation.code),
    ]
    return list(filter(None, blocks))
