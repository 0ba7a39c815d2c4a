"""``MLPClassifier`` and ``MLPRegressor``."""

import math
from itertools import pairwise
from typing import Any, ClassVar

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, softmax
from sklearn.neural_network import MLPClassifier, MLPRegressor

from evo.objective.data import Fold
from evo.objective.evaluators import compiled as rule
from evo.objective.evaluators.compiled import Compiled, Rules, Settings, Unsupported
from evo.objective.kernels import network
from evo.objective.predictions import Computed, Values
from evo.objective.tables import Prepared

ACTIVATIONS = {
    "identity": network.IDENTITY,
    "logistic": network.LOGISTIC,
    "tanh": network.TANH,
    "relu": network.RELU,
}
MAX_INPUT = 1e5  # float32 loses too much of larger values


def _widths(value: Any) -> bool:
    return all(map(rule.whole, value)) if isinstance(value, tuple | list) else rule.whole(value)


def _fraction(value: Any) -> bool:
    return rule.non_negative(value) and value < 1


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
        **dict.fromkeys(["momentum", "beta_1", "beta_2"], _fraction),
        **dict.fromkeys(["shuffle", "nesterovs_momentum"], rule.boolean),
    }

    def predict(self, table: Prepared, fold: Fold, settings: Settings) -> Computed:
        z = Network(table, fold, settings).train_and_test()
        if fold.data.classes is None:
            return Computed(fold, z[:, 0])
        proba = expit(z * [-1, 1]) if z.shape[1] == 1 else softmax(z, axis=1)
        return Computed(fold, proba.argmax(axis=1), proba=lambda: proba, has_loss=True)


class Network:
    """One network's parameters and working memory."""

    def __init__(self, table: Prepared, fold: Fold, settings: Settings) -> None:
        self.settings, self.n, y = settings, len(fold.train), fold.train_targets
        if max(table.max(), -table.min(), abs(y).max()) > MAX_INPUT:
            raise Unsupported
        n_outputs, output = 1, network.IDENTITY
        if fold.data.classes is not None:
            n_classes = len(fold.present)
            n_outputs, output = (
                (1, network.LOGISTIC) if n_classes == 2 else (n_classes, network.SOFTMAX)
            )
        units = np.array([len(table), *np.ravel(settings["hidden_layer_sizes"]), n_outputs], int)

        self.rng = np.random.RandomState(settings["random_state"])
        gain = 2 if settings["activation"] == "logistic" else 6
        weights, biases = [np.empty(0)], [np.empty(0)]  # the input layer has none
        for fan_in, fan_out in pairwise(units):
            bound = math.sqrt(gain / (fan_in + fan_out))  # Glorot and Bengio (2010)
            weights.append(self.rng.uniform(-bound, bound, fan_in * fan_out))
            biases.append(self.rng.uniform(-bound, bound, fan_out))
        self.theta = np.concatenate(weights + biases, dtype=np.float32)
        starts = np.cumsum([0, *map(len, weights + biases)])[:-1].reshape(2, -1)
        layout = np.column_stack([units, *starts, units.cumsum() - units])

        batch = 200 if settings["batch_size"] == "auto" else settings["batch_size"]
        self.batch = self.n if settings["solver"] == "lbfgs" else int(min(batch, self.n))
        room = units.sum() * max(self.batch, len(fold.test))
        row_weights = np.ones(self.n) if fold.train_weights is None else fold.train_weights
        self.arrays = (
            layout,
            ACTIVATIONS[settings["activation"]],
            output,
            float(settings["alpha"]),
            np.ascontiguousarray(table.T, np.float32),
            y.astype(float),
            row_weights,
            np.empty(room, np.float32),
            np.empty(room, np.float32),
        )

    def train_and_test(self) -> Values:
        """Give the trained output layer's values on the test rows, before its activation."""
        if self.settings["solver"] == "lbfgs":
            self.train_lbfgs()
        else:
            self.train_stochastic()
        layout, hidden, _, _, X, _, _, buffer, _ = self.arrays
        z = network.forward(self.theta, layout, hidden, X, np.arange(self.n, len(X)), buffer)
        if not np.isfinite(z).all():  # float64 may still hold it
            raise Unsupported
        return z.T.astype(float)

    def train_stochastic(self) -> list[float]:
        """Train with Adam or SGD, and give each epoch's loss."""
        s = self.settings
        adam = s["solver"] == "adam"
        rates = s["learning_rate_init"], s["beta_1" if adam else "momentum"], s["beta_2"]
        update = adam, s["nesterovs_momentum"], *map(float, rates), float(s["epsilon"])
        state, order = np.zeros((3, len(self.theta)), np.float32), np.arange(self.n)
        losses: list[float] = []
        best, n_stale, n_batches = math.inf, 0, math.ceil(self.n / self.batch)
        while len(losses) < s["max_iter"] and n_stale <= s["n_iter_no_change"]:
            if s["shuffle"]:
                self.rng.shuffle(order)
            step = len(losses) * n_batches
            loss = network.epoch(self.theta, state, step, order, self.batch, update, self.arrays)
            if not math.isfinite(loss):
                raise Unsupported
            n_stale = n_stale + 1 if loss > best - s["tol"] else 0
            best = min(best, loss)
            losses.append(loss)
        return losses

    def train_lbfgs(self) -> None:
        """Train on all rows at once with SciPy's L-BFGS."""
        s, rows, grad = self.settings, np.arange(self.n), np.empty_like(self.theta)

        def loss_and_gradient(theta: Values) -> tuple[float, Values]:
            loss = network.backward(theta.astype(np.float32), grad, rows, self.arrays)
            return loss, grad.astype(float)

        options = {"maxfun": s["max_fun"], "maxiter": s["max_iter"], "gtol": s["tol"]}
        start = self.theta.astype(float)
        found = minimize(loss_and_gradient, start, method="L-BFGS-B", jac=True, options=options)
        self.theta = found.x.astype(np.float32)
