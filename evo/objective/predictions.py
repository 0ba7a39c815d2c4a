"""What a fitted model says about a fold's test rows, whichever evaluator fitted it."""

from collections.abc import Callable
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator
from sklearn.utils.metaestimators import available_if

from evo.objective.data import Fold

Values = NDArray[Any]


class Predictions(Protocol):
    """The interface between evaluators and scoring."""

    def predicted(self) -> Values:
        """Give numbers, or positions in ``fold.present``."""

    def leads(self) -> Values | None:
        """Give how far each class is ahead of its best rival, shaped (n_test, n_present)."""

    def probabilities(self) -> Values:
        """Give each class's probability, in the same shape, if the model has any."""

    def for_scorer(self) -> tuple[Any, Any]:
        """Give the estimator and X that a scikit-learn scorer is called with."""


def leads_of(confidence: Values) -> Values:
    """Turn decision values or probabilities into `Predictions.leads`."""
    if confidence.ndim == 1:
        return confidence[:, None] * [-1.0, 1.0]
    ordered = np.sort(confidence, axis=1)
    first, second = ordered[:, -1:], ordered[:, -2:-1]
    return confidence - np.where(confidence == first, second, first)


class Computed(BaseEstimator):
    """A compiled evaluator's output, which stands in for the estimator before a scorer."""

    def __init__(
        self,
        fold: Fold,
        values: Values,
        decision: Callable[[], Values] | None = None,
        proba: Values | None = None,
        lead: Values | None = None,
    ) -> None:
        self.fold, self.values = fold, values
        self.decision, self.proba, self.lead = decision, proba, lead

    def predicted(self) -> Values:
        return self.values

    def leads(self) -> Values | None:
        if self.lead is not None:
            return self.lead
        return leads_of(self.decision_function(None) if self.proba is None else self.proba)

    def probabilities(self) -> Values:
        return self.predict_proba(None)

    def for_scorer(self) -> tuple[Any, Any]:
        return self, None

    @property
    def classes_(self) -> Values:
        return self.fold.labels

    def predict(self, X: Any) -> Values:
        return self.values if self.fold.data.classes is None else self.classes_[self.values]

    @available_if(lambda self: self.decision is not None)
    def decision_function(self, X: Any) -> Any:
        return self.decision and self.decision()

    @available_if(lambda self: self.proba is not None)
    def predict_proba(self, X: Any) -> Any:
        return self.proba

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.estimator_type = "regressor" if self.fold.data.classes is None else "classifier"
        return tags
