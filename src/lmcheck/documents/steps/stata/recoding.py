"""The commands that put other numbers in the place of a variable's own."""

import re

from lmcheck.design.syntax import Argument, Name, Node, Numeral, Subscript
from lmcheck.documents.steps.stata.commands import (
    Command,
    number_list,
    one_number,
    outer_pieces,
    spells,
    words,
)
from lmcheck.documents.steps.stata.egen import quantile_group
from lmcheck.documents.steps.stata.expressions import (
    MISSING,
    binary,
    is_present,
    only_where,
    own,
)
from lmcheck.documents.steps.stata.names import set_labels
from lmcheck.documents.steps.stata.summaries import summarised
from lmcheck.documents.steps.stata.variables import assignment, check_new, create
from lmcheck.documents.steps.stata.workspace import Workspace
from lmcheck.documents.steps.steps import NotFollowedError, call


def recode(workspace: Workspace, command: Command) -> None:
    """The first rule that fits a value is applied."""
    command.allow("Generate", "PREfix", "Label", "COPYrest")
    pieces = list(outer_pieces(command.arguments))
    if rules := [piece[1:-1] for piece in pieces if piece.startswith("(")]:
        names = workspace.variables(command.arguments.partition("(")[0])
    else:
        first, _, bare_rules = command.arguments.partition(" ")
        names, rules = workspace.variables(first), re.findall(r"[^=]+=\s*\S+", bare_rules)
    prefix, where = command.option("PREfix"), workspace.where(command)
    made = (command.option("Generate") or "").split() or [prefix + name for name in names if prefix]
    if made and len(made) != len(names):
        raise NotFollowedError("it does not name a new variable for each of the old")
    check_new(workspace, command, *made)
    for old, new in zip(names, made or names, strict=True):
        cases: list[Node] = []
        labels: dict[float, str] = {}
        for rule in rules:
            sources, _, target = rule.partition("=")
            result, *label = words(target) or [""]
            cases += [_is_among(Name(old), sources), _recoded_to(workspace, old, result)]
            labels |= {number_list(result)[0]: label[0]} if label else {}
        value = call("case_when", *cases, Numeral(1), Name(old))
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
            ends = (
                MISSING if end in ("min", "max") else Numeral(one_number(end)) for end in word.split("/", 1)
            )
            tests.append(own("inrange", value, *ends))
        else:
            tests.append(binary(value, "==", Numeral(one_number(word))))
    return own("any", Numeral(0), *tests)


def _recoded_to(workspace: Workspace, name: str, word: str) -> Node:
    if word in ("min", "max"):
        return workspace.summary(summarised(word, Name(name)))
    return MISSING if re.fullmatch(r"\.[a-z]?", word) else Numeral(one_number(word))


def quantile_groups(workspace: Workspace, command: Command) -> None:
    """``xtile``: a value that equals a quantile falls in the group below it."""
    command.allow("Nquantiles")
    _, name, text = assignment(command)
    if command.weight:
        raise NotFollowedError("it has weights")
    values = only_where(workspace.where(command), workspace.expression(text))
    create(workspace, command, name, quantile_group(values, command), "double", ())


def spline(workspace: Workspace, command: Command) -> None:
    """``mkspline``, with knots between the names of its pieces."""
    command.allow("Marginal")
    pieces, _, source = command.arguments.partition("=")
    names, knots = pieces.split()[::2], [Numeral(one_number(word)) for word in pieces.split()[1::2]]
    if len(names) != len(knots) + 1:
        raise NotFollowedError("lmcheck follows it only with a name for each piece")
    x = only_where(workspace.where(command), Name(workspace.variable(source)))
    for name, low, high in zip(names, [None, *knots], [*knots, None], strict=True):
        value = x if high is None or command.has("Marginal") else own("min", x, high)
        value = value if low is None else binary(own("max", value, low), "-", low)
        create(workspace, command, name, only_where(is_present(x), value), "", ())


def winsorise_by_count(workspace: Workspace, command: Command) -> None:
    """``winsor``: so many values at each end become the next one inwards."""
    command.allow("Generate", "p", "h", "HIGHonly", "LOWonly")
    x = only_where(workspace.where(command), Name(workspace.variable(command.arguments)))
    count, given = summarised("count", x), Numeral(one_number(command.option("p", "h") or ""))
    tail = call("floor", binary(count, "*", given)) if command.has("p") else given
    low, high = (
        Subscript(call("sort", x), "[", (Argument(None, place),))
        for place in (own("plus", tail, Numeral(1)), binary(count, "-", tail))
    )
    value = x if command.has("HIGHonly") else own("max", x, low)
    value = value if command.has("LOWonly") else own("min", value, high)
    create(workspace, command, command.option("Generate") or "", only_where(is_present(x), value), "", ())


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


def missing_codes(workspace: Workspace, command: Command) -> None:
    """``mvdecode`` and ``mvencode``."""
    command.allow("mv", "Override")
    codes, where = command.option("mv") or "", workspace.where(command)
    for name in workspace.variables(command.arguments):
        if workspace.is_text(name):
            continue
        if command.verb == "mvencode":
            value = only_where(own("missing", Name(name)), Numeral(one_number(codes)), Name(name))
        else:
            value = only_where(_is_among(Name(name), codes), MISSING, Name(name))
        workspace.assign(name, value, workspace.type_of(name), where)
