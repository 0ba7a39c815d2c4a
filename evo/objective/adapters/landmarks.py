"""A kernel machine whose time grows only in step with the rows, and whose memory does not."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import linalg
from sklearn.base import BaseEstimator, is_classifier
from sklearn.kernel_approximation import Nystroem
from sklearn.linear_model import Ridge, RidgeClassifier
from sklearn.metrics.pairwise import pairwise_kernels
from sklearn.preprocessing import label_binarize
from sklearn.utils.class_weight import compute_sample_weight

N_LANDMARKS = 1000
BLOCK = 4000  # rows whose kernel values are held at once


def fit_on_landmarks(
    ridge: Ridge | RidgeClassifier,
    kernel: str,
    gamma: float,
    X: Any,
    y: ArrayLike,
    sample_weight: ArrayLike | None,
) -> list[BaseEstimator]:
    """Fit a ``Nystroem`` map and the ridge model after it, as a pipeline of them would.

    That pipeline holds all the mapped rows. Here they are summed up block by block.
    """
    y = np.asarray(y)
    weights = np.ones(len(y)) if sample_weight is None else np.asarray(sample_weight, float)
    mapping = Nystroem(kernel, gamma=gamma, n_components=N_LANDMARKS, random_state=0).fit(X)
    Y, some = y.reshape(len(y), -1), np.arange(2)
    if is_classifier(ridge):
        classes, some = np.unique(y, return_index=True)
        Y = label_binarize(y, classes=classes, neg_label=-1)
        weights = weights * compute_sample_weight(ridge.class_weight, y)
    ridge.fit(mapping.transform(X[some]), y[some])  # for its classes and shapes

    shares = weights / weights.sum()
    mean_Y = shares @ Y
    mean_K = np.zeros(N_LANDMARKS)
    gram, moments = np.zeros((N_LANDMARKS, N_LANDMARKS)), np.zeros((N_LANDMARKS, Y.shape[1]))
    # Summing about a rough mean keeps the digits that a wide, nearly constant kernel needs.
    origin = pairwise_kernels(mapping.components_, metric=kernel, gamma=gamma).mean(axis=0)
    for start in range(0, len(y), BLOCK):
        rows = slice(start, start + BLOCK)
        K = pairwise_kernels(X[rows], mapping.components_, metric=kernel, gamma=gamma) - origin
        mean_K += shares[rows] @ K
        moments += K.T @ (weights[rows, None] * (Y[rows] - mean_Y))
        K *= np.sqrt(weights[rows, None])
        gram += K.T @ K
    gram -= weights.sum() * np.outer(mean_K, mean_K)

    # The map is K @ N.T, so it can be applied once to the sums.
    N = mapping.normalization_
    penalised = N @ gram @ N.T + ridge.alpha * np.eye(N_LANDMARKS)
    coefficients = linalg.solve(penalised, N @ moments, assume_a="sym").T
    intercepts = mean_Y - coefficients @ N @ (origin + mean_K)
    ridge.coef_ = coefficients.reshape(ridge.coef_.shape)
    ridge.intercept_ = intercepts.reshape(np.shape(ridge.intercept_))
    return [mapping, ridge]
