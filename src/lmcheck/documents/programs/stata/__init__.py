"""Stata's logs and printed outputs."""

from weakref import WeakKeyDictionary

from lmcheck.documents.programs.stata.commands import find_commands
from lmcheck.documents.programs.stata.listings import OPENING
from lmcheck.documents.programs.stata.log import Log
from lmcheck.documents.transcript import Found, Reader, Transcript

# A test belongs to a model above it, and a loop's models are counted, so each log is read whole and once.
_LOGS: WeakKeyDictionary[Transcript, Log] = WeakKeyDictionary()


def _read(transcript: Transcript, within: range) -> Found | None:
    if transcript not in _LOGS:
        _LOGS[transcript] = Log(transcript)
    return _LOGS[transcript].found.get(within.start)


READER = Reader(_read, OPENING, language="Stata", commands=find_commands)
