"""Calls: of a library's functions, of methods, and of what prints."""

import ast
import builtins
import re
from collections.abc import Sequence
from dataclasses import replace

from lmcheck.documents.statement import Statement
from lmcheck.documents.steps.python import plain
from lmcheck.documents.steps.python.expressions import Evaluator
from lmcheck.documents.steps.python.meanings import (
    FAULTS,
    FUNCTIONS,
    METHODS,
    RANDOM,
    Accessor,
    Frame,
    Function,
    Groups,
    Library,
    Meaning,
    Opaque,
    Rows,
    Rule,
    Series,
    fits_in,
    parts_of,
    require,
)
from lmcheck.documents.steps.session import FitStep, Session, Use

Named = dict[str, Meaning]

_PREFIXES = {"numpy": "np", "math": "np", "pylab": "np", "pandas": "pd"}
# Their functions leave their arguments as they were, but for the few of ``_IN_PLACE``.
_READ_ONLY = re.compile(
    r"(?:numpy|pandas|math|scipy|statsmodels|sklearn|matplotlib|seaborn|plotly|pylab|patsy|ISLP|IPython|"
    r"linearmodels|pyfixest|stargazer|plotnine|ggplot|altair|pingouin|missingno|itertools|tabulate)\b"
)
_IN_PLACE = ("shuffle", "put", "place", "putmask", "copyto", "fill_diagonal", "setattr")
_CHANGING = ("insert", "pop", "update", "sort", "fill", "resize", "put", "itemset", "set_value")
_OF_SEVERAL_FITS = {
    "anova_lm": "anova_lm",
    "summarize": "summary",
    "summary_col": "table",
    "Stargazer": "table",
}
_RUNNING = ("exec", "globals", "locals", "get_ipython")


class Caller(Evaluator):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.statement = Statement("Python", "", 0)
        self.calling = ast.Call(ast.Name(""), [], [])  # the call being followed
        self.uses: list[Use] = []  # of the statement being read

    def run(self, function: Function, values: list[Meaning], named: Named) -> Meaning:
        raise NotImplementedError

    def call(self, node: ast.Call) -> Meaning:
        match node.func:
            case ast.Attribute(owner, name):
                subject = self.evaluate(owner)
            case ast.Name(name):
                subject, name = self.look_up(name, is_called=True), ""
            case other:
                subject, name = self.evaluate(other), ""
        try:
            values, named = self.spread(node.args), Named()
            for keyword in node.keywords:
                value = self.evaluate(keyword.value)
                named |= {keyword.arg: value} if keyword.arg else dict(value)
        except FAULTS as error:
            self.spoil(subject)
            return self.unknown([subject], error)
        self.calling = node
        if name and not isinstance(subject, Library):
            return self.call_method(subject, name, values, named)
        return self.invoke(self.attribute(subject, name) if name else subject, values, named)

    def invoke(self, function: Meaning, values: list[Meaning], named: Named) -> Meaning:
        if isinstance(function, Library):
            return self.call_function(function.path, values, named)
        if isinstance(function, Function):
            try:
                return self.run(function, values, named)
            except FAULTS as error:
                return self._of_unknown([*values, *named.values()], error)
        return self._of_unknown([*values, *named.values()], None)

    def _of_unknown(self, inputs: Sequence[Meaning], error: Exception | None) -> Meaning:
        result = self.unknown(inputs, error)
        for each in inputs:
            if isinstance(each, Rows) and not each.is_cell:
                self.spoil(each, "it may change the data that it is given")
        return result

    def call_function(self, path: str, values: list[Meaning], named: Named) -> Meaning:
        (root, *_), last = path.split("."), path.rpartition(".")[2]
        inputs = [*values, *named.values()]
        if last in ("print", "display"):
            self.show(values, "print")
            return None
        if self.mask is not None and path in ("I", "Q"):
            return self.attempt(lambda: values[0] if path == "I" else self.subscript(self.mask, values[0]))
        if root == "str" and values and isinstance(values[0], str | Series):
            return self.call_method(values[0], last, values[1:], named)
        if last in ("round", "around", "str") and values and isinstance(values[0], Opaque):
            return values[0]
        if last in _OF_SEVERAL_FITS:
            is_sure = not any(isinstance(part, Opaque) for each in inputs for part in parts_of(each))
            return Opaque(
                self.origin, fits=fits_in(*inputs), function=_OF_SEVERAL_FITS[last] if is_sure else "other"
            )
        if rule := _rule_for(path):
            return self.attempt(lambda: self._follow(rule, values, named), *inputs)
        if path in _RUNNING:
            self.spoil_all("it runs code that the document does not show")
        if last in _IN_PLACE or "out" in named or not (_READ_ONLY.match(path) or hasattr(builtins, path)):
            return self._of_unknown(inputs, None)
        if root == "matplotlib":
            return None
        if ".random." in path:
            return Opaque(self.origin, RANDOM)
        return self.unknown(inputs)

    def _follow(self, rule: Rule, values: Sequence[Meaning], named: Named) -> Meaning:
        require(rule.is_tolerant or not any(isinstance(each, Opaque) for each in (*values, *named.values())))
        return rule.body(self, *values, **named)

    def call_method(self, owner: Meaning, name: str, values: list[Meaning], named: Named) -> Meaning:
        if (
            isinstance(owner, Opaque)
            and not owner.fits
            and (Frame, name) in METHODS
            and name not in plain.CHANGING
        ):
            owner = self.frame(owner)
        inputs, rule = [*values, *named.values()], METHODS.get((type(owner), name))
        if isinstance(owner, FitStep | Opaque) and rule is None:
            if name in plain.CHANGING:
                self.spoil(owner, "", *inputs)
            if name == "round":
                return owner
            found = self.about(owner, name)
            if found.function == "conf_int" and len(inputs) == 1 and isinstance(inputs[0], float):
                return replace(found, function=f"conf_int {inputs[0] / 2:.10f}")  # in each tail
            is_as_it_is = name.startswith(("summary", "as_")) or not inputs
            if found.fits:
                return (
                    found
                    if is_as_it_is and named.keys() <= {"slim", "title"}
                    else replace(found, function="other")
                )
            return self.unknown([*inputs, owner])
        is_labelling = name == "format" and isinstance(owner, str) and owner.endswith("}")
        if is_labelling and len(inputs) == 1 and isinstance(inputs[0], Opaque):
            return inputs[0]
        is_in_place = named.pop("inplace", False) is not False
        try:
            assert rule is not None
            result = self.current(self._follow(rule, [owner, *values], named))
            if not is_in_place:
                return result
            self.overwrite(owner, result)
            return None
        except FAULTS as error:
            if is_in_place or name in (_CHANGING if isinstance(owner, Rows) else plain.CHANGING):
                self.spoil(owner, self.unknown([], error).reason, *inputs)
            subject = (
                owner.of
                if isinstance(owner, Accessor)
                else owner.frame
                if isinstance(owner, Groups)
                else owner
            )
            return self.unknown([subject, *inputs], error)

    def spoil_all(self, reason: str) -> None:
        for value in list(self.scope.values()):
            self.spoil(value, reason)

    def show(self, values: Sequence[Meaning], function: str) -> None:
        """Text may stand before what is shown of a fit."""
        shown = [value for value in values if not isinstance(value, str)]
        fits = fits_in(*shown)
        if fits:
            is_last = len(shown) == 1 and shown[0] is values[-1]
            function = shown[0].function if is_last and isinstance(shown[0], Opaque) else "other"
            if is_last and isinstance(shown[0], FitStep):  # as linearmodels' print themselves
                function = "summary"
        self.uses.append(Use(function, fits, self.origin.line, self.origin.text))


def _rule_for(path: str) -> Rule | None:
    root, _, rest = path.partition(".")
    if root in _PREFIXES:
        return FUNCTIONS.get(f"{_PREFIXES[root]}.{rest}")
    parts = path.split(".")
    keys = [path, f".{'.'.join(parts[-2:])}", f".{parts[-1]}", *([] if rest else [f"np.{path}"])]
    return next((FUNCTIONS[key] for key in keys if key in FUNCTIONS), None)
