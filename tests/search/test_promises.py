"""The promises of docs/api.md, in their order."""

import pickle
import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from typing import ClassVar

import numpy as np
import pandas as pd
import pytest
from deap import tools
from scipy import sparse
from sklearn import config_context
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.datasets import make_classification
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.exceptions import FitFailedWarning
from sklearn.linear_model import RidgeClassifier
from sklearn.model_selection import GroupKFold, KFold, cross_val_score, cross_validate
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.svm import SVC

from evo import (
    Categorical,
    GeneticSearchCV,
    GeneticSelectorCV,
    Integer,
    Real,
    classic_toolbox,
    informed_toolbox,
)

X, y = make_classification(90, 12, n_informative=4, random_state=0)
SMALL = {"population_size": 8, "max_evaluations": 40, "cv": 3, "random_state": 0}


class Spy(ClassifierMixin, BaseEstimator):
    """Records what it is fitted on, and predicts by nothing."""

    fits: ClassVar[list] = []

    def __init__(self, value=None, other=0):
        self.value, self.other = value, other

    def fit(self, X, y, groups=None, sample_weight=None):
        Spy.fits.append({"X": X, "value": self.value, "groups": groups, "weights": sample_weight})
        if isinstance(self.value, str) and self.value == "fail":
            raise ArithmeticError("told to fail")
        self.classes_ = np.unique(y)
        return self

    def predict(self, X):
        return np.full(X.shape[0], self.classes_[0])


@pytest.fixture
def fits():
    Spy.fits.clear()
    return Spy.fits


def record(search):
    return pd.DataFrame(search.cv_results_).filter(regex="^(?!.*_time)").to_csv()


def stock_toolbox(problem):
    toolbox = classic_toolbox(problem)
    toolbox.register("select", tools.selTournament, tournsize=3)
    toolbox.register("mate", tools.cxOnePoint)
    toolbox.register("mutate", tools.mutFlipBit, indpb=0.1)
    return toolbox


@pytest.mark.parametrize("toolbox", ["informed", "classic", "nsga2", stock_toolbox])
def test_one_seed_gives_one_result_whatever_the_global_state(toolbox):
    def run(seed):
        settings = {**SMALL, "cv": KFold(3, shuffle=True), "random_state": seed}
        space = {"C": Real(0.1, 10)}
        return record(GeneticSelectorCV(SVC(), space, toolbox=toolbox, **settings).fit(X, y))

    expected = [run(0), run(1)]
    random.seed(5)
    np.random.seed(5)
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(run, [0, 1, 0, 1])) == expected * 2
    assert expected[0] != expected[1]
    assert random.random() == random.Random(5).random()
    assert np.random.rand() == np.random.RandomState(5).rand()


def test_an_unseeded_estimator_is_seeded_and_an_unseeded_search_can_be_repeated():
    model, settings = ExtraTreesClassifier(2), {**SMALL, "max_evaluations": 6, "toolbox": "classic"}
    np.random.seed(5)
    first = GeneticSelectorCV(model, **{**settings, "random_state": None}).fit(X, y)
    assert np.random.rand() == np.random.RandomState(5).rand()
    assert record(clone(first).set_params(random_state=first.seed_).fit(X, y)) == record(first)
    assert model.random_state is None


def test_a_built_in_toolbox_is_the_same_by_name_and_as_a_function():
    runs = [GeneticSelectorCV(toolbox=t, **SMALL).fit(X, y) for t in ("informed", informed_toolbox)]
    assert record(runs[0]) == record(runs[1])


@pytest.mark.parametrize("fast", [True, False])
def test_inputs_are_left_alone_and_a_second_fit_starts_clean(fast):
    model, data = make_pipeline(StandardScaler(copy=False), SVC()), X.copy()
    for search in GeneticSelectorCV(model), GeneticSearchCV(model, {"svc__C": Real(1, 9)}):
        search.set_params(fast=fast, **SMALL)
        expected = record(clone(search).fit(data, y))
        search.fit(pd.DataFrame(X[:50, :5]).add_prefix("x"), y[:50])
        assert record(search.fit(data, y)) == expected
        assert not hasattr(search, "feature_names_in_")
        assert not hasattr(model[0], "mean_")
        assert (data == X).all()


def test_a_nested_search_unpickles_in_a_new_interpreter():
    inner = GeneticSelectorCV(SVC(), **{**SMALL, "max_evaluations": 5})
    space = {"geneticselectorcv__max_features": Integer(1, 3)}
    outer = GeneticSearchCV(make_pipeline(inner, SVC()), space, **SMALL).fit(X, y)
    code = "import pickle, sys; s, X = pickle.load(sys.stdin.buffer); print(s.predict(X).tolist())"
    printed = subprocess.check_output([sys.executable, "-c", code], input=pickle.dumps((outer, X)))
    assert printed.decode().strip() == str(outer.predict(X).tolist())


@pytest.mark.parametrize("toolbox", ["informed", "classic", "nsga2", stock_toolbox])
def test_every_fit_obeys_the_constraints_and_none_is_repeated(fits, toolbox):
    frame = pd.DataFrame(X, columns=list("abcdefghijkl"))
    limits = {"min_features": 3, "max_features": 6, "keep": ["e"]}
    groups = [["a", "b"], [9, 10, 11]]
    search = GeneticSelectorCV(Spy(), feature_groups=groups, toolbox=toolbox, **limits, **SMALL)
    search.set_params(refit=False).fit(frame, y)
    seen = [(frozenset(fit["X"].columns), tuple(fit["X"].index)) for fit in fits]
    assert len(set(seen)) == len(seen) >= 100
    for columns, _ in seen:
        assert 3 <= len(columns) <= 6
        assert "e" in columns
        assert len(columns & set("ab")) in (0, 2)
        assert len(columns & set("jkl")) in (0, 3)


@pytest.mark.parametrize("toolbox", ["informed", "classic", "nsga2"])
@pytest.mark.parametrize("n_features", [1, 2, 6])
def test_a_small_space_is_used_up(toolbox, n_features):
    search = GeneticSelectorCV(SVC(), toolbox=toolbox, n_generations=10**6, random_state=0)
    search.fit(X[:, :n_features], y)
    assert search.stopped_by_ == "space used up"
    assert search.n_evaluations_ == 2**n_features - 1
    assert len(np.unique(search.cv_results_["support"], axis=0)) == search.n_evaluations_


def test_failures_never_win_and_are_reported_once():
    def scorer(model, X, y):
        return np.nan if model.other == 9 else model.other

    space = {"value": ["fail", "work", "work too"], "other": Integer(0, 9)}
    with pytest.warns(FitFailedWarning, match="12 of 30.*told to fail") as caught:
        search = GeneticSearchCV(Spy(), space, scoring=scorer, **SMALL).fit(X, y)
    assert len(caught) == 1
    assert search.best_params_["other"] == 8
    results = pd.DataFrame(search.cv_results_)
    assert (results.mean_test_score.isna() == (results.status != "complete")).all()
    assert (results.status == "failed").sum() == 12


def test_when_all_fail_the_estimators_own_error_is_raised():
    with pytest.raises(ArithmeticError, match="told to fail"):
        GeneticSelectorCV(Spy("fail"), **SMALL).fit(X, y)


def test_when_most_fail_the_commonest_error_is_raised():
    space = {"value": ["fail", "work"], "other": Integer(0, 2)}
    search = GeneticSearchCV(Spy(), space, **SMALL)
    search.set_params(scoring=lambda model, X, y: 1 / model.other)
    with pytest.raises(ArithmeticError, match="told to fail") as caught:
        search.fit(X, y)
    assert caught.value.__notes__ == ["4 of the search's 6 candidates failed."]


def test_values_keep_their_types(fits):
    choices = [True, 1, 1.0, None, (3, 4), "auto", {0: 2}]
    search = GeneticSearchCV(Spy(), {"value": Categorical(choices)}, **SMALL).fit(X, y)
    assert {repr(fit["value"]) for fit in fits} == set(map(repr, choices))
    assert sorted(map(repr, search.cv_results_["param_value"])) == sorted(map(repr, choices))


def mixed_frame():
    frame = pd.DataFrame(np.where(X > 1, np.nan, X)).add_prefix("x")
    return frame.assign(text=np.where(y, "yes", None), kind=pd.Categorical(y % 2))


@pytest.mark.parametrize(
    "data",
    [
        np.where(X > 1, np.nan, X),
        sparse.csr_matrix(X),
        sparse.coo_array(X),
        mixed_frame(),
        mixed_frame().to_numpy(),
    ],
    ids=["nan", "csr", "coo", "frame", "objects"],
)
def test_data_pass_through_as_they_came(fits, data):
    search = GeneticSelectorCV(Spy(), keep=[-2], **SMALL).fit(data, y)
    assert {type(fit["X"]) for fit in fits} == {type(data)}
    assert search.transform(data).shape == (len(y), search.support_.sum())
    assert len(search.predict(data)) == len(y)
    if isinstance(data, pd.DataFrame):
        pd.testing.assert_frame_equal(fits[-1]["X"], data.loc[:, search.support_])


def test_a_generator_serves_as_cv():
    runs = [
        GeneticSelectorCV(**{**SMALL, "cv": cv}).fit(X, y) for cv in (KFold(3), KFold(3).split(X))
    ]
    assert record(runs[0]) == record(runs[1])


def test_groups_and_weights_reach_every_level(fits):
    groups, weights, frame = np.arange(90) % 9, np.arange(90) + 1.0, pd.DataFrame(X)
    inner = GeneticSelectorCV(Spy(), **{**SMALL, "max_evaluations": 3})
    outer = GeneticSearchCV(
        make_pipeline(FunctionTransformer(), inner),
        {"geneticselectorcv__estimator__other": [1, 2]},
        **SMALL,
    )
    outer.fit(frame, y, groups=groups, sample_weight=weights)
    with config_context(enable_metadata_routing=True):
        params = {"groups": groups, "sample_weight": weights}
        cross_validate(inner, frame, y, cv=GroupKFold(3), params=params, error_score="raise")
    assert {len(fit["X"]) for fit in fits} >= {40, 60, 90}
    for fit in fits:
        assert (fit["groups"] == groups[fit["X"].index]).all()
        assert (fit["weights"] == weights[fit["X"].index]).all()
        assert set(np.bincount(fit["groups"])) <= {0, 10}


@pytest.mark.parametrize(
    "model", [SVC(), KNeighborsClassifier(), RidgeClassifier(), SVC(kernel="poly")], ids=repr
)
def test_every_fold_score_is_that_of_a_pipeline_fitted_on_the_training_rows(model):
    shifted = X.copy()
    shifted[:30] *= np.geomspace(0.01, 50, 12)  # a scaler that saw the first fold would show
    model = make_pipeline(StandardScaler(), model)
    results = GeneticSelectorCV(model, **{**SMALL, "cv": KFold(3)}).fit(shifted, y).cv_results_
    for at in range(0, 39, 4):
        expected = cross_val_score(model, shifted[:, results["support"][at]], y, cv=KFold(3))
        scores = np.array([results[f"split{k}_test_score"][at] for k in range(3)])
        ran = ~np.isnan(scores)
        assert ran.all() == (results["status"][at] == "complete")
        assert scores[ran] == pytest.approx(expected[ran])


@pytest.mark.parametrize("winner", ["auto", "top_score"])
def test_the_winner_is_scored_by_scikit_learn(winner):
    tied, model = np.sign(X), KNeighborsClassifier()  # evaluators break these ties differently
    search = GeneticSelectorCV(model, max_features=3, winner=winner, **SMALL).fit(tied, y)
    results, at, chosen = search.cv_results_, search.best_index_, tied[:, search.support_]
    expected = cross_val_score(model, chosen, y, cv=3)
    assert search.best_score_ == pytest.approx(expected.mean())
    assert [results[f"split{k}_test_score"][at] for k in range(3)] == pytest.approx(expected)
    assert (results["support"][at] == search.support_).all()
    assert (search.predict(tied) == clone(model).fit(chosen, y).predict(chosen)).all()
    assert winner == "auto" or results["rank_test_score"][at] == 1
