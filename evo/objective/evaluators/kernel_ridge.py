"""``KernelRidge`` with an RBF, a Laplacian or a linear kernel, in closed form."""

from typing import ClassVar

import numpy as np
from sklearn.kernel_ridge import KernelRidge

from evo.objective.data import Fold
from evo.objective.evaluators import compiled as rule
from evo.objective.evaluators.cholesky import hides_rounding, solve
from evo.objective.evaluators.compiled import Compiled, Rules, Settings, Unsupported
from evo.objective.evaluators.linear import CompiledLinear
from evo.objective.kernels.manhattan import add_distances
from evo.objective.predictions import Computed, Values
from evo.objective.tables import Prepared

MIN_EXPONENT = -30.0  # smaller kernel values change nothing, and their products are slow


class CompiledKernelRidge(Compiled):
    """One Cholesky solve over the rows, in float32 where the penalty hides its rounding."""

    name = "closed-form kernel ridge"
    models = (KernelRidge,)
    rules: ClassVar[Rules] = {
        "alpha": rule.positive,
        "gamma": lambda value: value is None or rule.positive(value),
        "kernel": rule.one_of("rbf", "laplacian", "linear"),
        "degree": rule.non_negative,
        "coef0": rule.non_negative,
    }

    def predict(self, table: Prepared, fold: Fold, settings: Settings) -> Computed:
        alpha, weights, n = settings["alpha"], fold.train_weights, len(fold.train)
        if settings["kernel"] == "linear":
            return CompiledLinear().predict(table, fold, {"alpha": alpha, "fit_intercept": False})
        if weights is not None and weights.min() <= 0:
            raise Unsupported
        penalties = alpha if weights is None else alpha / weights
        least_penalty = alpha if weights is None else penalties.min()
        gamma = settings["gamma"] or 1 / len(table)

        make_kernel = _rbf if settings["kernel"] == "rbf" else _laplacian
        kernel = make_kernel(table, n, gamma, least_penalty)
        kernel.reshape(-1)[: n * n : n + 1] = 1 + penalties
        dual = solve(kernel[:n], fold.train_targets)
        return Computed(fold, (kernel[n:] @ dual).astype(float))


def _rbf(table: Prepared, n: int, gamma: float, penalty: float) -> Values:
    """Give the kernel of all rows with the n training rows, in the quickest type that will do."""
    centred = table - table[:, :n].sum(axis=1, keepdims=True, dtype=float) / n
    norms = gamma * np.einsum("ft,ft->t", centred, centred)
    size, reach = 1 + norms[:n].sum() / n, norms.max()  # of the terms in an exponent
    if not (hides_rounding(penalty, n, size, np.float64) and reach < 1e9):
        raise Unsupported
    is_single = hides_rounding(penalty, n, size, np.float32) and reach < 1e3

    # With two more columns, one product gives -gamma |x - z|^2 = 2 gamma x.z - norm(x) - norm(z).
    left = np.empty((len(table) + 2, len(norms)), np.float32 if is_single else float)
    np.multiply(centred, (2 * gamma) ** 0.5, out=left[2:])
    left[0], left[1] = -norms, 1
    right = left[:, :n].copy()
    right[0], right[1] = 1, left[0, :n]
    exponents = left.T @ right
    if -4 * reach < MIN_EXPONENT:
        exponents.clip(MIN_EXPONENT, 0, out=exponents)
    return np.exp(exponents, out=exponents)


def _laplacian(table: Prepared, n: int, gamma: float, penalty: float) -> Values:
    """Give the same for the kernel exp(-gamma * Manhattan distance)."""
    scaled = gamma * (table - table[:, :n].sum(axis=1, keepdims=True, dtype=float) / n)
    reach = abs(scaled).sum(axis=0)
    size = 1 + reach[:n].mean()  # of the terms in an exponent
    if not (hides_rounding(penalty, n, size, np.float64) and reach.max() < 1e9):
        raise Unsupported
    is_single = hides_rounding(penalty, n, size, np.float32) and reach.max() < 1e3
    distances = np.zeros((len(reach), n), np.float32 if is_single else float)
    add_distances(np.ascontiguousarray(scaled, distances.dtype), distances)
    return np.exp(-distances.clip(max=-MIN_EXPONENT))
