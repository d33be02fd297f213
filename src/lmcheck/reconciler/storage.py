"""Checks, findings and numbers as JSON holds them, and back."""

import math
from typing import Any

from lmcheck.core.findings import Check, Citation, Finding


def stored_check(check: Check) -> dict[str, Any]:
    numbers = {"claimed": to_json_number(check.claimed), "recomputed": to_json_number(check.recomputed)}
    stored = check._asdict() | numbers | {"digits": check.digits}
    del stored["source"]
    return stored | {"source": check.source._asdict()} if check.source else stored


def read_check(stored: dict[str, Any]) -> Check:
    claimed, recomputed = from_json_number(stored["claimed"]), from_json_number(stored["recomputed"])
    source = Citation(**stored["source"]) if "source" in stored else None
    return Check(
        stored["statistic"], stored["term"], claimed, recomputed, stored["status"], stored["stated"], source
    )


def stored_finding(finding: Finding) -> dict[str, Any]:
    stored = {"code": finding.code, "severity": finding.severity, "message": finding.message}
    return stored | {"explains": list(finding.explains)} if finding.explains else stored


def read_finding(stored: dict[str, Any]) -> Finding:
    return Finding(stored["code"], stored["severity"], stored["message"], tuple(stored.get("explains", ())))


def to_json_number(value: float) -> float | str | None:
    if math.isnan(value):
        return None
    return value if math.isfinite(value) else str(value)


def from_json_number(value: float | str | None) -> float:
    return math.nan if value is None else float(value)
