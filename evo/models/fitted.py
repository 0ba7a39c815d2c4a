"""A search's winning model, as it is saved and as it is reported."""

from sklearn.base import BaseEstimator
from sklearn.pipeline import Pipeline

from evo.models.catalogue import recipe_of
from evo.models.recipe import Settings
from evo.objective.adapters import Adapter
from evo.objective.estimators import last_step


def plain_model(fitted: Pipeline) -> Pipeline:
    """Give a fitted pipeline of `make_model` as scikit-learn's own classes alone."""
    *steps, (step, model) = fitted.steps
    return Pipeline([*steps, (step, model.model_ if isinstance(model, Adapter) else model)])


def reported_settings(fitted: BaseEstimator, chosen: Settings) -> Settings:
    """Give a search's ``best_params_`` with the values that its fitted model really ran with."""
    prefix, model = last_step(fitted)
    real = {prefix + name: value for name, value in recipe_of(model).reported(model).items()}
    return {name: real.get(name, value) for name, value in chosen.items()}


def describe_model(estimator: BaseEstimator) -> str:
    """Name a model in words, such as "a random forest"."""
    return recipe_of(estimator).label
