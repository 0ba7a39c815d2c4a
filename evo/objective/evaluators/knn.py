"""``KNeighborsClassifier`` and ``KNeighborsRegressor``, by Euclidean distance."""

from typing import ClassVar

import numpy as np
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor

from evo.objective.data import Fold
from evo.objective.evaluators import compiled as rule
from evo.objective.evaluators.compiled import Compiled, Rules, Settings, Unsupported
from evo.objective.kernels import neighbors
from evo.objective.predictions import Computed
from evo.objective.tables import Prepared

BLOCK = 512  # rows on each side of one matrix product, so that it stays in the CPU's cache


class CompiledNeighbors(Compiled):
    """Brute force by matrix products. Of equally near rows, the first is the neighbour."""

    name = "compiled k-NN"
    models = (KNeighborsClassifier, KNeighborsRegressor)
    rules: ClassVar[Rules] = {
        "n_neighbors": rule.whole,
        "weights": rule.one_of("uniform", "distance"),
        "metric": rule.one_of("minkowski", "euclidean"),
        "algorithm": rule.one_of("auto", "brute", "kd_tree", "ball_tree"),
        "leaf_size": rule.whole,
        "n_jobs": lambda value: value is None or isinstance(value, int),
    }

    def predict(self, table: Prepared, fold: Fold, settings: Settings) -> Computed:
        n_train, n_test, k = len(fold.train), len(fold.test), settings["n_neighbors"]
        tree_is_faster = n_train > 1000 * 1.5 ** min(len(table), 20)
        if k > n_train or tree_is_faster:
            raise Unsupported
        # A row as the origin removes offsets, and keeps whole numbers whole so that ties are exact.
        centred = np.subtract(table, table[:, :1], dtype=float)
        train, test = centred[:, :n_train], centred[:, n_train:]
        half_norms = np.einsum("ft,ft->t", train, train) / 2
        if not half_norms.max() < 1e300:
            raise Unsupported
        keys, nearest = np.full((n_test, k), np.inf), np.zeros((n_test, k), np.intp)
        for first in range(0, n_test, BLOCK):
            rows = slice(first, first + BLOCK)
            for start in range(0, n_train, BLOCK):
                products = test[:, rows].T @ train[:, start : start + BLOCK]
                neighbors.keep_nearest(
                    products, half_norms[start:], start, keys[rows], nearest[rows]
                )

        weights = np.ones((n_test, k))
        if settings["weights"] == "distance":
            distances = neighbors.distances(train, test, nearest)
            exact = distances == 0
            weights = np.where(exact.any(axis=1, keepdims=True), exact, 1 / distances)
        targets, totals = fold.train_targets[nearest], weights.sum(axis=1)
        if fold.data.classes is None:
            return Computed(fold, (weights * targets).sum(axis=1) / totals)
        n_classes = len(fold.present)
        cells = targets + n_classes * np.arange(n_test)[:, None]
        votes = np.bincount(cells.ravel(), weights.ravel(), n_test * n_classes).reshape(n_test, -1)
        return Computed(fold, votes.argmax(axis=1), proba=votes / totals[:, None])
