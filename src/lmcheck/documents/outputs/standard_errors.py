"""The covariances that a program's words for its standard errors may mean."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from lmcheck.core.design import CLASSICAL, Covariance
from lmcheck.documents.outputs.output import Output
from lmcheck.documents.outputs.program import Program

_CLASSICAL = re.compile(
    r"iid|non-?robust|classical|constant|unadjusted|standard|ols|conventional|homos[kc].*", re.I
)
_ROBUST = re.compile(r"robust|hetero|huber|white|sandwich|\bHC\b", re.I)
_BEYOND = re.compile(
    r"CR2|CRV?3|cluster-(?:jk|crv3)|HC[45]|bootstr|jackk|driscoll|conley|hac-|kernel|\bDK\b|custom", re.I
)
_CLUSTERED = re.compile(r"cluster|^by: |CRV1|CR0|CR1|twoway", re.I)
_BY = re.compile(r"(?:^by: |[Cc]lustered \()([\w.^]+(?:(?: & | and |, )[\w.^]+)?)(?![\w(])")
_SIZE = re.compile(r"(?:variance |L ?= ?|bandwidth |using )(\d{1,9}(?:\.\d+)?(?:e[-+]\d\d)?)|(\d{1,9}) lags?")
_KINDS = {kind.kind: kind for kind in (Covariance(name) for name in ("HC0", "HC1", "HC2", "HC3"))}


class Errors(NamedTuple):
    covariances: tuple[Covariance, ...]  # none if lmcheck cannot form them
    words: str | None = None
    guessed: bool = False  # whether they may also be none of these

    @property
    def robust(self) -> bool:
        """Whether they may be."""
        return not self.covariances or any(each.robust for each in self.covariances)

    def tested_by(self, *, t: bool, z: bool) -> "Errors":
        tails = [use_t for use_t, is_possible in ((True, t), (False, z)) if is_possible]
        covariances = (replace(each, use_t=use_t) for use_t in tails for each in self.covariances)
        return self._replace(covariances=tuple(covariances))


def errors_of(
    output: Output, program: Program, typed: str = "", clusters: Sequence[str] = (), *, free: bool = False
) -> Errors:
    """What an output says of its errors, or else what was ``typed`` for it.

    Where neither says anything they are classical, unless they are ``free`` to be of any usual kind.
    """
    words = " ".join(output.said["ERRORS"]) or typed
    named = [name for text in output.said["CLUSTERS"][:2] for name in text.split()]
    if by := _BY.search(words):
        named += re.split(" & | and |, ", by[1].rstrip("."))
    clusters = tuple(clusters or dict.fromkeys(named))
    if words or clusters:
        errors = errors_meant(words, clusters, program)
    else:
        errors = any_usual_errors(program) if free else Errors((CLASSICAL,))
    tests = (each.heading.lower() for each in output.numbers if each.role in ("t_value", "p_value"))
    is_normal = bool(output.said["NORMAL"]) or any(re.search(r"\bz|z\b", heading) for heading in tests)
    return errors.tested_by(t=not is_normal, z=is_normal)


def any_usual_errors(program: Program) -> Errors:
    clustered = [Covariance("cluster", corrected=True, cluster_df=own) for own in (True, False)]
    return Errors((CLASSICAL, *_KINDS.values(), *_adjusted(clustered, program)), guessed=True)


def errors_meant(words: str, clusters: Sequence[str], program: Program) -> Errors:
    size = _SIZE.search(words)
    if _BEYOND.search(words):
        return Errors((), words)
    if clusters or _CLUSTERED.search(words):
        clustered = Covariance("cluster", by=tuple(clusters), corrected="CR0" not in words)
        return Errors(_adjusted([clustered], program), words or "clustered", guessed=not clusters)
    if re.search(r"HAC|Newey|\bNW\b", words):
        return Errors(_newey_west(words, int(float(size[1] or size[2]))) if size else (), words)
    if words.startswith("fixed scale"):
        return Errors((Covariance("fixed scale", scale=float(size[1])),) if size and size[1] else (), words)
    if named := re.search(r"HC[0-3]", words, re.I):
        return Errors(_adjusted([_KINDS[named[0].upper()]], program), words)  # type: ignore[index]
    if _CLASSICAL.fullmatch(words):
        return Errors((CLASSICAL,), words)
    if _ROBUST.search(words):
        kinds = (each for name in program.robust for each in _KINDS.values() if each.kind == name)
        return Errors(_adjusted(list(kinds), program), words)
    return Errors((), words)


def _adjusted(covariances: Iterable[Covariance], program: Program) -> tuple[Covariance, ...]:
    return tuple(replace(each, adjustment=own) for own in program.adjustments for each in covariances)


def _newey_west(words: str, lags: int) -> tuple[Covariance, ...]:
    if "small" in words:
        return (Covariance("HAC", lags=lags, corrected="without small" not in words),)
    return Covariance("HAC", lags=lags), Covariance("HAC", lags=lags, corrected=True)
