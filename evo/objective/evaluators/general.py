"""Any scikit-learn estimator, fitted by scikit-learn."""

from copy import deepcopy
from functools import cached_property

import numpy as np
from sklearn import config_context
from sklearn.base import BaseEstimator
from sklearn.utils import get_tags

from evo.objective.adapters import Adapter, AutoModel
from evo.objective.column_lists import follow_subset
from evo.objective.data import Fold, Indices, take
from evo.objective.estimators import configured, fit, last_step
from evo.objective.evaluators.compiled import Settings
from evo.objective.evaluators.svm import pairwise_leads
from evo.objective.predictions import Values, leads_of
from evo.objective.prepared import Prepared


class General:
    """Fits copies of an estimator, on the user's data or on a prepared table."""

    def __init__(self, estimator: BaseEstimator, seed: int) -> None:
        self.estimator, self.seed = estimator, seed
        self._pairwise = get_tags(estimator).input_tags.pairwise
        self._plain = configured(estimator, {}, seed)
        self._plain_is_valid = False

    def predict(self, fold: Fold, columns: Indices | None, params: Settings) -> Fitted:
        """Fit on the data as they came."""
        X = take(fold.data.X, None, fold.train if self._pairwise else columns)
        return self._fit(take(X, fold.train), take(X, fold.test), fold, params, columns)

    def predict_table(self, table: Prepared, fold: Fold, params: Settings) -> Fitted:
        """Fit on a prepared table, which is known to be finite."""
        X, n = table.T.copy(), len(fold.train)
        with config_context(assume_finite=True):
            return self._fit(X[:n], X[n:], fold, params)

    def _fit(
        self,
        train: object,
        test: object,
        fold: Fold,
        params: Settings,
        columns: Indices | None = None,
    ) -> Fitted:
        # A deep copy of a clone is several times quicker than another clone.
        model = configured(self.estimator, params, self.seed) if params else deepcopy(self._plain)
        follow_subset(model, fold.data.X, columns)
        y, groups = take(fold.data.y, fold.train), take(fold.data.groups, fold.train)
        with config_context(skip_parameter_validation=self._plain_is_valid and not params):
            fit(model, train, y, groups, fold.train_weights, fold.train_params)
        self._plain_is_valid |= not params
        return Fitted(model, test, fold)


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
