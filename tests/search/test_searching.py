"""How searches stop, what they record, and what they find."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
from deap import base, tools
from sklearn.cross_decomposition import PLSRegression
from sklearn.datasets import load_diabetes, load_iris, make_classification, make_regression
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV, TimeSeriesSplit, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler
from sklearn.svm import SVC

from evo import (
    GeneticSearchCV,
    GeneticSelectorCV,
    InputError,
    Integer,
    Layers,
    Real,
    classic_toolbox,
    mlp_space,
)
from evo.models import RECIPES, make_model, plain_model

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
X, y = make_classification(120, 30, n_informative=4, random_state=0)


def select(data=(X, y), **settings):
    return GeneticSelectorCV(
        **{"param_space": {}, "population_size": 10, "random_state": 0, **settings}
    ).fit(*data)


def test_generations_are_logged_and_the_best_survives():
    search = select(n_generations=6, toolbox=partial(classic_toolbox, n_children=4))
    assert isinstance(search.history_, tools.Logbook)
    assert search.history_.select("gen", "nevals") == (list(range(7)), [10] + [4] * 6)
    for column in ("fitness", "mean", "min"):
        assert (np.diff(search.history_.select(column)) >= 0).all()
    assert search.best_score_ == search.history_[-1]["max"] == search.history_[-1]["fitness"]


@pytest.mark.parametrize("budget", [1, 2, 7, 33])
@pytest.mark.parametrize("toolbox", ["informed", "classic"])
def test_max_evaluations_counts_rows(budget, toolbox):
    search = select(max_evaluations=budget, toolbox=toolbox)
    assert len(pd.DataFrame(search.cv_results_)) == sum(search.history_.select("nevals"))
    assert budget - (toolbox == "informed") <= search.n_evaluations_ <= budget


def test_patience_time_and_callbacks_stop_a_search():
    patient = select(n_generations=999, patience=3)
    fitness = patient.history_.select("fitness")
    assert (patient.stopped_by_, fitness.count(fitness[-1])) == ("patience", 4)
    hurried = select(n_generations=999, max_time=1e-9)
    assert (hurried.stopped_by_, hurried.n_evaluations_) == ("max_time", 1)
    heard = []
    stopped = select(n_generations=8, callbacks=[lambda now: now.generation == 2, heard.append])
    assert stopped.stopped_by_ == "callback"
    assert [now.fraction for now in heard] == [0, 0.125, 0.25]


def test_only_a_verbose_search_shows_progress(capsys):
    select(n_generations=1)
    assert "candidates" not in capsys.readouterr().err
    select(n_generations=1, verbose=1)
    out, err = capsys.readouterr()
    assert (out, "candidates" in err) == ("", True)


def test_racing_saves_folds_and_drops_few_contenders():
    raced, full = (select(max_evaluations=300, racing=racing) for racing in (True, False))
    assert set(full.cv_results_["status"]) == {"complete"}
    assert raced.n_fits_ < 0.8 * full.n_fits_
    rows = pd.DataFrame(raced.cv_results_).query("status == 'raced out'")
    assert rows[["mean_test_score", "split4_test_score"]].isna().all(axis=None)
    model = raced.best_estimator_
    scores = [cross_val_score(model, X[:, mask], y).mean() for mask in rows.support[::4]]
    assert np.mean(np.greater(scores, np.nanmax(raced.cv_results_["mean_test_score"]))) < 0.05


def test_a_toolbox_from_scratch_with_stock_operators():
    def toolbox(problem):
        box = base.Toolbox()
        box.register("population", lambda n: [[at % n == k for at in range(30)] for k in range(n)])
        box.register("select", tools.selRandom)
        box.register("mate", tools.cxUniform, indpb=0.5)
        box.register("mutate", tools.mutShuffleIndexes, indpb=0.1)
        box.register("survive", tools.selBest)
        return box

    search = select(toolbox=toolbox, n_generations=3)
    assert search.cv_results_["support"][1].nonzero()[0].tolist() == [1, 11, 21]
    assert search.n_evaluations_ == 40


@pytest.mark.parametrize("size", [5, 30])
@pytest.mark.parametrize(
    "choose", [tools.selRoulette, tools.selStochasticUniversalSampling, tools.selTournamentDCD]
)
def test_stock_selection_works_with_negative_scores_and_any_size(choose, size):
    drawn = []

    def toolbox(problem):
        box = classic_toolbox(problem)
        box.register("select", choose)
        box.register("mate", lambda *pair: drawn.extend(map(bytes, pair)) or pair)
        return box

    data, scoring = (X, X[:, 0] + y), "neg_mean_squared_error"
    select(
        data,
        estimator=Ridge(),
        toolbox=toolbox,
        scoring=scoring,
        population_size=size,
        n_generations=1,
    )
    assert len(drawn) >= size
    assert len(set(drawn)) > size / 3


@pytest.mark.parametrize("toolbox", ["informed", "nsga2"])
def test_the_front_is_the_best_at_each_size_and_can_be_adopted(toolbox):
    search = select(max_evaluations=150, toolbox=toolbox)
    best = pd.DataFrame(search.cv_results_).groupby("n_features").mean_test_score.max().dropna()
    expected = best[best > best.cummax().shift(fill_value=0)]
    assert search.pareto_front_["n_features"].tolist() == expected.index.tolist()
    assert search.pareto_front_["score"].tolist() == expected.tolist()
    before, small = search.support_.copy(), search.at_size(2, X, y)
    assert small.support_.sum() == small.best_estimator_.n_features_in_ <= 2
    scores = cross_val_score(small.best_estimator_, small.transform(X), y)
    assert small.best_score_ == pytest.approx(scores.mean())
    assert (search.support_ == before).all()


def test_planted_features_are_found():
    rng = np.random.default_rng(0)
    noise = rng.normal(size=(400, 40))
    xor = select((noise, noise[:, 7] * noise[:, 31] > 0), max_evaluations=400)
    assert xor.get_support(indices=True).tolist() == [7, 31]
    data, target, weights = make_regression(
        300, 200, n_informative=5, noise=1, coef=True, random_state=0
    )
    linear = select((data, target), max_evaluations=200)
    assert isinstance(linear.best_estimator_[-1], Ridge)
    assert linear.support_[weights > 0].all()
    assert linear.support_.sum() < 25


def test_constant_columns_are_not_chosen():
    frame = pd.DataFrame(X[:, :3], columns=list("abc")).assign(one=1.0, place="Anvers")
    for seed in range(3):
        assert not select((frame, y), random_state=seed).support_[3:].any()


def test_a_used_up_space_gives_the_grid_searchs_scores():
    model = make_pipeline(StandardScaler(), SVC())
    grid = {"standardscaler": [StandardScaler(), MinMaxScaler()], "svc__kernel": ["rbf", "poly"]}
    for space in grid, {"svc__kernel": ["rbf", "poly", "linear"], "svc__C": [0.1, 3]}:
        settings = {"cv": TimeSeriesSplit(3), "scoring": "f1"}
        ours = GeneticSearchCV(model, space, racing=False, random_state=0, **settings).fit(X, y)
        theirs = GridSearchCV(model, space, **settings).fit(X, y)
        assert theirs.cv_results_.keys() <= ours.cv_results_.keys()
        for key in ("mean_test_score", "std_test_score", "rank_test_score"):
            assert sorted(ours.cv_results_[key]) == pytest.approx(sorted(theirs.cv_results_[key]))


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.FitFailedWarning")
def test_an_mlp_search_starts_from_the_estimators_own_network():
    data, target = load_diabetes(return_X_y=True)
    own = MLPRegressor(hidden_layer_sizes=(9, 8), max_iter=30, random_state=0)
    search = GeneticSearchCV(own, mlp_space(), max_evaluations=14, cv=2, random_state=0)
    results = search.fit(data, target).cv_results_
    assert results["params"][0].items() <= own.get_params().items()
    assert search.best_score_ > results["mean_test_score"][0] + 1
    assert search.best_params_.items() <= search.best_estimator_.get_params().items()


def test_among_equal_networks_a_search_drifts_to_small_ones():
    space = {"hidden_layer_sizes": Layers(Integer(1, 1), Integer(1, 200))}
    settings = {"scoring": lambda *_: 0.0, "cv": 2, "max_evaluations": 40, "random_state": 0}

    def mean_width(toolbox):
        search = GeneticSearchCV(MLPRegressor(max_iter=1), space, toolbox=toolbox, **settings)
        rows = search.set_params(refit=False).fit(*load_diabetes(return_X_y=True)).cv_results_
        return np.mean([params["hidden_layer_sizes"] for params in rows["params"][10:]])

    assert mean_width("informed") < 0.7 * mean_width("classic")


class Erratic(MLPRegressor):
    """A smaller ``alpha`` scores a little better, but under 0.5 it fails when it has all rows."""

    def fit(self, X, y):
        self.sound_ = self.alpha >= 0.5 or len(X) < 442
        return self

    def score(self, X, y):
        return 0.5 - self.alpha / 100 if self.sound_ else 0.0


@pytest.mark.parametrize(("winner", "alpha"), [("auto", 0.6), ("top_score", 0.1)])
def test_a_network_that_breaks_down_on_all_rows_does_not_win(winner, alpha):
    search = GeneticSearchCV(Erratic(), {"alpha": [0.1, 0.3, 0.6, 0.9]}, winner=winner)
    search.fit(*load_diabetes(return_X_y=True))
    assert search.best_params_ == {"alpha": alpha}
    assert search.best_score_ == pytest.approx(0.5 - alpha / 100)
    assert "split5_test_score" not in search.cv_results_


@pytest.mark.filterwarnings("error::FutureWarning")
@pytest.mark.parametrize("name", RECIPES)
def test_every_default_space_uses_current_settings(name):
    data, target = load_iris(return_X_y=True)
    model = make_model(name, "classification" if RECIPES[name].classifier else "regression", data)
    search = GeneticSearchCV(model, max_evaluations=2, cv=2, random_state=0).fit(data, target)
    assert search.best_params_
    assert search.best_params_.keys() <= model.get_params().keys()
    if not RECIPES[name].always_tuned:  # that one gives way to the plain model that it chose
        assert search.best_params_.items() <= search.best_estimator_.get_params().items()


def test_a_joint_search_varies_both_parts():
    search = select(param_space={"C": Real(0.01, 100, log=True)}, max_evaluations=80)
    later = pd.DataFrame(search.cv_results_).query("generation > 0")
    assert later.param_svc__C.nunique() > 20
    assert later.support.map(bytes).nunique() > 20
    assert search.best_params_ == {"svc__C": search.best_estimator_[-1].C}


def test_the_default_selector_on_fruits360(public_data):
    arrays = np.load(public_data / "fruits360" / "features.npz")
    train, test = [(arrays["X"][start::4], arrays["y"][start::4]) for start in (1, 0)]
    search = GeneticSelectorCV(random_state=0).fit(*train)
    assert search.support_.sum() <= 10
    assert min(search.score(*test), search.at_size(4, *train).score(*test)) >= 0.9959


def with_own_evaluate(problem):
    toolbox = classic_toolbox(problem)
    toolbox.register("evaluate", sum)
    return toolbox


IRIS, SPECIES = load_iris(return_X_y=True)


@pytest.mark.parametrize(
    ("settings", "given", "cause"),
    [
        ({"population_size": 1}, {}, "population_size"),
        ({"n_generations": 2.5}, {}, "n_generations"),
        ({"max_time": 0}, {}, "max_time"),
        ({"toolbox": "clasic"}, {}, "toolbox"),
        ({"toolbox": lambda problem: base.Toolbox()}, {}, "lacks population"),
        ({"toolbox": with_own_evaluate}, {}, "evaluate.*fitness="),
        ({"param_space": {"C": Real(1, 2, only_if={"kernal": ["rbf"]})}}, {}, "only_if: 'kernal'"),
        ({"scoring": "acuracy"}, {}, "acuracy"),
        ({"winner": "best"}, {}, "winner"),
        ({"cv": 1}, {}, "cv=1"),
        ({"min_features": 5}, {}, "only 4"),
        ({"keep": ["petal"]}, {}, "petal"),
        ({"feature_groups": [0, 1]}, {}, "2 labels"),
        ({"feature_groups": [[0, 1], [1, 2]]}, {}, "two groups"),
        ({"estimator": make_pipeline(SVC()), "param_space": {"C": Integer(1, 2)}}, {}, "svc__C"),
        ({}, {"y": np.zeros(150)}, "one class"),
        ({}, {"y": SPECIES[1:]}, "150 rows.*y.*149"),
        ({}, {"y": np.where(SPECIES, SPECIES, np.nan)}, "NaN"),
        ({}, {"groups": SPECIES}, "3 groups"),
        ({}, {"sample_weight": [1, 2]}, "sample_weight"),
        ({"estimator": KNeighborsClassifier()}, {"sample_weight": SPECIES}, "takes none"),
        ({"estimator": SVC()}, {"y": IRIS[:, 0]}, "continuous"),
        ({"estimator": SVC()}, {"X": np.where(IRIS > 7.5, np.nan, IRIS)}, r"NaN.*\[0\]"),
    ],
)
def test_bad_input_is_named_before_the_search(settings, given, cause):
    search = GeneticSelectorCV(callbacks=lambda _: pytest.fail("the search began"), **settings)
    with pytest.raises(InputError, match=cause):
        search.fit(**{"X": IRIS, "y": SPECIES, **given})


def test_the_estimators_own_bad_parameter_is_named():
    with pytest.raises(ValueError, match="'C' parameter"):
        select(estimator=SVC(C=-1), callbacks=lambda _: pytest.fail("the search began"))


def test_pls_is_never_given_fewer_features_than_components():
    data = make_regression(60, 20, n_informative=1, random_state=0)
    search = select(data, estimator=PLSRegression(3), max_evaluations=40)
    assert search.cv_results_["n_features"].min() == 3
    assert "failed" not in search.cv_results_["status"]


@pytest.mark.parametrize("name", ["mlp", "svr"])
def test_ready_made_regressors_do_not_depend_on_the_targets_unit(name):
    data, target = load_diabetes(return_X_y=True)
    model = make_model(name, "regression", data)
    plain, prices = (
        GeneticSearchCV(model, max_evaluations=3, cv=2, random_state=0).fit(data, each)
        for each in (target, 1000 * target + 1e6)
    )
    assert prices.best_score_ > 0.4
    scores = [each.cv_results_["mean_test_score"] for each in (plain, prices)]
    assert scores[0] == pytest.approx(scores[1], abs=0.02)
    stored = plain_model(prices.best_estimator_)
    assert (stored.predict(data) == prices.predict(data)).all()


def test_a_linear_model_does_not_collect_lucky_features():
    noise = np.random.default_rng(0).normal(size=(300, 400))
    target = noise[:, :3].sum(axis=1) + np.random.default_rng(1).normal(size=300)
    search = GeneticSelectorCV(Ridge(), random_state=0).fit(noise, target)
    assert search.support_[:3].all()
    assert search.support_.sum() <= search.cv_results_["n_features"][0]
