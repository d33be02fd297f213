"""The marker ``lmcheck``."""

from typing import NamedTuple

import pytest

from lmcheck.errors import InputError

USAGE = (
    "lmcheck(allow=(), audit=True): under --lmcheck-audit, allow these finding codes in the test's fits, "
    "or with audit=False leave its fits unaudited"
)


class Marks(NamedTuple):
    allowed: frozenset[str] = frozenset()
    audit: bool = True


def marks_of(item: pytest.Item) -> Marks:
    """Codes add up from the module down to the test. For ``audit``, the nearest marker decides."""
    allowed, audit = Marks()
    for marker in reversed(list(item.iter_markers("lmcheck"))):
        from lmcheck.testing.judgement import allowed_codes

        audit = marker.kwargs.get("audit", audit)
        if marker.args or not marker.kwargs.keys() <= {"allow", "audit"} or not isinstance(audit, bool):
            raise InputError(
                "The lmcheck marker takes allow=[codes] and audit=False, as keywords, and nothing else."
            )
        allowed |= allowed_codes(marker.kwargs.get("allow", ()))
    return Marks(allowed, audit)
