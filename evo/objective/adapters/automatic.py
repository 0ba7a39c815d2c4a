"""The automatic model: a kernel machine or a shrunk linear one, as its settings say.

The settings are relative to the table's size, so that one value suits subsets of any width.
"""

from collections.abc import Mapping
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.compose import TransformedTargetRegressor
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import Ridge, RidgeClassifier
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.svm import SVC
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from evo.errors import InputError
from evo.objective.adapters.landmarks import fit_on_landmarks
from evo.objective.adapters.regressors import on_scaled_target

LINEAR, KERNEL = "linear", "kernel"


class AutoModel(BaseEstimator):
    """Fits ``model_``, a pipeline of scikit-learn's own classes, on standardised columns.

    Parameters
    ----------
    family : "linear" or "kernel"
    squash : bool
        Pull in long tails with arcsinh, and scale again.
    shrinkage : float
        The linear model's penalty, for each row.
    C, width : float
        The kernel machine's inverse penalty, and its ``gamma`` times the number of columns.
    kernel : "rbf" or "laplacian"
        The latter suits steps and kinks, as trees do. It is for a quantity.
    class_weight : None or "balanced"
    """

    most_kernel_rows: int  # beyond these, the kernel is approximated by landmarks

    def __init__(
        self,
        family: str = KERNEL,
        squash: bool = False,
        shrinkage: float = 0.1,
        C: float = 3.0,
        width: float = 1.0,
        kernel: str = "rbf",
        class_weight: str | None = None,
    ) -> None:
        self.family, self.squash, self.shrinkage = family, squash, shrinkage
        self.C, self.width, self.kernel = C, width, kernel
        self.class_weight = class_weight

    def fit(self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Fit ``model_``."""
        if self.family not in (LINEAR, KERNEL):
            raise InputError(f"family is {LINEAR!r} or {KERNEL!r}, got {self.family!r}.")
        n_rows, n_columns = X.shape
        steps = []
        if self.squash:
            steps = [FunctionTransformer(np.arcsinh), StandardScaler(with_mean=False)]
            X = make_pipeline(*steps).fit_transform(X)
        total_weight = n_rows if sample_weight is None else np.asarray(sample_weight).sum()
        settings = self.get_params()
        ridge = self._ridge(alpha=self.shrinkage * total_weight)
        if self.family == LINEAR:
            steps.append(ridge.fit(X, y, sample_weight))
        elif n_rows <= self.most_kernel_rows:
            machine = self._machine(**kernel_settings(settings, n_columns))
            steps.append(machine.fit(X, y, sample_weight=sample_weight))
        else:
            ridge.set_params(alpha=1 / self.C)
            steps += fit_on_landmarks(
                ridge, self.kernel, self.width / n_columns, X, y, sample_weight
            )
        self.model_: Pipeline = make_pipeline(*steps)
        return self

    def predict(self, X: ArrayLike) -> np.ndarray:
        """Predict with ``model_``."""
        check_is_fitted(self)
        return self.model_.predict(X)

    def _ridge(self, alpha: float) -> BaseEstimator:
        raise NotImplementedError

    def _machine(self, C: float, gamma: float) -> BaseEstimator:
        raise NotImplementedError

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags


class AutoClassifier(ClassifierMixin, AutoModel):
    """An RBF ``SVC``, or a ``RidgeClassifier``."""

    most_kernel_rows = 20_000

    @property
    def classes_(self) -> np.ndarray:
        return self.model_.classes_

    def decision_function(self, X: ArrayLike) -> np.ndarray:
        """Give the decision values of ``model_``."""
        check_is_fitted(self)
        return self.model_.decision_function(X)

    def _ridge(self, alpha: float) -> RidgeClassifier:
        return RidgeClassifier(alpha, class_weight=self.class_weight)

    def _machine(self, C: float, gamma: float) -> SVC:
        return SVC(C=C, kernel=self.kernel, gamma=gamma, class_weight=self.class_weight)


class AutoRegressor(RegressorMixin, AutoModel):
    """A ``KernelRidge`` on a standardised target, or a ``Ridge``."""

    most_kernel_rows = 3000  # its memory grows with the square of the rows

    def _ridge(self, alpha: float) -> Ridge:
        return Ridge(alpha)

    def _machine(self, C: float, gamma: float) -> TransformedTargetRegressor:
        return on_scaled_target(KernelRidge(alpha=1 / C, kernel=self.kernel, gamma=gamma))


def kernel_settings(settings: Mapping[str, Any], n_columns: int) -> dict[str, float]:
    """Give the kernel machine's ``C`` and ``gamma``."""
    return {"C": settings["C"], "gamma": settings["width"] / n_columns}
