"""One suite for every evaluator, with scikit-learn as the oracle."""

import pickle
import re
import warnings

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.io import loadmat
from sklearn.base import clone, is_classifier
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.cross_decomposition import PLSRegression
from sklearn.datasets import make_classification, make_regression
from sklearn.decomposition import PCA
from sklearn.ensemble import (
    ExtraTreesClassifier,
    ExtraTreesRegressor,
    HistGradientBoostingClassifier,
    HistGradientBoostingRegressor,
    RandomForestClassifier,
    RandomForestRegressor,
)
from sklearn.impute import SimpleImputer
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import (
    LinearRegression,
    LogisticRegression,
    Ridge,
    RidgeClassifier,
    SGDClassifier,
)
from sklearn.metrics import brier_score_loss
from sklearn.model_selection import KFold
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import Normalizer, RobustScaler, StandardScaler
from sklearn.svm import SVC, SVR

from evo.models import make_model
from evo.objective import tables
from evo.objective.adapters import AutoClassifier, CappedPLS, ScaledMLP, ScaledSVR
from evo.objective.data import take
from evo.objective.estimators import last_step
from evo.objective.evaluators import svm
from evo.objective.objective import Objective
from evo.objective.predictions import Computed
from evo.objective.scoring import Scoring
from evo.search.inputs import make_data
from evo.space import Candidate, ParamSpace

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")

NET = {"max_iter": 30, "random_state": 0, "learning_rate_init": 0.01}
COMPILED = [
    SVC(),
    SVC(C=30, gamma=0.01, class_weight="balanced"),
    SVC(gamma="auto", class_weight={0: 3}),
    SVC(kernel="linear", C=0.5),
    SVR(),
    SVR(kernel="linear", C=0.1, epsilon=0, tol=1e-4),
    ScaledSVR(C=20, gamma=0.02, epsilon=0.3),
    AutoClassifier(squash=True),
    KNeighborsClassifier(),
    KNeighborsClassifier(4, weights="distance"),
    KNeighborsRegressor(3),
    KNeighborsRegressor(weights="distance"),
    Ridge(),
    Ridge(5, fit_intercept=False),
    RidgeClassifier(),
    RidgeClassifier(100, class_weight="balanced"),
    RidgeClassifier(class_weight={1: 0.3}),
    KernelRidge(),
    KernelRidge(0.1, kernel="rbf"),
    KernelRidge(0.1, kernel="laplacian"),
    KernelRidge(1e-6, kernel="laplacian", gamma=0.5),
    KernelRidge(1e-6, kernel="rbf", gamma=2.0),
    LinearRegression(),
    LogisticRegression(tol=1e-6, max_iter=500),
    LogisticRegression(tol=1e-6, max_iter=500, class_weight="balanced", fit_intercept=False),
    PLSRegression(),
    PLSRegression(1, scale=False),
    CappedPLS(6),
    RandomForestClassifier(4, random_state=0),
    RandomForestRegressor(3, max_features=0.3, min_samples_leaf=3, random_state=1),
    ExtraTreesClassifier(3, max_depth=4, random_state=2),
    ExtraTreesClassifier(3, class_weight="balanced", min_samples_leaf=2, random_state=2),
    ExtraTreesRegressor(2, random_state=3),
    HistGradientBoostingClassifier(max_iter=4),
    HistGradientBoostingRegressor(max_iter=5, min_samples_leaf=4, max_leaf_nodes=6),
    HistGradientBoostingRegressor(max_iter=3, min_samples_leaf=9, max_depth=2, l2_regularization=3),
    MLPClassifier((12, 7), **NET),
    MLPClassifier(9, activation="tanh", solver="lbfgs", max_iter=8, random_state=0),
    MLPRegressor(hidden_layer_sizes=(8,), activation="logistic", solver="sgd", **NET),
    ScaledMLP(hidden_layer_sizes=(6, 3), **NET),
]


def in_float32(model):
    return "MLP" in repr(model) or isinstance(model, KernelRidge | LogisticRegression)


def problem(model, n_classes=3, n_features=40):
    if is_classifier(model):
        return make_classification(
            150, n_features, n_informative=6, n_classes=n_classes, random_state=0
        )
    X, y = make_regression(150, n_features, noise=20, random_state=0)
    return X, y / y.std()


def objective(estimator, X, y, scoring=None, weights=None):
    data = make_data(estimator, X, y, None, weights)
    splits = list(KFold(3, shuffle=True, random_state=0).split(X))
    return Objective(
        estimator, ParamSpace({}), data, splits, Scoring(estimator, scoring, data, True), 0
    )


def trials(target, estimator, n_masks=4):
    """Yield random candidates on each fold, with scikit-learn's fit and test rows."""
    rng, data = np.random.default_rng(0), target.folds[0].data
    for size in np.geomspace(2, data.X.shape[1], n_masks).astype(int):
        columns = np.sort(rng.choice(data.X.shape[1], size, replace=False))
        for number, fold in enumerate(target.folds):
            name = last_step(estimator)[0] + "sample_weight"
            weights = {} if data.weights is None else {name: fold.train_weights}
            X = take(data.X, None, columns)
            fitted = clone(estimator).fit(take(X, fold.train), data.y[fold.train], **weights)
            yield Candidate.of(columns), number, fitted, take(X, fold.test)


def count_svc_differences(estimator, X, y, n_masks=4):
    """Give (differing rows, all rows), and require every difference to be a near-tie."""
    target, n_different, n_rows = objective(estimator, X, y), 0, 0
    for candidate, number, fitted, test in trials(target, estimator, n_masks):
        ours = target.predict(candidate, target.folds[number])
        assert isinstance(ours, Computed) or last_step(estimator)[1].class_weight
        model, rows = ours.for_scorer()
        different = model.predict(rows) != fitted.predict(test)
        last_step(fitted)[1].decision_function_shape = "ovo"
        closest = abs(fitted.decision_function(test)).reshape(len(test), -1).min(axis=1)
        assert (closest[different] < 5e-3).all()
        n_different, n_rows = n_different + different.sum(), n_rows + len(test)
    return n_different, n_rows


CASES = [
    (model, weighted, n_classes)
    for model in COMPILED
    for weighted in (
        [False] if re.search("Neighbors|PLS|Forest|Trees|Boosting", repr(model)) else [False, True]
    )
    for n_classes in ([2, 4] if is_classifier(model) else [0])
]


@pytest.mark.parametrize(("model", "weighted", "n_classes"), CASES, ids=repr)
def test_outputs_are_scikit_learns(model, weighted, n_classes):
    X, y = problem(model, n_classes)
    weights = np.random.default_rng(1).uniform(0.2, 3, len(y)) if weighted else None
    estimator = make_pipeline(StandardScaler(), model)
    target = pickle.loads(pickle.dumps(objective(estimator, X, y, weights=weights)))
    for candidate, number, fitted, test in trials(target, estimator, 3):
        ours = target.predict(candidate, target.folds[number])
        assert isinstance(ours, Computed)
        ours = ours.for_scorer()[0]
        for method in ("predict", "decision_function", "predict_proba"):
            assert hasattr(ours, method) == hasattr(fitted, method)
            if hasattr(fitted, method):
                errors = abs(getattr(ours, method)(None) - getattr(fitted, method)(test))
                if isinstance(model, SVC | SVR | AutoClassifier):  # a near-tie may move a vote
                    assert np.quantile(errors, 0.96) < 1e-2
                else:
                    assert errors.max() < (2e-3 if in_float32(model) else 1e-7)


@pytest.mark.parametrize("model", [m for m in COMPILED if is_classifier(m)], ids=repr)
def test_smooth_fitness_is_the_same_on_either_evaluator(model):
    target, candidate = objective(model, *problem(model)), Candidate.of(range(20))
    compiled, plain = (target.score(candidate, 0, plain) for plain in (False, True))
    assert compiled.fitness == pytest.approx(plain.fitness, abs=1e-3)
    assert compiled.fitness != compiled.score


@pytest.mark.parametrize("plain", [False, True])
@pytest.mark.parametrize("n_classes", [2, 3])
def test_tuned_networks_are_judged_by_the_brier_score(n_classes, plain):
    model = MLPClassifier(6, **NET)
    X, y = problem(model, n_classes)
    target = objective(model, X, y)
    fold = target.folds[0]
    target.scoring = Scoring(model, None, fold.data, smooth=True, tuning=True)
    proba = clone(model).fit(X[fold.train], y[fold.train]).predict_proba(X[fold.test])
    expected = 1 - brier_score_loss(y[fold.test], proba, scale_by_half=True)
    assert target.score(Candidate.of([]), 0, plain).fitness == pytest.approx(expected, abs=1e-4)


def awkward(X, y):
    rare = np.where(np.arange(len(y)) < 2, 7, np.where(np.arange(len(y)) == 2, 8, y))
    return {
        "constant": (np.where(np.arange(X.shape[1]) % 3, X, 4.2), y),
        "duplicate columns": (X[:, np.arange(X.shape[1]) // 4], y),
        "duplicate rows": (np.vstack([X, X]), np.concatenate([y, y])),
        "offset": (X + 1e5, y),
        "large": (X * 1e30, y),
        "small": (X * 1e-30, y),
        "mixed scales": (X * np.geomspace(1e-4, 1e4, X.shape[1]), y),
        "rare classes": (X, rare),
        "text labels": (X.astype(np.float32), np.array(["z", "b", "k"])[y]),
    }


@pytest.mark.parametrize("scaler", [None, StandardScaler(), RobustScaler()], ids=repr)
@pytest.mark.parametrize("class_weight", [None, "balanced"])
def test_svc_on_awkward_data(scaler, class_weight):
    model = SVC(class_weight=class_weight)
    estimator = make_pipeline(scaler, model) if scaler else model
    cases = awkward(*problem(model)).values()
    different, total = np.sum([count_svc_differences(estimator, *case) for case in cases], axis=0)
    assert different <= 0.001 * total


@pytest.mark.slow
@pytest.mark.parametrize("scaled", [False, True])
@pytest.mark.parametrize("class_weight", [None, "balanced"])
def test_svc_on_the_public_suite(public_data, scaled, class_weight):
    model, counts = SVC(class_weight=class_weight), []
    for path in sorted((public_data / "suite").glob("*.mat")):
        data = loadmat(path)
        X, y = data["X"][:600].astype(float), data["Y"].ravel()[:600]
        counts.append(
            count_svc_differences(
                make_pipeline(StandardScaler(), model) if scaled else model, X, y, 12
            )
        )
    different, total = np.sum(counts, axis=0)
    print(f"{different} of {total} predictions differ")
    assert different <= 0.001 * total


@pytest.mark.parametrize("spare_bytes", [-1e9, -90_000])  # room for no fold, and for just one
@pytest.mark.parametrize("model", [SVC(), SVR(), AutoClassifier(squash=True)], ids=repr)
def test_small_memory_limits_change_nothing(monkeypatch, model, spare_bytes):
    estimator, candidate = make_pipeline(StandardScaler(), model), Candidate.of(range(9))
    roomy = objective(estimator, *problem(estimator))
    expected = [roomy.score(candidate, fold).fitness for fold in range(3)]
    monkeypatch.setattr(svm, "CACHE_BYTES", 1)
    monkeypatch.setattr(tables, "SPARE_BYTES", spare_bytes)
    tight = objective(estimator, *problem(estimator))
    assert [tight.score(candidate, fold).fitness for fold in range(3)] == pytest.approx(expected)


def test_a_wide_ridge_score_is_the_same_whether_or_not_its_table_is_kept(monkeypatch):
    estimator = make_pipeline(StandardScaler(), RidgeClassifier(class_weight="balanced"))
    X, y = problem(estimator, n_features=400)
    candidate = Candidate.of(range(3, 400, 2))
    expected = objective(estimator, X, y).score(candidate, 1).fitness
    monkeypatch.setattr(tables, "SPARE_BYTES", -1e9)
    assert objective(estimator, X, y).score(candidate, 1).fitness == expected


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_columns_are_standardised_as_by_scikit_learn(dtype):
    for X, y in awkward(*problem(SVC())).values():
        X = X.astype(dtype)
        fold = objective(SVC(), X, y).folds[0]
        ours = tables.Tables([StandardScaler()], X).get(fold, None).values()
        scaler = StandardScaler().fit(X[fold.train].astype(float))
        expected = scaler.transform(X[np.append(fold.train, fold.test)].astype(float))
        assert ours.dtype == dtype
        assert pytest.approx(expected, abs=1e-8 if dtype is np.float64 else 1e-5) == ours.T


@pytest.mark.parametrize("most_dense", [1e6, 1500])  # all of the table, or ten of its columns
@pytest.mark.parametrize(
    "model",
    [SVC(), RidgeClassifier(), AutoClassifier(squash=True), AutoClassifier("linear", squash=True)],
    ids=repr,
)
def test_sparse_columns_run_compiled_while_they_are_few(monkeypatch, model, most_dense):
    monkeypatch.setattr(tables, "MOST_DENSE", most_dense)
    X, y = problem(model, 2)
    estimator = make_pipeline(StandardScaler(with_mean=False), model)
    target = objective(estimator, sparse.csc_array(np.where(X > 0.5, X, 0)), y)
    for candidate, number, fitted, test in trials(target, estimator, 3):
        ours = target.predict(candidate, target.folds[number])
        assert isinstance(ours, Computed) == (150 * candidate.n_features <= most_dense)
        expected = fitted.decision_function(test)
        assert ours.response("decision_function") == pytest.approx(expected, abs=1e-2)


def test_a_model_that_refuses_sparse_data_still_does():
    X, y = problem(model := PLSRegression())
    assert "parse" in objective(model, sparse.csr_array(X), y)(Candidate.of(range(5)), 0).error


def test_text_and_gaps_run_compiled():
    X, y = problem(SVC(), n_features=10)
    X = pd.DataFrame(np.where(X > 1.5, np.nan, X)).add_prefix("x")
    X.insert(2, "colour", np.array(["red", "green", None], object)[(y + np.arange(150) // 50) % 3])
    X.insert(5, "name", [f"n{at % 90}" for at in range(150)])
    X["empty"] = np.nan
    assert count_svc_differences(make_model("svc", "classification", X), X, y, 8)[0] == 0
    numbers = X.select_dtypes("number").to_numpy()[:, ::-1]
    with pytest.warns(UserWarning, match="Skipping features"):
        assert count_svc_differences(make_pipeline(SimpleImputer(), SVC()), numbers, y)[0] == 0


def test_a_frame_of_mixed_numbers_and_branches_that_drop_or_pass():
    X, y = problem(SVC(), n_features=10)
    X = pd.DataFrame(X).add_prefix("x").assign(age=np.arange(150) % 40, flag=X[:, 0] > 0)
    branches = make_column_transformer(
        (RobustScaler(), make_column_selector("x[0-4]|age")),
        ("drop", make_column_selector("x5")),
        ("passthrough", make_column_selector("x[6-9]")),
    )
    for step in (StandardScaler(), branches):
        assert count_svc_differences(make_pipeline(step, SVC()), X, y)[0] == 0


class OwnSVC(SVC):
    pass


@pytest.mark.parametrize(
    ("estimator", "change", "reason"),
    [
        (SVC(kernel="poly"), None, "kernel"),
        (SVC(max_iter=5), None, "max_iter"),
        (SVC(break_ties=True), None, "break_ties"),
        (OwnSVC(), None, "OwnSVC"),
        (SVC(kernel="poly"), sparse.csr_matrix, "kernel"),
        (SGDClassifier(random_state=0), sparse.csr_matrix, "SGDClassifier"),
        (make_pipeline(Normalizer(), SVC()), None, "Normalizer"),
        (make_pipeline(PCA(2), SVC()), None, "PCA"),
        (KNeighborsClassifier(p=1), None, "p=1"),
        (MLPClassifier(5, solver="sgd", learning_rate="adaptive", **NET), None, "learning_rate"),
        (RidgeClassifier(solver="lsqr"), None, "solver"),
    ],
    ids=repr,
)
def test_anything_else_goes_to_scikit_learn(estimator, change, reason):
    X, y = problem(estimator)
    target = objective(estimator, change(X) if change else X, y)
    assert target.description.startswith("general")
    assert reason in target.description
    for candidate, number, fitted, test in trials(target, estimator, 2):
        expected = fitted.score(test, y[target.folds[number].test])
        assert target.score(candidate, number).score == expected


def test_equally_near_neighbours_favour_no_class_by_its_place():
    rng = np.random.default_rng(0)
    X, y = rng.integers(2, size=(900, 3)), np.arange(900) // 450
    for labels in (y, 1 - y):
        target = objective(KNeighborsClassifier(), X, labels)
        predicted = target.predict(Candidate.of([]), target.folds[0]).predicted()
        assert 0.4 < predicted.mean() < 0.6


@pytest.mark.parametrize(
    "model",
    [KNeighborsRegressor(1), KNeighborsRegressor(7), HistGradientBoostingRegressor(max_iter=3)],
    ids=repr,
)
def test_more_rows_than_fill_a_block_or_the_bins(model):
    target = objective(model, *make_regression(1200, 4, random_state=0))
    candidate, number, fitted, test = next(trials(target, model))
    ours = target.predict(candidate, target.folds[number])
    assert isinstance(ours, Computed)
    assert ours.predicted() == pytest.approx(fitted.predict(test))


@pytest.mark.parametrize("n_classes", [2, 3])
@pytest.mark.parametrize(
    ("model", "tolerance"),
    [
        (RidgeClassifier(class_weight="balanced"), 1e-4),
        (LogisticRegression(), 0.1),  # both stop short of the optimum
        (SVC(kernel="linear", C=0.01), 1e-2),
    ],
    ids=repr,
)
def test_wide_subsets_with_repeated_rows(model, tolerance, n_classes):
    X, y = problem(model, n_classes, n_features=400)
    X[:20], y[:20] = X[20:40], y[20:40]
    target = objective(estimator := make_pipeline(StandardScaler(), model), X, y)
    *_, (candidate, number, fitted, test) = trials(target, estimator, 2)
    ours = target.predict(candidate, target.folds[number])
    assert isinstance(ours, Computed)
    assert np.quantile(abs(ours.decision() - fitted.decision_function(test)), 0.95) < tolerance


@pytest.mark.parametrize(
    "model", [SVR(), KernelRidge(kernel="rbf"), Ridge(), PLSRegression(), CappedPLS(5)], ids=repr
)
def test_regressors_on_awkward_data(model):
    X, y = problem(model)
    cases = [
        (X, y) for X, _ in list(awkward(X, np.zeros(150, int)).values())[:7] if len(X) == len(y)
    ]
    for table, target_values in [*cases, (X, 1e6 * y + 1e9), (X, np.ones(150))]:
        estimator = make_pipeline(StandardScaler(), model)
        target = objective(estimator, table, target_values)
        for candidate in (Candidate.of([1, 4]), Candidate.of(range(12))):
            with warnings.catch_warnings(action="ignore"):
                ours, theirs = (
                    target.predict(candidate, target.folds[0], plain).predicted()
                    for plain in (False, True)
                )
            assert ours == pytest.approx(theirs, abs=3e-3 * target_values.std() + 1e-5)


@pytest.mark.parametrize("kind", [MLPClassifier, MLPRegressor])
def test_lbfgs_takes_scikit_learns_steps_on_more_inputs_than_rows(kind):
    model = kind(hidden_layer_sizes=(7, 4), activation="tanh", solver="lbfgs", random_state=0)
    X, y = problem(model.set_params(alpha=5, max_iter=10), n_features=400)
    X[:20], y[:20] = X[20:40], y[20:40]
    target = objective(estimator := make_pipeline(StandardScaler(), model), X, y)
    *_, (candidate, number, fitted, test) = trials(target, estimator, 2)
    ours = target.predict(candidate, target.folds[number])
    assert isinstance(ours, Computed)
    method = "predict_proba" if is_classifier(model) else "predict"
    outputs = getattr(ours.for_scorer()[0], method)(None)
    assert outputs == pytest.approx(getattr(fitted, method)(test), abs=2e-3)


def test_pls_takes_no_more_components_than_there_are_distinct_columns():
    X, y = problem(PLSRegression(), n_features=3)
    repeated = StandardScaler().fit_transform(X.repeat(4, axis=1))
    predicted = CappedPLS(6).fit(repeated[:100], y[:100]).predict(repeated[100:])
    assert predicted == pytest.approx(LinearRegression().fit(X[:100], y[:100]).predict(X[100:]))


def test_a_logistic_regression_that_does_not_converge_is_scikit_learns():
    X, y = problem(model := LogisticRegression(max_iter=3))
    target = objective(model, X, y)
    assert not isinstance(target.predict(Candidate.of([]), target.folds[0]), Computed)
