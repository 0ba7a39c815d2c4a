"""What a search's checkpoint is found by.

Every name that is spelt out here is part of the stored format, whatever the code now calls the
thing. A field that format 1 lacked is left out while it is unused, so that stored searches are
still found.
"""

import inspect
from dataclasses import fields
from types import FunctionType
from typing import NamedTuple

import numpy as np
from sklearn.base import BaseEstimator

from evo.objective.adapters import CappedPLS, ScaledMLP, ScaledSVR
from evo.objective.column_lists import lists_columns
from evo.objective.data import Data, plain_frame
from evo.objective.routing import is_routing
from evo.search.fingerprint import Name, Record, fingerprint, version_behind
from evo.search.plan import Plan
from evo.space import Dimension, MaskSpace, ParamSpace

TOOLBOXES = {"classic_toolbox", "informed_toolbox", "nsga2_toolbox", "random_toolbox"}
MODELS = {CappedPLS: "CappedPLS", ScaledMLP: "ScaledMLP", ScaledSVR: "ScaledSVR"}


class Identity(NamedTuple):
    """Digests of a search's data and settings."""

    exact: str  # with the user's code, and the versions of the libraries
    outline: str  # without them, to know the search again after an upgrade
    versions: dict[str, str]  # that `exact` depends on


def identity(plan: Plan) -> Identity:
    described, versions = _described(plan), dict[str, str]()

    def noting_versions(value: object) -> object:
        versions.update(version_behind(stored := _as_stored(value)))
        return stored

    exact = fingerprint(described, noting_versions)
    return Identity(exact, fingerprint(described, _without_versions), versions)


def _described(plan: Plan) -> Record:
    masks = plan.space.masks and _masks(plan.space.masks)
    described = {
        "estimator": plan.estimator,
        "space": Record("Space", {"masks": masks, "params": _params(plan.space.params)}),
        "data": _data(plan.data),
        "splits": plan.splits,
        "scoring": plan.scoring,
        "toolbox": plan.toolbox,
        "population_size": plan.population_size,
        "fast": plan.fast,
        "racing": plan.racing,
        "seed": plan.seed,
    }
    later = {
        "fitness": plan.fitness,
        "starts": [(start.bits, start.alleles) for start in plan.starts],
        "other_scorings": plan.other_scorings,
    }
    described |= {name: value for name, value in later.items() if value}
    return Record("Plan", described)


def meaning(plan: Plan, of_objective: str) -> str:
    """Name all that gives a plan's scores another meaning than they had in the first release."""
    changes = [of_objective]
    if plan.space.masks and lists_columns(plan.estimator):
        changes.append("column lists follow the subset")
    if plan.is_sampled:
        changes.append("samples of rows")
    if is_routing() and plan.data.weights is not None:
        changes.append("routed weights")
    return ", ".join(filter(None, changes))


def _data(data: Data) -> Record:
    described = {
        "X": data.X,
        "y": data.y,
        "groups": data.groups,
        "weights": data.weights,
        "classes": data.classes,
    }
    if data.fit_params or data.score_params is not None:
        described |= {"fit_params": data.fit_params, "score_params": data.score_params}
    return Record("Data", described)


def _masks(masks: MaskSpace) -> Record:
    described = {
        "bit_of": masks.bit_of,
        "widths": masks.widths,
        "n_bits": masks.n_bits,
        "n_features": masks.n_features,
        "min_features": masks.min_features,
        "max_features": masks.max_features,
        "kept": masks.kept,
        "_grouped": not np.array_equal(masks.bit_of, np.arange(masks.n_features)),
        "_valid": masks.first_valid,
    }
    return Record("MaskSpace", described)


def _params(params: ParamSpace) -> Record:
    described = {"dimensions": params.dimensions, "genes": params.genes, "_places": params.places}
    return Record("ParamSpace", described)


def _as_stored(value: object) -> object:
    """Replace those of evo's own things that may lie anywhere in a user's settings or code."""
    if isinstance(value, type) and value in MODELS:
        return Name.of_class(MODELS[value])
    is_evos_function = isinstance(value, FunctionType) and str(value.__module__).startswith("evo.")
    if is_evos_function and (name := getattr(value, "__name__", "")) in TOOLBOXES:
        return Name(("function", "evo", "evo.engine.toolboxes", name))
    if value is plain_frame:
        return Name(("function", "evo", "plain_frame"))
    if isinstance(value, Dimension) and type(value).__module__.startswith("evo."):
        arguments = {field.name: getattr(value, field.name) for field in fields(value)}
        return Record(type(value).__name__, arguments)  # both are public names
    return value


def _without_versions(value: object) -> object:
    """Keep of code only its name, and of an estimator the settings that are not its defaults."""
    value = _as_stored(value)
    if isinstance(value, type | FunctionType):
        return Name((value.__qualname__,))
    if not isinstance(value, BaseEstimator):
        return value
    defaults = inspect.signature(type(value)).parameters
    settings = {
        name: setting
        for name, setting in value.get_params(deep=False).items()
        if name not in defaults or repr(setting) != repr(defaults[name].default)
    }
    return Record(type(value).__name__, settings)
