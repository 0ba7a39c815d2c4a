"""Any scikit-learn estimator, fitted by scikit-learn."""

from copy import deepcopy

from sklearn import config_context
from sklearn.base import BaseEstimator
from sklearn.utils import get_tags

from evo.objective.column_lists import follow_subset
from evo.objective.data import Fold, Indices, take
from evo.objective.estimators import configured, fit
from evo.objective.evaluators.compiled import Settings
from evo.objective.evaluators.fitted import Fitted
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
