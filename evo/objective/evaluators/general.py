"""Any scikit-learn estimator, fitted by scikit-learn."""

from copy import deepcopy
from typing import Any

import numpy as np
from sklearn import config_context
from sklearn.svm import SVC, NuSVC
from sklearn.utils import get_tags

from evo.objective.data import Fold, Indices, take
from evo.objective.estimators import configured, fit, last_step
from evo.objective.kernels.svm import vote
from evo.objective.predictions import Values, leads_of
from evo.objective.tables import Table


class Fitted:
    """A fitted estimator with its test rows, as `Predictions`."""

    def __init__(self, model: Any, X: Any, fold: Fold) -> None:
        self.model, self.X, self.fold = model, X, fold

    def predicted(self) -> Values:
        values = np.asarray(self.model.predict(self.X)).reshape(len(self.fold.test))
        if self.fold.data.classes is None:
            return values
        places = self.fold.labels.searchsorted(values).clip(max=len(self.fold.labels) - 1)
        if (self.fold.labels[places] != values).any():
            raise ValueError("The estimator predicts values that are not class labels of y.")
        return places

    def leads(self) -> Values | None:
        n_classes, last = len(self.fold.present), last_step(self.model)[1]
        if isinstance(last, SVC | NuSVC) and n_classes > 2:
            last.decision_function_shape = "ovo"  # the default is mostly a count of votes
            last.break_ties = False
            pairs = self.model.decision_function(self.X)
            return vote(np.ascontiguousarray(pairs.T), n_classes)[2]
        for method in ("decision_function", "predict_proba"):
            if n_classes > 1 and hasattr(self.model, method):
                leads = leads_of(np.asarray(getattr(self.model, method)(self.X), float))
                return leads if leads.shape[1] == n_classes else None
        return None

    def probabilities(self) -> Values:
        return self.model.predict_proba(self.X)

    def for_scorer(self) -> tuple[Any, Any]:
        return self.model, self.X


class General:
    """Fits copies of an estimator, on the user's data or on a prepared table."""

    def __init__(self, estimator: Any, seed: int) -> None:
        self.estimator, self.seed = estimator, seed
        self._pairwise = get_tags(estimator).input_tags.pairwise
        self._plain = configured(estimator, {}, seed)
        self._plain_is_valid = False

    def predict(self, fold: Fold, columns: Indices | None, params: dict[str, Any]) -> Fitted:
        """Fit on the data as they came."""
        X = take(fold.data.X, None, fold.train if self._pairwise else columns)
        return self._fit(take(X, fold.train), take(X, fold.test), fold, params)

    def predict_table(self, table: Table, fold: Fold, params: dict[str, Any]) -> Fitted:
        """Fit on a prepared table, which is known to be finite."""
        X, n = table.T.copy(), len(fold.train)
        with config_context(assume_finite=True):
            return self._fit(X[:n], X[n:], fold, params)

    def _fit(self, train: Any, test: Any, fold: Fold, params: dict[str, Any]) -> Fitted:
        # A deep copy of a clone is several times quicker than another clone.
        model = configured(self.estimator, params, self.seed) if params else deepcopy(self._plain)
        y, groups = take(fold.data.y, fold.train), take(fold.data.groups, fold.train)
        with config_context(skip_parameter_validation=self._plain_is_valid and not params):
            fit(model, train, y, groups, fold.train_weights)
        self._plain_is_valid |= not params
        return Fitted(model, test, fold)
