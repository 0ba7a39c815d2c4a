import numpy as np
from sklearn.model_selection import TimeSeriesSplit
from sklearn.svm import SVC

from evo import GeneticSearchCV, Real, assess


def test_a_threshold_is_set_although_the_first_fold_is_too_short_to_calibrate():
    y = np.array([0] * 14 + [1] + [0, 1] * 32 + [0])
    X = np.random.default_rng(0).normal(size=(80, 2)) + 4 * y[:, None]
    search = GeneticSearchCV(
        SVC(), {"C": Real(1, 9)}, n_members=2, max_evaluations=2, cv=TimeSeriesSplit(3)
    )
    result = assess(
        search, X, y, cv=[np.split(np.arange(80), [60])], sensitivity=0.8, baselines=False
    )
    assert result.metrics["sensitivity"] >= 0.6
