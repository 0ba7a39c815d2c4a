"""`compare` against `assess` and scikit-learn, and what it keeps and survives."""

import json
import threading
import time

import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.datasets import load_diabetes, load_wine, make_classification
from sklearn.decomposition import PCA
from sklearn.dummy import DummyClassifier
from sklearn.exceptions import FitFailedWarning
from sklearn.feature_selection import SelectKBest, f_regression
from sklearn.linear_model import Lasso, Ridge, RidgeClassifier
from sklearn.model_selection import (
    GridSearchCV,
    KFold,
    LeaveOneOut,
    ShuffleSplit,
    cross_val_score,
)
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVR
from sklearn.tree import DecisionTreeClassifier

from evo import GeneticSearchCV, GeneticSelectorCV, InputError, RunError, assess, compare
from evo.assessment.jobs import progress

WINE = load_wine(return_X_y=True)
DIABETES = load_diabetes(return_X_y=True, as_frame=True)
SMALL = make_classification(24, 5, weights=[0.7], random_state=0)
GROUPED = (*WINE, np.arange(178) // 4)


def selector(**settings):
    return GeneticSelectorCV(RidgeClassifier(), cv=2, max_evaluations=6, **settings)


class Fragile(ClassifierMixin, BaseEstimator):
    """Logs each fit, and fails without the first row of wine while the file "fail" exists."""

    def __init__(self, folder):
        self.folder = folder

    def fit(self, X, y):
        with open(self.folder / "fits", "a") as log:
            log.write(".")
        if (self.folder / "fail").exists() and X.shape[1] == 13 and (X[0] != WINE[0][0]).any():
            raise MemoryError("no room")
        self.model_ = GaussianNB().fit(X, y)
        self.classes_ = self.model_.classes_
        return self

    def predict(self, X):
        return self.model_.predict(X)


@pytest.mark.parametrize(
    ("search", "data", "cv"),
    [
        (selector(random_state=7), GROUPED, 2),
        (make_pipeline(StandardScaler(), selector(scoring="f1_macro")), WINE, 0.3),
        (selector(scoring="roc_auc"), SMALL, KFold(8)),  # too small to be scored one by one
        (GeneticSearchCV(Ridge(), {"alpha": [0.1, 9]}, cv=2, max_evaluations=2), DIABETES, 2),
    ],
)
def test_scores_equal_those_of_assess(search, data, cv):
    alone = assess(search, *data, cv=cv, n_repeats=2, baselines=False)
    result = compare({"search": search}, {"data": data}, cv, 2)
    assert result.scores["score"].tolist() == alone.scores.tolist()
    assert result.scorings == {"data": alone.scoring}
    np.testing.assert_equal(result.splits["data"], alone.splits)
    if alone.supports is not None:
        assert result.scores["n_features"].tolist() == alone.supports.sum(axis=1).tolist()


def test_each_data_set_may_have_its_own_estimator_scoring_and_splits():
    datasets = {"wine": WINE, "diabetes": DIABETES}
    models = {"wine": GaussianNB(), "diabetes": Ridge()}
    scorings = {"wine": "neg_log_loss", "diabetes": "neg_mean_absolute_error"}

    def cv(X, y):
        return ShuffleSplit(1, train_size=min(200, int(0.7 * len(y))))

    result = compare({"model": models}, datasets, cv, 3, scoring=scorings)
    for (name, data), n_train in zip(datasets.items(), [124, 200], strict=True):
        splits, rows = result.splits[name], result.scores[result.scores["data"] == name]
        assert [len(train) for train, _ in splits] == [n_train] * 3
        assert len({tuple(test) for _, test in splits}) == 3
        expected = cross_val_score(models[name], *data, cv=splits, scoring=scorings[name])
        assert rows["score"].tolist() == pytest.approx(expected)
    assert (result.scores["cpu_seconds"] > 0).all()


def test_a_search_keeps_its_own_seed_and_else_pursues_the_scoring():
    methods = {"bare": selector(), "own": selector(random_state=5, scoring="accuracy")}
    result = compare(methods, {"wine": WINE}, 2, scoring="recall_macro", random_state=3)
    twins = {"bare": selector(random_state=3, scoring="recall_macro"), "own": methods["own"]}
    for name, twin in twins.items():
        expected = cross_val_score(twin, *WINE, cv=result.splits["wine"], scoring="recall_macro")
        assert result.means.at["wine", name] == pytest.approx(expected.mean())
    assert methods["bare"].scoring is None


def test_copies_of_rows_do_not_flatter():
    rng = np.random.default_rng(0)
    noise = np.tile(rng.normal(size=(100, 8)), (3, 1)), np.tile(rng.integers(2, size=100), 3)
    methods = {"tree": DecisionTreeClassifier()}
    assert compare(methods, {"noise": noise}).means.iat[0, 0] < 0.65
    assert compare(methods, {"noise": noise}, independent_rows=True).means.iat[0, 0] > 0.9


def test_the_features_that_a_plain_estimator_needs_are_counted():
    best_four = SelectKBest(f_regression, k=4)
    methods = {
        "all": SVR(),
        "filter": make_pipeline(StandardScaler(), best_four, SVR()),
        "mixed": make_pipeline(best_four, PCA(2), Ridge()),
        "lasso": GridSearchCV(make_pipeline("passthrough", Lasso()), {"lasso__alpha": [1.0]}, cv=2),
    }
    result = compare(methods, {"diabetes": DIABETES}, 0.3)
    train = result.splits["diabetes"][0][0]
    n_weights = np.count_nonzero(Lasso().fit(*(part.iloc[train] for part in DIABETES)).coef_)
    assert 0 < n_weights < 10
    assert result.scores["n_features"].tolist() == [10, 4, 4, n_weights]


def test_a_failing_cell_is_survived_and_is_alone_tried_again(tmp_path):
    methods = {"fragile": Fragile(tmp_path), "guess": DummyClassifier()}
    arguments = methods, {"wine": WINE, "small": SMALL}, 3
    whole = compare(*arguments)
    (tmp_path / "fail").touch()
    with pytest.warns(FitFailedWarning, match="1 of 12 .* 'fragile' on 'wine'.* no room"):
        broken = compare(*arguments, checkpoint=tmp_path / "kept")
    failed = broken.scores["error"].notna()
    assert broken.scores["score"].isna().tolist() == failed.tolist()
    assert broken.scores["score"][~failed].tolist() == whole.scores["score"][~failed].tolist()
    assert broken.places.loc["wine"].to_dict() == {"fragile": 2, "guess": 1}
    assert broken.tests("wine")["wins"].tolist() == [2]
    assert broken.table().count("†") == 2

    (tmp_path / "fail").unlink()
    (tmp_path / "fits").write_text("")
    mended = compare(*arguments, checkpoint=tmp_path / "kept")
    assert (tmp_path / "fits").read_text() == "."
    assert mended.scores["score"].tolist() == whole.scores["score"].tolist()


@pytest.mark.parametrize("verbose", [0, 1])
def test_progress_is_followed_without_a_fault_and_shown_only_if_asked(verbose, monkeypatch, capsys):
    faults = []
    monkeypatch.setattr(threading, "excepthook", faults.append)
    monkeypatch.setattr(progress, "INTERVAL", 0.005)
    monkeypatch.setattr("evo.search.progress.LOG_INTERVAL", 0)

    def slow(model, X, y):
        time.sleep(0.05)
        return 1.0

    compare({"nb": GaussianNB()}, {"wine": WINE}, 3, scoring=slow, verbose=verbose)
    assert faults == []
    assert ("100%" in capsys.readouterr().err) == bool(verbose)


def test_it_is_an_error_if_every_cell_fails():
    with pytest.raises(RunError, match=r"All 2 cells failed.*var_smoothing"):
        compare({"bad": GaussianNB(var_smoothing=-1)}, {"wine": WINE}, 2)


def test_a_checkpoint_knows_a_cell_by_its_content(tmp_path):
    X, y = SMALL

    def n_new(method, data=SMALL, name="nb", **settings):
        before = len(list(tmp_path.glob("cells/*")))
        compare({name: method}, {name: data}, 2, checkpoint=tmp_path, **settings)
        return len(list(tmp_path.glob("cells/*"))) - before

    assert n_new(selector()) == 2
    assert n_new(selector(verbose=1), name="renamed") == 0
    assert n_new(selector(), n_repeats=2) == 2
    assert n_new(selector(max_features=2)) == 2
    assert n_new(GaussianNB()) == 2
    assert n_new(GaussianNB(), (X + 1, y)) == 2
    assert n_new(GaussianNB(), scoring="roc_auc") == 2
    assert n_new(GaussianNB(), random_state=9) == 2


def test_pooled_scores_come_back_from_a_checkpoint_and_damage_is_named(tmp_path):
    X, y = SMALL
    arguments = {"nb": GaussianNB()}, {"small": (X, np.array(["no", "yes"])[y])}, LeaveOneOut()
    first, again = (compare(*arguments, scoring="f1", checkpoint=tmp_path) for _ in range(2))
    pd.testing.assert_frame_equal(first.scores, again.scores)
    assert first.means.iat[0, 0] > 0.5
    record = next(tmp_path.glob("cells/*"))
    assert json.loads(record.read_text())["responses"]["predict"] in (["no"], ["yes"])
    record.write_text("{")
    with pytest.raises(InputError, match=f"{record.name} is damaged"):
        compare(*arguments, scoring="f1", checkpoint=tmp_path)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"methods": [GaussianNB()]}, "methods must be a dict"),
        ({"methods": {"nb": GaussianNB}}, "'nb' must be an estimator"),
        ({"methods": {"nb": GaussianNB(), "ridge": Ridge()}}, "'nb' predicts classes"),
        ({"methods": {"ga": selector(population_size=1)}}, "'wine'.*'ga'.*population_size"),
        ({"datasets": {"wine": WINE[0]}}, r"'wine' must be \(X, y\)"),
        ({"datasets": {"wine": (WINE[0], WINE[1][1:])}}, "'wine'.*178 rows"),
        ({"datasets": {"wine": GROUPED}, "cv": KFold(shuffle=True)}, "group"),
        ({"scoring": {"wyne": "accuracy"}}, "no entry for the data set 'wine'"),
        ({"scoring": "acuracy"}, "unknown"),
        ({"n_jobs": 0}, "n_jobs"),
    ],
)
def test_bad_input_is_refused_before_any_fit(changes, message):
    with pytest.raises(InputError, match=message):
        compare(**{"methods": {"nb": GaussianNB()}, "datasets": {"wine": WINE}} | changes)
