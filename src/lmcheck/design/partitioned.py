"""One design for a Dask DataFrame, built a partition at a time.

The formula is tried on an empty frame. Wherever it needs a fact of the whole data (see ``memory``), one
pass over the partitions supplies it, and the formula is tried again. A numeric formula needs no pass.
"""

from dataclasses import dataclass
from typing import Any

from lmcheck.core.design import Design
from lmcheck.design.building import assemble
from lmcheck.design.columns import NUMBER_KINDS, ColumnType
from lmcheck.design.dataset import Dataset
from lmcheck.design.evaluator import Evaluator
from lmcheck.design.faults import EvaluationError, fault_in
from lmcheck.design.memory import Key, Memory, UnlearnedError
from lmcheck.design.request import Request, read_request, sources_of
from lmcheck.design.syntax import Subscript, column_name, walk
from lmcheck.errors import InputError, require, warn


@dataclass(frozen=True, eq=False)
class PartitionCoder:
    """A picklable function from a pandas partition, which may be empty, to its Design."""

    request: Request
    memory: Memory
    singletons: bool

    def __call__(self, partition: Any) -> Design:
        return self.assemble(partition)[0]

    def assemble(self, partition: Any) -> tuple[Design, list[str]]:
        evaluator = Evaluator(Dataset(partition), self.memory, None)
        return assemble(self.request, evaluator, singletons=self.singletons)

    def parts(self, partition: Any) -> dict[Key, Any]:
        """This partition's parts of the facts that are needed next."""
        try:
            self(partition)
        except UnlearnedError as unlearned:
            return {key: part for key, (part, _) in unlearned.parts.items()}
        return {}


@dataclass(frozen=True, eq=False)
class PartitionedDesign:
    frame: Any  # the Dask DataFrame, cut down to the columns that are read
    build: PartitionCoder
    template: Design  # with no rows: the columns, the call and the rest that all partitions share


def partitioned_design(
    formula: str,
    frame: Any,
    *,
    weights: str | None = None,
    subset: str | None = None,
    singletons: bool = False,
) -> PartitionedDesign:
    """Learn the whole data's levels and summaries, on the current scheduler. The formula is restricted."""
    dask = require("dask", extra="dask", purpose="A Dask DataFrame")
    if not all(isinstance(value, str | None) for value in (weights, subset)):
        raise InputError("With a Dask DataFrame, give weights and subset as columns or R expressions.")
    table = Dataset(frame._meta)
    request = read_request(formula, table.names, weights=weights, subset=subset, data_name="data")
    memory = Memory(partitioned=True)
    memory.facts.update(
        (("column", name), ColumnType(NUMBER_KINDS[kind]))
        for name, key in table.keys.items()
        if name not in table.repeated and (kind := frame.dtypes[key].kind) in NUMBER_KINDS
    )
    subscripts = [part for node in request.nodes for part in walk(node) if isinstance(part, Subscript)]
    if all(column_name(part) for part in subscripts):  # a column chosen by number needs the others in place
        frame = frame[[table.keys[name] for name in sources_of(request.nodes, table.keys)]]
    coder = PartitionCoder(request, memory, singletons)
    while True:
        try:
            template, messages = coder.assemble(table.data.iloc[:0])
            break
        except UnlearnedError as unlearned:
            wanted = unlearned.parts
        survey = dask.delayed(coder.parts, pure=False)
        parts = dask.compute(*(survey(partition) for partition in frame.to_delayed()))
        for key, (_, combine) in wanted.items():
            try:
                memory.facts[key] = combine([part[key] for part in parts])
            except EvaluationError as error:
                raise fault_in(key[1], error) from None
    for message in messages:
        warn(message)
    return PartitionedDesign(frame, coder, template)
