"""The fits of other libraries. Each has one module here, named after the library's own package.

A module has ``read(model, data) -> Claimed``, or gives a list of them for several models. It may have
``lacks_data(model)``, and ``update``. It is imported only when a model from its library turns up, so no
library is imported unless the user has.
"""

from collections.abc import Mapping, Sequence
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from types import ModuleType
from typing import Any, TypedDict

from lmcheck.claims.claimed import Claimed
from lmcheck.core.text import listing
from lmcheck.errors import InputError, UnsupportedModelError

ACCEPTED = (
    "Pass a fit of lmcheck.lm, statsmodels' OLS or WLS, scikit-learn's LinearRegression, SciPy's linregress, "
    "pyfixest's feols, or linearmodels' PooledOLS, PanelOLS, AbsorbingLS or IV2SLS with no instrument."
)


class FittedTo(TypedDict, total=False):
    """The data of a fit that does not keep them: keywords of every function that takes a model."""

    X: Any
    y: Any
    weights: Any


def unknown_model(model: Any) -> UnsupportedModelError:
    return UnsupportedModelError(
        f"A {type(model).__name__} is not a least-squares fit that lmcheck can read. {ACCEPTED}"
    )


def given(data: FittedTo) -> list[str]:
    """The keywords that have a value."""
    return [keyword for keyword, value in data.items() if value is not None]


def refuse_data(data: FittedTo, library: str) -> None:
    if keywords := given(data):
        raise InputError(f"A fit of {library} keeps its own data. Leave out {listing(keywords)}.")


def _source_of(model: Any) -> ModuleType | None:
    kind: type = type(model)
    return _source_of_class(kind)


@cache
def _source_of_class(kind: type) -> ModuleType | None:
    packages = dict.fromkeys(base.__module__.partition(".")[0] for base in kind.__mro__)
    names = (f"{__name__}.{package}" for package in packages if package.isidentifier())
    try:
        return next((import_module(name) for name in names if find_spec(name)), None)
    except ImportError as error:
        raise UnsupportedModelError(
            f"lmcheck cannot read a {kind.__name__} of this version of its library ({error}). Upgrade both."
        ) from error


def has_source(model: Any) -> bool:
    return _source_of(model) is not None


def lacks_data(model: Any) -> bool:
    lacks = getattr(_source_of(model), "lacks_data", None)
    return lacks is not None and bool(lacks(model))


def shared_out(data: FittedTo, models: Sequence[Any]) -> list[FittedTo]:
    """Of several models, the data are for those that lack their own."""
    lacking = [lacks_data(model) for model in models]
    return [data if lacks or not any(lacking) else {} for lacks in lacking]


def read_model(model: Any, data: FittedTo) -> list[Claimed]:
    """What a fit claims of each of its models."""
    if (source := _source_of(model)) is None:
        raise unknown_model(model)
    claimed = source.read(model, data)
    return [claimed] if isinstance(claimed, Claimed) else list(claimed)


def updated_model(model: Any, change: str, scope: Mapping[str, Any]) -> Any:
    """The library's own fit of a changed formula, such as ``. ~ . - x``."""
    if (update := getattr(_source_of(model), "update", None)) is None:
        raise UnsupportedModelError(
            f"lmcheck cannot refit a {type(model).__name__} with another formula. Fit it with lmcheck.lm."
        )
    return update(model, change, scope)
