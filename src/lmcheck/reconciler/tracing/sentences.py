"""Hold a sentence's numbers to one another, and to the model that they identify."""

import math
from collections.abc import Iterator, Mapping, Sequence
from operator import truediv
from typing import NamedTuple

from lmcheck.claims.claimed import Sentence
from lmcheck.claims.labels import label_of
from lmcheck.core.findings import Check, Finding, note
from lmcheck.core.text import number
from lmcheck.manual import tails
from lmcheck.reconciler.audit import Audit
from lmcheck.reconciler.consistency import DEFAULT_SLACK, two_sided_p
from lmcheck.reconciler.ranges import Figure, Ledger, Range, image
from lmcheck.reconciler.tracing.chance import bits_of, bits_to_choose
from lmcheck.reconciler.tracing.outputs import Known, Output, Outputs, Row, name_key
from lmcheck.reconciler.tracing.slips import check_of, error_of, slip_of

_NAMES = {"slope": "estimate", "explained": "r_squared"}
_LEADS = ("estimate", "slope", "t_value", "f_statistic", "r_squared", "adj_r_squared", "explained")
_MAY_DIFFER = ("slope", "explained", "conf_low", "conf_high", "df_model", "df_residual")  # as they are meant
_TRACED, _CONVICTS = 4, 10  # bits, beyond those that the choice of a model takes
_MOST_SEARCHED, _MOST_ROWS = 500, 20  # outputs and rows of each, for the nearest number
Figures = Mapping[str, Figure]


class _Source(NamedTuple):
    """What one model, or one of its rows, has for each of a sentence's numbers."""

    numbers: Mapping[str, Known]
    agreeing: Sequence[str]
    bits: float

    @property
    def differing(self) -> list[str]:
        return [role for role in self.numbers if role not in self.agreeing]


def reconcile_sentence(sentence: Sentence, outputs: Outputs, nearby: Sequence[Output]) -> Audit:
    """``nearby`` are the outputs just above it, which are the likeliest to be meant."""
    figures = {
        role: Figure(_NAMES.get(role, role), None, value, stated, role.startswith("df"), Range(*stated[1:]))
        for role, (value, stated) in sentence.numbers.items()
    }
    source, is_certain = _source(sentence, figures, outputs, nearby)
    traced = {role: source.numbers[role] for role in source.agreeing} if source else {}
    for role in (role for role in _LEADS if role in figures and role not in traced and len(figures) > 1):
        if alone := _source(sentence, {role: figures[role]}, outputs, nearby)[0]:
            traced |= alone.numbers
    wrong = [role for role in source.differing if role not in traced] if source and is_certain else []
    wrong = [
        role for role in wrong if role not in _MAY_DIFFER and not (role == "p_value" and sentence.adjusted)
    ]
    checks = {role: check_of(figures[role], known) for role, known in traced.items()}
    findings = []
    if source and len(wrong) == len(source.differing) == 1:
        figure, known = figures[wrong[0]], source.numbers[wrong[0]]
        checks[wrong[0]] = check_of(figure, known)
        findings.append(error_of(figure, known, slip_of(figure, known), (list(figures).index(wrong[0]),)))
    else:
        findings += _by_one_another(sentence, figures)
    outcomes = tuple(_outcome(role, figure, checks) for role, figure in figures.items())
    if untraced := [k for k, check in enumerate(outcomes) if check.status == "unchecked"]:
        roles = [list(figures)[k] for k in untraced]
        role = next((role for role in roles if not role.startswith("df")), roles[0])
        findings.append(note(_untraced(role, figures[role], outputs, nearby), untraced))
    return Audit(
        "the sentence",
        outcomes,
        tuple(findings),
        0.0,
        False,
        sentence.line,
        title=f'"{sentence.text}"',
        kind="sentence",
    )


def _outcome(role: str, figure: Figure, traced: Mapping[str, Check]) -> Check:
    """A test's own numbers can show its p and df to be right, but not where it came from."""
    own = figure.outcome()
    if own.status == "disagrees":
        return own
    if role in traced:
        return traced[role]
    return (
        own
        if role in ("p_value", "df_model", "df_residual")
        else own._replace(status="unchecked", recomputed=math.nan)
    )


def _by_one_another(sentence: Sentence, figures: Figures) -> Iterator[Finding]:
    ledger, p = Ledger(DEFAULT_SLACK), figures.get("p_value")
    estimate, error, t = (figures.get(role) for role in ("estimate", "std_error", "t_value"))
    if estimate and error and t and error.range.low > 0:
        size = image(truediv, estimate.range.size, error.range)
        ledger.meet(
            t, size if t.value >= 0 else Range(-size.high, -size.low), "its estimate and standard error"
        )
    if p and (chance := _chance(figures)):
        low = chance.low / 2 if sentence.one_sided else chance.low
        halved = Range(low, chance.high / 2)
        implied = halved if sentence.one_sided and halved.meets(p.range) else chance
        if implied.meets(p.range) or not sentence.adjusted:
            ledger.meet(
                p, implied, "its test and the df", [figures.get("df_model"), figures.get("df_residual")]
            )
    for place, figure in enumerate(figures.values()):
        if figure.fault:
            yield Finding(
                "miscopied", "error", f"{figure.fault} Compare the sentence with its source.", (place,)
            )


def _chance(figures: Figures) -> Range | None:
    """The p of a test on its own df."""
    ranges = {role: figure.range for role, figure in figures.items()}
    q, df = ranges.get("df_model"), ranges.get("df_residual")
    if any(each and each.low <= 0 for each in (q, df)):
        return None
    if df and "t_value" in ranges:
        return two_sided_p(ranges["t_value"].size, df)
    if df and "correlation" in ranges and ranges["correlation"].size.high < 1:
        return two_sided_p(
            image(lambda r, df: r * (df / (1 - r**2)) ** 0.5, ranges["correlation"].size, df), df
        )
    if q and df and "f_statistic" in ranges:
        return image(tails.f_upper, ranges["f_statistic"], q, df)
    return image(tails.chi_squared_upper, ranges["chi_squared"], q) if q and "chi_squared" in ranges else None


def _source(
    sentence: Sentence, figures: Figures, outputs: Outputs, nearby: Sequence[Output]
) -> tuple[_Source | None, bool]:
    """The one that its numbers identify, and whether so surely that one that differs is wrong."""
    if not any(role in figures for role in _LEADS):
        return None, False
    is_of_term = any(role in figures for role in ("estimate", "slope", "t_value"))
    found = None
    for pool in (nearby, outputs.all):
        if is_of_term:
            rows = outputs.rows if pool is outputs.all else [row for output in pool for row in output.rows]
            tried = _looked_up(figures, outputs) if pool is outputs.all else rows
            choices = [(_of_row(sentence, figures, row), _bits_to_name(sentence, row, rows)) for row in tried]
        else:
            models = [numbers for output in pool for numbers in _of_model(figures, output)]
            choices = [(numbers, bits_to_choose(len(models))) for numbers in models]
        sources = (_compared(sentence, figures, numbers, choice) for numbers, choice in choices)
        identified = (each for each in sources if each.bits >= (_CONVICTS if each.differing else _TRACED))
        best = min(identified, key=lambda each: (len(each.differing), -each.bits), default=None)
        if best and not best.differing:
            return best, True
        found = found or best
    return found, found is not None and len(found.agreeing) > 1


def _looked_up(figures: Figures, outputs: Outputs) -> list[Row]:
    wanted = [(each.name, each.range) for each in figures.values() if each.name in ("estimate", "t_value")]
    wanted += [(name, Range(-each.high, -each.low)) for name, each in wanted if name == "t_value"]
    return list({id(row): row for name, each in wanted for row in outputs.having(name, each)}.values())[:200]


def _bits_to_name(sentence: Sentence, row: Row, rows: Sequence[Row]) -> float:
    is_named = bool(sentence.term) and name_key(row.term) == name_key(sentence.term)
    return bits_to_choose(len({each.output for each in rows}) if is_named and len(rows) < 500 else len(rows))


def _of_row(sentence: Sentence, figures: Figures, row: Row) -> dict[str, Known | None]:
    """People often leave out the sign of t."""
    numbers = {role: row.number(figure.name, sentence.level) for role, figure in figures.items()}
    if "t_value" in figures and figures["t_value"].value > 0:
        numbers["t_value"] = row.number("absolute_t")
    df = row.output.df_of_tests
    if "df_residual" in figures and df.low == df.high:
        numbers["df_residual"] = Known(df, row.figures["estimate"], row.output)
    return numbers


def _of_model(figures: Figures, output: Output) -> Iterator[dict[str, Known | None]]:
    """As a whole, and for each of its tests of a term."""
    others = {
        "r_squared": ("within_r_squared",),
        "explained": ("r_squared", "adj_r_squared", "within_r_squared"),
        "f_statistic": ("classical_f",),
        "df_residual": ("df_inference",),
    }

    def number_for(role: str) -> Known | None:
        numbers = [
            output.number(name) for name in (role.replace("p_value", "f_p_value"), *others.get(role, ()))
        ]
        return next(
            (known for known in numbers if known and known.range.meets(figures[role].range)), numbers[0]
        )

    yield {role: number_for(role) for role in figures}
    for test in output.tests if "f_statistic" in figures else ():
        names = {"f_statistic": "term_f", "df_model": "term_df", "p_value": "term_p"}
        own = {
            role: output.known(test[name]) for role, name in names.items() if role in figures and name in test
        }

        yield own | ({"df_residual": number_for("df_residual")} if "df_residual" in figures else {})


def _compared(
    sentence: Sentence, figures: Figures, found: Mapping[str, Known | None], choice: float
) -> _Source:
    numbers = {role: known for role, known in found.items() if known}
    if sentence.one_sided and (p := numbers.get("p_value")) and not p.range.meets(figures["p_value"].range):
        numbers["p_value"] = p.times(0.5)
    agreeing = [role for role, known in numbers.items() if known.range.meets(figures[role].range)]
    telling = (role for role in agreeing if role in (*_LEADS, "std_error"))
    bits = sum(bits_of(figures[role].name, figures[role].range, numbers[role].range) for role in telling)
    return _Source(numbers, agreeing, bits + 2 * ("df_residual" in agreeing and bits > 0) - choice)


def _untraced(role: str, figure: Figure, outputs: Outputs, nearby: Sequence[Output]) -> str:
    nearest = _nearest(figure, nearby) or _nearest(figure, outputs.all[:_MOST_SEARCHED])
    opening = f"The {label_of(figure.name)} of {figure.stated.text}{'%' * (role == 'explained')} is untraced"
    if nearest is None or role not in (*_LEADS, "std_error"):
        return f"{opening}: no output that was read gives it."
    if nearest.range.meets(figure.range):
        return f"{opening}: it has too few digits to tell its source, which may be {nearest.citation}."
    return f"{opening}. The nearest is {number(nearest.value)}, at {nearest.citation}."


def _nearest(figure: Figure, outputs: Sequence[Output]) -> Known | None:
    if figure.name in ("estimate", "t_value", "std_error"):
        numbers = [row.number(figure.name) for output in outputs for row in output.rows[:_MOST_ROWS]]
    else:
        numbers = [output.number(figure.name) for output in outputs]
    known = (each for each in numbers if each and math.isfinite(each.value))
    return min(known, key=lambda each: abs(each.value - figure.value), default=None)
