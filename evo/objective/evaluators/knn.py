"""``KNeighborsClassifier`` and ``KNeighborsRegressor``, by Euclidean distance."""

from typing import ClassVar

import numpy as np
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor

from evo.objective.data import Fold
from evo.objective.evaluators import compiled as rule
from evo.objective.evaluators.compiled import Compiled, Rules, Settings, Unsupported
from evo.objective.kernels import neighbors
from evo.objective.per_fold import per_fold
from evo.objective.predictions import Computed, Values, from_probabilities
from evo.objective.prepared import Columns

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

    def predict(self, columns: Columns, fold: Fold, settings: Settings) -> Computed:
        n_train, n_test, k = len(fold.train), len(fold.test), settings["n_neighbors"]
        tree_is_faster = n_train > 1000 * 1.5 ** min(len(columns), 20)
        if k > n_train or tree_is_faster or n_train > neighbors.LOT:
            raise Unsupported
        table = columns.values()
        shifted, norms = np.empty(table.shape), np.zeros(table.shape[1])
        if not neighbors.shift(np.asarray(table, float), shifted, norms) < 1e300:
            raise Unsupported

        lots, owners = _lots(fold)
        keys = np.empty((n_test, k), np.int64)
        keys.fill(neighbors.FARTHEST)
        for test in range(n_train, n_train + n_test, TEST_BLOCK):
            tests = shifted[:, test : test + TEST_BLOCK].T
            for train in range(0, n_train, TRAIN_BLOCK):
                products = tests @ shifted[:, train : min(train + TRAIN_BLOCK, n_train)]
                neighbors.keep_nearest(products, norms, lots, owners, test, train, keys)

        is_quantity, by_distance = fold.data.classes is None, settings["weights"] == "distance"
        means = np.zeros((n_test, 1 if is_quantity else len(fold.present)))
        neighbors.poll(shifted, keys, lots, owners, fold.train_targets, by_distance, means)
        return Computed(fold, means[:, 0]) if is_quantity else from_probabilities(fold, means)


@per_fold
def _lots(fold: Fold) -> tuple[Values, Values]:
    """Draw a lot for each row; and give the training row that owns each lot."""
    rng, n_train = np.random.default_rng(0), len(fold.train)
    lots = rng.permutation(n_train)
    return np.append(lots, rng.integers(neighbors.LOT, size=len(fold.test))), lots.argsort()
