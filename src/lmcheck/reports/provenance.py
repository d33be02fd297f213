"""What a report was made from, and with what."""

import hashlib
import platform
from functools import cache
from importlib import metadata
from typing import NamedTuple

import numpy as np

from lmcheck.core.design import Design
from lmcheck.core.text import capitalised, printable
from lmcheck.reports.reported import ReportedModel
from lmcheck.writing.blocks import Aside, Block, Definitions
from lmcheck.writing.prose import Prose, name

_PACKAGES = ("numpy", "scipy", "pandas", "patsy", "python-flint")
_MAKERS = ("statsmodels", "scikit-learn", "pyfixest", "linearmodels")  # as their audits name them


class Provenance(NamedTuple):
    rows_used: int
    rows_missing: int
    rows_excluded: int
    rows_of_zero_weight: int
    rows_alone_in_a_level: int
    covariance: str
    rtol: float
    tol: float
    sha256: str
    versions: dict[str, str]

    @classmethod
    def of(cls, subject: ReportedModel) -> "Provenance":
        design, s = subject.design, subject.statistics
        return cls(
            s.n,
            design.n_missing,
            design.n_excluded,
            len(design.response) - s.n + design.n_weightless,
            design.n_singletons,
            s.covariance.description,
            subject.audit.rtol,
            s.tol,
            fingerprint(design),
            dict(_versions(subject.audit.source)),
        )


@cache
def _versions(source: str) -> tuple[tuple[str, str], ...]:
    used = ("lmcheck", *(maker for maker in _MAKERS if source.startswith(maker)), *_PACKAGES)
    packages = ((package, metadata.version(package)) for package in used)
    return (*packages, ("Python", platform.python_version()))


def fingerprint(design: Design) -> str:
    """SHA-256 of the columns in turn, then the response, weights, offset and absorbed levels, as doubles."""
    digest = hashlib.sha256()
    levels = (factor.codes for factor in design.absorbed)
    for values in (*design.matrix.T, design.response, design.weights, design.offset, *levels):
        if values is not None:
            digest.update(np.ascontiguousarray(values, "<f8").data)
    return digest.hexdigest()


def provenance_blocks(subject: ReportedModel) -> list[Block]:
    record = Provenance.of(subject)
    causes = {
        "with missing values": record.rows_missing,
        "outside the subset": record.rows_excluded,
        "of weight 0": record.rows_of_zero_weight,
        "alone in an absorbed level": record.rows_alone_in_a_level,
    }
    facts = {
        "Formula": name(subject.formula),
        "Rows used": f"{record.rows_used:,}",
        "Rows dropped": ", ".join(f"{n:,} {cause}" for cause, n in causes.items() if n) or "None",
        "Standard errors": capitalised(record.covariance),
        "Tolerances": f"{record.rtol:g}, relative, for agreement; {record.tol:g} for aliased columns",
        "Data (SHA-256)": name(record.sha256),
        "Software": printable(", ".join(map(" ".join, record.versions.items()))),
    }
    note = "The hash is of what was fitted: the design matrix, the response, and any weights and offset."
    return [
        Definitions(tuple((Prose(key), Prose(value)) for key, value in facts.items())),
        Aside(Prose(note)),
    ]
