"""R's ``print(fit)``, and the steps by which a model was selected."""

from dataclasses import dataclass

import pandas as pd

from lmcheck.core.design import Design
from lmcheck.manual import Statistics
from lmcheck.manual.selection import SelectedTerms
from lmcheck.rtext.layout import matrix_lines, vector_lines
from lmcheck.rtext.notebook import TextTable
from lmcheck.rtext.numbers import Cell, format_numbers
from lmcheck.rtext.printout import TablePrintout

AFTER_SELECTION = (
    "The terms were selected on these same data, so p-values after selection are too\n"
    "small, and intervals too narrow. Test the model on new data."
)


def fit_lines(design: Design, statistics: Statistics) -> list[str]:
    values = zip(statistics.estimate.tolist(), statistics.aliased.tolist(), strict=True)
    cells: list[Cell] = [None if aliased else value for value, aliased in values]
    table = vector_lines(design.names, format_numbers(cells, 4), gap=2) if cells else []
    return ["", "Call:", design.call, "", "Coefficients:" if cells else "No coefficients", *table, ""]


@dataclass(frozen=True, eq=False, repr=False)
class Steps(TablePrintout):
    """As in R's ``step(fit)$anova``."""

    selection: SelectedTerms
    digits: int = 5

    def to_frame(self) -> pd.DataFrame:
        moves = self.selection.moves
        names = [f"{move.sign} {move.term}" if move.sign else "<start>" for move in moves]
        return pd.DataFrame([move[2:] for move in moves], names, ["Df", "RSS", self.selection.criterion])

    def lines(self) -> list[str]:
        table = self.text_table()
        return [f"{table.title}:", *matrix_lines(table.labels[0][1], table.numbers), "", *table.notes]

    def text_table(self) -> TextTable:
        frame = self.to_frame()
        columns = [(name, format_numbers(values.tolist(), self.digits)) for name, values in frame.items()]
        title = f"Stepwise selection by {self.selection.criterion}"
        return TextTable(title, [], [("", list(frame.index))], columns, [AFTER_SELECTION])
