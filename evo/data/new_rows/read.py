"""Read new rows as the training data was read, and refuse those that do not fit it."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from evo.data.columns.categories import TRUTH, known_spellings
from evo.data.columns.cells import Cells, spread
from evo.data.columns.names import matching, name_key
from evo.data.labels.sources import Sources
from evo.data.new_rows.headerless import names_by_position
from evo.data.new_rows.misfits import check_blanks, check_categories, check_unit
from evo.data.new_rows.schema import IGNORED, NUMBER, TARGET, Schema, split_schema
from evo.data.spelling import MISSING, fold
from evo.data.table import ReadOptions, listing
from evo.errors import InputError


def load_features(
    source: str | Path, schema: Schema, names: Sequence[str] | None = None, **reading: Any
) -> pd.DataFrame:
    """Read features, typed as in training, for every row of data in `source`.

    Parameters
    ----------
    source : str or Path
        It needs no target. With a header, it may have further columns, in any order.
    schema : dict
        The training data's whole `Dataset.schema`. A column with no categories is read as written.
    names : sequence of str, optional
        The features to read; by default all.
    **reading
        As for `load_dataset`, with ``labels`` and ``join`` if features come from a labels file.

    Returns
    -------
    DataFrame
        With the columns `names`. ``attrs["notes"]`` says what was assumed or left out.

    Raises
    ------
    InputError
        If a column is absent or blank, or has another unit or other categories than in training.

    Examples
    --------
    >>> from evo.data import load_dataset
    >>> load_features("iris", load_dataset("iris").schema, ["petal width (cm)"]).shape
    (150, 1)
    """
    rows = NewRows(source, schema, **reading)
    X = rows.features(rows.feature_names if names is None else names)
    X.attrs["notes"] = rows.notes
    return X


class NewRows:
    """A file's rows, from which to take the training data's columns."""

    def __init__(
        self,
        source: str | Path,
        schema: Schema,
        labels: str | Path | None = None,
        join: str | None = None,
        **reading: Any,
    ) -> None:
        self.source = source
        self._roles, self._trained = split_schema(schema)
        self.feature_names = [n for n, role in self._roles.items() if role not in (TARGET, IGNORED)]
        self._options = ReadOptions(**reading, training_columns=list(self._roles))
        self._sources = Sources(source, self._options, labels, join)

        # Where the file does not show its decimal mark, it has that of training, if written alike.
        table, mark = self._sources.table, self._trained.get("decimal")
        unproved = mark and table.separator and not table.decimal
        separators = {table.separator, self._trained.get("separator", table.separator)}
        if unproved and (len(separators) == 1 or table.frame.shape[1] == 1):
            self._options = replace(self._options, decimal=mark)
            self._sources = Sources(source, self._options, labels, join)
        self._table = self._sources.table
        if not self._table.has_header:
            cells = Cells(self._table, self._options)
            self._table.rename(
                names_by_position(cells, self._roles, self._trained.get("classes", []))
            )
            self._table.notes.append("The columns are taken to be in the training data's order.")
        self._sources.add_labels(None, as_target=False)

    @property
    def notes(self) -> list[str]:
        return list(dict.fromkeys(self._table.notes))

    @property
    def labels_by_order(self) -> bool:
        return self._sources.labels_by_order

    def has(self, name: str) -> bool:
        self._sources.add_sheets([name])
        return bool(matching(self._table.frame.columns, name))

    def features(self, names: Sequence[str]) -> pd.DataFrame:
        X = self._read(names)
        roles = {name: self._roles[name] for name in names if self._roles.get(name)}
        self._table.notes += check_blanks(self.source, X[list(roles)], self._trained)
        for name, role in roles.items():
            if role != NUMBER:
                self._table.notes += check_categories(self.source, X[name].dropna(), role)
        return X

    def target(self, name: str, classes: list[str] | None) -> pd.Series:
        """Numbers, or labels that are spelt as the training data's `classes`."""
        self._roles[name] = classes or NUMBER
        return self._read([name])[name]

    def written(self, name: str, known: Collection[str] = ()) -> np.ndarray:
        """Any column as it is written, but for other spellings of what is `known`."""
        column = self._find([name], "the column")[name]
        return self._text(Cells(self._table, self._options), column, known)

    def _read(self, names: Sequence[str]) -> pd.DataFrame:
        columns = self._find(names)
        numeric = [name for name in names if self._roles.get(name) == NUMBER]
        for name in set(names).difference(numeric):
            if MISSING.intersection(self._roles.get(name, ())):  # NA is one of its categories
                self._table.literal.add(columns[name])
        cells = Cells(self._table, self._options)
        cells.doubt_points |= self._trained.get("decimal") == ","

        stored = cells.stored_as_numbers - self._table.categorical - self._table.literal
        plain = [name for name in numeric if columns[name] in stored]
        X = cells.frame([columns[name] for name in plain]).set_axis(plain, axis=1)
        others = {}
        for name in pd.Index(names).difference(plain, sort=False):
            role, column = self._roles.get(name, []), columns[name]
            values = (
                self._numbers(cells, column) if role == NUMBER else self._text(cells, column, role)
            )
            others[name] = pd.Series(values, dtype=values.dtype)
        X = pd.concat([X, pd.DataFrame(others)], axis=1)[list(names)] if others else X
        trained_units = self._trained.get("units", {})
        for name in numeric:
            if name in trained_units or columns[name] in cells.units:
                unit = cells.units.get(columns[name]) or self._table.units.get(columns[name])
                check_unit(self.source, X[name], unit, self._trained)
        return X

    def _find(
        self, names: Sequence[str], what: str = "columns that the model needs:"
    ) -> dict[str, str]:
        """Training name -> the file's column, which may differ in case and spacing."""
        self._sources.add_sheets(pd.Index(names).difference(self._table.frame.columns)[:20])
        columns = self._table.frame.columns
        loose = pd.Series(columns, columns.map(name_key))
        # Another column of the training data is no stand-in, however alike its name.
        alike = loose[~loose.index.duplicated(keep=False) & ~columns.isin(self._roles)].to_dict()
        found = {name: name if name in columns else alike.get(name_key(name), "") for name in names}
        absent = [name for name in names if not found[name]]
        if absent and not self._table.sparse:
            raise InputError(f"{self.source} lacks {what} {listing(map(repr, absent))}")
        if absent:
            zeros = pd.DataFrame(0.0, self._table.frame.index, absent)
            self._table.frame = pd.concat([self._table.frame, zeros], axis=1)
        return {name: column or name for name, column in found.items()}

    def _numbers(self, cells: Cells, column: str) -> np.ndarray:
        codes, texts = cells.distinct(column)
        if all(fold(text) in TRUTH for text in texts if text):
            return np.array([TRUTH.get(fold(text), np.nan) for text in (*texts, "")])[codes]
        return np.asarray(cells.numbers(column, required=True))

    def _text(self, cells: Cells, column: str, known: Collection[str]) -> np.ndarray:
        codes, texts = cells.distinct(column)
        respelt = known_spellings(texts, known)
        if changes := [f"'{text}' as '{category}'" for text, category in respelt.items()]:
            self._table.notes.append(f"In '{column}', read {listing(changes, 3)}.")
        return spread([respelt.get(text, text) for text in texts], codes)
