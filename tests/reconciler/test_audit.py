"""An Audit as text, as a frame and as stored JSON."""

import json
import math
import tracemalloc

import numpy as np
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from support.reference import dataset
from threadpoolctl import threadpool_limits

import lmcheck
from lmcheck.core.findings import Check, Finding
from lmcheck.reconciler import Audit

VERSION_1 = """{
  "format": "lmcheck-audit", "version": 1, "ok": false, "verdict": "FAILED",
  "source": "statsmodels", "rtol": 1e-06, "recomputed": true,
  "findings": [{"code": "zero-weights", "severity": "error", "message": "Drop those rows."}],
  "checks": [
    {"statistic": "log_likelihood", "term": null, "claimed": "-inf", "recomputed": -16.5,
     "status": "disagrees", "stated": null, "digits": 0},
    {"statistic": "estimate", "term": "x", "claimed": 0.5, "recomputed": null,
     "status": "unchecked", "stated": "0.50", "digits": null}
  ]
}"""


def test_format_version_1_opens_whole():
    audit = Audit.from_json(VERSION_1)
    assert audit.checks[0] == Check("log_likelihood", None, -math.inf, -16.5, "disagrees")
    assert audit.findings == (Finding("zero-weights", "error", "Drop those rows."),)
    added = {"status": "failed", "complete": False}
    assert json.loads(audit.to_json()) | {"verdict": "FAILED"} == json.loads(VERSION_1) | added


@pytest.mark.parametrize("text", [VERSION_1.replace('"version": 1', '"version": 2'), "{}", "[", "3"])
def test_other_json_is_refused(text):
    with pytest.raises(lmcheck.LmcheckError, match="format version 1"):
        Audit.from_json(text)


@pytest.mark.parametrize(
    ("claimed", "recomputed", "digits"),
    [(1.0, 1.0, 15), (1.2346, 1.2345, 4), (-1.0, 1.0, 0), (1.0, math.nan, 0)],
)
def test_digits(claimed, recomputed, digits):
    assert Check("sigma", None, claimed, recomputed, "disagrees").digits == digits


def test_nothing_checked_is_not_ok():
    assert not Audit("nobody", (), (), 1e-6).ok


def test_a_sound_audit_is_short_however_many_terms_there_are():
    audit = lmcheck.audit(smf.ols("mpg ~ C(cyl) + C(gear) + wt + hp + qsec", dataset("mtcars")).fit())
    lines = str(audit).splitlines()
    assert (
        lines[0] == f"OK: all {len(audit.to_frame())} numbers from statsmodels agree with exact arithmetic."
    )
    assert len(lines) < 36


def test_an_audit_makes_no_copy_of_x():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(100_000, 40))
    results = sm.OLS(X[:, 0] + rng.normal(size=len(X)), X, hasconst=False).fit()
    results.summary()
    lmcheck.audit(results)
    tracemalloc.start()
    try:
        with threadpool_limits(1):  # each thread has blocks of its own
            assert lmcheck.audit(results).ok
        assert tracemalloc.get_traced_memory()[1] < X.nbytes / 4
    finally:
        tracemalloc.stop()
