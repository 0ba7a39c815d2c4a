import numpy as np
import pytest
from sklearn.linear_model import Ridge
from sklearn.model_selection import KFold, cross_val_score

from evo import GeneticSearchCV, GeneticSelectorCV, Real
from evo.method.samples import sample_splits
from evo.objective.data import Data


def test_samples_stay_inside_their_splits_and_keep_a_rare_class():
    y = np.zeros(60_000, int)
    y[::1000], y[1::3] = 2, 1
    splits = list(KFold(3, shuffle=True, random_state=0).split(y))
    short, long = sample_splits(splits, Data(y[:, None], y, classes=np.arange(3)), seed=0)
    for sample, split in zip([*short, long], [*splits, splits[0]], strict=True):
        for rows, allowed in zip(sample, split, strict=True):
            assert set(rows) < set(allowed)
            assert (np.diff(rows) > 0).all()
            assert (y[rows] == 2).sum() == (y[allowed] == 2).sum()
            assert (y[rows] == 1).mean() == pytest.approx(1 / 3, abs=0.02)


def test_weak_features_that_a_sample_cannot_show_are_found():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(30_000, 60))
    y = X[:, 0] + 0.08 * X[:, 1:16].sum(axis=1) + rng.normal(size=len(X))
    selector = GeneticSelectorCV(Ridge(), max_evaluations=100, random_state=0).fit(X, y)
    assert selector.support_[:16].all()
    assert selector.support_.sum() <= 30


@pytest.mark.parametrize("racing", [True, False])
def test_only_a_search_without_racing_scores_on_all_rows(racing):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(4000, 5))
    y = X[:, 0] + rng.normal(size=len(X))
    search = GeneticSearchCV(Ridge(), {"alpha": Real(1, 1e4, log=True)}, max_evaluations=12)
    search.set_params(racing=racing, random_state=0).fit(X, y)
    on_all_rows = cross_val_score(search.best_estimator_, X, y).mean()
    assert (search.best_score_ == pytest.approx(on_all_rows)) != racing
    assert search.best_score_ == pytest.approx(on_all_rows, abs=0.03)
    assert search.best_estimator_.coef_ == pytest.approx(
        Ridge(**search.best_params_).fit(X, y).coef_
    )
