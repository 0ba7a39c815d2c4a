"""A user's fitness and first population, and what the history says of a search."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_regression
from sklearn.linear_model import Ridge
from sklearn.model_selection import KFold

from evo import GeneticSearchCV, GeneticSelectorCV, InputError, Real

X, y = make_regression(100, 12, n_informative=7, noise=40, random_state=0)
FRAME = pd.DataFrame(X, columns=list("abcdefghijkl"))
COSTS = np.random.default_rng(0).uniform(0, 0.08, 12)
ALPHA = {"alpha": Real(0.1, 10)}


def select(data=X, **settings):
    return GeneticSelectorCV(Ridge(), **{"cv": 3, "random_state": 0, **settings}).fit(data, y)


@pytest.fixture(scope="module")
def every_subset():
    """Each mask with its mean R², by plain linear algebra."""
    masks = (np.arange(1, 2**12)[:, None] >> np.arange(12) & 1).astype(bool)
    scores = np.zeros(len(masks))
    for train, test in KFold(3).split(X):
        Z, t = X - X[train].mean(axis=0), y - y[train].mean()
        grams = Z[train].T @ Z[train] * masks[:, None] * masks[:, :, None] + np.eye(12)
        weights = np.linalg.solve(grams, (Z[train].T @ t[train] * masks)[..., None])[..., 0]
        scores += (1 - ((weights @ Z[test].T - t[test]) ** 2).mean(axis=1) / t[test].var()) / 3
    return list(zip(scores, masks, strict=True))


@pytest.mark.parametrize(
    ("fitness", "toolbox"),
    [
        (lambda score, mask: score - 0.05 * mask.sum(), "informed"),
        (lambda score, mask: score - COSTS @ mask, "classic"),
        (lambda score, mask: score if COSTS @ mask < 0.1 else -np.inf, "nsga2"),
    ],
    ids=["size", "costs", "budget"],
)
def test_the_brute_force_optimum_wins_on_the_compiled_path(every_subset, fitness, toolbox):
    score, mask = max(every_subset, key=lambda pair: fitness(*pair))
    search = select(fitness=fitness, toolbox=toolbox)
    assert search.support_.tolist() == mask.tolist()
    assert search.best_score_ == pytest.approx(score)
    assert search.cv_results_["fitness"][search.best_index_] == pytest.approx(fitness(score, mask))
    assert not search.evaluator_.startswith("general")
    assert "raced out" in search.cv_results_["status"]


def test_the_default_method_adds_no_price_of_its_own():
    wide = np.hstack([X, np.random.default_rng(0).normal(size=(100, 28))])
    search = select(
        wide, fitness=lambda score, mask: score - abs(mask.sum() - 33), max_evaluations=200
    )
    assert search.support_.sum() == 33


def test_several_objectives_give_their_own_front():
    search = select(
        fitness=lambda score, mask: (score, -COSTS @ mask, -mask[:6].sum()),
        toolbox="nsga2",
        max_evaluations=150,
    )
    points = np.array(search.cv_results_["objectives"])
    unbeaten = [at for at, point in enumerate(points) if (points >= point).all(axis=1).sum() == 1]
    assert sorted(search.pareto_front_["index"]) == unbeaten
    assert search.best_index_ == points[:, 0].argmax()
    assert (np.diff(search.history_.select("hypervolume")) >= 0).all()
    assert search.at_size(3, X, y).support_.sum() <= 3


def test_diversity_and_hypervolume_are_what_they_say():
    seen = []
    search = select(toolbox="classic", n_generations=4, callbacks=seen.append)
    for progress, record in zip(seen, search.history_, strict=True):
        pairs = combinations(progress.population, 2)
        assert record["diversity"] == pytest.approx(np.mean([a.bits != b.bits for a, b in pairs]))
    front = search.pareto_front_
    corner = min(0, search.cv_results_["mean_test_score"][:30].min())
    widths = np.diff([*front["n_features"], 13]) / 13
    assert search.history_[-1]["hypervolume"] == pytest.approx(widths @ (front["score"] - corner))
    tuner = GeneticSearchCV(Ridge(), ALPHA, n_generations=0, random_state=0).fit(X, y)
    assert tuner.history_[0]["diversity"] == 1


@pytest.mark.parametrize("toolbox", ["informed", "classic"])
def test_starts_come_first_in_every_form(toolbox):
    mask = np.arange(12) < 2
    start = [mask, ["c", "l"], [4], (mask[::-1].astype(int), {"alpha": 3}), {"alpha": 7.5}]
    search = select(
        FRAME, param_space=ALPHA, start=start, keep="f", toolbox=toolbox, n_generations=0
    )
    results = search.cv_results_
    chosen = ["".join(FRAME.columns[mask]) for mask in results["support"][:4]]
    assert chosen == ["abf", "cfl", "ef", "fkl"]
    assert results["param_alpha"][3:5].tolist() == [3, 7.5]
    assert select(FRAME, start=["a", "c"], max_evaluations=1).get_feature_names_out().tolist() == [
        "a",
        "c",
    ]


def test_more_starts_than_the_population_holds_are_all_tried():
    start = [{"alpha": alpha} for alpha in (1, 2, 3)]
    search = GeneticSearchCV(Ridge(), ALPHA, start=start, population_size=2, n_generations=0)
    assert search.fit(X, y).cv_results_["params"] == start


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"fitness": 0.01}, "function"),
        ({"fitness": lambda score, mask: None}, "got None"),
        ({"fitness": lambda score, mask: np.nan}, "got nan"),
        ({"fitness": lambda score, mask: (score, 1)}, "nsga2"),
        ({"start": [[True, False]]}, "2 entries"),
        ({"start": [["z"]]}, "'z'"),
        ({"start": [[0, 1, 2]], "max_features": 2}, "3 features"),
        ({"start": [{"tol": 1}], "param_space": ALPHA}, "not searched"),
        ({"start": [{"alpha": 50}], "param_space": ALPHA}, "alpha=50"),
    ],
)
def test_what_cannot_be_used_is_refused(settings, cause):
    with pytest.raises(InputError, match=cause):
        select(**settings)
