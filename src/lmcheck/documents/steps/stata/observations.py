"""The commands that choose, order, add or summarise rows."""

import re
from dataclasses import replace

from lmcheck.design.limits import MAX_SEQUENCE
from lmcheck.design.syntax import Name, Numeral
from lmcheck.documents.steps.stata.commands import (
    Command,
    number_list,
    one_number,
    spells,
)
from lmcheck.documents.steps.stata.expressions import (
    ROW,
    ROWS,
    binary,
    is_first,
    is_present,
    only_where,
    own,
)
from lmcheck.documents.steps.stata.summaries import weighted
from lmcheck.documents.steps.stata.variables import by_variables, check_new
from lmcheck.documents.steps.stata.workspace import Workspace
from lmcheck.documents.steps.steps import (
    Append,
    Blank,
    Filter,
    Load,
    NotFollowedError,
    Select,
)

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
    shown = re.findall(r"(?i)(panel|time) variable: +(\w+)", command.printed)
    if not command.arguments and shown:  # as the file had them
        named = {kind.lower(): workspace.variable(name) for kind, name in shown}
        step = re.search(r"(?i)delta: +(\d{1,9}) ", command.printed)
        panel, time = named.get("panel", ""), named.get("time", "")
        workspace.data = replace(data, panel=panel, time=time, delta=float(step[1]) if step else 1.0)
    elif command.has("clear"):
        workspace.data = replace(data, panel="", time="")
    elif names := workspace.variables(command.arguments):
        panel, time = ["", *names][-2:] if command.verb == "tsset" else [*names, ""][:2]
        delta = one_number(command.option("DELta") or "1")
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
        workspace.filter(is_first(*map(Name, keys)))
        workspace.confirm(command, "observations? deleted", binary(before, "-", ROWS))


def expand(workspace: Workspace, command: Command) -> None:
    command.allow("GENerate")
    copies = only_where(workspace.where(command), workspace.expression(command.arguments.lstrip("= ")))
    before, data = workspace.summary(ROWS), workspace.data
    step = Filter(workspace.origin, data.step, own("expanded", copies, ROW), by_position=True)
    workspace.data = replace(data, step=step, sorted_by=())
    if marker := command.option("GENerate"):
        check_new(workspace, command, marker)
        workspace.assign(marker, binary(ROW, ">", before), "byte")
    workspace.confirm(command, "observations? created", binary(ROWS, "-", before))


def setting(workspace: Workspace, command: Command) -> None:
    match command.arguments.split():
        case [word, "float" | "double" as kind] if spells(word, "TYpe"):
            workspace.default_type = kind
        case [word, *count] if spells(word, "OBs"):
            _add_rows(workspace, workspace.single(workspace.expression(" ".join(count)))[0])


def _add_rows(workspace: Workspace, total: float | str) -> None:
    step = workspace.data.step
    is_empty = (isinstance(step, Load) and not step.shown) or not workspace.names
    present = 0 if is_empty else workspace.single(ROWS)[0]
    if isinstance(total, str) or isinstance(present, str) or not present <= total <= MAX_SEQUENCE:
        raise NotFollowedError(f"it asks for fewer rows than there are, or more than {MAX_SEQUENCE:,}")
    added = Blank(workspace.origin, int(total - present))
    workspace.data = replace(
        workspace.data, step=Append(workspace.origin, step, added) if present else added, sorted_by=()
    )


def summarize(workspace: Workspace, command: Command) -> None:
    """It leaves the statistics of its last variable in ``r()``."""
    workspace.results = {}
    if by_variables(workspace, command) or not re.fullmatch(r"[\w\s*?~-]+", command.arguments):
        return
    value, where = Name(workspace.variables(command.arguments)[-1]), workspace.where(command)
    weight = workspace.expression(command.weight) if command.weight else None
    if weight:
        where = own("all", where or Numeral(1), is_present(weight), weight)
    statistics = {"N": "count", "Var": "var"} | {name: name for name in ("mean", "sd", "min", "max")}
    statistics |= {} if weight else {"sum": "sum"}
    statistics |= {
        f"p{percent}": f"p{percent}" for percent in _PERCENTILES if command.has("Detail") and not weight
    }
    for name, statistic in statistics.items():
        workspace.results[f"r({name})"] = workspace.summary(
            weighted(statistic, value, weight, command.weight_kind), where
        )


def percentiles(workspace: Workspace, command: Command) -> None:
    """``_pctile``."""
    command.allow("Percentiles")
    workspace.results = {}
    value, where = Name(workspace.variable(command.arguments)), workspace.where(command)
    for place, percent in enumerate(
        [] if command.weight else number_list(command.option("Percentiles") or "50"), 1
    ):
        workspace.results[f"r(r{place})"] = workspace.summary(
            own("percentile", value, Numeral(percent)), where
        )


def count(workspace: Workspace, command: Command) -> None:
    workspace.results = {}
    if not by_variables(workspace, command):
        workspace.results["r(N)"] = workspace.summary(ROWS, workspace.where(command))
