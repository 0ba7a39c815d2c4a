"""Any compiled regressor, on a standardised target."""

from copy import copy

import numpy as np

from evo.objective.data import Fold
from evo.objective.evaluators.compiled import Compiled, Settings
from evo.objective.per_fold import per_fold
from evo.objective.predictions import Computed
from evo.objective.prepared import Columns


class OnScaledTarget(Compiled):
    """Stands in for ``models`` that fit ``inner``'s model as `adapters.ScaledTarget` does."""

    def __init__(self, inner: Compiled, *models: type) -> None:
        self.inner, self.name, self.models = inner, inner.name, models

    def obstacle(self, model: type, settings: Settings) -> str:
        return self.inner.obstacle(model, settings)

    def predict(self, columns: Columns, fold: Fold, settings: Settings) -> Computed:
        scaled, mean, scale = _standardised(fold)
        predicted = self.inner.predict(columns, scaled, settings).predicted()
        return Computed(fold, predicted * scale + mean)


@per_fold
def _standardised(fold: Fold) -> tuple[Fold, float, float]:
    """Give a fold with a standardised training target, and that target's mean and scale."""
    y, scaled = fold.train_targets, copy(fold)
    mean, scale = y.mean(), y.std() if np.ptp(y) else 1.0
    scaled.train_targets = (y - mean) / scale
    return scaled, mean, scale
