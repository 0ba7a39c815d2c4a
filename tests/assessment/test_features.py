"""The size curve, the ranked list, and steps before the selection."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.datasets import load_wine
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import Ridge, RidgeClassifier
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from evo import GeneticSelectorCV, assess


def run(X, y, model=None, baselines=False, cv=3, **settings):
    search = GeneticSelectorCV(model or Ridge(), **{"max_evaluations": 60, "cv": 3} | settings)
    return assess(search, X, y, cv=cv, baselines=baselines, refit=True)


@pytest.fixture(scope="module")
def five_among_500():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(300, 500))).add_prefix("g")
    y = X.iloc[:, :5] @ [2.5, -2, 1.5, -1.5, 1] + rng.normal(size=300)
    X["twin"] = X["g4"] + 0.5 * rng.normal(size=300)
    return X, y, run(X, y, max_evaluations=200)


def test_the_curve_levels_off_at_the_true_number(five_among_500):
    curve = {point["n_features"]: point["score"] for point in five_among_500[2].size_curve}
    assert list(curve)[:6] == [1, 2, 3, 5, 10, 20]
    assert curve[1] + 0.2 < curve[3] < curve[5] - 0.1
    assert curve[20] == pytest.approx(curve[5], abs=0.02)


def test_the_true_features_rank_first_with_their_directions_and_substitutes(five_among_500):
    top = five_among_500[2].importances.head(5).set_index("feature").sort_index()
    assert list(top.index) == ["g0", "g1", "g2", "g3", "g4"]
    assert list(top["direction"]) == [1, -1, 1, -1, 1]
    assert list(top["substitutes"]) == [[], [], [], [], ["twin"]]
    expected = np.array([2.5, 2, 1.5, 1.5, 1]) ** 2 / five_among_500[1].var()
    assert (top["importance_low"] < expected).all() and (expected < top["importance_high"]).all()
    assert list(top["importance"][:3]) == pytest.approx(list(expected[:3]), rel=0.3)


def test_a_point_of_the_curve_is_at_size_on_the_test_rows():
    X, y = load_wine(return_X_y=True)
    space = {"alpha": [0.1, 1000]}
    result = run(X, y, RidgeClassifier(), cv=0.4, param_space=space, max_features=7)
    ((train, test),) = result.splits
    assert result.size_curve[-1]["n_features"] == 7
    for point in result.size_curve:
        smaller = result.search
        if point["n_features"] < smaller.support_.sum():
            smaller = smaller.at_size(point["n_features"], X[train], y[train])
        assert point["score"] == pytest.approx(smaller.score(X[test], y[test]))


@pytest.mark.parametrize("cv", [5, 0.4])
def test_noise_shows_nothing(cv):
    X = np.random.default_rng(1).normal(size=(100, 300))
    result = run(X, np.arange(100) % 2, RidgeClassifier(), cv=cv)
    assert all(point["interval"][0] < 0.5 for point in result.size_curve)
    assert (result.importances["importance_low"] > 0).mean() <= 0.1
    assert abs(result.importances["importance"].mean()) < 0.03


def test_a_groups_columns_are_replaced_together_in_any_kind_of_table():
    X = np.random.default_rng(0).normal(size=(90, 4))
    X[:, 1] = X[:, 0] + 0.1 * X[:, 1]
    y, settings = (
        X[:, 0] - X[:, 1] + 0.1 * X[:, 2],
        {"feature_groups": [0, 0, 1, 2], "max_features": 3},
    )
    tables = [
        run(form(X), y, Ridge(alpha=1e-6), **settings).importances
        for form in (np.array, pd.DataFrame, sparse.csr_array)
    ]
    for table in tables:  # one by one, each would seem to explain everything
        assert list(table["importance"]) == pytest.approx([0.5] * 3, abs=0.25)


def test_steps_before_the_search_are_fitted_inside_each_split():
    X, y = np.random.default_rng(0).normal(size=(60, 2000)), np.arange(60) % 2
    search = GeneticSelectorCV(RidgeClassifier(), max_evaluations=10, cv=2, random_state=0)
    pipeline = make_pipeline(StandardScaler(), SelectKBest(k=10), search)
    result = assess(pipeline, X, y, cv=3, refit=True, baselines=False)
    assert result.scores == pytest.approx(cross_val_score(pipeline, X, y, cv=result.splits))
    assert list(result.search.predict(X)) == list(pipeline.fit(X, y).predict(X))
    assert set(result.importances["feature"]) == set(pipeline.get_feature_names_out())
    train = result.splits[0][0]
    first = pipeline.fit(X[train], y[train]).get_feature_names_out()
    assert set(result.feature_names[result.supports[0]]) == set(first)


def test_the_final_fit_can_follow_later():
    X, y = load_wine(return_X_y=True)
    search = GeneticSelectorCV(RidgeClassifier(), max_evaluations=10, cv=2, random_state=0)
    result = assess(search, X, y, cv=2, baselines=False)
    assert result.search is None
    final = result.with_final_fit()
    assert list(final.search.support_) == list(search.fit(X, y).support_)
    assert final.score == result.score
    assert final.with_final_fit() is final


def test_an_importance_is_a_share_of_the_weighted_variance():
    rng = np.random.default_rng(0)
    X, counts = rng.normal(size=(900, 2)), np.arange(900) % 3 > 0
    X[~counts] *= 10
    search = GeneticSelectorCV(Ridge(), max_evaluations=3, min_features=2, cv=2)
    result = assess(search, X, X @ [2, 1], sample_weight=1.0 * counts, baselines=False)
    assert list(result.importances["importance"]) == pytest.approx([0.8, 0.2], abs=0.08)


@pytest.mark.parametrize(("keep", "sizes"), [(None, [10, 20]), ([30], [1, 11, 20])])
def test_the_size_curve_of_bands_starts_at_one_whole_band(keep, sizes):
    X = np.random.default_rng(0).normal(size=(80, 31))
    bands = np.arange(31) // 10  # the last has one column
    search = GeneticSelectorCV(Ridge(), feature_groups=bands, keep=keep, random_state=0)
    curve = assess(search, X, X[:, :10].sum(axis=1), cv=2).size_curve
    assert [point["n_features"] for point in curve] == sizes


def test_the_size_curve_ends_at_the_score_though_the_front_ends_early():
    rng, y = np.random.default_rng(0), np.arange(120) % 2
    X = rng.normal(size=(120, 6)) + 3 * y[:, None]
    X[:60, 0] = 3 * y[:60] + rng.normal(0, 0.4, 60)  # alone, it is perfect on the training rows
    X[60:, 0] = rng.normal(1.5, 1.5, 60)
    search = GeneticSelectorCV(RidgeClassifier(), fitness=lambda score, mask: score + mask.sum())
    result = assess(search, X, y, cv=[np.split(np.arange(120), [60])], baselines=False)
    assert result.size_curve[0]["score"] < result.score == result.size_curve[-1]["score"]


def test_the_size_curves_filter_keeps_to_each_limit():
    X = np.random.default_rng(0).normal(size=(80, 24))
    groups = [0] * 20 + [1, 2, 3, 4]
    search = GeneticSelectorCV(Ridge(), feature_groups=groups, keep=[23], min_features=2)
    curve = assess(search, X, X[:, :20].mean(axis=1) + 3 * X[:, 0], cv=2).size_curve
    assert len(curve) > 3
    for point in curve:
        assert (point["filter_score"] > 0.5) == (point["n_features"] > 20)
