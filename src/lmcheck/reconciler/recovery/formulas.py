"""The formula that a table's own rows spell out, where nothing else gives one."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

import pandas as pd

from lmcheck.claims.claimed import Claimed
from lmcheck.claims.term_names import (
    Mentions,
    in_r_syntax,
    indicator_terms,
    interacting,
    read_names,
    suffixes_by_term,
)
from lmcheck.core.design import Variable
from lmcheck.core.text import quoted
from lmcheck.design.dataset import Dataset
from lmcheck.design.deparse import label
from lmcheck.design.parser import parse
from lmcheck.design.syntax import Name, names_in
from lmcheck.errors import FormulaError, InputError
from lmcheck.reconciler.recovery.drafts import column_names, is_partitioned

_MOST_DUMMIES = 300  # more would be slow, for a reading that is only tried
_MOST_RESPONSES = 40  # columns that are tried for a table that names none
_CALL = re.compile(r"[\w.]+\(.*\)")
_CODED = re.compile(r"C\((.+?)(?:, ?(?:Treatment|Sum|Helmert|Poly|levels).*)?\)")


class NoColumnError(InputError):
    """A term of a source's model is not in the data. That is listed in the verdict, and never raised."""

    names: Sequence[str] = ()  # of the variables that are lacking, where they are known

    @classmethod
    def of(cls, names: Sequence[str], message: str = "") -> "NoColumnError":
        error = cls(
            message
            or f"The data have no column for {quoted(names)}. Add or rename the columns, or pass "
            "formula= (--formula)."
        )
        error.names = names
        return error


def formula_from_terms(claimed: Claimed, frame: Any, response: str | None) -> Iterator[str]:
    """With an intercept and then without, where the rows do not show which."""
    told, columns = claimed.specification, column_names(frame)
    if told.gapped:
        raise NoColumnError(told.lacking)
    if not (claimed.terms or told.predictors):
        raise InputError(told.lacking)
    if not (told.response or response):
        yield from _with_each_response(claimed, frame)
        return
    indicators = indicator_terms(claimed.terms)
    claimed = replace(claimed, terms=[name for name in claimed.terms or told.predictors if "::" not in name])
    left = _response([name for name in (told.response, response) if name], columns)
    variables = [Variable(label(Name(name)), (name,)) for name in columns]
    variables += dict.fromkeys(v for name in claimed.terms for v in _expressions(name, columns))
    rows = read_names(claimed, variables)
    if unknown := _unknown(claimed, rows, frame):
        raise NoColumnError.of(unknown)
    terms = dict.fromkeys(":".join(sorted(each.label for each in row)) for row in rows if row)
    terms |= dict.fromkeys(indicators)
    if told.absorbed:
        if lacking := [
            name for each in told.absorbed for name in each.split("^") if not _column(name, columns)
        ]:
            raise NoColumnError.of(lacking)
        effects = [[str(_column(name, columns)) for name in each.split("^")] for each in told.absorbed]
        if told.dummies:
            _refuse_many_dummies([name for effect in effects for name in effect], frame)
            factors = (" * ".join(f"factor({name})" for name in effect) for effect in effects)
            yield f"{left} ~ {' + '.join([*terms, *factors])}"
        else:
            yield f"{left} ~ {' + '.join(terms) or '1'} | {' + '.join(map('^'.join, effects))}"
        return
    if () in rows or not claimed.conventions.complete or not terms:
        yield f"{left} ~ {' + '.join(['1', *terms])}"
    if () not in rows and terms:
        yield f"{left} ~ {' + '.join(['0', *terms])}"


def _with_each_response(claimed: Claimed, frame: Any) -> Iterator[str]:
    """For each column of numbers that is no predictor."""
    if is_partitioned(frame):
        raise InputError(claimed.specification.lacking)
    table, named = Dataset(frame), set(claimed.terms or claimed.specification.predictors)
    columns = ((name, pd.Series(table.column(name))) for name in column_names(frame))
    numeric = (name for name, column in columns if column.dtype.kind in "iuf" and column.notna().any())
    responses = list(islice((name for name in numeric if name not in named), _MOST_RESPONSES))
    if not responses:
        raise NoColumnError(claimed.specification.lacking)
    for name in responses:
        yield from formula_from_terms(claimed, frame, name)


def _refuse_many_dummies(names: Sequence[str], frame: Any) -> None:
    if is_partitioned(frame):
        raise InputError("With data in partitions, pass the dummies in formula= (--formula).")
    if sum(pd.Series(Dataset(frame).column(name.strip("`"))).nunique() for name in names) > _MOST_DUMMIES:
        raise InputError(
            f"Its effects have more than {_MOST_DUMMIES} levels. Pass the dummies in formula= (--formula)."
        )


def _column(name: str, columns: Sequence[str]) -> str | None:
    """The column, as a formula writes it, that has this name or has it but for letter case."""
    found = [name] if name in columns else [each for each in columns if each.casefold() == name.casefold()]
    return label(Name(found[0])) if len(found) == 1 else None


def _response(names: Sequence[str], columns: Sequence[str]) -> str:
    for name in names:
        if found := _column(name, columns) or ((variable := _variable(name, columns)) and variable.label):
            return found
    raise NoColumnError.of(names[-1:])


def _variable(text: str, columns: Sequence[str]) -> Variable | None:
    """The expression, if it reads some of these columns."""
    try:
        node = parse(in_r_syntax(text))
    except FormulaError:
        return None
    sources = tuple(dict.fromkeys(name for name in names_in(node) if name in columns))
    return Variable(label(node), sources) if sources else None


def _expressions(name: str, columns: Sequence[str]) -> Iterator[Variable]:
    """The variables in a coefficient's name that are more than a column, such as ``log(x)`` or ``x*x``."""
    parts = [] if name in columns else interacting(name)
    texts = [_call(part) for part in parts]
    bases = {re.sub(r"^co?\.", "", part) for part in parts}
    if len(parts) > 1 and len(bases) == 1 and (base := _column(bases.pop(), columns)):
        texts = [f"I({base}^{len(parts)})"]
    for text in filter(None, texts):
        coded = _CODED.fullmatch(text)
        if variable := _variable(f"factor({coded[1]})" if coded else text, columns):
            yield variable


def _call(part: str) -> str | None:
    """The call that a name begins with, without the level that may follow it."""
    if not _CALL.match(part):
        return None
    depth = 0
    for place, character in enumerate(part):
        depth += (character == "(") - (character == ")")
        if character == ")" and not depth:
            return part[: place + 1]
    return None


def _unknown(claimed: Claimed, rows: Sequence[Mentions | None], frame: Any) -> list[str]:
    """Names of no column. ``age2`` is no level of ``age`` if that has far more values than there are rows."""
    measures = set()
    if not is_partitioned(frame):
        table = Dataset(frame)
        for name, terms in suffixes_by_term(rows).items():
            if (column := name.strip("`")) in table.keys and claimed.conventions.complete:
                count = pd.Series(table.column(column)).nunique()
                measures |= {name} if count > 4 * (max(map(len, terms)) + 1) + 20 else set()
    return [
        name
        for name, row in zip(claimed.terms, rows, strict=True)
        if row is None or any(each.label in measures for each in row)
    ]
