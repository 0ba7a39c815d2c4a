"""Give a search's winner probabilities and a threshold, from its training rows alone."""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax
from sklearn.base import BaseEstimator, clone
from sklearn.ensemble import StackingClassifier
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import FixedThresholdClassifier

from evo.assessment.fitting.held_out import HeldOut
from evo.assessment.fitting.threshold import threshold
from evo.assessment.fitting.trial import Trial
from evo.assessment.parts import class_codes, part
from evo.models import plain_model
from evo.objective.data import Data, take
from evo.objective.quiet import quiet

LEAST_SLOPE = 1e-3  # per standard deviation; probabilities never rank rows against the model


def usable_model(trial: Trial) -> BaseEstimator:
    """The fitted search's model as plain scikit-learn. It takes the chosen columns.

    A classifier gets ``predict_proba`` if it has only decision values, and predicts as it did
    unless the trial asks for a sensitivity.
    """
    search, measure = trial.search, trial.measure
    model = plain_model(getattr(search, "ensemble_", search.best_estimator_))
    calibrates = hasattr(model, "decision_function") and not hasattr(model, "predict_proba")
    if trial.data.classes is None or not (calibrates or measure.sensitivity):
        return model

    if len(model.classes_) < len(trial.data.classes):
        trial = replace(trial, data=replace(trial.data, classes=model.classes_))
    train, support = trial.train, getattr(search, "support_", None)
    winner = clone(search.ensemble_) if hasattr(search, "ensemble_") else trial.winner
    held_out = HeldOut(trial.folds, trial.refitter(winner))
    evidence, rows = held_out.evidence(support, {}, ranked=True), held_out.rows
    one_of_each = part(train, np.unique(class_codes(train), return_index=True)[1])
    if support is not None:
        one_of_each = replace(one_of_each, X=take(one_of_each.X, None, np.flatnonzero(support)))
    cut = None
    if calibrates:
        slope, shift = _fit_softmax(evidence, rows)
        model = _with_softmax(model, slope, shift, one_of_each)
        evidence = softmax(slope * evidence + shift, axis=1)
        if measure.positive is not None:  # where the model's own decision value is 0
            cut = softmax(shift)[model.classes_.tolist().index(measure.positive)]
    if measure.sensitivity:
        cut = threshold(evidence, rows, measure)
    if cut is None:
        return model
    wrapper = FixedThresholdClassifier(
        FrozenEstimator(model), threshold=float(cut), pos_label=measure.positive
    )
    return wrapper.fit(one_of_each.X, one_of_each.y)


def _fit_softmax(decisions: np.ndarray, rows: Data) -> tuple[float, np.ndarray]:
    """The slope and each class's shift that make decision values log-probabilities.

    For two classes this is Platt's scaling (1999). More classes get a slope alone, which
    leaves the likeliest class the predicted one.
    """
    codes, (n_rows, n_classes) = class_codes(rows), decisions.shape
    # Platt's targets: a class of n rows is trusted to (n + 1) / (n + 2).
    doubt = 1 / (np.bincount(codes)[codes] + 2)
    targets = np.repeat(doubt[:, None] / (n_classes - 1), n_classes, axis=1)
    targets[np.arange(n_rows), codes] = 1 - doubt
    weights = np.ones(n_rows) if rows.weights is None else rows.weights
    weights = weights[:, None] / weights.sum()
    unit = decisions.std() or 1.0
    shifted = np.array([0.0, 1.0]) if n_classes == 2 else np.zeros(n_classes)

    def loss(point: np.ndarray) -> tuple[float, np.ndarray]:
        logs = log_softmax(point[0] * decisions / unit + point[1] * shifted, axis=1)
        errors = weights * (np.exp(logs) - targets)
        gradient = np.array([(errors * decisions).sum() / unit, (errors * shifted).sum()])
        return -(weights * targets * logs).sum(), gradient

    best = minimize(loss, [1.0, 0.0], jac=True, bounds=[(LEAST_SLOPE, None), (None, None)]).x
    return best[0] / unit, best[1] * shifted


def _with_softmax(model: Any, slope: float, shift: np.ndarray, rows: Data) -> BaseEstimator:
    """Put a logistic regression with these coefficients on top of a model's decision values."""
    stacked = StackingClassifier(
        [("model", model)], LogisticRegression(), cv="prefit", stack_method="decision_function"
    )
    with quiet:
        top = stacked.fit(rows.X, rows.y).final_estimator_
    top.coef_ = slope * np.eye(len(top.coef_))
    top.intercept_ = shift[-len(top.coef_) :]
    return stacked
