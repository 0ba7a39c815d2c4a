import numpy as np
import pytest
from sklearn.base import clone, is_classifier
from sklearn.datasets import make_classification, make_regression
from sklearn.neural_network import MLPClassifier, MLPRegressor

from evo.objective.adapters import SCALINGS, InputScaler, ScaledMLP
from evo.objective.evaluators import Unsupported
from evo.objective.evaluators.mlp import fit_compiled
from evo.objective.evaluators.network import Network

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")

WEIGHTS = np.random.default_rng(0).uniform(0.2, 3, 120)


def problem(n_classes):
    if n_classes:
        return make_classification(120, 12, n_informative=6, n_classes=n_classes, random_state=0)
    X, y = make_regression(120, 12, noise=20, random_state=0)
    return X, y / y.std()


def network_for(n_classes, **settings):
    kind = MLPClassifier if n_classes else MLPRegressor
    return kind(hidden_layer_sizes=(20, 10), alpha=0.1, batch_size=32, random_state=3, **settings)


@pytest.mark.parametrize(
    ("solver", "n_classes"), [("adam", 3), ("sgd", 2), ("adam", 0), ("sgd", 0)]
)
@pytest.mark.parametrize("activation", ["identity", "logistic", "tanh", "relu"])
def test_the_loss_follows_scikit_learns_to_the_same_last_epoch(solver, n_classes, activation):
    model = network_for(n_classes, activation=activation, solver=solver, tol=3e-3)
    X, y = problem(n_classes)
    network = Network(X, y, None, n_classes, model.get_params())
    network.train()
    expected = model.fit(X, y).loss_curve_
    assert network.losses[:20] == pytest.approx(expected[:20], rel=1e-4)
    assert len(network.losses) == len(expected)


@pytest.mark.parametrize("n_classes", [0, 2, 3])
@pytest.mark.parametrize("weights", [None, WEIGHTS], ids=["plain", "weighted"])
def test_early_stopping_goes_back_to_the_same_epoch(n_classes, weights):
    model = network_for(
        n_classes, early_stopping=True, validation_fraction=0.2, learning_rate_init=0.01, tol=1e-3
    )
    X, y = problem(n_classes)
    ours, theirs = fit_compiled(model, X, y, weights), clone(model).fit(X, y, weights)
    assert ours.n_iter_ == theirs.n_iter_ < model.max_iter
    for our_layer, their_layer in zip(ours.coefs_, theirs.coefs_, strict=True):
        assert our_layer == pytest.approx(their_layer, abs=1e-3)


def test_too_few_rows_to_hold_out_are_left_to_scikit_learn():
    X, y = problem(0)
    with pytest.raises(Unsupported):
        fit_compiled(network_for(0, early_stopping=True), X[:8], y[:8], None)


@pytest.mark.parametrize(
    "model",
    [
        network_for(3, max_iter=20, beta_2=0.95),
        network_for(2, solver="lbfgs", max_iter=6),
        ScaledMLP(hidden_layer_sizes=(7,), max_iter=20, random_state=0),
    ],
    ids=repr,
)
def test_a_compiled_fit_predicts_as_scikit_learns_own(model):
    X, y = problem(3 if is_classifier(model) else 0)
    y = np.array(["z", "b", "k"])[y] if is_classifier(model) else 1000 + 50 * y
    ours, theirs = fit_compiled(model, X, y, WEIGHTS), clone(model).fit(X, y, WEIGHTS)
    method = "predict_proba" if is_classifier(model) else "predict"
    assert getattr(ours, method)(X) == pytest.approx(getattr(theirs, method)(X), abs=2e-3)
    assert type(ours).__module__.startswith("sklearn.")
    assert getattr(ours, "regressor_", ours).get_params() == model.get_params()
    if is_classifier(model):
        assert list(ours.predict(X)) == list(theirs.predict(X))


@pytest.mark.parametrize("scaling", SCALINGS)
def test_each_scaled_input_comes_from_its_own_column_alone(scaling):
    X = np.random.default_rng(0).lognormal(size=(30, 4)).round()
    X[:, 2] = 0
    scaler = InputScaler(scaling).fit(X)
    inputs = scaler.transform(X * 3)  # beyond the training range too
    assert np.isfinite(inputs).all()
    for column in range(4):
        alone = InputScaler(scaling).fit(X[:, [column]]).transform(X[:, [column]] * 3)
        assert inputs[:, scaler.origins_ == column] == pytest.approx(alone)
