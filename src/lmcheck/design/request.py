"""A formula with its weights, subset, offset and contrasts, parsed but not yet evaluated."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from lmcheck.core.design import Variable
from lmcheck.design.calls import data_node, write_call
from lmcheck.design.deparse import label
from lmcheck.design.frame import Input
from lmcheck.design.parser import parse
from lmcheck.design.scope import name_of
from lmcheck.design.syntax import Argument, Call, Name, Node, column_name, names_in, walk
from lmcheck.design.terms import Terms, expand
from lmcheck.errors import InputError

_FACTOR_MAKERS = frozenset({"factor", "as.factor", "ordered", "as.ordered", "relevel", "interaction", "C"})


@dataclass(frozen=True, eq=False)
class Request:
    terms: Terms
    inputs: tuple[Input, ...]  # the formula's variables, then the offset and weights arguments
    offsets: tuple[int, ...]
    weights: int | None
    subset: Input | None
    contrasts: Mapping[str, Node]
    call: str

    @property
    def predictors(self) -> list[int]:
        """The variables that some term uses."""
        return sorted({variable for term in self.terms.terms for variable in term.variables})

    @property
    def nodes(self) -> list[Node]:
        nodes = [one.node for one in (*self.inputs, self.subset) if one is not None and one.node is not None]
        return nodes + [node for effect in self.terms.effects for node in effect.variables]


def read_request(
    formula: str,
    columns: Sequence[str] | None,
    *,
    weights: Any = None,
    subset: Any = None,
    offset: str | None = None,
    contrasts: Mapping[str, str] | None = None,
    data_name: str | None = None,
    scope: Mapping[str, Any] | None = None,
) -> Request:
    texts = formula, weights, subset, offset, data_name
    if contrasts is None and all(isinstance(text, str | None) for text in texts):
        return _remembered(None if columns is None else tuple(columns), *texts)
    return _read(columns, *texts, contrasts, scope)


def _read(
    columns: Sequence[str] | None,
    formula: str,
    weights: Any,
    subset: Any,
    offset: str | None,
    data_name: str | None,
    contrasts: Mapping[str, str] | None = None,
    scope: Mapping[str, Any] | None = None,
) -> Request:
    terms = expand(formula, columns)
    if not isinstance(data_name, str | None):
        raise InputError(f"data_name is a {type(data_name).__name__}. Give text, for the Call line.")
    inputs = [Input(name, node) for name, node in zip(terms.labels, terms.variables, strict=True)]
    given: dict[str, Input] = {}
    shown: dict[str, Node] = {}
    for role, value in (("subset", subset), ("weights", weights), ("offset", offset)):
        if isinstance(value, str) and value == "NULL" and value not in (columns or ()):
            continue
        if isinstance(value, str):
            shown[role] = node = Name(value) if value in (columns or ()) else parse(value)
            given[role] = Input(label(node), node)
        elif value is not None:
            own_name = getattr(value, "name", None) if role == "weights" else None
            shown[role] = Name(
                name_of(scope, value) or (own_name if isinstance(own_name, str) else "") or role
            )
            given[role] = Input(role, None, value)
    offsets = (*terms.offsets, len(inputs)) if "offset" in given else terms.offsets
    inputs += [given[role] for role in ("offset", "weights") if role in given]
    schemes = _schemes({} if contrasts is None else contrasts)
    call = write_call(
        {
            "formula": terms.written,
            "data": None if data_name is None else data_node(data_name),
            "subset": shown.get("subset"),
            "weights": shown.get("weights"),
            "contrasts": Call("list", tuple(map(Argument, schemes, schemes.values()))) if schemes else None,
            "offset": shown.get("offset"),
        }
    )
    place = len(inputs) - 1 if "weights" in given else None
    return Request(terms, tuple(inputs), offsets, place, given.get("subset"), schemes, call)


_remembered = lru_cache(maxsize=32)(_read)  # a loop over groups reads one formula many times


def _schemes(contrasts: Any) -> dict[str, Node]:
    if not isinstance(contrasts, Mapping) or not all(
        isinstance(text, str) for pair in contrasts.items() for text in pair
    ):
        raise InputError("contrasts must be a dict of R text by factor, such as {'group': 'contr.sum'}.")
    return {name: parse(text) for name, text in contrasts.items()}


def sources_of(nodes: Sequence[Node], columns: Collection[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(name for node in nodes for name in names_in(node) if name in columns))


@dataclass(frozen=True)
class FormulaColumns:
    read: tuple[str, ...]  # by the formula, the weights, the subset or the offset
    factors: frozenset[str]  # those wrapped in factor() or its like
    predictors: tuple[Variable, ...]  # with labels and sources only


def formula_columns(
    formula: str,
    columns: Sequence[str],
    *,
    weights: Any = None,
    subset: Any = None,
    offset: str | None = None,
) -> FormulaColumns:
    """Which of these columns a model reads. Nothing is evaluated."""
    names = [str(column) for column in columns]
    request = read_request(formula, names, weights=weights, subset=subset, offset=offset)
    terms, known = request.terms, set(names)
    calls = [part for node in request.nodes for part in walk(node) if isinstance(part, Call)]
    wrapped = {
        column_name(a.value) for call in calls if call.function in _FACTOR_MAKERS for a in call.arguments
    }
    return FormulaColumns(
        read=sources_of(request.nodes, known),
        factors=frozenset(name for name in names if name in wrapped),
        predictors=tuple(
            Variable(terms.labels[i], sources_of([terms.variables[i]], known)) for i in request.predictors
        ),
    )
