"""How large a document may be. Each limit is checked before the work that it bounds."""

from lmcheck.errors import InputError

LIMITS = {
    "bytes": 128 * 2**20,
    "characters": 128 * 2**20,
    "lines": 2_000_000,
    "tags": 2_000_000,  # of HTML, or the commands of LaTeX
    "cells in tables": 2_000_000,
    "pages": 2_000,
    "characters in a PDF": 5_000_000,
}


def check_limit(count: int, unit: str) -> None:
    if count > LIMITS[unit]:
        raise InputError(
            f"The document is over the limit of {LIMITS[unit]:,} {unit}. Give the part that holds the models."
        )
