"""The claims in a table of coefficients: one for each column."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from lmcheck.claims.claim import Claim
from lmcheck.claims.term_names import is_intercept
from lmcheck.documents.layout.headings import level_of
from lmcheck.documents.outputs import definitions
from lmcheck.documents.outputs.definitions import Meaning
from lmcheck.documents.outputs.numbers import Number, claim_of
from lmcheck.documents.outputs.output import Output, Pairs, Printed
from lmcheck.documents.outputs.program import Program
from lmcheck.manual import CATALOGUE

LIMITS = ("conf_low", "conf_high")
BRACKETED = "bracketed"  # the role of a number in brackets where nothing says what it is
_IN_BRACKETS = ("std_error", "t_value", "p_value")  # from the likeliest


class Coefficients:
    def __init__(self, output: Output, program: Program, *, absorbed: bool) -> None:
        self.meanings = program.meanings
        self.names = output.terms
        # Beside absorbed effects, a constant is their mean and no column of the model.
        self.constant = next(
            (k for k, name in enumerate(self.names) if absorbed and is_intercept(name)), None
        )
        kept = [row for row in range(len(self.names)) if row != self.constant]
        self.places: dict[int | None, int] = {row: place for place, row in enumerate(kept)}
        self.terms = [self.names[row] for row in kept]
        self.level = next((level_of(each.heading) for each in output.numbers if each.role in LIMITS), None)

    def claims(self, pairs: Pairs, unknown: list[Printed]) -> Iterator[Claim]:
        """What has no meaning is added to ``unknown``."""
        for role, column in _columns(pairs):
            meaning = self._meaning(role, column[0][0].heading)
            if meaning is None or CATALOGUE[meaning.statistic].per != "term":
                unknown += [printed for printed, _ in column]
                continue
            statistic, definition, name, _ = meaning
            if own := {self.places[each.row]: number for each, number in column if each.row in self.places}:
                rows = None if list(own) == list(range(len(self.terms))) else list(own)
                yield claim_of(statistic, list(own.values()), rows=rows, name=name, definition=definition)
            for printed, number in column:
                if printed.row == self.constant is not None:
                    definition = definitions.of_constant(statistic, self.level or 0.95)
                    labels = [self.names[self.constant]]
                    yield claim_of(statistic, [number], labels=labels, name=role, definition=definition)

    def _meaning(self, role: str | None, heading: str) -> Meaning | None:
        if role == "stars":
            return Meaning("p_value", name=role)
        if role in LIMITS and (level := level_of(heading)) and level != self.level:
            return Meaning(role, definitions.limit(level, role), f"other_{role}")
        return self.meanings[role] if role and role in self.meanings else definitions.meaning_of(role)


def _columns(pairs: Pairs) -> Iterator[tuple[str | None, Pairs]]:
    """Each with its role, which its numbers settle where its heading does not."""
    columns: dict[tuple[str | None, str, int], list[tuple[Printed, Number]]] = defaultdict(list)
    seen: Counter[tuple[str | None, str, int | None]] = Counter()
    for printed, number in pairs:
        seen[place := (printed.role, printed.heading, printed.row)] += 1
        columns[printed.role, printed.heading, seen[place]].append((printed, number))
    taken = {role for role, _, _ in columns}
    for (role, _, _), column in columns.items():
        values = {number.value for _, number in column}
        if role == BRACKETED:
            possible = _IN_BRACKETS[1:] if any(value < 0 for value in values) else _IN_BRACKETS
            role = next((each for each in possible if each not in taken), None)
            taken.add(role)
        elif role == "df":
            role = "parameter_df" if values <= {0, 1} else "row_df"
        yield role, column
