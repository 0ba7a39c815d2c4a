"""The multi-layer perceptron."""

import math
from itertools import pairwise
from numbers import Integral

import numpy as np
from pandas import DataFrame
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.neural_network import MLPClassifier, MLPRegressor

from evo.models.preprocessing import MAX_CATEGORIES
from evo.models.recipe import Dimensions, Recipe, Settings
from evo.objective.adapters import SCALINGS, InputScaler, ScaledMLP
from evo.objective.data import Table
from evo.objective.evaluators.network import AUTO_BATCH
from evo.space import Categorical, Integer, Real, mlp_space

SCALING = "inputscaler__scaling"
# Bumps multiply the inputs, so a larger table is only standardised.
MOST_INPUTS, MOST_CELLS = 256, 2e6

FEW_ROWS = 200  # of fewer, none can be spared to stop early
MANY_ROWS = 20_000  # more are trained on by Adam alone, for fewer epochs
MOST_ROWS_SEEN = 4e6  # over all the epochs of such a fit
EPOCHS_ANYWAY = 12  # are allowed however long the table is

# The time of a pass over the rows, in units of what one weight takes.
ROW_COST = 500
BATCH_COST = 1e5  # divided by the batch's size; most of it is scikit-learn's, for the winner
LBFGS_FACTOR = 2

# Unlike networks, of which one is often near the best.
NAMES = SCALING, "hidden_layer_sizes", "activation", "solver", "max_iter", "alpha"
NETWORKS = [
    ("standard", (64,), "relu", "lbfgs", 120, 2.0),
    ("bumps", (64,), "relu", "adam", 40, 0.4),
    ("standard", (40,), "tanh", "lbfgs", 200, 0.5),
    ("standard", (32,), "relu", "adam", 80, 2.0),
    ("fine_bumps", (32, 32), "relu", "adam", 40, 0.05),
    ("standard", (48, 24, 24), "relu", "lbfgs", 120, 4.0),
    ("robust", (48, 24), "tanh", "lbfgs", 120, 1.5),
    ("bumps", (32,), "relu", "lbfgs", 60, 2.0),
    ("standard", (8,), "identity", "lbfgs", 60, 1.0),
]
SHARED = {"learning_rate_init": 0.006, "batch_size": "auto", "beta_2": 0.95}


def _space(model: BaseEstimator, n_rows: int) -> Dimensions:
    """Give `mlp_space` with the training's settings, as far as they suit so many rows."""
    space = mlp_space(training=True) | {SCALING: Categorical(list(SCALINGS))}
    if n_rows < FEW_ROWS:
        del space["early_stopping"], space["batch_size"]
    if n_rows > MANY_ROWS:
        most_epochs = max(round(MOST_ROWS_SEEN / n_rows), EPOCHS_ANYWAY)
        space["max_iter"] = Integer(most_epochs // 4, most_epochs, log=True)
        space["solver"] = Categorical(["adam"])
        # A sample of the rows would favour larger values than suit them all.
        space["alpha"] = Real(1e-5, 0.1, log=True)
        space["learning_rate_init"] = Real(3e-4, 3e-3, log=True)
        del space["batch_size"]

    own, defaults = model.get_params(), MLPRegressor().get_params()
    for name in mlp_space(training=True).keys() - mlp_space().keys():
        if own.get(name) != defaults[name]:  # the user has settled it
            space.pop(name, None)
    return space


def _tuned_steps(X: Table) -> list[BaseEstimator]:
    if sparse.issparse(X) or len(np.shape(X)) != 2:
        return []
    n_rows, n_inputs = np.shape(X)
    if isinstance(X, DataFrame):
        n_categories = X.select_dtypes(exclude="number").nunique()
        n_inputs += (n_categories.clip(upper=MAX_CATEGORIES) - 1).sum()
    return [InputScaler()] if n_inputs <= MOST_INPUTS and n_rows * n_inputs <= MOST_CELLS else []


def _cost(settings: Settings, n_inputs: int) -> float:
    widths, n_epochs = np.ravel(settings["hidden_layer_sizes"]), settings["max_iter"]
    batch = AUTO_BATCH if settings["batch_size"] == "auto" else settings["batch_size"]
    if not all(isinstance(each, Integral) and int(each) > 0 for each in [*widths, n_epochs, batch]):
        return math.inf  # the fit will name the fault
    n_inputs *= 1 + SCALINGS.get(settings.get(SCALING, ""), 0)
    n_weights = sum(fan_in * fan_out for fan_in, fan_out in pairwise([n_inputs, *widths, 1]))
    if settings["solver"] == "lbfgs":
        return n_epochs * (n_weights + ROW_COST) * LBFGS_FACTOR
    return n_epochs * (n_weights + ROW_COST + BATCH_COST / batch)


MLP = Recipe(
    label="a multi-layer perceptron",
    classifier=MLPClassifier,
    regressor=ScaledMLP,
    kinds=(MLPClassifier, MLPRegressor),
    space=_space,
    tuned_steps=_tuned_steps,
    first_settings=lambda model: [
        SHARED | dict(zip(NAMES, values, strict=True)) for values in NETWORKS
    ],
    cost=_cost,
    unsteady=True,
)
