import numpy as np
import pytest
from sklearn.base import clone
from sklearn.datasets import make_classification, make_friedman1
from sklearn.kernel_approximation import Nystroem
from sklearn.linear_model import Ridge, RidgeClassifier
from sklearn.metrics import f1_score, make_scorer
from sklearn.model_selection import KFold, cross_val_score
from sklearn.pipeline import make_pipeline

from evo import GeneticSelectorCV
from evo.models import (
    class_weight_for,
    default_space,
    describe_model,
    first_settings,
    make_model,
    settled_model,
)
from evo.objective import data
from evo.objective.adapters import AutoClassifier, landmarks
from evo.objective.data import Data
from evo.objective.objective import Objective
from evo.objective.scoring import Scoring
from evo.space import Candidate, ParamSpace

CLASSES = make_classification(
    150, 8, n_informative=5, n_classes=3, weights=[0.6, 0.25], random_state=0
)
QUANTITY = make_friedman1(150, 8, noise=1, random_state=0)


@pytest.mark.parametrize(
    ("task", "scoring"),
    [("classification", "accuracy"), ("classification", "f1_macro"), ("regression", "r2")],
)
def test_the_compiled_path_scores_as_the_plain_pipeline_does(task, scoring):
    X, y = QUANTITY if task == "regression" else CLASSES
    X = np.column_stack([np.exp(X), np.ones(len(X))])  # long tails, and a constant
    model, splits = make_model("auto", task, X, scoring), list(KFold(2).split(X))
    rows = Data(X, y, classes=None if task == "regression" else np.unique(y))
    params = ParamSpace(default_space(model))
    objective = Objective(model, params, rows, splits, Scoring(model, scoring, rows, False), 0)
    assert objective.description.startswith("compiled")
    columns = [0, 1, 3, 4, 8]
    for settings in first_settings(model):
        alleles = params.nearest(settings)
        fitted = clone(model).set_params(**params.decode(alleles))
        plain = settled_model(fitted.fit(X[splits[0][0]][:, columns], y[splits[0][0]]))
        assert all(type(step).__module__.startswith("sklearn") for step in plain)
        expected = cross_val_score(plain, X[:, columns], y, cv=splits[:1], scoring=scoring)
        found = objective.score(Candidate.of(columns, alleles), 0).score
        assert found == pytest.approx(expected[0], abs=1e-3)


@pytest.mark.parametrize("ridge", [Ridge(0.1), RidgeClassifier(0.1)], ids=["quantity", "classes"])
@pytest.mark.parametrize(("n_classes", "kernel"), [(2, "rbf"), (3, "laplacian")])
def test_landmarks_in_blocks_equal_scikit_learns_pipeline(ridge, n_classes, kernel, monkeypatch):
    monkeypatch.setattr(landmarks, "N_LANDMARKS", 40)
    monkeypatch.setattr(landmarks, "BLOCK", 64)
    X, y = CLASSES[0], CLASSES[1] % n_classes
    weights = np.random.default_rng(0).uniform(0.5, 2, len(y))
    found = make_pipeline(*landmarks.fit_on_landmarks(clone(ridge), kernel, 0.05, X, y, weights))
    mapped = Nystroem(kernel, gamma=0.05, n_components=40, random_state=0).fit_transform(X)
    expected = clone(ridge).fit(mapped, y, weights)
    assert found[-1].coef_ == pytest.approx(expected.coef_, abs=1e-6)
    assert found.predict(X) == pytest.approx(expected.predict(mapped), abs=1e-6)


def test_a_long_table_gets_a_kernel_that_scales(monkeypatch):
    monkeypatch.setattr(landmarks, "N_LANDMARKS", 40)
    monkeypatch.setattr(AutoClassifier, "most_kernel_rows", 100)
    model = make_model("auto", "classification", CLASSES[0])
    model.set_params(autoclassifier__family="kernel").fit(*CLASSES)
    assert "landmark" in describe_model(settled_model(model))
    assert model.score(*CLASSES) > 0.8


@pytest.mark.parametrize(
    ("scoring", "expected"),
    [
        (None, None),
        ("accuracy", None),
        ("f1_micro", None),
        ("recall_weighted", None),
        ("balanced_accuracy", "balanced"),
        ("f1_macro", "balanced"),
        (make_scorer(f1_score, pos_label="ill"), "balanced"),
    ],
)
def test_class_weights_follow_the_scoring(scoring, expected):
    assert class_weight_for(scoring) == expected
    assert make_model("auto", "classification", CLASSES[0], scoring)[-1].class_weight == expected


@pytest.mark.parametrize("scoring", ["neg_log_loss", "neg_brier_score", "roc_auc_ovr"])
def test_a_scoring_of_probabilities_gets_a_model_that_has_them(scoring):
    assert hasattr(make_model("auto", "classification", CLASSES[0], scoring), "predict_proba")


def test_pls_finds_a_class_that_lies_between_two_others():
    y = np.repeat([0, 1, 2], 50)
    X = 4 * y[:, None] + np.random.default_rng(0).normal(size=(150, 6))
    assert make_model("pls", "classification", X).fit(X, y).score(X, y) > 0.98


def test_many_rows_are_predicted_in_blocks(monkeypatch):
    monkeypatch.setattr(data, "BLOCK_ROWS", 40)
    X, y = CLASSES
    search = GeneticSelectorCV(max_evaluations=2, random_state=0).fit(X, y)
    model, asked = search.best_estimator_, []
    expected, answer = model.decision_function(search.transform(X)), model[-1].decision_function
    monkeypatch.setattr(model[-1], "decision_function", lambda X: asked.append(len(X)) or answer(X))
    assert search.decision_function(X) == pytest.approx(expected)
    assert max(asked) <= 40


@pytest.mark.parametrize(("shape", "kernel"), [(np.sign, "laplacian"), (np.sin, "rbf")])
def test_steps_get_the_laplacian_kernel_and_waves_the_rbf(shape, kernel):
    rng = np.random.default_rng(0)
    X = rng.uniform(-2, 2, size=(300, 6))
    y = shape(X[:, :4].sum(axis=1)) if shape is np.sin else shape(X[:, :4]).sum(axis=1)
    selector = GeneticSelectorCV(max_evaluations=2, random_state=0)
    selector.fit(X, y + rng.normal(0, 0.05, len(y)))
    assert selector.best_estimator_[-1].regressor.kernel == kernel
