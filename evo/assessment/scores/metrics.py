"""The usual metrics of the out-of-fold predictions, by scikit-learn, with their intervals."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from sklearn import config_context, metrics

from evo.assessment.parts import class_codes, part
from evo.assessment.scores.design import Design
from evo.assessment.scores.intervals import Interval, footing_of, scale_of
from evo.assessment.scores.names import sign_of
from evo.objective.data import Indices, take
from evo.objective.quiet import quiet


class Metric(NamedTuple):
    """A function of actual and predicted values, or of probabilities, with ``sample_weight``.

    `like` is a scoring whose interval suits it; a negated one if the metric is an error.
    `rests_on` marks the rows that it is a mean over, from the actual and the predicted values.
    """

    label: str
    function: Callable[..., float]
    like: str
    of_probabilities: bool = False
    rests_on: Callable[[np.ndarray, np.ndarray], np.ndarray] | None = None


def _share_right(actual: np.ndarray, predicted: np.ndarray, sample_weight: np.ndarray) -> float:
    return np.average(actual == predicted, weights=sample_weight)


def _bias(actual: np.ndarray, predicted: np.ndarray, sample_weight: np.ndarray) -> float:
    return np.average(predicted - actual, weights=sample_weight)


def _mean_auc(actual: np.ndarray, shares: np.ndarray, sample_weight: np.ndarray) -> float:
    """Each tested class against the rest."""
    present = np.unique(actual)
    is_class = actual[:, None] == present
    return metrics.roc_auc_score(is_class, shares[:, present], sample_weight=sample_weight)


def _log_loss(actual: np.ndarray, shares: np.ndarray, sample_weight: np.ndarray) -> float:
    labels = np.arange(shares.shape[1] if shares.ndim == 2 else 2)
    return metrics.log_loss(actual, shares, sample_weight=sample_weight, labels=labels)


def _rate(label: str, rests_on: Callable[[np.ndarray, np.ndarray], np.ndarray]) -> Metric:
    return Metric(label, _share_right, "accuracy", rests_on=rests_on)


_ACCURACIES = {
    "accuracy": Metric("Accuracy", _share_right, "accuracy"),
    "balanced_accuracy": Metric(
        "Balanced accuracy", metrics.balanced_accuracy_score, "balanced_accuracy"
    ),
    "mcc": Metric("Matthews correlation", metrics.matthews_corrcoef, "matthews_corrcoef"),
}
_LOG_LOSS = Metric("Log loss", _log_loss, "neg_log_loss", True)
# The positive class is 1 here, and the other 0.
OF_TWO_CLASSES = {
    "roc_auc": Metric("ROC AUC", metrics.roc_auc_score, "roc_auc", True),
    "average_precision": Metric(
        "Average precision", metrics.average_precision_score, "average_precision", True
    ),
    "sensitivity": _rate("Sensitivity", lambda actual, predicted: actual == 1),
    "specificity": _rate("Specificity", lambda actual, predicted: actual == 0),
    "precision": _rate("Precision (PPV)", lambda actual, predicted: predicted == 1),
    "npv": _rate("Negative predictive value", lambda actual, predicted: predicted == 0),
    "f1": Metric("F1", metrics.f1_score, "f1"),
    **_ACCURACIES,
    "brier": Metric("Brier score", metrics.brier_score_loss, "neg_brier_score", True),
    "log_loss": _LOG_LOSS,
}
OF_MORE_CLASSES = {
    **_ACCURACIES,
    "f1_macro": Metric("Macro F1", partial(metrics.f1_score, average="macro"), "f1_macro"),
    "roc_auc": Metric("ROC AUC", _mean_auc, "roc_auc", True),
    "log_loss": _LOG_LOSS,
}
OF_QUANTITIES = {
    "r2": Metric("R²", metrics.r2_score, "r2"),
    "rmse": Metric("RMSE", metrics.root_mean_squared_error, "neg_root_mean_squared_error"),
    "mae": Metric("MAE", metrics.mean_absolute_error, "neg_mean_absolute_error"),
    "bias": Metric("Bias", _bias, "bias"),
}
# About the error of a guess. For the others, it is the standard deviation of the target.
_CHANCE_ERRORS = {"r2": 1.0, "neg_brier_score": 0.25, "neg_log_loss": np.log(2)}
LABELS = {
    name: metric.label
    for name, metric in (OF_MORE_CLASSES | OF_TWO_CLASSES | OF_QUANTITIES).items()
}


def usual_metrics(
    design: Design, predicted: np.ndarray, probabilities: np.ndarray | None
) -> dict[str, tuple[float, Interval]]:
    """Name -> value and interval. The predictions are those of ``design.tested``."""
    tested, positive = design.tested, design.measure.positive
    if tested.targets is None or (design.measure.classifies and tested.classes is None):
        return {}
    if tested.classes is None:
        table, actual, predicted = OF_QUANTITIES, tested.targets, predicted.ravel()
    elif positive is None:
        table, actual = OF_MORE_CLASSES, class_codes(tested)
        predicted = tested.classes.searchsorted(predicted)
    else:
        table, actual = OF_TWO_CLASSES, (tested.y == positive).astype(int)
        predicted = (predicted == positive).astype(int)
        if probabilities is not None:
            probabilities = probabilities[:, tested.classes.tolist().index(positive)]
    with quiet, config_context(skip_parameter_validation=True), np.errstate(all="ignore"):
        return {
            name: _estimate(metric, design, actual, said)
            for name, metric in table.items()
            if (said := probabilities if metric.of_probabilities else predicted) is not None
        }


def _estimate(
    metric: Metric, design: Design, actual: np.ndarray, said: np.ndarray
) -> tuple[float, Interval]:
    tested, sign = design.tested, sign_of(metric.like)
    counts = np.ones(len(actual), bool)
    if metric.rests_on:
        counts = metric.rests_on(actual, said)

    def score(rows: Indices) -> float:
        if not len(rows := rows[counts[rows]]):
            return np.nan
        try:
            weights = take(tested.weights, rows)
            return sign * float(metric.function(actual[rows], said[rows], sample_weight=weights))
        except ValueError, ZeroDivisionError:  # these rows cannot define it
            return np.nan

    # Over all of a drifting series, R² would give credit for the level that each split was told.
    by_split = metric.like == "r2" and design.moves_forward and not design.has_small_fold
    scores = design.average(score) if by_split else design.pool(score)
    if np.isnan(scores.value):
        return np.nan, (np.nan, np.nan)
    rests_on = footing_of(metric.like, part(tested, counts.nonzero()[0]), design.measure.positive)
    lead = _CHANCE_ERRORS.get(metric.like, float(actual.std()))
    if metric.like == "bias":
        lead = float((said - actual).std()) or lead
    scale = scale_of(metric.like, rests_on, scores.value, lead, design.measure.classifies)
    low, high = scale.interval(scores.value, design.margin(scores))
    if sign < 0:
        return abs(scores.value), (float(abs(high)), float(abs(low)))
    return scores.value, (float(low), float(high))
