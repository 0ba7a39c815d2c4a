"""Train one network as scikit-learn would: from its initial weights, to its stopping rule."""

import math
from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from scipy.optimize import minimize
from sklearn.model_selection import train_test_split

from evo.objective.data import Indices
from evo.objective.evaluators.compiled import Settings, Unsupported
from evo.objective.kernels import network
from evo.objective.predictions import Values

ACTIVATIONS = {
    "identity": network.IDENTITY,
    "logistic": network.LOGISTIC,
    "tanh": network.TANH,
    "relu": network.RELU,
}
AUTO_BATCH = 200  # scikit-learn's
MAX_INPUT = 1e5  # float32 loses too much of larger values
CHUNK = 1024  # rows that are predicted at a time


class Network:
    """One network's parameters and working memory.

    The first ``len(y)`` rows of X are for training. ``y`` holds the classes' numbers, or a
    quantity if ``n_classes`` is 0.
    """

    def __init__(
        self, X: Values, y: Values, weights: Values | None, n_classes: int, settings: Settings
    ) -> None:
        if max(X.max(), -X.min(), abs(y).max()) > MAX_INPUT:
            raise Unsupported
        self.settings, self.n_classes = settings, n_classes
        self.X, self.y = np.ascontiguousarray(X, np.float32), y.astype(float)
        self.weights = np.ones(len(y)) if weights is None else weights
        self.hidden = ACTIVATIONS[settings["activation"]]
        output = {0: network.IDENTITY, 2: network.LOGISTIC}.get(n_classes, network.SOFTMAX)
        widths = np.ravel(settings["hidden_layer_sizes"])
        self.units = np.array([X.shape[1], *widths, n_classes if n_classes > 2 else 1], int)
        self.rng = np.random.RandomState(settings["random_state"])
        self.theta, self.layout = self._initial_parameters()
        self.losses: list[float] = []  # of each epoch
        self.n_iterations = 0

        batch = AUTO_BATCH if settings["batch_size"] == "auto" else settings["batch_size"]
        self.batch = len(y) if settings["solver"] == "lbfgs" else int(min(batch, len(y)))
        room = self.units.sum() * max(self.batch, min(CHUNK, len(X)))
        self.activations, deltas = np.empty((2, room), np.float32)
        shape = self.layout, self.hidden, output, float(settings["alpha"])
        self._net = *shape, self.X, self.y, self.weights, self.activations, deltas

    def _initial_parameters(self) -> tuple[Values, Indices]:
        gain = 2 if self.hidden == network.LOGISTIC else 6
        coefs, biases = [np.empty(0)], [np.empty(0)]  # the input layer has none
        for fan_in, fan_out in pairwise(self.units):
            bound = math.sqrt(gain / (fan_in + fan_out))  # Glorot and Bengio (2010)
            coefs.append(self.rng.uniform(-bound, bound, fan_in * fan_out))
            biases.append(self.rng.uniform(-bound, bound, fan_out))
        starts = np.cumsum([0, *map(len, coefs + biases)])[:-1].reshape(2, -1)
        layout = np.column_stack([self.units, *starts, self.units.cumsum() - self.units])
        return np.concatenate(coefs + biases, dtype=np.float32), layout

    def train(self) -> None:
        """Train with the settings' solver, or raise `Unsupported`."""
        if self.settings["solver"] == "lbfgs" and self.units[0] > 2 * len(self.y):
            self._train_lbfgs_rotated()
        elif self.settings["solver"] == "lbfgs":
            self._train_lbfgs()
        elif self.settings["early_stopping"]:
            self._train_while_held_out_rows_gain()
        else:
            self._train_while_loss_falls()
        if not np.isfinite(self.theta).all():  # float64 may still hold it
            raise Unsupported

    def outputs(self, rows: Indices) -> Values:
        """Give the output layer's values before its activation, shaped (n_rows, n_outputs)."""
        z = np.empty((len(rows), self.units[-1]))
        for start in range(0, len(rows), CHUNK):
            part = slice(start, start + CHUNK)
            z[part] = network.forward(
                self.theta, self.layout, self.hidden, self.X, rows[part], self.activations
            ).T
        if not np.isfinite(z).all():
            raise Unsupported
        return z

    def layers(self) -> tuple[list[Values], list[Values]]:
        """Give the parameters as scikit-learn's ``coefs_`` and ``intercepts_``."""
        starts = self.layout[1:, 1:3].T.ravel()
        parts = np.split(self.theta.astype(float), starts[1:])
        n_layers = len(self.units) - 1
        coefs = zip(parts[:n_layers], self.units[:-1], strict=True)
        return [part.reshape(fan_in, -1) for part, fan_in in coefs], parts[n_layers:]

    def _epochs(self, rows: Indices) -> Iterator[float]:
        """Train with Adam or SGD, and yield each epoch's loss. ``rows`` is shuffled in place."""
        s = self.settings
        adam = s["solver"] == "adam"
        rates = s["learning_rate_init"], s["beta_1" if adam else "momentum"], s["beta_2"]
        update = adam, s["nesterovs_momentum"], *map(float, rates), float(s["epsilon"])
        state = np.zeros((3, len(self.theta)), np.float32)
        n_batches = math.ceil(len(rows) / self.batch)
        for epoch in range(s["max_iter"]):
            if s["shuffle"]:
                self.rng.shuffle(rows)
            step = epoch * n_batches
            loss = network.epoch(self.theta, state, step, rows, self.batch, update, self._net)
            if not math.isfinite(loss):
                raise Unsupported
            self.losses.append(loss)
            self.n_iterations += 1
            yield loss

    def _train_while_loss_falls(self) -> None:
        best, n_stale = math.inf, 0
        for loss in self._epochs(np.arange(len(self.y))):
            n_stale = n_stale + 1 if loss > best - self.settings["tol"] else 0
            best = min(best, loss)
            if n_stale > self.settings["n_iter_no_change"]:
                break

    def _train_while_held_out_rows_gain(self) -> None:
        rows, held_out = self._hold_out()
        best, best_theta, n_stale = -math.inf, self.theta, 0
        for _ in self._epochs(rows):
            score = self._score(held_out)
            n_stale = n_stale + 1 if score < best + self.settings["tol"] else 0
            if score > best:
                best, best_theta = score, self.theta.copy()
            if n_stale > self.settings["n_iter_no_change"]:
                break
        self.theta = best_theta

    def _hold_out(self) -> tuple[Indices, Indices]:
        try:
            rows, held_out = train_test_split(
                np.arange(len(self.y)),
                test_size=self.settings["validation_fraction"],
                stratify=self.y if self.n_classes == 2 else None,
                random_state=self.rng,
            )
        except ValueError:  # too few rows; scikit-learn's own fit will say so
            raise Unsupported from None
        counted = held_out[self.weights[held_out] > 0]
        if len(counted) < 2 or not (self.n_classes or np.ptp(self.y[counted])):
            raise Unsupported  # the score is not defined
        return rows, held_out

    def _score(self, rows: Indices) -> float:
        """Give accuracy or R², by which scikit-learn stops early."""
        z, y, weights = self.outputs(rows), self.y[rows], self.weights[rows]
        if self.n_classes:
            predicted = z[:, 0] > 0 if self.n_classes == 2 else z.argmax(axis=1)
            return weights @ (predicted == y) / weights.sum()
        mean = weights @ y / weights.sum()
        return 1 - weights @ (z[:, 0] - y) ** 2 / (weights @ (y - mean) ** 2)

    def _train_lbfgs(self) -> None:
        s, rows, grad = self.settings, np.arange(len(self.y)), np.empty_like(self.theta)

        def loss_and_gradient(theta: Values) -> tuple[float, Values]:
            loss = network.backward(theta.astype(np.float32), grad, rows, self._net)
            return loss, grad.astype(float)

        options = {"maxfun": s["max_fun"], "maxiter": s["max_iter"], "gtol": s["tol"]}
        start = self.theta.astype(float)
        found = minimize(loss_and_gradient, start, method="L-BFGS-B", jac=True, options=options)
        self.theta, self.n_iterations = found.x.astype(np.float32), found.nit
        self.losses = [found.fun]

    def _train_lbfgs_rotated(self) -> None:
        """Take the same steps with as many inputs as rows. SciPy's time grows with the weights.

        L-BFGS and the penalty are blind to a rotation. The part of the first layer outside the
        rows' span only shrinks, as a whole, so one weight on a blank input stands for its size.
        """
        n, (n_inputs, width) = len(self.y), self.units[:2]
        basis, rotated = np.linalg.qr(self.X[:n].T)
        first, later = np.split(self.theta, [n_inputs * width])
        inside = basis.T @ first.reshape(n_inputs, width)
        outside = first - (basis @ inside).ravel()
        blank = np.zeros(width, np.float32)
        blank[0] = size = np.linalg.norm(outside)

        X = np.column_stack([rotated.T, np.zeros(n)])
        tol = self.settings["tol"] * (n_inputs / n) ** 0.5  # one gradient, over fewer weights
        small = Network(X, self.y, self.weights, self.n_classes, self.settings | {"tol": tol})
        small.theta = np.concatenate([inside.ravel(), blank, later])
        small.train()

        inside, blank, later = np.split(small.theta, [n * width, (n + 1) * width])
        first = (basis @ inside.reshape(n, width)).ravel() + outside * (blank[0] / size)
        self.theta = np.concatenate([first, later])
        self.n_iterations, self.losses = small.n_iterations, small.losses
