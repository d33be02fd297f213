"""What ``test``, ``testparm``, ``lincom``, ``vif`` and ``estat ic`` claim of the model before them."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from lmcheck.claims.claim import AMOUNT, COUNT, Claim
from lmcheck.claims.refit import Refit
from lmcheck.documents.layout.lines import Line
from lmcheck.documents.outputs import definitions
from lmcheck.documents.outputs.numbers import claim_of
from lmcheck.documents.outputs.output import Printed
from lmcheck.documents.outputs.rounding import Rounding, read_numbers
from lmcheck.documents.outputs.term_tests import ROLES
from lmcheck.documents.programs.stata.listings import Listing, column_roles
from lmcheck.documents.programs.stata.table import CONSTANT, NUMERAL, TableRow, part_of
from lmcheck.documents.steps.stata.shown import Part
from lmcheck.manual import Statistics, tails
from lmcheck.manual.hypothesis import Hypothesis

_ADDEND = re.compile(rf"\s*([-+]?)\s*(?:({NUMERAL})\s*[* ]\s*)?([^\s*+-]+)")
_AS_TERM_TEST = {"df_tested": "df", "f_statistic": "f_statistic", "f_p_value": "p_value"}

Equation = tuple[Mapping[str, float], float]  # the weight of each term, and their sum


def claims_after(
    listing: Listing, lines: Sequence[Line], model: Listing, terms: Sequence[str]
) -> list[Claim] | None:
    """``terms`` are those of the model's columns. None if the listing cannot be put in those terms."""
    if listing.kind == "criteria":
        return _criteria(lines[listing.lines.start : listing.lines.stop], len(terms))
    if listing.kind == "inflation":
        return _inflation(listing.rows, model.rows, terms)
    equations = _equations(listing.constraints, model.rows, terms)
    if equations is None or listing.output.damaged:
        return None
    restriction, label = _Restriction(equations), f"the test on line {listing.output.line:,}"
    if listing.headings is None:
        return list(_test(listing, restriction, label)) or None
    roles, level = column_roles(listing.headings), float(listing.headings["level"] or 95) / 100
    if len(roles) != len(listing.rows[0].cells) or not listing.headings["estimate"].startswith("Coef"):
        return None
    pairs, _ = read_numbers(list(map(Printed, roles, listing.rows[0].cells)), Rounding)
    label = f"the combination on line {listing.output.line:,}"
    return (
        [
            claim_of(
                AMOUNT if each.role != "p_value" else "f_p_value",
                [number],
                labels=[label],
                name=each.role,
                definition=partial(restriction.of_combination, each.role or "", level),
            )
            for each, number in pairs
        ]
        if len(pairs) == len(roles)
        and level == 0.95
        and (model.headings and model.headings["level"]) in ("95", None)
        else None
    )


def _test(listing: Listing, restriction: "_Restriction", label: str) -> Iterator[Claim]:
    printed = [
        each._replace(role=_AS_TERM_TEST.get(each.role or "", each.role)) for each in listing.output.numbers
    ]
    for each, number in read_numbers(printed, Rounding)[0]:
        if each.role == "df_inference":
            yield claim_of("df_inference", [number])
        elif each.role in ROLES and not math.isnan(number.value):
            statistic, name = ROLES[each.role]
            definition = partial(restriction.of_test, each.role)
            yield claim_of(statistic, [number], labels=[label], name=name, definition=definition)


@dataclass
class _Restriction:
    equations: Sequence[Equation]
    known: dict[int, tuple[Statistics, Hypothesis | None]] = field(default_factory=dict)

    def hypothesis(self, refit: Refit) -> Hypothesis | None:
        """None if the model that was refitted names its columns otherwise."""
        if id(refit.statistics) not in self.known:
            self.known = {id(refit.statistics): (refit.statistics, self._stated(refit))}
        return self.known[id(refit.statistics)][1]

    def _stated(self, refit: Refit) -> Hypothesis | None:
        columns = {name.strip("`"): place for place, name in enumerate(refit.names)}
        columns[CONSTANT] = columns.get("(Intercept)", -1)
        matrix = np.zeros((len(self.equations), len(refit.names)))
        for row, (weights, _) in enumerate(self.equations):
            for term, weight in weights.items():
                if columns.get(term, -1) < 0:
                    return None
                matrix[row, columns[term]] = weight
        statistics = refit.statistics
        if statistics.aliased.any():  # Stata takes the coefficient of an omitted column to be 0
            matrix[:, statistics.aliased] = 0
            statistics = statistics.without(np.flatnonzero(statistics.aliased).tolist())
        return Hypothesis.of(statistics, matrix, np.array([total for _, total in self.equations]))

    def of_test(self, role: str, refit: Refit) -> float | None:
        hypothesis = self.hypothesis(refit)
        return None if hypothesis is None else float(getattr(hypothesis.test(), role))

    def of_combination(self, role: str, level: float, refit: Refit) -> float | None:
        if (hypothesis := self.hypothesis(refit)) is None:
            return None
        estimate, error, df = hypothesis.estimate[0], hypothesis.std_error[0], refit.statistics.df_inference
        t = float(estimate / error) if error else math.nan
        reach = tails.t_quantile_upper((1 - level) / 2, df) * error
        values = {"estimate": estimate, "std_error": error, "t_value": t, "p_value": tails.t_two_sided(t, df)}
        return float((values | {"conf_low": estimate - reach, "conf_high": estimate + reach})[role])


def _equations(
    lines: Sequence[Line], rows: Sequence[TableRow], terms: Sequence[str]
) -> list[Equation] | None:
    """Such as " ( 2)  - a + 2*b = 1". Those that Stata says it dropped are left out."""
    text = " ".join(line.text for line in lines)
    dropped = set(re.findall(r"Constraint (\d+) dropped", text))
    pieces = re.split(r"\( ?(\d+)\)", re.sub(r"Constraint \d+ dropped", "", text))
    sides = [
        (number, *each.partition("=")[::2]) for number, each in zip(pieces[1::2], pieces[2::2], strict=True)
    ]
    names = _Names(rows, [found[3] for _, left, _ in sides for found in _ADDEND.finditer(left)])
    equations: list[Equation] = []
    for number, left, right in sides:
        addends = list(_ADDEND.finditer(left))
        if not re.fullmatch(NUMERAL, right.strip()) or "," in left + right:
            return None
        weights: dict[str, float] = {}
        for sign, size, name in (found.groups() for found in addends):
            if (term := names.term(name)) is None or (term and term not in terms):
                return None
            if size and not re.fullmatch(r"\d*\.?\d{0,5}", size):  # Stata has rounded it
                return None
            weights |= {term: float(f"{sign}{size or 1}")} if term else {}
        if len(right.strip().strip("-.")) > 6:
            return None
        if weights and number not in dropped:
            equations.append((weights, float(right)))
    return equations or None


class _Names:
    """A later command writes a name in full and a level by its number, where the table may not."""

    def __init__(self, rows: Sequence[TableRow], written: Sequence[str]) -> None:
        self.rows = rows
        self.written = list(dict.fromkeys(written))

    def term(self, name: str) -> str | None:
        """Empty for a column that the model omits, and None if it cannot be told."""
        if re.search(r"(?:^|#)(?:\d+|c)?b?o[LFDS\d]*\.", name) or all(
            re.match(r"\d+b\.", p) for p in name.split("#")
        ):
            return ""
        parts = _parts(name)
        alike = [row for row in self.rows if row.cells and _is_same_term(row.parts, parts)]
        exact = [row for row in alike if [part.level for part in row.parts] == [part.level for part in parts]]
        if len(exact) > 1:
            exact = [row for row in exact if row.parts == parts]
        if len(exact) == 1:
            return exact[0].term
        others = [
            each
            for each in self.written
            if _is_same_term(_parts(each), parts) and not re.search(r"\d(?:b|o)\.", each)
        ]
        is_labelled = any(part.level and not part.level.isdecimal() for row in alike for part in row.parts)
        if not (is_labelled and len(others) == len(alike)):
            return None
        in_order = sorted(others, key=lambda each: [int(part.level or 0) for part in _parts(each)])
        return alike[in_order.index(name)].term


def _parts(name: str) -> tuple[Part, ...]:
    return tuple(map(part_of, name.split("#")))


def _is_same_term(first: Sequence[Part], second: Sequence[Part]) -> bool:
    def is_same(a: Part, b: Part) -> bool:
        return (
            a.operators == b.operators
            and (a.level is None) == (b.level is None)
            and _may_be_one(a.name, b.name)
        )

    return len(first) == len(second) and all(map(is_same, first, second))


def _may_be_one(first: str, second: str) -> bool:
    """Whether two names, either of which may be cut at a tilde, can be the same."""
    if "~" not in first + second:
        return first == second
    starts = sorted((name.partition("~")[0] for name in (first, second)), key=len)
    ends = sorted((name.rpartition("~")[2] for name in (first, second)), key=len)
    return starts[1].startswith(starts[0]) and ends[1].endswith(ends[0])


def _inflation(
    rows: Sequence[TableRow], model_rows: Sequence[TableRow], terms: Sequence[str]
) -> list[Claim] | None:
    written = {row.term: row for row in rows if row.term != "Mean VIF"}
    names = _Names(model_rows, list(written))
    found = [names.term(name) for name in written]
    if (
        not found
        or not all(term in terms and term != CONSTANT for term in found)
        or len(set(found)) < len(found)
    ):
        return None
    if any(len(row.cells) != 2 for row in written.values()):
        return None
    places, claims = [terms.index(term or "") for term in found], []
    for column, role in enumerate(("variance_inflation", "tolerance")):
        pairs, _ = read_numbers([Printed(role, row.cells[column]) for row in written.values()], Rounding)
        if len(pairs) < len(places):
            return None
        statistic, definition = definitions.MEANINGS[role][:2]
        claims.append(
            claim_of(statistic, [n for _, n in pairs], rows=places, name=role, definition=definition)
        )
    means = [Printed("mean_inflation", row.cells[0]) for row in rows if row.term == "Mean VIF" and row.cells]
    mean = definitions.of_statistics(lambda s: float(np.nanmean(s.variance_inflation)))
    return claims + [
        claim_of(AMOUNT, [n], name="mean_inflation", definition=mean)
        for _, n in read_numbers(means, Rounding)[0]
    ]


def _criteria(lines: Sequence[Line], rank: int) -> list[Claim] | None:
    """Its df are the rank of the covariance, which clusters may lower."""
    rows = [line for line in lines if re.match(r"\s*\. *\|", line.text)]
    words = list(re.finditer(r"[^\s|]+", rows[0].text))[1:] if len(rows) == 1 else []
    if len(words) != 6 or words[3][0] != str(rank):
        return None
    null = definitions.of_statistics(
        lambda s: s.log_likelihood + s.n / 2 * math.log(s.residual_ss / s.total_ss)
    )
    meanings = {
        "n": definitions.Meaning("n"),
        "null_log_likelihood": definitions.Meaning("log_likelihood", null),
        "log_likelihood": definitions.Meaning("log_likelihood"),
        "rank": definitions.Meaning(COUNT, definitions.of_statistics(lambda s: s.rank)),
        **definitions.CRITERIA_OF_COEFFICIENTS,
    }
    printed = [Printed(role, rows[0].part(*word.span())) for role, word in zip(meanings, words, strict=True)]
    return [
        claim_of(meanings[role].statistic, [number], name=role, definition=meanings[role].definition)
        for each, number in read_numbers(printed, Rounding)[0]
        if (role := each.role) and not math.isnan(number.value)
    ]
