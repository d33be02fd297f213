"""Which tables, labelled numbers and notes belong to one output, and where it ends."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from lmcheck.documents.layout.facts import Fact, Facts, read_facts
from lmcheck.documents.layout.headers import is_header, split_headings
from lmcheck.documents.layout.headings import LABELS
from lmcheck.documents.layout.lines import Line
from lmcheck.documents.layout.tables import Table, read_table
from lmcheck.documents.outputs.program import Program
from lmcheck.documents.outputs.tables import Kind, Part, kind_of

_BODIES = {Kind.COEFFICIENTS, Kind.LIMITS, Kind.TESTS}
_INTRODUCTIONS = {"RESPONSE", "FORMULA", "METHOD", "ERRORS", "SPLIT"}
_MOST_TITLES = 8  # lines of words between two parts, such as titles and the furniture of a page
_ROW = re.compile(r"\d[.,]\d+\S*\s+\S*\d[.,]\d")


def gather(lines: Sequence[Line], within: range, program: Program) -> tuple[list[Part], int]:
    """The parts of the output that starts at the first of these lines, and the line after it.

    It ends at the program's closing line, at prose, or at whatever cannot be of the same model.
    """
    output = _Gathered(within.start)
    titles: list[Line] = []  # which belong to it only if more of it follows
    at, blanks = within.start, 0
    while at < within.stop and len(titles) <= _MOST_TITLES:
        line, after = lines[at], at + 1
        if line.ruled:
            at, blanks = after, blanks + line.blank
            continue
        part: Part | None = None
        if found := read_table(lines, at, range(output.end, within.stop), program.phrases):
            part, after = found
        elif (facts := read_facts(line, program.phrases)) and facts.known:
            part = facts
        elif program.notes.search(line.text[:2000]) or (
            program.wraps_notes and output.ends_with_note(at) and not _ROW.search(line.text)
        ):
            part = line
        elif facts and output.parts and blanks < 2 and not titles and not _ROW.search(line.text):
            part = facts
        elif line.is_prose or _ROW.search(line.text):
            break
        if part is None:
            titles.append(line)
        elif output.admits(part, titled=bool(titles)):
            output.add(titles, part, after)
            titles, blanks = [], 0
            if program.closing.search(line.text[:2000]):
                break
        else:
            output.drop_introductions()
            break
        at = after
    return output.parts, output.end


def end_of_listing(lines: Sequence[Line], within: range, opening: re.Pattern[str]) -> int:
    """The line after an output whose form is not known: at prose, or where another may start."""
    first, has_estimates = lines[within.start], False
    above, in_grid = first, None
    for at in within[1:]:
        line = lines[at]
        if line.blank:
            continue
        in_grid = line.in_grid if in_grid is None else in_grid
        has_left_margin = first.margin.startswith("#") and not line.margin and line.passage is not None
        has_left_block = (
            first.passage and first.passage.kind == "listing" and line.passage not in (first.passage, None)
        )
        if has_left_margin or has_left_block or line.is_sentence or opening.match(line.text[:400].strip()):
            return at
        if line.in_grid and not in_grid and lines[at - 1].blank and not above.text.rstrip().endswith(":"):
            return at
        if is_header(line) and any(each.role == "estimate" for each in split_headings(line)):
            if has_estimates and not (above.text.rstrip().endswith(":") or above.ruled):
                return at
            has_estimates = True
        above = line
    return within.stop


@dataclass
class _Gathered:
    end: int
    parts: list[Part] = field(default_factory=list)
    kinds: set[Kind] = field(default_factory=set)
    roles: set[str | None] = field(default_factory=set)
    facts: set[Fact] = field(default_factory=set)
    settled: tuple[int, int] = (0, 0)  # its parts and its end, without words that may open the next output

    @property
    def has_body(self) -> bool:
        """Whether it has the table that the rest is about."""
        return bool(self.kinds & _BODIES)

    def ends_with_note(self, at: int) -> bool:
        return at == self.end and bool(self.parts) and isinstance(self.parts[-1], Line)

    def admits(self, part: Part, *, titled: bool) -> bool:
        if isinstance(part, Table):
            kind = kind_of(part)
            if kind is Kind.UNKNOWN or (kind in self.kinds and kind is not Kind.EFFECTS):
                return False
            return not (self.has_body and kind in (*_BODIES, Kind.QUARTILES))
        if isinstance(part, Facts):
            roles = {fact.role for fact in part.facts} & {*LABELS, "RESPONSE"}
            if not self.has_body and set(part.facts) <= self.facts and roles == {"RESPONSE"}:
                return True  # as it is said again on each page
            return not (roles & self.roles and (self.has_body or titled))
        return True

    def add(self, titles: Sequence[Line], part: Part, end: int) -> None:
        introduces = isinstance(part, Facts) and {fact.role for fact in part.facts} <= _INTRODUCTIONS
        self.parts += [*titles, part]
        if not (introduces and self.has_body and end > self.end + 1):
            self.settled = len(self.parts), end
        self.end = end
        if isinstance(part, Table):
            self.kinds.add(kind_of(part))
        elif isinstance(part, Facts):
            self.roles |= {fact.role for fact in part.facts}
            self.facts.update(part.facts)

    def drop_introductions(self) -> None:
        if self.has_body:
            count, self.end = self.settled
            del self.parts[count:]
