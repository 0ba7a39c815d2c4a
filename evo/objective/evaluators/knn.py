"""``KNeighborsClassifier`` and ``KNeighborsRegressor``, by Euclidean distance."""

from typing import ClassVar

import numpy as np
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor

from evo.objective.data import Fold
from evo.objective.evaluators import compiled as rule
from evo.objective.evaluators.compiled import Compiled, Rules, Settings, Unsupported
from evo.objective.kernels import neighbors
from evo.objective.per_fold import per_fold
from evo.objective.predictions import Computed, Values
from evo.objective.tables import Prepared

TRAIN_BLOCK, TEST_BLOCK = 512, 192  # rows of one matrix product, which stays in the CPU's cache


class CompiledNeighbors(Compiled):
    """Brute force by matrix products. Of equally near rows, the neighbour is drawn by lot."""

    name = "compiled k-NN"
    meaning = "ties by lot"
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
        if k > n_train or tree_is_faster or n_train > neighbors.LOT:
            raise Unsupported
        # A row as the origin removes offsets, and keeps whole numbers whole so that ties are exact.
        centred = np.subtract(table, table[:, :1], dtype=float)
        nearest = _nearest(centred, fold, k)

        targets, weights, totals = fold.train_targets[nearest], None, k
        if settings["weights"] == "distance":
            distances = neighbors.distances(centred[:, :n_train], centred[:, n_train:], nearest)
            exact = distances == 0
            weights = np.where(exact.any(axis=0), exact, 1 / distances)
            totals = weights.sum(axis=0)
        if fold.data.classes is None:
            weighted = targets if weights is None else weights * targets
            return Computed(fold, weighted.sum(axis=0) / totals)
        cells, n_cells = targets * n_test + np.arange(n_test), len(fold.present) * n_test
        votes = np.bincount(cells.ravel(), None if weights is None else weights.ravel(), n_cells)
        votes = votes.reshape(-1, n_test)
        return Computed(fold, votes.argmax(axis=0), proba=lambda: (votes / totals).T)


def _nearest(table: Values, fold: Fold, k: int) -> Values:
    """Give each test row's nearest training rows, shaped (k, n_test)."""
    n_train, n_rows = len(fold.train), table.shape[1]
    norms, (lots, owners) = np.einsum("ft,ft->t", table, table), _lots(fold)
    if not norms.max() < 1e300:
        raise Unsupported
    parts = []
    for first in range(n_train, n_rows, TEST_BLOCK):
        test = slice(first, first + TEST_BLOCK)
        keys = np.full((k, len(lots[test])), neighbors.FARTHEST)
        for start in range(0, n_train, TRAIN_BLOCK):
            train = slice(start, min(start + TRAIN_BLOCK, n_train))
            products = table[:, train].T @ table[:, test]
            neighbors.keep_nearest(
                products, norms[train], norms[test], lots[train], lots[test], keys
            )
        parts.append(owners[(keys & neighbors.LOT) ^ lots[test]])
    return parts[0] if len(parts) == 1 else np.hstack(parts)


@per_fold
def _lots(fold: Fold) -> tuple[Values, Values]:
    """Draw a lot for each row; and give the training row that owns each lot."""
    rng, n_train = np.random.default_rng(0), len(fold.train)
    lots = rng.permutation(n_train)
    return np.append(lots, rng.integers(neighbors.LOT, size=len(fold.test))), lots.argsort()
