"""Quick feature rankings, on a numeric copy of whatever the data holds."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from evo.objective.data import Data, Indices, take
from evo.objective.kernels.forest import importances

MAX_ROWS = 2000  # a ranking sees a random sample of a longer table
MAX_SPARSE_COLUMNS = 2000  # of a sparse table, those most related to the target are made dense
MAX_CATEGORIES = 20  # of a text column, the commonest get an indicator each
Merits = NDArray[np.float64]


def encode(X: Any) -> tuple[Any, Indices]:
    """Give X as float32 with NaN for gaps, and the column of X behind each of its columns."""
    origins = np.arange(X.shape[1])
    if sparse.issparse(X):
        encoded = sparse.csr_array(X, dtype=np.float32, copy=True)
        encoded.data[~np.isfinite(encoded.data)] = 0
        return encoded, origins
    try:
        values = np.array(X, float)
    except (TypeError, ValueError):
        blocks = [_encode_column(np.asarray(take(X, None, at))[:, 0]) for at in origins[:, None]]
        values, origins = np.hstack(blocks), origins.repeat([block.shape[1] for block in blocks])
    values[np.isinf(values)] = np.nan
    # Shift and scale in float64, so that float32 keeps the differences between rows.
    values -= np.fmin.reduce(values)
    values /= np.fmax(np.fmax.reduce(values), 1e-300)
    return values.astype(np.float32), origins


def _encode_column(cells: NDArray[Any]) -> NDArray[Any]:
    import pandas as pd

    column = pd.Series(cells)
    numbers = pd.to_numeric(column, errors="coerce")
    if numbers.isna().sum() == column.isna().sum():
        return numbers.to_numpy(float, na_value=np.nan)[:, None]
    codes = pd.factorize(column.map(str))[0]
    commonest = np.argsort(-np.bincount(codes), kind="stable")[:MAX_CATEGORIES]
    return (codes[:, None] == commonest).astype(float)


class Sample:
    """Some rows, standardised by themselves alone, and the rankings that they give.

    Each ranking gives a merit to every column of X; higher is better.
    """

    def __init__(self, data: Data, encoded: tuple[Any, Indices], rows: Indices, seed: int) -> None:
        self.rng, self.n_features = np.random.default_rng(seed), data.X.shape[1]
        (X, self.origins), weights = encoded, data.weights
        if weights is not None and weights[rows].any():
            rows = rows[weights[rows] > 0]
        else:
            weights = np.ones(len(data.y))
        if len(rows) > MAX_ROWS:
            rows = self.rng.choice(rows, MAX_ROWS, replace=False)
        if data.classes is not None and data.targets is not None:
            rows = rows[data.targets[rows].argsort(kind="stable")]  # as the forest wants them
            self.channels = np.unique(data.targets[rows], return_inverse=True)[1]
            Y = self.channels[:, None] == np.arange(self.channels[-1] + 1)
            self.values = np.ones((1, len(rows)), np.float32)
        else:
            self.channels = np.zeros(len(rows), np.intp)
            Y = _standardised(encode(data.y[rows].reshape(len(rows), -1))[0].T).T
            self.values = np.ascontiguousarray(Y.T)
        self.weights = (weights[rows] / weights[rows].mean()).astype(np.float32)
        self.Y = (Y - np.average(Y, axis=0, weights=self.weights)).astype(np.float32)
        X = X[rows]
        if sparse.issparse(X):
            spread = X.power(2).sum(axis=0) - X.sum(axis=0) ** 2 / len(rows)
            related = ((X.T @ self.Y) ** 2).sum(axis=1) / np.maximum(spread, 1e-30)
            self.origins = np.argsort(-related, kind="stable")[:MAX_SPARSE_COLUMNS]
            X = X[:, self.origins].toarray()
        self.Z = _standardised(X.T)

    def forest(self, n_trees: int) -> Merits:
        """Rank by importance in fully grown, extremely randomised trees."""
        return self._by_column(self._importances(n_trees, 2, np.arange(len(self.Z))))

    def _importances(self, n_trees: int, min_split: int, pool: Indices) -> Merits:
        n_tries, seed = int(len(self.Z) ** 0.5), self.rng.integers(2**62)
        return sum(
            importances(
                self.Z, self.channels, values, self.weights, pool, n_trees, n_tries, min_split, seed
            )
            for values in self.values[:10]
        )

    def _by_column(self, merits: Merits) -> Merits:
        return np.bincount(self.origins, merits, self.n_features)


def _standardised(table: NDArray[np.float32]) -> NDArray[np.float32]:
    """Give each row of a (n_features, n_rows) table mean 0 and variance 1; gaps become 0."""
    Z = np.array(table, np.float32, order="C")
    gaps = np.isnan(Z)
    if gaps.any():
        means = np.nansum(Z, axis=1) / np.maximum((~gaps).sum(axis=1), 1)
        Z[gaps] = means[gaps.nonzero()[0]]
    Z -= Z[:, :1].copy()  # a constant becomes exactly 0
    Z -= Z.mean(axis=1, keepdims=True)
    Z /= np.sqrt(np.einsum("ft,ft->f", Z, Z) / Z.shape[1]).clip(min=1e-15)[:, None]
    return Z
