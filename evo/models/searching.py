"""What the recipes tell a search about its estimator, under the pipeline's own names."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import Any

from sklearn.base import BaseEstimator

from evo.errors import InputError
from evo.models.catalogue import recipe_of
from evo.models.recipe import Dimensions, Settings
from evo.objective.estimators import last_step
from evo.space import Dimension, ParamSpace


def default_space(estimator: BaseEstimator, n_rows: int = 1000) -> Dimensions:
    """Give the settings worth searching for a named model, or a pipeline that ends in one."""
    model = last_step(estimator)[1]
    if not (space := recipe_of(model).space(model, n_rows)):
        raise InputError(f"Give a param_space: there is no default for {type(model).__name__}.")
    known = estimator.get_params()  # it may lack the recipe's tuned steps
    return {name: each for name, each in for_last_step(space, estimator).items() if name in known}


def has_default_space(estimator: BaseEstimator, params: ParamSpace, n_rows: int) -> bool:
    """Tell whether a search covers all of `default_space`, whoever filled it in."""
    try:
        return params.dimensions.items() >= default_space(estimator, n_rows).items()
    except InputError:
        return False


def first_settings(estimator: BaseEstimator) -> list[Settings]:
    """Give the settings to try first: the estimator's own, then any that often do well."""
    own, model = estimator.get_params(), last_step(estimator)[1]
    usual = recipe_of(model).first_settings(model)
    return [own, *(own | for_last_step(each, estimator) for each in usual)]


def fit_cost(estimator: BaseEstimator, n_inputs: int) -> Callable[[Settings], float] | None:
    """Give a function from a candidate's settings to a rough time, if the model has one."""
    prefix, own_model = last_step(estimator)
    if recipe_of(own_model).cost is None:
        return None

    def cost(settings: Settings) -> float:
        model = settings.get(prefix.removesuffix("__"), own_model)  # the step may be searched
        if (estimate := recipe_of(model).cost) is None:
            return 0
        searched = {name.removeprefix(prefix): value for name, value in settings.items()}
        return estimate(model.get_params() | searched, n_inputs)

    return cost


def least_features(estimator: BaseEstimator, searched: Iterable[str]) -> int:
    """Give the fewest features that the model accepts, when these settings are searched."""
    prefix, model = last_step(estimator)
    bare_names = {str(name).removeprefix(prefix) for name in searched}
    return recipe_of(model).least_features(model, bare_names)


def for_last_step(space: Any, estimator: BaseEstimator) -> Any:
    """Address a space's bare names, such as ``C``, to the model at the end of a pipeline.

    Whatever is not a valid space passes through, for `ParamSpace` to name the fault.
    """
    if not isinstance(space, Mapping):
        return space
    prefix, model = last_step(estimator)
    full = {name: prefix + name for name in model.get_params()}

    def addressed(dimension: object) -> object:
        if not isinstance(dimension, Dimension):
            return dimension
        needs = {full.get(name, name): values for name, values in dimension.only_if.items()}
        return replace(dimension, only_if=needs)

    return {full.get(name, name): addressed(dimension) for name, dimension in space.items()}
