"""What statsmodels would get wrong about a fit of ``lm``, and the lmcheck call that gets it right.

Its functions that take results, such as ``OLSInfluence`` and ``linear_rainbow``, reach past the results'
methods for the model's arrays, and work with those as if they were unweighted and well-conditioned. The
only place to stop them is where they read an array, so those attributes look at who is reading.
"""

from collections.abc import Iterator
from enum import Flag, auto
from itertools import takewhile
from typing import Any

from lmcheck.core.callers import Caller, callers
from lmcheck.core.text import listing
from lmcheck.errors import UnsupportedModelError


class Obstacle(Flag):
    WEIGHTS = auto()
    OFFSET = auto()
    FRAGILE = auto()
    ALIASED = auto()
    DUMMIES_INTERACT = auto()
    LONE_ROW = auto()
    ROBUST = auto()
    HUGE_POWERS = auto()
    ABSORBED = auto()  # which stands in the way of whatever any other does


_WORDS = {
    Obstacle.WEIGHTS: "weights",
    Obstacle.OFFSET: "an offset",
    Obstacle.FRAGILE: "ill-conditioned data",
    Obstacle.ALIASED: "aliased columns",
    Obstacle.DUMMIES_INTERACT: "an interaction of treatment-coded factors",
    Obstacle.LONE_ROW: "a row whose leverage is 1, or nearly",
    Obstacle.ROBUST: "robust errors",
    Obstacle.HUGE_POWERS: "fitted values whose powers are too ill-conditioned to fit",
    Obstacle.ABSORBED: "absorbed effects",
}
_USUAL = Obstacle.WEIGHTS | Obstacle.OFFSET | Obstacle.FRAGILE
# The parts of statsmodels that serve the results' own methods.
_TRUSTED = ("statsmodels.base.", "statsmodels.regression.", "statsmodels.iolib.")
# By function, or else by module: what trips it, and what to call instead.
_READERS = {
    "anova_single": (Obstacle(0), "lmcheck.anova(fit)"),
    "anova2_lm_single": (Obstacle.FRAGILE | Obstacle.ALIASED, "lmcheck.anova(fit, type=2)"),
    "anova3_lm_single": (Obstacle.DUMMIES_INTERACT | Obstacle.ALIASED, "lmcheck.anova(fit, type=3)"),
    "outliers_influence": (_USUAL | Obstacle.LONE_ROW, "lmcheck.influence(fit)"),
    "linear_reset": (_USUAL | Obstacle.HUGE_POWERS, "lmcheck.diagnose(fit)"),
    "reset_ramsey": (_USUAL, "lmcheck.diagnose(fit)"),
    "_get_sandwich_arrays": (Obstacle.FRAGILE, "lmcheck.lm(..., cov_type=...)"),
    "sandwich_covariance": (
        Obstacle.WEIGHTS | Obstacle.FRAGILE | Obstacle.LONE_ROW,
        "lmcheck.lm(..., cov_type=...)",
    ),
    "predstd": (Obstacle.OFFSET | Obstacle.FRAGILE, 'lmcheck.predict(fit, new_data, "prediction")'),
    "regressionplots": (_USUAL, "lmcheck.plot(fit)"),
}


def refuse(what: str, obstacles: Obstacle, instead: str) -> None:
    """Raise if there is any obstacle."""
    if obstacles:
        raise refusal(what, obstacles, instead)


def refusal(what: str, obstacles: Obstacle, instead: str) -> UnsupportedModelError:
    causes = listing(_WORDS[obstacle] for obstacle in obstacles)
    return UnsupportedModelError(
        f"statsmodels' {what} cannot be trusted for this fit, which has {causes}. Use {instead}."
    )


class Guarded:
    """An array of the model, refused to those functions of statsmodels that would misuse it."""

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __set__(self, model: Any, value: Any) -> None:
        vars(model)[self.name] = value

    def __get__(self, model: Any, owner: type) -> Any:
        if model is None:
            return self
        stack = callers()
        reader = next(stack)
        if reader.module.startswith("statsmodels.") and not reader.module.startswith(_TRUSTED):
            default = _READERS.get(reader.module.rpartition(".")[2], (_USUAL, "lmcheck.diagnose(fit)"))
            tripping, instead = _READERS.get(reader.function.rpartition(".")[2], default)
            refuse(_called(reader, stack), model.has(tripping), instead)
        return vars(model)[self.name]


def _called(reader: Caller, stack: Iterator[Caller]) -> str:
    """The function of statsmodels that the user called."""
    within = takewhile(lambda caller: caller.module.startswith("statsmodels."), stack)
    names = [reader.function, *(caller.function for caller in within if "<locals>" not in caller.function)]
    return names[-1].removesuffix(".__init__")
