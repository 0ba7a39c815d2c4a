"""Metrics of predicted probabilities, which are smooth as they are."""

import numpy as np

from evo.objective.metrics.metric import Metric, Truth, Undefined
from evo.objective.predictions import Predictions, Values


class LogLoss(Metric):
    """The mean logarithm of the probability given to the true class."""

    def score(self, predictions: Predictions, truth: Truth) -> float:
        given = truth.of_own_class(_probabilities(predictions, truth))
        eps = np.finfo(given.dtype).eps
        return truth.mean(np.log(np.minimum(np.maximum(given, eps), 1 - eps)))


class Brier(Metric):
    """The negative squared error of the probabilities; of one of them, if there are two."""

    def score(self, predictions: Predictions, truth: Truth) -> float:
        error = truth.mean(squared_errors(_probabilities(predictions, truth), truth))
        return -error / 2 if truth.n_known == 2 else -error


def squared_errors(probabilities: Values, truth: Truth) -> Values:
    """Give each row's squared error, summed over the classes."""
    errors = probabilities - truth.is_class
    return np.einsum("rc,rc->r", errors, errors)


def _probabilities(predictions: Predictions, truth: Truth) -> Values:
    probabilities = predictions.response("predict_proba")
    if probabilities is None or not truth.has_same_classes:
        raise Undefined
    return probabilities
