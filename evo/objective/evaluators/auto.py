"""The automatic model, by the evaluator of whichever model its settings name."""

from typing import ClassVar

import numpy as np

from evo.objective.adapters.automatic import (
    KERNEL,
    LINEAR,
    AutoClassifier,
    AutoRegressor,
    kernel_settings,
)
from evo.objective.data import Fold
from evo.objective.evaluators import compiled as rule
from evo.objective.evaluators.compiled import Compiled, Rules, Settings, Unsupported
from evo.objective.evaluators.kernel_ridge import CompiledKernelRidge
from evo.objective.evaluators.linear import CompiledLinear
from evo.objective.evaluators.scaled_target import OnScaledTarget
from evo.objective.evaluators.svm import CompiledSVC
from evo.objective.evaluators.weights import is_class_weight
from evo.objective.predictions import Computed
from evo.objective.prepared import Columns, Prepared, standardise

_LINEAR, _SVC = CompiledLinear(), CompiledSVC(any_bias=True)
_KERNEL_RIDGE = OnScaledTarget(CompiledKernelRidge())


class CompiledAuto(Compiled):
    """Translates the relative settings, as `AutoModel.fit` does."""

    name = "compiled kernel and linear models"
    models = (AutoClassifier, AutoRegressor)
    rules: ClassVar[Rules] = {
        "family": rule.one_of(LINEAR, KERNEL),
        "kernel": rule.one_of("rbf", "laplacian"),
        "squash": rule.boolean,
        "class_weight": is_class_weight,
        **dict.fromkeys(["shrinkage", "C", "width"], rule.positive),
    }

    def predict(self, columns: Columns, fold: Fold, settings: Settings) -> Computed:
        n_train, is_quantity = len(fold.train), fold.data.classes is None
        if settings["squash"]:
            columns = columns.after(_squashed)
        weights = {"class_weight": settings["class_weight"]}
        if settings["family"] == LINEAR:
            total_weight = n_train if fold.train_weights is None else fold.train_weights.sum()
            ridge = {"alpha": settings["shrinkage"] * total_weight, "fit_intercept": True}
            return _LINEAR.predict(columns, fold, ridge | weights)
        if n_train > (AutoRegressor if is_quantity else AutoClassifier).most_kernel_rows:
            raise Unsupported
        machine = kernel_settings(settings, len(columns)) | {"kernel": settings["kernel"]}
        if is_quantity:
            return _KERNEL_RIDGE.predict(columns, fold, machine | {"alpha": 1 / settings["C"]})
        if settings["kernel"] != "rbf":
            raise Unsupported
        return _SVC.predict(columns, fold, machine | weights | {"tol": 1e-3})


def _squashed(table: Prepared, n_train: int) -> Prepared:
    return standardise(np.arcsinh(table), n_train)  # no model here minds the shift
