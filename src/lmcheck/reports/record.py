"""A report as JSON: the same sections, with numbers unrounded and no plots."""

import json
from collections.abc import Callable, Collection, Sequence
from typing import Any

import numpy as np

from lmcheck.explanations import Derivation
from lmcheck.manual import CATALOGUE
from lmcheck.manual.nesting import nested_tests
from lmcheck.reconciler.storage import to_json_number
from lmcheck.reports import analyses
from lmcheck.reports.provenance import Provenance
from lmcheck.reports.reported import ReportedModel
from lmcheck.reports.results import Result, result_record
from lmcheck.reports.table import ModelTable
from lmcheck.writing.blocks import Step, Tabular

FORMAT, VERSION = "lmcheck-report", 1
_IN_SUMMARY = (
    *("aliased", "estimate", "std_error", "t_value", "p_value", "log_p_value"),
    *("n", "rank", "df_model", "df_residual", "df_inference", "residual_quartiles", "residual_ss", "sigma"),
    *(
        "r_squared",
        "adj_r_squared",
        "f_statistic",
        "f_p_value",
        "log_f_p_value",
        "log_likelihood",
        "aic",
        "bic",
    ),
)


def as_json(
    subjects: Sequence[ReportedModel],
    sections: Collection[str],
    title: str,
    shared: Sequence[ModelTable | Result],
) -> bytes:
    record: dict[str, Any] = {"format": FORMAT, "version": VERSION, "title": title}
    record["ok"] = all(subject.audit.ok for subject in subjects)
    record["models"] = [
        {"name": subject.name, "formula": subject.formula, "ok": subject.audit.ok}
        | {section: write(subject) for section, write in _WRITERS.items() if section in subject.sections}
        for subject in subjects
    ]
    if "comparison" in sections:
        record["comparison"] = [
            {"smaller": smaller.name, "larger": larger.name, "df_residual": largest.statistics.df_residual}
            | {key: _plain(value) for key, value in test._asdict().items()}
            for smaller, larger, largest, test in nested_tests(subjects)
        ]
    if shared:
        record["results"] = [_plain(_shared_record(result)) for result in shared]
    return (json.dumps(record, indent=2, allow_nan=False, default=str) + "\n").encode()


def _shared_record(result: ModelTable | Result) -> dict[str, Any]:
    if not isinstance(result, ModelTable):
        return result_record(result)
    rows = result.to_frame().reset_index().to_dict("records")
    return {"title": "Models side by side", "details": [], "rows": rows, "notes": result.block.notes}


def _plain(value: Any) -> Any:
    """Numbers and arrays as JSON holds them, by the audit's rule for those that are not finite."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, dict):
        return {key: _plain(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(each) for each in value]
    return to_json_number(value) if isinstance(value, float) else value


def _summary(subject: ReportedModel) -> dict[str, Any]:
    s, level = subject.statistics, 1 - subject.alpha
    values = {key: getattr(s, key) for key in _IN_SUMMARY}
    columns = {"term": subject.design.names}
    columns |= {key: values.pop(key) for key in _IN_SUMMARY if CATALOGUE[key].per == "term"}
    columns["conf_low"], columns["conf_high"] = s.interval(level).T
    rows = zip(*map(_plain, columns.values()), strict=True)
    return {
        "text": subject.summary(),
        "level": level,
        "coefficients": [dict(zip(columns, row, strict=True)) for row in rows],
        "statistics": {key: _plain(value) for key, value in values.items()},
    }


def _step(step: Step | Tabular) -> dict[str, Any]:
    if isinstance(step, Step):
        return {"lead": str(step.lead), "text": step.text, "latex": step.latex}
    header, *rows = ([str(cell) for cell in row] for row in (step.header, *step.rows))
    return {"lead": str(step.lead), "header": header, "rows": rows}


def _derivation(derivation: Derivation) -> dict[str, Any]:
    return {
        "statistic": derivation.statistic,
        "title": str(derivation.title),
        "meaning": str(derivation.meaning),
        "steps": [_step(step) for step in derivation.steps],
        "result": str(derivation.result),
        "value": _plain(derivation.value),
        "agreement": derivation.agreement.status,
        "reading": [str(paragraph) for paragraph in derivation.reading],
        "code": derivation.code,
    }


def _derivations(subject: ReportedModel) -> dict[str, Any]:
    explanation = subject.explanation()
    return {
        "preface": [str(paragraph) for paragraph in explanation.preface],
        "setup": explanation.setup,
        "statistics": [_derivation(derivation) for derivation in explanation.derivations],
    }


_WRITERS: dict[str, Callable[[ReportedModel], Any]] = {
    "verdict": lambda subject: subject.audit.verdict,
    "equation": lambda subject: str(subject.equation()),
    "summary": _summary,
    "interpretation": lambda subject: str(subject.interpretation()),
    "results": lambda subject: _plain(list(map(result_record, subject.results))),
    "term_tests": lambda subject: _plain(analyses.term_test_record(subject)),
    "means": lambda subject: _plain(analyses.means_record(subject)),
    "diagnostics": lambda subject: _plain(analyses.diagnostic_record(subject)),
    "findings": lambda subject: [finding._asdict() for finding in subject.audit.findings],
    "reconciliation": lambda subject: subject.audit.to_dict(),
    "derivations": _derivations,
    "provenance": lambda subject: Provenance.of(subject)._asdict(),
}
