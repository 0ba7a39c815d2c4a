import numpy as np
from sklearn.linear_model import Ridge

from evo import GeneticSelectorCV, assess


def test_the_size_curve_of_bands_starts_at_one_whole_band():
    X = np.random.default_rng(0).normal(size=(80, 31))
    bands = np.arange(31) // 10  # the last has one column
    search = GeneticSelectorCV(Ridge(), feature_groups=bands, random_state=0)
    curve = assess(search, X, X[:, :10].sum(axis=1), cv=2).size_curve
    assert curve[0]["n_features"] == 10
