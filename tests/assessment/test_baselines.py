import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.datasets import load_diabetes, load_wine
from sklearn.feature_selection import f_classif, f_regression
from sklearn.linear_model import ElasticNet, Ridge, RidgeClassifier
from sklearn.model_selection import cross_val_score
from sklearn.naive_bayes import GaussianNB
from sklearn.preprocessing import scale

from evo import GeneticSelectorCV, assess
from evo.assessment import Baseline
from evo.assessment.association import explained_shares, make_ranker
from evo.assessment.baselines import BASELINES
from evo.assessment.baselines.penalty_path import PENALTY_STEP, penalty_path
from evo.assessment.fitting import trial
from evo.assessment.jobs.study import BaselineWarning
from evo.assessment.outer import OuterSplit
from evo.objective.data import Data

WINE = load_wine(return_X_y=True)


def selector(model=None, **settings):
    return GeneticSelectorCV(model, **{"max_evaluations": 10, "cv": 2} | settings)


def path(Z, y, logistic):
    """Each penalty with its coefficients and intercept."""
    none_kept = np.zeros(Z.shape[1], bool)
    solutions = penalty_path(Z, y[:, None], np.ones(len(y)), logistic, none_kept, lambda _: True)
    largest = 2 * abs(Z.T @ (y - y.mean())).max() / len(y)
    return [(largest * PENALTY_STEP**n, c[:, 0], b[0]) for n, (c, b) in enumerate(solutions, 1)]


@pytest.mark.parametrize("n_rows", [30, 200])
def test_the_elastic_net_is_scikit_learns(n_rows):
    Z = scale(np.random.default_rng(0).normal(size=(n_rows, 60)))
    y = scale(Z[:, :4].sum(axis=1) + np.random.default_rng(1).normal(size=n_rows))
    for penalty, coef, _ in path(Z, y, False)[:12:3]:
        assert coef == pytest.approx(ElasticNet(penalty, tol=1e-8).fit(Z, y).coef_, abs=0.02)


def test_the_logistic_elastic_net_meets_its_optimality_conditions():
    Z, y = scale(WINE[0]), (WINE[1] == 1).astype(float)
    for penalty, coef, intercept in path(Z, y, True)[2:18:3]:
        slopes = Z.T @ (y - expit(Z @ coef + intercept)) / len(y) - penalty / 2 * coef
        assert abs(slopes).max() < 1.3 * penalty / 2
        assert slopes[coef != 0] == pytest.approx(np.sign(coef[coef != 0]) * penalty / 2, rel=0.3)


def test_the_filter_ranks_as_the_f_test_does():
    X, y = WINE
    merits = explained_shares(make_ranker(Data(X, y, classes=np.unique(y)), 0))
    assert list(merits.argsort()) == list(f_classif(X, y)[0].argsort())
    X, y = load_diabetes(return_X_y=True)
    merits = explained_shares(make_ranker(Data(X, y), 0))
    assert list(merits.argsort()) == list(f_regression(X, y)[0].argsort())


def test_baselines_follow_the_constraints(monkeypatch):
    rng, supports = np.random.default_rng(0), []
    X = pd.DataFrame(rng.normal(size=(120, 12))).add_prefix("g").assign(site=["a", "b", "c"] * 40)
    y, test = X.iloc[:, 2:10].sum(axis=1), trial.Trial.test

    def spy(self, model, X, support=None):
        supports.append(support)
        return test(self, model, X, support)

    monkeypatch.setattr(trial.Trial, "test", spy)
    search = selector(keep=["site"], max_features=5, feature_groups=np.arange(13) // 2)
    result = assess(search.set_params(param_space={}), X, y, cv=2)
    sizes = {name: baseline.n_features for name, baseline in result.baselines.items()}
    limited = dict.fromkeys(["elastic_net", "tree_filter", "same_size_filter", "random_subsets"], 5)
    assert sizes == {"chance": None, "all_features": 13, "trees": 13, "kept_alone": 1} | limited
    subsets = np.array([support for support in supports if support is not None])
    assert subsets[:, 12].all()
    assert (subsets[:, 0:12:2] == subsets[:, 1:12:2]).all()
    assert result.baselines["elastic_net"].score > result.baselines["kept_alone"].score


def test_the_automatic_model_is_tuned_on_all_features_and_on_the_kept_ones():
    result = assess(selector(keep=[0]), *WINE, cv=0.4)
    assert "tuning_alone" not in result.baselines
    assert result.baselines["kept_alone"].n_features == 1
    for name in ("all_features", "elastic_net", "trees"):
        assert result.baselines[name].score > 0.9 > result.baselines["kept_alone"].score


def test_a_users_baselines_join_or_replace_the_stock_ones():
    own = {"bayes": GaussianNB(), "trees": RidgeClassifier()}
    result = assess(selector(RidgeClassifier()), *WINE, cv=2, baselines=own)
    assert {"bayes", "elastic_net"} < set(result.baselines)
    for name, model in own.items():
        expected = cross_val_score(model, *WINE, cv=result.splits)
        assert result.baselines[name].scores == pytest.approx(expected)
    with pytest.raises(ValueError, match="priors"):
        assess(selector(RidgeClassifier()), *WINE, baselines={"odd": GaussianNB(priors=[1])})


def test_a_stock_baseline_that_a_scorer_cannot_judge_is_left_out():
    def by_coefficients(model, X, y):
        return model.score(X, y) - 0 * len(getattr(model, "best_estimator_", model).coef_)

    with pytest.warns(BaselineWarning, match="'trees' is left out"):
        result = assess(selector(Ridge(), scoring=by_coefficients), *WINE, cv=0.3)
    assert set(result.baselines) & {"chance", "trees", "all_features"} == {"all_features"}


def test_a_long_tables_sample_keeps_a_rare_class():
    y = (np.arange(100_000) % 5000 == 7).astype(int)
    rows, data = np.arange(len(y)), Data(np.zeros((len(y), 1)), y, classes=np.arange(2))
    sample = trial.Trial(data, OuterSplit(rows, rows[:0], 0), None).on_sample()
    assert list(np.bincount(sample.train.y)) == pytest.approx([2000, 20], abs=1)


def test_on_a_long_table_what_is_fitted_often_learns_from_a_sample(monkeypatch):
    lengths = []

    class Counting(Ridge):
        def fit(self, X, y):
            lengths.append(len(y))
            return super().fit(X, y)

    monkeypatch.setattr(
        "evo.assessment.nested.BASELINES", {"random_subsets": BASELINES["random_subsets"]}
    )
    X = np.random.default_rng(0).normal(size=(4000, 4))
    assess(selector(Counting(), max_evaluations=2), X, X[:, 0], cv=0.2)
    assert lengths.count(3200) == 2  # the search's own model, and one random subset
    assert lengths.count(trial.FEW_ROWS) >= 3


@pytest.mark.parametrize(
    ("difference", "interval", "expected"),
    [
        (0.1, (0.01, 0.2), "better"),
        (-0.1, (-0.2, -0.01), "worse"),
        (0.004, (-0.01, 0.02), "about equal"),
        (0.5, (-0.1, 1.1), "too few rows to tell, leans better"),
        (-0.004, (-0.1, 0.1), "too few rows to tell, leans worse"),
    ],
)
def test_a_verdict_tells_equal_from_unknown(difference, interval, expected):
    assert Baseline(0.5, None, difference, interval, tolerance=0.025).reading == expected
