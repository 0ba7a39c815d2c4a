"""The `Predictions` of an estimator that scikit-learn has fitted."""

from functools import cached_property

import numpy as np
from sklearn.base import BaseEstimator

from evo.objective.adapters import Adapter, AutoModel
from evo.objective.data import Fold
from evo.objective.estimators import last_step
from evo.objective.evaluators.svm import pairwise_leads
from evo.objective.predictions import Values, leads_of


class Fitted:
    """A fitted estimator with its test rows."""

    def __init__(self, model: BaseEstimator, X: object, fold: Fold) -> None:
        self.model, self.X, self.fold = model, X, fold

    def predicted(self) -> Values:
        return self._predicted

    @cached_property
    def _predicted(self) -> Values:
        values = np.asarray(self.model.predict(self.X)).reshape(len(self.fold.test))
        if self.fold.data.classes is None:
            return values
        places = self.fold.labels.searchsorted(values).clip(max=len(self.fold.labels) - 1)
        if (self.fold.labels[places] != values).any():
            raise ValueError("The estimator predicts values that are not class labels of y.")
        return places

    def response(self, method: str) -> Values | None:
        if not hasattr(self.model, method):
            return None
        return np.asarray(getattr(self.model, method)(self.X))

    def leads(self) -> Values | None:
        n_classes, last = len(self.fold.present), self._last_model()
        if n_classes > 2 and hasattr(last, "decision_function_shape"):  # one against one
            last.decision_function_shape = "ovo"  # the default is mostly a count of votes
            last.break_ties = False
            return pairwise_leads(self.model.decision_function(self.X), n_classes)
        for method in ("decision_function", "predict_proba"):
            if n_classes > 1 and (values := self.response(method)) is not None:
                n_columns = 2 if values.ndim == 1 else values.shape[1]
                return leads_of(values.astype(float)) if n_columns == n_classes else None
        return None

    def trained_probabilities(self) -> Values | None:
        last = self._last_model()
        has_loss = hasattr(last, "loss_") and not hasattr(last, "decision_function")
        return self.response("predict_proba") if has_loss and len(self.fold.present) > 1 else None

    def _last_model(self) -> BaseEstimator:
        """Give the model at the end of a pipeline, or the one that an adapter there has fitted."""
        last = last_step(self.model)[1]
        return last_step(last.model_)[1] if isinstance(last, Adapter | AutoModel) else last

    def for_scorer(self) -> tuple[BaseEstimator, object]:
        return self.model, self.X
