"""What an assessment scores by: the scoring's name, its scorer, and the positive class."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np
from sklearn import metrics
from sklearn.base import BaseEstimator, is_classifier
from sklearn.linear_model import GammaRegressor, PoissonRegressor, TweedieRegressor

from evo.assessment.scores.responses import Responses
from evo.errors import InputError
from evo.models import class_weight_for
from evo.objective.data import Data, Table
from evo.objective.estimators import last_step
from evo.objective.metrics import Truth, recognise
from evo.objective.metrics.hits import Accuracy
from evo.objective.quiet import quiet
from evo.objective.scoring import OWN_SCORES, call_scorer, needs_only_predictions

OF_ONE_CLASS = ("f1", "precision", "recall", "jaccard", "average_precision")
BRIER_SCORES = ("neg_brier_score", "d2_brier_score")  # which must be told a class that is text
LIKELIHOOD_RATIOS = ("positive_likelihood_ratio", "neg_negative_likelihood_ratio")
NEED_POSITIVE = (*OF_ONE_CLASS, *BRIER_SCORES, *LIKELIHOOD_RATIOS)
UNNAMED = "score"
_DEVIANCE_POWERS = {PoissonRegressor: 1, GammaRegressor: 2}


@dataclass(frozen=True)
class Measure:
    """How every method of an assessment is scored.

    Attributes
    ----------
    name : str
        scikit-learn's name of the scoring, "d2" for a share of deviance, or `UNNAMED`.
    scoring : str or callable
        What makes a search pursue this measure.
    positive : label or None
        The positive one of two classes.
    sensitivity : float or None
        The share of the positive rows that each model's threshold is set to find.
    """

    name: str
    scoring: Any
    scorer: Callable[..., float]
    classifies: bool
    positive: Any = None
    sensitivity: float | None = None
    accuracy: Accuracy | None = None  # the scorer without its slow checks, if it is one

    @property
    def needs_only_responses(self) -> bool:
        return needs_only_predictions(self.scorer)

    @property
    def class_weight(self) -> str | None:
        """What the stock baselines get: "balanced" if a rare class counts as much as another."""
        return class_weight_for(self.scoring)

    @property
    def task(self) -> str:
        return "classification" if self.classifies else "regression"

    def __call__(self, model: Any, test: Data) -> float:
        if self.accuracy and isinstance(model, Responses) and test.targets is not None:
            truth = Truth(test.targets, test.weights)
            return float(self.accuracy.of_hits(model.predict(test.X).ravel() == test.y, truth))
        with quiet:  # a small part may lack a class
            return float(call_scorer(self.scorer, model, test.X, test.y, test.weights))


def make_measure(
    estimator: BaseEstimator,
    scoring: Any,
    data: Data,
    positive: Any = None,
    sensitivity: float | None = None,
) -> Measure:
    """Settle one scoring. None stands for the estimator's own ``score``."""
    two_classes = data.classes is not None and len(data.classes) == 2
    if not two_classes and (positive is not None or sensitivity is not None):
        asked = "positive" if sensitivity is None else "sensitivity"
        found = "is a quantity" if data.classes is None else f"has {len(data.classes)}"
        raise InputError(f"{asked} needs a target of two classes, but this one {found}.")
    if sensitivity is not None and not (isinstance(sensitivity, Real) and 0 < sensitivity < 1):
        raise InputError(f"sensitivity is a share between 0 and 1, not {sensitivity!r}.")
    positive = positive_class(data.y, positive) if two_classes else None
    name, scoring = _own_scoring(estimator) if scoring is None else _named(scoring)
    if name in NEED_POSITIVE and two_classes and positive != 1:
        scoring = _for_class(name, positive)
    scorer = metrics.check_scoring(estimator, scoring)
    quick = recognise(scorer, data.classes)
    accuracy = quick if isinstance(quick, Accuracy) else None
    return Measure(name, scoring, scorer, is_classifier(estimator), positive, sensitivity, accuracy)


def positive_class(y: np.ndarray, given: Any = None) -> Any:
    """The label that is given, or its text. By default 1 beside 0 or -1, and else the rarer."""
    classes, counts = np.unique(y, return_counts=True)
    labels = classes.tolist()
    if given is None:
        return labels[1] if labels in ([0, 1], [-1, 1]) or counts[1] <= counts[0] else labels[0]
    for label in labels:
        if given == label or given in (str(label), f"{label:g}" if isinstance(label, Real) else ""):
            return label
    raise InputError(f"The positive class {given!r} is not one of the classes {labels}.")


def _named(scoring: Any) -> tuple[str, Any]:
    if not (callable(scoring) or scoring in metrics.get_scorer_names()):
        raise InputError(
            f"scoring={scoring!r} is unknown; sklearn.metrics.get_scorer_names() lists them."
        )
    return scoring if isinstance(scoring, str) else UNNAMED, scoring


def _own_scoring(estimator: BaseEstimator) -> tuple[str, Any]:
    """The name of what an estimator's ``score`` gives, and a scoring that fits other models."""
    model = last_step(estimator)[1]
    own = getattr(type(model), "score", None)
    if own in OWN_SCORES:
        return _named(OWN_SCORES[own])
    if isinstance(model, PoissonRegressor | GammaRegressor | TweedieRegressor):
        power = _DEVIANCE_POWERS.get(type(model)) or model.power
        return "d2", metrics.make_scorer(metrics.d2_tweedie_score, power=power)
    scoring = getattr(model, "scoring", None)
    if isinstance(scoring, Mapping | list | tuple | set):  # a search scores by the one it refits
        return _named(scoring[model.refit] if isinstance(scoring, Mapping) else model.refit)
    if scoring not in (None, "warn"):  # "warn" stands for a default
        return _named(scoring)
    if getattr(model, "estimator", None) is not None:  # a wrapper, which passes the score on
        return _own_scoring(model.estimator)
    if own is None:
        raise InputError(f"{type(model).__name__} has no score method, so give a scoring.")
    return UNNAMED, _Borrowed(type(model))


@dataclass(frozen=True)
class _Borrowed:
    """The ``score`` method of one kind of model, as a scorer for any model."""

    kind: Any

    def __call__(self, model: Any, X: Table, y: Any, **weights: Any) -> float:
        if isinstance(last_step(model)[1], self.kind) or hasattr(model, "best_estimator_"):
            return model.score(X, y, **weights)
        return self.kind.score(model, X, y, **weights)


def _for_class(name: str, positive: Any) -> Any:
    sign = {"greater_is_better": not name.startswith("neg_")}
    if name in BRIER_SCORES:
        brier = metrics.d2_brier_score if name.startswith("d2") else metrics.brier_score_loss
        return metrics.make_scorer(
            brier, response_method="predict_proba", pos_label=positive, **sign
        )
    if name in LIKELIHOOD_RATIOS:
        which = LIKELIHOOD_RATIOS.index(name)
        return metrics.make_scorer(_likelihood_ratio, which=which, pos_label=positive, **sign)
    ranks = name == "average_precision"
    response = ("decision_function", "predict_proba") if ranks else "predict"
    metric = getattr(metrics, f"{name}_score")
    return metrics.make_scorer(metric, response_method=response, pos_label=positive)


def _likelihood_ratio(
    y: np.ndarray,
    predicted: np.ndarray,
    which: int,
    pos_label: Any,
    sample_weight: np.ndarray | None = None,
) -> float:
    actual, called = np.asarray(y) == pos_label, np.asarray(predicted) == pos_label
    return metrics.class_likelihood_ratios(
        actual, called, labels=[False, True], sample_weight=sample_weight, replace_undefined_by=1.0
    )[which]
