"""``--test FILE``: the rows of a second file, typed as in training, after the training rows."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from evo.data.dataset import Dataset
from evo.data.new_rows.read import NewRows, load_features
from evo.data.structure.copies import copy_codes, row_codes
from evo.data.structure.groups import BETWEEN_PARTS, GroupKey
from evo.data.structure.time_order import times_like
from evo.data.table import listing
from evo.errors import InputError


def append_test_rows(
    train: Dataset, source: str | Path, **reading: Any
) -> tuple[Dataset, list[str]]:
    """Both files as one data set, and notes on the second. The keywords are `load_features`'."""
    test = NewRows(source, train.schema, **reading)
    if test.labels_by_order:
        raise InputError("--test needs --labels that are matched by identifier, and not by order.")
    X = test.features(train.X.columns.tolist())
    is_text = train.y.dtype.kind not in "iuf"
    y = test.target(train.target, list(train.classes or ()) if is_text else None)
    notes = test.notes
    if n_unlabelled := y.isna().sum():
        notes.append(f"{n_unlabelled:,} rows have no target, and are left out.")
    if (copies := _copies(train.X, X)).any():
        notes.append(f"{copies.sum():,} rows are copies of training rows, and are left out.")
    rows = np.flatnonzero(y.notna() & ~copies)
    groups = _groups(train, test, rows, notes)
    if not len(rows):
        raise InputError(f"--test {source} has no row to test on. {' '.join(notes)}")
    labels = y.to_numpy()[rows]
    if train.classes:
        labels = _as_classes(labels, train, notes)
    notes += _check_times(train, source, rows, reading)
    joined = replace(
        train,
        X=pd.concat([train.X, X.iloc[rows]], ignore_index=True),
        y=np.concatenate([train.y, labels]),
        groups=groups,
        rows=np.concatenate([train.rows, rows]),
    )
    return joined, [f"{source}, {len(rows):,} rows", *notes]


def _copies(train: pd.DataFrame, test: pd.DataFrame) -> np.ndarray:
    """Whether each test row repeats a training row, exactly or nearly, and not by chance."""
    both = pd.concat([train, test], ignore_index=True)
    codes = copy_codes(both, row_codes(both), None)
    if codes is None:
        return np.zeros(len(test), bool)
    return np.isin(codes[len(train) :], codes[: len(train)])


def _groups(train: Dataset, test: NewRows, rows: np.ndarray, notes: list[str]) -> np.ndarray | None:
    """The groups of both files' rows. None of the test rows' may be a training row's."""
    if train.groups is None:
        return None
    if (key := train.structure.key) is None:  # ties between copies only
        return np.concatenate([train.groups, train.groups.max() + 1 + np.arange(len(rows))])
    if train.structure.inferred and not all(map(test.has, key.columns)):
        notes.append(f"It has no column {key}, so its rows are taken to be of new subjects.")
        texts = [np.full(len(rows), np.nan, object)]
    else:
        texts = [test.written(name, _spellings(train, key, name))[rows] for name in key.columns]
    groups = key.labels(texts, "test row")
    if shared := sorted(train.group_names & set(groups.tolist())):
        hint = " If they are other subjects, pass --independent-rows." * train.structure.inferred
        raise InputError(
            f"--test {test.source} shares groups with the training data: {listing(shared)}, "
            f"in {key}.{hint}"
        )
    return np.concatenate([train.groups, groups])


def _spellings(train: Dataset, key: GroupKey, name: str) -> set[str]:
    """The training rows' values in one of the key's columns, where the groups' names tell them."""
    place, n_cuts = key.columns.index(name), len(key.columns) - 1
    parts = (group.split(BETWEEN_PARTS, n_cuts) for group in train.group_names)
    return set() if key.pattern else {each[place] for each in parts if len(each) > n_cuts}


def _check_times(
    train: Dataset, source: str | Path, rows: np.ndarray, reading: dict[str, Any]
) -> list[str]:
    """Refuse test rows that lie between the training rows in time; note what is unknown."""
    columns, ranks = train.structure.time_columns, train.structure.times
    if not columns or ranks is None:
        return []
    as_written = train.schema | {column: list[str]() for column in columns}
    unknown = [f"Its {listing(columns)} cannot be compared with the training rows'."]
    try:
        parts = [
            load_features(file, as_written, columns, **reading).iloc[its_rows]
            for file, its_rows in [(train.source, train.rows), (source, rows)]
        ]
    except InputError:
        return unknown
    if (times := times_like(pd.concat(parts, ignore_index=True), ranks)) is None:
        return unknown
    trained, tested = np.split(times, [len(ranks)])
    if n_between := ((tested > np.nanmin(trained)) & (tested < np.nanmax(trained))).sum():
        raise InputError(
            f"--test {source} has {n_between:,} rows from within the training rows' time, whose "
            f"neighbours would give them away ({train.structure.why_time}). Test on later rows, "
            "or pass --independent-rows."
        )
    return []


def _as_classes(labels: np.ndarray, train: Dataset, notes: list[str]) -> np.ndarray:
    unknown = sorted(set(labels.tolist()) - set(train.y.tolist()))
    in_bulk = pd.Series(labels).isin(unknown).mean() > 0.5
    if in_bulk or (labels.dtype != object and (labels % 1).any()):
        raise InputError(f"--test has other classes than the training data: {listing(unknown)}.")
    if unknown:
        notes.append(f"These classes are not in the training data: {listing(unknown)}.")
    return labels if labels.dtype == object else labels.astype(train.y.dtype)
