"""Set a classifier's threshold so that it finds a given share of the positive rows."""

from typing import Any

import numpy as np
from scipy import stats

from evo.assessment.parts import class_codes
from evo.assessment.scores.measure import Measure
from evo.assessment.scores.responses import Responses
from evo.objective.data import Data, Table


def threshold(evidence: np.ndarray, rows: Data, measure: Measure) -> float:
    """The evidence for the positive class from which a row counts as positive.

    If the k-th lowest of n positive rows is the threshold, it finds a share s of new ones
    with the chance that Binomial(n, 1 - s) is at least k. The median makes that a half or more.
    """
    assert rows.classes is not None and measure.sensitivity is not None
    positive = rows.classes.tolist().index(measure.positive)
    found = class_codes(rows) == positive
    if not found.any():
        return float(evidence[:, positive].min())
    values, n_found = evidence[found, positive], found.sum()
    k = max(stats.binom.median(n_found, 1 - measure.sensitivity), 1)
    weights = None if rows.weights is None else rows.weights[found]
    return float(np.quantile(values, (k - 0.5) / n_found, method="inverted_cdf", weights=weights))


class Thresholded:
    """A classifier of two classes that predicts by a threshold on its evidence."""

    def __init__(self, model: Any, cut: float, positive: Any) -> None:
        self._model, self._cut, self._positive = model, cut, positive

    def __getattr__(self, name: str) -> Any:
        return getattr(self._model, name)

    def predict(self, X: Table) -> np.ndarray:
        classes = self._model.classes_
        positive = classes.tolist().index(self._positive)
        evidence = Responses(self._model, X, classes).evidence()[:, positive]
        return classes[np.where(evidence >= self._cut, positive, 1 - positive)]

    def __sklearn_tags__(self) -> Any:
        return self._model.__sklearn_tags__()
