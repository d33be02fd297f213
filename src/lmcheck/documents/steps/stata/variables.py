"""The commands that make or change variables."""

import re
from collections.abc import Sequence
from dataclasses import replace

from lmcheck.design.syntax import Call, Chain, Name, Node, Numeral, Text, walk
from lmcheck.documents.steps.stata.commands import (
    Command,
    RefusedError,
    number_list,
    number_text,
    outer_pieces,
    spells,
    words,
)
from lmcheck.documents.steps.stata.expressions import (
    MISSING,
    ROW,
    ROWS,
    binary,
    is_present,
    only_where,
    own,
)
from lmcheck.documents.steps.stata.workspace import Workspace, count_of
from lmcheck.documents.steps.steps import NotFollowedError, Rename, Select, call, within

NEW_VARIABLE = re.compile(r"(?:(byte|int|long|float|double|str\w*) +)?([^\s=:]+) *(?:: *(\w+) *)?=(.*)")
_TYPES = ("byte", "int", "long", "float", "double")


def assignment(command: Command) -> tuple[str, str, str]:
    """The type, the variable and what follows the equals sign."""
    if not (found := NEW_VARIABLE.fullmatch(command.arguments)):
        raise NotFollowedError("lmcheck cannot read it")
    return found[1] or "", found[2], found[4].strip()


def check_new(workspace: Workspace, command: Command, *names: str) -> None:
    """Stata makes no variable twice. If the log shows that it made one, its data did not have it."""
    for name in set(names).intersection(workspace.names):
        if command.captured:
            raise RefusedError(f"the data already have `{name}`")
        workspace.unknown(f"the data already have `{name}`, so they are not as the log found them")


def create(
    workspace: Workspace, command: Command, name: str, value: Node, kind: str, by: Sequence[str]
) -> None:
    check_new(workspace, command, name)
    with workspace.grouped(by):
        workspace.assign(name, value, kind or workspace.default_type)
    workspace.confirm(command, "missing values? generated", count_of(own("missing", Name(name))), name)


def by_variables(workspace: Workspace, command: Command) -> list[str]:
    """Those of the prefix ``by``, after any sort that it asks for."""
    if not (prefix := command.prefixes.get("by")):
        return []
    groups, _, within_groups = prefix.arguments.partition("(")
    names = workspace.variables(groups)
    if prefix.verb != "by" or prefix.has("Sort"):
        workspace.sort(names + workspace.variables(within_groups.rstrip(") ")))
    return names


def generate(workspace: Workspace, command: Command) -> None:
    command.allow()
    kind, name, text = assignment(command)
    by, where = by_variables(workspace, command), workspace.where(command)
    value = workspace.expression(text, where)
    create(workspace, command, name, value if where is None else own("where", where, value), kind, by)


def replace_values(workspace: Workspace, command: Command) -> None:
    command.allow("NOPromote")
    _, word, text = assignment(command)
    name, by = workspace.variable(word), by_variables(workspace, command)
    where, before = workspace.where(command), workspace.data.step
    value = workspace.expression(text, where)
    above = call("element", Name(name), binary(ROW, "-", Numeral(1)))
    is_carried = value == above and not _reads_rows_above(where, name)
    if is_carried:
        value, where = own("carried", Name(name), where or Numeral(1)), None
    with workspace.grouped(by):
        workspace.assign(name, value, workspace.type_of(name), where)
    is_first = value == call("element", Name(name), Numeral(1))
    if (_reads_rows_above(value, name) and not is_first) or _reads_rows_above(where, name):
        workspace.unknown("each row rests on rows that it has just replaced", [name])
    changed = count_of(binary(Name(name), "!=", within(before, Name(name))))
    workspace.confirm(command, "real changes? made", changed, name)


def _reads_rows_above(expression: Node | None, name: str) -> bool:
    for node in walk(expression) if expression else ():
        match node:
            case Call("element", (target, index)) if target.value == Name(name):
                is_below = index.value in (ROW, ROWS, own("plus", ROW, Numeral(1)))
                if not is_below:
                    return True
            case Call("stata.lag", (target, *_)) if target.value == Name(name):
                return True
    return False


def clone(workspace: Workspace, command: Command) -> None:
    _, name, word = assignment(command)
    source, where = workspace.variable(word), workspace.where(command)
    value = Name(source) if where is None else own("where", where, Name(source))
    create(workspace, command, name, value, workspace.type_of(source), ())
    set_labels(workspace, name, dict(workspace.value_labels(source)))


def recode(workspace: Workspace, command: Command) -> None:
    """The first rule that fits a value is applied."""
    command.allow("Generate", "PREfix", "Label", "COPYrest")
    pieces = list(outer_pieces(command.arguments))
    if rules := [piece[1:-1] for piece in pieces if piece.startswith("(")]:
        names = workspace.variables(command.arguments.partition("(")[0])
    else:
        names, rules = workspace.variables(pieces[0]), re.findall(r"[^=]+=\s*\S+", "".join(pieces[1:]))
    prefix, where = command.option("PREfix"), workspace.where(command)
    made = (command.option("Generate") or "").split() or [prefix + name for name in names if prefix]
    if made and len(made) != len(names):
        raise NotFollowedError("it does not name a new variable for each of the old")
    check_new(workspace, command, *made)
    for old, new in zip(names, made or names, strict=True):
        cases, labels = [], {}
        for rule in rules:
            sources, _, target = rule.partition("=")
            result, *label = words(target) or [""]
            cases += [_is_among(Name(old), sources), _recoded_to(workspace, old, result)]
            labels |= {number_list(result)[0]: label[0]} if label else {}
        value = own("cases", Name(old), *cases)
        rest = Name(old) if not made or command.has("COPYrest") else MISSING
        workspace.assign(new, only_where(where, value, rest), workspace.type_of(old))
        if labels:
            set_labels(workspace, new, labels)


def _is_among(value: Node, sources: str) -> Node:
    tests: list[Node] = []
    for word in re.sub(r"\s*/\s*", "/", sources.replace(",", " ")).split():
        if word in ("else", "*"):
            tests.append(Numeral(1))
        elif word == "." or spells(word, "MISsing"):
            tests.append(own("missing", value))
        elif spells(word, "NONMissing"):
            tests.append(is_present(value))
        elif "/" in word:
            ends = (MISSING if end in ("min", "max") else _number(end) for end in word.split("/", 1))
            tests.append(own("inrange", value, *ends))
        else:
            tests.append(binary(value, "==", _number(word)))
    return own("any", Numeral(0), *tests)


def _recoded_to(workspace: Workspace, name: str, word: str) -> Node:
    if word in ("min", "max"):
        return workspace.summary(summarised(word, Name(name)))
    return MISSING if re.fullmatch(r"\.[a-z]?", word) else _number(word)


def _number(word: str) -> Numeral:
    if len(found := number_list(word)) != 1:
        raise NotFollowedError(f"`{word}` is no number")
    return Numeral(found[0])


def summarised(statistic: str, value: Node) -> Node:
    """A statistic of the values that are not missing, by its name in ``collapse``, ``egen`` or ``r()``."""
    if statistic == "count":
        return count_of(is_present(value))
    if statistic in ("sum", "total", "rawsum"):
        return call("sum", own("or_zero", value))
    if statistic in ("mean", "min", "max", "sd", "var"):
        return own("finite", call(statistic, value, **{"na.rm": Name("TRUE")}))
    if statistic == "iqr":
        return binary(summarised("p75", value), "-", summarised("p25", value))
    if statistic in ("first", "last"):
        return call("element", value, Numeral(1) if statistic == "first" else ROWS)
    if found := re.fullmatch(r"median|p(\d{1,2}(?:\.\d+)?)", statistic):
        return own("percentile", value, Numeral(float(found[1] or 50)))
    raise NotFollowedError(f"lmcheck does not know the statistic `{statistic}`")


def egen(workspace: Workspace, command: Command) -> None:
    command.allow("by", "Missing", "Label", "p")
    kind, name, text = assignment(command)
    if not (found := re.fullmatch(r"(\w+) *\((.*)\)", text)):
        raise NotFollowedError("lmcheck cannot read it")
    function, argument = found[1], found[2]
    by = by_variables(workspace, command) or workspace.variables(command.option("by") or "")
    where, with_missing = workspace.where(command), command.has("Missing")
    if function in ("group", "tag"):
        keys = [Name(each) for each in workspace.variables(argument)]
        counted = own("all", where or Numeral(1), Numeral(1) if with_missing else is_present(*keys))
        group = own("group", counted, *keys)
        create(workspace, command, name, group if function == "group" else own("first", group), "double", by)
        return
    if function in _ACROSS_A_ROW:
        columns = [Name(each) for each in workspace.variables(argument)]
        value = _across(_ACROSS_A_ROW[function], columns, with_missing=with_missing)
    else:
        values = only_where(where, workspace.expression(argument))
        function = f"p{command.option('p') or 50}" if function == "pctile" else function
        if function == "std":
            value = own("finite", Chain(values, (("-", summarised("mean", values)),)))
            value = own("finite", binary(value, "/", summarised("sd", values)))
        elif function == "rank":
            value = call("rank", values, **{"na.last": Text("keep")})
        elif function in ("first", "last"):  # not Stata's own, and unlike those of collapse
            raise NotFollowedError(f"lmcheck does not know egen's {function}()")
        else:
            value = summarised(function, own("each_row", values, ROW) if not _reads_data(values) else values)
            value = only_where(summarised("count", values) if with_missing else None, value)
    create(workspace, command, name, only_where(where, value), kind, by)


def _reads_data(expression: Node) -> bool:
    return any(type(node) is Name or node == ROW for node in walk(expression))


_ACROSS_A_ROW = {"rowtotal": "total", "rsum": "total", "rownonmiss": "count", "robs": "count"} | {
    prefix + name: name for prefix in ("row", "r") for name in ("mean", "min", "max", "miss")
}


def _across(statistic: str, columns: Sequence[Node], *, with_missing: bool) -> Node:
    total = own("plus", *(own("or_zero", each) for each in columns))
    count = own("plus", *map(is_present, columns))
    if statistic in ("min", "max"):
        return own(statistic, *columns)
    return {
        "total": only_where(count if with_missing else None, total),
        "count": count,
        "mean": own("finite", binary(total, "/", count)),
        "miss": binary(Numeral(len(columns)), "-", count),
    }[statistic]


def quantile_groups(workspace: Workspace, command: Command) -> None:
    """``xtile``: a value that equals a quantile falls in the group below it."""
    command.allow("Nquantiles")
    _, name, text = assignment(command)
    count = int(_number(command.option("Nquantiles") or "2").value)
    if command.weight or not 2 <= count <= 100:
        raise NotFollowedError("it has weights, or more than 100 groups")
    values = only_where(workspace.where(command), workspace.expression(text))
    cuts = (own("percentile", values, Numeral(100 * k / count)) for k in range(1, count))
    group = own("plus", Numeral(1), *(binary(values, ">", cut) for cut in cuts))
    create(workspace, command, name, only_where(is_present(values), group), "double", ())


def winsorise(workspace: Workspace, command: Command) -> None:
    """``winsor2``, as its help describes it."""
    command.allow("replace", "Suffix", "Cuts", "Trim", "by", "Label")
    cuts, trims = sorted(number_list(command.option("Cuts") or "1 99")), command.has("Trim")
    if len(cuts) != 2 or command.condition or command.span:
        raise NotFollowedError("lmcheck follows it only with two cuts, on all the rows")
    suffix = "" if command.has("replace") else command.option("Suffix") or ("_tr" if trims else "_w")
    for name in workspace.variables(command.arguments):
        x = Name(name)
        low, high = (own("percentile", x, Numeral(cut)) for cut in cuts)
        kept = own("inrange", x, low, high) if trims else is_present(x)
        kind = workspace.default_type if suffix else workspace.type_of(name)
        with workspace.grouped(workspace.variables(command.option("by") or "")):
            workspace.assign(name + suffix, only_where(kept, own("min", own("max", x, low), high)), kind)


def encode(workspace: Workspace, command: Command) -> None:
    command.allow("Generate", "Label")
    source, name = workspace.variable(command.arguments), command.option("Generate") or ""
    where = workspace.where(command)
    labels = dict(workspace.data.labels.get(command.option("Label") or name, {}))
    if not workspace.is_text(source):
        raise NotFollowedError(f"`{source}` is not text in these data")
    known, last = set(labels.values()), max(labels, default=0.0)
    texts = (str(text) for text in workspace.levels(Name(source), where) if text not in known)
    labels |= {last + place: text for place, text in enumerate(texts, 1)}
    create(
        workspace, command, name, only_where(where, own("match", Name(source), *_pairs(labels))), "long", ()
    )
    set_labels(workspace, name, labels)


def decode(workspace: Workspace, command: Command) -> None:
    command.allow("Generate")
    source = workspace.variable(command.arguments)
    if not (labels := dict(workspace.value_labels(source))) or command.condition or command.span:
        raise NotFollowedError(f"the data have no labels for `{source}`, or it takes only some rows")
    value = own("label", Name(source), *_pairs(labels))
    create(workspace, command, command.option("Generate") or "", value, "str", ())


def _pairs(labels: dict[float, str]) -> list[Node]:
    return [node for code, text in labels.items() for node in (Text(text), Numeral(code))]


def convert(workspace: Workspace, command: Command) -> None:
    """``destring`` and ``tostring``."""
    command.allow("Generate", "replace", "force", "Ignore", "float")
    names = workspace.variables(command.arguments or "_all")
    made = (command.option("Generate") or "").split() or names
    if len(made) != len(names):
        raise NotFollowedError("it does not name a new variable for each of the old")
    for old, new in zip(names, made, strict=True):
        if command.verb == "tostring":
            workspace.assign(new, own("string", Name(old)), "str")
        else:
            ignored = "".join(words(command.option("Ignore") or ""))
            value = own("destring", Name(old), Text(ignored), Numeral(command.has("force")))
            workspace.assign(new, value, "float" if command.has("float") else "double")


def missing_codes(workspace: Workspace, command: Command) -> None:
    """``mvdecode`` and ``mvencode``."""
    command.allow("mv", "Override")
    codes, where = command.option("mv") or "", workspace.where(command)
    for name in workspace.variables(command.arguments):
        if workspace.is_text(name):
            continue
        if command.verb == "mvencode":
            value = only_where(own("missing", Name(name)), _number(codes), Name(name))
        else:
            value = only_where(_is_among(Name(name), codes), MISSING, Name(name))
        workspace.assign(name, value, workspace.type_of(name), where)


def recast(workspace: Workspace, command: Command) -> None:
    kind, _, names = command.arguments.partition(" ")
    for name in workspace.variables(names) if kind in _TYPES else ():
        if command.has("force"):
            workspace.assign(name, Name(name), kind)
        elif kind in ("long", "double"):
            workspace.data = replace(workspace.data, types={**workspace.data.types, name: kind})


def rename(workspace: Workspace, command: Command) -> None:
    command.allow("Lower", "Upper")
    parts = [piece.strip("()") for piece in outer_pieces(command.arguments) if piece.strip()]
    if command.options:
        change = str.lower if command.has("Lower") else str.upper
        rename_variables(workspace, {name: change(name) for name in workspace.variables(" ".join(parts))})
        return
    if len(parts) != 2 or re.search(r"[#?.]", "".join(parts)) or max(p.count("*") for p in parts) > 1:
        raise NotFollowedError("lmcheck does not follow this form of it")
    old, new = workspace.variables(parts[0]), parts[1].split()
    if len(new) == 1 and re.search("[*=]", new[0]):
        start, _, end = parts[0].partition("*")
        new = [
            new[0].replace("=", name).replace("*", name.removeprefix(start).removesuffix(end)) for name in old
        ]
    if len(old) != len(new):
        raise NotFollowedError("it does not name a new variable for each of the old")
    check_new(workspace, command, *set(new).difference(old))
    rename_variables(workspace, dict(zip(old, new, strict=True)))


def rename_variables(workspace: Workspace, names: dict[str, str]) -> None:
    data = workspace.data
    workspace.data = replace(
        data,
        step=Rename(workspace.origin, data.step, names),
        types={names.get(name, name): kind for name, kind in data.types.items()},
        label_names={names.get(name, name): labels for name, labels in data.label_names.items()},
        sorted_by=tuple(names.get(name, name) for name in data.sorted_by),
        panel=names.get(data.panel, data.panel),
        time=names.get(data.time, data.time),
    )


def order(workspace: Workspace, command: Command) -> None:
    """The order of the variables matters to ranges such as ``a-z``."""
    command.allow("first", "last", "Before", "After")
    moved = list(dict.fromkeys(workspace.variables(command.arguments)))
    rest = [name for name in workspace.names if name not in moved]
    place = len(rest) if command.has("last") else 0
    if beside := command.option("Before", "After"):
        place = (rest + moved).index(workspace.variable(beside)) + command.has("After")
    workspace.advance(Select(workspace.origin, workspace.data.step, (*rest[:place], *moved, *rest[place:])))


def label(workspace: Workspace, command: Command) -> None:
    """Labels of values name the rows of a model's table."""
    action, *rest = words(command.arguments) or [""]
    data = workspace.data
    if spells(action, "DEfine") and rest:
        pairs = zip(rest[1::2], rest[2::2], strict=False)
        given = {float(code): text for code, text in pairs if re.fullmatch(r"-?\d+", code)}
        kept = {} if command.has("replace") else data.labels.get(rest[0], {})
        workspace.data = replace(data, labels={**data.labels, rest[0]: {**kept, **given}})
    elif spells(action, "VALues") and len(rest) > 1:
        names = dict.fromkeys(workspace.variables(" ".join(rest[:-1])), rest[-1])
        workspace.data = replace(data, label_names={**data.label_names, **names})


def set_labels(workspace: Workspace, name: str, labels: dict[float, str]) -> None:
    data = workspace.data
    workspace.data = replace(
        data, labels={**data.labels, name: labels}, label_names={**data.label_names, name: name}
    )


def characteristic(workspace: Workspace, command: Command) -> None:
    if found := re.fullmatch(r"(?:define +)?(\w+) *\[omit\] *(.*)", command.rest):
        level = number_text(float(found[2])) if found[2].isdecimal() else "".join(words(found[2]))
        workspace.data = replace(workspace.data, omitted={**workspace.data.omitted, found[1]: level})
