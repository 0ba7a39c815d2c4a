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
MAX_OUTPUTS = 10  # of a multi-output target, that trees are grown for
TREE_WORK = 2e6  # trees x rows x tries a node; small tables get more trees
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


def varying_columns(X: Any, origins: Indices) -> NDArray[np.bool_]:
    """Mark the columns that hold more than one value, from what `encode` gave."""
    if sparse.issparse(X):
        return abs(X).sum(axis=0) > 0
    return np.bincount(origins, (X != 0).any(axis=0)) > 0  # a constant is encoded as 0


def _encode_column(cells: NDArray[Any]) -> NDArray[Any]:
    import pandas as pd

    column = pd.Series(cells)
    numbers = pd.to_numeric(column, errors="coerce")
    if numbers.isna().sum() == column.isna().sum():
        return numbers.to_numpy(float, na_value=np.nan)[:, None]
    codes = pd.factorize(column.map(str))[0]
    commonest = np.argsort(-np.bincount(codes), kind="stable")[:MAX_CATEGORIES]
    return (codes[:, None] == commonest).astype(float)


class Ranker:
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
        return self._by_column(self._importances(n_trees, 2))

    def rankings(self) -> list[Merits]:
        """Rank in three ways: for many weak effects, for interactions, and against redundancy."""
        n_features, n_rows = self.Z.shape
        n_trees = int(np.clip(TREE_WORK / (n_rows * n_features**0.5), 60, 400))
        broad = focused = self._importances(n_trees, max(2, n_rows // 100))
        for _ in range(2):  # trees that favour the important features find their partners
            focused = self._importances(60, max(6, n_rows // 100), focused + 0.15)
        return [self._by_column(m) for m in (broad, focused, self._ridge_elimination(broad))]

    def _importances(self, n_trees: int, min_split: int, favour: Merits | None = None) -> Merits:
        """Give importances that average 1. Features are tried in proportion to ``favour``."""
        n_features = len(self.Z)
        pool = np.arange(n_features)
        if favour is not None:
            pool = pool.repeat(np.rint(4 * favour / favour.mean()).astype(int))
        settings = pool, n_trees, int(n_features**0.5), min_split, self.rng.integers(2**62)
        total = np.zeros(n_features)
        for values in self.values[:MAX_OUTPUTS]:
            total += importances(self.Z, self.channels, values, self.weights, *settings)
        return total / (total.mean() or 1)

    def _ridge_elimination(self, importance: Merits) -> Merits:
        """Refit a ridge model and drop its weakest third, until one feature is left.

        Features that do well alone or in the trees are shrunk less, which steadies the order.
        """
        root = np.sqrt(self.weights)
        Z, Y = self.Z * root, self.Y * root[:, None]
        alone = ((Z @ Y) ** 2 / (Y**2).sum(axis=0).clip(min=1e-30)).sum(axis=1)
        scales = (alone**0.125 * (importance + 0.3) ** 0.25).astype(np.float32)
        Z *= scales[:, None]
        order = np.arange(len(Z))
        while (count := len(Z)) > 1:
            wide = count > Z.shape[1]
            gram = Z.T @ Z if wide else Z @ Z.T
            gram.flat[:: len(gram) + 1] += gram.trace() / Z.shape[1] or 1
            solution = np.linalg.solve(gram, Y if wide else Z @ Y)
            weights = np.linalg.norm(Z @ solution if wide else solution, axis=1)
            strongest = np.argsort(-weights * scales[order[:count]], kind="stable")
            order[:count] = order[strongest]
            Z = Z[strongest[: count * 2 // 3]]
        return 1 / (order.argsort() + 3)

    def _by_column(self, merits: Merits) -> Merits:
        return np.bincount(self.origins, merits, self.n_features).astype(float)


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
