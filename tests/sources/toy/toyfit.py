"""A whole source, for a library that fits a straight line."""

from lmcheck.claims.claim import Claim
from lmcheck.claims.claimed import Claimed
from lmcheck.claims.refit import Refit
from lmcheck.design import build_design
from lmcheck.exact import Rows
from lmcheck.manual import Statistics


def read(line, data):
    design = build_design("y ~ x", line.data)
    claims = [Claim("estimate", [line.intercept, line.slope]), Claim("std_error", line.errors)]
    return Claimed("toyfit", design.names, claims, refit=Refit.of(design, Statistics.of(Rows.of(design))))
