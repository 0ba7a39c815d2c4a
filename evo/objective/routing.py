"""Decide who gets groups, weights and other fit parameters."""

from dataclasses import replace

from sklearn import get_config
from sklearn.base import BaseEstimator
from sklearn.exceptions import UnsetMetadataPassedError
from sklearn.pipeline import Pipeline
from sklearn.utils.metadata_routing import (
    MetadataRequest,
    MetadataRouter,
    MethodMapping,
    get_routing_for_object,
)
from sklearn.utils.validation import has_fit_parameter

from evo.errors import InputError
from evo.objective.data import Data, Metadata


def is_routing() -> bool:
    """Tell whether the user has turned scikit-learn's metadata routing on."""
    return get_config()["enable_metadata_routing"]


def gathered(groups: object, weights: object, params: Metadata) -> Metadata:
    """Give all that came with X and y, by the names that scikit-learn knows it by."""
    given = {"groups": groups, "sample_weight": weights, **params}
    return {name: value for name, value in given.items() if value is not None}


def requested(model: BaseEstimator, given: Metadata) -> Metadata | None:
    """Give what a model's ``fit`` asks for; None if routing is off or the model states no wish."""
    if not is_routing():
        return None
    try:
        routing = get_routing_for_object(model)
    except NotImplementedError:  # a wrapper that cannot route
        return None
    if routing.consumes("fit", given) or _declines(routing, given):
        return _routed(model, "fit", given)
    return None


def with_scorers_share(data: Data, estimator: BaseEstimator, scorer: object) -> Data:
    """Under routing, note what the scorer asks for, and refuse what nothing asks for."""
    given = gathered(data.groups, data.weights, data.fit_params)
    if not (is_routing() and given):
        return data
    for_scorer = get_routing_for_object(scorer).consumes("score", given)
    for_model = requested(estimator, given)
    taken = for_scorer | (
        get_routing_for_object(estimator).consumes("fit", given) if for_model else set()
    )
    if unused := sorted(data.fit_params.keys() - taken):
        raise InputError(f"fit got {unused}, which neither the estimator nor the scorer requests.")
    if data.weights is not None and for_model is None and "sample_weight" not in for_scorer:
        check_takes_weights(estimator)
    if for_model is None:
        data = replace(data, fit_params={})
    try:
        return replace(data, score_params=_routed(scorer, "score", given))
    except UnsetMetadataPassedError:
        if for_scorer:
            raise
        return data  # it states no wish, so it gets the weights


def _routed(consumer: object, method: str, given: Metadata) -> Metadata:
    mapping = MethodMapping().add(caller="fit", callee=method)
    router = MetadataRouter("The search").add(consumer=consumer, method_mapping=mapping)
    return dict(router.route_params(caller="fit", params=given)["consumer"][method])


def _declines(routing: MetadataRouter | MetadataRequest, given: Metadata) -> bool:
    if isinstance(routing, MetadataRouter):
        return any(_declines(pair.router, given) for _, pair in routing)
    return any(routing.fit.requests.get(name) is False for name in given)


def check_takes_weights(estimator: BaseEstimator) -> None:
    """Refuse weights that the model would not get."""
    while isinstance(estimator, Pipeline):
        estimator = estimator[-1]
    if "sample_weight" not in takers(estimator):
        raise InputError(f"sample_weight was given, but {type(estimator).__name__}.fit takes none.")


def takers(model: BaseEstimator, last: bool = True) -> dict[str, str]:
    """Map fit parameters to "groups" or "sample_weight", where no routing says otherwise.

    Both go to searches, and weights to the model at the end too.
    """
    if isinstance(model, Pipeline):
        return {
            f"{step_name}__{path}": name
            for step_name, step in model.steps
            for path, name in takers(step, last and step is model.steps[-1][1]).items()
        }
    if not hasattr(model, "fit"):  # "passthrough"
        return {}
    # scikit-learn's own searches and wrappers pass on whatever they get.
    passes_on = has_fit_parameter(model, "params") or has_fit_parameter(model, "fit_params")
    splits_by_group = passes_on and "Group" in type(getattr(model, "cv", None)).__name__
    is_search = splits_by_group or has_fit_parameter(model, "groups")
    names = ["groups"] if is_search else []
    if (last and passes_on) or ((last or is_search) and has_fit_parameter(model, "sample_weight")):
        names.append("sample_weight")
    return {name: name for name in names}
