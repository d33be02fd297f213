"""The commands that turn text into numbers, and numbers into text."""

from lmcheck.core.design import MAX_COLUMNS
from lmcheck.design.syntax import Name, Node, Numeral, Text
from lmcheck.documents.steps.stata.commands import (
    Command,
    words,
)
from lmcheck.documents.steps.stata.expressions import (
    MISSING,
    only_where,
    own,
)
from lmcheck.documents.steps.stata.names import set_labels
from lmcheck.documents.steps.stata.variables import create
from lmcheck.documents.steps.stata.workspace import Workspace
from lmcheck.documents.steps.steps import NotFollowedError

MAX_LABELS = 65_536  # as in Stata


def encode(workspace: Workspace, command: Command) -> None:
    command.allow("Generate", "Label")
    source, name = workspace.variable(command.arguments), command.option("Generate") or ""
    where = workspace.where(command)
    labels = dict(workspace.data.labels.get(command.option("Label") or name, {}))
    if not workspace.is_text(source):
        raise NotFollowedError(f"`{source}` is not text in these data")
    known, last = set(labels.values()), max(labels, default=0.0)
    texts = (
        str(text) for text in workspace.levels(Name(source), where, limit=MAX_LABELS) if text not in known
    )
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
    command.allow("Generate", "replace", "force", "Ignore", "float", "format", "dpcomma")
    names = workspace.variables(command.arguments or "_all")
    made = (command.option("Generate") or "").split() or names
    if len(made) != len(names):
        raise NotFollowedError("it does not name a new variable for each of the old")
    for old, new in zip(names, made, strict=True):
        if command.verb == "tostring":
            text = own("string", Name(old), Text(command.option("format") or "%12.0g"))
            workspace.assign(new, Name(old) if workspace.is_text(old) else text, "str")
        else:
            ignored = "".join(words(command.option("Ignore") or ""))
            source: Node = Name(old)
            if command.has("dpcomma") and workspace.is_text(old):
                source = own("subinstr", source, Text(","), Text("."), MISSING)
            value = own("destring", source, Text(ignored), Numeral(command.has("force")))
            workspace.assign(new, value, "float" if command.has("float") else "double")


def split(workspace: Workspace, command: Command) -> None:
    command.allow("Parse", "Generate", "destring", "force")
    source, separators = workspace.variable(command.arguments), words(command.option("Parse") or "")
    if len(separators) > 1 or command.condition or command.span or not workspace.is_text(source):
        raise NotFollowedError("lmcheck follows it only for all the rows of a text, with one separator")
    separator = "".join(separators).strip() and separators[0]
    texts = (str(text).strip(" ") for text in workspace.levels(Name(source), limit=None))
    count = max((len(text.split(separator or None)) for text in texts), default=0)
    if count > MAX_COLUMNS:
        raise NotFollowedError(f"it makes more than {MAX_COLUMNS:,} variables")
    for place in range(1, count + 1):
        value = own("field", Name(source), Text(separator), Numeral(place))
        if command.has("destring"):
            value = own("destring", value, Text(""), Numeral(command.has("force")))
        workspace.assign(f"{command.option('Generate') or source}{place}", value)
