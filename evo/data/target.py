"""Choose the target, in the table or in a table of labels, and the task that it sets."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from evo.data.cells import FEW, Cells
from evo.data.columns import ID_NAME, counts_rows, find_column, matching, name_key, words
from evo.data.sources import WORKBOOKS, read_table
from evo.data.table import ReadOptions, Table, listing
from evo.errors import InputError
from evo.task import CLASS_NAMES, CLASSIFICATION, REGRESSION, guess_task

TARGET_NAMES = CLASS_NAMES | {"target", "outcome", "y"}


def choose_target(cells: Cells, wanted: str | int | None, besides: set[str]) -> str:
    """The `wanted` column, or the one that the table makes plain, other than those `besides`."""
    table = cells.table
    if wanted is not None:
        return find_column(table.frame.columns, wanted, "--target")
    if table.target:
        return table.target
    names = [name for name in table.frame.columns.tolist() if name not in besides]
    keys = {name: name_key(name) for name in names}
    usual = TARGET_NAMES - {"y"} if "x" in keys.values() else TARGET_NAMES  # x, y are coordinates
    found, why = [name for name in names if keys[name] in usual], "by its name"
    if len(names) == 1:
        found, why = names, "the only column of labels"
    elif not found and names[-1] in table.categorical:
        found, why = names[-1:], "the last column, declared as categories"
    elif not found and not cells.stored_as_numbers.issuperset(names[-1:]):
        text = [n for n in names if n not in cells.stored_as_numbers and _has_classes(cells, n)]
        found, why = text if text == names[-1:] else [], "the last column and the only categories"
    if len(found) != 1:
        raise InputError(
            "the data does not make its target plain. Pass --target with a name or a position "
            f"(-1 is the last column, '{table.frame.columns[-1]}'), or --labels with another file. "
            + (f"Candidates: {listing(found)}" if found else f"Columns: {listing(names, 20)}")
        )
    table.notes.append(f"The target is '{found[0]}', {why} (--target).")
    return found[0]


def _has_classes(cells: Cells, name: str) -> bool:
    values = cells.column(name)
    return values.dtype == object and 1 < pd.Series(values).nunique() <= len(values) / 2


def read_target(cells: Cells, name: str, task: str | None) -> np.ndarray:
    """The target's values for all rows, as numbers or text, with NaN for gaps."""
    if task == REGRESSION:
        return np.asarray(cells.numbers(name, required=True))
    try:
        values = cells.column(name)
    except InputError:  # numbers mixed with words make fine class labels
        if task is None and name not in cells.table.categorical:
            raise
        return cells.text(name)
    if values.dtype != object and counts_rows(values):
        cells.table.notes.append(f"The target '{name}' looks like row numbers.")
    return values


def read_labels(
    source: str | Path,
    labels: str | Path,
    data: Cells,
    options: ReadOptions,
    wanted: str | int | None,
    task: str | None,
) -> tuple[str, np.ndarray, bool]:
    """Take the target from another file or sheet, matched by identifier or else by order.

    Returns the target's name, its value for each row of `data`, and whether it is categorical.
    """
    plain = ReadOptions(na=options.na, encoding=options.encoding, decimal=options.decimal)
    if Path(source).suffix.lower() in WORKBOOKS and not Path(labels).exists():
        table = read_table(source, replace(plain, sheet=str(labels)))
    else:
        table = read_table(labels, plain)
    cells, notes = Cells(table, plain), data.table.notes
    key = _key(table, wanted)
    name = choose_target(cells, wanted, {key} if key else set())
    values = read_target(cells, name, task)
    notes += [f"{labels}: {note}" for note in table.notes]

    if key and (shared := _shared_key(data, cells, key)):
        by_key = pd.Series(values, cells.text(key))
        values = by_key[by_key.index.notna()].reindex(data.text(shared)).to_numpy(values.dtype)
        data.table.ignored[shared] = "the identifier that matches rows to their labels"
    elif len(values) == len(data.table.frame):
        notes.append(f"The labels of {labels} are matched to rows by their order.")
    else:
        raise InputError(
            f"{labels} has {len(values):,} labels but {source} has {len(data.table.frame):,} rows, "
            "and they share no identifier. Pass --transpose if the features are in rows"
        )
    for copy in matching(data.table.frame.columns, name) if table.has_header else []:
        data.table.ignored[copy] = "it has the target's name"
    return name if table.has_header else "label", values, name in table.categorical


def _key(labels: Table, wanted: str | int | None) -> str | None:
    """The column of a table of labels that identifies its rows."""
    frame = labels.frame
    target = None if wanted is None else find_column(frame.columns, wanted, "--target")
    named = [name for name in frame if ID_NAME.fullmatch(words(name))]
    for name in [*named, frame.columns[0]] if frame.shape[1] > 1 else []:
        if name != target and (name in named or frame[name].is_unique):
            return name
    return None


def _shared_key(data: Cells, labels: Cells, key: str) -> str | None:
    """The column of the data that holds the same identifiers as the labels' `key`."""
    names = data.table.frame.columns.tolist()
    same_name = matching(data.table.frame.columns, key) if labels.table.has_header else []
    likely = same_name + [name for name in names if ID_NAME.fullmatch(words(name))]
    ids = pd.Series(labels.text(key)).dropna()
    for name in likely + [n for n in names[:1] if n not in data.stored_as_numbers]:
        if pd.Series(data.text(name)).isin(ids).any():
            if not ids.is_unique:
                raise InputError(f"--labels has '{ids[ids.duplicated()].iloc[0]}' twice in '{key}'")
            return name
    if likely:
        raise InputError(
            f"no value of '{likely[0]}' is in the labels' column '{key}'. Make them agree, or "
            "remove that column from the labels to match rows by their order"
        )
    return None


def settle_task(
    name: str, values: np.ndarray, task: str | None, categorical: bool, notes: list[str]
) -> tuple[str, np.ndarray]:
    """The task, and `values` (none missing) in the type that scikit-learn wants for it."""
    counts = pd.Series(values, dtype=values.dtype).value_counts()
    if len(counts) < 2:
        found = f"a single class or value, '{counts.index[0]}'" if len(counts) else "no values"
        raise InputError(f"the target '{name}' has {found}. At least two are needed")
    is_text = values.dtype == object
    whole = not is_text and bool((values % 1 == 0).all())
    if task is None and (is_text or categorical or (whole and len(counts) == 2)):
        task = CLASSIFICATION
    elif task is None and whole:
        task = guess_task(pd.Series(values, name=name))
        notes.append(
            f"The target has {len(counts):,} distinct whole numbers, so {task} is assumed (--task)."
        )
    elif task is None:
        task = REGRESSION
        if len(counts) <= FEW:
            notes.append("The target has fractions, so regression is assumed (--task).")
    if task == REGRESSION:
        return task, values
    if (counts == 1).sum() > len(values) / 2:
        raise InputError(
            f"the target '{name}' has {len(counts):,} different values in {len(values):,} rows, "
            f"too many for classes ({listing(counts.index, 3)}). Check --target and --task"
        )
    # scikit-learn refuses fractions as class labels.
    return task, values.astype(np.int64 if whole else str)
