"""The fit whose ``Call:`` an output prints."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from lmcheck.claims.claim import Specification
from lmcheck.design.deparse import label
from lmcheck.design.syntax import Call, Name, Node
from lmcheck.documents.steps.r.fits import arguments_of, described
from lmcheck.documents.steps.r.grammar import Grammar
from lmcheck.documents.steps.r.meanings import READER, is_formula
from lmcheck.documents.steps.r.reader import Reader
from lmcheck.documents.steps.session import Candidate, FitStep, Session, revised
from lmcheck.documents.steps.steps import Inspector, Origin, Step, Unknown, loads_of

_ARGUMENTS = (
    "data",
    "subset",
    "weights",
    "offset",
    "model",
    "effect",
    "se_type",
    "clusters",
    "fixed_effects",
)
_UNSEEN = "the document does not show this call, and so not what its data were at the time"


def called(session: Session, text: str, line: int, shown: Sequence[FitStep]) -> FitStep:
    """``shown`` are the fits that the code before the output names."""
    node = next(Grammar(text, line).expressions(), (None,))[0]
    if not isinstance(node, Call):
        return _unreadable(session, text, line)
    reader: Reader = session.meaning(READER)
    own, _ = _alone(session, node, line)
    moment = session.moment_at(line)
    earlier = [fit for fit in session.fits if session.moment_of(fit) <= moment]
    fits = [fit for fit in dict.fromkeys(shown) if _is_call_of(node, reader.calls[fit].call, fit)]
    fits = fits or [fit for fit in reversed(earlier) if _is_call_of(node, reader.calls[fit].call, fit)]
    written = [fit for fit in fits if fit.specification.formula]
    fits = (written or fits) if is_formula(arguments_of(node).get("formula")) else fits
    if len(fits) == 1 and (written or not own.specification.formula):
        return fits[0]
    told = own.specification
    if len({fit.specification.formula for fit in fits}) > 1:
        told = told._replace(formula=None)
    if fits or session.statements or not isinstance(arguments_of(node).get("data"), Name | None):
        told = told._replace(preparation=_OfCall(session, node, line, fits, told))
    return replace(own, specification=told)


def _unreadable(session: Session, text: str, line: int) -> FitStep:
    function = re.split(r"\W*\(", text.rpartition("::")[2] if "::" in text[:20] else text, maxsplit=1)[0]
    fit, _ = _alone(session, Call(function, ()), line)
    lacking = f"The Call cannot be read, so pass formula= (--formula). It is `{text:.200}`."
    preparation = session.preparation_at(line, None) if session.statements else None
    told = fit.specification._replace(lacking=lacking, uncertain=lacking, preparation=preparation)
    return replace(fit, specification=told)


def _alone(session: Session, node: Call, line: int) -> tuple[FitStep, Step]:
    """As if the call were made at this line."""
    reader: Reader = session.meaning(READER)
    reader.moment, reader.doubt = session.moment_at(line), ""
    with reader.at(Origin(line, label(node))):
        fit, frame, _ = described(reader, node, None)
    return replace(fit, statement_line=line), frame


def _is_call_of(printed: Call, written: Call, fit: FitStep) -> bool:
    """R prints a call with its arguments named. A pipe or ``update`` may have filled one in."""
    ours, theirs = arguments_of(printed), arguments_of(written)
    if printed.function != written.function:
        return False
    for key in _ARGUMENTS:
        is_piped = key == "data" and theirs.get(key) in (Name("."), Name("_"))
        if _text(ours.get(key)) != _text(theirs.get(key)) and not is_piped:
            return False
    formula = _text(ours.get("formula"))
    return "formula" not in theirs or formula in (_text(theirs["formula"]), fit.specification.formula)


def _text(node: Node | None) -> str | None:
    return label(node) if node else None


@dataclass(frozen=True, eq=False, repr=False)
class _OfCall:
    """The preparation of any of several fits, or else of the call alone."""

    session: Session
    node: Call
    line: int
    fits: Sequence[FitStep]
    told: Specification

    def candidates(self, told: Specification, inspector: Inspector) -> list[Candidate]:
        found: dict[tuple[Step, str | None], Candidate] = {}
        for fit in self.fits:
            own = told if told.formula else told._replace(formula=fit.specification.formula)
            assert fit.specification.preparation is not None
            for each in fit.specification.preparation.candidates(own, inspector):
                found.setdefault((each.data, each.specification.formula), each)
        if found:
            return list(found.values())
        session = self.session.with_data(inspector)
        fit, frame = _alone(session, self.node, self.line)
        if any(load.shown for load in loads_of(frame)):  # else its data are in doubt as it is
            frame = Unknown(Origin(self.line, fit.text), frame, None, _UNSEEN)
        return [
            session.candidate(frame, revised(told, self.told, fit.specification._replace(preparation=None)))
        ]
