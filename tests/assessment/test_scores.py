"""A score's value, name and interval, where small or odd data could make them flatter."""

import time

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.linear_model import LinearRegression, PoissonRegressor, Ridge, RidgeClassifier
from sklearn.metrics import average_precision_score, f1_score, r2_score
from sklearn.model_selection import (
    GridSearchCV,
    KFold,
    LeaveOneOut,
    ShuffleSplit,
    StratifiedKFold,
    cross_val_score,
)
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC

from evo import GeneticSearchCV, GeneticSelectorCV, Real, assess
from evo.assessment import OrderedSplit
from evo.errors import InputError


def quick(X, y, estimator=None, scoring=None, groups=None, **arguments):
    """Assess one fixed model."""
    model = RidgeClassifier() if estimator is None else estimator
    name = next(iter(model.get_params(deep=False)))
    search = GeneticSearchCV(model, {name: [getattr(model, name)]}, cv=2, scoring=scoring)
    return assess(search, X, y, groups, **{"baselines": False} | arguments)


def classes_apart(y, distance=20, seed=0):
    return np.random.default_rng(seed).normal(size=(len(y), 3)) + distance * (y[:, None] == y[0])


def wilson_low(n):
    return stats.binomtest(n, n).proportion_ci(method="wilson").low


@pytest.mark.parametrize("scoring", ["balanced_accuracy", "roc_auc"])
def test_a_perfect_score_rests_on_the_rarest_class(scoring):
    y = (np.arange(200) < 10).astype(int)
    result = quick(classes_apart(y), y, scoring=scoring)
    assert result.interval == pytest.approx(((1 + wilson_low(10)) / 2, 1))
    assert result.metric_intervals["sensitivity"] == pytest.approx((wilson_low(10), 1))
    assert result.metric_intervals["specificity"] == pytest.approx((wilson_low(190), 1))


@pytest.mark.parametrize("scoring", ["accuracy", "balanced_accuracy"])
def test_a_perfect_score_rests_on_the_number_of_subjects(scoring):
    subjects = np.arange(500) // 50
    result = quick(classes_apart(subjects % 2), subjects % 2, scoring=scoring, groups=subjects)
    assert result.interval == pytest.approx((wilson_low(10), 1))


@pytest.mark.parametrize(
    ("scoring", "model"),
    [
        ("f1", SVC()),
        ("f1_macro", SVC()),
        ("matthews_corrcoef", SVC()),
        ("average_precision", SVC()),
        ("neg_brier_score", KNeighborsClassifier()),
        ("adjusted_rand_score", SVC()),
        (lambda model, X, y: 0.5, SVC()),
        ("r2", LinearRegression()),
        ("neg_mean_absolute_error", LinearRegression()),
    ],
)
@pytest.mark.parametrize("cv", [3, 0.3])
def test_no_interval_is_without_width(scoring, model, cv):
    y = np.arange(60) % 2
    X = classes_apart(y)
    result = quick(X, X[:, 0] if isinstance(model, LinearRegression) else y, model, scoring, cv=cv)
    assert np.ptp(result.scores) < 1e-9
    intervals = [result.interval, result.baselines["chance"].interval]
    assert np.diff([*intervals, *result.metric_intervals.values()]).min() > 1e-16
    assert np.diff(intervals).min() > 0.01


@pytest.mark.parametrize("scoring", ["f1", "roc_auc"])
def test_leave_one_out_is_scored_on_the_pooled_predictions(scoring):
    y = np.arange(10) % 2
    result = quick(classes_apart(y), y, scoring=scoring, cv=LeaveOneOut())
    assert result.pooled
    assert result.score == 1 > result.interval[0]


def test_a_pooled_r2_is_that_of_the_predictions():
    X = np.random.default_rng(0).normal(size=(12, 2))
    result = quick(X, X[:, 0] + X[:, 1] ** 2, Ridge(), cv=LeaveOneOut())
    pooled = r2_score(result.predictions["actual"], result.predictions["predicted"])
    assert result.score == pytest.approx(pooled) == result.scores.mean()


@pytest.mark.parametrize("scoring", ["accuracy", "roc_auc"])
def test_leaving_one_out_does_not_make_chance_easy_to_beat(scoring):
    y = np.arange(10) % 2  # the training rows' commonest class is always the wrong one
    result = quick(classes_apart(y, 0), y, scoring=scoring, cv=LeaveOneOut())
    assert result.baselines["chance"].score == 0.5


def test_in_time_order_chance_knows_the_latest_level():
    y = np.arange(120.0)
    result = quick(classes_apart(y, 0), y, Ridge(), cv=OrderedSplit(3))
    latest = [r2_score(y[test], np.full(len(test), y[train[-1]])) for train, test in result.splits]
    assert result.baselines["chance"].scores == pytest.approx(latest)


def test_a_models_own_score_keeps_its_name_and_gets_a_baseline_in_it():
    rng, cv = np.random.default_rng(0), KFold(3)
    X = rng.normal(size=(90, 2))
    y = rng.poisson(np.exp(1 + X[:, 0]))
    result = quick(X, y, PoissonRegressor(), cv=cv)
    assert result.scoring == "d2"
    assert result.scores == pytest.approx(cross_val_score(PoissonRegressor(), X, y, cv=cv))
    mean_only = cross_val_score(PoissonRegressor(), 0 * X, y, cv=cv)
    assert result.baselines["chance"].scores == pytest.approx(mean_only, abs=1e-3)


def test_an_inner_search_by_f1_is_set_against_chance_in_f1():
    y = (np.arange(60) % 4 == 0).astype(int)
    inner = GridSearchCV(RidgeClassifier(), {"alpha": [1]}, scoring="f1", cv=2)
    result = quick(classes_apart(y, 1), y, inner, cv=3)
    assert result.scoring == "f1"
    assert result.baselines["chance"].score == pytest.approx(f1_score(y, np.ones(60)))


@pytest.mark.parametrize(
    ("common", "rare", "given", "expected"),
    [
        (1, 2, None, 2),
        (1, 2, "1", 1),
        (1, 0, None, 1),
        (True, False, None, True),
        ("b", "a", None, "a"),
    ],
)
def test_the_positive_class_is_named_and_scored(common, rare, given, expected):
    y = np.where(np.arange(100) % 10 < 3, rare, common)
    result = quick(classes_apart(y, 0.5), y, scoring="average_precision", positive=given, cv=2)
    assert result.positive == expected
    assert f"the positive class is {expected}" in str(result)
    folds = [fold for _, fold in result.predictions.groupby("fold")]
    scores = [average_precision_score(f["actual"] == expected, f[f"p_{expected}"]) for f in folds]
    assert result.scores == pytest.approx(scores)


@pytest.mark.parametrize(
    ("y", "arguments", "message"),
    [
        ([0, 1], {"positive": "yes"}, r"not one of the classes \[0, 1\]"),
        ([0, 1, 2], {"positive": 1}, "two classes, but this one has 3"),
        ([0, 1], {"sensitivity": 90}, "between 0 and 1"),
        ([0, 1], {"baselines": "lasso"}, "True, False or a dict"),
        ([0, 1], {"baselines": {"mine": SVC}}, "must be an estimator"),
    ],
)
def test_arguments_that_cannot_apply_are_refused(y, arguments, message):
    y = np.resize(y, 30)
    with pytest.raises(InputError, match=message):
        quick(classes_apart(y), y, **arguments)


def test_stability_leaves_out_the_kept_columns():
    X = np.random.default_rng(0).normal(size=(60, 200))
    search = GeneticSelectorCV(RidgeClassifier(), keep=[0, 1, 2], max_features=6, max_evaluations=9)
    result = assess(search, X, np.arange(60) % 2, cv=3, baselines=False)
    searched = result.supports[:, 3:]
    share = searched.mean()
    expected = 1 - searched.var(axis=0, ddof=1).mean() / (share * (1 - share))
    assert result.stability == pytest.approx(expected)
    assert result.stability < 0.4


@pytest.mark.parametrize(
    ("outer", "inner"), [(5, 3), (ShuffleSplit(5, test_size=0.1), StratifiedKFold(3))]
)
def test_copies_of_a_row_stay_on_one_side(outer, inner):
    rows = np.random.default_rng(0).normal(size=(120, 8))
    X, y = np.vstack([rows[:100], *[rows[100:]] * 5]), np.arange(200) >= 100
    search = GeneticSearchCV(KNeighborsClassifier(), {"n_neighbors": [1]}, cv=inner)
    together = assess(search, pd.DataFrame(X), y, cv=outer, baselines=False)
    assert together.recall[True] < 0.5
    assert assess(search, X, y, cv=outer, baselines=False, independent_rows=True).recall[True] > 0.9


class SlowOnAllRows(Ridge):
    def fit(self, X, y):
        time.sleep(0.05 if len(y) > 30 else 0.002)
        return super().fit(X, y)


def test_under_a_time_limit_the_final_search_gets_as_far_as_the_assessed_ones():
    X, counts = np.random.default_rng(0).normal(size=(80, 2)), {}

    def count(progress):
        counts[id(progress.logbook)] = progress.n_evaluations, progress.logbook

    space = {"alpha": Real(0.01, 10)}
    search = GeneticSearchCV(SlowOnAllRows(), space, cv=2, max_time=0.1, callbacks=count)
    result = assess(search, X, X[:, 0], cv=2, refit=True, baselines=False)
    *assessed, _ = [n for n, _ in counts.values()]
    assert result.search.n_evaluations_ >= min(assessed)
    assert result.search.stopped_by_ == "max_evaluations"
    assert result.search.max_time == 0.1


def test_an_error_is_printed_as_a_positive_number_under_its_usual_name():
    X = np.random.default_rng(0).normal(size=(60, 3))
    search = GeneticSelectorCV(Ridge(30), scoring="neg_root_mean_squared_error")
    result = assess(search, X, X[:, 0], cv=2, baselines=False)
    head, _, chance = str(result).splitlines()
    low, high = result.interval
    assert head == f"RMSE on unseen rows: {-result.score:.4g} ({-high:.4g} to {-low:.4g})"
    assert float(chance.split()[1]) == pytest.approx(-result.baselines["chance"].score, rel=1e-3)


def test_in_time_order_r2_gets_no_credit_for_a_drifting_level():
    X = np.random.default_rng(0).normal(size=(300, 2))
    y = np.arange(300) / 10 + X[:, 0]
    X[:, 1] = np.arange(300) // 50  # which tells the level of a stretch, and nothing within it
    result = assess(GeneticSelectorCV(Ridge()), X, y, cv=OrderedSplit(), baselines=False)
    table = result.predictions
    by_fold = [r2_score(fold["actual"], fold["predicted"]) for _, fold in table.groupby("fold")]
    assert result.metrics["r2"] == pytest.approx(np.mean(by_fold)) == result.score
    assert result.metrics["r2"] < r2_score(table["actual"], table["predicted"]) - 0.3


def test_a_guess_that_swings_between_folds_casts_no_doubt_on_a_clear_score():
    y = np.repeat([0, 1] * 10 + [1, 0, 1, 0, 1, 0, 1], [2] * 20 + [38, 2, 2, 38, 38, 42, 40])
    X = np.random.default_rng(0).normal(size=(len(y), 2)) + 10 * y[:, None]
    search = GeneticSelectorCV(RidgeClassifier(), cv=2, scoring="accuracy")
    result = assess(search, X, y, cv=OrderedSplit(), baselines=False)
    chance = result.baselines["chance"]
    assert np.ptp(chance.scores) > 0.8
    assert chance.verdict == "better"
    assert chance.interval[1] == pytest.approx(1 - chance.score)
