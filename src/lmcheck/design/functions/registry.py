"""The table of functions, and R's way of matching a call's arguments to their parameters."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, TypeVar

from lmcheck.design.memory import Whole
from lmcheck.design.values import EvaluationError, Value

# "row": each row's result needs that row and facts of the whole data. "summary": the result does not run
# along the data. "order": it depends on where a row stands, which a partition does not know.
Reach = Literal["row", "summary", "order"]
Body = TypeVar("Body", bound=Callable[..., Value])
Given = TypeVar("Given")


@dataclass(frozen=True)
class Function:
    """``body`` has R's parameters, with _ for a dot, after ``whole`` if it needs facts of the whole data."""

    body: Callable[..., Value]
    reach: Reach

    @cached_property
    def _parameters(self) -> dict[str, inspect.Parameter]:
        return dict(inspect.signature(self.body).parameters)

    def __call__(self, whole: Whole, arguments: Sequence[tuple[str | None, Value | None]]) -> Value:
        parameters = [p for name, p in self._parameters.items() if name != "whole"]
        leading = [p.name for p in parameters if p.kind is p.POSITIONAL_OR_KEYWORD]
        keywords = [p.name for p in parameters if p.kind is p.KEYWORD_ONLY]
        named, extra = match_arguments(arguments, leading, keywords)
        if extra and all(p.kind is not p.VAR_POSITIONAL for p in parameters):
            raise EvaluationError(f"there are too many arguments. It takes {_spelled(leading + keywords)}.")
        for name in leading:
            if named.get(name) is None and self._parameters[name].default is inspect.Parameter.empty:
                raise EvaluationError(f"the argument {_spelled([name])} is missing.")
        first = [whole] if "whole" in self._parameters else []
        values = [named.pop(name, None) for name in leading]
        return self.body(*first, *values, *(value for value in extra if value is not None), **named)


FUNCTIONS: dict[str, Function] = {}


def function(names: str, reach: Reach = "row") -> Callable[[Body], Body]:
    """Enter a function in the table, under each of the names."""

    def register(body: Body) -> Body:
        FUNCTIONS.update(dict.fromkeys(names.split(), Function(body, reach)))
        return body

    return register


def match_arguments(
    arguments: Sequence[tuple[str | None, Given]], leading: Sequence[str], keywords: Sequence[str] = ()
) -> tuple[dict[str, Given], list[Given]]:
    """Arguments by parameter, and those left over. Names, which may be shortened, go first; then places."""
    names = [*leading, *keywords]
    named: dict[str, Given] = {}
    for name, value in arguments:
        if name is not None:
            given = name.replace(".", "_").lower()
            matches = [given] if given in names else [known for known in names if known.startswith(given)]
            if len(matches) != 1:
                raise EvaluationError(f"`{name}` is not one of its arguments, which are {_spelled(names)}.")
            if matches[0] in named:
                raise EvaluationError(f"the argument `{name}` is given twice.")
            named[matches[0]] = value
    unnamed = [value for name, value in arguments if name is None]
    free = [name for name in leading if name not in named]
    return named | dict(zip(free, unnamed, strict=False)), unnamed[len(free) :]


def _spelled(names: Sequence[str]) -> str:
    return ", ".join(f"`{name.rstrip('_').replace('_', '.')}`" for name in names) or "unnamed"
