"""Spaces, scorings and targets in scikit-learn's own forms."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.base import BaseEstimator
from sklearn.datasets import make_classification
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV
from sklearn.svm import SVC

from evo import GeneticSearchCV, GeneticSelectorCV, InputError, Real
from evo.space import ParamSpace

X, y = make_classification(80, 6, random_state=0)


def test_arrays_tuples_and_ranges_are_the_choices_of_a_grid():
    grid = {"C": np.logspace(-1, 0, 2), "kernel": ("rbf", "poly"), "degree": range(2, 4)}
    ours = GeneticSearchCV(SVC(), grid, cv=2, racing=False, random_state=0).fit(X, y)
    theirs = GridSearchCV(SVC(), grid, cv=2).fit(X, y)
    scores = [sorted(each.cv_results_["mean_test_score"]) for each in (ours, theirs)]
    assert scores[0] == pytest.approx(scores[1])


@pytest.mark.parametrize(
    ("distribution", "kind"),
    [(stats.loguniform(1e-3, 10), float), (stats.expon(), float), (stats.randint(2, 9), int)],
)
def test_a_distribution_is_drawn_from_and_mutated_within_its_support(distribution, kind):
    (gene,), rng = ParamSpace({"a": distribution}).genes, np.random.default_rng(0)
    drawn = [gene.sample(rng) for _ in range(300)]
    moved = [gene.mutate(allele, rng) for allele in drawn]
    low, high = distribution.support()
    for values in drawn, moved:
        assert all(type(value) is kind and low <= value <= high for value in values)
        middle = distribution.median()
        assert np.mean(np.less_equal(values, middle)) == pytest.approx(
            distribution.cdf(middle), abs=0.1
        )
    assert np.mean(np.not_equal(drawn, moved)) > 0.8


def test_a_search_of_a_distribution_resumes(tmp_path):
    def fit():
        space = {"C": stats.loguniform(0.1, 10)}
        return GeneticSearchCV(SVC(), space, max_evaluations=15, checkpoint=tmp_path).fit(X, y)

    first, second = fit(), fit()
    assert (second.n_fits_, second.best_params_) == (0, first.best_params_)


def test_unused_names_the_settings_without_effect():
    space = ParamSpace({"kernel": ["rbf", "r"], "gamma": Real(1, 2, only_if={"kernel": "rbf"})})
    assert [space.unused({"kernel": k, "gamma": 1}) for k in ("rbf", "r")] == [[], ["gamma"]]


@pytest.mark.parametrize(
    ("scoring", "refit"),
    [({"hits": "accuracy", "auc": "roc_auc"}, "auc"), (["f1", "recall"], "f1")],
)
def test_several_scorings_are_recorded_as_in_a_grid_search(tmp_path, scoring, refit):
    settings = {"scoring": scoring, "refit": refit, "cv": 2}
    theirs = GridSearchCV(SVC(), {"C": [0.01, 1, 30]}, **settings).fit(X, y)
    expected = pd.DataFrame(theirs.cv_results_).filter(like="_test_")
    ours = GeneticSearchCV(SVC(), theirs.param_grid, racing=False, winner="top_score", **settings)
    for _ in ("fresh", "resumed"):
        results = pd.DataFrame(ours.set_params(checkpoint=tmp_path).fit(X, y).cv_results_)
        found = results.sort_values("param_C")[expected.columns]
        assert found.to_numpy() == pytest.approx(expected.to_numpy())
        assert (ours.best_score_, ours.score(X, y)) == pytest.approx(
            (theirs.best_score_, theirs.score(X, y))
        )
    assert ours.n_fits_ == 0
    with pytest.raises(InputError, match="refit must name"):
        ours.set_params(refit=True).fit(X, y)


class Survival(BaseEstimator):
    """Takes a target of events and times, and scores by concordance."""

    def fit(self, X, y):
        self.model_ = Ridge().fit(X[y["event"]], np.log(y["time"][y["event"]]))
        return self

    def predict(self, X):
        return self.model_.predict(X)

    def score(self, X, y):
        return stats.kendalltau(self.predict(X), y["time"]).statistic


def test_a_structured_target_is_ranked_by_and_passed_on():
    rng = np.random.default_rng(0)
    data, target = rng.normal(size=(90, 40)), np.empty(90, [("event", bool), ("time", float)])
    target["event"], target["time"] = rng.random(90) < 0.8, np.exp(data[:, 7] - data[:, 30])
    search = GeneticSelectorCV(Survival(), max_features=2, max_evaluations=10, cv=2, random_state=0)
    assert search.fit(data, target).get_support(indices=True).tolist() == [7, 30]
    with pytest.raises(InputError, match="needs an estimator"):
        GeneticSelectorCV().fit(data, target)
