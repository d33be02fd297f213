"""What R's calls and Stata's commands say of a model. They are taken apart as text, and never run."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from lmcheck.claims.claim import Specification
from lmcheck.design import parse_call
from lmcheck.errors import FormulaError
from lmcheck.sources.text.layout.scanning import STATA_UNPROMPTED

ROBUST_CODE = re.compile(
    r"lm_robust|starprep|vcov|cov_type|\bse ?= ?list|vce\(|, ?(?:r|robust) *$|cluster\w* ?[(=]"
)
_FITS = ("lm", "aov", "FUN", ".f", "lm_robust", "feols", "ols")
_OTHER_FITS = re.compile(
    r".*(?:gl[ms]|ga[ml]|rob|reg|mer|lme|nls|[ol]git|tobit).*|rlm|rq|iv.*|polr|coxph|multinom|lrm"
)
_ONE_NUMBER = {"AIC": "aic", "BIC": "bic", "sigma": "sigma", "deviance": "residual_ss", "nobs": "n"}
_ONE_NUMBER |= {"r.squared": "r_squared", "adj.r.squared": "adj_r_squared"}
_ASKS = re.compile(r"(?P<function>\w+)\((?P<fit>[\w.]+)\)(?:\$(?P<part>[\w.]+))?")
_R_CALL = re.compile(r"(?:\w+::)?([\w.]{1,40})\(")
_ASSIGNED = re.compile(r"([\w.]{1,80}) *(?:<-|=|: ) *(.+)")
_USES = re.compile(
    r"(?:print\()?(?:\w+::)?(?:summary|coeftest|confint|[Aa]nova|drop1|tidy|glance|coef|S)\(([\w.]+)[,)]"
)
_STATA_FITS = re.compile(r"reg(?:r|re|res|ress)?|areg|xtreg|reghdfe|newey|anova")
_PREFIXES = re.compile(r"(?:(?:qui\w*|noi\w*|cap\w*) *:? +|(?:xi|eststo(?: \w+)?|by\w* [^:]+) *: *)+")
# Stata's commands whose output is that of others.
_RELAYS = ("esttab", "estout", "etable", "estimates", "est", "foreach", "forvalues", "forval", "while", "do")
_STATA = re.compile(
    r"(?P<verb>\w+) *(?P<variables>[^,\[]*?)(?: if (?P<condition>(?:[^,\[(]|\([^\[]*\))*?))?"
    r"(?: in (?P<range>\S+?))? *(?:\[(?P<kind>\w+) *= *(?P<weights>[^\]]+)\])? *(?:,(?P<options>.*))?"
)
_FACTOR = re.compile(r"i(?:b\d+|bn)?\.(\w+)|b\d+\.(\w+)")
_STATA_TO_R = (
    (r"(\w+) *(?:[!~]=|<) *\.(?!\d)", r"!is.na(\1)"),
    (r"(\w+) *[=>]= *\.(?!\d)", r"is.na(\1)"),
    (r"\bmi(?:ssing)?\((\w+)\)", r"is.na(\1)"),
    (r"\binlist\((\w+), *([^()]*)\)", r"(\1 %in% c(\2))"),
    (r"\binrange\((\w+),([^(),]*),([^(),]*)\)", r"(\1 >= \2 & \1 <= \3)"),
    (r"~", "!"),
    (r"<-", "< -"),
)


class Instruction(NamedTuple):
    """What was asked for."""

    told: Specification = Specification()
    errors: str = ""  # in the program's words
    clusters: tuple[str, ...] = ()
    variables: tuple[str, ...] = ()  # Stata's, as typed
    verb: str = ""
    role: str = ""  # of the one number that it prints, as AIC(fit) does
    refusal: str = ""  # why its output cannot be checked
    unknown: bool = False  # whether it is a function whose definitions are not known
    certain: bool = True  # whether the output that follows must be of this model


class Session:
    """The fits that a log has given names to, and the data that it last opened."""

    def __init__(self) -> None:
        self.calls: dict[str, str] = {}
        self.data: str | None = None
        self.robust = False  # whether any has asked for robust errors

    def read(self, text: str) -> Instruction | None:
        """What the output after this command is of, if that can be told."""
        self.robust |= bool(ROBUST_CODE.search(text))
        if response := re.match(r"(?i)model +(\w+) *=.*;", text):  # SAS's
            return Instruction(Specification(response=response[1]), certain=False)
        if text.startswith("."):
            return self._stata(text[1:2000].strip())
        if STATA_UNPROMPTED.match(text):
            typed = self._stata(text[:2000])
            return typed and typed._replace(certain=False)
        if re.match(r"(?:lm|(?:rms::)?ols)\(formula = ", text):  # as arm and rms show it
            return _r_call(text)._replace(certain=False)
        if text.startswith("Call:"):
            return _r_call(text.removeprefix("Call:").strip())
        if assigned := _ASSIGNED.fullmatch(text):
            self.calls[assigned[1]] = assigned[2]
        elif (asked := _ASKS.fullmatch(text)) and (
            role := _ONE_NUMBER.get(asked["part"] or asked["function"])
        ):
            call = self.calls.get(asked["fit"])
            return (_r_call(call) if call else Instruction())._replace(role=role, certain=False)
        elif (used := _USES.match(text)) and (call := self.calls.get(used[1])):
            return _r_call(call)._replace(certain=False)
        return None

    def fits_named(self, names: Iterable[str]) -> dict[str, Instruction]:
        """Those that head the columns of a journal's table."""
        fits = ((name, _r_call(self.calls[name])) for name in names if name in self.calls)
        return {name: fit._replace(certain=False) for name, fit in fits if fit.told.formula}

    def _stata(self, text: str) -> Instruction | None:
        text = re.sub(r" //.*", "", " ".join(text.split()))
        if prefixes := _PREFIXES.match(text):
            text = text[prefixes.end() :]
        if opened := re.match(r'(?:sys|web)?use "?(?:\S*[/\\])?([^\s",/\\]+)', text):
            self.data = opened[1]
        command, verb = _STATA.fullmatch(text), re.split(r"[ ,]", text)[0]
        if not verb or verb in _RELAYS or verb[0] == "*":
            return None
        if not (command and _STATA_FITS.fullmatch(verb)):
            return Instruction(verb=verb, refusal=f"the output of Stata's `{verb:.40}`")
        return _stata_fit(command, self.data)


def _r_call(text: str) -> Instruction:
    function = _R_CALL.match(text)
    if function and function[1] not in _FITS:
        if _OTHER_FITS.fullmatch(function[1]):
            return Instruction(refusal=f"the summary of a model fitted by {function[1]}()")
        unknown = f"lmcheck does not know {function[1]}(). If that is least squares, pass formula=."
        return Instruction(Specification(gapped=True, lacking=unknown), unknown=True)
    try:
        call = parse_call(text)
    except FormulaError as error:
        return Instruction(Specification(lacking=f"The Call cannot be read, so pass formula=. {error}"))
    effects = _argument(text, "fixed_effects")
    formula = f"{call.formula} | {' + '.join(effects)}" if call.formula and effects else call.formula
    told = Specification(
        formula,
        absorbed=effects,
        data=call.data,
        subset=call.subset,
        weights=call.weights and call.weights.removeprefix("~"),
        offset=call.offset,
        contrasts=call.contrasts,
        lacking=f"The Call, {text:.200}, does not spell out its formula. Pass it as formula=.",
    )
    return Instruction(told, clusters=_argument(text, "clusters?"))


def _argument(call: str, name: str) -> tuple[str, ...]:
    """The columns in an argument such as ``fixed_effects = ~firm + year``."""
    found = re.search(rf"\b{name} = ~?([\w.$ +]+)[,)]", call)
    return tuple(each.strip().rpartition("$")[2] for each in found[1].split("+")) if found else ()


def _stata_fit(command: re.Match[str], data: str | None) -> Instruction:
    verb, options, kind = command["verb"], command["options"] or "", command["kind"] or ""
    if verb == "xtreg" and not re.search(r"\bfe\b", options):
        return Instruction(verb=verb, refusal="a random-effects or between model")
    if kind[:1] == "i" or (kind[:1] == "f" and command["range"]):
        return Instruction(verb=verb, refusal="a fit with importance weights, or with frequencies and `in`")
    absorbed = re.search(r"\ba(?:b|bs|bso|bsor|bsorb)?\(([^(),]*)", options)
    clusters = re.search(r"\b(?:vce\( ?cl\w* |cl\w*\()([^(),]*)", options)
    errors = re.search(r"\bvce\(([^()]*)|\b(r|ro|rob|robu|robus|robust|hc[23])\b(?!\()|\blag\((\d+)", options)
    words = "robust" if kind[:1] == "p" else ""
    if errors:
        words = f"HAC {errors[3]} lags" if errors[3] else re.sub(r"^r\w*", "robust", errors[1] or errors[2])
    variables = tuple(re.findall(r"(?:[^\s(]|\([^()]*\))+", command["variables"]))
    condition = command["condition"]
    for pattern, replacement in _STATA_TO_R if condition else ():
        condition = re.sub(pattern, replacement, condition)
    if command["range"] and variables:
        first, _, last = command["range"].replace("f", "1").partition("/")
        place = f"seq_along({variables[0]})"
        bounds = [f"{place} >= {first}", *[f"{place} <= {last or first}"] * (last not in ("l", "L"))]
        condition = " & ".join([*[f"({condition})"] * bool(condition), *bounds])
    told = Specification(
        _stata_formula(
            variables, constant=not re.search(r"\bnoc\w*", options) or verb == "reghdfe", verb=verb
        ),
        absorbed=tuple(re.sub(r"\bi\.|^\w+=", "", name).replace("#", "^") for name in absorbed[1].split())
        if absorbed
        else (),
        data=data,
        subset=condition,
        weights=command["weights"],
        frequencies=kind[:1] == "f",
    )
    return Instruction(told, words, tuple(clusters[1].split()) if clusters else (), variables, verb)


def _stata_formula(variables: tuple[str, ...], *, constant: bool, verb: str) -> str | None:
    """None where only Stata can spell the list out: wildcards, ranges, macros, lags and brackets."""
    terms = []
    for word in variables[1:]:
        parts = re.split(r"(##?)", word)
        names = [_stata_variable(part, crossed=len(parts) > 1 or verb == "anova") for part in parts[::2]]
        if None in names:
            return None
        if len(names) > 1 and len(set(names)) == 1:
            powers = range(1 if "##" in parts else len(names), len(names) + 1)
            terms += [f"I({names[0]}^{power})" if power > 1 else str(names[0]) for power in powers]
        elif len(set(names)) < len(names) or len(set(parts[1::2])) > 1:
            return None
        else:
            terms.append((" * " if "##" in parts else ":").join(map(str, names)))
    if not variables or not re.fullmatch(r"[A-Za-z]\w*", variables[0]):
        return None
    return f"{variables[0]} ~ {' + '.join([*terms, *['0'] * (not constant)]) or '1'}"


def _stata_variable(text: str, *, crossed: bool) -> str | None:
    """In an interaction, a variable is a factor unless it is marked as continuous."""
    if factor := _FACTOR.fullmatch(text):
        return f"factor({factor[1] or factor[2]})"
    if not re.fullmatch(r"(?:c\.)?[A-Za-z]\w*", text):
        return None
    return f"factor({text})" if crossed and not text.startswith("c.") else text.removeprefix("c.")
