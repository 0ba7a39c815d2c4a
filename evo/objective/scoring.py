"""Turn predictions into the user's score, and into a smooth fitness."""

import math
from collections.abc import Callable
from copy import copy
from dataclasses import replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn import config_context
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.metrics import check_scoring, get_scorer, get_scorer_names
from sklearn.neighbors import KNeighborsClassifier

from evo.errors import InputError
from evo.objective.data import Data, Fold, Table, take
from evo.objective.estimators import last_step
from evo.objective.metrics import Truth, Undefined, recognise
from evo.objective.metrics.hits import Accuracy
from evo.objective.per_fold import per_fold
from evo.objective.predictions import Predictions
from evo.objective.routing import gathered

OWN_SCORES = {
    ClassifierMixin.score: "accuracy",
    KNeighborsClassifier.score: "accuracy",
    RegressorMixin.score: "r2",
}


class Scoring:
    """Scores predictions.

    ``smooth`` asks for a smooth fitness, where the metric has one. ``tuning`` says that it will
    be compared between models with different settings.

    Attributes
    ----------
    metric : Metric or None
        The scorer's quick stand-in.
    smooth : bool
        Whether the fitness differs from the score.
    """

    def __init__(
        self,
        estimator: BaseEstimator,
        scoring: object,
        data: Data,
        smooth: bool,
        tuning: bool = False,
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
        self.metric = None if data.targets is None else recognise(self.scorer, data.classes)
        if set(data.score_params or ()) - {"sample_weight"}:  # only the scorer knows their use
            self.metric = None
        if isinstance(self.metric, Accuracy):
            self.metric = replace(self.metric, relative=tuning, by_brier=tuning)
        self.smooth = bool(smooth and self.metric and self.metric.smooth_form)
        self._is_named = isinstance(scoring, str)

    @property
    def meaning(self) -> str:
        """Names the fitness, unless it is the score or the smooth form of an accuracy's name."""
        is_accuracy = self._is_named and isinstance(self.metric, Accuracy)
        return self.metric.smooth_form if self.metric and self.smooth and not is_accuracy else ""

    @property
    def by_brier(self) -> bool:
        """Whether a candidate that offers trained probabilities is judged by them."""
        return self.smooth and isinstance(self.metric, Accuracy) and self.metric.by_brier

    def across_models(self) -> Self:
        """Give the same for unlike models: the Brier score is not on the scale of the leads."""
        other = copy(self)
        if isinstance(self.metric, Accuracy):
            other.metric = replace(self.metric, by_brier=False)
        return other

    def __call__(self, predictions: Predictions, fold: Fold) -> tuple[float, float]:
        """Give the score and the fitness."""
        try:
            if self.metric is None:
                raise Undefined
            if self.smooth:
                score, fitness = self.metric.score_and_fitness(predictions, _truth(fold))
            else:
                score = fitness = self.metric.score(predictions, _truth(fold))
        except Undefined:
            y, weights = take(fold.data.y, fold.test), fold.test_weights
            model, X = predictions.for_scorer()
            score = fitness = call_scorer(self.scorer, model, X, y, weights, **fold.test_params)
        return _finite(score), _finite(fitness)


@per_fold
def _truth(fold: Fold) -> Truth:
    if fold.data.classes is None:
        return Truth(fold.test_targets, fold.test_weights)
    targets, n_known = fold.test_targets, len(fold.present)
    numbers = np.where(targets < 0, n_known - 1 - targets, targets)
    return Truth(numbers, fold.test_weights, n_known)


def needs_only_predictions(scorer: object) -> bool:
    """Tell a scorer of ``make_scorer`` from a callable that may look at the estimator or at X."""
    return type(scorer) is type(get_scorer("accuracy"))


def call_scorer(
    scorer: Callable[..., float],
    model: BaseEstimator,
    X: Table,
    y: ArrayLike,
    weights: ArrayLike | None,
    **routed: object,
) -> float:
    """Call a scorer, with the weights if it takes any, and with what routing sends it."""
    if routed:
        return scorer(model, X, y, **gathered(None, weights, routed))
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
