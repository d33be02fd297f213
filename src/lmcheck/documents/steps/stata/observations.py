"""The commands that choose, order, summarise or rearrange the rows."""

import re
from dataclasses import replace
from functools import reduce

from lmcheck.design.syntax import Name, Node, Numeral, Text
from lmcheck.documents.steps.stata.commands import (
    Command,
    number_list,
    number_text,
    outer_pieces,
    spells,
)
from lmcheck.documents.steps.stata.expressions import MISSING, ROW, ROWS, binary, is_present, only_where, own
from lmcheck.documents.steps.stata.variables import by_variables, summarised
from lmcheck.documents.steps.stata.workspace import Workspace, count_of
from lmcheck.documents.steps.steps import (
    UNLISTED,
    Append,
    Assign,
    Blank,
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
_PERCENTILES = (1, 5, 10, 25, 50, 75, 90, 95, 99)


def keep_or_drop(workspace: Workspace, command: Command) -> None:
    drops = command.verb == "drop"
    if command.arguments in ("_all", "*") and drops:
        workspace.clear()
    elif command.arguments:
        _keep_or_drop_variables(workspace, command)
    else:
        by, before = by_variables(workspace, command), workspace.summary(ROWS)
        if (where := workspace.where(command)) is None:
            raise NotFollowedError("it names no rows")
        with workspace.grouped(by):
            workspace.filter(own("not", where) if drops else where)
        workspace.confirm(command, "observations? deleted", binary(before, "-", ROWS))


def _keep_or_drop_variables(workspace: Workspace, command: Command) -> None:
    """It does no harm that the data lack one. Under ``capture``, Stata would then have dropped none."""
    chosen: set[str] = set()
    for word in re.sub(r"\s*-\s*", "-", command.arguments).split():
        try:
            chosen.update(workspace.variables(word))
        except NotFollowedError:
            if command.captured:
                raise
    names = tuple(name for name in workspace.names if name in chosen)
    data = workspace.data
    gone = chosen if command.verb == "drop" else set(workspace.names) - chosen
    workspace.data = replace(
        data,
        step=Select(workspace.origin, data.step, names, drop=command.verb == "drop"),
        label_names={name: labels for name, labels in data.label_names.items() if name not in gone},
    )


def sort(workspace: Workspace, command: Command) -> None:
    command.allow("stable")
    if command.span:
        raise NotFollowedError("it sorts only some rows")
    workspace.sort(workspace.variables(command.arguments), stable=command.has("stable"))


def signed_sort(workspace: Workspace, command: Command) -> None:
    command.allow()
    keys = re.findall(r"([-+]?)\s*([\w~]+)", command.arguments)
    workspace.sort(
        [workspace.variable(word) for _, word in keys], descending=[sign == "-" for sign, _ in keys]
    )


def set_panel(workspace: Workspace, command: Command) -> None:
    """``xtset`` and ``tsset``, which also sort."""
    data = workspace.data
    if command.has("clear"):
        workspace.data = replace(data, panel="", time="")
    elif names := workspace.variables(command.arguments):
        panel, time = ["", *names][-2:] if command.verb == "tsset" else [*names, ""][:2]
        (delta,) = number_list(command.option("DELta") or "1")[:1]
        workspace.data = replace(data, panel=panel, time=time, delta=delta)
    if workspace.data.time:
        workspace.sort([name for name in (workspace.data.panel, workspace.data.time) if name])


def duplicates(workspace: Workspace, command: Command) -> None:
    action, _, names = command.arguments.partition(" ")
    if action not in ("drop", "tag"):
        return
    if command.condition or command.span:
        raise NotFollowedError("it takes only some rows")
    keys, before = workspace.variables(names or "_all"), workspace.summary(ROWS)
    if action == "tag":
        with workspace.grouped(keys):
            workspace.assign(command.option("Generate") or "", binary(ROWS, "-", Numeral(1)))
    else:
        workspace.filter(own("first", own("group", Numeral(1), *map(Name, keys))))
        workspace.confirm(command, "observations? deleted", binary(before, "-", ROWS))


def expand(workspace: Workspace, command: Command) -> None:
    command.allow()
    copies = only_where(workspace.where(command), workspace.expression(command.arguments.lstrip("= ")))
    before, data = workspace.summary(ROWS), workspace.data
    step = Filter(workspace.origin, data.step, own("expanded", copies, ROW), by_position=True)
    workspace.data = replace(data, step=step, sorted_by=())
    workspace.confirm(command, "observations? created", binary(ROWS, "-", before))


def setting(workspace: Workspace, command: Command) -> None:
    match command.arguments.split():
        case [word, "float" | "double" as kind] if spells(word, "TYpe"):
            workspace.default_type = kind
        case [word, *count] if spells(word, "OBs"):
            if workspace.names or not re.fullmatch(r"\d{1,6}", "".join(count)):
                raise NotFollowedError("it adds empty rows")
            workspace.advance(Blank(workspace.origin, int(count[0])))


def summarize(workspace: Workspace, command: Command) -> None:
    """It leaves the statistics of its last variable in ``r()``."""
    workspace.results = {}
    if (
        by_variables(workspace, command)
        or command.weight
        or not re.fullmatch(r"[\w\s*?~-]+", command.arguments)
    ):
        return
    value, where = Name(workspace.variables(command.arguments)[-1]), workspace.where(command)
    statistics = {"N": "count", "Var": "var"} | {name: name for name in ("mean", "sd", "min", "max", "sum")}
    statistics |= {f"p{percent}": f"p{percent}" for percent in _PERCENTILES if command.has("Detail")}
    for name, statistic in statistics.items():
        workspace.results[f"r({name})"] = workspace.summary(summarised(statistic, value), where)


def count(workspace: Workspace, command: Command) -> None:
    workspace.results = {}
    if not by_variables(workspace, command):
        workspace.results["r(N)"] = workspace.summary(ROWS, workspace.where(command))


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
            value = _weighted(statistic, Name(name), weight, command.weight_kind)
            is_double = statistic in ("sum", "rawsum", "count") or workspace.type_of(name) == "double"
            types[target or name] = "double" if is_double else "float"
            summaries[target or name] = value if is_double else own("float", value)
    by = tuple(workspace.variables(command.option("by") or ""))
    workspace.check_order(list(summaries.values()), None)
    step = Collapse(workspace.origin, GroupBy(UNLISTED, workspace.data.step, by), summaries)
    data = workspace.data
    workspace.data = replace(
        data, step=GroupBy(UNLISTED, step, ()), types={**data.types, **types}, sorted_by=by, ties=None
    )


def _weighted(statistic: str, value: Node, weight: Node | None, kind: str) -> Node:
    if weight is None or statistic in ("rawsum", "min", "max", "first", "last"):
        return summarised(statistic, value)
    total = summarised("sum", binary(value, "*", weight))
    weights = summarised("sum", only_where(is_present(value), weight, MISSING))
    mean, rows = own("finite", binary(total, "/", weights)), count_of(is_present(value))
    if statistic == "mean":
        return mean
    if statistic == "sum":  # analytic weights are first scaled to add up to the number of rows
        return own("or_zero", binary(mean, "*", rows)) if kind == "a" else total
    if statistic == "count":
        return rows if kind == "a" else weights
    raise NotFollowedError(f"lmcheck does not know a weighted `{statistic}`")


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
    units = Filter(UNLISTED, data, own("first", own("group", Numeral(1), *map(Name, keys))))
    step: Step = Select(UNLISTED, units, (*patterns, j), drop=True)
    for level in levels:
        text, node = (level, Text(level)) if isinstance(level, str) else (number_text(level), Numeral(level))
        rows = Select(UNLISTED, Filter(UNLISTED, data, binary(Name(j), "==", node)), (*keys, *patterns))
        columns = Rename(UNLISTED, rows, {name: stub.replace("@", text) for name, stub in patterns.items()})
        step = Join(UNLISTED, step, columns, tuple((key, key) for key in keys), "left")
    return step


def _check_count(count: int) -> None:
    if not 0 < count <= MAX_RESHAPED:
        raise NotFollowedError(f"j has {count:,} values in these data, and may have from 1 to {MAX_RESHAPED}")
