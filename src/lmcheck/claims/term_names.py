"""Take a coefficient's name apart into variables and levels, however its software spells it."""

import json
import re
from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from typing import NamedTuple

from lmcheck.claims.claimed import Claimed
from lmcheck.core.design import Column, Variable
from lmcheck.core.text import plain

_INTERCEPT = re.compile(r"\(?(?:intercept|const(?:ant|\.)?)(?: term| \(.{1,4}\))?\)?|_cons", re.I)
_AS_FACTOR = re.compile(r"(?:as\.factor|factor|ordered|relevel|C)\((?!.*\)\s*[-+*/<>=])")
_PATSY = re.compile(r"(?P<variable>.+?)\[(?P<coding>[TSH]\.)?(?P<level>.*)\]")
_PATSY_POLYNOMIAL = re.compile(r"(?P<variable>C\(.+\))(?P<level>\.[LQC]|\^\d+)[a-z]*")
_STATA = re.compile(r"(?P<level>\d*)(?:bn|[bcio]){0,2}\.(?P<variable>.+)")
_TRUTHS = {"TRUE": ("true", "t", "1"), "FALSE": ("false", "f", "0")}
_CROSS = re.compile(r"(?:(?<!:):(?![: ])| ?[#×✻] ?| ?(?<!\*)\*(?!\*) ?| [x&:] )(?![^\[(]*[\])])")
_INDICATOR = re.compile(
    r"(?P<factor>[\w.]+)::(?P<level>[^:]+)(?::(?P<variable>[\w.]+)(?:::(?P<second>[^:]+))?)?"
)
_STATA_XI = re.compile(r"_I(?P<variable>.+)_(?P<level>\d+)")

# How makers of tables write a level or a power, and how patsy or R would.
_RESPELLINGS = (
    (re.compile(r"\*\*(.+)\*\*"), r"\1"),  # pander's bold
    (re.compile(r"\[([\w.]+)=([^\]]+)\]"), r"\1[\2]"),  # SPSS
    (
        re.compile(r"([\w.()]+)(?: ?= ?|: )(?![\d.]+\)|[=(])([^:\[\]]+)"),
        r"\1[\2]",
    ),  # esttab, etable and Julia
    (re.compile(r"I\(([\w.]+)([23])\)"), r"I(\1^\2)"),  # stargazer drops the sign
    (re.compile(r"([\w.]+?)(?: squared?|²)"), r"I(\1^2)"),
    (re.compile(r"([\w.]+?)(?: cubed?|³)"), r"I(\1^3)"),
    (re.compile(r"([\w.]+) ?\^ ?([23])"), r"I(\1^\2)"),  # R's polynomial contrasts start at ^4
)


class Mention(NamedTuple):
    """A variable in a coefficient's name."""

    label: str
    level: str = ""  # or any other suffix, such as .L or the 2 of poly(x, 2)2
    coded: bool = False  # the level may be Stata's number for a label


Mentions = tuple[Mention, ...]  # none for the intercept


def mentions_of(column: Column) -> Mentions:
    return tuple(Mention(part.variable.label, part.level or "") for part in column.parts)


def is_intercept(name: str) -> bool:
    return bool(_INTERCEPT.fullmatch(name))


def _is_wrapped(variable: Variable) -> bool:
    """Whether it is one column made a factor, such as ``factor(cyl)``."""
    return len(variable.sources) == 1 and bool(_AS_FACTOR.match(variable.label))


def read_names(claimed: Claimed, variables: Sequence[Variable]) -> list[Mentions | None]:
    """Each row in terms of a formula's variables, or None if it is of others."""
    spellings = _Spellings(variables, claimed.terms)
    return [spellings.read(name, from_r=claimed.conventions.r_names) for name in claimed.terms]


class _Spellings:
    def __init__(self, variables: Sequence[Variable], names: Sequence[str]) -> None:
        self.factors = {variable.label for variable in variables if _is_wrapped(variable)}
        self.deviations: dict[str, list[str]] = defaultdict(list)
        self.labels = {plain(variable.label): variable.label for variable in variables}
        for variable in variables:  # R's names for the variables of a fit that was made in Python
            source = (
                variable.sources[0] if _is_wrapped(variable) or variable.label in variable.sources else None
            )
            wrapped = [f"{function}({source})" for function in ("factor", "as.factor") if variable.levels]
            for text in [in_r(variable.label), *([source, *wrapped] if source else [])]:
                self.labels.setdefault(text, variable.label)
        for variable in variables:  # easystats and sjPlot write a name's dots and underscores as spaces
            self.labels.setdefault(re.sub(r"[._]", " ", variable.label), variable.label)
            self.labels.setdefault(variable.label.strip("`"), variable.label)
        self.loose = {_loose(v.sources[0]): v.label for v in variables if _is_wrapped(v)}
        self.loose |= {_loose(variable.label): variable.label for variable in variables}
        self.any_case = {text.lower(): label for text, label in self.loose.items()}
        self.lengths = sorted({len(text) for text in self.labels}, reverse=True)
        self.factors |= {label for name in names if " " in name and (label := self._label(name.split()[0]))}
        # x1 stands alone somewhere, so x10 cannot be a level of it.
        self.numeric = {
            self.labels[part] for name in names for part in name.split(":") if part in self.labels
        }

    def read(self, name: str, *, from_r: bool) -> Mentions | None:
        if name in self.labels:
            return (Mention(self.labels[name]),)
        if is_intercept(name):
            return ()
        if re.fullmatch(r"X Variable \d+", name):  # Excel's for a column with no label
            return None
        readers = (
            (self._r, self._retitled)
            if from_r
            else (self._patsy_or_stata, self._sas, self._retitled, self._r)
        )
        return next((mentions for reader in readers if (mentions := reader(name))), None)

    def _labels_at(self, name: str, start: int) -> Iterator[str]:
        texts = dict.fromkeys(name[start : start + length] for length in self.lengths)
        return (text for text in texts if text in self.labels)

    def _r(self, name: str) -> Mentions | None:
        """``x:groupB``. A level may hold a colon."""
        mentions, start = [], 0
        while start < len(name):
            readings = []
            for text in self._labels_at(name, start):
                after = start + len(text)
                colons = (colon.start() + after for colon in re.finditer(":", name[after:]))
                end = next((k for k in colons if any(self._labels_at(name, k + 1))), len(name))
                readings.append((Mention(self.labels[text], name[after:end]), end))
            if not readings:
                return None
            mention, end = min(
                readings, key=lambda found: bool(found[0].level) and found[0].label in self.numeric
            )
            if mention.level and mention.label in self.numeric:
                return None
            mentions.append(mention)
            start = end + 1
        return tuple(mentions)

    def _retitled(self, name: str) -> Mentions | None:
        """``x × group [B]``, as the makers of tables rewrite R's names."""
        parts = [re.sub(r" \[(.*)\]$", r"\1", part) for part in interacting(name)]
        return self._r(":".join(parts)) if ":".join(parts) != name else None

    def _label(self, text: str) -> str | None:
        """The variable that another program calls so."""
        if wrapper := re.fullmatch(r"C\((.+?)(?:, ?(?:Treatment|Sum|Helmert|Poly|levels).*)?\)", text):
            return self.loose.get(_loose(text)) or self._label(wrapper[1])
        return self.loose.get(_loose(text)) or self.any_case.get(_loose(text).lower())

    def _patsy_or_stata(self, name: str) -> Mentions | None:
        """``x:C(group)[T.B]``, or ``c.x#2.group``."""
        mentions = []
        parts = re.split(r"[:#](?![^\[(]*[\])])", name)
        if power := self._power(parts):
            return power
        for part in parts:
            level, coded = "", False
            if not self._label(part):
                if match := _PATSY.fullmatch(part):
                    part, level = match["variable"], self._patsy_suffix(match)
                elif match := _PATSY_POLYNOMIAL.fullmatch(part):
                    part, level = match["variable"], match["level"]
                elif match := _STATA.fullmatch(part) or _STATA_XI.fullmatch(part):
                    part, level, coded = match["variable"], match["level"], True
            if not (label := self._label(part)):
                return None
            mentions.append(Mention(label, level, coded and bool(level)))
        return tuple(mentions)

    def _patsy_suffix(self, match: re.Match[str]) -> str:
        """patsy names a contrast by its level, where R counts."""
        if match["coding"] not in ("S.", "H."):
            return match["level"]
        seen = self.deviations[match["variable"]]
        if match["level"] not in seen:
            seen.append(match["level"])
        return str(seen.index(match["level"]) + 1)

    def _power(self, parts: Sequence[str]) -> Mentions | None:
        """``c.x#c.x`` and ``x*x`` are ``I(x^2)``."""
        bases = {re.sub(r"^co?\.", "", part) for part in parts}
        label = self._label(f"I({bases.pop()}^{len(parts)})") if len(parts) > 1 and len(bases) == 1 else None
        return (Mention(label),) if label else None

    def _sas(self, name: str) -> Mentions | None:
        """``x*group B``, ``a*b A1 B2`` or ``x(group) B``: the effect, then a level for each factor in it."""
        effect, _, rest = name.partition(" ")
        parts = re.split(r"[*(]", effect.removesuffix(")"))
        labels = [label for part in parts if (label := self._label(part))]
        if len(labels) < len(parts) or not rest:
            return self._power(parts) or (tuple(map(Mention, labels)) if len(labels) == len(parts) else None)
        classes = [label for label in labels if label not in self.numeric]
        if len(classes) > len(rest.split()):
            # SAS writes a covariate before the factors that it is crossed with or nested in.
            classes = [label for label in classes if label in self.factors] or classes[-len(rest.split()) :]
        if not 0 < len(classes) <= len(rest.split()):
            return None
        levels = dict(zip(classes, rest.split(maxsplit=len(classes) - 1), strict=True))
        return tuple(Mention(label, levels.get(label, "")) for label in labels)


def interacting(name: str) -> list[str]:
    """The parts of an interaction's name, whichever sign joins them."""
    return _CROSS.split(name)


def in_common_form(name: str) -> str:
    """A coefficient's name with its levels and powers as patsy or R would write them."""
    parts = interacting(name)
    common = list(map(_part_in_common_form, parts))
    return ":".join(common) if common != parts or " # " in name else name


def _part_in_common_form(part: str) -> str:
    found = ((pattern.fullmatch(part), template) for pattern, template in _RESPELLINGS)
    return next((match.expand(template) for match, template in found if match), part)


def indicator_terms(names: Sequence[str]) -> list[str]:
    """The calls of ``i()`` that give the columns among these that are named like ``year::2001:treat``."""
    levels: dict[tuple[str, str | None, str | None], dict[str, None]] = defaultdict(dict)
    seconds: dict[tuple[str, str | None, str | None], dict[str, None]] = defaultdict(dict)
    for found in filter(None, map(_INDICATOR.fullmatch, names)):
        term = found["factor"], found["variable"], found["second"] and found["variable"]
        levels[term][found["level"]] = None
        if found["second"]:
            seconds[term][found["second"]] = None
    calls = []
    for term, kept in levels.items():
        factor, variable, is_factor = term
        arguments = [factor, *([f"i.{variable}" if is_factor else variable] if variable else [])]
        arguments += [
            f"{name} = c({', '.join(map(_level_in_r, own))})"
            for name, own in (("keep", kept), ("keep2", seconds[term]))
            if own
        ]
        calls.append(f"i({', '.join(arguments)})")
    return calls


def _level_in_r(level: str) -> str:
    return level if re.fullmatch(r"-?\d+(?:\.\d+)?", level) else json.dumps(level, ensure_ascii=False)


def term_in_r(label: str) -> str:
    """A whole term's label, without what differs between programs' spellings."""
    parts = [in_r(part).strip("`") for part in interacting(label.removeprefix("- "))]
    parts = [re.sub(r"^c\.|^C\((\w+)(?:,.*)?\)$", r"\1", part) for part in parts]
    return f"I({parts[0]}^{len(parts)})" if len(parts) > 1 and len(set(parts)) == 1 else ":".join(parts)


def in_r(text: str) -> str:
    """R's spelling of an expression that may be Python's."""
    return re.sub(r"\b(?:np|numpy)\.", "", in_r_syntax(text))


def in_r_syntax(text: str) -> str:
    """With R's quotes and powers, and its own functions."""
    text = re.sub(r"""Q\((['"])(.*?)\1\)""", r"`\2`", plain(text))
    return re.sub(r" ?\*\* ?", "^", text).replace("'", '"')


def _loose(text: str) -> str:
    return re.sub(r"[\s`]", "", in_r(text))


def respelled(rows: Sequence[Mentions | None], levels: Mapping[str, Sequence[str]]) -> list[Mentions | None]:
    """The rows with each level spelled as in the data, whose ``levels`` are given by variable."""
    spellings: dict[str, list[Mention]] = defaultdict(list)
    for mention in dict.fromkeys(mention for mentions in rows for mention in mentions or () if mention.level):
        spellings[mention.label].append(mention)
    right: dict[Mention, Mention] = {}
    for label, mentions in spellings.items():
        found = _levels_meant(mentions, levels.get(label, ()))
        right |= {mention: Mention(label, level) for mention, level in zip(mentions, found, strict=True)}
    return [mentions and tuple(right.get(mention, mention) for mention in mentions) for mentions in rows]


def _levels_meant(mentions: Sequence[Mention], levels: Sequence[str]) -> list[str]:
    known: dict[Hashable, str] = {}
    for key in (_number_or_folded, plain):
        known |= {key(level): level for level in levels}
    known |= {text: level for level in levels for text in _TRUTHS.get(level, ()) if text not in known}

    def meant(text: str) -> str | None:
        # A reader of files turns "01" into 1, and pandas puts "_" between a column and its level.
        keys = (key(each) for each in (text, text.lstrip(" _=:")) for key in (plain, _number_or_folded))
        return next((known[key] for key in keys if key in known), None)

    found = [meant(mention.level) for mention in mentions]
    if all(mention.coded for mention in mentions) and not any(found):  # Stata numbers labels in their order
        codes = [int(mention.level[:9]) for mention in mentions]
        first = int(min(codes) > 0 and max(codes) >= len(levels))
        found = [levels[code - first] if code - first < len(levels) else None for code in codes]
    return [mention.level if level is None else level for mention, level in zip(mentions, found, strict=True)]


def _number_or_folded(text: str) -> Hashable:
    try:
        return float(text)
    except ValueError:
        return plain(text).casefold()


def suffixes_by_term(rows: Sequence[Mentions | None]) -> dict[str, list[list[str]]]:
    """For each variable that has any, its suffixes in each of its terms, in their order."""
    terms: dict[str, dict[frozenset[str], dict[str, None]]] = defaultdict(lambda: defaultdict(dict))
    for mentions in filter(None, rows):
        for mention in (mention for mention in mentions if mention.level):
            terms[mention.label][frozenset(each.label for each in mentions)][mention.level] = None
    return {label: [list(term) for term in each.values()] for label, each in terms.items()}
