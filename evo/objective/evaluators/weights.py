"""The weight of each training row, from ``class_weight`` and the user's own weights."""

import numpy as np

from evo.objective.data import Fold
from evo.objective.evaluators.compiled import Unsupported, one_of, positive
from evo.objective.per_fold import per_fold
from evo.objective.predictions import Values

ClassWeight = str | dict[object, float] | None


def is_class_weight(value: object) -> bool:
    """Accept what `row_weights` understands."""
    if isinstance(value, dict):
        return all(map(positive, value.values()))
    return one_of(None, "balanced")(value)


def row_weights(fold: Fold, class_weight: ClassWeight) -> Values | None:
    """Give the weights, or None if all are 1. "balanced" counts rows, whatever their weights."""
    if class_weight is None:
        return fold.train_weights
    by_class = _named(fold, class_weight) if isinstance(class_weight, dict) else _balanced(fold)
    return by_class if fold.train_weights is None else by_class * fold.train_weights


@per_fold
def _balanced(fold: Fold) -> Values:
    counts = np.bincount(fold.train_targets)
    return (counts.mean() / counts)[fold.train_targets]


def _named(fold: Fold, class_weight: dict[object, float]) -> Values:
    labels = fold.labels.tolist()
    if not class_weight.keys() <= set(labels):  # scikit-learn decides whether that is an error
        raise Unsupported
    return np.array([class_weight.get(label, 1) for label in labels], float)[fold.train_targets]
