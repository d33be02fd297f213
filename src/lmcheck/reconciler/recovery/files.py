"""A data file as it stands, read for one model: only that model's columns are interpreted."""

import re
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from lmcheck.claims.claim import Specification
from lmcheck.claims.claimed import Claimed
from lmcheck.core.warning_filters import quietly
from lmcheck.datafiles.model_frames import mentioned, model_frame
from lmcheck.datafiles.options import ReadOptions
from lmcheck.datafiles.parquet import read_partitions
from lmcheck.datafiles.reading import to_frame
from lmcheck.datafiles.table import Table
from lmcheck.design.deparse import label
from lmcheck.design.syntax import Name
from lmcheck.documents.steps.replay import Source
from lmcheck.errors import InputError
from lmcheck.reconciler.recovery.recoding import as_read_csv_names

MOST_GROUPINGS = 40  # columns, as many as recovery tries
_WORKSPACES = (".rdata", ".rda")
_WORD = re.compile(r"[^\W\d]\w*")


@dataclass(frozen=True, eq=False)
class Needs:
    """What a model says of the columns that it needs."""

    claimed: Claimed
    told: Specification  # with what the caller says in the place of the document's word
    response: str | None  # the caller's, since a table's own word for it may be no column's
    clusters: Sequence[str]  # the caller's

    @property
    def variables(self) -> list[str]:
        """What a table with no formula names."""
        told = self.told
        return [*filter(None, [told.response, self.response]), *self.claimed.terms, *told.predictors]

    @property
    def expressions(self) -> list[str]:
        told = self.told
        model = [told.formula] if told.formula else self.variables
        return [text for text in (*model, told.weights, told.subset, told.offset, *self.clusters) if text]

    @property
    def lacks_response(self) -> bool:
        """If so, any column of numbers may be it."""
        return not (self.told.formula or self.told.response or self.response)

    def groups(self, columns: Sequence[str]) -> list[str]:
        by = [name for covariance in self.claimed.conventions.covariances for name in covariance.by]
        return [*self.clusters, *spoken_of([*by, *self.told.absorbed], columns)]

    @property
    def has_unnamed_clusters(self) -> bool:
        covariances = self.claimed.conventions.covariances
        return any(each.kind == "cluster" for each in covariances) and not any(
            each.by for each in covariances
        )


@dataclass(frozen=True, eq=False)
class DataFile:
    """A bad cell in a column that the model does not use does it no harm."""

    source: Source

    def names(self, needs: Needs) -> Sequence[str]:
        return self._open(needs).names

    def labels(self, needs: Needs) -> Mapping[str, str]:
        return self._open(needs).variable_labels

    def load(self, needs: Needs) -> Any:
        told, terms, table, options = needs.told, needs.claimed.terms, self._open(needs), self.source.options
        rows = {"weights": told.weights, "subset": told.subset, "offset": told.offset}
        renamed = as_read_csv_names(table.names, " ".join([*needs.expressions, *terms]))
        table = replace(table, names=[renamed.get(name, name) for name in table.names])
        formula = told.formula or _formula_over(spoken_of(needs.variables, table.names))
        # Stata and SPSS regress on a labelled column's codes, unless they are told that it is a factor.
        coded = _numbers(set(needs.variables) - set(told.predictors), told).intersection(table.names)
        options = replace(options, codes_for=[*options.codes_for, *coded])
        formulas, groups = [formula] if formula else [], needs.groups(table.names)
        frame = model_frame(table, options, formulas, rows, clusters=groups, coefficients=terms)
        if needs.lacks_response and formulas:
            frame = _filled(frame, table, options)
        if needs.has_unnamed_clusters:
            frame = _with_groupings(frame, table)
        if table.row_names is not None and "X" in mentioned([formula, *terms]) - set(table.names):
            frame.insert(0, "X", table.row_names)  # what read.csv makes of the row names that write.csv saved
        return frame

    def filled(self, frame: pd.DataFrame, needs: Needs) -> pd.DataFrame:
        """What ``load`` gave, with the columns that the model does not name."""
        return _filled(frame, self._open(needs), self.source.options)

    def _open(self, needs: Needs) -> Table:
        """In R's workspaces, each Call names its frame."""
        expected = mentioned(needs.expressions)
        if self.source.content.suffix.lower() in _WORKSPACES and needs.told.data:
            with suppress(InputError):  # the frame had another name when the model was fitted
                return self.source.table(expected, table=needs.told.data)
        return self.source.table(expected)


class DataFolder(DataFile):
    """Parquet files of any size, whose values are taken as they are stored."""

    def names(self, needs: Needs) -> Sequence[str]:
        return list(self.load(needs).columns)

    def labels(self, needs: Needs) -> Mapping[str, str]:
        return {}

    def load(self, needs: Needs) -> Any:
        if given := [name for name, value in vars(self.source.options).items() if value]:
            raise InputError(f"--{given[0].replace('_', '-')} does not apply to a Parquet folder.")
        return read_partitions(self.source.content, mentioned(needs.expressions))


def _filled(frame: pd.DataFrame, table: Table, options: ReadOptions) -> pd.DataFrame:
    columns = {}
    for name in table.names[:MOST_GROUPINGS]:
        if name in frame and frame[name].isna().to_numpy().all():
            with suppress(InputError), quietly():
                columns[name] = to_frame(table, options, [name])[name].array
    return frame.assign(**{name: each for name, each in columns.items() if len(each) == len(frame)})


def _with_groupings(frame: pd.DataFrame, table: Table) -> pd.DataFrame:
    """Clusters that are not named may be any column. As groups, those need not be interpreted."""
    unread = [k for k, name in enumerate(table.names[:MOST_GROUPINGS]) if frame[name].isna().all()]
    loaded = zip(unread, table.load(unread, []), strict=True)
    columns = {table.names[k]: column.array for k, column in loaded}
    is_whole = all(len(column) == len(frame) for column in columns.values())  # unless no column was wanted
    return frame.assign(**columns) if is_whole else frame


def spoken_of(texts: Collection[str], columns: Sequence[str]) -> list[str]:
    """The columns that stand in these names, alone or before a level, in whatever letter case."""
    known = {column.casefold() for column in columns}
    text = " ".join(texts).casefold()
    unknown = tuple(word for word in _WORD.findall(text) if word not in known)
    return [
        column
        for column in dict.fromkeys(columns)
        if (name := column.casefold())
        and name in text
        and (
            re.search(rf"(?<!\w){re.escape(name)}(?!\w)", text)
            or any(word.startswith(name) for word in unknown)
            or (not name.isidentifier() and name[0].isalpha())
        )
    ]


def _formula_over(columns: Sequence[str]) -> str:
    names = [label(Name(column)) for column in columns]
    return f"{names[0]} ~ {' + '.join(['1', *names[1:]])}" if names else ""


def _numbers(names: Collection[str], told: Specification) -> set[str]:
    """The names that a model takes as numbers: its response, bare terms, and those in ``x == 1``."""
    parts = (part.removeprefix("c.") for name in names for part in re.split(r"[:#*]", name))
    compared = [text for text in (told.weights, told.subset) if text and not re.search("[\"']", text)]
    return {*parts, *mentioned([(told.formula or "").partition("~")[0], *compared])} - told.factors
