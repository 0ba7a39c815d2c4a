"""``Ridge``, ``RidgeClassifier`` and ``LinearRegression``, in closed form."""

from typing import ClassVar

import numpy as np
from scipy.linalg import lapack
from sklearn.linear_model import LinearRegression, Ridge, RidgeClassifier

from evo.objective.data import Fold
from evo.objective.evaluators import compiled as rule
from evo.objective.evaluators.compiled import Compiled, Rule, Settings, Unsupported
from evo.objective.predictions import Computed
from evo.objective.tables import Table

MIN_PIVOT = 1e-9  # relative to the largest diagonal entry; below it, Cholesky is too inexact


class CompiledLinear(Compiled):
    """One Cholesky solve, over the features or over the rows, whichever are fewer."""

    name = "closed-form linear model"
    models = (Ridge, RidgeClassifier, LinearRegression)
    rules: ClassVar[dict[str, Rule]] = {
        "alpha": rule.non_negative,
        "fit_intercept": rule.boolean,
        "copy_X": rule.boolean,
        "solver": rule.one_of("auto", "cholesky", "svd"),
        "random_state": rule.seed,
    }

    def predict(self, table: Table, fold: Fold, settings: Settings) -> Computed:
        n, weights, Y = len(fold.train), fold.train_weights, fold.train_targets
        classifying = fold.data.classes is not None
        if classifying:
            n_classes = len(fold.present)
            Y = 2.0 * Y - 1 if n_classes == 2 else 2 * np.eye(n_classes)[Y] - 1
        offset = 0.0
        if settings["fit_intercept"]:
            shares = np.full(n, 1 / n) if weights is None else weights / weights.sum()
            table, offset = table - (table[:, :n] @ shares)[:, None], shares @ Y
        table = np.asarray(table, float)
        A, B = table[:, :n], Y - offset
        if weights is not None:
            A, B = A * np.sqrt(weights), (B.T * np.sqrt(weights)).T

        primal = len(A) <= n
        gram = A @ A.T if primal else A.T @ A
        gram.flat[:: len(gram) + 1] += settings.get("alpha", 0)
        factor, solution, failed = lapack.dposv(gram, A @ B if primal else B)
        if failed or not factor.diagonal().min() ** 2 > MIN_PIVOT * gram.diagonal().max():
            raise Unsupported
        values = table[:, n:].T @ (solution if primal else A @ solution) + offset
        if not classifying:
            return Computed(fold, values)
        chosen = (values > 0).astype(int) if values.ndim == 1 else values.argmax(axis=1)
        return Computed(fold, chosen, lambda: values)
