"""``LogisticRegression`` with an L2 penalty, for two classes or many."""

from typing import ClassVar

import numpy as np
from scipy.linalg import lapack
from sklearn.linear_model import LogisticRegression

from evo.objective.data import Fold
from evo.objective.evaluators import compiled as rule
from evo.objective.evaluators.compiled import Compiled, Rules, Settings, Unsupported
from evo.objective.evaluators.weights import ClassWeight, is_class_weight, row_weights
from evo.objective.kernels import logistic
from evo.objective.kernels.compile import LANES
from evo.objective.per_fold import per_fold
from evo.objective.predictions import Computed, Values, from_logits
from evo.objective.prepared import Columns, Prepared

UNSET = "deprecated"  # scikit-learn's value for a setting that it spells another way now


class CompiledLogistic(Compiled):
    """Solves scikit-learn's problem to its tolerance. A fit that needs more steps is left to it."""

    name = "compiled logistic regression"
    models = (LogisticRegression,)
    rules: ClassVar[Rules] = {
        "C": lambda value: rule.positive(value) or rule.one_of(UNSET)(value),
        "alpha": rule.positive,  # 1 / C, from scikit-learn 1.10
        "penalty": rule.one_of("l2", UNSET),
        "l1_ratio": rule.one_of(0, 0.0),
        "solver": rule.one_of("auto", "lbfgs", "newton-cg", "newton-cholesky"),
        "tol": lambda value: rule.positive(value) and 1e-6 <= value <= 1e-3,
        "max_iter": rule.whole,
        "class_weight": is_class_weight,
        "fit_intercept": rule.boolean,
        "random_state": rule.seed,
    }

    def predict(self, columns: Columns, fold: Fold, settings: Settings) -> Computed:
        n, tol = len(fold.train), float(settings["tol"])
        Y, shares, total = _targets(fold, settings["class_weight"])
        table = columns.values()
        if len(table) > 2 * table.shape[1]:
            tol *= (len(table) / n) ** 0.5  # the same gradient, spread over fewer weights
            table = _rotated(table, n)
        k, n_inputs = len(table), len(table) + settings["fit_intercept"]
        X = np.zeros((n_inputs, Y.shape[1]), np.float32)
        X[:k, :n], X[k:] = table[:, :n], 1

        penalties = np.zeros(n_inputs, np.float32)
        penalties[:k] = _penalty(settings) / total

        W = np.empty((len(Y), n_inputs), np.float32)
        if not logistic.minimise(X, Y, shares, penalties, tol, int(settings["max_iter"]), W):
            raise Unsupported
        logits = np.asarray(table[:, n:], float).T @ W[:, :k].T
        if settings["fit_intercept"]:
            logits += W[:, k]
        return from_logits(fold, logits)


def _penalty(settings: Settings) -> float:
    C, alpha = settings.get("C", UNSET), settings.get("alpha", 1)
    if C == UNSET:
        return alpha
    if alpha != 1:  # scikit-learn refuses both
        raise Unsupported
    return 1 / C


@per_fold
def _targets(fold: Fold, class_weight: ClassWeight) -> tuple[Values, Values, float]:
    """Give the classes' indicators (of two, the second's), the rows' shares and their whole weight.

    Padding makes the kernel quicker.
    """
    n, n_classes = len(fold.train), len(fold.present)
    Y = np.zeros((n_classes, n + -n % LANES), np.float32)
    Y[fold.train_targets, np.arange(n)] = 1
    weights = row_weights(fold, class_weight, balance_weights=True)
    total = n if weights is None else weights.sum()
    shares = np.zeros(Y.shape[1], np.float32)
    shares[:n] = (1 if weights is None else weights) / total
    return Y[1:] if n_classes == 2 else Y, shares, total


def _rotated(table: Prepared, n: int) -> Values:
    """Give n features with the same inner products with the n training rows.

    The penalty is blind to a rotation, so the model is the same.
    """
    table = np.asarray(table, float)
    products = table.T @ table
    products.reshape(-1)[:: len(products) + 1] += 1e-12 * products.trace()  # rows may repeat
    factor, failed = lapack.dpotrf(products.T, overwrite_a=1)
    if failed:
        raise Unsupported
    return factor[:n]
