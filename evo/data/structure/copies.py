"""Copies of a row, exact or near, which must stay on one side of every split."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse

from evo.data.structure.groups import enough_to_split, first_rows, linked
from evo.data.structure.near_copies import near_copy_codes, sketch

GAP_VALUE = -1e6


def keep_copies_together(
    X: ArrayLike | pd.DataFrame, labels: ArrayLike | None = None, groups: ArrayLike | None = None
) -> np.ndarray | None:
    """Give groups in which a row's exact and near copies are with it.

    Parameters
    ----------
    X : array, sparse matrix or DataFrame of shape (n_rows, n_features)
    labels : array-like of shape (n_rows,), optional
        The classes, if the target has any. A class is never taken for copies of one row.
    groups : array-like of shape (n_rows,), optional
        Groups that share a row merge.

    Returns
    -------
    ndarray of shape (n_rows,) or None
        None if rows repeat no more than by chance, or if too little would be left to split.

    Examples
    --------
    >>> rows = np.random.default_rng(0).normal(size=(30, 5))
    >>> keep_copies_together(np.vstack([rows, rows[:2]]))[-4:]
    array([28, 29,  0,  1])
    """
    table = _as_frame(X)
    classes = _numbered(labels) if labels is not None and np.ndim(labels) == 1 else None
    codes = None if table is None else copy_codes(table, row_codes(table), classes)
    if codes is None:
        return None
    tied = tie_copies(codes, None if groups is None else _numbered(groups))
    return tied if enough_to_split(_numbered(tied), classes) else None


def originals(codes: np.ndarray) -> np.ndarray:
    """The rows that are no copy of an earlier one. The codes rise as they first appear."""
    return np.flatnonzero(np.diff(np.maximum.accumulate(codes), prepend=-1))


def copy_codes(X: pd.DataFrame, exact: np.ndarray, classes: np.ndarray | None) -> np.ndarray | None:
    """A code for each row, shared by its copies; None if it has none. `exact` is `row_codes`."""
    distinct = originals(exact)
    repeats = len(distinct) < len(X)
    near = near_copy_codes(X.iloc[distinct] if repeats else X)
    if near is not None and classes is not None:
        near = _spare_whole_classes(near, classes[distinct])
    if near is not None and near.max() + 1 < len(near):
        return near[exact]
    return exact if repeats and beyond_chance(X, exact) else None


def row_codes(X: pd.DataFrame) -> np.ndarray:
    """A code for each row, shared by rows with the same features."""
    numbers = X.select_dtypes("number")
    # Only rows that agree in a weighted sum of some columns need comparing in full.
    sums = np.zeros(len(X))
    for n in range(0, numbers.shape[1], max(1, numbers.shape[1] // 16)):
        sums += np.fmax(numbers.iloc[:, n].to_numpy(float), GAP_VALUE) / (np.e + n * n)
    ordered = np.sort(sums)
    rows = np.flatnonzero(pd.Series(sums).isin(ordered[1:][ordered[1:] == ordered[:-1]]))
    text = X.select_dtypes(exclude="number").iloc[rows].to_numpy(object).T
    words = pd.factorize(text.ravel())[0].reshape(text.shape).T
    full = np.hstack([numbers.iloc[rows].to_numpy(float), words])
    full += 0.0  # which turns -0.0 into 0.0
    full[np.isnan(full)] = np.nan
    codes, first = np.arange(len(X)), dict[bytes, int]()
    codes[rows] = [first.setdefault(v.tobytes(), int(r)) for r, v in zip(rows, full, strict=True)]
    return pd.factorize(codes)[0] if len(rows) else codes


def beyond_chance(X: pd.DataFrame, codes: np.ndarray) -> bool:
    """Whether rows repeat 100 times more than they would if the columns were independent."""
    distinct = X.iloc[originals(codes)]
    sample = distinct.iloc[:: max(1, len(distinct) // 2000), :: max(1, X.shape[1] // 200)]
    chance = np.prod(
        [(sample[name].value_counts(normalize=True, dropna=False) ** 2).sum() for name in sample]
    )
    return bool(len(X) - len(distinct) > 100 * chance * len(X) ** 2 / 2)


def tie_copies(codes: np.ndarray, groups: np.ndarray | None) -> np.ndarray:
    """Groups in which copies are together. Groups that share a row merge, as the first."""
    if groups is None:
        return codes
    names, own = np.unique(groups, return_inverse=True)
    merged = linked(len(names), own, own[first_rows(codes)])
    return names[first_rows(merged)][own]


def _numbered(values: ArrayLike) -> np.ndarray:
    return pd.factorize(np.asarray(values), use_na_sentinel=False)[0]


def _spare_whole_classes(codes: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """Untie each clump that holds all of a class: it is a tight class, and no row's copies."""
    in_one_clump = pd.Series(codes).groupby(classes).transform("nunique").to_numpy() == 1
    spared = np.isin(codes, codes[in_one_clump])
    return pd.factorize(np.where(spared, -1 - np.arange(len(codes)), codes))[0]


def _as_frame(X: ArrayLike | pd.DataFrame) -> pd.DataFrame | None:
    """Any table as a DataFrame, or None for what is no table, such as a list of documents."""
    if sparse.issparse(X):
        return pd.DataFrame(sketch(X))
    if not isinstance(X, pd.DataFrame):
        if len(getattr(X, "shape", ())) != 2:
            return None
        X = pd.DataFrame(np.asarray(X), copy=False).infer_objects()
    table = X.set_axis(range(X.shape[1]), axis=1)  # a name may repeat
    try:
        hash(tuple(table.iloc[:1].to_numpy().ravel()))
    except TypeError:  # cells that hold lists or arrays
        return None
    return table
