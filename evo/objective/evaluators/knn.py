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

        targets, weights, totals = fold.train_targets.take(nearest), None, k
        if settings["weights"] == "distance":
            distances = neighbors.distances(centred, n_train, nearest)
            exact = distances == 0
            weights = np.where(exact.any(axis=1, keepdims=True), exact, 1 / distances)
            totals = weights.sum(axis=1, keepdims=True)
        if fold.data.classes is None:
            weighted = targets if weights is None else weights * targets
            return Computed(fold, (weighted / totals).sum(axis=1))
        n_cells = n_test * len(fold.present)
        cells = targets + np.arange(0, n_cells, len(fold.present))[:, None]
        votes = np.bincount(cells.ravel(), None if weights is None else weights.ravel(), n_cells)
        votes = votes.reshape(n_test, -1)
        return Computed(fold, votes.argmax(axis=1), proba=lambda: votes / totals)


def _nearest(table: Values, fold: Fold, k: int) -> Values:
    """Give each test row's nearest training rows, shaped (n_test, k)."""
    n_train, n_rows = len(fold.train), table.shape[1]
    norms, (lots, owners) = np.einsum("ft,ft->t", table, table), _lots(fold)
    if not np.add.reduce(norms) < 1e300:
        raise Unsupported
    keys = np.empty((n_rows - n_train, k), np.int64)
    keys.fill(neighbors.FARTHEST)
    for test in range(n_train, n_rows, TEST_BLOCK):
        tests = table[:, test : test + TEST_BLOCK].T
        for train in range(0, n_train, TRAIN_BLOCK):
            products = tests @ table[:, train : min(train + TRAIN_BLOCK, n_train)]
            neighbors.keep_nearest(products, norms, lots, test, train, keys[test - n_train :])
    return owners.take((keys & neighbors.LOT) ^ lots[n_train:, None])


@per_fold
def _lots(fold: Fold) -> tuple[Values, Values]:
    """Draw a lot for each row; and give the training row that owns each lot."""
    rng, n_train = np.random.default_rng(0), len(fold.train)
    lots = rng.permutation(n_train)
    return np.append(lots, rng.integers(neighbors.LOT, size=len(fold.test))), lots.argsort()
