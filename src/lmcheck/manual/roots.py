"""The root of a smooth function of one variable, between two values on either side of it."""

from collections.abc import Callable


def root_between(miss: Callable[[float], float], before: float, now: float, tolerance: float) -> float:
    """By the Illinois method, until the miss or the gap between the two ends is within ``tolerance``."""
    missed_before, missed = miss(before), miss(now)
    while abs(missed) > tolerance and abs(now - before) > tolerance * max(1.0, abs(now)):
        if missed * missed_before > 0:  # the root is at an end, but for rounding
            return before if abs(missed_before) < abs(missed) else now
        guess = now + (before - now) * missed / (missed - missed_before)
        if (missed_guess := miss(guess)) * missed < 0:
            before, missed_before = now, missed
        else:  # halving the miss of an end that stays makes both ends move
            missed_before /= 2
        now, missed = guess, missed_guess
    return now
