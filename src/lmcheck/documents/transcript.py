"""A document as its readers see it: lines, the commands among them, and what those commands did."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from lmcheck.claims.claimed import Claimed, Skipped
from lmcheck.documents.layout.lines import Line
from lmcheck.documents.statement import Language, Statement
from lmcheck.documents.steps.script import Script, read_script

_MOST_PRINTED = 200  # lines that a statement keeps of its answer


class Command(NamedTuple):
    """Lines of code, as their program's reader finds them."""

    lines: range
    language: Language
    text: str
    order: int | None = None
    prompted: bool = False


class Transcript:
    def __init__(self, lines: Sequence[Line], commands: Sequence[Command]) -> None:
        self.lines = lines
        self.commands = sorted(commands, key=lambda command: command.lines.start)
        self._ends = [command.lines.stop for command in self.commands]
        starts = [*(command.lines.start for command in self.commands[1:]), len(lines)]
        self.statements = list(map(self._statement, self.commands, starts))

    def _statement(self, command: Command, following: int) -> Statement:
        answer = self.lines[command.lines.stop : min(following, command.lines.stop + _MOST_PRINTED)]
        first, printed = self.lines[command.lines.start], "\n".join(line.text for line in answer)
        return Statement(
            command.language, command.text, first.number, printed, command.order, command.prompted
        )

    @cached_property
    def script(self) -> Script:
        return read_script(self.statements)

    def follows_command(self, at: int) -> bool:
        count = bisect_right(self._ends, at)
        return bool(count) and self._ends[count - 1] == at

    def statement_before(self, at: int) -> Statement | None:
        """The one that this line may answer: the last, unless prose has come since."""
        count = bisect_right(self._ends, at)
        if not count or self._next_prose[count - 1] < at:
            return None
        return self.statements[count - 1]

    @cached_property
    def _next_prose(self) -> list[int]:
        """After each command. A log has none, whatever its program says."""
        ends = [*(command.lines.start for command in self.commands[1:]), len(self.lines)]
        return [
            next((at for at in range(start, end) if _interrupts(self.lines[at])), end)
            for start, end in zip(self._ends, ends, strict=True)
        ]


def _interrupts(line: Line) -> bool:
    kind = line.passage.kind if line.passage else "text"
    return line.is_prose if kind == "prose" else kind == "text" and line.is_sentence


Result = Claimed | Skipped


class Found(NamedTuple):
    results: Sequence[Result]
    end: int  # the line after them


class Reader(NamedTuple):
    """How one program's part in a document is found."""

    # Given the lines from where its output may start to the next command or the next program's opening.
    read: Callable[[Transcript, range], Found | None]
    opening: re.Pattern[str]  # matches the start of a line that opens its output
    sign: re.Pattern[str] | None = None  # finds words of its own in an output that has lost its opening
    language: Language | None = None  # it is also given the first line after each command in this
    commands: Callable[[Sequence[Line]], Iterable[Command]] | None = None
    restore: Callable[[list[Line]], list[Line]] | None = None  # lays out a passage that was pasted badly
