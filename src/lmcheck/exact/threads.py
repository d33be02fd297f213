"""Share the rows of a tall design among threads.

A narrow block is too small for BLAS to gain much from threads of its own, and when the machine is busy
they wait for each other at every block. So BLAS is held to one, and its threads' worth of work runs here.
Short jobs are not shared out, since idle BLAS threads go on spinning for a while after their last call.
"""

import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any, TypeVar

from threadpoolctl import ThreadpoolController

from lmcheck.exact.rows import Rows

Result = TypeVar("Result")

_WIDE = 320  # columns from which BLAS does better
_NARROW = 16  # columns up to which its threads gain nothing, even on a short job
_TALL = 50_000  # rows
_LONG = 4_000_000  # entries of X
_MOST_THREADS = 4  # more would queue for the interpreter's lock
_in_use = threading.Lock()  # BLAS has one setting for the whole process


@cache
def _blas() -> Any:
    return ThreadpoolController().select(user_api="blas")


def over_parts(work: Callable[[Rows], Result], rows: Rows) -> list[Result]:
    """``work`` on consecutive parts of the rows, in their order."""
    is_long, width = rows.X.size >= _LONG, rows.X.shape[1]
    holds_blas = width < _WIDE if is_long else width <= _NARROW and len(rows) >= _TALL
    if not (holds_blas and _in_use.acquire(blocking=False)):
        return [work(rows)]
    try:
        count = min(
            [_MOST_THREADS if is_long else 1, *(library.num_threads for library in _blas().lib_controllers)]
        )
        first, *others = [rows.part(block) for block in rows.blocks(-(-len(rows) // count))]
        with _blas().limit(limits=1), ThreadPoolExecutor() as pool:
            later = pool.map(work, others)
            return [work(first), *later]
    finally:
        _in_use.release()
