"""Quick feature rankings."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from evo.method.constants import DEFAULT, Method
from evo.method.encoding import encode, target_means
from evo.objective.data import Data, Indices
from evo.objective.evaluators.cholesky import solve
from evo.objective.kernels.forest import importances

MAX_SPARSE_COLUMNS = 2000  # of a sparse table, those most related to the target are made dense
MAX_OUTPUTS = 10  # of a multi-output target, that trees are grown for
Merits = NDArray[np.float64]


class Ranker:
    """Some rows, standardised by themselves alone, and the rankings that they give.

    Each ranking gives a merit to every column of X; higher is better.
    """

    def __init__(
        self,
        data: Data,
        encoded: tuple[Any, Indices],
        rows: Indices,
        seed: int,
        method: Method = DEFAULT,
    ) -> None:
        self.method = method
        self.rng, self.n_features = np.random.default_rng(seed), data.X.shape[1]
        (X, self.origins), weights = encoded, data.weights
        if weights is not None and weights[rows].any():
            rows = rows[weights[rows] > 0]
        else:
            weights = np.ones(len(data.y))
        if len(rows) > method.ranking_rows:
            rows = self.rng.choice(rows, method.ranking_rows, replace=False)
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
        else:
            means, behind = target_means(data.X, rows, self.Y)
            if len(behind):
                X, self.origins = np.hstack([X, means]), np.concatenate([self.origins, behind])
        self.Z = _standardised(X.T)

    def forest(self, n_trees: int) -> Merits:
        """Rank by importance in fully grown, extremely randomised trees."""
        return self._by_column(self._importances(n_trees, 2))

    def related(self) -> NDArray[np.bool_]:
        """Mark the columns whose correlation with the target is no chance."""
        z_squares = (self.Z @ self.Y) ** 2 / (self.Y**2).sum(axis=0).clip(min=1e-30)
        return self._by_column(z_squares.max(axis=1) > self.method.related_z**2) > 0

    def rankings(self) -> list[Merits]:
        """Rank in two ways: against redundancy, and for interactions."""
        (n_features, n_rows), method = self.Z.shape, self.method
        affordable = method.tree_work / (n_rows * n_features**0.5)
        n_trees = int(np.clip(affordable, method.fewest_trees, method.most_trees))
        broad = focused = self._importances(n_trees, max(2, n_rows // 100))
        for _ in range(method.focus_rounds):  # favoured features find their partners
            favour = focused + method.focus_floor
            focused = self._importances(method.fewest_trees, max(6, n_rows // 100), favour)
        return [self._by_column(m) for m in (self._ridge_elimination(broad), focused)]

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
        """Refit a ridge model and drop its weakest features, until one is left.

        Features that do well in the trees are shrunk less, which steadies the order.
        """
        method, root = self.method, np.sqrt(self.weights)
        scales = np.sqrt(importance + method.tree_floor).astype(np.float32)
        Z, Y = self.Z * root * scales[:, None], self.Y * root[:, None]
        order, n_rows = np.arange(len(Z)), Z.shape[1]
        while (count := len(Z)) > 1:
            wide = count > n_rows
            gram = Z.T @ Z if wide else Z @ Z.T
            penalty = gram.trace() * (1 / n_rows + method.ranking_shrinkage / count)
            gram.flat[:: len(gram) + 1] += penalty or 1
            solution = solve(gram, Y if wide else Z @ Y)
            coefficients = Z @ solution if wide else solution
            weights = np.sqrt(np.einsum("fc,fc->f", coefficients, coefficients))
            strongest = np.argsort(-weights * scales[order[:count]], kind="stable")
            order[:count] = order[strongest]
            share = method.fine_share if count <= method.fine_count else method.coarse_share
            Z = Z[strongest[: int(share * count)]]
        return 1 / (order.argsort() + 3)

    def _by_column(self, merits: Merits) -> Merits:
        """A text column counts as its best indicator, or many categories would win by number."""
        best = np.zeros(self.n_features)
        np.maximum.at(best, self.origins, merits)
        return best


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
