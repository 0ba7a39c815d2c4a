"""From a source to a `Dataset`: read the table, then give each column its role."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from evo.data.columns.cells import Cells
from evo.data.columns.leaks import near_target
from evo.data.columns.names import Column, as_items, matching
from evo.data.columns.non_features import bookkeeping, is_sorted, non_features, plain_identifiers
from evo.data.columns.target import Target, choose_target, read_target
from evo.data.dataset import Dataset
from evo.data.labels.sources import Sources
from evo.data.new_rows.schema import find_conventions
from evo.data.structure.find import SplitOptions, find_structure
from evo.data.table import ReadOptions, Table, listing
from evo.errors import InputError
from evo.task import CLASSIFICATION, REGRESSION


def load_dataset(
    source: str | Path,
    *,
    target: Column | None = None,
    task: str | None = None,
    labels: str | Path | None = None,
    join: str | None = None,
    groups: Column | None = None,
    time: Column | None = None,
    time_ordered: bool = False,
    independent_rows: bool = False,
    drop: Sequence[Column] = (),
    use: Sequence[Column] = (),
    text: Sequence[Column] = (),
    keep: Sequence[str] = (),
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
        Another file, or another sheet of the workbook, that holds the target. Its other columns
        can be named like the data's own, and are features only if `use` names them.
    join : str, optional
        "COLUMN=COLUMN" matches a column of the data to one of the labels, and "order" matches
        them row by row. By default, the identifiers that the two share.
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
    keep : sequence of str
        Columns that a search must keep. They are used like those of `use`, if they exist.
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
    sources = Sources(source, options, labels, join)
    wanted = sources.add_labels(target)
    without_pattern = str(groups or "").partition(":")[0]
    sources.add_sheets([wanted, groups, without_pattern, time, *_names(use), *_names(keep)])
    table, columns = sources.table, sources.table.frame.columns
    dropped = sources.find(drop, "--drop")
    forced = sources.find(use, "--use") | {c for n in _names(keep) for c in matching(columns, n)}
    table.categorical |= sources.find(text, "--text")
    splits = SplitOptions(
        groups and sources.own(groups), time and sources.own(time), time_ordered, independent_rows
    )

    cells = Cells(table, options)
    name = choose_target(cells, wanted, dropped)
    outcome = read_target(cells, name, task)
    y, rows, has_classes = outcome.y, outcome.rows, outcome.task == CLASSIFICATION

    ignored = _set_aside(table) | splits.columns(columns)
    ignored = {column: why for column, why in ignored.items() if column not in forced}
    ignored |= dict.fromkeys(sorted(dropped), "--drop")
    ignored.pop(name, None)
    candidates = [column for column in columns.tolist() if column not in ignored and column != name]
    X, unfit = _features(cells, candidates, forced, outcome)
    ignored |= unfit
    if not X.empty:
        structure = find_structure(cells, X, outcome, splits)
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
        task=outcome.task,
        target=name,
        groups=structure.groups,
        structure=structure,
        rows=rows,
        columns=sources.own_columns,
        ignored_columns=ignored,
        n_rows_without_target=len(table.frame) - len(rows),
        n_duplicate_rows=structure.n_duplicate_rows,
        near_target=near_target(X, y, has_classes),
        notes=list(dict.fromkeys(table.notes)),
        conventions=find_conventions(cells, options, X, name, y),
    )


def _names(wanted: Sequence[Column]) -> list[str]:
    """Each item that is a name, and each name that an item lists with commas."""
    items = [item for item in as_items(wanted) if isinstance(item, str)]
    return list(dict.fromkeys(name for item in items for name in (item, *item.split(","))))


def _set_aside(table: Table) -> dict[str, str]:
    """The columns that their source marks as no features, as name -> reason."""
    reasons = {column: f"a column of {source}" for column, source in table.elsewhere.items()}
    reasons |= bookkeeping(table.frame.columns.tolist()) | table.ignored
    if table.target:
        reasons[table.target] = "the source's own target"
    return reasons


def _features(
    cells: Cells, names: list[str], forced: set[str], target: Target
) -> tuple[pd.DataFrame, dict[str, str]]:
    """The typed features among the named columns, and the reason for leaving out each other."""
    table = cells.table
    text = [n for n in names if n not in cells.stored_as_numbers and n not in forced]
    unfit = plain_identifiers(table.frame, text)
    X = cells.frame([name for name in names if name not in unfit])
    for name, why in non_features(X, table, is_sorted(target.y)).items():
        if name not in forced or why == "empty":
            unfit[name] = why
    X = X.drop(columns=list(unfit), errors="ignore") if unfit else X
    return X.iloc[target.rows].reset_index(drop=True) if len(target.rows) < len(X) else X, unfit
