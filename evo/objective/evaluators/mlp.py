"""``MLPClassifier`` and ``MLPRegressor``."""

from numbers import Real
from typing import ClassVar

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, clone, is_classifier
from sklearn.dummy import DummyRegressor
from sklearn.neural_network import MLPClassifier, MLPRegressor

from evo.objective.adapters.regressors import ScaledMLP, on_scaled_target
from evo.objective.data import Fold, Table, take
from evo.objective.evaluators import compiled as rule
from evo.objective.evaluators.compiled import Compiled, Rules, Settings, Unsupported
from evo.objective.evaluators.network import ACTIVATIONS, Network
from evo.objective.predictions import Computed, Values, probabilities_of
from evo.objective.prepared import Columns


def _widths(value: object) -> bool:
    return all(map(rule.whole, value)) if isinstance(value, tuple | list) else rule.whole(value)


def _fraction(value: object) -> bool:
    return isinstance(value, Real) and 0 <= float(value) < 1


class CompiledMLP(Compiled):
    """Trains from scikit-learn's initial weights, in its batch order, to its stopping rule."""

    name = "compiled MLP"
    models = (MLPClassifier, MLPRegressor)
    rules: ClassVar[Rules] = {
        "hidden_layer_sizes": _widths,
        "activation": rule.one_of(*ACTIVATIONS),
        "solver": rule.one_of("adam", "sgd", "lbfgs"),
        "batch_size": lambda value: rule.one_of("auto")(value) or rule.whole(value),
        "random_state": rule.seed,
        **dict.fromkeys(["alpha", "tol"], rule.non_negative),
        **dict.fromkeys(["learning_rate_init", "epsilon"], rule.positive),
        **dict.fromkeys(["max_iter", "max_fun", "n_iter_no_change"], rule.whole),
        **dict.fromkeys(["momentum", "beta_1", "beta_2", "validation_fraction"], _fraction),
        **dict.fromkeys(["shuffle", "nesterovs_momentum", "early_stopping"], rule.boolean),
    }

    def predict(self, columns: Columns, fold: Fold, settings: Settings) -> Computed:
        n_classes = 0 if fold.data.classes is None else len(fold.present)
        table = columns.values()
        network = Network(table.T, fold.train_targets, fold.train_weights, n_classes, settings)
        network.train()
        z = network.outputs(np.arange(len(fold.train), table.shape[1]))
        if not n_classes:
            return Computed(fold, z[:, 0])
        proba = probabilities_of(z)
        return Computed(fold, proba.argmax(axis=1), proba=lambda: proba, has_loss=True)


def fit_compiled(
    model: BaseEstimator, X: Table, y: Values, weights: Values | None
) -> BaseEstimator:
    """Give scikit-learn's own MLP with parameters from the kernel, or raise `Unsupported`."""
    if sparse.issparse(X):
        raise Unsupported
    if isinstance(model, ScaledMLP):
        wrapper = on_scaled_target(DummyRegressor()).fit(X, y)
        scaled = wrapper.transformer_.transform(y[:, None]).ravel()
        plain = MLPRegressor(**model.get_params())
        wrapper.set_params(regressor=plain).regressor_ = fit_compiled(plain, X, scaled, weights)
        return wrapper

    settings = model.get_params()
    if CompiledMLP().obstacle(type(model), settings):
        raise Unsupported
    examples, targets, n_classes = np.arange(1), y, 0
    if is_classifier(model):
        _, examples, targets = np.unique(y, return_index=True, return_inverse=True)
        n_classes = len(examples)
    if n_classes == 1:
        raise Unsupported
    network = Network(np.asarray(X, np.float32), targets, weights, n_classes, settings)
    network.train()

    # One step on a row of each class lets scikit-learn set up whatever else it predicts with.
    fitted = clone(model).set_params(solver="lbfgs", max_iter=1).fit(take(X, examples), y[examples])
    fitted.coefs_, fitted.intercepts_ = network.layers()
    fitted.n_iter_, fitted.loss_ = network.n_iterations, network.losses[-1]
    return fitted.set_params(**settings)
