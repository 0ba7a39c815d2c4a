"""Copy, seed and fit a user's estimator, whatever it is."""

from collections.abc import Mapping

from sklearn import config_context
from sklearn.base import BaseEstimator, clone
from sklearn.pipeline import Pipeline

from evo.objective.column_lists import LISTS, lists_columns
from evo.objective.data import Data, Metadata, Table
from evo.objective.routing import gathered, requested, takers
from evo.space import ParamSpace


def last_step(estimator: BaseEstimator) -> tuple[str, BaseEstimator]:
    """Give the model at the end of a pipeline, and the prefix of its parameters."""
    if not isinstance(estimator, Pipeline):
        return "", estimator
    name, step = estimator.steps[-1]
    prefix, model = last_step(step)
    return f"{name}__{prefix}", model


def configured(estimator: BaseEstimator, params: Mapping[str, object], seed: int) -> BaseEstimator:
    """Give a clone with ``params`` set, and with every unset ``random_state`` seeded."""
    model = clone(estimator).set_params(**clone(dict(params), safe=False))
    unset = [
        name
        for name, value in model.get_params().items()
        if name.rpartition("__")[2] == "random_state" and value is None
    ]
    return model.set_params(**dict.fromkeys(unset, seed))


def fit(
    model: BaseEstimator,
    X: Table,
    y: object,
    groups: object,
    weights: object,
    params: Metadata | None = None,
) -> BaseEstimator:
    """Fit, with ``groups``, ``weights`` and other ``params`` passed to the steps that take them."""
    if not (given := gathered(groups, weights, params or {})):
        return model.fit(X, y)
    if (routed := requested(model, given)) is not None:
        return model.fit(X, y, **routed)
    by_name = {path: given[name] for path, name in takers(model).items() if name in given}
    with config_context(enable_metadata_routing=False):
        return model.fit(X, y, **by_name | dict(params or {}))


def why_whole(estimator: BaseEstimator, params: ParamSpace, data: Data) -> str:
    """Say why a pipeline's model cannot be fitted apart from its other steps; else give ""."""
    given = gathered(data.groups, data.weights, data.fit_params)
    if data.fit_params or (given and requested(estimator, given) is not None):
        return "fit parameters are passed to the estimator"
    choices = [each for d in params.dimensions.values() for each in getattr(d, "choices", ())]
    lists_are_searched = any(name.rpartition("__")[2] in LISTS for name in params.dimensions)
    if lists_are_searched or any(map(lists_columns, [last_step(estimator)[1], *choices])):
        return "the model's settings list columns"
    return ""
