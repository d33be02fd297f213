"""The commands that give the data other rows: ``collapse``, ``contract`` and ``reshape``."""

import re
from dataclasses import replace
from functools import reduce

from lmcheck.design.syntax import Name, Node, Numeral, Text
from lmcheck.documents.steps.stata.commands import (
    Command,
    number_text,
    outer_pieces,
)
from lmcheck.documents.steps.stata.expressions import (
    ROWS,
    binary,
    constant,
    is_first,
    is_present,
    own,
)
from lmcheck.documents.steps.stata.summaries import weighted
from lmcheck.documents.steps.stata.workspace import Workspace
from lmcheck.documents.steps.steps import (
    UNLISTED,
    Append,
    Assign,
    Collapse,
    Evidence,
    Filter,
    GroupBy,
    Join,
    NotFollowedError,
    Rename,
    Select,
    Step,
)

MAX_RESHAPED = 500  # values of j


def collapse(workspace: Workspace, command: Command) -> None:
    command.allow("by", "fast")
    if where := workspace.where(command):
        workspace.filter(where)
    weight = workspace.expression(command.weight) if command.weight else None
    if weight:
        workspace.filter(own("all", is_present(weight), weight))
    statistic, summaries, types = "mean", {}, {}
    for word in outer_pieces(re.sub(r"\s*([=-])\s*", r"\1", command.arguments)):
        if word.startswith("("):
            statistic = word.strip("() ")
            continue
        target, _, source = word.rpartition("=")
        for name in workspace.variables(source):
            value = weighted(statistic, Name(name), weight, command.weight_kind)
            is_double = statistic in ("sum", "rawsum", "count") or workspace.type_of(name) == "double"
            types[target or name] = "double" if is_double else "float"
            summaries[target or name] = value if is_double else own("float", value)
    _summarise(workspace, workspace.variables(command.option("by") or ""), summaries, types)


def contract(workspace: Workspace, command: Command) -> None:
    command.allow("Freq")
    if command.weight:
        raise NotFollowedError("it has weights")
    if where := workspace.where(command):
        workspace.filter(where)
    _summarise(
        workspace, workspace.variables(command.arguments), {command.option("Freq") or "_freq": ROWS}, {}
    )


def _summarise(
    workspace: Workspace, by: list[str], summaries: dict[str, Node], types: dict[str, str]
) -> None:
    workspace.check_order(list(summaries.values()), None)
    data = workspace.data
    step = GroupBy(
        UNLISTED, Collapse(workspace.origin, GroupBy(UNLISTED, data.step, tuple(by)), summaries), ()
    )
    workspace.data = replace(data, step=step, types={**data.types, **types}, sorted_by=tuple(by), ties=None)


def reshape(workspace: Workspace, command: Command) -> None:
    command.allow("i", "j", "String")
    form, *stubs = command.arguments.split() or [""]
    keys, (j, *values) = workspace.variables(command.option("i") or ""), (command.option("j") or "_j").split()
    if form not in ("long", "wide") or not (stubs and keys) or values:
        raise NotFollowedError("lmcheck follows it only with its stubs, i() and a plain j()")
    if form == "long":
        step = _long(workspace, [s if "@" in s else f"{s}@" for s in stubs], j, is_text=command.has("String"))
    else:
        step = _wide(workspace, stubs, keys, workspace.variable(j))
    order = [*keys, j] if form == "long" else keys
    rest = [name for name in workspace.inspector.names(step) if name not in order]
    step = Select(workspace.origin, step, (*order, *rest))
    if found := re.search(r"Number of obs\S* +[\d,]+ +-> +([\d,]+)", command.printed):
        step = Evidence(workspace.origin, step, ROWS, int(found[1].replace(",", "")), "observations")
    workspace.data = replace(workspace.data, step=step, sorted_by=())
    workspace.sort(order)


def _long(workspace: Workspace, stubs: list[str], j: str, *, is_text: bool) -> Step:
    """One copy of the rows for each value of j."""
    renamed: dict[str, dict[str, str]] = {}  # by the value of j
    for stub in stubs:
        pattern = re.compile(re.escape(stub).replace("@", "(.+)" if is_text else r"(0|[1-9]\d*)", 1))
        for found in filter(None, map(pattern.fullmatch, workspace.names)):
            renamed.setdefault(found[1], {})[found[0]] = stub.replace("@", "")
    _check_count(len(renamed))
    wide = [name for names in renamed.values() for name in names]
    copies: list[Step] = []
    for value, names in renamed.items():
        others = tuple(name for name in wide if name not in names)
        copy = Rename(UNLISTED, Select(UNLISTED, workspace.data.step, others, drop=True), names)
        copies.append(Assign(UNLISTED, copy, j, Text(value) if is_text else Numeral(float(value))))
    return reduce(lambda first, second: Append(UNLISTED, first, second), copies)


def _wide(workspace: Workspace, stubs: list[str], keys: list[str], j: str) -> Step:
    """The first row of each unit, joined to its row for each value of j."""
    patterns = {stub.replace("@", ""): stub for stub in stubs if "@" in stub}
    patterns |= {name: f"{name}@" for name in workspace.variables(" ".join(s for s in stubs if "@" not in s))}
    data, levels = workspace.data.step, workspace.levels(Name(j))
    _check_count(len(levels))
    units = Filter(UNLISTED, data, is_first(*map(Name, keys)))
    step: Step = Select(UNLISTED, units, (*patterns, j), drop=True)
    for level in levels:
        text, node = level if isinstance(level, str) else number_text(level), constant(level)
        rows = Select(UNLISTED, Filter(UNLISTED, data, binary(Name(j), "==", node)), (*keys, *patterns))
        columns = Rename(UNLISTED, rows, {name: stub.replace("@", text) for name, stub in patterns.items()})
        step = Join(UNLISTED, step, columns, tuple((key, key) for key in keys), "left")
    return step


def _check_count(count: int) -> None:
    if not 0 < count <= MAX_RESHAPED:
        raise NotFollowedError(f"j has {count:,} values in these data, and may have from 1 to {MAX_RESHAPED}")
