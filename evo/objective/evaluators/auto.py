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
from evo.objective.tables import Finish, Prepared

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

    def finish(self, settings: Settings) -> Finish | None:
        return _squashed if settings["squash"] else None

    def predict(self, table: Prepared, fold: Fold, settings: Settings) -> Computed:
        n_train, is_quantity = len(fold.train), fold.data.classes is None
        weights = {"class_weight": settings["class_weight"]}
        if settings["family"] == LINEAR:
            total_weight = n_train if fold.train_weights is None else fold.train_weights.sum()
            ridge = {"alpha": settings["shrinkage"] * total_weight, "fit_intercept": True}
            return _LINEAR.predict(table, fold, ridge | weights)
        if n_train > (AutoRegressor if is_quantity else AutoClassifier).most_kernel_rows:
            raise Unsupported
        machine = kernel_settings(settings, len(table)) | {"kernel": settings["kernel"]}
        if is_quantity:
            return _KERNEL_RIDGE.predict(table, fold, machine | {"alpha": 1 / settings["C"]})
        if settings["kernel"] != "rbf":
            raise Unsupported
        return _SVC.predict(table, fold, machine | weights | {"tol": 1e-3})


def _squashed(table: Prepared, n_train: int) -> Prepared:
    table = np.arcsinh(table)
    deviations = table[:, :n_train] - table[:, :n_train].mean(axis=1, keepdims=True)
    scales = np.sqrt(np.einsum("ft,ft->f", deviations, deviations) / n_train)
    table /= np.where(scales > 1e-12, scales, 1)[:, None]
    return table
