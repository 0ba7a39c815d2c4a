"""The ways to present standardised columns to a network, as one setting."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.pipeline import FeatureUnion, make_pipeline
from sklearn.preprocessing import (
    FunctionTransformer,
    MinMaxScaler,
    QuantileTransformer,
    RobustScaler,
    StandardScaler,
)
from sklearn.utils.validation import check_is_fitted

from evo.errors import InputError

# Each scaling's number of bumps, each of which adds one input for each column.
SCALINGS = {"standard": 0, "robust": 0, "bumps": 4, "fine_bumps": 8}
N_QUANTILES = 50
SPACING = 3  # at which a bump has fallen to a tenth by the next one's centre


class InputScaler(TransformerMixin, BaseEstimator):
    """Rescales each standardised column on its own, with a ``model_`` of scikit-learn's classes.

    Parameters
    ----------
    scaling : "standard", "robust", "bumps" or "fine_bumps"
        "standard" changes nothing. "robust" centres on the median, divides by the range between
        the quartiles, and pulls in the tails with arcsinh. The other two add 4 or 8 bumps
        along the column's ranks, with which a small network can learn a jagged dependence.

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
            raise InputError(
                f"The 'scaling' parameter must be one of {list(SCALINGS)}, got {self.scaling!r}."
            )
        n_rows, n_columns = np.shape(X)
        n_bumps = SCALINGS[self.scaling]
        model = _function(None) if self.scaling == "standard" else _robust()
        if n_bumps:
            model = FeatureUnion([("value", model), ("rank", _bumps(n_bumps, n_rows))])
        self.model_ = model.fit(X)
        self.origins_ = np.tile(np.arange(n_columns), 1 + n_bumps)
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


def _bumps(n_bumps: int, n_rows: int) -> BaseEstimator:
    """Give 1 / cosh of a rank's distance from each of some evenly spaced centres.

    ``SplineTransformer`` learns as well, but a saved one holds SciPy's private types.
    """
    ranks = QuantileTransformer(n_quantiles=min(N_QUANTILES, n_rows), subsample=None)
    bumps = []
    for centre in range(n_bumps):
        distance = MinMaxScaler((-SPACING * centre, SPACING * (n_bumps - 1 - centre)))
        bump = make_pipeline(distance, _function(np.cosh), _function(np.reciprocal))
        bumps.append((f"bump{centre}", bump))
    return make_pipeline(ranks, FeatureUnion(bumps))
