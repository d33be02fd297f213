"""Models side by side, in each format."""

import os
from collections.abc import Hashable, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from lmcheck.core.text import printable
from lmcheck.errors import require
from lmcheck.explanations.variables import Names
from lmcheck.reconciler import Audit
from lmcheck.reports import table_rows
from lmcheck.reports.files import destination, write_atomically
from lmcheck.reports.formats import html, latex
from lmcheck.reports.table_rows import TabledModel, TableOptions
from lmcheck.reports.table_terms import called, coding_notes, term_rows
from lmcheck.writing import markdown, terminal
from lmcheck.writing.blocks import JournalTable

SUFFIXES = (".tex", ".docx", ".html", ".md", ".txt")


class ModelTable:
    """What ``lmcheck.table`` returns. It prints as text, and a notebook shows it as a table."""

    def __init__(
        self, models: Sequence[TabledModel], options: TableOptions, fingerprints: tuple[Hashable, ...] = ()
    ) -> None:
        self.fingerprints = fingerprints  # of its fits
        names, designs = Names(options.labels), {model.name: model.fit.design for model in models}
        terms = term_rows(designs, names, options.keep)
        panels = [
            table_rows.estimate_rows(models, terms, options),
            [
                *table_rows.specification_rows(models, terms, names),
                *table_rows.inference_rows(models, options),
            ],
            list(table_rows.measure_rows(models, options)),
        ]
        self._rows = [row for panel in panels for row in panel]
        self.audits: dict[str, Audit] = {model.name: model.audit for model in models}
        self.block = JournalTable(
            ("Dependent variable", *(called(design.response_name, names) for design in designs.values())),
            ("", *map(printable, designs)),
            tuple(tuple((row.label, *row.cells) for row in panel) for panel in panels if panel),
            tuple(map(printable, [*table_rows.notes(models, options), *coding_notes(designs, terms, names)])),
        )

    @property
    def ok(self) -> bool:
        """Whether each model's audit passed. They are in ``audits``, by column."""
        return all(self.audits.values())

    def __str__(self) -> str:
        return terminal.journal_table(self.block)

    __repr__ = __str__

    def to_latex(self) -> str:
        r"""A ``tabular`` for ``\input``, which needs only the package booktabs."""
        return latex.journal_table(self.block)

    def to_html(self) -> str:
        """A fragment with its own styles, and no scripts."""
        return html.journal_table(self.block)

    def _repr_html_(self) -> str:
        return self.to_html()

    def to_markdown(self) -> str:
        """A table in GitHub's Markdown, and its notes."""
        return markdown.journal_table(self.block) + "\n"

    def to_frame(self) -> pd.DataFrame:
        """The same cells unrounded: a column for each model, and a row for each label and statistic."""
        index, label = [], ""
        values: list[Sequence[Any]] = []
        for row in self._rows:
            label = row.label or label
            index += [(label, statistic) for statistic in row.values]
            values += row.values.values()
        rows = pd.MultiIndex.from_tuples(index, names=["term", "statistic"])
        return pd.DataFrame(values, rows, list(self.audits), dtype=object)

    def save(self, path: str | os.PathLike[str]) -> Path:
        """Write it as .tex, .docx, .html, .md or .txt. A failure leaves any earlier file whole."""
        file = destination(path, SUFFIXES)
        write_atomically(file, self._content(file.suffix.lower()))
        return file

    def _content(self, suffix: str) -> bytes:
        if suffix == ".docx":
            require("docx", extra="report", purpose="A Word table")
            from lmcheck.reports.formats import word

            return word.journal_document(self.block)
        if suffix in (".html", ".htm"):
            return html.journal_page(self.block).encode()
        if suffix == ".tex":
            return self.to_latex().encode()
        return (self.to_markdown() if suffix == ".md" else f"{self}\n").encode()
