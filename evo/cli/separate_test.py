"""``--test FILE``: the rows of a second file, typed as in training, after the training rows."""

from dataclasses import replace

import numpy as np
import pandas as pd

from evo.cli.flags import DataFlags
from evo.data import Dataset, load_features
from evo.data.copies import beyond_chance, row_codes
from evo.data.dataset import NUMBER
from evo.data.table import listing
from evo.errors import InputError


def append_test_rows(train: Dataset, source: str, flags: DataFlags) -> tuple[Dataset, list[str]]:
    """Both files as one data set, and notes on the second."""
    if flags.labels:
        raise InputError("--test needs the target as a column of both files, not from --labels.")
    is_text = train.y.dtype.kind not in "iuf"
    schema = train.schema | {train.target: list(train.classes or ()) if is_text else NUMBER}
    X = load_features(source, schema, [*train.X.columns, train.target], **flags.reading())
    notes, y = list(X.attrs["notes"]), X.pop(train.target)
    if n_unlabelled := y.isna().sum():
        notes.append(f"{n_unlabelled:,} rows have no target, and are left out.")
    codes = row_codes(both := pd.concat([train.X, X], ignore_index=True))
    copies = np.isin(codes[len(train.X) :], codes[: len(train.X)])
    if copies.any() and beyond_chance(both, codes):
        notes.append(f"{copies.sum():,} rows are copies of training rows, and are left out.")
        y = y.mask(copies)
    rows = np.flatnonzero(y.notna())
    if not len(rows):
        raise InputError(f"--test {source} has no row to test on. {' '.join(notes)}")
    labels = y.to_numpy()[rows]
    if train.classes:
        labels = _as_classes(labels, train, notes)
    joined = replace(
        train,
        X=pd.concat([train.X, X.iloc[rows]], ignore_index=True),
        y=np.concatenate([train.y, labels]),
        groups=None,  # see with_test_groups
        rows=np.concatenate([train.rows, rows]),
    )
    return joined, [f"{source}, {len(rows):,} rows", *notes]


def _as_classes(labels: np.ndarray, train: Dataset, notes: list[str]) -> np.ndarray:
    unknown = sorted(set(labels.tolist()) - set(train.y.tolist()))
    if len(unknown) == len(set(labels)) or (labels.dtype != object and (labels % 1).any()):
        raise InputError(f"--test has other classes than the training data: {listing(unknown)}.")
    if unknown:
        notes.append(f"These classes are not in the training data: {listing(unknown)}.")
    return labels if labels.dtype == object else labels.astype(train.y.dtype)
