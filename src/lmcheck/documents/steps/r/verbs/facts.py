"""The functions that tell something of a frame, or leave it as it is."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from lmcheck.design.syntax import Argument, Call, Name, Node, Numeral
from lmcheck.documents.steps.r.indexing import one_column
from lmcheck.documents.steps.r.meanings import only
from lmcheck.documents.steps.r.selection import names_selected
from lmcheck.documents.steps.r.verbs.registry import Arguments, Verb, verb
from lmcheck.documents.steps.reading import named
from lmcheck.documents.steps.steps import Step, call, listed, within

if TYPE_CHECKING:
    from lmcheck.documents.steps.r.reader import Reader


@verb("as_tibble as.tibble tbl_df as.data.table setDT as.matrix print glimpse", vectors_too=True)
def _same(reader: "Reader", data: Step, arguments: Arguments) -> Step:
    only(arguments, "n width")
    return data


def _of_rows(value: Callable[["Reader", Step], Node]) -> Verb:
    def body(reader: "Reader", data: Step, arguments: Arguments) -> Node:
        only(arguments, "")
        return within(data, value(reader, data))

    return body


verb("nrow NROW", vectors_too=True)(_of_rows(lambda reader, data: call("n")))
verb("ncol length", vectors_too=True)(
    _of_rows(lambda reader, data: Numeral(float(len(reader.columns(data)))))
)
verb("dim", vectors_too=True)(
    _of_rows(lambda reader, data: call("c", call("n"), Numeral(float(len(reader.columns(data))))))
)
verb("names colnames", vectors_too=True)(_of_rows(lambda reader, data: listed(reader.columns(data))))
verb("rownames row.names")(_of_rows(lambda reader, data: call("as.character", call("row_label"))))
verb("complete.cases", vectors_too=True)(_of_rows(lambda reader, data: call("complete_rows")))
verb("duplicated", vectors_too=True)(
    _of_rows(lambda reader, data: call("duplicated", *named(reader.columns(data))))
)


@verb("pull")
def _pull(reader: "Reader", data: Step, arguments: Arguments) -> Node:
    column = only(arguments, "var").get("var", call("last_col"))
    return within(data, Name(one_column(names_selected(reader, data, column))))


def _of_columns(summary: str) -> Verb:
    def body(reader: "Reader", data: Step, arguments: Arguments) -> Node:
        extra = reader.with_values(arguments)
        parts = {name: Call(summary, (Argument(None, Name(name)), *extra)) for name in reader.columns(data)}
        return within(data, Call("c", tuple(map(Argument, parts, parts.values()))))

    return body


verb("colSums")(_of_columns("sum"))
verb("colMeans")(_of_columns("mean"))
