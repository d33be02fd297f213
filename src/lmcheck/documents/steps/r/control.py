"""R's blocks, branches, loops, pipes and functions."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from lmcheck.design.syntax import Argument, Call, Name, Node, Text, Unary, children, walk
from lmcheck.documents.steps.constants import literal
from lmcheck.documents.steps.r import assignment, verbs, workspace
from lmcheck.documents.steps.r.grammar import PIPES
from lmcheck.documents.steps.r.meanings import (
    NULL,
    About,
    Closure,
    Formula,
    Meaning,
    Members,
    fits_in,
    matched,
)
from lmcheck.documents.steps.reading import MAX_TURNS
from lmcheck.documents.steps.steps import NotFollowedError, Step, call, unknown_value, within
from lmcheck.errors import InputError

if TYPE_CHECKING:
    from lmcheck.documents.steps.r.reader import Reader

Form = Callable[["Reader", Call, str | None], Meaning]
MAX_ROW_TURNS = 1_000  # of a loop over the rows
MAX_NESTED_TURNS = 2_000  # of loops within one another, multiplied
_LONG_LOOP = "its loop has turns that cannot be told, or too many"
_MOST_CALLS = 8  # of the document's own functions, one within another
_JUMPS = (Name("break"), Name("next"))
_PRINTING = ("print", "stargazer", "cat", "screenreg", "etable")


def _block(reader: "Reader", node: Call, name: str | None) -> Meaning:
    result: Meaning = NULL
    statements = children(node)
    returns = [any(_is_call(part, "return") for part in walk(each)) for each in statements[:-1]]
    with reader.doubting("the function may return early" if any(returns) else ""):
        for statement in statements:
            result = _statement(reader, statement, name if statement is statements[-1] else None)
        return _doubted(reader, result) if any(returns) else result


def _statement(reader: "Reader", node: Node, name: str | None = None) -> Meaning:
    with reader.at(reader.origin if _is_call(node, "{") else reader.origin_of(node)):
        result = reader.evaluate(node, name)
        if _is_call(node, *_PRINTING):
            reader.show(node, result)
        return result


def _is_call(node: Node | None, *functions: str) -> bool:
    return isinstance(node, Call) and node.function in functions


def _doubted(reader: "Reader", meaning: Meaning) -> Meaning:
    if isinstance(meaning, About):
        return replace(meaning, value=call("doubted", reader.as_vector(meaning), Text(reader.doubt)))
    if isinstance(meaning, Node):
        return call("doubted", meaning, Text(reader.doubt))
    return reader.doubted(meaning) if isinstance(meaning, Step) else meaning


def _if(reader: "Reader", node: Call, name: str | None) -> Meaning:
    condition, *branches = children(node)
    try:
        (truth,) = reader.constants(condition) if _changes(branches) or reader.n_calls or name else []
    except ValueError:
        with reader.doubting("whether it ran cannot be told"):
            results = [_doubted(reader, _statement(reader, branch, name)) for branch in branches]
        return results[0]
    taken = branches[:1] if truth else branches[1:]
    return _statement(reader, taken[0], name) if taken else NULL


def _changes(nodes: Sequence[Node]) -> bool:
    return any(_is_call(part, "<-", "<<-", "%<>%") for node in nodes for part in walk(node))


def _turns(reader: "Reader", meaning: Meaning, most: int = MAX_TURNS) -> Sequence[Meaning] | None:
    """None if they are not known, or are too many."""
    try:
        if isinstance(meaning, Members):
            turns = list(meaning.items.values())
        elif isinstance(meaning, Step):
            turns = [within(meaning, Name(column)) for column in reader.columns(meaning)]
        else:
            turns = list(map(literal, reader.values(reader.as_vector(meaning))))
    except InputError:
        return None
    return None if len(turns) > most or reader.is_spent else turns


def _for(reader: "Reader", node: Call, name: str | None) -> Meaning:
    variable, over, body = children(node)
    assert isinstance(variable, Name)
    is_by_row = any(_is_call(part, "nrow", "length", "dim", "seq_along") for part in walk(over))
    is_light = not any(_is_call(part, "lm", "glm", "sample") for part in walk(body))
    turns = _turns(reader, reader.evaluate(over), MAX_ROW_TURNS if is_by_row and is_light else MAX_TURNS)
    around = reader.n_turns
    if turns is None or around * len(turns) > MAX_NESTED_TURNS or any(part in _JUMPS for part in walk(body)):
        reader.bind(variable.name, unknown_value(reader.origin, _LONG_LOOP))
        return _while(reader, call("repeat", body), name)
    reader.n_turns *= len(turns)
    try:
        for turn in turns:
            reader.bind(variable.name, turn)
            with reader.doubting(_LONG_LOOP if reader.is_spent else ""):
                _statement(reader, body)
                if reader.doubt and reader.is_spent:
                    break
    finally:
        reader.n_turns = around
    return NULL


def _while(reader: "Reader", node: Call, name: str | None) -> Meaning:
    with reader.doubting(_LONG_LOOP):
        _statement(reader, children(node)[-1])
    return NULL


def _function(reader: "Reader", node: Call, name: str | None) -> Meaning:
    *parameters, body = node.arguments
    defaults = {each.name or getattr(each.value, "name", ""): each.name and each.value for each in parameters}
    return Closure({key: value or None for key, value in defaults.items()}, body.value or NULL)


def applied(reader: "Reader", function: Closure, arguments: Sequence[Argument], name: str | None) -> Meaning:
    try:
        given, dots = matched(arguments, " ".join(function.parameters))
    except InputError as error:
        return unknown_value(reader.origin, str(error))
    with reader.doubting("it passes arguments on" if dots else ""):
        return entered(reader, function, {key: reader.evaluate(value) for key, value in given.items()}, name)


def entered(
    reader: "Reader", function: Closure, variables: dict[str, Meaning], name: str | None = None
) -> Meaning:
    if reader.n_calls >= _MOST_CALLS or reader.is_spent:
        return unknown_value(reader.origin, "its functions call one another too often")
    reader.n_calls += 1
    try:
        with reader.scope({"": NULL, **variables}):
            for parameter, default in function.parameters.items():
                if parameter not in variables:
                    reader.scopes[-1][parameter] = reader.evaluate(default or NULL)
            result = reader.evaluate(function.body, name)
    finally:
        reader.n_calls -= 1
    return _doubted(reader, result) if reader.doubt else result


def mapper(reader: "Reader", node: Node, extra: Sequence[Argument] = ()) -> Callable[[Meaning], Meaning]:
    """A function as an argument: by its name, written out, or as purrr's ``~ f(.x)``."""
    function = reader.look_up(node.name) if isinstance(node, Name) else reader.evaluate(node)
    if isinstance(function, Formula) and isinstance(function.node, Unary):
        purrr = Closure({}, function.node.operand)
        return lambda value: entered(reader, purrr, {".x": value, ".": value})
    if isinstance(node, Name | Text) and not isinstance(function, Closure):
        called = Call(
            node.name if isinstance(node, Name) else node.value, (Argument(None, Name(".x")), *extra)
        )
        return lambda value: entered(reader, Closure({}, called), {".x": value})
    if not isinstance(function, Closure) or not function.parameters or extra:
        raise NotFollowedError("it applies a function that is not known")
    return lambda value: entered(reader, function, {next(iter(function.parameters)): value})


def _lapply(reader: "Reader", node: Call, name: str | None) -> Meaning:
    try:
        given, extra = matched(node.arguments, ".x .f ..." if node.function == "map" else "X FUN ...")
        over, function = (given[key] for key in ((".x", ".f") if node.function == "map" else ("X", "FUN")))
        subject, apply = reader.evaluate(over), mapper(reader, function, extra)
        if isinstance(subject, Step) and node.function != "sapply":
            return verbs.by_column(reader, subject, apply)
        turns = _turns(reader, subject)
        if turns is None:
            with reader.doubting(_LONG_LOOP):
                return Members({1: apply(unknown_value(reader.origin, _LONG_LOOP))})
        results = list(map(apply, turns))
        if isinstance(subject, Step) and _are_columns(reader, results):  # which sapply makes a matrix of
            return verbs.by_column(reader, subject, apply)
    except (ValueError, KeyError) as error:
        return unknown_value(reader.origin, str(error) if isinstance(error, InputError) else "")
    if node.function == "sapply" and all(isinstance(result, Node) for result in results):
        return call("c", *map(reader.as_vector, results))
    keys = list(subject.items) if isinstance(subject, Members) else range(1, len(results) + 1)
    return Members(dict(zip(keys, results, strict=True)))


def _are_columns(reader: "Reader", results: Sequence[Meaning]) -> bool:
    values = [each for each in results if isinstance(each, Node)]
    if not values or reader.values(call("length", values[0])) == [1]:
        return False
    if not all(reader.values(call("is.numeric", value)) == [True] for value in values):
        raise NotFollowedError("it makes a matrix of text")
    return True


def _pipe(reader: "Reader", node: Call, name: str | None) -> Meaning:
    """A pipeline is read from its start, so that a long one needs no recursion."""
    stages: list[tuple[str, Node]] = []
    start: Node = node
    while isinstance(start, Call) and start.function in PIPES:
        stages.append((start.function, children(start)[1]))
        start = children(start)[0]
    result = reader.evaluate(start)
    for turn, (pipe, stage) in enumerate(reversed(stages), 1):
        origin, place = reader.origin_of(stage), "_" if pipe == "|>" else "."
        target = Call(stage.name, (), stage.package) if isinstance(stage, Name) else stage
        if pipe == "%$%":
            target = call("with", Name(place), target)
        elif isinstance(target, Call) and target.function != "{" and Name(place) not in children(target):
            target = replace(target, arguments=(Argument(None, Name(place)), *target.arguments))
        reader.stands_for(target, stage)
        with reader.at(origin), reader.scope({place: result}):
            outcome = reader.evaluate(target, name if turn == len(stages) else None)
        result = result if pipe == "%T>%" else outcome
    if stages[-1][0] == "%<>%":
        assignment.store(reader, start, result)
    return result


def _inner(reader: "Reader", node: Call, name: str | None) -> Meaning:
    """Of a call that only passes its argument on."""
    return reader.evaluate(children(node)[0], name) if children(node) else NULL


def _list(reader: "Reader", node: Call, name: str | None) -> Meaning:
    members = enumerate(node.arguments, 1)
    return Members({each.name or place: reader.evaluate(each.value) for place, each in members if each.value})


def _with(reader: "Reader", node: Call, name: str | None) -> Meaning:
    if len(parts := children(node)) != 2:
        return unknown_value(reader.origin)
    data = reader.frame(parts[0])
    with reader.masked_by(data):
        result = reader.evaluate(parts[1], name)
    if isinstance(result, About) and result.value:
        return replace(result, value=within(data, result.value))
    return within(data, result) if isinstance(result, Node) else result


def _negate(reader: "Reader", node: Call, name: str | None) -> Meaning:
    words = workspace.words_in(node)
    parameters = ("x", "y") if words and words[0].startswith("%") else ("x",)
    return Closure(
        dict.fromkeys(parameters), Unary("!", call(words[0] if words else "", *map(Name, parameters)))
    )


def _do_call(reader: "Reader", node: Call, name: str | None) -> Meaning:
    """Only to put frames one under another."""
    parts = [reader.evaluate(part) for part in children(node)[1:]]
    if fits := fits_in(*parts):
        return About("do.call", fits)
    match workspace.words_in(node)[:1], parts:
        case ["rbind" | "bind_rows"], [Members(items)]:
            frames = {f"\0{key}": each for key, each in items.items()}
            with reader.scope(frames):
                return reader.evaluate(call("rbind", *map(Name, frames)))
    return unknown_value(reader.origin, "it does not know do.call()")


def _each(names: str, form: Form) -> dict[str, Form]:
    return dict.fromkeys(names.split(), form)


# Those that print nothing of themselves, and then the others.
FORMS: dict[str, Form] = {"{": _block, "if": _if, "for": _for, "function": _function} | _each(
    "while repeat", _while
)
CALLS: dict[str, Form] = {
    **dict.fromkeys(PIPES, _pipe),
    **_each("return invisible try suppressWarnings suppressMessages", _inner),
    **_each("lapply sapply map", _lapply),
    **workspace.CALLS,
    "aggregate": lambda reader, node, _: verbs.aggregated(reader, node),
    "Negate": _negate,
    "do.call": _do_call,
    "list": _list,
    "with": _with,
}
