"""The rows of a run, in the order and the groups that its splits must follow."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from evo.data.dataset import Dataset
from evo.data.new_rows.read import load_features
from evo.data.structure.copies import beyond_chance, row_codes, tie_copies
from evo.data.structure.time_order import times_like
from evo.data.table import listing
from evo.errors import InputError


def in_split_order(data: Dataset, n_train: int) -> Dataset:
    """Sort the training rows by time, if they have one, and keep rows of one time together."""
    if (times := data.structure.times) is None:
        return data
    groups, tested = data.groups, np.arange(n_train, len(data.y))
    if groups is None and len(pd.unique(times)) < len(times):
        groups = np.concatenate([times, tested])  # no rank is as high as a test row's position
    order = np.concatenate([np.argsort(times, kind="stable"), tested])
    return replace(
        data,
        X=data.X.iloc[order].reset_index(drop=True),
        y=data.y[order],
        groups=None if groups is None else groups[order],
        rows=data.rows[order],
    )


def with_exact_copies_tied(data: Dataset, reason: str) -> Dataset:
    """Split as the first release did, which looked for nothing else, and give this `reason`."""
    codes, groups = row_codes(data.X), data.groups
    if data.n_duplicate_rows and beyond_chance(data.X, codes):
        groups = tie_copies(codes, groups)
    return replace(
        data, groups=groups, structure=replace(data.structure, groups=groups, stated=reason)
    )


def check_test_times(
    train: Dataset, joined: Dataset, source: str, reading: dict[str, Any]
) -> list[str]:
    """Refuse test rows that lie between the training rows in time; give notes on what is unknown.

    `joined` has the rows of the test file `source` after those of `train`.
    """
    columns, ranks = train.structure.time_columns, train.structure.times
    if not columns or ranks is None:
        return []
    as_written = train.schema | {column: list[str]() for column in columns}
    unknown = [f"Its {listing(columns)} cannot be compared with the training rows'."]
    try:
        parts = [
            load_features(file, as_written, columns, **reading).iloc[rows]
            for file, rows in [(train.source, train.rows), (source, joined.rows[len(ranks) :])]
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
