"""A numeric copy of whatever a table holds, for the rankings."""

from numbers import Number

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from evo.objective.data import Indices, Table, plain_frame, take

MAX_CATEGORIES = 20  # of a text column, the commonest get an indicator each
N_PARTS = 5  # of the rows, each of which gets its categories' means from the others


def encode(X: Table) -> tuple[Table, Indices]:
    """Give X as float32 with NaN for gaps, and the column of X behind each of its columns."""
    if isinstance(X, np.ndarray) and X.dtype.names:  # a survival target's event and time
        X = np.hstack([X[name] for name in X.dtype.names])
    origins = np.arange(X.shape[1])
    if sparse.issparse(X):
        encoded = sparse.csr_array(X, dtype=np.float32, copy=True)
        encoded.data[~np.isfinite(encoded.data)] = 0
        return encoded, origins
    if _is_numeric(X):
        values = np.array(X, float)
    else:
        blocks = [_encode_column(cells) for cells in np.asarray(X, object).T]
        values, origins = np.hstack(blocks), origins.repeat([block.shape[1] for block in blocks])
    values[np.isinf(values)] = np.nan
    # Shift and scale in float64, so that float32 keeps the differences between rows.
    values -= np.fmin.reduce(values)
    values /= np.fmax(np.fmax.reduce(values), 1e-300)
    return values.astype(np.float32), origins


def target_means(X: Table, rows: Indices, Y: NDArray) -> tuple[NDArray[np.float32], Indices]:
    """Give each text column of many categories as their means of a centred Y, and its origin.

    A row's mean comes from other rows alone, so that it does not give its own target away.
    """
    blocks, origins = [np.empty((len(rows), 0))], []
    frame = pd.DataFrame() if _is_numeric(X) else plain_frame(take(X, rows))
    parts = np.random.default_rng(0).permutation(len(rows)) % N_PARTS
    for at in np.flatnonzero(frame.dtypes == "object"):
        codes, categories = frame.iloc[:, at].map(str).factorize()
        if MAX_CATEGORIES < len(categories) < len(rows):
            sums = np.zeros((len(categories), N_PARTS, 1 + Y.shape[1]))
            np.add.at(sums, (codes, parts), np.column_stack([np.ones(len(rows)), Y]))
            others = sums.sum(axis=1)[codes] - sums[codes, parts]
            blocks.append(others[:, 1:] / (others[:, :1] + 1))
            origins += [at] * Y.shape[1]
    return np.hstack(blocks).astype(np.float32), np.array(origins, np.intp)


def _is_numeric(X: Table) -> bool:
    dtypes = set(X.dtypes) if hasattr(X, "dtypes") else {X.dtype}
    return all(isinstance(dtype, np.dtype) and dtype.kind in "biuf" for dtype in dtypes)


def varying_columns(X: Table, origins: Indices) -> NDArray[np.bool_]:
    """Mark the columns that hold more than one value, from what `encode` gave."""
    if sparse.issparse(X):
        return abs(X).sum(axis=0) > 0
    return np.bincount(origins, (X != 0).any(axis=0)) > 0  # a constant is encoded as 0


def _encode_column(cells: NDArray[np.object_]) -> NDArray[np.float64]:
    """Text is categories even where it is spelt in digits, as it is for the default models."""
    gaps = pd.isna(cells)
    kinds = set(map(type, cells[~gaps]))
    has_text = any(issubclass(kind, str) for kind in kinds)
    if not has_text and any(issubclass(kind, Number) for kind in kinds):
        return np.where(gaps, np.nan, cells).astype(float)[:, None]
    column = pd.Series(cells)
    codes = pd.factorize(column.map(str).where(column.notna()), use_na_sentinel=False)[0]
    commonest = np.argsort(-np.bincount(codes), kind="stable")[:MAX_CATEGORIES]
    return (codes[:, None] == commonest).astype(float)
