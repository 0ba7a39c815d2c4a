"""The rows of a run, in the order and the groups that its splits must follow."""

from dataclasses import replace

import numpy as np
import pandas as pd

from evo.data.dataset import Dataset
from evo.data.structure.copies import beyond_chance, row_codes, tie_copies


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
