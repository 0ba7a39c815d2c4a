import numpy as np
import pandas as pd
import pytest
import skops.io
from scipy import sparse
from sklearn.base import clone
from sklearn.datasets import load_diabetes, load_wine
from sklearn.linear_model import Ridge
from sklearn.model_selection import TimeSeriesSplit, cross_val_score
from sklearn.multiclass import OutputCodeClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from evo import GeneticSearchCV, InputError

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")

X, y = load_wine(return_X_y=True)
QUICK = {"cv": 2, "max_evaluations": 5, "random_state": 0}


def test_a_committee_of_a_steady_model_is_the_mean_of_the_fittest_settings():
    data, target = load_diabetes(return_X_y=True)
    weights = np.random.default_rng(0).uniform(0.5, 2, len(target))
    search = GeneticSearchCV(Ridge(), {"alpha": [100, 0.01, 1, 0.3]}, n_members=3, racing=False)
    search.fit(data, target, sample_weight=weights)
    each = [Ridge(alpha).fit(data, target, weights).predict(data) for alpha in (0.01, 0.3, 1)]
    assert search.predict(data) == pytest.approx(np.mean(each, axis=0))
    assert search.best_estimator_.predict(data) == pytest.approx(each[0])
    assert search.score(data, target) == search.ensemble_.score(data, target)
    assert not hasattr(search.set_params(n_members=1).fit(data, target), "ensemble_")


def test_auto_leaves_out_settings_that_are_clearly_worse():
    search = GeneticSearchCV(Ridge(), {"alpha": [0.01, 0.02, 100]}, n_members="auto", racing=False)
    members = search.fit(*load_diabetes(return_X_y=True)).ensemble_.estimators_
    assert sorted(member.alpha for member in members) == [0.01, 0.02]


def test_one_network_fills_every_seat_with_a_seed_of_its_own():
    model = make_pipeline(StandardScaler(), MLPClassifier((4,), max_iter=9, random_state=5))
    search = GeneticSearchCV(model, {"mlpclassifier__alpha": [1.0]}, n_members="auto", cv=2)
    committee = search.fit(X, y).ensemble_
    assert len({member[-1].random_state for member in committee.estimators_}) == 12
    by_scikit_learn = clone(committee).fit(X, y)
    assert search.predict_proba(X) == pytest.approx(by_scikit_learn.predict_proba(X), abs=1e-4)


@pytest.mark.parametrize("task", ["classes", "quantity"])
def test_the_default_committee_runs_compiled_and_is_stored_as_scikit_learn_alone(task):
    frame = pd.DataFrame(np.where(X > 1200, np.nan, X)).add_prefix("x")
    frame["colour"] = np.array(["red", "white"])[y % 2]
    target = np.array(["b", "c", "a"])[y] if task == "classes" else frame.pop("x0")
    search = GeneticSearchCV(n_members=5, **QUICK).fit(frame, target)
    assert search.evaluator_.startswith("compiled MLP")
    assert len(set(search.cv_results_["param_inputscaler__scaling"])) > 1
    assert search.score(frame, target) > 0.6
    by_scikit_learn = cross_val_score(search.best_estimator_, frame, target, cv=2)
    assert search.best_score_ == pytest.approx(by_scikit_learn.mean())

    stored = skops.io.dumps(search.ensemble_)
    types = skops.io.get_untrusted_types(data=stored)
    assert all(name.startswith(("sklearn.", "numpy.")) for name in types)
    loaded = skops.io.loads(stored, trusted=types)
    assert list(loaded.predict(frame)) == list(search.predict(frame))


def test_a_resumed_search_seats_the_same_committee(tmp_path):
    search = GeneticSearchCV(checkpoint=tmp_path, **QUICK).fit(X, y)
    resumed = search.set_params(n_members=3).fit(X, y)
    fresh = GeneticSearchCV(n_members=3, **QUICK).fit(X, y)
    assert resumed.n_fits_ == 0
    assert np.array_equal(resumed.predict_proba(X), fresh.predict_proba(X))


@pytest.mark.parametrize("cv", [3, TimeSeriesSplit(2)], ids=["folds", "in time"])
def test_classifiers_without_probabilities_serve_a_scoring_that_ranks(cv):
    order = np.random.default_rng(0).permutation(len(y))
    data, target = X[order], y[order] == 1
    model = make_pipeline(StandardScaler(), SVC())
    search = GeneticSearchCV(model, {"svc__C": [1, 3]}, n_members=2, scoring="roc_auc", cv=cv)
    search.fit(data, target, sample_weight=np.linspace(1, 2, len(y)))
    assert search.score(data, target) > 0.99
    assert np.mean(search.predict(data) == search.best_estimator_.predict(data)) > 0.97


@pytest.mark.parametrize(
    ("settings", "target", "cause"),
    [
        *[({"n_members": bad}, y, "whole number") for bad in (0, 2.5, "all", None, True)],
        ({"n_members": 2, "refit": False}, y, "refit=True"),
        ({"n_members": 2, "estimator": Ridge()}, X[:, :2], "one column"),
        (
            {
                "n_members": 2,
                "estimator": OutputCodeClassifier(SVC()),
                "param_space": {"code_size": [1, 2]},
            },
            y,
            "predict_proba or decision_function",
        ),
    ],
)
def test_a_committee_that_cannot_be_made_is_refused(settings, target, cause):
    with pytest.raises(InputError, match=cause):
        GeneticSearchCV(**settings).fit(X, target)


def test_a_committee_of_networks_takes_sparse_data():
    table = sparse.csr_array(StandardScaler().fit_transform(X).clip(min=0))
    model = MLPClassifier(8, solver="lbfgs", max_iter=20)
    search = GeneticSearchCV(model, {"alpha": [0.1, 1]}, n_members=2, racing=False, **QUICK)
    assert search.fit(table, y).score(table, y) > 0.9
