"""The functions of ``egen``."""

import re
from collections.abc import Sequence

from lmcheck.design.syntax import Name, Node, Numeral, Text, Unary, children
from lmcheck.documents.steps.stata.commands import (
    Command,
    number_list,
    one_number,
    unquoted,
)
from lmcheck.documents.steps.stata.expressions import (
    ROW,
    binary,
    is_first,
    is_present,
    only_where,
    own,
    reads_rows,
)
from lmcheck.documents.steps.stata.summaries import summarised
from lmcheck.documents.steps.stata.variables import assignment, by_variables, create
from lmcheck.documents.steps.stata.workspace import Workspace
from lmcheck.documents.steps.steps import NotFollowedError, call, listed

_ACROSS_A_ROW = {"rowtotal": "total", "rsum": "total", "rownonmiss": "count", "robs": "count"} | {
    prefix + name: name
    for prefix in ("row", "r")
    for name in ("mean", "min", "max", "miss", "sd", "median", "first", "last")
}
_OPTIONS = ("by", "Missing", "Label", "p", "Punct", "at", "Group", "ICodes", "Field", "Track", "Values")


def egen(workspace: Workspace, command: Command) -> None:
    command.allow(*_OPTIONS, "Nquantiles")
    kind, name, text = assignment(command)
    if not (found := re.fullmatch(r"(\w+) *\((.*)\)", text)):
        raise NotFollowedError("lmcheck cannot read it")
    function, argument = found[1], found[2]
    by = by_variables(workspace, command) or workspace.variables(command.option("by") or "")
    where = workspace.where(command)
    if function in ("group", "tag", "concat", "anycount", "anymatch", *_ACROSS_A_ROW):
        value = _of_variables(workspace, command, function, workspace.variables(argument), where)
    elif function == "seq":
        value = call("cumsum", own("each_row", where or Numeral(1), ROW))
    else:
        values = workspace.expression(argument)
        values = values if reads_rows(values) else own("each_row", values, ROW)
        value = _of_values(command, function, values if where is None else own("where", where, values))
    if where and function != "tag":
        value = own("where", where, value)
    create(workspace, command, name, value, "double" if function == "group" else kind, by)


def _of_variables(
    workspace: Workspace, command: Command, function: str, names: list[str], where: Node | None
) -> Node:
    columns: list[Node] = [Name(name) for name in names]
    if function in ("group", "tag"):
        counted = own(
            "all", where or Numeral(1), Numeral(1) if command.has("Missing") else is_present(*columns)
        )
        group = own("group", counted, *columns)
        return group if function == "group" else own("all", counted, is_first(group))
    if function == "concat":
        separator = Text(unquoted(command.option("Punct") or ""))
        texts = (Name(name) if workspace.is_text(name) else own("string", Name(name)) for name in names)
        return own("plus", *[part for text in texts for part in (separator, text)][1:])
    if function in ("anycount", "anymatch"):
        wanted = listed(number_list(command.option("Values") or ""))
        return own(
            "plus" if function == "anycount" else "any",
            Numeral(0),
            *(binary(x, "%in%", wanted) for x in columns),
        )
    return _across(_ACROSS_A_ROW[function], columns, with_missing=command.has("Missing"))


def _across(statistic: str, columns: Sequence[Node], *, with_missing: bool) -> Node:
    total = own("plus", *(own("or_zero", each) for each in columns))
    count = own("plus", *map(is_present, columns))
    match statistic:
        case "min" | "max":
            return own(statistic, *columns)
        case "total":
            return only_where(count if with_missing else None, total)
        case "count":
            return count
        case "mean":
            return own("finite", binary(total, "/", count))
        case "miss":
            return binary(Numeral(len(columns)), "-", count)
    return own("row_statistic", Text("std" if statistic == "sd" else statistic), *columns)


def _of_values(command: Command, function: str, values: Node) -> Node:
    match function:
        case "std":
            centred = binary(values, "-", summarised("mean", values))
            return own("finite", binary(centred, "/", summarised("sd", values)))
        case "rank" if command.has("Field", "Track"):
            return call("min_rank", Unary("-", values) if command.has("Field") else values)
        case "rank":
            return call("rank", values, **{"na.last": Text("keep")})
        case "mad" | "mdev":
            centre = "median" if function == "mad" else "mean"
            return summarised(centre, call("abs", binary(values, "-", summarised(centre, values))))
        case "cut":
            return _cut(command, values)
        case "xtile":
            return quantile_group(values, command)
        case "pctile":
            return summarised(f"p{command.option('p') or 50}", values)
        case "first" | "last" | "firstnm" | "lastnm":  # not Stata's own, and unlike those of collapse
            raise NotFollowedError(f"lmcheck does not know egen's {function}()")
    return only_where(
        summarised("count", values) if command.has("Missing") else None, summarised(function, values)
    )


def _cut(command: Command, values: Node) -> Node:
    """Each interval takes its lower end in. It is called by that end, or by its number from 0."""
    if command.has("Group"):
        return only_where(is_present(values), _cuts_passed(values, ">=", command.option("Group") or ""))
    ends = listed(number_list(command.option("at") or ""))
    interval = call("findInterval", values, ends)
    is_inside = own("inrange", interval, Numeral(1), Numeral(len(ends.arguments) - 1))
    if command.has("ICodes", "Label"):
        return only_where(is_inside, binary(interval, "-", Numeral(1)))
    cases = ((binary(interval, "==", Numeral(k)), end) for k, end in enumerate(children(ends)[:-1], 1))
    return call("case_when", *(node for case in cases for node in case))


def quantile_group(values: Node, command: Command) -> Node:
    """As ``xtile`` has them: from 1, and a value that equals a quantile falls in the group below it."""
    passed = _cuts_passed(values, ">", command.option("Nquantiles") or "2")
    return only_where(is_present(values), own("plus", Numeral(1), passed))


def _cuts_passed(values: Node, sign: str, groups: str) -> Node:
    if not 2 <= (count := int(one_number(groups))) <= 100:
        raise NotFollowedError("lmcheck follows it only for 2 to 100 groups")
    cuts = (own("percentile", values, Numeral(100 * k / count)) for k in range(1, count))
    return own("plus", *(binary(values, sign, cut) for cut in cuts))
