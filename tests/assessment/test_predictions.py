"""Probabilities, thresholds and metrics."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from sklearn.datasets import load_diabetes, load_wine
from sklearn.decomposition import PCA
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import LogisticRegression, Ridge, RidgeClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from evo import GeneticSearchCV, GeneticSelectorCV, assess
from evo.assessment.splits import shuffled_order


def screening(seed, n_rows, n_features=10, share=0.15):
    """Three features that shift a little with the disease, among noise."""
    rng = np.random.default_rng(seed)
    ill = rng.random(n_rows) < share
    X = rng.normal(size=(n_rows, n_features)) + np.outer(ill, np.arange(n_features) < 3)
    return X, np.where(ill, "ill", "well")


def run(model, X, y, **arguments):
    search = GeneticSelectorCV(model, max_evaluations=8, cv=3, scoring=arguments.pop("by", None))
    return assess(search, X, y, **{"cv": 2, "baselines": False, "refit": True} | arguments)


def test_the_metrics_of_two_classes_are_scikit_learns():
    X, y = screening(0, 200)
    weights = np.random.default_rng(0).exponential(size=200)
    result = run(SVC(class_weight="balanced"), X, y, sample_weight=weights, n_repeats=2)
    table = result.predictions
    ill, said, p = table["actual"] == "ill", table["predicted"] == "ill", table["p_ill"]
    oracles = {
        "roc_auc": (metrics.roc_auc_score, ill, p),
        "average_precision": (metrics.average_precision_score, ill, p),
        "sensitivity": (metrics.recall_score, ill, said),
        "specificity": (metrics.recall_score, ~ill, ~said),
        "precision": (metrics.precision_score, ill, said),
        "npv": (metrics.precision_score, ~ill, ~said),
        "f1": (metrics.f1_score, ill, said),
        "accuracy": (metrics.accuracy_score, ill, said),
        "balanced_accuracy": (metrics.balanced_accuracy_score, ill, said),
        "mcc": (metrics.matthews_corrcoef, ill, said),
        "brier": (metrics.brier_score_loss, ill, p),
        "log_loss": (metrics.log_loss, ill, p),
    }
    expected = {n: f(a, b, sample_weight=weights[table["row"]]) for n, (f, a, b) in oracles.items()}
    assert result.metrics == pytest.approx(expected)
    for name, (low, high) in result.metric_intervals.items():
        assert low < expected[name] < high


def test_the_metrics_of_more_classes_and_of_a_quantity_are_scikit_learns():
    result = run(RidgeClassifier(), *load_wine(return_X_y=True))
    actual, predicted = result.predictions["actual"], result.predictions["predicted"]
    shares = result.predictions[["p_0", "p_1", "p_2"]].to_numpy()
    assert list(shares.argmax(axis=1)) == list(predicted)
    assert result.metrics["roc_auc"] == pytest.approx(
        metrics.roc_auc_score(actual, shares, multi_class="ovr")
    )
    assert result.metrics["log_loss"] == pytest.approx(metrics.log_loss(actual, shares))

    result = run(Ridge(), *load_diabetes(return_X_y=True), cv=0.3)
    actual, predicted = result.predictions["actual"], result.predictions["predicted"]
    assert result.metrics == pytest.approx({
        "r2": metrics.r2_score(actual, predicted),
        "rmse": metrics.root_mean_squared_error(actual, predicted),
        "mae": metrics.mean_absolute_error(actual, predicted),
        "bias": (predicted - actual).mean(),
    })  # fmt: skip


@pytest.mark.parametrize("positive", ["ill", "well"])
def test_the_final_model_is_calibrated_and_predicts_as_the_search_does(positive):
    result = run(RidgeClassifier(class_weight="balanced"), *screening(1, 1500), positive=positive)
    X, y = screening(2, 10_000)
    assert b"evo" not in pickle.dumps(result.model)
    chosen = result.search.transform(X)
    assert list(result.model.predict(chosen)) == list(result.search.predict(X))
    p = pd.Series(result.model.predict_proba(chosen)[:, 0])
    bins = pd.DataFrame({"said": p, "ill": y == "ill"}).groupby(pd.qcut(p, 5)).mean()
    assert list(bins["said"]) == pytest.approx(list(bins["ill"]), abs=0.04)


def test_a_class_that_a_split_never_met_has_probability_zero():
    X, y = load_wine(return_X_y=True)
    y[0] = -1
    table = run(SVC(), X, y, by="balanced_accuracy").predictions
    assert table.loc[0, "p_-1"] == 0
    assert list(table.filter(like="p_").sum(axis=1)) == pytest.approx([1] * len(y))


@pytest.mark.parametrize("model", [SVC(), GaussianNB()])
def test_a_sensitivity_sets_the_threshold_of_the_search_and_of_its_baselines(model):
    own = {"ridge": RidgeClassifier()}
    result = run(model, *screening(3, 800), sensitivity=0.9, by="recall", baselines=own)
    X, y = screening(4, 5000)
    found = result.model.predict(result.search.transform(X))[y == "ill"] == "ill"
    rivals = [result.baselines[name].score for name in ("ridge", "elastic_net", "all_features")]
    for sensitivity in (found.mean(), result.score, result.metrics["sensitivity"], *rivals):
        assert 0.83 < sensitivity < 0.99


def on_fresh_rows(model, X, y, n_train, **arguments):
    search = GeneticSelectorCV(model, max_evaluations=10, max_features=20, cv=3)
    cv = [np.split(np.arange(len(y)), [n_train])]
    return assess(search, X, y, cv=cv, **{"baselines": False} | arguments)


def test_features_chosen_from_wide_noise_give_no_confident_probabilities():
    X, y = screening(0, 500, 600, share=0.4)
    result = on_fresh_rows(RidgeClassifier(), X[:, 3:], y, 80)
    guess = metrics.log_loss(y, np.full(len(y), np.mean(y == "well")))
    assert result.metrics["log_loss"] < guess + 0.05


@pytest.mark.parametrize("model", [RidgeClassifier(30), LogisticRegression()])
def test_features_chosen_from_wide_noise_cost_little_sensitivity(model):
    tables = (screening(seed, 300, 600, share=0.4) for seed in range(3))
    results = [on_fresh_rows(model, X[:, 3:], y, 100, sensitivity=0.9) for X, y in tables]
    assert np.mean([result.metrics["sensitivity"] for result in results]) > 0.8


@pytest.mark.parametrize(
    "search",
    [
        GeneticSelectorCV(RidgeClassifier(30), max_evaluations=10),
        GeneticSearchCV(RidgeClassifier(), {"alpha": [30, 100]}),
    ],
)
def test_a_step_that_learns_from_the_labels_is_fitted_anew_for_the_threshold(search):
    pipeline, cv = make_pipeline(SelectKBest(k=15), search), [np.split(np.arange(500), [100])]
    tables = (screening(seed, 500, 600, share=0.4) for seed in range(3))
    found = [
        assess(pipeline, X[:, 3:], y, cv=cv, sensitivity=0.9, baselines=False).metrics
        for X, y in tables
    ]
    assert np.mean([each["sensitivity"] for each in found]) > 0.8


def test_a_step_may_need_more_rows_than_an_inner_fold_has():
    search = GeneticSelectorCV(RidgeClassifier(), max_evaluations=4, cv=2)
    X, y = screening(0, 60, 40, share=0.4)
    result = assess(make_pipeline(PCA(25), search), X, y, cv=2, sensitivity=0.9)
    assert result.predictions["p_ill"].between(0, 1).all()
    assert {"all_features", "same_size_filter"} <= result.baselines.keys()


def test_other_test_rows_and_their_labels_change_nothing_that_is_learnt():
    X, y = screening(0, 130, 30, share=0.4)
    changed_X, changed_y = X.copy(), y.copy()
    changed_X[100:], changed_y[100:] = 5 * X[100:] + 3, y[100:][::-1]
    weights = np.r_[np.ones(100), np.zeros(30)]  # so only the unchanged test rows are scored
    arguments = {"sensitivity": 0.8, "baselines": True, "sample_weight": weights, "positive": "ill"}
    before, after = (
        on_fresh_rows(make_pipeline(StandardScaler(), SVC()), *data, 70, **arguments)
        for data in ((X, y), (changed_X, changed_y))
    )
    pd.testing.assert_frame_equal(before.predictions[:30], after.predictions[:30])
    assert [p["score"] for p in before.size_curve] == [p["score"] for p in after.size_curve]
    for name, baseline in before.baselines.items():
        assert baseline.score == after.baselines[name].score or name == "chance"


def test_a_pooled_permutation_is_scored_as_the_real_labels_are():
    X, y = screening(0, 24, 4, share=0.4)
    search = GeneticSelectorCV(RidgeClassifier(), max_evaluations=2, cv=2, scoring="roc_auc")
    cv = [(np.delete(np.arange(24), test), test) for test in np.split(np.arange(24), [1, 8, 16])]
    shuffled = y[shuffled_order(y, None, np.random.default_rng([0, 0]))]
    result = assess(search, X, y, cv=cv, n_permutations=1, baselines=False)
    oracle = assess(search, X, shuffled, cv=cv, baselines=False)
    assert result.pooled and result.permutation_scores[0] == pytest.approx(oracle.score)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("n_rows", "n_features", "n_true"),
    [(200, 30, 3), (400, 20, 3), (1000, 50, 3), (200, 1000, 3), (200, 1000, 0)],
)
def test_the_sensitivity_holds_on_fresh_rows(n_rows, n_features, n_true):
    found = []
    for seed in range(20):
        search = GeneticSelectorCV(scoring="balanced_accuracy", random_state=seed)
        X, y = screening(seed, n_rows + 5000, n_features)
        X, cv = X[:, 3 - n_true :], [np.split(np.arange(len(y)), [n_rows])]
        result = assess(search, X, y, cv=cv, sensitivity=0.9, baselines=False)
        found.append(result.metrics["sensitivity"])
    print(f"sensitivity {np.mean(found):.3f}")
    # Pure noise is where the search gains most over the ranking that stands in for it.
    assert (0.87 if n_true else 0.85) <= np.mean(found) <= 0.95
