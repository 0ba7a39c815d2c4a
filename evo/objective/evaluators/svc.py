"""``SVC`` with an RBF or a linear kernel."""

from typing import Any, ClassVar

import numpy as np
from sklearn.svm import SVC

from evo.objective.data import Fold
from evo.objective.evaluators import compiled as rule
from evo.objective.evaluators.compiled import Compiled, Rules, Settings, Unsupported
from evo.objective.evaluators.weights import is_class_weight, row_weights
from evo.objective.kernels import svm
from evo.objective.predictions import Computed, Values
from evo.objective.tables import Prepared

CACHE_BYTES = 180_000_000  # for kernel rows


class CompiledSVC(Compiled):
    """Solves libsvm's problem to libsvm's tolerance, with kernel rows computed on demand."""

    name = "compiled SVC"
    models = (SVC,)
    rules: ClassVar[Rules] = {
        "C": rule.positive,
        "gamma": lambda value: rule.one_of("scale", "auto")(value) or rule.positive(value),
        "kernel": rule.one_of("rbf", "linear"),
        "class_weight": is_class_weight,
        "tol": lambda value: rule.positive(value) and 1e-5 <= value <= 1e-3,
        "shrinking": rule.boolean,
        "cache_size": rule.positive,
        "degree": rule.whole,
        "coef0": rule.non_negative,
        "random_state": rule.seed,
    }

    def predict(self, table: Prepared, fold: Fold, settings: Settings) -> Computed:
        (n_features, n_rows), n_train = table.shape, len(fold.train)
        order, starts = fold.by_class
        rbf = settings["kernel"] == "rbf"
        gamma: Any = {"scale": -1, "auto": 1 / n_features}.get(settings["gamma"], settings["gamma"])
        Z, norms = svm.prepare(np.asarray(table, float), order, n_train, float(gamma if rbf else 1))
        bounds = _bounds(fold, settings)[order[:n_train]]
        # A linear kernel has no width: its rounding errors grow with C instead.
        reach = float(norms.max()) * (1 if rbf else bounds.max())
        if not reach < (1e9 if rbf else 1e5):
            raise Unsupported

        # With many features, one matrix product beats computing just the rows that are needed.
        room = max(CACHE_BYTES // (4 * n_rows), 2)
        full = n_train <= min(room, 300 + n_features) and n_features >= 24
        if full := full and (not rbf or reach < 100):
            cache = Z[:, :n_train].T @ Z
            if rbf:
                svm.rbf_from_products(cache, norms)
        else:
            cache = np.empty((min(room, n_train), n_rows), np.float32)
        pairs = svm.decide(Z, norms, rbf, starts, bounds, float(settings["tol"]), cache, full)
        if np.isnan(pairs[:, 0].sum()):
            raise Unsupported
        votes, sums, worst = svm.vote(pairs, len(fold.present))

        def decision() -> Values:
            return -pairs[0] if len(pairs) == 1 else votes + sums / (3 * (abs(sums) + 1))

        return Computed(
            fold, votes.argmax(axis=1), decision, lead=worst if len(pairs) > 1 else None
        )


def _bounds(fold: Fold, settings: Settings) -> Values:
    """Give each training row's C."""
    weights = row_weights(fold, settings["class_weight"])
    if weights is None:
        return np.full(len(fold.train), float(settings["C"]))
    if weights.min() <= 0:  # libsvm drops these rows, and maybe their class
        raise Unsupported
    return weights * float(settings["C"])
