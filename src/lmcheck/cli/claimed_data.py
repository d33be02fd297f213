"""The files that ``lmcheck verify`` reads as tables: data for each model claimed, and bare coefficients."""

import re
import unicodedata
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import click
import pandas as pd

from lmcheck.claims.claim import Specification
from lmcheck.claims.claimed import Claimed
from lmcheck.cli.inputs import mentioned, model_frame
from lmcheck.datafiles.options import ReadOptions
from lmcheck.datafiles.parquet import read_partitions
from lmcheck.datafiles.reading import open_table
from lmcheck.datafiles.table import Table
from lmcheck.design.deparse import label
from lmcheck.design.syntax import Name
from lmcheck.errors import InputError
from lmcheck.reconciler.recovery import Unloaded
from lmcheck.reconciler.recovery.recoding import as_read_csv_names

_HEADINGS = ("estimate", "Estimate", "coef", "Coef.", "Coefficient", "Coefficients")  # to find the table
_WORKSPACES = (".rdata", ".rda")
_MOST_GROUPINGS = 40  # columns, as many as recovery tries
_WORD = re.compile(r"[^\W\d]\w*")


def open_data(
    path: Path, reading: dict[str, Any], model: dict[str, Any], clusters: Sequence[str], in_memory: bool
) -> Any:
    options = ReadOptions(**reading)
    if in_memory or not path.is_dir():
        return DataFile(path, options, model, clusters)
    if given := [name for name, value in vars(options).items() if value]:
        raise click.UsageError(f"--{given[0].replace('_', '-')} does not apply to a Parquet folder.")
    return DataFolder(path, options, model, clusters)


@dataclass(eq=False)
class DataFile(Unloaded):
    """Each model has only its own columns interpreted, so that a bad cell in another does it no harm."""

    path: Path
    options: ReadOptions
    model: dict[str, Any]  # what the command line says of it, which takes the place of the document's word
    clusters: Sequence[str]
    _tables: dict[str | None, Table] = field(default_factory=dict, init=False)

    def names(self, claimed: Claimed) -> Sequence[str]:
        return self._open(claimed).names

    def labels(self, claimed: Claimed) -> Mapping[str, str]:
        return self._open(claimed).variable_labels

    def load(self, claimed: Claimed) -> Any:
        told, table = self._told(claimed), self._open(claimed)
        rows = {"weights": told.weights, "subset": told.subset, "offset": told.offset}
        renamed = as_read_csv_names(table.names, " ".join([*self._expressions(claimed), *claimed.terms]))
        table = replace(table, names=[renamed.get(name, name) for name in table.names])
        by = [name for covariance in claimed.conventions.covariances for name in covariance.by]
        groups = [*self.clusters, *_spoken_of([*by, *told.absorbed], table.names)]
        formula = told.formula or _formula_over(_spoken_of(self._variables(claimed), table.names))
        # Stata and SPSS regress on a labelled column's codes, unless they are told that it is a factor.
        coded = _numbers(set(self._variables(claimed)) - set(told.predictors), told).intersection(table.names)
        options = replace(self.options, codes_for=[*self.options.codes_for, *coded])
        formulas = [formula] if formula else []
        frame = model_frame(table, options, formulas, rows, clusters=groups, coefficients=claimed.terms)
        if not by and any(each.kind == "cluster" for each in claimed.conventions.covariances):
            frame = _with_groupings(frame, table)
        if table.row_names is not None and "X" in mentioned([formula, *claimed.terms]) - set(table.names):
            frame.insert(0, "X", table.row_names)  # what read.csv makes of the row names that write.csv saved
        return frame

    def _told(self, claimed: Claimed) -> Specification:
        told = claimed.specification
        given = {name: value for name, value in self.model.items() if value}
        return told._replace(**given)

    def _expressions(self, claimed: Claimed) -> list[str]:
        told = self._told(claimed)
        model = [told.formula] if told.formula else self._variables(claimed)
        return [text for text in (*model, told.weights, told.subset, told.offset, *self.clusters) if text]

    def _variables(self, claimed: Claimed) -> list[str]:
        """What a table with no formula names. Its own word for the response may be no column's."""
        told = claimed.specification
        return [*filter(None, [told.response, self.model["response"]]), *claimed.terms, *told.predictors]

    def _open(self, claimed: Claimed) -> Table:
        """The first model's names find the sheet and the header. In R's files, each Call names its frame."""
        is_named = self.path.suffix.lower() in _WORKSPACES and self.options.table is None
        name = claimed.specification.data if is_named else None
        expected = mentioned(self._expressions(claimed))
        if name and name not in self._tables:
            with suppress(InputError):  # the frame had another name when the model was fitted
                self._tables[name] = open_table(self.path, replace(self.options, table=name), expected)
        if name not in self._tables:
            self._tables[name] = _loading_once(open_table(self.path, self.options, expected))
        return self._tables[name]


class DataFolder(DataFile):
    """Parquet files of any size, whose values are taken as they are stored."""

    def names(self, claimed: Claimed) -> Sequence[str]:
        return list(self.load(claimed).columns)

    def labels(self, claimed: Claimed) -> Mapping[str, str]:
        return {}

    def load(self, claimed: Claimed) -> Any:
        return read_partitions(self.path, mentioned(self._expressions(claimed)))


def _loading_once(table: Table) -> Table:
    loaded: dict[tuple[int, bool], pd.Series] = {}

    def load(wanted: list[int], verbatim: list[int]) -> list[pd.Series]:
        keys = [(k, k in verbatim) for k in wanted]
        if new := [key for key in keys if key not in loaded]:
            columns = table.load([k for k, _ in new], [k for k, as_text in new if as_text])
            loaded.update(zip(new, columns, strict=True))
        return [loaded[key] for key in keys]

    return replace(table, load=load)


def _with_groupings(frame: pd.DataFrame, table: Table) -> pd.DataFrame:
    """Clusters that are not named may be any column. As groups, those need not be interpreted."""
    unread = [k for k, name in enumerate(table.names[:_MOST_GROUPINGS]) if frame[name].isna().all()]
    loaded = zip(unread, table.load(unread, []), strict=True)
    return frame.assign(**{table.names[k]: column.array for k, column in loaded})


def _spoken_of(texts: Collection[str], columns: Sequence[str]) -> list[str]:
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


def read_coefficients(path: Path, reading: dict[str, Any]) -> pd.DataFrame:
    """Text stays text, since 0.10 claims one digit more than 0.1."""
    table = open_table(path, ReadOptions(**reading), _HEADINGS)
    everything = list(range(len(table.names)))
    frame = pd.concat(table.load(everything, everything), axis=1, keys=table.names)

    def plain(cell: Any) -> Any:
        if not isinstance(cell, str):
            return cell
        if table.decimal == "," and re.fullmatch(
            r"[-+−<(\s]*[\d.]*,\d+(e[-+]?\d+)?[)*\s]*", cell, re.IGNORECASE
        ):
            cell = cell.replace(".", "").replace(",", ".")
        return unicodedata.normalize("NFC", cell.strip())

    frame = frame.map(plain).reset_index(drop=True)
    return frame if table.labels is None else frame.set_axis(table.labels)
