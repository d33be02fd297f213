"""A command that a document shows, without its prompts."""

from typing import Literal, NamedTuple

Language = Literal["R", "Stata", "Python"]


class Statement(NamedTuple):
    """One command at a prompt, with the lines onto which it runs, or one chunk or cell of code."""

    language: Language
    text: str
    line: int  # of its first line, which the others follow
    printed: str = ""  # what the program answered, as far as the next statement
    order: int | None = None  # when a notebook ran it
    prompted: bool = False  # whether it was typed at a prompt, where no code is hidden as a chunk may be
