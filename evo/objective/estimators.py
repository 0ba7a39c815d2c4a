"""Copy, seed and fit a user's estimator, whatever it is."""

from typing import Any

from sklearn import config_context
from sklearn.base import clone
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import has_fit_parameter

from evo.errors import InputError


def last_step(estimator: Any) -> tuple[str, Any]:
    """Give the model at the end of a pipeline, and the prefix of its parameters."""
    if not isinstance(estimator, Pipeline):
        return "", estimator
    name, step = estimator.steps[-1]
    prefix, model = last_step(step)
    return f"{name}__{prefix}", model


def configured(estimator: Any, params: dict[str, Any], seed: int) -> Any:
    """Give a clone with ``params`` set, and with every unset ``random_state`` seeded."""
    model = clone(estimator).set_params(**clone(params, safe=False))
    unset = [
        name
        for name, value in model.get_params().items()
        if name.rpartition("__")[2] == "random_state" and value is None
    ]
    return model.set_params(**dict.fromkeys(unset, seed))


def fit(model: Any, X: Any, y: Any, groups: Any, weights: Any) -> Any:
    """Fit with ``groups`` and ``weights`` passed to the steps that take them."""
    if groups is None and weights is None:
        return model.fit(X, y)
    given = {"groups": groups, "sample_weight": weights}
    with config_context(enable_metadata_routing=False):  # they are routed by name here
        return model.fit(X, y, **{
            path: given[name] for path, name in _takers(model, last=True) if given[name] is not None
        })  # fmt: skip


def check_takes_weights(estimator: Any) -> None:
    """Refuse weights that the model would not get."""
    model = last_step(estimator)[1]
    if ("sample_weight", "sample_weight") not in _takers(model, last=True):
        raise InputError(f"sample_weight was given, but {type(model).__name__}.fit takes none.")


def _takers(model: Any, last: bool) -> list[tuple[str, str]]:
    """List (fit parameter, kind). Groups and weights go to searches, weights to the model too."""
    if isinstance(model, Pipeline):
        return [
            (f"{step_name}__{path}", name)
            for step_name, step in model.steps
            for path, name in _takers(step, last and step is model.steps[-1][1])
        ]
    if not hasattr(model, "fit"):  # "passthrough"
        return []
    # scikit-learn's own searches and wrappers pass on whatever they get.
    passes_on = has_fit_parameter(model, "params") or has_fit_parameter(model, "fit_params")
    splits_by_group = passes_on and "Group" in type(getattr(model, "cv", None)).__name__
    is_search = splits_by_group or has_fit_parameter(model, "groups")
    names = ["groups"] if is_search else []
    if (last and passes_on) or ((last or is_search) and has_fit_parameter(model, "sample_weight")):
        names.append("sample_weight")
    return [(name, name) for name in names]
