"""The regression of Excel's Analysis ToolPak."""

import re
from collections.abc import Sequence
from dataclasses import replace

from lmcheck.claims.claim import Stated
from lmcheck.claims.claimed import Claimed
from lmcheck.documents.outputs.assembly import assemble
from lmcheck.documents.outputs.extent import gather
from lmcheck.documents.outputs.numbers import Written, half
from lmcheck.documents.outputs.output import Printed
from lmcheck.documents.outputs.pairing import of_likeliest_fit
from lmcheck.documents.outputs.program import Program
from lmcheck.documents.outputs.rounding import Rounding
from lmcheck.documents.transcript import Found, Reader, Transcript


class _Rounding(Rounding):
    """Until 2010, Excel found the quantiles of t to only five or six digits."""

    def __init__(self, pairs: Sequence[tuple[Printed, Written]]) -> None:
        super().__init__(pairs)
        self.estimates = {each.row: number.value for each, number in pairs if each.role == "estimate"}

    def amount(self, printed: Printed, number: Written) -> Stated:
        centre = self.estimates.get(printed.row) if printed.role in ("conf_low", "conf_high") else None
        return number.within(
            half(number.place) + (0.0 if centre is None else 5e-6 * abs(number.value - centre))
        )


# With no residual df, Excel fills the other cells with 0 or 65535.
_WITHOUT_DF = {"estimate", "n", "multiple_r", "r_squared", "model_ms"}
_WITHOUT_DF |= {"df_model", "df_residual", "df_total", "model_ss", "residual_ss", "total_ss"}
_EXCEL = Program(rounding=_Rounding)


def _read(transcript: Transcript, within: range) -> Found | None:
    parts, end = gather(transcript.lines, within, _EXCEL)
    if not parts:
        return None
    outputs = assemble(parts, _EXCEL, transcript.lines[within.start].number)
    for output in outputs:
        if any(each.role == "df_residual" and each.cell == "0" for each in output.numbers):
            output.numbers = [
                each if each.role in _WITHOUT_DF else each._replace(role=None)
                for each in output.numbers
                if not each.is_stars
            ]
    return Found(
        [_by_place(of_likeliest_fit(each, _EXCEL, transcript, within.start)) for each in outputs], end
    )


def _by_place(claimed: Claimed) -> Claimed:
    """Excel numbers the columns of a range that has no labels."""
    count = len(claimed.terms)
    if count > 1 and list(claimed.terms) == ["Intercept", *(f"X Variable {k}" for k in range(1, count))]:
        readings = [replace(each, columns=range(count)) for each in claimed.otherwise]
        return replace(claimed, columns=range(count), otherwise=readings)
    return claimed


READER = Reader(
    _read, re.compile(r"(?:SUMMARY OUTPUT|Regression Statistics)$"), re.compile(r"\bt Stat\b|Significance F")
)
