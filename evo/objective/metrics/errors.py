"""Metrics of a predicted quantity. Each has the name of scikit-learn's function."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from evo.objective.metrics.metric import Metric, Truth, Undefined
from evo.objective.predictions import Predictions, Values


@dataclass(frozen=True)
class Error(Metric):
    """A function of the predicted numbers, with the sign that makes higher better."""

    function: Callable[[Values, Truth], float]
    sign: int

    def score(self, predictions: Predictions, truth: Truth) -> float:
        return self.sign * self.function(predictions.predicted(), truth)


def mean_squared_error(predicted: Values, truth: Truth) -> float:
    return truth.mean((predicted - truth.targets) ** 2)


def root_mean_squared_error(predicted: Values, truth: Truth) -> float:
    return mean_squared_error(predicted, truth) ** 0.5


def mean_absolute_error(predicted: Values, truth: Truth) -> float:
    return truth.mean(abs(predicted - truth.targets))


def mean_absolute_percentage_error(predicted: Values, truth: Truth) -> float:
    sizes = np.maximum(abs(truth.targets), np.finfo(float).eps)
    return truth.mean(abs(predicted - truth.targets) / sizes)


def median_absolute_error(predicted: Values, truth: Truth) -> float:
    errors = np.sort(abs(predicted - truth.targets))
    if truth.is_weighted or np.isnan(errors[-1]):
        raise Undefined
    return (errors[(len(errors) - 1) // 2] + errors[len(errors) // 2]) / 2


def max_error(predicted: Values, truth: Truth) -> float:
    return float(abs(predicted - truth.targets).max())


def mean_squared_log_error(predicted: Values, truth: Truth) -> float:
    if min(predicted.min(), truth.targets.min()) <= -1:
        raise Undefined
    return truth.mean((np.log1p(predicted) - np.log1p(truth.targets)) ** 2)


def root_mean_squared_log_error(predicted: Values, truth: Truth) -> float:
    return mean_squared_log_error(predicted, truth) ** 0.5


def r2_score(predicted: Values, truth: Truth) -> float:
    if len(predicted) < 2:
        raise ValueError("R² is not defined on a test fold of one row; choose another scoring.")
    return _explained(mean_squared_error(predicted, truth), truth)


def explained_variance_score(predicted: Values, truth: Truth) -> float:
    return _explained(truth.variance(predicted - truth.targets), truth)


def _explained(error: float, truth: Truth) -> float:
    return 1 - error / truth.spread if truth.spread else float(error == 0)
