"""How a subcommand ends: its result, the rows that were dropped, the verdict and the exit status."""

import json
import sys
from typing import TYPE_CHECKING, Any, NoReturn

import click

import lmcheck
from lmcheck.cli.terminal import AGREES, DISAGREES, show

if TYPE_CHECKING:
    from lmcheck.core.design import Design
    from lmcheck.fitting.fit import Fit
    from lmcheck.reconciler import Audit

_COLOURS = {"ok": "green", "consistent": "cyan", "incomplete": "yellow", "failed": "red"}  # from the best
_REASONS = {
    "missing": "for missing values",
    "not_in_subset": "by the subset",
    "zero_weight": "for a weight of 0",
    "singletons": "for being alone in a level",
}


def finish(
    result: str | dict[str, Any],
    fits: list["Fit"],
    rtol: float,
    *,
    counts_missing: bool = False,
    audits: list["Audit"] | None = None,
) -> NoReturn:
    """Print text, or a dictionary as JSON, with each model's verdict.

    ``counts_missing`` says that the text counts the rows with missing values, as R's summary does.
    ``audits`` are those of the fits, if they have been made already.
    """
    if isinstance(result, str):
        show(result)  # at once: the verdict must wait for statsmodels to be imported

    from lmcheck.reconciler.display import paragraph

    audits = audits or [lmcheck.audit(fit, rtol=rtol) for fit in fits]
    ok = all(audit.ok for audit in audits)
    if isinstance(result, dict):
        models = [
            {"formula": fit.design.formula, "rows": _rows(fit.design), "audit": audit.to_dict()}
            for fit, audit in zip(fits, audits, strict=True)
        ]
        _print_json({"format": "lmcheck-command", "version": 1, "ok": ok, **result, "models": models})
        _exit(ok)
    for number, (fit, audit) in enumerate(zip(fits, audits, strict=True), 1):
        model = f"Model {number}: " if len(fits) > 1 else ""
        rows = _rows(fit.design)
        if rows["used"] + (rows["missing"] if counts_missing else 0) < rows["total"]:
            show(model + _dropped(rows))
        _show_verdict(audit, model)
        for finding in audit.errors:
            show(paragraph(finding))
    _exit(ok)


def finish_audit(
    audit: "Audit", design: "Design | None", as_json: bool, fail_on: str = "consistent"
) -> NoReturn:
    """``fail_on`` is the mildest status that fails the command."""
    rows = None if design is None else _rows(design)
    if as_json:
        _print_json(audit.to_dict() | ({"rows": rows} if rows else {}))
    else:
        _show_verdict(audit)
        if rows and rows["used"] < rows["total"]:
            show(_dropped(rows))
        show(str(audit).removeprefix(f"{audit.verdict}\n"))
    _exit(list(_COLOURS).index(audit.status) < list(_COLOURS).index(fail_on))


def records(frame: Any) -> list[dict[str, Any]]:
    """A data frame's rows for JSON, with every digit."""
    from lmcheck.reconciler.storage import to_json_number

    return [
        {name: to_json_number(value) if isinstance(value, float) else value for name, value in row.items()}
        for row in frame.to_dict("records")
    ]


def _rows(design: "Design") -> dict[str, int]:
    kept = len(design.response)
    weightless = 0 if design.weights is None else int((design.weights == 0).sum())
    return {
        "total": design.n_given,
        "used": kept - weightless,
        "missing": design.n_missing,
        "not_in_subset": design.n_excluded,
        "zero_weight": weightless + design.n_weightless,
    } | ({"singletons": design.n_singletons} if design.absorbed else {})


def _dropped(rows: dict[str, int]) -> str:
    reasons = ", ".join(f"{rows[key]:,} {reason}" for key, reason in _REASONS.items() if rows.get(key))
    return f"Used {rows['used']:,} of {rows['total']:,} rows; dropped {reasons}."


def _show_verdict(audit: "Audit", model: str = "") -> None:
    show(model + audit.verdict, colour=_COLOURS[audit.status])


def _print_json(document: dict[str, Any]) -> None:
    """Only a reader needs it indented, which takes ten times as long."""
    indent = 2 if sys.stdout.isatty() else None
    click.echo(json.dumps(document, indent=indent, allow_nan=False, default=str))


def _exit(ok: bool) -> NoReturn:
    click.get_current_context().exit(AGREES if ok else DISAGREES)
