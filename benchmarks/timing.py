"""Time calls in turns, so that a busy machine slows them alike."""

import statistics
import time
import tracemalloc
from collections.abc import Callable
from typing import Any

Call = Callable[[], Any]

clock = time.perf_counter


def threads() -> int:
    """How many each side gets, where that is set. Idle threads would add to the processor time."""
    return 1 if clock is time.process_time else 2


def median_seconds(*calls: Call, budget: float = 1.0, rounds: int = 3, warm_up: bool = True) -> list[float]:
    """After a round to warm up, this many rounds, and more for as long as the budget lasts."""
    times: list[list[float]] = [[] for _ in calls]
    start = clock()
    while len(times[0]) < rounds + warm_up or clock() - start < budget:
        for call, record in zip(calls, times, strict=True):
            before = clock()
            call()
            record.append(clock() - before)
    return [statistics.median(record[warm_up:]) for record in times]


def peak_megabytes(call: Call) -> float:
    """The most that Python and NumPy allocate during the call, beyond what was there before."""
    tracemalloc.start()
    try:
        call()
        return tracemalloc.get_traced_memory()[1] / 1e6
    finally:
        tracemalloc.stop()
