"""``PLSRegression`` of one target, and the same with no more components than a subset allows."""

from typing import ClassVar

import numpy as np

from evo.objective.data import Fold
from evo.objective.evaluators import compiled as rule
from evo.objective.evaluators.compiled import Compiled, Rules, Settings, Unsupported
from evo.objective.kernels import pls
from evo.objective.predictions import Computed
from evo.objective.prepared import Columns


class CompiledPLS(Compiled):
    """Each component in closed form. The target must be centred, as `OnScaledTarget` does."""

    name = "compiled PLS"
    rules: ClassVar[Rules] = {
        "n_components": rule.whole,
        "scale": rule.boolean,
        "copy": rule.boolean,
        "max_iter": rule.whole,
        "tol": rule.non_negative,
    }

    def __init__(self, capped: bool) -> None:
        self.capped = capped

    def predict(self, columns: Columns, fold: Fold, settings: Settings) -> Computed:
        table, predicted = np.asarray(columns.values(), float), np.zeros(len(fold.test))
        options = int(settings["n_components"]), settings.get("scale", True), self.capped
        if not pls.predict(table, fold.train_targets, *options, predicted):
            raise Unsupported
        return Computed(fold, predicted)
