"""Several models side by side, and the F tests of those that are nested."""

from collections.abc import Sequence
from functools import partial

from lmcheck.core.text import printable
from lmcheck.manual.nesting import nested_tests, same_response
from lmcheck.reports.reported import ReportedModel
from lmcheck.reports.results import Result, result_blocks
from lmcheck.reports.table import ModelTable
from lmcheck.reports.table_rows import USUAL_MEASURES, TabledModel, TableOptions
from lmcheck.writing.blocks import Aside, Block, Definitions, table
from lmcheck.writing.numerals import p_value, tabulated
from lmcheck.writing.prose import Prose, name

_number = partial(tabulated, zeros=True)
_MEASURES = (*USUAL_MEASURES, "sigma", "aic", "bic")


def comparison_blocks(subjects: Sequence[ReportedModel], own: Sequence[ModelTable | Result]) -> list[Block]:
    """The caller's ``own`` tables and tests take the place of the usual ones."""
    key = Definitions(
        tuple((Prose(printable(subject.name)), Prose(name(subject.formula))) for subject in subjects)
    )
    tables = [each for each in own if isinstance(each, ModelTable)]
    tests = [each for each in own if not isinstance(each, ModelTable)]
    blocks: list[Block] = [key, *(each.block for each in tables or [_usual_table(subjects)])]
    if not all(same_response(subjects[0].design, subject.design) for subject in subjects):
        note = "The models differ in rows, response or weights, so their R², AIC and BIC are not comparable."
        blocks.append(Aside(Prose(note)))
    return [*blocks, *(result_blocks(tests) or _test_blocks(subjects))]


def _usual_table(subjects: Sequence[ReportedModel]) -> ModelTable:
    models = [TabledModel(subject.name, subject.fit, subject.audit) for subject in subjects]
    return ModelTable(models, TableOptions(subjects[0].labels, measures=_MEASURES))


def _test_blocks(subjects: Sequence[ReportedModel]) -> list[Block]:
    rule = "An F test needs the same rows, response and weights, and one model to contain the other."
    if not (tests := nested_tests(subjects)):
        return [Prose(f"No model is nested in another, so there is no F test. {rule}")]
    header = ("Smaller model", "Larger model", "Fall in RSS", "df", "Residual df", "F", "p")
    rows = [
        (
            printable(smaller.name),
            printable(larger.name),
            _number(test.sum_of_squares, 5),
            f"{test.df:,}",
            f"{largest.statistics.df_residual:,}",
            _number(test.f_statistic, 5),
            p_value(test.p_value),
        )
        for smaller, larger, largest, test in tests
    ]
    lead = "Nested F tests: does the larger model fit better than chance alone would make it?"
    note = "As in R, each test uses the residual variance of the largest model that contains both."
    if any(subject.statistics.covariance.robust for subject in subjects):
        note += " The tests are classical: they do not use the robust standard errors."
    if len({subject for test in tests for subject in (test.smaller, test.larger)}) < len(subjects):
        note += f" Not every model could be tested. {rule}"
    return [table(lead, header, rows, "llrrrrr"), Aside(Prose(note))]
