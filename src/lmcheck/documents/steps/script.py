"""The code of one document: its fits, and the steps that lead to each. Reading it loads no data."""

from bisect import bisect_right
from collections.abc import Sequence
from importlib import import_module

from lmcheck.claims.claim import Preparation
from lmcheck.documents.statement import Language, Statement
from lmcheck.documents.steps.session import FitStep, Session, Use

# Each has ``parse(statements, session)``.
_PARSERS: dict[Language, str] = {
    "R": "r",
    "Stata": "stata",
    "Python": "python",
}


class Script:
    def __init__(self, statements: Sequence[Statement], sessions: dict[Language, Session]) -> None:
        self._statements = sorted(statements, key=lambda statement: statement.line)
        self._sessions = sessions
        self.fits: Sequence[FitStep] = [fit for session in sessions.values() for fit in session.fits]

    def named(self, name: str, line: int) -> FitStep | None:
        """The fit that a name stands for at a line."""
        session = self._session_at(line)
        return session.named(name, line) if session else None

    def called(self, call_text: str, line: int) -> FitStep:
        """The fit whose printed ``Call:`` this is. If the code does not show it, the Call alone tells."""
        from lmcheck.documents.steps.r import called

        statement = self._statement_at(line)
        shown = [fit for use in (self.shown_by(statement) if statement else ()) for fit in use.fits]
        return called(self.session("R"), call_text, line, shown)

    def session(self, language: Language) -> Session:
        """An empty one if the document has no code in that language."""
        if language not in self._sessions:
            self._sessions[language] = _read(language, [])
        return self._sessions[language]

    def shown_by(self, statement: Statement) -> Sequence[Use]:
        session = self._sessions.get(statement.language)
        return session.uses.get(statement, ()) if session else ()

    def preparation_at(self, line: int, data_name: str | None = None) -> Preparation | None:
        """For an output with no fit step. None if the document has no code."""
        session = self._session_at(line)
        return session.preparation_at(line, data_name) if session else None

    def _statement_at(self, line: int) -> Statement | None:
        """The last at or above a line."""
        count = bisect_right(self._statements, line, key=lambda statement: statement.line)
        return self._statements[count - 1] if count else None

    def _session_at(self, line: int) -> Session | None:
        statement = self._statement_at(line) or next(iter(self._statements), None)
        return self.session(statement.language) if statement else None


def read_script(statements: Sequence[Statement]) -> Script:
    ran = _in_running_order(statements)
    languages = dict.fromkeys(statement.language for statement in ran)
    return Script(
        statements, {each: _read(each, [s for s in ran if s.language == each]) for each in languages}
    )


def _read(language: Language, statements: Sequence[Statement]) -> Session:
    module = _PARSERS.get(language)
    parse = import_module(f"{__package__}.{module}").parse if module else lambda *_: None
    return Session(language, parse, statements)


def _in_running_order(statements: Sequence[Statement]) -> list[Statement]:
    """Where a notebook has counted its cells, one with no count and no output was never run.

    Colab can lose a count, so such a cell of Python is taken as run if the counts around it leave room.
    """
    if all(statement.order is None for statement in statements):
        return list(statements)
    counted, order = [], 0
    taken = {statement.order for statement in statements}
    last = max(filter(None, taken), default=0)
    for statement in statements:
        has_room = statement.language == "Python" and order + 1 not in taken and order < last
        if statement.order is not None or statement.printed or has_room:
            order = statement.order or order
            counted.append((order, statement))
    return [statement for _, statement in sorted(counted, key=lambda each: each[0])]
