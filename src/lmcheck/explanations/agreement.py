"""Whether the fit's maker has the same value for a statistic, according to an audit."""

import math
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from lmcheck.core.findings import Check
from lmcheck.core.text import counted, printable
from lmcheck.explanations.derivation import Agreement
from lmcheck.explanations.subject import Subject
from lmcheck.manual import CATALOGUE
from lmcheck.reconciler.audit import Audit
from lmcheck.writing.numerals import numeral
from lmcheck.writing.prose import Prose

_PARTS = {"interval": ("conf_low", "conf_high")}
_ABSENT = {"residual_quartiles", "stars", "r_squared_drop", "aliased"}


class Agreements:
    def __init__(self, subject: Subject, audit: Audit) -> None:
        self.subject, self.source = subject, printable(audit.source)
        columns = subject.design.columns
        self.positions = {column.name: j for j, column in enumerate(columns)}
        self.positions |= {column.alias: j for j, column in enumerate(columns) if column.alias}
        self.positions |= (
            {} if "Intercept" in self.positions else {"Intercept": subject.statistics.intercept_column or 0}
        )
        chosen = set(subject.chosen)
        self.checks: dict[str, list[Check]] = defaultdict(list)
        for check in audit.checks:
            if check.term is None or self.positions.get(check.term) in chosen:
                self.checks[check.statistic].append(check)

    def of(self, statistic: str) -> Agreement:
        checks = [check for part in _PARTS.get(statistic, (statistic,)) for check in self.checks[part]]
        if not checks:
            verb = "does not report this" if statistic in _ABSENT else "was not checked on this"
            return Agreement("unchecked", Prose(f"{self.source} {verb}."))
        if wrong := [check for check in checks if check.status == "disagrees"]:
            return self._disagreement(wrong, len(checks))
        if any(check.status == "unchecked" for check in checks):
            return Agreement(
                "unchecked",
                Prose(
                    f"{self.source} uses a covariance that cannot be recomputed, so its value is unchecked."
                ),
            )
        check = checks[0]
        if check.term is None and not _same(
            check.recomputed, getattr(self.subject.statistics, check.statistic)
        ):
            reason = self._convention(check)
            text = (
                f"{self.source} gives {numeral(check.claimed)}, which is right by its own definition: "
                f"{reason}."
            )
            return Agreement("convention", Prose(text))
        return Agreement("agrees", Prose(f"{self.source} agrees{_closeness(checks)}."))

    def _convention(self, check: Check) -> str:
        statistics = self.subject.statistics
        price = {"aic": 2, "bic": math.log(statistics.n)}.get(check.statistic)
        if price and _same(check.recomputed, getattr(statistics, check.statistic) - price):
            return "it does not count the error variance as a parameter"
        return "see lmcheck.audit for the convention"

    def _disagreement(self, wrong: Sequence[Check], total: int) -> Agreement:
        worst = min(wrong, key=lambda check: check.digits or 0)
        digits = min(max(7, (worst.digits or 0) + 2), 17)
        what = ""
        if worst.term is not None:
            what = (
                f" as the {CATALOGUE[worst.statistic].label} of "
                f"{self.subject.name(self.positions[worst.term])}"
            )
        count = f" on {len(wrong):,} of {counted(total, 'value')}" if total > 1 else ""
        right = "is undefined" if math.isnan(worst.recomputed) else f"is {numeral(worst.recomputed, digits)}"
        claimed = "NaN" if math.isnan(worst.claimed) else numeral(worst.claimed, digits)
        text = f"{self.source} disagrees{count}: it gives {claimed}{what}, where the exact value {right}."
        return Agreement("disagrees", Prose(text))


def _same(first: float, second: float) -> bool:
    return first == second or bool(np.isclose(first, second, rtol=1e-9, atol=0, equal_nan=True))


def _closeness(checks: Sequence[Check]) -> str:
    if all(math.isnan(check.recomputed) for check in checks):
        return " that it is undefined"
    if any(check.recomputed == 0 and check.statistic.endswith("p_value") for check in checks):
        return ", as far as a double can hold the value"
    if all(check.claimed == check.recomputed for check in checks):
        return " exactly"
    digits = min(check.digits or 0 for check in checks if not math.isnan(check.recomputed))
    if digits < 6:
        return ", within rounding on the statistic's own scale"
    return f", to {'at least ' if len(checks) > 1 else ''}{digits} digits"
