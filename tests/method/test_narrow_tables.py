import numpy as np
from sklearn.datasets import make_regression

from evo import GeneticSelectorCV


def test_classes_keep_nearly_all_related_features_and_few_others():
    rng = np.random.default_rng(0)
    cause = rng.normal(size=(400, 1))
    X = np.hstack([cause + 0.5 * rng.normal(size=(400, 12)), rng.normal(size=(400, 18))])
    y = cause[:, 0] + 0.5 * rng.normal(size=400) > 0
    selector = GeneticSelectorCV(max_evaluations=200, random_state=0).fit(X, y)
    assert selector.support_[:12].sum() >= 10
    assert selector.support_[12:].sum() <= 2
    assert selector.set_params(max_features=4).fit(X, y).support_.sum() <= 4


def test_a_quantity_keeps_little_more_than_its_true_features():
    X, y, weights = make_regression(400, 20, n_informative=5, noise=10, coef=True, random_state=0)
    support = GeneticSelectorCV(max_evaluations=200, random_state=0).fit(X, y).support_
    assert support[weights > 5].all()
    assert support.sum() <= 7
