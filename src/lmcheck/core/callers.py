"""Who called: the one place where the plugin and the guards of ``fit.results`` look at the stack."""

import sys
from collections.abc import Iterator
from types import FrameType
from typing import NamedTuple


class Caller(NamedTuple):
    module: str
    function: str  # its qualified name
    file: str
    line: int


def callers() -> Iterator[Caller]:
    """Those of the function that asks, the nearest first."""
    return _outwards(sys._getframe(1).f_back)


def _outwards(frame: FrameType | None) -> Iterator[Caller]:
    while frame is not None:
        code = frame.f_code
        yield Caller(str(frame.f_globals.get("__name__")), code.co_qualname, code.co_filename, frame.f_lineno)
        frame = frame.f_back
