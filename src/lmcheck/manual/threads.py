"""Share the rows among threads.

A narrow block is too small for BLAS to gain from threads of its own, and when the machine is busy they
wait for each other at every block. So BLAS is held to one, and its threads' worth of work runs here.
"""

import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any, TypeVar

from threadpoolctl import ThreadpoolController

from lmcheck.manual.rows import Rows

Result = TypeVar("Result")

_WIDE = 120  # columns from which BLAS does better
_ROWS_PER_THREAD = 4096
_ENTRIES_PER_THREAD = 100_000
_MOST_THREADS = 4  # more would queue for the interpreter's lock
_in_use = threading.Lock()  # BLAS has one setting for the whole process


@cache
def _blas() -> Any:
    return ThreadpoolController().select(user_api="blas")


def over_parts(work: Callable[[Rows], Result], rows: Rows) -> list[Result]:
    """``work`` on consecutive parts of the rows, in their order."""
    if len(rows) < _ROWS_PER_THREAD or rows.X.shape[1] >= _WIDE or not _in_use.acquire(blocking=False):
        return [work(rows)]
    try:
        allowed = min((library.num_threads for library in _blas().lib_controllers), default=1)
        count = min(allowed, _MOST_THREADS, len(rows) // _ROWS_PER_THREAD, rows.X.size // _ENTRIES_PER_THREAD)
        first, *others = [rows.part(block) for block in rows.blocks(-(-len(rows) // max(count, 1)))]
        with _blas().limit(limits=1), ThreadPoolExecutor() as pool:
            later = pool.map(work, others)
            return [work(first), *later]
    finally:
        _in_use.release()
