"""A user's pipeline, table and fit parameters work as they do in scikit-learn."""

import numpy as np
import pandas as pd
import pytest
from sklearn import config_context
from sklearn.base import clone
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.decomposition import PCA
from sklearn.ensemble import HistGradientBoostingRegressor, VotingRegressor
from sklearn.linear_model import LassoCV, LogisticRegression, Ridge
from sklearn.metrics import accuracy_score, get_scorer, make_scorer
from sklearn.model_selection import GridSearchCV, GroupKFold, cross_val_score, cross_validate
from sklearn.pipeline import make_pipeline, make_union
from sklearn.preprocessing import OneHotEncoder, OrdinalEncoder, StandardScaler
from sklearn.tree import DecisionTreeRegressor

from evo import GeneticSearchCV, GeneticSelectorCV, InputError
from evo.models import make_model
from evo.objective.column_lists import follow_subset

rng = np.random.default_rng(0)
FRAME = pd.DataFrame(rng.normal(size=(90, 3)), columns=list("abc"))
FRAME.insert(2, "site", rng.integers(3, size=90))
TARGET = (FRAME.b + 3 * (FRAME.site == 1)).to_numpy()
CLASSES, WEIGHTS, GROUPS = (
    TARGET + rng.normal(size=90) > 1,
    rng.exponential(size=90) ** 2,
    np.arange(90) % 6,
)
SMALL = {"cv": 2, "random_state": 0, "racing": False}


def encoded(columns):
    step = make_column_transformer((OneHotEncoder(), columns), remainder=StandardScaler())
    return make_pipeline(step, Ridge())


def boosted(**settings):
    return HistGradientBoostingRegressor(max_iter=2, min_samples_leaf=5, **settings)


def named(names):
    return [name for name in names if name == "site"]


def placed(names):
    return [at for at, name in enumerate(names) if name == "site"]


def ordinal_first(names):
    step = make_column_transformer((OrdinalEncoder(), named(names)), remainder="passthrough")
    return make_pipeline(step, boosted(categorical_features=[0] if named(names) else None))


def monotonic(names):
    signs = [{"a": 1, "b": -1}.get(name, 0) for name in names]
    return make_pipeline(
        StandardScaler(), DecisionTreeRegressor(monotonic_cst=signs, random_state=0)
    )


@pytest.mark.parametrize(
    "written_for",
    [
        lambda names: encoded(named(names)),
        lambda names: VotingRegressor([("only", encoded(placed(names)))]),
        lambda names: boosted(categorical_features=named(names) or None),
        ordinal_first,
        monotonic,
    ],
    ids=["name", "position", "categorical", "reordered", "monotonic"],
)
def test_each_subset_gets_the_model_that_a_user_would_write_for_it(written_for):
    search = GeneticSelectorCV(written_for(FRAME.columns), toolbox="classic", **SMALL)
    results = search.set_params(max_evaluations=6).fit(FRAME, TARGET).cv_results_
    for mask, score in zip(results["support"], results["mean_test_score"], strict=True):
        X = FRAME.loc[:, mask]
        assert score == pytest.approx(
            cross_val_score(written_for(X.columns), X, TARGET, cv=2).mean()
        )
    for each in search, search.at_size(search.pareto_front_["n_features"][0], FRAME, TARGET):
        X = FRAME.loc[:, each.support_]
        assert each.predict(FRAME) == pytest.approx(
            written_for(X.columns).fit(X, TARGET).predict(X)
        )


@pytest.mark.parametrize(
    ("listed", "expected"),
    [
        ("site", "site"),
        ("a", []),
        (-1, 1),
        (slice(1, 3), [0]),
        (slice("b", "c"), [0, 1]),
        ([True, False, False, True], [1]),
        (FRAME.columns[:3], ["site"]),
        (np.array([3, 0, 2]), [1, 0]),
    ],
    ids=str,
)
def test_every_way_to_list_columns_follows(listed, expected):
    model = make_union(make_column_transformer(("passthrough", listed)))
    follow_subset(model, FRAME, np.array([2, 3]))
    assert model.transformer_list[0][1].transformers[0][2] == expected


def test_lists_of_sets_dicts_and_categories_follow():
    model = boosted(interaction_cst=[{0}, {1, 3}], monotonic_cst={"a": 1, "c": -1})
    follow_subset(model, FRAME, np.array([2, 3]))
    assert (model.interaction_cst, model.monotonic_cst) == ([[1]], {"c": -1})
    encoder = OneHotEncoder(categories=[[0], [1]])
    follow_subset(make_column_transformer((encoder, ["a", "site"])), FRAME, np.array([2, 3]))
    assert encoder.categories == [[1]]


def test_positions_stay_after_a_projection_and_are_refused_where_they_are_lost():
    tree = DecisionTreeRegressor(monotonic_cst=[1, 0])
    follow_subset(make_pipeline(PCA(2), tree), FRAME, np.array([1, 2, 3]))
    assert tree.monotonic_cst == [1, 0]
    with pytest.raises(InputError, match="after OneHotEncoder"):
        follow_subset(make_pipeline(OneHotEncoder(), tree), FRAME, np.array([1, 2, 3]))


TEXT = FRAME.assign(site=FRAME.site.map({0: "north", 1: "south", 2: None}))


def as_polars(frame):
    return pytest.importorskip("polars").DataFrame(
        frame.astype(object).where(frame.notna(), None).to_dict("list")
    )


@pytest.mark.parametrize(
    "convert",
    [
        lambda frame: frame.set_axis(range(4), axis=1),
        lambda frame: frame.set_axis([40, 30, 20, 10], axis=1),
        lambda frame: frame.convert_dtypes(),
        lambda frame: frame.assign(site=frame.site.astype("string").astype(object)),
        lambda frame: frame.to_numpy(),
        as_polars,
    ],
    ids=["numbered", "numbers", "nullable", "NA", "objects", "polars"],
)
def test_the_default_model_takes_any_table_with_text(convert):
    X, settings = convert(TEXT), {"param_space": {}, **SMALL}
    search, expected = (GeneticSelectorCV(**settings).fit(each, TARGET) for each in (X, TEXT))
    assert search.support_.tolist() == expected.support_.tolist()
    assert search.support_[2]
    assert search.evaluator_ == expected.evaluator_
    assert search.predict(X) == pytest.approx(expected.predict(TEXT))


def test_a_users_selector_of_text_columns_follows_integer_labels():
    model = encoded(make_column_selector(dtype_exclude="number"))
    X = TEXT.set_axis(range(4), axis=1)
    search = GeneticSelectorCV(model, toolbox="classic", max_features=2, **SMALL).fit(X, TARGET)
    assert search.get_support(indices=True).tolist() == [1, 2]


@pytest.mark.parametrize("task", ["regression", "classification"])
def test_a_text_column_of_many_categories_keeps_its_signal(task):
    rng = np.random.default_rng(0)
    towns = rng.integers(300, size=3000)
    y = rng.integers(3, size=300)[towns]
    X = pd.DataFrame({"noise": rng.normal(size=3000), "town (a+)": [f"t{n}" for n in towns]})
    X["kind"] = rng.choice(["u", "v"], 3000)
    search = GeneticSelectorCV(make_model("ridge", task, X), **SMALL).fit(X[:2500], y[:2500])
    assert search.score(X[2500:], y[2500:]) > 0.95
    assert not search.evaluator_.startswith("general")


def assert_as_grid_search(model, grid, y, scoring=None, cv=2, **params):
    ours = GeneticSearchCV(model, grid, scoring=scoring, **SMALL | {"cv": cv})
    theirs = GridSearchCV(model, grid, scoring=scoring, cv=cv)
    scores = [
        sorted(s.fit(FRAME, y, **params).cv_results_["mean_test_score"]) for s in (ours, theirs)
    ]
    assert scores[0] == pytest.approx(scores[1])
    refitted = clone(theirs).set_params(param_grid={k: [v] for k, v in ours.best_params_.items()})
    assert ours.predict(FRAME) == pytest.approx(refitted.fit(FRAME, y, **params).predict(FRAME))


@pytest.mark.parametrize(
    ("scaler", "model", "scorer"),
    [(False, False, True), (False, True, False), (True, True, True), (False, "other", True)],
)
def test_weights_go_where_they_are_requested(scaler, model, scorer):
    with config_context(enable_metadata_routing=True):
        pipeline = make_pipeline(
            StandardScaler().set_fit_request(sample_weight=scaler),
            Ridge().set_fit_request(sample_weight=model),
        )
        params = {"sample_weight": WEIGHTS} | ({"other": WEIGHTS[::-1]} if model == "other" else {})
        scoring = get_scorer("r2").set_score_request(sample_weight=scorer)
        assert_as_grid_search(pipeline, {"ridge__alpha": [1, 30]}, TARGET, scoring, **params)


def test_groups_are_routed_to_a_models_own_folds_and_to_a_scorer():
    def first_group(y, predicted, groups):
        return accuracy_score(y[groups == groups.min()], predicted[groups == groups.min()])

    with config_context(enable_metadata_routing=True):
        lasso, folds = LassoCV(cv=GroupKFold(2), alphas=3), GroupKFold(2)
        assert_as_grid_search(lasso, {"eps": [0.1, 0.5]}, TARGET, cv=folds, groups=GROUPS)
        scorer = make_scorer(first_group).set_score_request(groups=True)
        model, grid = LogisticRegression(), {"fit_intercept": [True, False]}
        assert_as_grid_search(model, grid, CLASSES, scorer, folds, groups=GROUPS)


def test_other_fit_parameters_are_cut_to_the_folds_or_refused():
    model, grid = make_pipeline(StandardScaler(), Ridge()), {"ridge__alpha": [1, 30]}
    assert_as_grid_search(model, grid, TARGET, ridge__sample_weight=list(WEIGHTS))
    with pytest.raises(TypeError, match="wieght"):
        GeneticSearchCV(model, grid, **SMALL).fit(FRAME, TARGET, ridge__wieght=WEIGHTS)
    with config_context(enable_metadata_routing=True):
        with pytest.raises(InputError, match="wieght"):
            GeneticSearchCV(model, grid, **SMALL).fit(FRAME, TARGET, wieght=WEIGHTS)
        model = Ridge().set_fit_request(sample_weight="own")
        searches = GeneticSearchCV(model, {"alpha": [30]}, **SMALL), model.set_params(alpha=30)
        ours, plain = (
            cross_validate(s, FRAME, TARGET, cv=2, params={"own": WEIGHTS}) for s in searches
        )
        assert ours["test_score"] == pytest.approx(plain["test_score"])
