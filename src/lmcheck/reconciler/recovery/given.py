"""What the caller gave beside the claims, and the choice of a frame and a formula for each model."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import pandas as pd

from lmcheck.claims.claim import Specification, Unread
from lmcheck.claims.claimed import Claimed
from lmcheck.core.findings import note
from lmcheck.core.text import quoted
from lmcheck.datafiles.model_frames import mentioned
from lmcheck.datafiles.numerals import is_number
from lmcheck.design.dataset import VARIABLE_LABELS
from lmcheck.design.parser import parse
from lmcheck.design.syntax import names_in
from lmcheck.documents.steps.replay import Replay, Source
from lmcheck.documents.steps.replay.frames import frame_of, needed
from lmcheck.documents.steps.replay.sources import Finder, sources_in
from lmcheck.documents.steps.replay.states import SpoiledError, trail
from lmcheck.documents.steps.session import Candidate
from lmcheck.documents.steps.steps import Load, loads_of
from lmcheck.errors import FormulaError, InputError
from lmcheck.reconciler.matching import Match
from lmcheck.reconciler.recovery import doubts
from lmcheck.reconciler.recovery.drafts import Drafter, column_names
from lmcheck.reconciler.recovery.files import MOST_GROUPINGS, DataFile, DataFolder, Needs, spoken_of
from lmcheck.reconciler.recovery.formulas import NoColumnError, formula_from_terms
from lmcheck.reconciler.recovery.frequencies import with_rows_repeated
from lmcheck.reconciler.recovery.labels import with_names
from lmcheck.reconciler.recovery.precision import why_rounded
from lmcheck.reconciler.recovery.refitting import refit_as_claimed
from lmcheck.reconciler.recovery.stand_ins import StandIns
from lmcheck.reconciler.recovery.stored import as_stored, with_sum_contrasts

MOST_GUESSES = 4  # of which data a load means
MOST_FOUND_GUESSED = 3  # files in a folder, among which data are looked for by their numbers
MOST_FITS_GUESSED = 100  # since each guess reads the whole of the code again
MOST_CANDIDATES = 40  # among the fits of a loop
Outcome = Match | Unread


@dataclass(frozen=True, eq=False)
class Given:
    """The arguments of ``verify``. Each takes the place of what a source says."""

    data: Any  # a frame, a path or a Source; or several of them, in a list or by name
    formula: str | None = None
    response: str | None = None
    weights: Any = None
    subset: Any = None
    cov_type: str = "nonrobust"
    cov_kwds: Mapping[str, Any] | None = None
    progress: bool | None = None
    alone: bool = True  # whether there is one model, so that what stops its refit can be raised
    found: bool = False  # whether the data were found in a folder, and not named by the user
    near: Path | None = None  # the document, among found files of one name
    _stand_ins: StandIns = field(default_factory=StandIns, init=False)
    _replays: dict[Source | None, Replay] = field(default_factory=dict, init=False)

    @cached_property
    def sources(self) -> list[Source]:
        return sources_in(self.data)

    @cached_property
    def _finder(self) -> Finder:
        return Finder(self.sources, found=self.found, near=self.near)

    def recover(self, claimed: Claimed, rtol: float | None) -> Iterator[Outcome]:
        """The model on each frame that it may come from, or why there is none. The likeliest comes first.

        Found files that the code does not load give nothing, unless they reproduce the estimates.
        """
        by_row = any(not isinstance(each, str | None) for each in (self.weights, self.subset))
        if claimed.specification.preparation is not None and not by_row:
            return self._after_steps(claimed, rtol)
        outcomes = (self._as_given(claimed, source, rtol) for source in self._likeliest(claimed))
        return (
            (replace(each, uncertain=doubts.FOUND) for each in _confirming(outcomes))
            if self.found
            else outcomes
        )

    def _after_steps(self, claimed: Claimed, rtol: float | None) -> Iterator[Outcome]:
        """Unless they are the very file that the code reads, the data given may also be its result."""
        sole = self.sources[0] if len(self.sources) == 1 and not self.found else None
        candidates = self._candidates(claimed, sole)
        loads = [load for candidate in candidates for load in loads_of(candidate.data)]
        matched = [self._finder.source_for(load) for load in loads]
        is_loaded = any(source and load.shown for load, source in zip(loads, matched, strict=True))
        may_guess = sole or candidates[0].n_fits <= MOST_FITS_GUESSED
        guesses: Sequence[Source | None] = [sole]
        if None in matched and may_guess and not (self.found and is_loaded):
            guesses = self._likeliest(claimed)[:MOST_GUESSES] or guesses
        outcomes = (outcome for guess in guesses for outcome in self._under(guess, claimed, rtol))
        if self.found and not is_loaded:
            yield from _confirming(outcomes) if any(matched) or any(guesses) else ()
            return
        yield (first := next(outcomes))
        yield from outcomes
        is_file = all(
            source and source.name != load.variable for load, source in zip(loads, matched, strict=True)
        )
        if isinstance(first, Match) and not first.uncertain and (is_file or not first.wrong):
            return
        if not may_guess or all(isinstance(candidate.data, Load) for candidate in candidates):
            return
        sources = list(dict.fromkeys(filter(None, matched))) if self.found else self._likeliest(claimed)
        lenient = replace(self, alone=False)
        for found in _confirming(lenient._as_given(claimed, each, rtol) for each in sources[:MOST_GUESSES]):
            yield replace(found, notes=[*found.notes, note(doubts.PREPARED)], uncertain=doubts.PREPARED)

    def _under(self, guess: Source | None, claimed: Claimed, rtol: float | None) -> Iterator[Outcome]:
        """If ``guess`` is what each load reads whose name none of the data has."""
        candidates = self._candidates(claimed, guess)
        return (self._replayed(claimed, each, guess, rtol, len(candidates) > 1) for each in candidates)

    def _replay(self, guess: Source | None) -> Replay:
        if guess not in self._replays:
            self._replays[guess] = Replay(self.sources, guess, self._finder)
        return self._replays[guess]

    def _candidates(self, claimed: Claimed, guess: Source | None) -> list[Candidate]:
        """Those that have the output's response and terms come first."""
        told = claimed.specification
        assert told.preparation is not None
        words = mentioned([told.response, *claimed.terms])

        def unlike(candidate: Candidate) -> int:
            return len(words ^ mentioned([candidate.specification.formula]))

        return sorted(told.preparation.candidates(told, self._replay(guess)), key=unlike)[:MOST_CANDIDATES]

    def _replayed(
        self, claimed: Claimed, candidate: Candidate, guess: Source | None, rtol: float | None, several: bool
    ) -> Outcome:
        told, step = candidate.specification, candidate.data
        added = told.uncertain if told.uncertain != claimed.specification.uncertain else ""
        claimed = replace(claimed, specification=told)
        replay = self._replay(guess)
        guessed = doubts.of_loads(candidate, replay)
        guessed = guessed or added or (doubts.ONE_OF_SEVERAL if several else "")
        source = isinstance(step, Load) and (self._finder.source_for(step) or guess)
        if isinstance(step, Load) and source and _needs_no_steps(step, source):
            found = self._as_given(claimed, source, rtol)
            return replace(found, uncertain=found.uncertain or guessed) if isinstance(found, Match) else found
        columns, history = [], []
        is_guess = guess and guess.name and any(not self._finder.source_for(each) for each in loads_of(step))
        try:
            state = replay.state(step)
            columns = list(state.columns)
            claimed = with_names(claimed, state.variable_labels, columns)
            required, optional = self._columns(claimed, columns)
            history = trail(needed(state, [*required, *optional]))
            needs = self._needs(claimed)
            groupings = columns[:MOST_GROUPINGS] if needs.has_unnamed_clusters or needs.lacks_response else []
            frame = frame_of(state, required, [*optional, *groupings])
            matched = self._or_stand_ins(frame, lambda: frame_of(state, required, columns), claimed, rtol)
        except SpoiledError as error:
            cause = guessed if is_guess and guessed else doubts.sentence(error.doubt)
            return Unread("the model", f"It cannot be refitted. {cause}")
        except InputError as error:
            if is_guess and guessed and not isinstance(error, NoColumnError):  # a fault of the guess alone
                return Unread("the model", f"It cannot be refitted. {guessed}")
            cause = doubts.of_steps(history, step) or guessed or self._hint(claimed.specification, columns)
            return Unread("the model", f"It cannot be refitted. {error} {cause.strip()}".strip())
        uncertain = doubts.of_steps(history, step) or guessed or matched.uncertain
        uncertain = uncertain or why_rounded(history, claimed, matched)
        uncertain = uncertain or ("" if self.formula else doubts.of_pairing(claimed, matched, step))
        return replace(matched, uncertain=uncertain, steps=doubts.listed(history), doubts=())

    def _columns(self, claimed: Claimed, columns: Sequence[str]) -> tuple[list[str], list[str]]:
        """Those that the model reads, and those that its terms may speak of."""
        needs = self._needs(claimed)
        formula = needs.told.formula
        named = {*mentioned(needs.expressions), *needs.groups(columns)}
        if formula and _has_dot(formula):
            return list(columns), []
        return [name for name in columns if name in named], [] if formula else spoken_of(
            needs.variables, columns
        )

    def _needs(self, claimed: Claimed) -> Needs:
        own = {"formula": self.formula, "weights": self.weights, "subset": self.subset}
        texts: dict[str, Any] = {name: text for name, text in own.items() if text is not None}
        texts = {name: text if isinstance(text, str) else None for name, text in texts.items()}
        groups = (self.cov_kwds or {}).get("groups")
        groups = groups if isinstance(groups, list | tuple) and len(groups) <= 2 else [groups]
        clusters = [name for name in groups if isinstance(name, str)]
        return Needs(claimed, claimed.specification._replace(**texts), self.response, clusters)

    def _likeliest(self, claimed: Claimed) -> list[Source]:
        """The data that the model names, or else all, with those first that have most of its columns."""
        told, sources = claimed.specification, self.sources
        words = re.findall(r"[\w.]+", told.data or "")
        words += [word.rpartition(".")[0] for word in words]  # a file's name without its suffix
        named = [source for source in sources if source.name and source.name in (told.data, *words)]
        if self.found and len(sources) > MOST_FOUND_GUESSED:
            return []
        if named or len(sources) == 1:
            return named or sources
        wanted = set(re.findall(r"[\w.]+", self.formula or told.formula or told.response or ""))
        wanted.update(claimed.terms)

        def shared(source: Source) -> int:
            try:
                return len(wanted.intersection(self._names(source, claimed)))
            except InputError:  # it is reported if no other data will do
                return -1

        return sorted(sources, key=shared, reverse=True)

    def _file(self, source: Source) -> DataFile:
        """Robust errors need the data in memory."""
        in_parts = source.content.is_dir() and self.cov_type == "nonrobust"
        return DataFolder(source) if in_parts else DataFile(source)

    def _names(self, source: Source, claimed: Claimed) -> Sequence[str]:
        return self._file(source).names(self._needs(claimed)) if source.path else column_names(source.content)

    def _as_given(self, claimed: Claimed, source: Source, rtol: float | None) -> Outcome:
        name = source.name if len(self.sources) > 1 or self.found or isinstance(self.data, Mapping) else None
        frame = source.content
        columns: Sequence[str] = ()
        try:
            columns = self._names(source, claimed)
            if source.path:
                file = self._file(source)
                claimed = with_names(claimed, file.labels(self._needs(claimed)), columns)
                frame = file.load(self._needs(claimed))
            elif isinstance(frame, pd.DataFrame):
                claimed = with_names(claimed, frame.attrs.get(VARIABLE_LABELS, {}), columns)
            whole = partial(file.filled, frame, self._needs(claimed)) if source.path else lambda: frame
            matched = self._or_stand_ins(frame, whole, claimed, rtol)
        except InputError as error:
            # Data given alone that are no frame, or cannot be opened, are the caller's mistake.
            is_own = len(self.sources) == 1 and not self.found and (self.alone or not source.path)
            is_open = isinstance(error, NoColumnError) or any(each.name == "sheet" for each in error.options)
            if is_own and not columns and not is_open:
                raise
            reason = f"{error}{self._hint(claimed.specification, columns)}"
            if self.alone and name is None and not self.found and not is_open:
                raise (FormulaError if isinstance(error, FormulaError) else InputError)(reason) from None
            target = f" to `{name}`" if name else ""
            return Unread("the model", f"It cannot be refitted{target}. {reason}")
        chosen = [] if name is None else [note(f"The data are those named `{name}`.")]
        return replace(matched, notes=[*matched.notes, *chosen])

    def _or_stand_ins(
        self, frame: Any, whole: Callable[[], pd.DataFrame], claimed: Claimed, rtol: float | None
    ) -> Match:
        """``whole`` gives the frame with the columns that the model does not name, too."""
        try:
            return self._on(frame, claimed, rtol)
        except NoColumnError as error:
            is_named = error.names and not self._needs(claimed).lacks_response
            if not (
                is_named and isinstance(frame, pd.DataFrame) and self._stand_ins.may_search(*frame.shape)
            ):
                raise
            fit = partial(self._on, claimed=claimed, rtol=rtol)
            if matched := self._stand_ins.refit(claimed, whole().rename(columns=str), fit, rtol):
                return matched
            raise

    def _on(self, frame: Any, claimed: Claimed, rtol: float | None) -> Match:
        if hasattr(frame, "iloc"):
            frame = as_stored(frame, claimed, self.formula)
            claimed = with_sum_contrasts(claimed, frame) if claimed.specification.summed else claimed
        told = claimed.specification
        weights = told.weights if self.weights is None else self.weights
        if told.frequencies:
            frame, weights = with_rows_repeated(frame, weights), None
        subset = told.subset if self.subset is None else self.subset
        singletons = told.singletons and bool(told.absorbed)  # effects that only the caller names are lm's
        drafter = Drafter(frame, weights, subset, self.cov_type, self.cov_kwds, self.progress, singletons)
        if formula := self.formula or told.formula:
            try:
                return refit_as_claimed(claimed, formula, drafter, rtol)
            except FormulaError as error:
                if self.formula is None and (lacking := _not_columns(formula, column_names(frame))):
                    raise NoColumnError.of(list(dict.fromkeys(lacking)), str(error)) from None
                raise
        matches: list[Match] = []
        for formula in formula_from_terms(claimed, frame, self.response):
            matched = refit_as_claimed(claimed, formula, drafter, rtol)
            if not (unknown := matched.unplaced):
                matches.append(matched)
                if not matched.wrong:
                    break
        if not matches:
            raise NoColumnError.of([claimed.terms[row] for row in unknown])
        return min(matches, key=lambda each: each.wrong)

    def _hint(self, told: Specification, columns: Sequence[str]) -> str:
        for role in ("weights", "subset"):
            if getattr(self, role) is None and (unknown := _not_columns(getattr(told, role), columns)):
                return (
                    f" The {role} of the fit rest on {quoted(unknown)}: pass their values as "
                    f"{role}= (--{role})."
                )
        return ""


def _confirming(outcomes: Iterable[Outcome]) -> Iterator[Match]:
    return (each for each in outcomes if isinstance(each, Match) and not each.wrong and not each.unplaced)


def _not_columns(text: str | None, columns: Sequence[str]) -> list[str]:
    try:
        names = names_in(parse(text)) if text else []
    except FormulaError:
        return []
    known = {*columns, ".", "TRUE", "FALSE", "T", "F", "NA", "pi"}
    return [name for name in names if name not in known]


def _has_dot(formula: str) -> bool:
    return "." in names_in(parse(formula))


def _needs_no_steps(load: Load, source: Source) -> bool:
    """Whether a model that is fitted straight to a load can take the data as they are given."""
    if not load.shown or load.assumed:
        return True
    told = load.options
    has_codes = any(map(is_number, told.get("missing", ())))
    is_plain = told.get("header", True) and not (has_codes or "names" in told or "index" in told)
    return is_plain and (source.path is None or source.path.is_dir())
