"""The code of one document: its fits, and the steps that lead to each. Reading it loads no data."""

from collections.abc import Sequence
from importlib import import_module

from lmcheck.claims.claim import Preparation, Specification
from lmcheck.documents.statement import Language, Statement
from lmcheck.documents.steps.session import FitStep, Session, Use

# Each has ``parse(statements, session)``.
_PARSERS: dict[Language, str] = {}


class Script:
    def __init__(self, statements: Sequence[Statement], sessions: dict[Language, Session]) -> None:
        self._statements = statements
        self._sessions = sessions
        self.fits: Sequence[FitStep] = [fit for session in sessions.values() for fit in session.fits]

    def named(self, name: str, line: int) -> FitStep | None:
        """The fit that a name stands for at a line."""
        session = self._session_at(line)
        return session.named(name, line) if session else None

    def called(self, call_text: str, line: int) -> FitStep:
        """The fit whose printed ``Call:`` this is. If the code does not show it, the Call alone tells."""
        return FitStep("R", line, line, call_text, call_text.partition("(")[0], None, True, Specification())

    def shown_by(self, statement: Statement) -> Sequence[Use]:
        session = self._sessions.get(statement.language)
        return session.uses.get(statement, ()) if session else ()

    def preparation_at(self, line: int, data_name: str | None = None) -> Preparation | None:
        """For an output with no fit step. None if the document has no code."""
        session = self._session_at(line)
        return session.preparation_at(line, data_name) if session else None

    def _session_at(self, line: int) -> Session | None:
        if len(self._sessions) < 2:
            return next(iter(self._sessions.values()), None)
        above = (statement for statement in self._statements if statement.line <= line)
        last = max(above, key=lambda statement: statement.line, default=self._statements[0])
        return self._sessions[last.language]


def read_script(statements: Sequence[Statement]) -> Script:
    ran = _in_running_order(statements)
    sessions = {}
    for language in dict.fromkeys(statement.language for statement in ran):
        own = [statement for statement in ran if statement.language == language]
        module = _PARSERS.get(language)
        parse = import_module(f"{__package__}.{module}").parse if module else lambda *_: None
        sessions[language] = Session(language, parse, own)
    return Script(statements, sessions)


def _in_running_order(statements: Sequence[Statement]) -> list[Statement]:
    """Where a notebook has counted its cells, one with no count and no output was never run."""
    if all(statement.order is None for statement in statements):
        return list(statements)
    counted, order = [], 0
    for statement in statements:
        if statement.order is not None or statement.printed:
            order = statement.order or order
            counted.append((order, statement))
    return [statement for _, statement in sorted(counted, key=lambda each: each[0])]
