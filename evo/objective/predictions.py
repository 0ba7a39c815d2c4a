"""What a fitted model says about a fold's test rows, whichever evaluator fitted it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, softmax
from sklearn.base import BaseEstimator
from sklearn.utils import Tags
from sklearn.utils.metaestimators import available_if

from evo.objective.data import Fold
from evo.objective.kernels.leads import compare, mark_positive

type Values = NDArray[Any]


class Predictions(Protocol):
    """The interface between evaluators and scoring."""

    def predicted(self) -> Values:
        """Give numbers, or positions in ``fold.present``."""

    def response(self, method: str) -> Values | None:
        """Give what "decision_function" or "predict_proba" gives, if the model has it."""

    def leads(self) -> Values | None:
        """Give how far each class is ahead of its best rival, shaped (n_test, n_present).

        Of two classes, it is only the second one's lead, shaped (n_test,).
        """

    def trained_probabilities(self) -> Values | None:
        """Give the probabilities, if training minimised their loss and the model has no more."""

    def for_scorer(self) -> tuple[BaseEstimator, object]:
        """Give the estimator and X that a scikit-learn scorer is called with."""


def leads_of(confidence: Values) -> Values:
    """Turn decision values or probabilities into `Predictions.leads`."""
    if confidence.ndim == 1:
        return confidence
    if confidence.shape[1] == 2:
        return confidence[:, 1] - confidence[:, 0]
    return _compared(confidence)[1]


def _compared(confidence: Values) -> tuple[Values, Values]:
    winners, leads = np.empty(len(confidence), np.intp), np.empty(confidence.shape)
    compare(np.ascontiguousarray(confidence, float), winners, leads)
    return winners, leads


@dataclass(eq=False, slots=True)
class Computed:
    """A compiled evaluator's `Predictions`. What few scorings need comes from a function."""

    fold: Fold
    values: Values
    decision: Callable[[], Values] | None = None
    proba: Callable[[], Values] | None = None
    lead: Values | None = None  # otherwise it comes from the decision values or probabilities
    has_loss: bool = False  # whether training minimised the loss of the probabilities

    def predicted(self) -> Values:
        return self.values

    def response(self, method: str) -> Values | None:
        respond = self.decision if method == "decision_function" else self.proba
        return respond() if respond else None

    def leads(self) -> Values | None:
        if self.lead is not None:
            return self.lead
        respond = self.decision or self.proba
        return leads_of(respond()) if respond else None

    def trained_probabilities(self) -> Values | None:
        return self.response("predict_proba") if self.has_loss and not self.decision else None

    def for_scorer(self) -> tuple[BaseEstimator, object]:
        return StandIn(self), None


def from_decision(fold: Fold, values: Values) -> Computed:
    """Give the predictions of a classifier that picks the highest decision value."""
    if values.ndim == 1:
        winners, leads = np.empty(len(values), np.intp), np.ascontiguousarray(values, float)
        mark_positive(leads, winners)
    else:
        winners, leads = _compared(values)
    return Computed(fold, winners, lambda: values, None, leads)


def from_logits(fold: Fold, logits: Values) -> Computed:
    """The same for logits, shaped (n_test, n_present); or (n_test, 1) for the second of two."""
    computed = from_decision(fold, logits[:, 0] if logits.shape[1] == 1 else logits)
    computed.proba = lambda: probabilities_of(logits)
    return computed


def probabilities_of(logits: Values) -> Values:
    """Give every class's probability, from logits as `from_logits` takes them."""
    return expit(logits * [-1, 1]) if logits.shape[1] == 1 else softmax(logits, axis=1)


def from_probabilities(fold: Fold, values: Values) -> Computed:
    """Give the predictions of a classifier that picks the likeliest class."""
    winners, leads = _compared(values)
    lead = leads[:, 1] if values.shape[1] == 2 else leads
    return Computed(fold, winners, proba=lambda: values, lead=lead)


class StandIn(BaseEstimator):
    """Answers a scikit-learn scorer with what was computed, whatever X it is asked about."""

    def __init__(self, computed: Computed) -> None:
        self.computed = computed

    @property
    def classes_(self) -> Values:
        return self.computed.fold.labels

    def predict(self, X: object) -> Values:
        values = self.computed.values
        return values if self.computed.fold.data.classes is None else self.classes_[values]

    @available_if(lambda self: self.computed.decision is not None)
    def decision_function(self, X: object) -> Values | None:
        return self.computed.response("decision_function")

    @available_if(lambda self: self.computed.proba is not None)
    def predict_proba(self, X: object) -> Values | None:
        return self.computed.response("predict_proba")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        is_quantity = self.computed.fold.data.classes is None
        tags.estimator_type = "regressor" if is_quantity else "classifier"
        return tags
