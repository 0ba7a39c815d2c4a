"""scikit-learn regressors, adapted to work on any subset and on a target in any unit."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.compose import TransformedTargetRegressor
from sklearn.cross_decomposition import PLSRegression
from sklearn.neural_network import MLPRegressor
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVR
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

LEAST_COMPONENT = 1e-8  # the size of its scores, relative to the first one's


class Adapter:
    """Takes the settings of the class ``plain``, and predicts with ``model_``."""

    plain: type[BaseEstimator]
    model_: BaseEstimator

    def predict(self, X: ArrayLike) -> NDArray[np.floating]:
        """Predict with ``model_``."""
        check_is_fitted(self)
        return self.model_.predict(X)


class CappedPLS(Adapter, RegressorMixin, BaseEstimator):
    """PLS with at most ``n_components``. scikit-learn's refuses a subset of fewer features."""

    plain = PLSRegression

    def __init__(self, n_components: int = 2) -> None:
        self.n_components = n_components

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Fit ``model_``, with no more components than X has room for."""
        room = min(int(np.count_nonzero(np.ptp(np.asarray(X), axis=0))), np.shape(X)[0] - 1)
        self.model_ = PLSRegression(max(min(self.n_components, room), 1)).fit(X, y)
        # If columns repeat, the last components are rounding noise, with huge coefficients.
        sizes = np.linalg.norm(self.model_.x_scores_, axis=0)
        if (is_noise := sizes < LEAST_COMPONENT * sizes[0]).any():
            self.model_ = PLSRegression(int(is_noise.argmax())).fit(X, y)
        return self


def on_scaled_target(regressor: BaseEstimator) -> TransformedTargetRegressor:
    """Make a regressor learn a standardised target, and predict in the original unit."""
    return TransformedTargetRegressor(regressor, transformer=StandardScaler(), check_inverse=False)


class ScaledTarget(Adapter, BaseEstimator):
    """Learns a standardised target. Unlike a wrapper, it leaves the settings their names."""

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Fit ``model_``, a ``TransformedTargetRegressor``."""
        model = on_scaled_target(self.plain(**self.get_params()))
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
