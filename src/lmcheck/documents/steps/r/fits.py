"""R's calls that fit a model: what each says of it, and the data that it saw."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from lmcheck.claims.claim import Specification
from lmcheck.design.deparse import label
from lmcheck.design.parser import parse
from lmcheck.design.syntax import (
    Argument,
    Call,
    Chain,
    Group,
    Name,
    Node,
    Numeral,
    Subscript,
    Text,
    Unary,
    children,
    walk,
)
from lmcheck.documents.steps.r.formulas import surroundings
from lmcheck.documents.steps.r.meanings import (
    FIT_VALUES,
    About,
    Fitting,
    Formula,
    Meaning,
    elements,
    is_formula,
    matched,
)
from lmcheck.documents.steps.session import FitStep
from lmcheck.documents.steps.steps import Fitted, Origin, Step, Unknown, call, within
from lmcheck.errors import InputError

if TYPE_CHECKING:
    from lmcheck.documents.steps.r.reader import Reader

_LM = "formula data subset weights na.action method model x y qr singular.ok contrasts offset ..."
_LEAST_SQUARES = {
    **dict.fromkeys(("lm", "FUN", ".f"), _LM),
    "aov": "formula data projections qr contrasts ... subset weights",
    "lm_robust": "formula data weights subset clusters fixed_effects se_type ...",
    "feols": "fml data vcov weights offset subset split fsplit ... cluster se fixef",
    "felm": "formula data exactDOF subset na.action contrasts weights ...",
    "plm": "formula data subset weights na.action effect model ... index",
    "ols": "formula data weights subset ...",
}
_OTHER_FITS = re.compile(
    r"(?!agg|visreg|screenreg|texreg|htmlreg|merge|gg|plot)(?:.*(?:gl[ms]|ga[ml]|rob|reg|mer|lme"
    r"|nls|[ol]git|tobit|pois|negbin).*"
    r"|rlm|rq|iv.*|polr|coxph|multinom|lrm|lqs|loess|pgmm|systemfit|feNmlm|femlm|manova)"
)
_OF_TIME_SERIES = ("dynlm", "tslm")
SELECTORS = ("step", "stepAIC")
_ESTIMATR = {"stata": "HC1", "classical": ""}


def is_fit(reader: "Reader", node: Call) -> bool:
    if node.function in (*_LEAST_SQUARES, *_OF_TIME_SERIES):
        return True
    values = [each.value for each in node.arguments]
    has_formula = any(
        is_formula(value) or (isinstance(value, Name) and isinstance(reader.look_up(value.name), Formula))
        for value in values
    )
    return has_formula and bool(_OTHER_FITS.fullmatch(node.function))


def arguments_of(node: Call) -> dict[str, Node]:
    """By parameter. The formula is always ``formula``."""
    parameters = _LEAST_SQUARES.get(node.function, "formula family data ... subset weights")
    try:
        given, _ = matched(node.arguments, parameters)
    except InputError:
        given = {each.name: each.value for each in node.arguments if each.name and each.value}
    return {"formula" if name == "fml" else name: value for name, value in given.items()}


def fitted(reader: "Reader", node: Call, name: str | None, data: Step | None = None) -> FitStep:
    fit, frame, data = described(reader, node, name, data)
    if reader.moment is None:
        fit = reader.session.record(fit, frame, (reader.offset_of(node), reader.statement.line))
    reader.calls[fit] = Fitting(node, data, frame)
    return fit


def described(
    reader: "Reader", node: Call, name: str | None, data: Step | None = None
) -> tuple[FitStep, Step, Step | None]:
    """The fit, the data with the variables that its formula finds outside them, and the data alone."""
    given, origin, function = arguments_of(node), reader.origin_of(node), node.function
    formula = _formula(reader, given.get("formula"))
    if data is None:
        data = reader.frame(given["data"]) if "data" in given else reader.mask
    is_known = function in _LEAST_SQUARES or bool(_OTHER_FITS.fullmatch(function))
    fit = FitStep(
        "R", origin.line, reader.statement.line, origin.text, function, name, function in _LEAST_SQUARES,
        _specification(node, given, formula), quiet=name is not None, known=is_known,
    )  # fmt: skip
    if function in _DIALECTS:
        fit = _DIALECTS[function](reader, fit, given, formula, data)
    elif isinstance(formula, Chain) and _is_chain(right := formula.rest[0][1], "|"):
        fit = _told(fit, formula=label(Chain(formula.first, (("~", call("I", right)),))))
    if formula and any(isinstance(part, Call) and part.function == "Error" for part in walk(formula)):
        fit = replace(fit, least_squares=False)
    if not is_known:
        lacking = f"lmcheck does not know {function}(). If that is least squares, pass formula= (--formula)."
        fit = _told(fit, formula=None, gapped=True, lacking=lacking)
    with reader.at(origin):
        frame, told = surroundings(reader, fit.specification, data)
        frame = reader.doubted(frame)
        if {"split", "fsplit"} & given.keys():
            frame = Unknown(origin, frame, None, "it fits each part of the data by itself")
    return replace(fit, specification=told), frame, data


def _formula(reader: "Reader", node: Node | None) -> Node | None:
    if node is None or is_formula(node):
        return node
    with suppress(InputError), reader.masked_by(None):
        found = reader.evaluate(node)
        formula = found.node if isinstance(found, Formula) else parse(reader.text(reader.as_vector(found)))
        return formula if is_formula(formula) else None
    return None


def _specification(node: Call, given: dict[str, Node], formula: Node | None) -> Specification:
    texts = {key: label(_bare(given[key])) for key in ("data", "subset", "weights", "offset") if key in given}
    listed = elements(given["contrasts"]) if "contrasts" in given else ()
    return Specification(
        label(formula) if isinstance(formula, Chain) else None,
        data=texts.get("data"),
        subset=texts.get("subset"),
        weights=texts.get("weights"),
        offset=texts.get("offset"),
        contrasts={each.name: label(each.value) for each in listed if each.name and each.value},
        lacking=f"The Call, {label(node):.200}, does not spell out its formula. Pass it as formula= "
        "(--formula).",
    )


def _bare(node: Node) -> Node:
    """Without the ``~`` of ``weights = ~w``."""
    return node.operand if isinstance(node, Unary) and node.operator == "~" else node


def _told(fit: FitStep, **changes: Any) -> FitStep:
    return replace(fit, specification=fit.specification._replace(**changes))


def _is_chain(node: Node, sign: str) -> bool:
    return isinstance(node, Chain) and node.rest[0][0] == sign


def _columns_in(node: Node | None) -> tuple[str, ...]:
    """Those of ``~firm + year``, ``d$firm`` or ``c("firm", "year")``."""
    match node and _bare(node):
        case Name(name) | Text(name) | Subscript(_, "$", (Argument(_, Text(name)),)):
            return (name,)
        case Chain(_, (("+", _), *_)) | Call("c") | Group() as whole:
            return tuple(name for part in children(whole) for name in _columns_in(part))
        case Chain(_, (("^", _), *_)) as crossed:
            return (label(crossed),)
    return ()


def _absorbing(fit: FitStep, formula: Node | None, terms: Node | None, effects: Sequence[str]) -> FitStep:
    if not (isinstance(formula, Chain) and terms):
        return _told(fit, absorbed=tuple(effects))
    text = label(Chain(formula.first, (("~", terms),)))
    return _told(fit, formula=f"{text} | {' + '.join(effects)}" if effects else text, absorbed=tuple(effects))


def _parts(formula: Node | None) -> list[Node | None]:
    """Of the right side, between its bars; and four at least."""
    right = formula.rest[0][1] if isinstance(formula, Chain) else None
    parts = children(right) if right and _is_chain(right, "|") else [right]
    return [*parts, None, None, None]


def _estimatr(
    reader: "Reader", fit: FitStep, given: dict[str, Node], formula: Node | None, data: Step | None
) -> FitStep:
    kind, clusters = getattr(given.get("se_type"), "value", ""), _columns_in(given.get("clusters"))
    errors = "CR1" if clusters and kind == "stata" else _ESTIMATR.get(kind, kind)
    fit = _absorbing(fit, formula, _parts(formula)[0], _columns_in(given.get("fixed_effects")))
    return replace(fit, errors=errors, clusters=clusters)


def _lfe(
    reader: "Reader", fit: FitStep, given: dict[str, Node], formula: Node | None, data: Step | None
) -> FitStep:
    terms, effects, instruments, clusters, *_ = _parts(formula)
    is_plain = instruments in (None, Numeral(0.0)) and not (
        effects and any(_is_chain(part, ":") for part in walk(effects))
    )
    fit = _told(_absorbing(fit, formula, terms, _columns_in(effects)), singletons=True)
    return replace(fit, least_squares=is_plain, clusters=_columns_in(clusters))


def _fixest(
    reader: "Reader", fit: FitStep, given: dict[str, Node], formula: Node | None, data: Step | None
) -> FitStep:
    terms, effects, *_ = _parts(formula)
    has_slopes = effects is not None and any(_is_slope(part) for part in walk(effects))
    is_plain = not has_slopes and not (isinstance(formula, Chain) and len(formula.rest) > 1)
    fit = _absorbing(fit, formula, terms and _with_powers(terms), _columns_in(effects or given.get("fixef")))
    if re.search(r"\b(?:c?sw0?|mvsw|regex|[lfd]|sunab)\(|\.\[|\.\.\w|^c\(", label(formula or Name(""))):
        fit = _told(fit, formula=None, absorbed=())  # only its output tells which of its models it is
    asked = given.get("vcov") or given.get("se")
    clusters = _columns_in(given.get("cluster") or (asked if isinstance(asked, Unary) else None))
    errors = asked.value if isinstance(asked, Text) else ""
    return replace(fit, least_squares=is_plain, errors=errors, clusters=clusters)


def _is_slope(node: Node) -> bool:
    return isinstance(node, Subscript) and node.bracket != "$" and node.target != Name(".")


def _with_powers(terms: Node) -> Node:
    """To fixest, ``x^2`` is a square."""
    match terms:
        case Chain(Name() | Call(), (("^", Numeral()),)):
            return call("I", terms)
        case Chain(first, rest):
            return Chain(_with_powers(first), tuple((sign, _with_powers(each)) for sign, each in rest))
    return terms


def _plm(
    reader: "Reader", fit: FitStep, given: dict[str, Node], formula: Node | None, data: Step | None
) -> FitStep:
    model, effect = (getattr(given.get(key), "value", "") for key in ("model", "effect"))
    terms, instruments, *_ = _parts(formula)
    if instruments or model not in ("", "within", "pooling"):
        return replace(fit, least_squares=False)
    if model == "pooling":
        return fit
    index: Sequence[str] = _columns_in(given.get("index")) or (reader.panels.get(data, ()) if data else ())
    with suppress(InputError):
        index = index or (reader.columns(data)[:2] if data else ())
    effects = {"time": index[1:2], "twoways": index[:2]}.get(effect, index[:1])
    if len(effects) != 1 + (effect == "twoways"):
        return _told(
            fit,
            formula=None,
            gapped=True,
            lacking="The Call does not name its index. Pass formula= (--formula).",
        )
    return _told(_absorbing(fit, formula, terms, effects), singletons=True, gapped=False)


_DIALECTS = {"lm_robust": _estimatr, "felm": _lfe, "feols": _fixest, "plm": _plm}


def updated(
    reader: "Reader", old: FitStep | Formula, node: Call, rest: Sequence[Argument], name: str | None
) -> Meaning:
    """R makes the call again, on the data as they now are."""
    from lmcheck.design.updating import updated_formula

    given, dots = matched(rest, "formula. ...")
    change = _formula(reader, given.get("formula."))
    if isinstance(old, Formula):
        return Formula(parse(updated_formula(label(old.node), label(change or Name(".")))))
    before, data, _ = reader.calls[old]
    arguments = arguments_of(before) | {each.name: each.value for each in dots if each.name and each.value}
    if old.specification.formula and old.function == "lm":
        arguments["formula"] = parse(old.specification.formula)
    if "formula." in given:
        text, arguments["formula"] = label(arguments.get("formula", Name("."))), Name("NULL")
        with suppress(InputError):
            arguments["formula"] = parse(
                updated_formula(_written_out(reader, text, data), label(change or Name(".")))
            )
    again = Call(
        before.function,
        tuple(
            Argument("fml" if key == "formula" and old.function == "feols" else key, value)
            for key, value in arguments.items()
        ),
    )
    reader.stands_for(again, node)
    is_piped = arguments.get("data") in (Name("."), Name("_")) and not any(
        each.name == "data" for each in dots
    )
    return fitted(reader, again, name, data if is_piped else None)


def _written_out(reader: "Reader", formula: str, data: Step | None) -> str:
    from lmcheck.design.terms import expand

    if Name(".") not in walk(parse(formula)):
        return formula
    return expand(formula, reader.columns(data or reader.unmade(""))).text


def selected(reader: "Reader", old: FitStep, node: Call, name: str | None) -> FitStep:
    """``step`` chooses a formula that only its output shows."""
    before = reader.calls[old].call
    kept = {key: value for key, value in arguments_of(before).items() if key != "formula"}
    again = Call(before.function, tuple(map(Argument, kept, kept.values())))
    reader.stands_for(again, node)
    return fitted(reader, again, name, reader.calls[old].data)


def value_of(reader: "Reader", about: About) -> Node | None:
    """Such as a fit's residuals, or twice its slope."""
    if about.value or not about.fits:
        return about.value
    column, fit = FIT_VALUES.get(about.function), about.fits[0]
    told = fit.specification
    if column is None or len(about.fits) > 1 or fit.function != "lm" or not told.formula or told.offset:
        return None
    if fit not in reader.predictions:
        frame = reader.calls[fit].frame
        reader.predictions[fit] = Fitted(
            Origin(fit.line, fit.text), frame, told.formula, told.weights, told.subset
        )
    return within(reader.predictions[fit], Name(column))
