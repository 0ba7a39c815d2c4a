import os
import time

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.datasets import load_diabetes, load_wine
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import Ridge
from sklearn.metrics import balanced_accuracy_score, recall_score
from sklearn.model_selection import (
    KFold,
    PredefinedSplit,
    StratifiedKFold,
    cross_val_predict,
    cross_val_score,
)
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from evo import GeneticSearchCV, GeneticSelectorCV, Real, assess
from evo.assessment import OrderedSplit
from evo.assessment.jobs import batch
from evo.errors import InputError

WINE = load_wine(return_X_y=True)
QUICK = {"param_space": {}, "max_evaluations": 30, "random_state": 0}


def selector(estimator=None, **settings):
    return GeneticSelectorCV(estimator, **QUICK | settings)


def tuner(**settings):
    space = {"alpha": Real(1e-3, 10, log=True)}
    return GeneticSearchCV(Ridge(), space, **{"max_evaluations": 8, "random_state": 0} | settings)


def noise(seed, shape=(60, 2000)):
    return np.random.default_rng(seed).normal(size=shape), np.arange(shape[0]) % 2


def test_it_agrees_with_scikit_learns_nested_cross_validation():
    X, y = WINE
    search, cv = selector(SVC()), StratifiedKFold(3, shuffle=True, random_state=1)
    result = assess(search, X, y, cv=cv, refit=True)
    predicted = cross_val_predict(search, X, y, cv=cv)
    assert result.scores == pytest.approx(cross_val_score(search, X, y, cv=cv))
    assert list(result.predictions["predicted"]) == list(predicted)
    assert list(result.recall.values()) == pytest.approx(recall_score(y, predicted, average=None))
    for name, model in (("chance", DummyClassifier()), ("all_features", SVC())):
        theirs = cross_val_score(model, X, y, cv=cv)
        assert result.baselines[name].scores == pytest.approx(theirs)
        assert result.baselines[name].difference == pytest.approx(result.score - theirs.mean())
    assert result.baselines["random_subsets"].n_features == pytest.approx(result.frequency.sum())
    assert not hasattr(search, "support_")
    assert list(result.search.support_) == list(search.fit(X, y).support_)


def test_a_joint_search_is_compared_with_tuning_alone():
    X, y = load_diabetes(return_X_y=True)
    # With the default estimator, a setting needs no step's name.
    result = assess(selector(param_space={"alpha": [1e5, 300]}), X, y, cv=KFold(2))
    tuned = make_pipeline(StandardScaler(), Ridge(alpha=300))
    expected = cross_val_score(tuned, X, y, cv=KFold(2))
    assert result.baselines["tuning_alone"].scores == pytest.approx(expected)
    line = next(line for line in str(result).splitlines() if line.startswith("tuning_alone"))
    assert float(line.split()[1]) == pytest.approx(expected.mean(), abs=1e-4)


def test_tuning_is_weighted_and_has_its_own_baselines():
    X, y = load_diabetes(return_X_y=True, as_frame=True)
    weights = np.random.default_rng(0).exponential(size=len(y))
    result = assess(tuner(), X, y, sample_weight=weights, cv=3)
    assert list(result.baselines) == ["chance", "untuned", "boosting", "random_search"]
    assert result.stability is result.recall is result.search is None
    for number, (train, test) in enumerate(result.splits):
        for scores, params in (
            (result.scores, result.params[number]),
            (result.baselines["untuned"].scores, {}),
        ):
            model = Ridge(**params).fit(X.iloc[train], y[train], weights[train])
            assert scores[number] == pytest.approx(
                model.score(X.iloc[test], y[test], weights[test])
            )


@pytest.mark.parametrize(
    ("outer", "inner"),
    [
        (0.3, 3),
        (OrderedSplit(fraction=0.3), OrderedSplit(2)),
        ([(range(40), range(40, 60))], PredefinedSplit(np.arange(60) // 2 % 3)),
        ([(range(20, 60), range(20))], list(KFold(5).split(range(60)))),
    ],
)
def test_nothing_of_a_test_row_reaches_a_search_or_a_baseline(outer, inner):
    X, y = noise(0, (60, 30))
    search, weights, groups = selector(SVC(), cv=inner), np.ones(60), np.arange(60) // 2

    def run():
        return assess(search, X, y, groups, cv=splits, sample_weight=weights, refit=True)

    splits = outer
    first = run()
    splits = first.splits
    test = splits[0][1]
    X[test], y[test], weights[test] = 100 * X[test] + 7, y[test][::-1], 50
    second = run()
    for key in ("support", "mean_test_score"):
        np.testing.assert_array_equal(first.search.cv_results_[key], second.search.cv_results_[key])
    assert first.baselines["tree_filter"].n_features == second.baselines["tree_filter"].n_features


def test_listed_inner_splits_keep_their_rows():
    X, y = load_diabetes(return_X_y=True)
    inner = ((np.arange(442) % 2 == k, np.arange(442) % 2 != k) for k in (0, 1))
    outer = [(np.arange(101, 442), np.arange(101))]
    search = assess(tuner(cv=inner), X, y, cv=outer, refit=True, baselines=False).search
    model = Ridge(**search.best_params_).fit(X[102::2], y[102::2])
    first = search.cv_results_["split0_test_score"][search.best_index_]
    assert first == pytest.approx(model.score(X[101::2], y[101::2]))


def test_pure_noise_scores_at_chance_though_the_search_score_is_high():
    results = [
        assess(selector(random_state=seed), *noise(seed, (60, 200)), cv=3, baselines=False)
        for seed in range(10)
    ]
    assert np.mean([result.score for result in results]) == pytest.approx(0.5, abs=0.06)
    assert np.mean([result.gap for result in results]) > 0.15
    assert sum(result.baselines["chance"].verdict == "better" for result in results) <= 2


@pytest.mark.slow
def test_wide_pure_noise_at_the_default_budget():
    results = [
        assess(GeneticSelectorCV(random_state=seed), *noise(seed), baselines=False)
        for seed in range(10)
    ]
    assert np.mean([result.score for result in results]) == pytest.approx(0.5, abs=0.06)
    assert sum(result.baselines["chance"].verdict == "better" for result in results) <= 2


def test_workers_and_checkpoints_change_nothing(tmp_path, monkeypatch):
    def run(**settings):
        result = assess(selector(**settings), *WINE, cv=2, n_permutations=1, refit=True)
        scores = [baseline.scores for baseline in result.baselines.values()]
        return [result.scores, result.supports, result.permutation_scores, *scores]

    serial = run()
    np.testing.assert_equal(run(n_jobs=2, checkpoint=tmp_path), serial)
    entries = sorted(tmp_path.iterdir())
    assert len(entries) == 5  # two folds, two shuffled folds and the final search
    monkeypatch.setattr(batch, "WORKERS_PER_SEARCH", 0)  # the searches run in turn
    np.testing.assert_equal(run(n_jobs=2), serial)
    np.testing.assert_equal(run(checkpoint=tmp_path), serial)
    assert sorted(tmp_path.iterdir()) == entries


def test_both_workers_get_searches(tmp_path):
    def sign(progress):
        (tmp_path / str(os.getpid())).touch()
        for _ in range(300):  # the first worker to start must not take every task
            if len(list(tmp_path.iterdir())) < 2:
                time.sleep(0.1)

    assess(tuner(n_jobs=2, callbacks=sign), *load_diabetes(return_X_y=True), baselines=False)
    assert len({path.name for path in tmp_path.iterdir()} - {str(os.getpid())}) == 2


def test_the_permutation_test_tells_signal_from_noise():
    X, y = noise(1, (40, 3))
    signal = assess(tuner(cv=2), X, 3 * X[:, 0] + y, cv=2, n_permutations=9, baselines=False)
    assert signal.p_value == 1 / 10
    null = assess(tuner(cv=2), X, y, cv=2, n_permutations=9, baselines=False)
    assert null.p_value == (1 + (null.permutation_scores >= null.score).sum()) / 10 > 0.1


def test_repeats_draw_new_folds_but_fixed_splits_gain_no_certainty():
    X, y = load_diabetes(return_X_y=True)
    drawn = assess(tuner(), X, y, cv=2, n_repeats=2, baselines=False)
    assert set(drawn.splits[0][1]) != set(drawn.splits[2][1])
    assert len(drawn.predictions) == 2 * len(y)
    once, thrice = (
        assess(tuner(), X, y, cv=KFold(3), n_repeats=n, baselines=False) for n in (1, 3)
    )
    assert np.diff(thrice.interval) == pytest.approx(np.diff(once.interval), rel=0.2)


def test_a_holdouts_interval_is_near_the_binomial_one():
    X, y = noise(0, (1500, 2))
    result = assess(selector(KNeighborsClassifier()), X, y, cv=0.6, baselines=False)
    assert np.diff(result.interval) / 2 == pytest.approx(1.96 * (0.25 / 900) ** 0.5, rel=0.5)


def test_folds_without_a_rare_class_do_not_flatter_balanced_accuracy():
    X, y = noise(0, (60, 2))[0], (np.arange(60) < 3).astype(int)
    result = assess(selector(scoring="balanced_accuracy"), X, y, n_repeats=2, baselines=False)
    pooled = balanced_accuracy_score(result.predictions["actual"], result.predictions["predicted"])
    assert result.score == pytest.approx(pooled)
    assert result.baselines["chance"].score == pytest.approx(0.5)  # fold by fold it would be 0.7


def test_a_perfect_score_on_few_rows_is_still_in_doubt():
    y = np.arange(20) % 2
    result = assess(selector(), y[:, None] + 0.01 * noise(0, (20, 1))[0], y, baselines=False)
    assert result.score == 1
    assert result.baselines["chance"].verdict == "better"
    assert result.interval == pytest.approx((20 / (20 + 1.96**2), 1), abs=1e-4)


def test_chance_for_f1_predicts_the_rare_class():
    X, y = noise(0, (100, 2))[0], np.arange(100) % 4 == 0
    result = assess(selector(scoring="f1"), X, y, baselines=False)
    assert result.baselines["chance"].score == pytest.approx(0.4)


@pytest.mark.parametrize("form", [sparse.coo_matrix, pd.DataFrame, np.ndarray.tolist])
def test_other_forms_of_data_give_the_same_scores(form):
    X, y = load_diabetes(return_X_y=True)
    expected = assess(tuner(), X, y, cv=2, baselines=False).scores
    result = assess(tuner(), form(X), pd.Series(y, y), cv=2, baselines=False)
    assert result.scores == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("model", [Ridge(), KNeighborsClassifier()])
def test_a_target_of_several_columns_is_scored_as_by_scikit_learn(model):
    X = noise(0, (40, 3))[0]
    y, search = (X[:, :2] > 0).astype(int), selector(model, max_evaluations=3, cv=2)
    result = assess(search, X, y, cv=2)
    assert result.scores == pytest.approx(cross_val_score(search, X, y, cv=result.splits))
    assert result.metrics == {}


class NeverFitted(ClassifierMixin, BaseEstimator):
    def fit(self, X, y):
        pytest.fail("a search started")


@pytest.mark.parametrize(
    ("settings", "arguments", "message"),
    [
        ({}, {"cv": 1}, "2 or more folds"),
        ({}, {"cv": 1.5}, "between 0 and 1"),
        ({}, {"n_repeats": 0}, "n_repeats"),
        ({}, {"groups": [1, 2]}, "length of groups"),
        ({}, {"cv": [(range(100), range(90, 178))]}, "both its training and its test"),
        ({}, {"cv": [(range(100), range(100, 200))]}, "cannot split these 178 rows"),
        ({}, {"cv": iter([])}, "no splits"),
        ({}, {"cv": KFold(3), "groups": np.arange(178) % 9}, "group '0' on both sides"),
        ({}, {"cv": OrderedSplit()}, "class '0' alone"),
        ({"scoring": "f1"}, {}, "'f1' cannot be used"),
        ({"scoring": "r2"}, {"cv": [(range(1, 178), [0])]}, "not defined"),
        ({"cv": [([0, 1], [2])]}, {"cv": [(range(3, 178), range(3))]}, "none of its splits"),
    ],
)
@pytest.mark.filterwarnings("ignore:The groups parameter")
def test_bad_input_is_refused_before_any_search(settings, arguments, message):
    with pytest.raises(InputError, match=message):
        assess(selector(NeverFitted(), **settings), *WINE, **arguments)
