"""Cutting data into parts, and joining them."""

import sys
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from evo.assessment.splits import group_codes
from evo.objective.data import Data, Indices, Table, take


def part(data: Data, rows: Indices) -> Data:
    X, y, groups, weights = (take(a, rows) for a in (data.X, data.y, data.groups, data.weights))
    return replace(data, X=X, y=y, groups=groups, weights=weights)


def labels_only(data: Data) -> Data:
    """The data with each row's position in place of its features, which is cheap to cut."""
    return replace(data, X=np.arange(len(data.y)))


def stack(tables: list[Any]) -> Any:
    """The rows of tables of one kind, one table after the other."""
    first = tables[0]
    if sparse.issparse(first):
        return sparse.vstack(tables, format="csr")
    if isinstance(first, pd.DataFrame):
        return pd.concat(tables, ignore_index=True)
    if hasattr(first, "vstack"):  # polars
        return sys.modules["polars"].concat(tables)
    return np.concatenate(tables)


def sample_rows(data: Data, rows: Indices, most: int, seed: int, fewest: int = 0) -> Indices:
    """About so many of the rows, in order. Classes keep their shares, or get the `fewest`."""
    if len(rows) <= most:
        return rows
    codes = class_codes(data)[rows]
    order = np.random.default_rng(seed).permutation(len(rows))
    order = order[np.argsort(codes[order], kind="stable")]
    evenly = np.linspace(0, len(rows) - 1, most).astype(int)
    counts = np.bincount(codes)
    quotas = np.bincount(codes[order[evenly]], minlength=len(counts))
    quotas = np.maximum(quotas, min(fewest, most // len(counts)))
    place_in_class = np.arange(len(rows)) - (counts.cumsum() - counts).repeat(counts)
    return rows[np.sort(order[place_in_class < quotas.repeat(counts)])]


def class_codes(data: Data) -> Indices:
    """Each row's position in the classes. The rows of any other target are all of class 0."""
    if data.classes is None or data.targets is None:
        return np.zeros(len(data.y), np.intp)
    return data.targets


def unit_codes(data: Data) -> Indices:
    """Number the independent units: the groups, or else the rows."""
    return group_codes(data.groups, len(data.y))


def column_names(X: Table) -> np.ndarray:
    names = getattr(X, "columns", None)
    return np.array([f"x{i}" for i in range(X.shape[1])] if names is None else names, object)
