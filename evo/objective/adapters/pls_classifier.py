"""Partial least squares for classes."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.cross_decomposition import PLSRegression
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import label_binarize
from sklearn.utils.validation import check_is_fitted

from evo.objective.adapters.regressors import Adapter, CappedPLS


class PLSClassifier(Adapter, ClassifierMixin, BaseEstimator):
    """Linear discriminant analysis on the PLS components of the classes' indicators.

    Taking the largest fitted indicator instead would hide a class that lies between two others.
    """

    plain = PLSRegression

    def __init__(self, n_components: int = 2) -> None:
        self.n_components = n_components

    def fit(self, X: np.ndarray, y: ArrayLike) -> Self:
        """Fit ``model_``, with no more components than X has room for."""
        self.classes_ = np.unique(y)
        pls = CappedPLS(self.n_components).fit(X, label_binarize(y, classes=self.classes_)).model_
        self.model_ = make_pipeline(pls, LinearDiscriminantAnalysis().fit(pls.transform(X), y))
        return self

    def decision_function(self, X: ArrayLike) -> np.ndarray:
        """Give the decision values of ``model_``."""
        check_is_fitted(self)
        return self.model_.decision_function(X)

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """Give the probabilities of ``model_``."""
        check_is_fitted(self)
        return self.model_.predict_proba(X)
