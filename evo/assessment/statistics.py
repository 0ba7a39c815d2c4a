"""Intervals for scores, and the stability of a selection."""

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats

CONFIDENCE = 0.95


def corrected_margin(scores: np.ndarray, test_to_train: float) -> float:
    """Half the interval for the mean of J scores whose training rows overlap.

    The variance of the mean is (1/J + n_test/n_train) s²: Nadeau and Bengio, "Inference for the
    generalization error", 2003.
    """
    return _margin(scores, 1 / max(len(scores), 1) + test_to_train)


def jackknife_margin(scores: np.ndarray) -> float:
    """Half the interval for one test score, from B scores that each leave out a block of rows."""
    return _margin(scores, (len(scores) - 1) ** 2 / max(len(scores), 1))


def wilson_interval(share: float, n_rows: int) -> tuple[float, float]:
    """The doubt that counting so many rows leaves by itself."""
    return stats.binomtest(round(share * n_rows), n_rows).proportion_ci(CONFIDENCE, "wilson")


def _margin(scores: np.ndarray, variance_factor: float) -> float:
    if len(scores) < 2:
        return np.nan
    t = stats.t.ppf((1 + CONFIDENCE) / 2, len(scores) - 1)
    return float(t * np.sqrt(variance_factor * np.var(scores, ddof=1)))


def stability_index(supports: ArrayLike) -> float:
    """How well several subsets agree: 1 if they are the same, and about 0 if they are random.

    Nogueira, Sechidis and Brown, "On the stability of feature selection algorithms", 2018.

    Parameters
    ----------
    supports : array-like of bool, of shape (n_subsets, n_features)

    Returns
    -------
    float
        NaN for a single subset, or if every subset has all the features.

    Examples
    --------
    >>> stability_index([[1, 0, 0], [1, 0, 0]])
    1.0
    """
    Z = np.asarray(supports, dtype=float)
    share = Z.mean()  # the mean subset size over the number of features
    if len(Z) < 2 or share in (0, 1):
        return np.nan
    return float(1 - Z.var(axis=0, ddof=1).mean() / (share * (1 - share)))
