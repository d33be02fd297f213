"""The table of functions, and the passing of a call's arguments to one of them."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, TypeVar

from lmcheck.design.faults import EvaluationError
from lmcheck.design.matching import DOTS, match_arguments, not_an_argument
from lmcheck.design.memory import Whole
from lmcheck.design.values import NULL, Value

# "row": each row's result needs that row and facts of the whole data. "summary": the result does not run
# along the data. "order": it depends on where a row stands, which a partition does not know.
Reach = Literal["row", "summary", "order"]
Body = TypeVar("Body", bound=Callable[..., Value])
_UNDERSCORED = ("ordered_result", "include_intercept", "order_by")


@dataclass(frozen=True)
class Function:
    """``body`` has R's parameters, in R's order and with _ for a dot, after ``whole`` if it needs that."""

    body: Callable[..., Value]
    reach: Reach
    lacks: tuple[str, ...] = ()  # R's other parameters after `...`, which must not pass for values

    @cached_property
    def _signature(self) -> dict[str, inspect.Parameter]:
        """By R's names."""
        return {_in_r(p): p for p in inspect.signature(self.body).parameters.values()}

    @property
    def is_elementwise(self) -> bool:
        """Whether each row's result needs nothing of the other rows."""
        return self.reach == "row" and "whole" not in self._signature

    @cached_property
    def parameters(self) -> list[str]:
        """R's names, with ``...`` before those that can only be given by name."""
        own = {name: p for name, p in self._signature.items() if name != "whole"}
        keywords = [name for name, p in own.items() if p.kind is p.KEYWORD_ONLY]
        leading = [name for name in own if name not in (*keywords, DOTS)]
        return [*leading, DOTS, *keywords] if keywords or DOTS in own else leading

    def __call__(self, whole: Whole, arguments: Sequence[tuple[str | None, Value | None]]) -> Value:
        matched, dots = match_arguments(arguments, self.parameters)
        # NULL asks for the default, but for `exclude`, whose default is NA.
        matched = {name: value for name, value in matched.items() if value is not NULL or name == "exclude"}
        for name, _ in dots:
            misspelt = name is not None and name.replace("_", ".").lower() in map(str.lower, self.parameters)
            if DOTS not in self._signature or name in self.lacks or misspelt:
                raise not_an_argument(name, self.parameters)
        places: list[Value | Whole | None] = []
        keywords = {}
        for name, parameter in self._signature.items():
            if name == "whole":
                places.append(whole)
            elif name == DOTS:
                places += [value for _, value in dots if value is not None]
            elif matched.get(name) is None and parameter.default is parameter.empty:
                raise EvaluationError(f"the argument `{name}` is missing.")
            elif parameter.kind is parameter.KEYWORD_ONLY:
                keywords[parameter.name] = matched.get(name)
            else:
                places.append(matched.get(name))
        return self.body(*places, **keywords)


def _in_r(parameter: inspect.Parameter) -> str:
    if parameter.kind is parameter.VAR_POSITIONAL:
        return DOTS
    return parameter.name if parameter.name in _UNDERSCORED else parameter.name.rstrip("_").replace("_", ".")


FUNCTIONS: dict[str, Function] = {}


def function(
    names: str, reach: Reach = "row", *, lacks: str = "", table: dict[str, Function] = FUNCTIONS
) -> Callable[[Body], Body]:
    """Enter a function in the table, under each of the names."""

    def register(body: Body) -> Body:
        table.update(dict.fromkeys(names.split(), Function(body, reach, tuple(lacks.split()))))
        return body

    return register
