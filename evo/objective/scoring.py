"""Turn predictions into the user's score, and into a smooth fitness."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.special import expit
from sklearn import config_context
from sklearn.base import ClassifierMixin, RegressorMixin
from sklearn.metrics import check_scoring, get_scorer, get_scorer_names
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier

from evo.errors import InputError
from evo.objective.data import Data, Fold, take
from evo.objective.estimators import last_step
from evo.objective.predictions import Predictions, Values

SHARPNESS = 3.0  # a row's smooth credit is the logistic of this times its class's lead
RELATIVE_SHARPNESS = 8.0  # the same, for a lead in units of the fold's mean one


def _mean(values: Values, fold: Fold) -> float:
    if fold.test_weights is None:
        return values.sum() / len(values)
    return (values * fold.test_weights).sum() / fold.test_weights.sum()


def _class_mean(values: Values, fold: Fold) -> float:
    numbers, totals = fold.test_classes
    sums = np.bincount(numbers, values if fold.test_weights is None else values * fold.test_weights)
    shares = sums[totals != 0] / totals[totals != 0]
    return shares.sum() / len(shares)


def _squared_error(predicted: Values, fold: Fold) -> float:
    return _mean((predicted - fold.test_targets) ** 2, fold)


def _r2(predicted: Values, fold: Fold) -> float:
    if len(predicted) < 2:
        raise ValueError("R² is not defined on a test fold of one row; choose another scoring.")
    error = _squared_error(predicted, fold)
    variance = _mean((fold.test_targets - _mean(fold.test_targets, fold)) ** 2, fold)
    return 1 - error / variance if variance else float(error == 0)


# Common metrics, without scikit-learn's checks on every call. The first kind averages a credit.
ACCURACIES = {"accuracy": _mean, "balanced_accuracy": _class_mean}
ERRORS: dict[str, Callable[[Values, Fold], float]] = {
    "r2": _r2,
    "neg_mean_squared_error": lambda predicted, fold: -_squared_error(predicted, fold),
    "neg_root_mean_squared_error": lambda predicted, fold: (
        -(_squared_error(predicted, fold) ** 0.5)
    ),
    "neg_mean_absolute_error": lambda predicted, fold: (
        -_mean(abs(predicted - fold.test_targets), fold)
    ),
}
OWN_SCORES = {
    ClassifierMixin.score: "accuracy",
    KNeighborsClassifier.score: "accuracy",
    RegressorMixin.score: "r2",
}


class Scoring:
    """Scores predictions.

    ``smooth`` asks for a smooth fitness, where the metric has one. ``tuning`` says that it will
    be compared between models with different settings.
    """

    def __init__(
        self, estimator: Any, scoring: Any, data: Data, smooth: bool, tuning: bool = False
    ) -> None:
        if isinstance(scoring, str) and scoring not in get_scorer_names():
            raise InputError(
                f"scoring={scoring!r} is unknown; sklearn.metrics.get_scorer_names() lists them."
            )
        if not (scoring is None or isinstance(scoring, str) or callable(scoring)):
            raise InputError(f"scoring must be one scorer's name or a callable, got {scoring!r}.")
        if scoring is None:
            own = getattr(type(last_step(estimator)[1]), "score", None)
            scoring = OWN_SCORES.get(own)
        self.scorer = check_scoring(estimator, scoring)
        self.needs_only_predictions = needs_only_predictions(self.scorer)
        quick = ERRORS if data.classes is None else ACCURACIES
        known = isinstance(scoring, str) and scoring in quick and data.targets is not None
        self.metric = scoring if known else None
        self.smooth = smooth and self.metric in ACCURACIES
        self.tuning = tuning
        # A network is trained to give good probabilities, so they say more than its hits do.
        self.by_brier = tuning and type(last_step(estimator)[1]) is MLPClassifier

    def __call__(self, predictions: Predictions, fold: Fold) -> tuple[float, float]:
        """Give the score and the fitness."""
        if self.metric in ACCURACIES:
            average = ACCURACIES[self.metric]
            score = average(predictions.predicted() == fold.test_targets, fold)
            if self.smooth and (credit := self._credit(predictions, fold)) is not None:
                return _finite(score), _finite(average(credit, fold))
        elif self.metric:
            score = ERRORS[self.metric](predictions.predicted(), fold)
        else:
            y = take(fold.data.y, fold.test)
            score = call_scorer(self.scorer, *predictions.for_scorer(), y, fold.test_weights)
        return _finite(score), float(score)

    def _credit(self, predictions: Predictions, fold: Fold) -> Values | None:
        """Give each test row a credit from 0 to 1, by how clearly its class wins."""
        truth = fold.test_targets
        if self.by_brier and len(fold.present) > 1:
            errors = predictions.probabilities() - (truth[:, None] == np.arange(len(fold.present)))
            return (1 - (errors**2).sum(axis=1) / 2) * (truth >= 0)
        if (leads := predictions.leads()) is None:
            return None
        lead = leads[np.arange(len(truth)), np.maximum(truth, 0)]
        sharpness = SHARPNESS
        if self.tuning:  # settings such as C change the scale of the leads, which is no merit
            sharpness = RELATIVE_SHARPNESS / (abs(lead).mean() or 1)
        return expit(sharpness * lead) * (truth >= 0)


def needs_only_predictions(scorer: Any) -> bool:
    """Tell a scorer of ``make_scorer`` from a callable that may look at the estimator or at X."""
    return type(scorer) is type(get_scorer("accuracy"))


def call_scorer(scorer: Any, model: Any, X: Any, y: Any, weights: Any) -> float:
    """Call a scorer, with the weights if it takes any."""
    if weights is None:
        return scorer(model, X, y)
    with config_context(enable_metadata_routing=False):
        try:
            return scorer(model, X, y, sample_weight=weights)
        except TypeError as error:
            if "sample_weight" not in str(error):
                raise
            return scorer(model, X, y)


def _finite(score: float) -> float:
    if not math.isfinite(score):
        raise ValueError(f"The score is {score}.")
    return float(score)
