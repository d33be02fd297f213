"""Hold each cell of a traced column to its output, and where that was refitted, to the data."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, NamedTuple

from lmcheck.claims.claim import Unread
from lmcheck.claims.claimed import Claimed
from lmcheck.claims.term_names import is_intercept
from lmcheck.core.findings import Check, Finding, note
from lmcheck.core.text import capitalised, listing, quoted
from lmcheck.documents.outputs.numbers import Written, half
from lmcheck.reconciler.audit import Audit
from lmcheck.reconciler.ranges import Figure, Range, exactly
from lmcheck.reconciler.reconciling import audit_of, best_case
from lmcheck.reconciler.tracing.chance import CONVICTS, bits_of
from lmcheck.reconciler.tracing.columns import Column, Trace, overall_counterpart
from lmcheck.reconciler.tracing.outputs import Known, Output, Outputs
from lmcheck.reconciler.tracing.slips import Slip, check_of, error_of, other_statistics, slip_of

if TYPE_CHECKING:
    from lmcheck.claims.refit import Refit
    from lmcheck.reconciler.recovery import Given

# Numbers of a whole model that mean one thing wherever they are called so. Any other may only agree.
_UNAMBIGUOUS = ("n", "r_squared", "adj_r_squared", "within_r_squared", "sigma")
_MOST_SHARE = 0.2  # of a column's numbers that may differ for no known reason, in a copy of one output
_LEAST_BITS = 7.0  # for a number of unknown meaning to be one of an output's


class Cell(NamedTuple):
    figure: Figure
    known: Known | None
    place: int | None = None  # its row

    @property
    def differs(self) -> bool:
        return self.known is not None and not self.known.range.meets(self.figure.range)

    @property
    def is_error(self) -> bool:
        """Whether it rests on the standard error."""
        return self.place is not None and self.figure.name != "estimate"

    @property
    def is_f_test(self) -> bool:
        return self.figure.name.removeprefix("model_") in ("f_statistic", "f_p_value", "f_stars")


@dataclass
class Traced:
    """A column beside its sources, and beside the other columns of its table."""

    column: Column
    traces: Sequence[Trace]
    outputs: Outputs
    neighbours: Sequence["Traced"] = ()
    pasted: dict[int, Trace] = field(default_factory=dict)  # by row, another output that has its numbers

    @property
    def chief(self) -> Output:
        return self.traces[0].output

    @property
    def unsourced(self) -> list[int]:
        """The rows that no output gives."""
        return [place for place in self.column.rows if all(place not in each.pairs for each in self.traces)]

    def cells(self) -> Iterator[Cell]:
        pairs = {place: pair for each in self.traces for place, pair in each.pairs.items()}
        places = {id(figure): place for place, row in self.column.rows.items() for figure in row.values()}
        for figure in self.column.figures:
            if (place := places.get(id(figure))) is not None:
                pair = pairs.get(place)
                yield Cell(figure, pair and self.column.counterpart(figure, pair.source, pair.scale), place)
            else:
                yield Cell(figure, self._overall(figure))

    def _overall(self, figure: Figure) -> Known | None:
        numbers = [known for each in self.traces if (known := overall_counterpart(figure, each.output))]
        if figure.term is not None:  # such as the levels of an absorbed factor
            return _among(figure.range, self.chief, least=0)
        if figure.name in ("sigma", "rmse"):  # these are in the response's units
            numbers += [
                known.times(pair.scale) for known in numbers for pair in self.traces[0].pairs.values()
            ]
        if agreeing := next((known for known in numbers if known.range.meets(figure.range)), None):
            return agreeing
        is_printed = self.chief.claimed.kind == "output"
        has_df = any(each.name == "df_model" for each in self.column.overall)  # so that its F is the model's
        is_certain = figure.name in _UNAMBIGUOUS or (is_printed and has_df)
        is_sole = len(self.traces) == 1 and sum(each.name == figure.name for each in self.column.overall) == 1
        return numbers[0] if numbers and is_certain and is_sole else None

    def slip(self, cell: Cell) -> Slip:
        assert cell.known is not None
        if cell.place in self.pasted:
            return Slip(f"the row is that of {self.pasted[cell.place].output}", True)
        return slip_of(cell.figure, cell.known, self._others(cell))

    def _others(self, cell: Cell) -> Iterator[tuple[Known, str]]:
        name, pairs = cell.figure.name, self.traces[0].pairs
        if cell.place is None:
            names = ("r_squared", "adj_r_squared", "df_residual")
            yield from other_statistics([(each, self.chief.number(each)) for each in names])
        elif cell.place in pairs:
            own = pairs[cell.place].source
            yield from other_statistics([(each, own.number(each)) for each in ("t_value", "std_error")])
            for pair in pairs.values():
                if known := self.column.counterpart(cell.figure, pair.source, pair.scale):
                    yield known, f"it is that of `{pair.source.term}`, as when rows are exchanged"
        label = None if cell.place is None else self.column.claimed.terms[cell.place]
        for neighbour in self.neighbours:
            for other in neighbour.cells():
                own_label = None if other.place is None else neighbour.column.claimed.terms[other.place]
                if other.known and (other.figure.name, own_label) == (name, label):
                    owner = neighbour.column.claimed.source
                    yield other.known, f"it belongs to {owner}, as when columns are exchanged"


def _among(wanted: Range, output: Output, least: float) -> Known | None:
    """Whichever of an output's own numbers agrees, if chance would hardly give one."""
    figures = output.figures if bits_of("", wanted) >= least else ()
    return next((output.known(each) for each in figures if each.range.meets(wanted)), None)


def held(
    traced: Traced, against: "Refit | Given | None", rtol: float | None, *, is_copy: bool
) -> Audit | None:
    """None if too much differs for it to be a copy of its output.

    ``is_copy`` is whether the study must hold its source, so that a number with none leaves it incomplete.
    """
    claimed, cells = traced.column.claimed, list(traced.cells())
    cells = _without_misread_brackets(_without_doubtful_stars(cells, claimed))
    if against is not None and traced.chief.recomputed:
        cells = _with_refit(cells, traced, against, rtol)
    cells, other_errors = _without_other_errors(cells, traced)
    slips = {k: other_errors.get(k) or traced.slip(cell) for k, cell in enumerate(cells) if cell.differs}
    if slips and not _convicts(traced, cells, slips):
        if any(not cells[k].figure.name.endswith("stars") and cells[k].place is not None for k in slips):
            return None
        cells = [cell._replace(known=None) if k in slips else cell for k, cell in enumerate(cells)]
        slips = {}
    if 2 * len(traced.unsourced) > len(traced.column.rows) and traced.traces[0].bits < CONVICTS:
        return None
    checks = [check_of(cell.figure, cell.known) for cell in cells]
    findings = [*_errors(cells, slips), *_notes(traced)]
    unchecked = [k for k, cell in enumerate(cells) if cell.known is None]
    lacking = [k for k in unchecked if cells[k].place is not None and cells[k].figure.name != "stars"]
    if unchecked:
        findings.append(note(_why_unchecked(traced, [cells[k] for k in lacking]), unchecked))
    unread, found = _of_unknown_meaning(claimed.unread, traced.chief)
    audit = audit_of(
        replace(claimed, unread=unread), [*checks, *found], findings, rtol or 0.0, recomputed=False
    )
    return replace(
        audit,
        recomputed=all(each.output.recomputed for each in traced.traces),
        complete=audit.complete and not (is_copy and lacking),
    )


def _without_doubtful_stars(cells: Sequence[Cell], claimed: Claimed) -> list[Cell]:
    """Those with no legend, or that mostly follow another rule. A constant often goes without its own."""
    stars = [cell for cell in cells if cell.figure.name == "stars" and cell.known]
    wrong = sum(cell.differs for cell in stars)
    is_doubtful = "stars" in claimed.conventions.assumed or (wrong > 1 and 2 * wrong > len(stars))

    def is_excused(cell: Cell) -> bool:
        is_bare = cell.figure.stated.text == "no star" and is_intercept(cell.figure.term or "")
        return cell.figure.name.endswith("stars") and cell.differs and (is_doubtful or is_bare)

    return [cell._replace(known=None) if is_excused(cell) else cell for cell in cells]


def _without_misread_brackets(cells: list[Cell]) -> list[Cell]:
    """Beside errors that agree, a second bracket that agrees in no row holds something else."""
    agreeing = {cell.figure.name for cell in cells if cell.known and not cell.differs} | {"stars"}
    if "std_error" not in agreeing:
        return cells
    return [
        cell._replace(known=None) if cell.is_error and cell.figure.name not in agreeing else cell
        for cell in cells
    ]


def _with_refit(
    cells: list[Cell], traced: Traced, against: "Refit | Given", rtol: float | None
) -> list[Cell]:
    """What the log does not print, such as robust errors, may yet be recomputed for its model."""
    pairs, source, claimed = traced.traces[0].pairs, traced.chief.claimed, traced.column.claimed
    if all(cell.known and not (cell.differs and cell.is_error) for cell in cells):
        return cells
    places = {own: pair.source.place for own, pair in pairs.items() if pair.scale == 1}
    claims = [claim for claim in source.claims if claim.statistic == "estimate" and claim.per_term]
    for claim in claimed.claims:
        if (rows := claimed.rows_of(claim)) is not None:
            claim = claim.only(rows, [row for row in rows if places.get(row) is None])
            claim = claim._replace(rows=[places[row] or 0 for row in claim.rows or ()])
        claims += [claim] if claim.values and claim.statistic != "estimate" else []
    offered = [
        each for reading in (source, claimed, *claimed.otherwise) for each in reading.conventions.covariances
    ]
    covariances, levels = tuple({id(each): each for each in offered}.values()), claimed.conventions.levels
    first, *rest = (
        replace(
            each,
            claims=claims,
            otherwise=(),
            conventions=each.conventions._replace(covariances=covariances, levels=levels),
        )
        for each in (source, *source.otherwise)
        if each.terms == source.terms
    )
    case = best_case(replace(first, otherwise=rest), against, rtol)
    if case is None or case.wrong_among(["estimate"]):
        return cells
    checks = {id(check.stated): check for check in case.checks if check.status != "unchecked"}
    has_errors = not case.wrong_among(["std_error", "t_value", "absolute_t", "p_value"])
    anchor = next(iter(pairs.values())).source.figures["estimate"]

    def refitted(cell: Cell) -> Cell:
        check = checks.get(id(cell.figure.stated.text))
        if check is None or (cell.known and not cell.differs) or (cell.is_error and not has_errors):
            return cell
        if check.status == "agrees":
            ends = (*cell.figure.range, check.recomputed)
            value = sorted(ends)[1] if math.isfinite(check.recomputed) else cell.figure.range.low
            return cell._replace(known=Known(exactly(value), anchor, traced.chief))
        is_certain = cell.known is None and cell.figure.name in _UNAMBIGUOUS and len(traced.traces) == 1
        return (
            cell._replace(known=Known(exactly(check.recomputed), anchor, traced.chief))
            if is_certain
            else cell
        )

    return list(map(refitted, cells))


def _without_other_errors(cells: list[Cell], traced: Traced) -> tuple[list[Cell], dict[int, Slip]]:
    """Where most errors differ, they are another run's, or else of a kind that the log does not print."""
    errors = [
        k for k, cell in enumerate(cells) if cell.is_error and cell.known and cell.figure.name != "stars"
    ]
    wrong = [k for k in errors if cells[k].differs and not traced.slip(cells[k]).is_telling]
    if 2 * len(wrong) <= len(errors) and not _are_slightly_off([cells[k] for k in wrong]):
        return cells, {}
    if run := _run_with([cells[k].figure for k in wrong], traced):
        return cells, dict.fromkeys(
            wrong, Slip(f"the errors are those of another run, {run}", True, "other-errors")
        )
    return [
        cell._replace(known=None) if cell.is_error or (cell.is_f_test and cell.differs) else cell
        for cell in cells
    ], {}


def _are_slightly_off(cells: Sequence[Cell]) -> bool:
    """As robust errors are beside classical ones, some of which then agree by chance."""
    ratios = (abs(cell.figure.value / cell.known.value) for cell in cells if cell.known and cell.known.value)
    return len(cells) > 1 and all(0.5 < ratio < 2 for ratio in ratios)


def _run_with(errors: Sequence[Figure], traced: Traced) -> Output | None:
    """An output that has all these errors, beyond chance, beside other estimates."""
    name = errors[0].name
    bits = sum(bits_of(name, each.range) for each in errors)
    runs = set.intersection(
        *({row.output for row in traced.outputs.having(name, each.range)} for each in errors)
    )
    needed = CONVICTS + math.log2(len(traced.outputs.rows))
    found = (each for each in traced.outputs.all if each in runs and each.claimed.kind == "output")
    return next(found, None) if bits >= needed else None


def _convicts(traced: Traced, cells: Sequence[Cell], slips: Mapping[int, Slip]) -> bool:
    """Whether it is surely a copy of this output, and not of a like model that the study does not print."""
    numbers = [k for k, cell in enumerate(cells) if cell.known and not cell.figure.name.endswith("stars")]
    unexplained = [k for k in numbers if k in slips and not slips[k].is_telling]
    is_alike = len(unexplained) <= max(1, _MOST_SHARE * len(numbers)) and len(numbers) - len(unexplained) > 2
    is_read = all(each.legible for each in traced.column.claimed.unread)
    # Where most estimates differ, they may be on another scale, as odds ratios are.
    n_estimates = sum(cells[k].figure.name == "estimate" for k in unexplained)
    is_on_its_scale = 2 * n_estimates <= max(len(traced.column.rows), 2)
    is_identified = traced.traces[0].bits >= CONVICTS and is_on_its_scale and not traced.unsourced
    return is_identified and is_read and (is_alike or not unexplained)


def _errors(cells: Sequence[Cell], slips: Mapping[int, Slip]) -> Iterator[Finding]:
    """The stars of a row that is wrong already are no second fault."""
    wrong_rows = {cells[k].place for k in slips if cells[k].figure.name != "stars"}
    for k, slip in slips.items():
        figure, known, place = cells[k]
        assert known is not None
        if figure.name != "stars" or place not in wrong_rows:
            stars = (
                j for j in slips if cells[j].place == place is not None and cells[j].figure.name == "stars"
            )
            yield error_of(figure, known, slip, tuple(dict.fromkeys((k, *stars))))


def _notes(traced: Traced) -> Iterator[Finding]:
    column = capitalised(traced.column.claimed.source)
    sources = listing((str(each.output) for each in traced.traces), 3)
    if all(each.output.recomputed for each in traced.traces):
        yield note(f"{column} is traced to {sources}, which was recomputed from the data.")
    else:
        kind = f" That is {traced.chief.claimed.estimator}." if traced.chief.claimed.estimator else ""
        yield note(f"{column} is traced to {sources}, and was not recomputed.{kind}")
    pairs = {place: pair for each in traced.traces for place, pair in each.pairs.items()}
    for scale in sorted({pair.scale for pair in pairs.values()} - {1.0}):
        names = [traced.column.claimed.terms[place] for place, pair in pairs.items() if pair.scale == scale]
        which = "Its rows" if len(names) == len(pairs) else f"The numbers of {quoted(names)}"
        yield note(f"{which} are {scale:,g} times those of the output, throughout.")


def _why_unchecked(traced: Traced, lacking: Sequence[Cell]) -> str:
    if traced.unsourced:
        names = quoted(traced.column.claimed.terms[place] for place in traced.unsourced)
        return f"No output gives the numbers of {names}. The other rows are those of {traced.chief}."
    if lacking:
        return (
            f"Its estimates are those of {traced.chief}, but no output gives its errors, which may be of "
            "another kind. Add the output that does, or the data."
        )
    return "Some numbers are not in the output that it is traced to, and are unchecked."


def _of_unknown_meaning(unread: Sequence[Unread], output: Output) -> tuple[list[Unread], list[Check]]:
    """A row such as "Firms" is known by its number, if the output prints that."""
    left, checks = [], []
    for each in unread:
        written = Written.read((each.stated or "").replace(",", "")) if each.legible else None
        is_count = written is not None and written.place >= 0 and written.value > 9
        known = written and _among(
            Range(*written.within(0.0 if is_count else half(written.place))[1:]), output, _LEAST_BITS
        )
        if written and known:
            checks.append(
                Check(each.what, None, written.value, known.value, "agrees", each.stated, known.citation)
            )
        else:
            left.append(each)
    return left, checks
