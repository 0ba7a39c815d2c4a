import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_classification, make_friedman1
from sklearn.ensemble import ExtraTreesClassifier, ExtraTreesRegressor

from evo.method.encoding import encode
from evo.method.rankings import Ranker
from evo.objective.data import Data


def ranker(X, y, classes=True):
    data = Data(X, y, classes=np.unique(y) if classes else None)
    return Ranker(data, encode(X), np.arange(len(y)), seed=0)


def top(merits, count):
    return set(np.argsort(-merits)[:count].tolist())


@pytest.mark.parametrize("classes", [True, False], ids=["classes", "quantity"])
def test_the_forest_kernel_gives_scikit_learns_importances(classes):
    if classes:
        X, y = make_classification(300, 16, n_informative=5, n_classes=3, random_state=0)
    else:
        X, y = make_friedman1(300, 16, random_state=0)
    kind = ExtraTreesClassifier if classes else ExtraTreesRegressor
    expected = kind(200, max_features=4, random_state=0).fit(X, y).feature_importances_
    merits = ranker(X, y, classes).forest(400)
    assert merits / merits.sum() == pytest.approx(expected, abs=0.015)


def test_the_focused_trees_find_features_that_work_only_together():
    X = np.random.default_rng(0).normal(size=(500, 40))
    y = (X[:, 3] * X[:, 7] > 0).astype(int)
    assert top(ranker(X, y).rankings()[1], 2) == {3, 7}


def test_ridge_elimination_puts_a_new_effect_before_copies_of_a_strong_one():
    rng = np.random.default_rng(0)
    strong, weak = rng.normal(size=(2, 400))
    copies = strong[:, None] + 0.1 * rng.normal(size=(400, 8))
    X = np.column_stack([weak, copies, rng.normal(size=(400, 20))])
    by_ridge, by_trees = ranker(X, strong + 0.6 * weak, classes=False).rankings()
    assert 0 in top(by_ridge, 3)
    assert top(by_trees, 9) == set(range(9))


@pytest.mark.parametrize("spelling", ["{}", "code {}"])
def test_text_is_ranked_as_categories_and_gains_nothing_by_their_number(spelling):
    rng = np.random.default_rng(0)
    codes, number = rng.integers(18, size=(2, 600)), rng.normal(size=600)
    useful, useless = ([spelling.format(code) for code in column] for column in codes)
    X = pd.DataFrame({"useful": useful, "number": number, "useless": useless})
    X = X.join(pd.DataFrame(rng.normal(size=(600, 30))).add_prefix("noise"))
    y = 3 * (codes[0] == 9) + 0.4 * number + rng.normal(size=600)
    for merits in ranker(X, y, classes=False).rankings():
        assert top(merits, 2) == {0, 1}
