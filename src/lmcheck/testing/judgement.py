"""An audit seen through the codes that a test allows: what is left over, and how to say it."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

from lmcheck.core.findings import CODES, Check, Finding
from lmcheck.core.text import nearest, printable
from lmcheck.errors import InputError
from lmcheck.reconciler import Audit
from lmcheck.reconciler.display import paragraph, tabulate

UNCHECKED = "unchecked"  # allowed like a code, for numbers that lmcheck cannot recompute
_ROWS_SHOWN = 20

Allow = str | Iterable[str]


def allowed_codes(allow: Allow) -> frozenset[str]:
    known = [*CODES, UNCHECKED]
    codes = list(allow) if isinstance(allow, Iterable) and not isinstance(allow, str) else [allow]
    for code in codes:
        if code not in known:
            hint = "".join(f" Did you mean {near!r}?" for near in nearest(str(code), known, 1))
            raise InputError(f"allow has {code!r}, which is no code.{hint} The codes: {', '.join(known)}.")
    return frozenset(codes)


@dataclass(frozen=True)
class Judgement:
    audit: Audit
    allowed: frozenset[str] = frozenset()

    def allowing(self, codes: frozenset[str]) -> "Judgement":
        return replace(self, allowed=codes)

    @cached_property
    def _excuses(self) -> list[tuple[Check, set[str]]]:
        """Each check that does not agree, and the codes that would excuse it."""
        codes: dict[int, set[str]] = defaultdict(set)
        for finding in self.audit.errors:
            for place in finding.explains:
                codes[place].add(finding.code)
        checks = enumerate(self.audit.checks)
        return [
            (c, codes[k] or {UNCHECKED}) if c.status == "unchecked" else (c, codes[k])
            for k, c in checks
            if c.status != "agrees"
        ]

    @cached_property
    def checks(self) -> list[Check]:
        """Those that neither agree nor are excused."""
        return [check for check, codes in self._excuses if not codes & self.allowed]

    @cached_property
    def errors(self) -> list[Finding]:
        """The error findings that are not allowed."""
        return [finding for finding in self.audit.errors if finding.code not in self.allowed]

    @property
    def status(self) -> Literal["verified", "allowed", "incomplete", "failed"]:
        if self.errors or any(check.status == "disagrees" for check in self.checks):
            return "failed"
        if self.checks or not self.audit.checks:
            return "incomplete"
        return "verified" if self.audit.ok else "allowed"

    @property
    def codes(self) -> list[str]:
        """Why it is not plainly verified: what is left over, or else what was allowed."""
        if self.status == "allowed":
            excused = {code for _, codes in self._excuses for code in codes}
            return sorted(self.allowed & (excused | {finding.code for finding in self.audit.errors}))
        left = {code for _, codes in self._excuses if not codes & self.allowed for code in codes}
        if self.status == "failed":
            left.discard(UNCHECKED)
        return sorted(left | {finding.code for finding in self.errors})

    def describe(self, opening: str = "") -> str:
        """The opening or else the verdict, then the findings and rows that make it fail, and no others."""
        audit = self.audit
        wrong = [check for check in self.checks if check.status == "disagrees"]
        unchecked = dict.fromkeys(check.statistic for check in self.checks if check.status == "unchecked")
        blocks = [opening or audit.verdict, *map(paragraph, self.errors)]
        if wrong:
            blocks.append(tabulate(_most_telling(wrong), audit.source))
            if len(wrong) > _ROWS_SHOWN:
                blocks[-1] += f"\n... and {len(wrong) - _ROWS_SHOWN:,} more."
        if unchecked and not self.errors:
            notes = [paragraph(note) for note in audit.findings if note.explains and note.severity == "note"]
            remedy = f'\nTo accept that, allow "{UNCHECKED}".' if UNCHECKED in self.codes else ""
            blocks += [f"Not checked: {', '.join(unchecked)}.{remedy}", *notes]
        if excusing := sorted(self.allowed & {finding.code for finding in audit.errors}):
            blocks.append(
                f"Allowed: {', '.join(excusing)}."
                + (" That does not explain the rows above." if wrong and not self.errors else "")
            )
        return printable("\n\n".join(blocks), block=True)


def _most_telling(checks: list[Check]) -> list[Check]:
    """As many as are shown, in order: those with the fewest digits, and every statistic in turn."""
    seen: dict[str, int] = {}
    turns = {}
    for position in sorted(range(len(checks)), key=lambda position: checks[position].digits or 0):
        turns[position] = seen[checks[position].statistic] = seen.get(checks[position].statistic, 0) + 1
    return [checks[position] for position in sorted(sorted(turns, key=turns.__getitem__)[:_ROWS_SHOWN])]
