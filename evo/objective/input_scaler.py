"""The ways to present standardised columns to a network, as one setting."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.pipeline import FeatureUnion, make_pipeline
from sklearn.preprocessing import (
    FunctionTransformer,
    QuantileTransformer,
    RobustScaler,
    SplineTransformer,
    StandardScaler,
)
from sklearn.utils.validation import check_is_fitted

from evo.errors import InputError

# Each scaling's number of knots, each of which adds one input for each column.
SCALINGS = {"standard": 0, "robust": 0, "splines": 4, "fine_splines": 8}
N_QUANTILES = 50


class InputScaler(TransformerMixin, BaseEstimator):
    """Rescales each standardised column on its own, with a ``model_`` of scikit-learn's classes.

    Parameters
    ----------
    scaling : "standard", "robust", "splines" or "fine_splines"
        "standard" changes nothing. "robust" centres on the median, divides by the range between
        the quartiles, and pulls in the tails with arcsinh. The splines add triangular functions
        of a value's rank to that, with which a small network can learn steps and bumps.

    Attributes
    ----------
    origins_ : array of shape (n_outputs,)
        The input column of each output column.
    """

    def __init__(self, scaling: str = "standard") -> None:
        self.scaling = scaling

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        """Fit ``model_``."""
        if self.scaling not in SCALINGS:
            raise InputError(f"scaling must be one of {list(SCALINGS)}, got {self.scaling!r}.")
        n_rows, n_columns = np.shape(X)
        columns, n_knots = np.arange(n_columns), SCALINGS[self.scaling]
        model = _function(None) if self.scaling == "standard" else _robust()
        if n_knots:
            model = FeatureUnion([("value", model), ("rank", _splines(n_knots, n_rows, n_columns))])
        self.model_ = model.fit(X)
        self.origins_ = np.concatenate([columns, columns.repeat(n_knots)])
        return self

    def transform(self, X: ArrayLike) -> NDArray[np.floating]:
        """Transform with ``model_``."""
        check_is_fitted(self)
        return self.model_.transform(X)

    def get_feature_names_out(self, input_features: ArrayLike | None = None) -> NDArray[np.object_]:
        """Name the output columns."""
        return self.model_.get_feature_names_out(input_features)


def _function(ufunc: np.ufunc | None) -> FunctionTransformer:
    return FunctionTransformer(ufunc, feature_names_out="one-to-one")


def _robust() -> BaseEstimator:
    return make_pipeline(RobustScaler(), _function(np.arcsinh), StandardScaler())


def _splines(n_knots: int, n_rows: int, n_columns: int) -> BaseEstimator:
    ranks = QuantileTransformer(n_quantiles=min(N_QUANTILES, n_rows), subsample=None)
    knots = np.linspace([0] * n_columns, 1, n_knots)  # given, as a constant column has no range
    return make_pipeline(ranks, SplineTransformer(knots=knots, degree=1))
