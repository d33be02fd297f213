"""An audit seen through the codes that a test allows: what is left over, and how to say it."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from difflib import get_close_matches
from functools import cached_property
from typing import Literal

from lmcheck.errors import InputError
from lmcheck.reconciler import CODES, Audit, Check, Finding
from lmcheck.reconciler.audit import paragraph, tabulate

UNCHECKED = "unchecked"  # allowed like a code, for numbers that lmcheck cannot recompute
UNEXPLAINED = "unexplained"
_ROWS_SHOWN = 20

Allow = str | Iterable[str]


def allowed_codes(allow: Allow) -> frozenset[str]:
    known = [*CODES, UNCHECKED]
    codes = list(allow) if isinstance(allow, Iterable) and not isinstance(allow, str) else [allow]
    for code in codes:
        if code not in known:
            hint = "".join(f" Did you mean {near!r}?" for near in get_close_matches(str(code), known, n=1))
            raise InputError(f"allow has {code!r}, which is no code.{hint} The codes: {', '.join(known)}.")
    return frozenset(codes)


@dataclass(frozen=True)
class Judgement:
    audit: Audit
    excuses: tuple[tuple[Check, frozenset[str]], ...]  # each check that does not agree, and the codes for it
    allowed: frozenset[str] = frozenset()

    @classmethod
    def strict(cls, audit: Audit) -> "Judgement":
        """One in which no code excuses a number."""
        return cls(audit, tuple((check, frozenset()) for check in audit.checks if check.status != "agrees"))

    def allowing(self, codes: frozenset[str]) -> "Judgement":
        return replace(self, allowed=codes)

    def only(self, matters: Callable[[Check], bool]) -> "Judgement":
        """The same, as far as some of the checks go: with the findings that explain those."""
        excuses = tuple((check, codes) for check, codes in self.excuses if matters(check))
        causes = {code for _, codes in excuses for code in codes}
        findings = tuple(f for f in self.audit.findings if f.severity == "note" or f.code in causes)
        audit = replace(self.audit, checks=tuple(filter(matters, self.audit.checks)), findings=findings)
        return Judgement(audit, excuses, self.allowed)

    @cached_property
    def checks(self) -> list[Check]:
        """Those that neither agree nor are excused."""
        return [check for check, codes in self.excuses if not codes & self.allowed]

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
            excused = {code for _, codes in self.excuses for code in codes}
            return sorted(self.allowed & (excused | {finding.code for finding in self.audit.errors}))
        left = {code for _, codes in self.excuses if not codes & self.allowed for code in codes}
        left -= {UNCHECKED} if self.status == "failed" else set()
        return sorted(left | {finding.code for finding in self.errors})

    def describe(self, opening: str = "") -> str:
        """The opening or else the verdict, then the findings and rows that make it fail, and no others."""
        audit = self.audit
        wrong = [check for check in self.checks if check.status == "disagrees"]
        unchecked = dict.fromkeys(check.statistic for check in self.checks if check.status == "unchecked")
        blocks = [opening or audit.verdict, *map(paragraph, self.errors)]
        if wrong:
            blocks.append(tabulate(_most_telling(wrong), audit.source))
            blocks[-1] += f"\n... and {len(wrong) - _ROWS_SHOWN:,} more." * (len(wrong) > _ROWS_SHOWN)
        if unchecked and not self.errors:
            notes = [paragraph(note) for note in audit.findings if "checked" in note.message]
            remedy = f'\nTo accept that, allow "{UNCHECKED}".' * (UNCHECKED in self.codes)
            blocks += [f"Not checked: {', '.join(unchecked)}.{remedy}", *notes]
        if excusing := sorted(self.allowed & {finding.code for finding in audit.errors}):
            blocks.append(
                f"Allowed: {', '.join(excusing)}."
                + (" That does not explain the rows above." if wrong and not self.errors else "")
            )
        return "\n\n".join(blocks)


def _most_telling(checks: list[Check]) -> list[Check]:
    """As many as are shown, in order: those with the fewest digits, and every statistic in turn."""
    seen: dict[str, int] = {}
    turns = {}
    for position in sorted(range(len(checks)), key=lambda position: checks[position].digits or 0):
        turns[position] = seen[checks[position].statistic] = seen.get(checks[position].statistic, 0) + 1
    return [checks[position] for position in sorted(sorted(turns, key=turns.__getitem__)[:_ROWS_SHOWN])]
