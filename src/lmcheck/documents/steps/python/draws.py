"""Rows and numbers that are drawn at random, where the code sets a seed.

A draw can confirm a model. It never convicts, since libraries may change how they draw, and code that is
not followed may have drawn in between.
"""

import ast
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING

from lmcheck.design.syntax import Node, Text
from lmcheck.documents.steps.python.arrays import of_length
from lmcheck.documents.steps.python.meanings import (
    FAULTS,
    RANDOM,
    Frame,
    Meaning,
    Opaque,
    Rows,
    Series,
    as_list,
    function,
    method,
    require,
)
from lmcheck.documents.steps.python.workspace import Workspace
from lmcheck.documents.steps.steps import NotFollowedError, call, within

if TYPE_CHECKING:
    from lmcheck.documents.steps.python.reader import Reader

MAX_DRAWS = 50  # calls after one seed


def _drawn(reader: Workspace, rows: Rows, seed: Meaning, part: str, *sizes: Meaning) -> Meaning:
    require(type(seed) is int, RANDOM)
    places = call("pd.drawn", call("n"), reader.node(seed), Text(part), *map(reader.node, sizes))
    return reader.kept(rows, call("doubted", places, Text(RANDOM)), by_position=True)


@method("sample", Series, Frame)
def _sample(
    reader: Workspace, rows: Rows, n: Meaning = None, frac: Meaning = None, random_state: Meaning = None
) -> Meaning:
    return _drawn(reader, rows, random_state, "sample", n, frac)


@function(".train_test_split", tolerant=True)
def _split(reader: Workspace, *arrays: Meaning, **given: Meaning) -> Meaning:
    def part(rows: Meaning, name: str) -> Meaning:
        try:
            require(given.keys() <= {"train_size", "test_size", "random_state", "shuffle"}, RANDOM)
            require(isinstance(rows, Rows))
            seed = given.get("random_state") if given.get("shuffle", True) else -1
            return _drawn(reader, rows, seed, name, given.get("train_size"), given.get("test_size"))
        except FAULTS as error:
            return reader.unknown([rows], error)

    return [part(rows, name) for rows in arrays for name in ("train", "test")]


@dataclass(eq=False)
class Stream:
    """One of NumPy's generators."""

    kind: str
    seed: int
    draws: list[Node] = field(default_factory=list)  # for each, its distribution and its count


def _stream(kind: str, reader: Workspace, seed: int) -> Stream:
    require(type(seed) is int, RANDOM)
    return Stream(kind, seed)


for _name in ("RandomState", "default_rng"):
    function(f"np.random.{_name}")(partial(_stream, _name))


@function("np.random.seed", tolerant=True)
def _seed(reader: "Reader", seed: Meaning = None) -> None:
    reader.stream = Stream("RandomState", seed) if type(seed) is int else None


def _numbers(reader: Workspace, stream: Stream | None, kind: str, size: Meaning) -> Series:
    if stream is None or len(stream.draws) >= 2 * MAX_DRAWS or as_list(size)[1:] not in ([], [1]):
        raise NotFollowedError(RANDOM)
    count, *_ = as_list(size)
    rows = of_length(reader, count)
    stream.draws += [Text(kind), within(rows.data, call("n"))]
    values = call("np.random", Text(stream.kind), reader.node(stream.seed), *stream.draws)
    return reader.derived(rows, call("doubted", values, Text(RANDOM)))


@method("normal", Stream)
def _normal(
    reader: "Reader", stream: Stream, loc: Meaning = 0, scale: Meaning = 1, size: Meaning = None
) -> Meaning:
    spread = reader.operate(ast.Mult, _numbers(reader, stream, "normal", size), scale)
    return reader.operate(ast.Add, spread, loc)


@method("uniform", Stream)
def _uniform(
    reader: "Reader", stream: Stream, low: Meaning = 0, high: Meaning = 1, size: Meaning = None
) -> Meaning:
    width = reader.operate(ast.Sub, high, low)
    return reader.operate(
        ast.Add, reader.operate(ast.Mult, _numbers(reader, stream, "uniform", size), width), low
    )


@method("randn standard_normal", Stream)
def _standard_normal(reader: Workspace, stream: Stream, size: Meaning) -> Series:
    return _numbers(reader, stream, "normal", size)


@method("rand random", Stream)
def _standard_uniform(reader: Workspace, stream: Stream, size: Meaning) -> Series:
    return _numbers(reader, stream, "uniform", size)


def _from_seed(name: str, reader: "Reader", *values: Meaning, **named: Meaning) -> Meaning:
    if reader.stream is None:
        return Opaque(reader.origin, RANDOM)
    return reader.call_method(reader.stream, name, list(values), named)


for _name in ("normal", "uniform", "randn", "standard_normal", "rand", "random"):
    function(f"np.random.{_name}")(partial(_from_seed, _name))
