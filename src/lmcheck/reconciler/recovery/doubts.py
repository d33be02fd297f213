"""In words, why the data that a document's steps give may not be those that its author had."""

from collections.abc import Sequence

from lmcheck.claims.claimed import Claimed
from lmcheck.documents.steps.replay import Replay
from lmcheck.documents.steps.replay.states import Doubt, Lazy, doubts_in
from lmcheck.documents.steps.session import Candidate
from lmcheck.documents.steps.steps import Change, Load, Origin, Step, loads_of
from lmcheck.reconciler.matching import Match

PREPARED = "The estimates agree with the data just as they were given, which are taken as already prepared."
FOUND = "The document does not say which file holds its data, so this one is a guess."
ONE_OF_SEVERAL = "The code makes several such fits, and does not show which this is. Print each by its name."
_OTHER_TERMS = (
    "Its terms are not those that the code gives on these data, so it may be of another fit. Run the code "
    "again from the top, or pass formula= (--formula)."
)
_REMEDY = "Give the data as they were when the model was fitted."


def _quoted(origin: Origin) -> str:
    return f"line {origin.line}, `{origin}`"


def sentence(doubt: Doubt) -> str:
    reason = doubt.reason.rstrip(".")
    if not doubt.origin.text:
        return f"{reason[:1].upper()}{reason[1:]}. {_REMEDY}"
    opening = "The data may part from the author's at" if doubt.followed else "lmcheck cannot follow"
    return f"{opening} {_quoted(doubt.origin)}{': ' if reason else ''}{reason}. {_REMEDY}"


def of_steps(history: Sequence[Lazy[object]], last: Step) -> str:
    """statsmodels prints the Durbin-Watson statistic, which depends on the order of the rows."""
    found = doubts_in(history, ordered=any(load.language == "Python" for load in loads_of(last)))
    return sentence(found[0]) if found else ""


def of_loads(candidate: Candidate, replay: Replay) -> str:
    """A frame that is given with no name is what the document reads, if it reads only one.

    An excerpt from a console, which only fits and prints, is as good as a bare printout.
    """
    finder = replay.finder
    is_sole = candidate.n_loads <= 1 and replay.guess is not None and replay.guess.name is None
    for load in loads_of(candidate.data):
        is_bare = load.assumed or (
            candidate.is_console and not load.shown and not _is_prepared(candidate.data)
        )
        if is_bare and not finder.found:
            continue
        if not load.shown:
            subject = f"`{load.name}` was" if load.name else "its data were"
            return f"The document does not show how {subject} made, so the data given are a guess. {_REMEDY}"
        if (source := finder.source_for(load)) and not finder.is_sure(load):
            return (
                f"That {source.path} is the file of {_quoted(load.origin)} is a guess. Give it as "
                "data= (--data)."
            )
        if source is None and not is_sole:
            return (
                f"None of the data given has the name in {_quoted(load.origin)}, so which they are is a "
                "guess. Give them under that name."
            )
    return ""


def of_pairing(claimed: Claimed, matched: Match, last: Step) -> str:
    """statsmodels prints no formula, so only its terms show that an output is of the fit in the code."""
    if not any(load.language == "Python" for load in loads_of(last)):
        return ""
    own_df = (each.values[0] for each in claimed.claims if each.statistic == "df_model")
    is_whole = claimed.conventions.complete or any(df != matched.refit.statistics.df_model for df in own_df)
    has_fewer = bool(claimed.terms) and len(claimed.terms) < len(matched.refit.names)
    return _OTHER_TERMS if matched.unplaced or (is_whole and has_fewer) else ""


def _is_prepared(step: Step) -> bool:
    while isinstance(step, Change) and not step.origin.text:
        step = step.data
    return not isinstance(step, Load)


def listed(history: Sequence[Lazy[object]]) -> list[str]:
    origins = {value.origin for value in history if value.origin.text}
    return [f"line {origin.line}: {origin}" for origin in sorted(origins)]
