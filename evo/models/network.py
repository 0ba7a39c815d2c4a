"""The multi-layer perceptron."""

import math
from itertools import pairwise
from numbers import Integral

import numpy as np
from sklearn.neural_network import MLPClassifier, MLPRegressor

from evo.models.recipe import Recipe, Settings
from evo.objective.adapters import ScaledMLP
from evo.space import mlp_space

LBFGS_COST = 4  # of a weight, against Adam and SGD; SciPy's own steps take most of the time

# Unlike networks, of which one is often near the best.
NAMES = "activation", "solver", "hidden_layer_sizes", "alpha", "learning_rate_init"
NETWORKS = [
    ("relu", "lbfgs", (32, 16), 1.0, 1e-3),
    ("relu", "adam", (64,), 1.0, 0.02),
    ("identity", "lbfgs", (8,), 1.0, 1e-3),
    ("logistic", "lbfgs", (16,), 0.03, 1e-3),
    ("relu", "adam", (32,), 0.03, 0.01),
]


def _cost(settings: Settings, n_inputs: int) -> float:
    widths = np.ravel(settings["hidden_layer_sizes"])
    if not all(isinstance(width, Integral) for width in widths):
        return math.inf  # the fit will name the fault
    n_weights = sum(fan_in * fan_out for fan_in, fan_out in pairwise([n_inputs, *widths, 1]))
    return n_weights * (LBFGS_COST if settings["solver"] == "lbfgs" else 1)


MLP = Recipe(
    label="a multi-layer perceptron",
    classifier=MLPClassifier,
    regressor=ScaledMLP,
    kinds=(MLPClassifier, MLPRegressor),
    space=lambda model, n_rows: mlp_space(),
    first_settings=[dict(zip(NAMES, values, strict=True)) for values in NETWORKS],
    cost=_cost,
    unsteady=True,
)
