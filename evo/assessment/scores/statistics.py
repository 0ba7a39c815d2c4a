"""The margin of a mean over splits, and the stability of a selection."""

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats

CONFIDENCE = 0.95


def corrected_margin(scores: np.ndarray, test_to_train: float) -> float:
    """Half the interval for the mean of J scores whose training rows overlap.

    The variance of the mean is (1/J + n_test/n_train) s²: Nadeau and Bengio, "Inference for the
    generalization error", 2003.
    """
    if len(scores) < 2:
        return np.nan
    t = stats.t.ppf((1 + CONFIDENCE) / 2, len(scores) - 1)
    return float(t * np.sqrt((1 / len(scores) + test_to_train) * np.var(scores, ddof=1)))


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
