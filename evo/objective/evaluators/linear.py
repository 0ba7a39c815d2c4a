"""``Ridge``, ``RidgeClassifier`` and ``LinearRegression``, in closed form."""

from typing import ClassVar

import numpy as np
from sklearn.linear_model import LinearRegression, Ridge, RidgeClassifier

from evo.objective.data import Fold
from evo.objective.evaluators import compiled as rule
from evo.objective.evaluators.cholesky import hides_rounding, solve
from evo.objective.evaluators.compiled import Compiled, Rules, Settings
from evo.objective.evaluators.weights import ClassWeight, is_class_weight, row_weights
from evo.objective.kernels.gram import centre
from evo.objective.per_fold import per_fold
from evo.objective.predictions import Computed, Values, from_decision
from evo.objective.prepared import Columns, Prepared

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

    def predict(self, columns: Columns, fold: Fold, settings: Settings) -> Computed:
        n, alpha = len(fold.train), settings.get("alpha", 0)
        problem = _problem(fold, settings.get("class_weight"), settings["fit_intercept"])
        table, squares = problem.table(columns, alpha)
        A, B = table[:, :n], problem.outputs

        primal = len(A) <= n
        gram = A @ A.T if primal else A.T @ A
        diagonal = gram.ravel()[:: len(gram) + 1]
        diagonal += alpha
        # No pivot is below alpha, which mostly saves looking at them.
        min_pivot = 0 if alpha > MIN_PIVOT * squares else MIN_PIVOT * diagonal.max()
        if primal:
            coefficients = solve(gram, A @ np.asarray(B, A.dtype), min_pivot)
        else:
            coefficients = A @ solve(gram, B, min_pivot)
        values = table[:, n:].T @ coefficients + problem.offset
        return Computed(fold, values) if fold.data.classes is None else from_decision(fold, values)


class LeastSquares:
    """A fold's problem, made one without an intercept or weights by centring and scaling its rows.

    Its ``outputs`` are the quantity, or -1 and 1 for each class against the rest.
    """

    def __init__(self, fold: Fold, class_weight: ClassWeight, fit_intercept: bool) -> None:
        n, Y, weights = len(fold.train), fold.train_targets, row_weights(fold, class_weight)
        if weights is None:
            weights = np.ones(n)
        if fold.data.classes is not None:
            n_classes = len(fold.present)
            Y = np.where(Y if n_classes == 2 else Y[:, None] == np.arange(n_classes), 1.0, -1.0)
        self._shares = weights / weights.sum() if fit_intercept else np.zeros(n)
        self._scales = np.append(np.sqrt(weights), np.ones(len(fold.test)))
        self.offset = self._shares[None] @ Y  # an array, so that a sum with it is in float64
        self.outputs = np.ascontiguousarray(((Y - self.offset).T * self._scales[:n]).T)

    def table(self, columns: Columns, alpha: float) -> tuple[Values, float]:
        """Give the inputs and their sum of squares; in float32, if that pays and does no harm."""
        order = min(len(columns), len(self._shares))  # of the system
        if alpha and len(columns) * len(self._scales) * order > FLOAT32_WORK:
            single = columns.after(self._in_float32).values()
            squares = float(np.vdot(single, single))
            if 1e-20 < squares < 1e20 and hides_rounding(alpha, order, squares / order, np.float32):
                return single, squares
        return self._centred(columns.values())

    def _centred(self, table: Prepared) -> tuple[Values, float]:
        centred = np.empty(table.shape)
        return centred, centre(np.asarray(table, float), self._shares, self._scales, centred)

    def _in_float32(self, table: Prepared, n_train: int) -> Prepared:
        return self._centred(table)[0].astype(np.float32)


_problem = per_fold(LeastSquares)
