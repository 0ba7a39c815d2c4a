"""The weight of each training row, from ``class_weight`` and the user's own weights."""

import numpy as np

from evo.objective.data import Fold
from evo.objective.evaluators.compiled import Unsupported, one_of, positive
from evo.objective.predictions import Values

type ClassWeight = str | dict[object, float] | None


def is_class_weight(value: object) -> bool:
    """Accept what `row_weights` understands."""
    if isinstance(value, dict):
        return all(map(positive, value.values()))
    return one_of(None, "balanced")(value)


def row_weights(
    fold: Fold, class_weight: ClassWeight, balance_weights: bool = False
) -> Values | None:
    """Give the weights, or None if all are 1.

    "balanced" evens out the classes' numbers of rows, or with ``balance_weights`` their weights.
    """
    given = fold.train_weights
    if class_weight is None:
        return given
    if isinstance(class_weight, dict):
        by_class = _named(fold, class_weight)
    else:
        totals = np.bincount(fold.train_targets, given if balance_weights else None)
        by_class = (totals.mean() / totals)[fold.train_targets]
    return by_class if given is None else by_class * given


def _named(fold: Fold, class_weight: dict[object, float]) -> Values:
    labels = fold.labels.tolist()
    if not class_weight.keys() <= set(labels):  # scikit-learn decides whether that is an error
        raise Unsupported
    return np.array([class_weight.get(label, 1) for label in labels], float)[fold.train_targets]
