"""Time calls in turns, so that a busy machine slows them alike."""

import statistics
import time
import tracemalloc
from collections.abc import Callable
from typing import Any

Call = Callable[[], Any]


def median_seconds(*calls: Call, budget: float = 2.0) -> list[float]:
    """After one round to warm up, at least three rounds, and more for as long as the budget lasts."""
    times: list[list[float]] = [[] for _ in calls]
    start = time.perf_counter()
    while len(times[0]) < 4 or time.perf_counter() - start < budget:
        for call, record in zip(calls, times, strict=True):
            before = time.perf_counter()
            call()
            record.append(time.perf_counter() - before)
    return [statistics.median(record[1:]) for record in times]


def peak_megabytes(call: Call) -> float:
    """The most that Python and NumPy allocate during the call, beyond what was there before."""
    tracemalloc.start()
    try:
        call()
        return tracemalloc.get_traced_memory()[1] / 1e6
    finally:
        tracemalloc.stop()
