"""R's functions that read a file."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from lmcheck.design.syntax import Call, Chain, Name, Node, Numeral, Text, children, walk
from lmcheck.documents.steps.r.meanings import NULL, WORKSPACE, Meaning, matched
from lmcheck.documents.steps.steps import Filter, Load, NotFollowedError, Step, Unknown, call, operation
from lmcheck.errors import InputError

if TYPE_CHECKING:
    from lmcheck.documents.steps.r.reader import Reader

_BASE = "file header sep quote dec ... na.strings stringsAsFactors skip nrows row.names col.names"
_READR = "file col_names col_types ... na skip n_max"
_TEXT = {"naming": "dotted", "header": True, "missing": ("NA",)}
_TIDY = {"naming": "readr", "header": True, "missing": ("", "NA")}
# The parameters of each, and the options of its ``Load`` by default.
READERS: dict[str, tuple[str, dict[str, Any]]] = {
    "read.csv": (_BASE, _TEXT | {"separator": ","}),
    "read.csv2": (_BASE, _TEXT | {"separator": ";", "decimal": ","}),
    "read.delim": (_BASE, _TEXT | {"separator": "\t"}),
    "read.delim2": (_BASE, _TEXT | {"separator": "\t", "decimal": ","}),
    "read.table": (_BASE, _TEXT | {"header": None}),
    "read_csv": (_READR, _TIDY | {"separator": ","}),
    "read_csv2": (_READR, _TIDY | {"separator": ";", "decimal": ","}),
    "read_tsv": (_READR, _TIDY | {"separator": "\t"}),
    **dict.fromkeys(("read_table", "read_table2"), (_READR, _TIDY)),
    "read_delim": (_READR.replace("file", "file delim"), _TIDY),
    **dict.fromkeys(
        ("fread", "import"), ("file ... sep header na.strings skip", _TEXT | {"naming": "readr"})
    ),
    **dict.fromkeys(
        ("read_excel", "read_xlsx", "read_xls"),
        ("path sheet ... col_names na skip n_max", _TIDY | {"missing": ("",)}),
    ),
    "read.xlsx": ("file sheet ... sheetIndex sheetName header", _TIDY | {"naming": "dotted"}),
    **dict.fromkeys(("readRDS", "read_rds", "read_parquet", "load"), ("file ...", {})),
    **dict.fromkeys(("read_dta", "read_stata", "read_sav", "read_spss", "read_sas"), ("file ...", {})),
    **dict.fromkeys(("read.dta", "read.dta13"), ("file ... convert.factors", {"labelled": True})),
    "read.spss": ("file use.value.labels to.data.frame ...", {"labelled": True}),
}
_TEXTS = {"sep": "separator", "delim": "separator", "dec": "decimal", "sheetName": "sheet"}
_FLAGS = {"header": "header", "stringsAsFactors": "factors", "convert.factors": "labelled"}
_FLAGS |= {"use.value.labels": "labelled"}
_HARMLESS = {
    *("file", "path", "quote", "fill", "strip.white", "trim_ws", "show_col_types", "progress", "encoding"),
    *("fileEncoding", "to.data.frame", "data.table", "guess_max", "escape_double", "verbose"),
}


def loaded(reader: "Reader", node: Call, name: str | None) -> Meaning:
    parameters, defaults = READERS[node.function]
    options, faults = dict(defaults), []
    try:
        given, dots = matched(node.arguments, parameters)
    except InputError as error:
        return reader.unknown(reader.unmade(name or ""), str(error))
    for key, value in [*given.items(), *((each.name or "...", each.value or NULL) for each in dots)]:
        try:
            options |= _option(reader, key, value)
        except InputError:
            faults.append(key)
    if options.get("header", True) is None:  # read.table finds one only above row names
        options["header"] = False
    path = given.get("file") or given.get("path") or NULL
    load = Load(reader.origin, _file_name(reader, path), "R", options, variable=name or "")
    if node.function == "load":
        return _workspace(reader, load)
    data: Step = load
    if node.function.startswith("read_") or node.function == "fread":
        reader.tibbles.add(load)
    if (limit := options.pop("rows", -1)) >= 0:
        data = Filter(reader.origin, data, operation(call("row_number"), "<=", Numeral(float(limit))))
    return (
        Unknown(reader.origin, data, None, f"it does not know the argument `{faults[0]}`") if faults else data
    )


def _option(reader: "Reader", key: str, value: Node) -> dict[str, Any]:
    if key in _HARMLESS or (key, value) in (("comment.char", Text("")), ("col_types", call("cols"))):
        return {}
    if key in _TEXTS:
        return {_TEXTS[key]: reader.text(value) or None}
    if key in _FLAGS:
        return {_FLAGS[key]: reader.flag(value)}
    match key:
        case "na.strings" | "na":
            return {"missing": tuple(reader.texts(value))}
        case "skip":
            return {"skip": reader.whole(value)}
        case "nrows" | "n_max":
            return {"rows": reader.whole(value)}
        case "as.is":
            return {"factors": not reader.flag(value)}
        case "check.names":
            return {} if reader.flag(value) else {"naming": "readr"}
        case "sheet" | "sheetIndex":
            sheet = reader.constant(value)
            return {"sheet": sheet if isinstance(sheet, str) else reader.whole(value)}
        case "row.names":
            column = reader.constant(value)
            return {"index": column if isinstance(column, str) else reader.whole(value) - 1}
        case "col.names":
            return {"names": reader.texts(value)}
        case "col_names":
            names = reader.constants(value)
            return {"header": names[0]} if names in ([True], [False]) else {"header": False, "names": names}
    raise NotFollowedError


def _file_name(reader: "Reader", node: Node) -> str:
    """Where its folder cannot be told, the last piece of text is enough."""
    with suppress(InputError):
        return reader.text(node)
    parts = children(node) if isinstance(node, Call | Chain) else []
    if parts and isinstance(parts[-1], Name | Call):
        return _file_name(reader, parts[-1])
    return next((part.value for part in reversed(list(walk(node))) if isinstance(part, Text)), "")


def _workspace(reader: "Reader", load: Load) -> Meaning:
    """It may hold any name, those in use too."""
    for name in reader.session.bound():
        old = reader.look_up(name)
        if (
            name[:1] != "\0"
            and isinstance(old, Step)
            and not (isinstance(old, Load) and "table" in old.options)
        ):
            reader.spoil(name, "the workspace may have replaced it")
    reader.session.bind(WORKSPACE, (*reader.setting(WORKSPACE), load))
    return NULL


def from_workspace(reader: "Reader", name: str, workspaces: Sequence[Step]) -> Step | None:
    """From the last that is named for it; or else from the last, as a guess unless it is the only one."""
    loads = [load for load in reversed(workspaces) if isinstance(load, Load)]
    if not loads or not name:
        return None
    own = next((load for load in loads if name.casefold() in load.name.casefold()), None)
    load = replace(own or loads[0], options={"table": name}, variable=name)
    is_sure = own or len(loads) == 1
    return load if is_sure else Unknown(load.origin, load, None, f"`{name}` may come from another workspace")
