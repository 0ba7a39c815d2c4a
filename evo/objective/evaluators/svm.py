"""``SVC`` and ``SVR``, with an RBF or a linear kernel.

They solve libsvm's problem to libsvm's tolerance, with kernel rows computed on demand.
"""

from typing import ClassVar, NamedTuple

import numpy as np
from sklearn.svm import SVC, SVR

from evo.objective.data import Fold, Indices
from evo.objective.evaluators import compiled as rule
from evo.objective.evaluators.compiled import Compiled, Rules, Settings, Unsupported
from evo.objective.evaluators.weights import ClassWeight, is_class_weight, row_weights
from evo.objective.kernels import gram, svm
from evo.objective.kernels.compile import LANES
from evo.objective.per_fold import per_fold
from evo.objective.predictions import Computed, Values, from_decision
from evo.objective.prepared import Columns, Prepared

CACHE_BYTES = 180_000_000  # for kernel rows
PRODUCT_FEATURES = 48  # from here on, one matrix product beats computing the rows that are needed
NO_TOTALS = np.empty((3, 0, 0))
SHARED_RULES: Rules = {
    "C": rule.positive,
    "gamma": lambda value: rule.positive(value) or rule.one_of("scale", "auto")(value),
    "kernel": rule.one_of("rbf", "linear"),
    "tol": lambda value: rule.positive(value) and 1e-5 <= value <= 1e-3,
    "shrinking": rule.boolean,
    "cache_size": rule.positive,
    "degree": rule.whole,
    "coef0": rule.non_negative,
}


class CompiledSVC(Compiled):
    """One class against one, for every pair.

    With class weights, a whole range of biases can be optimal, and rounding decides which libsvm
    takes. Such a fit is left to it, unless ``any_bias`` allows the range's end, its worst case.
    """

    name = "compiled SVC"
    models = (SVC,)
    rules: ClassVar[Rules] = SHARED_RULES | {
        "class_weight": is_class_weight,
        "random_state": rule.seed,
    }

    def __init__(self, any_bias: bool = False) -> None:
        self.any_bias = any_bias

    def predict(self, columns: Columns, fold: Fold, settings: Settings) -> Computed:
        rows = _rows(fold, settings["class_weight"])
        values, totals = _decide(columns.values(), rows, settings, settings["tol"], self.any_bias)
        if len(fold.present) == 2:
            return from_decision(fold, values)
        votes, sums, worst = totals[svm.VOTES].T, totals[svm.SUMS].T, totals[svm.WORST].T

        def decision() -> Values:
            return votes + sums / (3 * (abs(sums) + 1))

        return Computed(fold, votes.argmax(axis=1), decision, lead=worst)


class CompiledSVR(Compiled):
    """One variable a row, where libsvm has two."""

    name = "compiled SVR"
    models = (SVR,)
    rules: ClassVar[Rules] = SHARED_RULES | {"epsilon": rule.non_negative}

    def predict(self, columns: Columns, fold: Fold, settings: Settings) -> Computed:
        rows = _rows(fold, None)
        if not rows.largest_y < 1e12:
            raise Unsupported
        tol = max(settings["tol"], 1e-6 * rows.largest_y)  # as far as float32 resolves the target
        return Computed(fold, _decide(columns.values(), rows, settings, tol)[0] + rows.median)


def pairwise_leads(pairs: Values, n_classes: int) -> Values:
    """Give each class's worst decision value against another, from those of every pair."""
    totals = _no_votes(n_classes, len(pairs))
    svm.vote(np.ascontiguousarray(pairs.T, float), totals)
    return totals[svm.WORST].T


def _no_votes(n_classes: int, n_test: int) -> Values:
    totals = np.zeros((3, n_classes, n_test))
    totals[svm.WORST] = np.inf
    return totals


class Rows(NamedTuple):
    """A fold's rows as the solver takes them. A quantity is one class."""

    order: Indices  # of training then test rows, which sorts the former by class
    starts: Indices  # of the classes in that order
    weights: Values
    heaviest: float
    y: Values  # ones for classes; a quantity less its median
    median: float = 0.0
    largest_y: float = 1.0


@per_fold
def _rows(fold: Fold, class_weight: ClassWeight) -> Rows:
    n, targets, weights = len(fold.train), fold.train_targets, row_weights(fold, class_weight)
    if weights is None:
        weights = np.ones(n)
    if n > svm.MAX_ROWS or weights.min() <= 0:
        raise Unsupported  # libsvm drops rows without weight, and maybe their class
    order, heaviest = np.arange(n + len(fold.test)), float(weights.max())
    if fold.data.classes is None:
        y = targets - (median := float(np.median(targets)))
        return Rows(order, np.array([0, n]), weights, heaviest, y, median, float(abs(y).max()))
    order[:n] = targets.argsort(kind="stable")
    starts = np.append(0, np.bincount(targets).cumsum())
    return Rows(order, starts, weights[order[:n]], heaviest, np.ones(n))


def _decide(
    table: Prepared, rows: Rows, settings: Settings, tol: float, any_bias: bool = False
) -> tuple[Values, Values]:
    """Give the test rows' values for a quantity or two classes, and their totals for more."""
    (n_features, n_rows), n, C = table.shape, len(rows.y), float(settings["C"])
    rbf = settings["kernel"] == "rbf"
    gamma = settings["gamma"] if rbf else 1.0
    if isinstance(gamma, str):
        gamma = -1.0 if gamma == "scale" else 1 / n_features

    width = n_rows + -n_rows % LANES
    Z = np.empty((n_features + 1, width), np.float32)
    reach = gram.prepare(np.asarray(table, float), rows.order, n, float(gamma), Z)
    # A linear kernel has no width: its rounding errors grow with C instead.
    if not (reach < 1e9 if rbf else reach * C * rows.heaviest < 1e5):
        raise Unsupported

    room = max(CACHE_BYTES // (4 * width), 2)
    cache = np.empty((svm.N_SPARE + min(room, n), width), np.float32)
    is_wide = n_features >= PRODUCT_FEATURES and n <= min(room, 300 + n_features)
    n_loaded = n if is_wide and (not rbf or reach < 100) else 0
    if n_loaded:
        products = np.matmul(Z[:-1, :n].T, Z[:-1], out=cache[svm.N_SPARE :])
        if rbf:
            gram.rbf_from_products(products, Z[-1])

    n_classes, epsilon = len(rows.starts) - 1, float(settings.get("epsilon", 0))
    values = np.empty(n_rows - n)
    totals = _no_votes(n_classes, len(values)) if n_classes > 2 else NO_TOTALS
    problem = Z, rbf, rows.starts, rows.y, rows.weights, C, epsilon, float(tol), any_bias
    if not svm.decide(*problem, cache, n_loaded, values, totals):
        raise Unsupported
    return values, totals
