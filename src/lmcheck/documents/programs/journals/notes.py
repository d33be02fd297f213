"""What the notes under a table say: of its brackets, its standard errors and the rows that it leaves out."""

import re
from typing import NamedTuple

from lmcheck.documents.outputs.coefficients import BRACKETED

_IN_BRACKETS = {
    "std_error": r"(?:standard|std?\.?)[ -]?err|\bs\.?e\.?s?\b",
    "t_value": r"\b[tz][- ]*(?:stat|val|ratio)",
    "p_value": r"\bp[- ]*val",
}
_ERRORS = r"(?:standard[ -]errors?|std\.? ?err\w*|s\.?e\.?s?\b|[tz][ -]?(?:stat|val)\w*|co-?variance)"
_KIND = (
    r"(?:non-?robust|robust|hetero[sc]\w+(?:-\w+)?|HC[0-5]|HAC|(?:huber|eicker)\S*|white(?:'s)?(?: \(1980\))?"
    r"|newey\S*(?: west)?|clustered|cluster\S*|bootstrap\w*|jackknif\w*|conley|driscoll\S*|classical"
    r"|conventional|homos[kc]\w+|iid)"
)
# Words for a kind count only where they stand at the errors: "white respondents" says nothing of those.
_BEFORE = re.compile(
    rf"\b((?:{_KIND}[ ,]+(?:(?:and|consistent|corrected|adjusted|\(\w+\)) +)*)+){_ERRORS}", re.I
)
_AFTER = re.compile(
    rf"{_ERRORS}(?:,? (?:\([^()]*\)|in \w+|are|were|is|shown|reported|adjusted|corrected|for|and|two-way))*"
    rf",? \(?({_KIND}\b[^.;]*)",
    re.I,
)
_CLUSTERS = re.compile(
    r"cluster\w* (?:by|at|on|within)(?: the)? (?!level)([\w.^]*\w)(?:(?:,| and| &) (?!in |are |is "
    r"|p\b)([\w.]*\w))?"
    r"|clustered \(([\w.]+)(?: & ([\w.]+))?\)",
    re.I,
)
_EFFECTS = re.compile(r"((?:\w+(?:,? and |, )){0,5}\w+)[ -](?:FEs?|fixed.? ?effects?|dummies)\b", re.I)
_CONTROLS = re.compile(r"\bcontrol(?:s|ling| for| variables)\b|covariates", re.I)
_DENIED = re.compile(r"\b(?:no|without|exclud\w+) [^.;,]*", re.I)
_SOME_COLUMNS = re.compile(r"\b(?:columns?|models?|specifications?) \(?\d", re.I)
_RESAMPLED = re.compile(r"bootstrap|permutation|randomi[sz]ation.(?:inf|test|p\b)|credible", re.I)
_OTHER_TESTS = re.compile(
    r"(?:one|1|single)[- ](?:tail|sided)|directional|multiple (?:test|hypoth|compar)|bonferroni|\bholm\b"
    r"|romano|westfall|hochberg|false discovery|\bFDR\b|family-?wise|\bq-val|adjusted p\b",
    re.I,
)
_NOT_SHOWN = re.compile(
    r"not (?:shown|reported|displayed)|unreported|suppressed|omitted (?:for|from|to)", re.I
)


class Notes(NamedTuple):
    text: str

    def errors(self) -> tuple[str, tuple[str, ...]]:
        """The words for their kind, and the clusters. Words that hold for some columns only bind none."""
        sentences = re.split(r"(?<=[a-z)]{2}\.) +", self.text)
        about = [each for each in sentences if re.search(_ERRORS, each, re.I) or _CLUSTERS.search(each)]
        if any(map(_SOME_COLUMNS.search, about)):
            return "", ()
        said = [found for each in about for pattern in (_BEFORE, _AFTER) for found in pattern.findall(each)]
        words = " ".join(each.strip(" ,") for each in said)
        named = next(filter(None, map(_CLUSTERS.search, about)), None)
        return ("clustered" if named and not words else words), tuple(
            filter(None, named.groups())
        ) if named else ()

    def role_in(self, bracket: str) -> str:
        """What such brackets hold."""
        if named := re.match(r"\(?([tzp]|SE)", bracket):
            return {"p": "p_value", "SE": "std_error"}.get(named[1], "t_value")
        clauses = re.split(r"(?<=parentheses)|(?<=parenthesis)|(?<=brackets)", self.text.lower())[:-1]
        own = [each for each in clauses if each.endswith("brackets") == (bracket[0] == "[")]
        for clause in own or clauses[:1]:
            clause = re.split(r"(?<=[a-z)]{3})\. ", clause)[-1]
            places = {
                role: found.start()
                for role, name in _IN_BRACKETS.items()
                if (found := re.search(name, clause))
            }
            if places:
                role = min(places, key=lambda role: places[role])
                return "absolute_t" if role == "t_value" and "absolute" in clause else role
        return BRACKETED

    def level(self) -> str | None:
        """Of the limits, such as "90% CI"."""
        found = re.search(r"\d\d(?:\.\d)? ?%(?= (?:conf|CI))", self.text, re.I)
        return found and f"{found[0]} CI"

    def effects(self) -> list[str]:
        names = _EFFECTS.findall(_DENIED.sub("", self.text))
        return [name for found in names for name in re.split(r",? and |, ", found)]

    def omits_rows(self) -> bool:
        text = _DENIED.sub("", self.text)
        return bool(_CONTROLS.search(text) or (_SOME_COLUMNS if self.effects() else _NOT_SHOWN).search(text))

    def from_other_tests(self) -> frozenset[str]:
        """The numbers that need not follow from an estimate and its error in the usual way."""
        if _RESAMPLED.search(self.text):
            return frozenset({"stars", "p_value", "conf_low", "conf_high"})
        return frozenset({"stars", "p_value"} if _OTHER_TESTS.search(self.text) else ())

    def other_numbers(self) -> str | None:
        """The words by which its numbers are no coefficients of least squares."""
        found = re.search(
            r"Exponentiated coefficients|Marginal effects|Odds ratios|Hazard ratios", self.text, re.I
        )
        return found and found[0]

    @property
    def standardised(self) -> bool:
        return bool(re.search(r"Standardi[sz]ed (?:beta )?coef", self.text))
