"""A column for each level, as ``get_dummies`` makes them."""

from dataclasses import replace
from typing import TYPE_CHECKING

from lmcheck.design.syntax import Name, Node, Text
from lmcheck.documents.steps.python import conversions, operators
from lmcheck.documents.steps.python.frames import dtypes_of
from lmcheck.documents.steps.python.indexing import set_column
from lmcheck.documents.steps.python.meanings import (
    Meaning,
    Series,
    function,
    label_of,
    labels_of,
    require,
)
from lmcheck.documents.steps.python.workspace import Workspace
from lmcheck.documents.steps.steps import (
    UNLISTED,
    Select,
    Step,
    call,
    within,
)

if TYPE_CHECKING:
    pass

MAX_DUMMIES = 1000  # for one column


@function("pd.get_dummies")
def get_dummies(
    reader: Workspace,
    data: Meaning,
    prefix: Meaning = None,
    prefix_sep: str = "_",
    columns: Meaning = None,
    drop_first: bool = False,
    dtype: Meaning = None,
) -> Meaning:
    frame = reader.frame(data)
    if columns is not None:
        names = labels_of(columns)
    elif isinstance(data, Series):
        names = reader.columns(frame.data)
    else:
        names = [name for name, kind in dtypes_of(reader, frame).items() if kind in ("object", "category")]
    if isinstance(prefix, dict):
        prefix = [prefix[name] for name in names]
    default = [None] if isinstance(data, Series) else names
    prefixes = default if prefix is None else prefix if isinstance(prefix, list) else [prefix] * len(names)
    made: dict[str, Node] = {}
    for name, start in zip(names, prefixes, strict=True):
        for level, node in list(dummies(reader, frame.data, name).items())[bool(drop_first) :]:
            made[level if start is None else f"{label_of(start)}{prefix_sep}{level}"] = node
    result = replace(frame, data=Select(UNLISTED, frame.data, tuple(names), drop=True))
    for name, node in made.items():
        value = Series(data=frame.data, node=node)
        set_column(reader, result, name, value if dtype is None else _typed(reader, value, dtype))
    return result


def _typed(reader: Workspace, value: Series, dtype: Meaning) -> Meaning:
    return conversions.as_type(reader, value, dtype)


def dummies(reader: Workspace, data: Step, name: str) -> dict[str, Node]:
    """For each level of a column, whether a row has it."""
    factor = within(data, call("pd.categories", Name(name)), aligned=True)
    levels: tuple[str, ...] = getattr(reader.inspector.value(data, factor), "levels", ())
    require(len(levels) <= MAX_DUMMIES, f"`{name}` has more than {MAX_DUMMIES:,} levels")
    reader.n_read += len(levels)
    return {level: operators.compared(factor, "==", Text(level)) for level in levels}
