"""One recipe for each named model. Other parts look a model up here, and name none."""

from evo.models.automatic import class_weight_for
from evo.models.catalogue import (
    FIXED_MODELS,
    RECIPES,
    SELECTING_MODEL,
    TUNED_MODEL,
    make_model,
    recipe_of,
)
from evo.models.fitted import describe_model, plain_model, reported_settings, settled_model
from evo.models.narrowing import narrowed
from evo.models.preprocessing import preprocessing_for
from evo.models.searching import (
    default_space,
    first_settings,
    fit_cost,
    for_last_step,
    has_default_space,
    least_features,
)

__all__ = [
    "FIXED_MODELS",
    "RECIPES",
    "SELECTING_MODEL",
    "TUNED_MODEL",
    "class_weight_for",
    "default_space",
    "describe_model",
    "first_settings",
    "fit_cost",
    "for_last_step",
    "has_default_space",
    "least_features",
    "make_model",
    "narrowed",
    "plain_model",
    "preprocessing_for",
    "recipe_of",
    "reported_settings",
    "settled_model",
]
