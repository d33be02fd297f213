"""What to say of a function that is not in the table."""

from collections import Counter

from lmcheck.core.text import nearest
from lmcheck.design.faults import EvaluationError
from lmcheck.design.functions.registry import FUNCTIONS

# What to do in place of functions that are often typed, and that no near spelling would replace.
_INSTEAD = {
    name: advice
    for names, advice in {
        "ln": "The natural logarithm is log().",
        "lag L": "Make the lagged column first, as with pandas' shift(1).",
        "s te lo": "lm has no smoothers. For a regression spline, write ns(x, df = 4).",
        "Error": "Error strata belong to aov(). lm has one error term.",
        "fitted resid residuals predict": "Add that column of lmcheck.augment(fit) to the data.",
    }.items()
    for name in names.split()
}


def unknown_function(name: str, *, restricted: bool) -> EvaluationError:
    slips = [known for known in nearest(name, FUNCTIONS) if _is_slip(name, known)]
    advice = f"Did you mean {slips[0]}()?" if slips else "Compute its result as a column first."
    reach = "that a formula from a file or the command line may call" if restricted else "in reach"
    return EvaluationError(f"{name}() is not a function {reach}. {_INSTEAD.get(name, advice)}")


def _is_slip(typed: str, known: str) -> bool:
    """A slip keeps the letters or all but one. Anything further off is another function."""
    a, b = Counter(typed.casefold()), Counter(known.casefold())
    return max((a - b).total(), (b - a).total()) <= 1
