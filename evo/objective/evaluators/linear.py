"""``Ridge``, ``RidgeClassifier`` and ``LinearRegression``, in closed form."""

from typing import ClassVar

import numpy as np
from sklearn.linear_model import LinearRegression, Ridge, RidgeClassifier

from evo.objective.data import Fold
from evo.objective.evaluators import compiled as rule
from evo.objective.evaluators.cholesky import hides_rounding, solve
from evo.objective.evaluators.compiled import Compiled, Rules, Settings
from evo.objective.evaluators.weights import is_class_weight, row_weights
from evo.objective.kernels.gram import centre
from evo.objective.per_fold import per_fold
from evo.objective.predictions import Computed, Values, from_decision
from evo.objective.tables import Prepared

MIN_PIVOT = 1e-9  # relative to the largest diagonal entry; below it, Cholesky is too inexact
FLOAT32_WORK = 6e5  # multiplications in the Gram matrix, from which float32 saves time


class CompiledLinear(Compiled):
    """One Cholesky solve, over the features or over the rows, whichever are fewer."""

    name = "closed-form linear model"
    models = (Ridge, RidgeClassifier, LinearRegression)
    rules: ClassVar[Rules] = {
        "alpha": rule.non_negative,
        "class_weight": is_class_weight,
        "fit_intercept": rule.boolean,
        "copy_X": rule.boolean,
        "solver": rule.one_of("auto", "cholesky", "svd"),
        "random_state": rule.seed,
    }

    def predict(self, table: Prepared, fold: Fold, settings: Settings) -> Computed:
        n, Y, alpha = len(fold.train), _outputs(fold), settings.get("alpha", 0)
        weights = row_weights(fold, settings.get("class_weight"))
        shares = _equal_shares(fold) if weights is None else weights / weights.sum()
        if not settings["fit_intercept"]:
            shares = np.zeros(n)  # so that every mean is 0
        offset = shares.dot(Y)
        centred = _centred(table, shares, alpha if weights is None else alpha / weights.max())
        A, B = centred[:, :n], np.asarray(Y - offset, centred.dtype)
        if weights is not None:
            roots = np.sqrt(weights, dtype=centred.dtype)
            A, B = A * roots, (B.T * roots).T

        primal = len(A) <= n
        gram = A @ A.T if primal else A.T @ A
        diagonal = gram.reshape(-1)[:: len(gram) + 1]
        diagonal += alpha
        min_pivot = MIN_PIVOT * np.maximum.reduce(diagonal)
        # No pivot is below alpha, which mostly saves looking at them.
        solution = solve(gram, A @ B if primal else B, 0 if alpha > min_pivot else min_pivot)
        values = centred[:, n:].T @ (solution if primal else A @ solution) + offset
        return Computed(fold, values) if fold.data.classes is None else from_decision(fold, values)


def _centred(table: Prepared, shares: Values, alpha: float) -> Values:
    """Subtract the means. A large table becomes float32 where the penalty hides its rounding."""
    order = min(len(table), len(shares))  # of the system
    if alpha and table.size * order > FLOAT32_WORK:
        single = np.empty(table.shape, np.float32)
        diagonal = centre(np.asarray(table, float), shares, single) / order  # its mean
        if 1e-20 < diagonal < 1e20 and hides_rounding(alpha, order, diagonal, np.float32):
            return single
    return table - table[:, : len(shares)] @ shares[:, None]


@per_fold
def _outputs(fold: Fold) -> Values:
    """Give what is regressed on: the quantity, or -1 and 1 for each class against the rest."""
    y = fold.train_targets
    if fold.data.classes is None:
        return y
    n_classes = len(fold.present)
    return np.where(y if n_classes == 2 else y[:, None] == np.arange(n_classes), 1.0, -1.0)


@per_fold
def _equal_shares(fold: Fold) -> Values:
    return np.full(len(fold.train), 1 / len(fold.train))
