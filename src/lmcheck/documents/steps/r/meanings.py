"""What an R expression can stand for while the code is read. A frame is a step, and a vector a tree."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from lmcheck.design.faults import EvaluationError
from lmcheck.design.matching import DOTS, match_arguments
from lmcheck.design.syntax import Argument, Call, Chain, Name, Node, Unary
from lmcheck.documents.steps.session import FitStep
from lmcheck.documents.steps.steps import Load, NotFollowedError, Step

NULL = Name("NULL")
# These are bound in the session like variables, under names that R's cannot have.
READER, ATTACHED, WORKSPACE, HIDDEN = "\0reader", "\0attached", "\0workspace", "\0hidden"
# What steps can use of a fit, by the column of ``Fitted`` that holds it.
PREDICTIONS = {
    **dict.fromkeys(("residuals", "resid", "$residuals", "$resid", "$res"), "residuals"),
    **dict.fromkeys(("fitted", "fitted.values", "predict", "$fitted", "$fitted.values"), "fitted"),
}
ROW_VALUES = {
    **PREDICTIONS,
    **dict.fromkeys(("rstandard", "stdres"), "standardised_residuals"),
    **dict.fromkeys(("rstudent", "studres"), "studentised_residuals"),
    **dict.fromkeys(("hatvalues", "influence$hat", "lm.influence$hat"), "leverage"),
    "cooks.distance": "cooks_distance",
    "dffits": "dffits",
}
FIT_VALUES = {
    **ROW_VALUES,
    **dict.fromkeys(("coef", "coefficients", "$coefficients", "$coef"), "estimate"),
    **dict.fromkeys(("sigma", "summary$sigma"), "sigma"),
    **dict.fromkeys(("df.residual", "$df.residual"), "df_residual"),
    "nobs": "n",
}


@dataclass(frozen=True, eq=False)
class Formula:
    node: Node


@dataclass(frozen=True, eq=False)
class Closure:
    """A function of the document's own, which is read again at each call."""

    parameters: Mapping[str, Node | None]  # with their defaults
    body: Node


@dataclass(frozen=True, eq=False)
class Members:
    """A list."""

    items: "Mapping[str | int, Meaning]" = field(default_factory=dict)  # by name, or else by place from 1


@dataclass(frozen=True, eq=False)
class About:
    """Something that is worked out from fits, such as a summary or a part of one."""

    function: str
    fits: tuple[FitStep, ...]
    value: Node | None = None  # where it is worked out from such parts of them as steps can use


class Fitting(NamedTuple):
    """How a fit was made."""

    call: Call
    data: Step | None  # that it was given
    frame: Step  # and those with the variables that its formula found outside them


Meaning = Step | Node | FitStep | Formula | Closure | Members | About


def fits_in(*meanings: Meaning | None) -> tuple[FitStep, ...]:
    """In order, and each once, however often a list or a sum holds itself."""
    fits: dict[FitStep, None] = {}
    seen: set[Members] = set()
    waiting = list(reversed(meanings))
    while waiting:
        match waiting.pop():
            case FitStep() as fit:
                fits[fit] = None
            case About(_, own):
                fits |= dict.fromkeys(own)
            case Members(items) as members if members not in seen:
                seen.add(members)
                waiting += reversed(list(items.values()))
    return tuple(fits)


def is_unmade(meaning: Meaning | None) -> bool:
    """Whether it is a name that the code never made, which may be a frame or a vector."""
    return isinstance(meaning, Load) and not meaning.shown


def is_formula(node: Node | None) -> bool:
    return (isinstance(node, Chain) and node.rest[0][0] == "~") or (
        isinstance(node, Unary) and node.operator == "~"
    )


def matched(arguments: Sequence[Argument], parameters: str) -> tuple[dict[str, Node], list[Argument]]:
    """By R's rules: the arguments by parameter, and those that ``...`` takes. NULL asks for the default."""
    try:
        given, dots = match_arguments([(each.name, each.value) for each in arguments], parameters.split())
    except EvaluationError as error:
        raise NotFollowedError(str(error)) from None
    rest = [Argument(name, value) for name, value in dots if value is not None]
    return {name: value for name, value in given.items() if value not in (None, NULL) and value}, rest


def only(arguments: Sequence[Argument], parameters: str) -> dict[str, Node]:
    """The arguments of a function that is not followed if it is given any others."""
    return matched(arguments, parameters.replace(DOTS, ""))[0]


def positional(arguments: Sequence[Argument]) -> list[Node]:
    if named := next((each.name for each in arguments if each.name), None):
        raise NotFollowedError(f"it does not know the argument `{named}`")
    return [each.value for each in arguments if each.value is not None]


def elements(node: Node) -> Sequence[Argument]:
    """Those of ``c(...)`` or ``list(...)``; anything else is its own one element."""
    is_list = isinstance(node, Call) and node.function in ("c", "list", "vars", ".")
    return node.arguments if isinstance(node, Call) and is_list else [Argument(None, node)]
