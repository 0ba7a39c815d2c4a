"""From a source to a `Dataset`: read the table, then give each column its role."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from evo.data.cells import Cells
from evo.data.columns import find_columns, name_key, non_features, plain_identifiers
from evo.data.dataset import IGNORED, NUMBER, TARGET, Dataset, Schema
from evo.data.leaks import near_target
from evo.data.sources import read_table
from evo.data.structure import SplitOptions, find_structure
from evo.data.table import ReadOptions, Table, listing
from evo.data.target import (
    CLASSIFICATION,
    REGRESSION,
    choose_target,
    read_labels,
    read_target,
    settle_task,
)
from evo.errors import InputError

Column = str | int


def load_dataset(
    source: str | Path,
    *,
    target: Column | None = None,
    task: str | None = None,
    labels: str | Path | None = None,
    groups: Column | None = None,
    time: Column | None = None,
    time_ordered: bool = False,
    independent_rows: bool = False,
    drop: Sequence[Column] = (),
    use: Sequence[Column] = (),
    text: Sequence[Column] = (),
    **reading: Any,
) -> Dataset:
    """Read a file, a folder of images or a bundled set.

    A column is given by name, in any case and spacing, or by position (0 first, -1 last).

    Parameters
    ----------
    source : str or Path
    target : column, optional
        Needed unless the data makes it plain.
    task : {"classification", "regression"}, optional
    labels : str or Path, optional
        Another file, or another sheet of the workbook, that holds the target.
    groups : column, optional
        Rows that share its value stay together in splits. "COLUMN:PATTERN" groups by the part
        of the value that a regular expression finds. By default, an identifier that repeats.
    time : column, optional
        Dates or numbers that order the rows. By default, dates along which the target drifts.
    time_ordered : bool
        Order the rows in any case: by a column of dates, or else as they are in the file.
    independent_rows : bool
        Look for no groups, copies or order in the data.
    drop, use, text : sequences of columns
        Columns to leave out; to use although they look like identifiers; to read as categories.
    **reading
        ``sheet``; ``transpose`` (features are in rows); ``na`` (more missing-value codes); and,
        to overrule what is detected, ``header``, ``separator``, ``decimal`` and ``encoding``.

    Raises
    ------
    InputError
        If the data is unreadable or ambiguous. The message names the cause.

    Examples
    --------
    >>> load_dataset("iris").classes
    {'setosa': 50, 'versicolor': 50, 'virginica': 50}
    """
    if task not in (None, CLASSIFICATION, REGRESSION):
        raise InputError(f"--task is {CLASSIFICATION} or {REGRESSION}, not '{task}'")
    options = ReadOptions(**reading)
    table = read_table(source, options)
    cells, columns, notes = Cells(table, options), table.frame.columns, table.notes
    dropped, forced = find_columns(columns, drop, "--drop"), find_columns(columns, use, "--use")
    table.categorical |= find_columns(columns, text, "--text")
    splits = SplitOptions(groups, time, time_ordered, independent_rows)

    if labels is None:
        name = choose_target(cells, target, dropped)
        values, categorical = read_target(cells, name, task), name in table.categorical
    else:
        name, values, categorical = read_labels(source, labels, cells, options, target, task)
    rows = np.flatnonzero(pd.notna(values))
    task, y = settle_task(name, values[rows], task, categorical, notes)

    ignored = dict(table.ignored)
    if table.target:
        ignored[table.target] = "the source's own target"
    ignored |= splits.columns(columns)
    ignored = {column: why for column, why in ignored.items() if column not in forced}
    ignored |= dict.fromkeys(sorted(dropped), "--drop")
    candidates = [c for c in columns.tolist() if c not in ignored and (labels or c != name)]
    X, unfit = _features(cells, candidates, forced)
    ignored = {column: why for column, why in (ignored | unfit).items() if labels or column != name}
    X = X.iloc[rows].reset_index(drop=True) if len(rows) < len(X) else X
    if not X.empty:
        own_target = None if labels else name
        structure = find_structure(cells, rows, X, y, task == CLASSIFICATION, splits, own_target)
        found = {c: why for c, why in structure.not_features.items() if c not in forced | dropped}
        ignored |= found
        X = X.drop(columns=list(found), errors="ignore") if found else X
    if X.empty:
        reasons = listing(f"{column} ({why})" for column, why in ignored.items())
        hint = f"Ignored: {reasons}; --use keeps a column" if ignored else "Check --separator"
        raise InputError(f"{source} has no features besides the target '{name}'. {hint}")

    return Dataset(
        source=str(source),
        X=X,
        y=y,
        task=task,
        target=name,
        groups=structure.groups,
        structure=structure,
        rows=rows,
        columns=columns.tolist(),
        ignored_columns=ignored,
        n_rows_without_target=len(values) - len(rows),
        n_duplicate_rows=structure.n_duplicate_rows,
        near_target=near_target(X, y, task == CLASSIFICATION),
        notes=list(dict.fromkeys(notes)),
    )


def _features(cells: Cells, names: list[str], forced: set[str]) -> tuple[pd.DataFrame, dict]:
    """The typed features among the named columns, and the reason for leaving out each other."""
    table = cells.table
    text = [n for n in names if n not in cells.stored_as_numbers and n not in forced]
    unfit = plain_identifiers(table.frame, text)
    X = cells.frame([n for n in names if n not in unfit], dict.fromkeys(table.categorical))
    for name, why in non_features(X, table.has_header).items():
        if name not in forced or why == "empty":
            unfit[name] = why
    return X.drop(columns=list(unfit), errors="ignore") if unfit else X, unfit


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
        As for `load_dataset`.

    Returns
    -------
    DataFrame
        With the columns `names`. ``attrs["notes"]`` says what was assumed or left out.
    """
    options = ReadOptions(**reading, as_written=[name for name in schema if not schema[name]])
    table = read_table(source, options)
    features = [name for name, role in schema.items() if role not in (TARGET, IGNORED)]
    names = features if names is None else list(names)
    if not table.has_header:
        _name_by_position(table, schema, features)
    cells, columns = Cells(table, options), table.frame.columns
    loose = pd.Series(columns, columns.map(name_key))
    # Another column of the training data is no stand-in, however alike its name.
    alike = loose[~loose.index.duplicated(keep=False) & ~columns.isin(list(schema))].to_dict()
    found = [name if name in columns else alike.get(name_key(name), "") for name in names]
    if absent := [f"'{name}'" for name, column in zip(names, found, strict=True) if not column]:
        raise InputError(f"{source} lacks columns that the model needs: {listing(absent)}")
    text: dict[str, list[str] | None] = {}
    for name, column in zip(names, found, strict=True):
        if schema[name] != NUMBER:
            text[column] = list(schema[name])
        elif column not in cells.stored_as_numbers:
            cells.numbers(column, required=True)
    X = cells.frame(found, text).set_axis(names, axis=1)
    X.attrs["notes"] = list(dict.fromkeys(table.notes))
    return X


def _name_by_position(table: Table, schema: Schema, features: list[str]) -> None:
    """Without a header, only the number of columns tells whether the target was taken out."""
    unlabelled = [name for name, role in schema.items() if role != TARGET]
    layouts = {len(names): names for names in (list(schema), unlabelled, features)}
    width = table.frame.shape[1]
    if width not in layouts:
        raise InputError(
            f"the data has no header, so it needs the training data's {len(schema):,} columns, "
            f"or its {len(features):,} features, in the same order. It has {width:,} columns"
        )
    table.frame.columns = layouts[width]
    table.notes.append("The columns are taken to be in the training data's order.")
