"""evo's own estimators, which adapt scikit-learn's to any subset and to a search's settings.

Each fits a ``model_`` of scikit-learn's classes alone, so a saved model does not need evo.
"""

from evo.objective.adapters.automatic import (
    KERNEL,
    LINEAR,
    AutoClassifier,
    AutoModel,
    AutoRegressor,
)
from evo.objective.adapters.input_scaler import SCALINGS, InputScaler
from evo.objective.adapters.pls_classifier import PLSClassifier
from evo.objective.adapters.regressors import Adapter, CappedPLS, ScaledMLP, ScaledSVR

__all__ = [
    "KERNEL",
    "LINEAR",
    "SCALINGS",
    "Adapter",
    "AutoClassifier",
    "AutoModel",
    "AutoRegressor",
    "CappedPLS",
    "InputScaler",
    "PLSClassifier",
    "ScaledMLP",
    "ScaledSVR",
]
