"""One statistic, worked out, and how that is laid out."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, Literal

from lmcheck.writing.blocks import Block, Callout, Listing, Section, Step, Tabular, Tone
from lmcheck.writing.prose import Math, Prose

_TONES: dict[str, Tone] = {"agrees": "good", "disagrees": "bad"}
_OFTEN_MISREAD = ("p_value", "interval", "r_squared")


@dataclass(frozen=True)
class Agreement:
    """Whether the fit's maker has the same number. "convention": another, right by its own definition."""

    status: Literal["agrees", "disagrees", "unchecked", "convention"]
    message: Prose


@dataclass(frozen=True, eq=False)
class Derivation:
    """One statistic, worked out."""

    statistic: str  # its name, as ``explain`` takes it
    title: Prose
    meaning: Prose  # what it is
    steps: tuple[Step | Tabular, ...]
    result: Prose
    value: Any  # unrounded: a number, or an array that leaves out aliased columns
    agreement: Agreement
    reading: tuple[Prose, ...]  # paragraphs on what it does and does not tell here
    code: str  # prints ``value`` when run after the setup and the earlier derivations; empty if undefined
    essential: int | None = None  # how many of the steps a short explanation shows, if not all

    def _outcome(self) -> Callout:
        outcome = Prose(f"{self.result.marked.removesuffix('.')}. {self.agreement.message.marked}")
        return Callout(_TONES.get(self.agreement.status, "neutral"), Prose("Result"), outcome)

    def section(self) -> Section:
        blocks: list[Block] = [self.meaning, *self.steps, self._outcome(), *self.reading]
        return Section(self.title, [*blocks, Listing.of(self.code, "python")] if self.code else blocks)

    def short_section(self, shown: Collection[tuple[Math, ...]]) -> Section:
        """Without the code, or the equations already ``shown``. A result is repeated only if in doubt."""
        steps = self.steps[: self.essential]
        blocks: list[Block] = [self.meaning]
        blocks += (step for step in steps if not (isinstance(step, Step) and step.pieces in shown))
        is_open = self.value is None or self.statistic == "residual_quartiles"  # the steps give no result
        if is_open or self.agreement.status in ("disagrees", "convention"):
            blocks.append(self._outcome())
        if self.value is None or self.statistic in _OFTEN_MISREAD:
            blocks += self.reading[:1]
        return Section(self.title, blocks)
