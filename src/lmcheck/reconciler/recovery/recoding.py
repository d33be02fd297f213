"""A formula rewritten so that its factors are coded as some coefficients show, under their own names."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

from lmcheck.claims.refit import Refit
from lmcheck.core.design import Column, Floats, Variable, variables_of
from lmcheck.datafiles.names import r_names
from lmcheck.design.contrasts import Contrast, code
from lmcheck.design.deparse import label
from lmcheck.design.parser import parse, parse_formula
from lmcheck.design.syntax import Argument, Call, Chain, Group, Name, Node, Text, Unary, column_name, names_in
from lmcheck.design.terms import expand
from lmcheck.errors import FormulaError, InputError
from lmcheck.reconciler.recovery.drafts import Draft

Wrapper = Callable[[Node], Node]
_FORMULA_OPERATORS = ("+", "-", "*", "/", ":", "^", "%in%", "|")


@dataclass(frozen=True)
class Recoding:
    levels: tuple[str, ...]  # the reference first
    # "forward" is Helmert's the other way: each level against the later ones, as (-2, 1, 1) and (0, -1, 1).
    scheme: Literal["treatment", "poly", "sum", "helmert", "forward"] = "treatment"
    labels: tuple[str, ...] = ()  # the names that the levels were given, if not their own


def _call(function: str, *positional: Node, **named: Node) -> Call:
    arguments = (*(Argument(None, node) for node in positional), *map(Argument, named, named.values()))
    return Call(function, arguments)


def as_factor(suffixes: Collection[str], variable: Variable) -> Wrapper | None:
    """For a variable whose names have these suffixes. An expression already has the type that it had in R."""
    if not suffixes or column_name(parse(variable.label)) is None:
        return None
    function = "as.logical" if set(suffixes) <= {"TRUE", "FALSE"} else "as.factor"
    return lambda node: _call(function, node)


def with_contrasts(scheme: str) -> Wrapper:
    """``scheme`` is R text, from the ``contrasts`` of a Call."""
    return lambda node: _call("C", node, parse(scheme))


def coded_as(coding: Recoding, typed: Wrapper | None) -> Wrapper:
    levels = {"levels": _call("c", *map(Text, coding.levels))}
    levels |= {"labels": _call("c", *map(Text, coding.labels))} if coding.labels else {}
    scheme: Node = Name(f"contr.{coding.scheme}")
    if coding.scheme == "forward":  # R has no name for these
        columns = enumerate(contrast_matrix(coding).T.tolist(), start=1)
        scheme = parse(f"cbind({', '.join(f'`{k}` = c{tuple(column)}' for k, column in columns)})")
    return lambda node: _call("C", _call("factor", typed(node) if typed else node, **levels), scheme)


def with_raw_powers(node: Node) -> Node:
    assert isinstance(node, Call)
    return replace(node, arguments=(*node.arguments, Argument("raw", Name("TRUE"))))


def contrast_matrix(coding: Recoding) -> Floats:
    if coding.scheme == "forward":
        return -contrast_matrix(replace(coding, scheme="helmert"))[::-1, ::-1] + 0.0
    return code(Contrast(coding.scheme), coding.levels, "the factor").dense()


def from_dot(formula: str, variables: Sequence[Variable]) -> list[Variable]:
    """The variables that only `.` brings into the formula."""
    written = set(names_in(parse_formula(formula)[1]))
    return [v for v in variables if "." in written and v.sources and written.isdisjoint(v.sources)]


def written_out(formula: str, columns: Sequence[str], offset: str | None) -> str:
    """The formula with `.` standing for these columns, and with a Call's offset as a term."""
    if "." in names_in(parse_formula(formula)[1]):
        formula = expand(formula, columns).text
    return formula if offset is None else f"{formula} + offset({offset})"


def draft_recoded(formula: str, wrappers: Mapping[str, Wrapper], draft: Callable[[str], Draft]) -> Draft:
    """The model with each variable in ``wrappers`` wrapped, but still under its own label."""
    if not wrappers:
        return draft(formula)
    labels: dict[str, str] = {}

    def rewritten(node: Node) -> Node:
        if (name := label(node)) in wrappers:
            node = wrappers[name](node)
            labels[label(node)] = name
        elif isinstance(node, Group):
            return Group(rewritten(node.inner))
        elif isinstance(node, Unary):
            return replace(node, operand=rewritten(node.operand))
        elif isinstance(node, Chain) and all(sign in _FORMULA_OPERATORS for sign, _ in node.rest):
            return Chain(rewritten(node.first), tuple((sign, rewritten(each)) for sign, each in node.rest))
        return node

    response, terms = parse_formula(formula)
    try:
        model = draft(label(Chain(response, (("~", rewritten(terms)),))))
    except InputError as error:
        if not any(wrapped in str(error) for wrapped in labels):
            raise
        draft(formula)  # a fault that the formula has by itself is shown in its own text
        message = str(error).partition("\n")[0]
        for wrapped, name in labels.items():
            message = message.replace(wrapped, name)
        raise (FormulaError if isinstance(error, FormulaError) else InputError)(message) from None
    columns = _relabelled(model.columns, labels)

    def refit() -> Refit:
        fitted = model.refit()
        design = replace(fitted.design, columns=tuple(columns))
        return replace(fitted, names=design.names, describe=lambda: design)

    return Draft(columns, refit)


def _relabelled(columns: Sequence[Column], labels: Mapping[str, str]) -> list[Column]:
    variables = variables_of(columns)
    renamed = {old: replace(variable, label=labels.get(old, old)) for old, variable in variables.items()}
    result = []
    for column in columns:
        parts = tuple(replace(part, variable=renamed[part.variable.label]) for part in column.parts)
        name = ":".join(part.variable.label + (part.level or "") for part in parts)
        term = ":".join(part.variable.label for part in parts)
        result.append(Column(name, term, parts) if parts else column)
    return result


def as_read_csv_names(columns: Sequence[Any], text: str) -> dict[Any, str]:
    """The columns that ``text`` knows only by the names that R's ``read.csv`` gives them."""
    names = {}
    for column in columns:
        if f"`{column}`" in text or _is_named(str(column), text):
            continue
        heading = "" if column == "Unnamed: 0" else str(column)  # pandas' name for an empty heading
        usual, *spaced = r_names(heading)
        # A level may follow the name of a factor.
        found = [usual] if heading and re.search(rf"(?<![\w.]){re.escape(usual)}", text) else []
        found += [name for name in (usual, *(spaced if heading else ())) if _is_named(name, text)]
        if free := [name for name in found if name not in columns]:
            names[column] = free[-1]
    return names


def _is_named(name: str, text: str) -> bool:
    is_plain = name.replace(".", "_").isidentifier()
    return is_plain and bool(re.search(rf"(?<![\w.]){re.escape(name)}(?![\w.])", text))
