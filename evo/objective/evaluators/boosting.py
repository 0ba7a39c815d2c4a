"""``HistGradientBoostingClassifier`` and ``HistGradientBoostingRegressor``, on few rows."""

from typing import ClassVar

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor

from evo.objective.data import Fold
from evo.objective.evaluators import compiled as rule
from evo.objective.evaluators.compiled import Compiled, Rules, Settings, Unsupported
from evo.objective.kernels.boosting import GRADIENT, HESSIAN, N_BINS, add_tree
from evo.objective.predictions import Computed, Values, from_logits, probabilities_of
from evo.objective.prepared import Columns, Prepared

MOST_ROWS = 10_000  # beyond these scikit-learn stops early, and is about as fast


class CompiledBoosting(Compiled):
    """Grows the same trees, without the Python that scikit-learn runs for every split."""

    name = "compiled boosting"
    models = (HistGradientBoostingClassifier, HistGradientBoostingRegressor)
    rules: ClassVar[Rules] = {
        "learning_rate": rule.positive,
        "max_iter": rule.whole,
        "max_leaf_nodes": lambda value: value is None or (rule.whole(value) and value > 1),
        "max_depth": lambda value: value is None or rule.whole(value),
        "min_samples_leaf": rule.whole,
        "l2_regularization": rule.non_negative,
        "early_stopping": rule.one_of("auto", False),
        "random_state": rule.seed,
    }

    def predict(self, columns: Columns, fold: Fold, settings: Settings) -> Computed:
        n, is_quantity = len(fold.train), fold.data.classes is None
        if n > MOST_ROWS or fold.train_weights is not None:
            raise Unsupported
        table = columns.after(_binned).values()
        Y, first = _outputs(fold)
        raw = np.repeat(first[:, None], table.shape[1], axis=1)
        sizes = [int(min(settings[name] or n, n)) for name in ("max_leaf_nodes", "max_depth")]
        sizes.append(int(settings["min_samples_leaf"]))
        shrinkage = float(settings["l2_regularization"]), float(settings["learning_rate"])
        slopes = np.ones((len(Y), 2, n), np.float32)
        for _ in range(settings["max_iter"]):
            if is_quantity:
                slopes[:, GRADIENT] = raw[:, :n] - Y
            else:
                chances = probabilities_of(raw[:, :n].T).T[-len(Y) :]
                slopes[:, GRADIENT], slopes[:, HESSIAN] = chances - Y, chances * (1 - chances)
            for own_slopes, own_raw in zip(slopes, raw, strict=True):
                add_tree(table, own_slopes, *sizes, *shrinkage, own_raw)
        return Computed(fold, raw[0, n:]) if is_quantity else from_logits(fold, raw[:, n:].T)


def _outputs(fold: Fold) -> tuple[Values, Values]:
    """Give the targets of each series of trees, and the constant that it starts from."""
    y = fold.train_targets
    if fold.data.classes is None:
        return y[None], y.mean(keepdims=True)
    Y = y == np.arange(len(fold.present))[:, None]
    logs = np.log(Y.mean(axis=1))
    return (Y[1:], np.diff(logs)) if len(Y) == 2 else (Y, logs - logs.mean())


def _binned(table: Prepared, n_train: int) -> Values:
    """Number each column's bins. They part at the training values' midpoints, or at quantiles."""
    bins = np.zeros(table.shape, np.uint8)
    for numbers, column in zip(bins, table, strict=True):
        train = column[:n_train].astype(float)
        distinct = np.unique(train)
        edges = (distinct[:-1] + distinct[1:]) / 2
        if len(distinct) > N_BINS:
            shares = np.linspace(0, 100, N_BINS + 1)[1:-1]
            edges = np.percentile(train, shares, method="averaged_inverted_cdf")
        numbers[:] = edges.searchsorted(column)
    return bins
