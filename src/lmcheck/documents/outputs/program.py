"""How one program words, defines and rounds what it prints of a model."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from lmcheck.claims.term_names import in_common_form
from lmcheck.core.design import FIXEST, USUAL, Adjustment
from lmcheck.documents.layout.facts import Phrase
from lmcheck.documents.layout.tables import Table
from lmcheck.documents.outputs.definitions import Meaning
from lmcheck.documents.outputs.legend import Legend
from lmcheck.documents.outputs.rounding import Rounding
from lmcheck.documents.outputs.row_names import NamedRows, named_rows

NOTHING = re.compile(r"(?!)")


class Program(NamedTuple):
    phrases: Sequence[Phrase] = ()
    notes: re.Pattern[str] = NOTHING  # finds its lines of words, such as a legend, that belong to an output
    wraps_notes: bool = False  # whether those may run on to the next line
    closing: re.Pattern[str] = NOTHING  # finds the last line of an output
    rows: Callable[[Table], NamedRows] = named_rows  # names each row of a table of coefficients
    respell: Callable[[str], str] = in_common_form
    # Where a role means more than its heading says. None if lmcheck cannot tell what.
    meanings: Mapping[str, Meaning | None] = {}
    rounding: type[Rounding] = Rounding
    legend: Legend = ()  # where it prints stars without one
    robust: tuple[str, ...] = ("HC1", "HC0", "HC2", "HC3")  # what "robust" may mean
    adjustments: tuple[Adjustment, ...] = (USUAL, FIXEST)
    r_names: bool = False
    source: str = "the printout"  # as in "the numbers from ..."
    recognised: bool = True  # False if all that is known of it is what its headings usually mean
