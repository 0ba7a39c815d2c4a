"""scikit-learn regressors, adapted to work on any subset and on a target in any unit.

Each fits a ``model_`` that is made of scikit-learn's own classes alone.
"""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.compose import TransformedTargetRegressor
from sklearn.cross_decomposition import PLSRegression
from sklearn.neural_network import MLPRegressor
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVR
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted


class Adapter:
    """Takes the settings of the class ``plain``, and predicts with ``model_``."""

    plain: Any
    model_: Any

    def predict(self, X: Any) -> Any:
        """Predict with ``model_``."""
        check_is_fitted(self)
        return self.model_.predict(X)


class CappedPLS(Adapter, RegressorMixin, BaseEstimator):
    """PLS with at most ``n_components``. scikit-learn's refuses a subset of fewer features."""

    plain = PLSRegression

    def __init__(self, n_components: int = 2) -> None:
        self.n_components = n_components

    def fit(self, X: Any, y: Any) -> Self:
        """Fit ``model_``, with no more components than X has room for."""
        room = min(int(np.count_nonzero(np.ptp(X, axis=0))), len(X) - 1)
        self.model_ = PLSRegression(max(min(self.n_components, room), 1)).fit(X, y)
        return self


class ScaledTarget(Adapter, BaseEstimator):
    """Learns a standardised target. Unlike a wrapper, it leaves the settings their names."""

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Fit ``model_``, a ``TransformedTargetRegressor``."""
        model = TransformedTargetRegressor(
            self.plain(**self.get_params()), transformer=StandardScaler(), check_inverse=False
        )
        weights = {} if sample_weight is None else {"sample_weight": sample_weight}
        self.model_ = model.fit(X, y, **weights)
        return self


class ScaledMLP(ScaledTarget, MLPRegressor):
    """``MLPRegressor``, whose initial weights and step sizes suit only a target near 0."""

    plain = MLPRegressor
    partial_fit = available_if(lambda self: False)(MLPRegressor.partial_fit)


class ScaledSVR(ScaledTarget, SVR):
    """``SVR``, whose ``C`` and ``epsilon`` are in the target's unit."""

    plain = SVR
