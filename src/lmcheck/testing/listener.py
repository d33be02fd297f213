"""How an assertion reaches the pytest run that it is in, if it is in one."""

from contextvars import ContextVar
from typing import TYPE_CHECKING, Any, Protocol

if TYPE_CHECKING:
    from lmcheck.testing.judgement import Judgement


class Listener(Protocol):
    rtol: float | None  # from the ini file

    def asserted(self, kind: str, judgement: "Judgement", model: Any) -> None:
        """Hear the outcome of an assertion, passed or failed."""


# The plugin sets this for the length of each test.
LISTENER: ContextVar[Listener | None] = ContextVar("lmcheck_listener", default=None)
