"""The covariances that a program's words for its standard errors may mean."""

import re
from dataclasses import replace
from typing import NamedTuple

from lmcheck.core.design import CLASSICAL, Covariance
from lmcheck.sources.text.meanings.dialects import XTREG, Dialect
from lmcheck.sources.text.meanings.outputs import Output

_ABOUT_ERRORS = re.compile(
    r"(?i:standard.errors|std\. err|covariances? |\bSEs?\b|Statistics robust)(?<!Residual standard error)"
    r"|^[\s|]*Robust(?: HC\d)?\s*$|Robust (?i:std)|\|\s+(?:Robust|Newey.West|Bootstrap|Jackknife)"
)
_NOT_CLASSICAL = re.compile(
    r"robust|heterosk|heterosc|cluster|\bHA?C\d?\b|newey|white|hccm|bootstr|jackk|driscoll", re.I
)
_CLASSICAL = re.compile(
    r"iid|nonrobust|classical|constant|unadjusted|standard|ols|conventional|homosk.*", re.I
)
_BEYOND = re.compile(
    r"CR2|CRV?3|cluster-(?:jk|crv3)|HC[45]|bootstr|jackk|driscoll|conley|hac-|kernel|\bDK\b|custom", re.I
)
_CLUSTERED = re.compile(r"cluster|^by: |CRV1|CR0|CR1|twoway", re.I)
_BY = re.compile(
    r"(?:^by: |[Cc]lustered \(|clustered (?:by|at the|on) )([\w.^]+(?:(?: & | and |, )[\w.^]+)?)"
)
_KINDS: tuple[Covariance, ...] = tuple(Covariance(kind) for kind in ("HC0", "HC1", "HC2", "HC3"))


class Errors(NamedTuple):
    covariances: tuple[Covariance, ...]  # none if lmcheck cannot form them
    words: str | None
    guessed: bool = False  # whether they may also be none of these

    @property
    def robust(self) -> bool:
        """Whether they may be."""
        return not self.covariances or any(each.robust for each in self.covariances)


def errors_of(output: Output) -> Errors:
    dialect, instruction = output.dialect, output.instruction
    lines = (
        " ".join(line.replace("|", " ").split())
        for line in output.text.split("\n")
        if _ABOUT_ERRORS.search(line)
    )
    noted = [line for line in lines if _NOT_CLASSICAL.search(line) and "nonrobust" not in line]
    typed = [instruction.errors] if instruction and instruction.errors else []
    said = output.said.get("ERRORS", [])
    words = " ".join([*said, *([] if said and output.in_column else [*typed, *noted])])
    clusters = tuple(name for text in output.said.get("CLUSTERS", [])[:2] for name in text.split())
    clusters = (instruction and instruction.clusters) or tuple(dict.fromkeys(clusters))
    if by := _BY.search(words):
        clusters = clusters or tuple(re.split(" & | and |, ", by[1].rstrip(".")))
    if dialect is XTREG and "obust" in words:
        clusters = clusters or tuple(output.said.get("ABSORBED", [])[:1])
    covariances, guessed = _meant(words, clusters, dialect._replace(silent=_is_silent(output)))
    tests = (each.heading.lower() for each in output.numbers if each.role in ("t_value", "p_value"))
    normal = any(re.search(r"\bz|z\b", heading) for heading in tests)
    tails = (False,) if normal else (True, False) if _may_be_normal(output, covariances) else (True,)
    chosen = tuple(replace(each, use_t=use_t) for use_t in tails for each in covariances)
    return Errors(chosen, next(iter([*said, *typed, *noted]), None), guessed)


def _is_silent(output: Output) -> bool:
    """Whether its errors may be robust without its saying so: tests with no sums of squares are Wald's."""
    wald = any(each.table for each in output.numbers) and not output.has("sum_of_squares")
    return (
        output.dialect.silent
        or output.unsure
        or wald
        or (output.in_column and bool(output.said.get("ABSORBED")))
    )


def _may_be_normal(output: Output, covariances: tuple[Covariance, ...]) -> bool:
    """A journal's table does not show whether robust errors were tested by t or by z."""
    robust = any(each.robust for each in covariances)
    return output.dialect.name == "linearmodels" or (
        robust and output.in_column and output.dialect.name != "fixest"
    )


def _meant(words: str, clusters: tuple[str, ...], dialect: Dialect) -> tuple[tuple[Covariance, ...], bool]:
    def adjusted(*covariances: Covariance) -> tuple[Covariance, ...]:
        return tuple(replace(each, adjustment=a) for a in dialect.adjustments for each in covariances)

    size = re.search(
        r"(?:variance |L ?= ?|bandwidth |using )(\d{1,9}(?:\.\d+)?(?:e[-+]\d\d)?)|(\d{1,9}) lags?", words
    )
    if _BEYOND.search(words):
        return (), False
    if clusters or _CLUSTERED.search(words):
        corrected = "CR0" not in words
        return adjusted(Covariance("cluster", by=clusters, corrected=corrected)), not clusters
    if re.search(r"HAC|Newey|\bNW\b", words):
        if not size or "fixest" in dialect.name:  # whose lags run within a panel that it does not name
            return (), False
        corrections = (
            [False] if "without small" in words else [True] if "with small" in words else [False, True]
        )
        lags = int(float(size[1] or size[2]))
        return tuple(Covariance("HAC", lags=lags, corrected=each) for each in corrections), False
    if words.startswith("fixed scale"):
        return (Covariance("fixed scale", scale=float(size[1])),) if size and size[1] else (), False
    if kind := re.search(r"HC[0-3]|stata|hccm", words, re.I):
        name = {"STATA": "HC1", "HCCM": "HC3"}.get(kind[0].upper(), kind[0].upper())
        kinds = _KINDS[::-1] if kind[0] == "hccm" else [each for each in _KINDS if each.kind == name]
        return adjusted(*kinds), False
    if _NOT_CLASSICAL.search(words.replace("nonrobust", "")) or words == "hetero":
        return adjusted(*(each for name in dialect.robust for each in _KINDS if each.kind == name)), False
    if words and not _CLASSICAL.fullmatch(words):
        return (), False
    if dialect.silent and not words:
        clustered = Covariance("cluster", corrected=True, cluster_df=not dialect.r_names)
        return (CLASSICAL, *_KINDS, *adjusted(clustered)), True
    return (CLASSICAL,) if len(dialect.adjustments) < 3 else adjusted(CLASSICAL), False
