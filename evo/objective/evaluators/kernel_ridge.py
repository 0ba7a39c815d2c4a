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
from evo.objective.prepared import Columns, Prepared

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

    def predict(self, columns: Columns, fold: Fold, settings: Settings) -> Computed:
        alpha, weights, n = settings["alpha"], fold.train_weights, len(fold.train)
        if settings["kernel"] == "linear":
            return CompiledLinear().predict(columns, fold, {"alpha": alpha, "fit_intercept": False})
        if weights is not None and weights.min() <= 0:
            raise Unsupported
        penalties = alpha if weights is None else alpha / weights
        least_penalty = alpha if weights is None else penalties.min()
        gamma = settings["gamma"] or 1 / len(columns)

        make_kernel = _rbf if settings["kernel"] == "rbf" else _laplacian
        kernel = make_kernel(columns.values(), n, gamma, least_penalty)
        kernel.reshape(-1)[: n * n : n + 1] = 1 + penalties
        dual = solve(kernel[:n], fold.train_targets)
        return Computed(fold, (kernel[n:] @ dual).astype(float))


def _rbf(table: Prepared, n: int, gamma: float, penalty: float) -> Values:
    """Give the kernel of all rows with the n training rows, in the quickest type that will do."""
    centred = _centred(table, n)
    norms = gamma * np.einsum("ft,ft->t", centred, centred)
    dtype = _quickest_type(norms, n, penalty)

    # With two more columns, one product gives -gamma |x - z|^2 = 2 gamma x.z - norm(x) - norm(z).
    left = np.empty((len(table) + 2, len(norms)), dtype)
    np.multiply(centred, (2 * gamma) ** 0.5, out=left[2:])
    left[0], left[1] = -norms, 1
    right = left[:, :n].copy()
    right[0], right[1] = 1, left[0, :n]
    exponents = left.T @ right
    if -4 * norms.max() < MIN_EXPONENT:
        exponents.clip(MIN_EXPONENT, 0, out=exponents)
    return np.exp(exponents, out=exponents)


def _laplacian(table: Prepared, n: int, gamma: float, penalty: float) -> Values:
    """Give the same for the kernel exp(-gamma * Manhattan distance)."""
    scaled = gamma * _centred(table, n)
    dtype = _quickest_type(abs(scaled).sum(axis=0), n, penalty)
    distances = np.zeros((table.shape[1], n), dtype)
    add_distances(np.ascontiguousarray(scaled, dtype), distances)
    distances *= -1
    return np.exp(distances.clip(min=MIN_EXPONENT, out=distances), out=distances)


def _centred(table: Prepared, n: int) -> Values:
    return table - table[:, :n].sum(axis=1, keepdims=True, dtype=float) / n


def _quickest_type(terms: Values, n: int, penalty: float) -> type[np.floating]:
    """Choose by the size of each row's term in the exponents, or raise `Unsupported`."""
    size, reach = 1 + terms[:n].sum() / n, terms.max()
    if hides_rounding(penalty, n, size, np.float32) and reach < 1e3:
        return np.float32
    if hides_rounding(penalty, n, size, np.float64) and reach < 1e9:
        return np.float64
    raise Unsupported
