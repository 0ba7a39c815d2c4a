"""Choose the target among a table's columns, and the task that it sets."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd

from evo.data.columns.categories import plain_wholes
from evo.data.columns.cells import FEW, Cells
from evo.data.columns.names import Column, counts_rows, find_column, name_key
from evo.data.limits import check_bytes
from evo.data.table import listing
from evo.errors import InputError
from evo.task import CLASS_NAMES, CLASSIFICATION, REGRESSION, guess_task

TARGET_NAMES = CLASS_NAMES | {"target", "outcome", "y"}


@dataclass(frozen=True)
class Target:
    name: str
    task: str
    y: np.ndarray  # in the type that scikit-learn wants for the task
    rows: np.ndarray  # the positions of the rows that have a value
    class_codes: np.ndarray | None = None  # `y` numbered from 0, unless it is a quantity

    def columns(self, rows: np.ndarray) -> np.ndarray:
        """The target of some rows as centred numbers: its ranks, or one column for each class."""
        if self.class_codes is None:
            columns = pd.DataFrame(self.y[rows]).rank().to_numpy()
        else:
            columns = pd.get_dummies(self.class_codes[rows]).to_numpy(float)
        return columns - columns.mean(axis=0)


def choose_target(cells: Cells, wanted: Column | None, besides: Collection[str]) -> str:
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
    last = names[-1:]
    if len(names) == 1:
        found, why = names, "the only column of labels"
    elif not found and table.categorical.issuperset(last):
        found, why = last, "the last column, declared as categories"
    elif not found and not cells.stored_as_numbers.issuperset(last):
        text = [n for n in names if n not in cells.stored_as_numbers and _has_classes(cells, n)]
        found, why = text if text == last else [], "the last column and the only categories"
    if len(found) != 1:
        raise InputError(
            "the data does not make its target plain. Pass --target with a name or a position "
            f"(-1 is the last column, '{table.frame.columns[-1]}'), or --labels with another file. "
            + (f"Candidates: {listing(found)}" if found else f"Columns: {listing(table.frame, 20)}")
        )
    table.notes.append(f"The target is '{found[0]}', {why} (--target).")
    return found[0]


def _has_classes(cells: Cells, name: str) -> bool:
    values = cells.column(name)
    return values.dtype == object and 1 < pd.Series(values).nunique() <= len(values) / 2


def read_target(cells: Cells, name: str, task: str | None) -> Target:
    """A quantity as numbers, or classes as they are written."""
    values = _values(cells, name, task)
    rows = np.flatnonzero(pd.notna(values))
    task = task or _guess(name, values[rows], cells.table.notes)
    if task == CLASSIFICATION and values.dtype != object:
        values = cells.text(name)
    codes, distinct = pd.factorize(values[rows])
    if len(distinct) < 2:
        found = f"a single class or value, '{distinct[0]}'" if len(distinct) else "no values"
        raise InputError(f"the target '{name}' has {found}. At least two are needed")
    if task == REGRESSION:
        return Target(name, task, values[rows], rows)
    if (np.bincount(codes) == 1).sum() > len(rows) / 2:
        raise InputError(
            f"the target '{name}' has {len(distinct):,} different values in {len(rows):,} rows, "
            f"too many for classes ({listing(distinct, 3)}). Check --target and --task"
        )
    labels = distinct.tolist()
    check_bytes(len(rows) * np.array(labels).itemsize)  # each row takes the room of the longest
    wholes = plain_wholes(labels)
    if wholes and len(set(wholes)) == len(labels):
        labels = np.array(wholes).astype(np.int64)
    return Target(name, task, np.array(labels)[codes], rows, codes)


def _values(cells: Cells, name: str, task: str | None) -> np.ndarray:
    if task == REGRESSION:
        return np.asarray(cells.numbers(name, required=True))
    try:
        values = cells.column(name)
    except InputError:  # numbers mixed with words make fine class labels
        if task is None:
            raise
        return cells.text(name)
    if values.dtype != object and counts_rows(values):
        cells.table.notes.append(f"The target '{name}' looks like row numbers.")
    return values


def _guess(name: str, values: np.ndarray, notes: list[str]) -> str:
    if values.dtype == object:
        return CLASSIFICATION
    task, n_distinct = guess_task(pd.Series(values, name=name)), len(pd.unique(values))
    whole = (values == np.floor(values)).all()
    if whole and n_distinct > 2:
        notes.append(
            f"The target has {n_distinct:,} distinct whole numbers, so {task} is assumed (--task)."
        )
    elif not whole and n_distinct <= FEW:
        notes.append("The target has fractions, so regression is assumed (--task).")
    return task
