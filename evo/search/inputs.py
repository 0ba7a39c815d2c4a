"""Check a search's settings and data before it starts."""

import math
from collections.abc import Iterable, Mapping
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy import sparse
from sklearn.base import BaseEstimator, is_classifier
from sklearn.utils import check_random_state
from sklearn.utils.multiclass import type_of_target
from sklearn.utils.validation import column_or_1d

from evo.errors import InputError
from evo.objective.data import Data, Table
from evo.objective.routing import check_takes_weights, is_routing
from evo.space import ParamSpace


def check_count(name: str, value: object, least: int, optional: bool = True) -> None:
    """Refuse anything but a whole number from ``least``, or None where that is allowed."""
    if not (optional and value is None) and (
        isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least
    ):
        raise InputError(f"{name} must be a whole number of at least {least}, got {value!r}.")


def check_jobs(n_jobs: object) -> None:
    if n_jobs is not None and not (isinstance(n_jobs, Integral) and n_jobs != 0):
        raise InputError(f"n_jobs must be a number of workers, or -1 for all, got {n_jobs!r}.")


def check_settings(settings: Mapping[str, Any]) -> None:
    """Check the constructor parameters that both estimators have."""
    least = {"population_size": 2, "n_generations": 0, "max_evaluations": 1, "patience": 1}
    for name, bound in least.items():
        check_count(name, settings[name], bound)
    max_time = settings["max_time"]
    if max_time is not None and not (isinstance(max_time, Real) and 0 < float(max_time) < math.inf):
        raise InputError(f"max_time must be a number of seconds above 0, got {max_time!r}.")
    check_jobs(settings["n_jobs"])
    for name in ("fast", "racing"):
        if not isinstance(settings[name], bool | np.bool_):
            raise InputError(f"{name} must be True or False, got {settings[name]!r}.")
    if not (settings.get("fitness") is None or callable(settings["fitness"])):
        raise InputError(
            f"fitness must be a function of a score and a mask, got {settings['fitness']!r}."
        )
    if not isinstance(settings["verbose"], Integral):
        raise InputError(f"verbose must be 0 or 1, got {settings['verbose']!r}.")
    if not all(map(callable, as_list(settings["callbacks"]))):
        raise InputError(f"callbacks must be functions, got {settings['callbacks']!r}.")
    estimator = settings["estimator"]
    if estimator is not None and (isinstance(estimator, type) or not hasattr(estimator, "fit")):
        raise InputError(f"estimator must be an instance with a fit method, got {estimator!r}.")


def named_scorings(scoring: object, refit: object) -> dict[str, Any]:
    """Give several scorings by name, the one that ``refit`` names first; of a single one, none."""
    if not isinstance(scoring, Mapping | list | tuple | set):
        if not isinstance(refit, bool | np.bool_):
            raise InputError(f"With one scoring, refit must be True or False, got {refit!r}.")
        return {}
    if not all(isinstance(name, str) for name in scoring):
        raise InputError(f"Several scorings must be names, or a dict by name, got {scoring!r}.")
    named = dict(scoring) if isinstance(scoring, Mapping) else {n: n for n in sorted(scoring)}
    if not (isinstance(refit, str) and refit in named):
        raise InputError(
            f"refit must name the scoring to search by, one of {list(named)}; got {refit!r}."
        )
    if "score" in named and refit != "score":
        raise InputError("Only the scoring that refit names may be called 'score'.")
    return {refit: named[refit]} | named


def check_names(params: ParamSpace, estimator: BaseEstimator) -> None:
    """Refuse a name in the space, or in an ``only_if``, that is none of the estimator's."""
    known = estimator.get_params()
    conditions = [name for each in params.dimensions.values() for name in each.only_if]
    for where, names in {"param_space": params.dimensions, "only_if": conditions}.items():
        for name in names:
            step = str(name).rpartition("__")[0]  # a searched step brings parameters of its own
            if name not in known and step not in params.dimensions:
                similar = [each for each in known if each.endswith(f"__{name}")]
                raise InputError(
                    f"{where}: {name!r} is not a parameter of {type(estimator).__name__}. "
                    + (f"Did you mean {similar[0]!r}?" if similar else f"It has {sorted(known)}.")
                )


def as_list(value: Any) -> list[Any]:
    """Accept one value, or None, where several may be given."""
    if value is None:
        return []
    return list(value) if is_several(value) else [value]


def is_several(value: object) -> bool:
    """Tell a collection from a single value, which a text is."""
    return isinstance(value, Iterable) and not isinstance(value, str)


def draw_seed(random_state: object) -> int:
    """Give the search's seed, without touching the global generator."""
    if random_state is None:
        return int(np.random.default_rng().integers(2**31))
    if isinstance(random_state, np.random.Generator):
        return int(random_state.integers(2**31))
    try:
        generator = check_random_state(random_state)
    except ValueError as error:
        raise InputError(f"random_state={random_state!r} is not a seed: {error}") from error
    return int(random_state if isinstance(random_state, Integral) else generator.randint(2**31))


def as_table(X: Table) -> Table:
    """Make X indexable by rows and columns; a DataFrame or a sparse matrix stays as it is."""
    if not (sparse.issparse(X) or isinstance(X, np.ndarray) or hasattr(X, "columns")):
        array = np.asarray(X)
        X = np.asarray(X, object) if array.dtype.kind in "US" else array  # keep numbers numbers
    if len(X.shape) != 2:
        raise InputError(
            f"X must have rows and columns, got shape {X.shape}. Reshape your data with "
            "X.reshape(-1, 1) if it is one feature."
        )
    if 0 in X.shape:
        what = "feature(s)" if X.shape[0] else "sample(s)"
        raise InputError(f"X has 0 {what} (shape={X.shape}) while a minimum of 1 is required.")
    return X


def as_target(y: Any) -> NDArray:
    """Give y as an array without gaps."""
    if y is None:
        raise InputError("A search requires y to be passed, but the target y is None.")
    y = np.asarray(y)
    if y.dtype.kind == "O" and all(isinstance(value, Real) for value in y.flat):
        y = np.array(y.tolist())
    if y.ndim == 2 and y.shape[1] == 1:
        y = column_or_1d(y, warn=True)
    if y.dtype.kind == "c":
        raise InputError("Complex data not supported: y must be labels or real numbers.")
    if y.dtype.kind == "O":
        gaps = pd.isna(y)
    else:
        gaps = ~np.isfinite(y) if y.dtype.kind == "f" else np.False_
    if gaps.any():
        raise InputError(f"Input y contains NaN or infinity in {gaps.sum()} place(s).")
    return y


def make_data(
    estimator: BaseEstimator,
    X: Table,
    y: NDArray,
    groups: ArrayLike | None,
    sample_weight: ArrayLike | None,
) -> Data:
    """Check that the inputs belong together, and suit the estimator."""
    n_rows = X.shape[0] if hasattr(X, "shape") else len(X)
    groups = None if groups is None else np.asarray(groups)
    weights = None if sample_weight is None else np.array(sample_weight, float)
    for name, values in {"y": y, "groups": groups, "sample_weight": weights}.items():
        if values is not None and values.shape[: 1 if name == "y" else None] != (n_rows,):
            raise InputError(
                f"Inconsistent numbers of samples: X has {n_rows} rows, but the length of {name} "
                f"does not match (shape {values.shape})."
            )
    if weights is not None:
        if not (np.isfinite(weights).all() and weights.min() >= 0 and weights.any()):
            raise InputError("sample_weight must be finite, not negative, and not all zero.")
        if not is_routing():  # else they may be for the scorer alone
            check_takes_weights(estimator)
    classes = None
    if is_classifier(estimator) and y.ndim == 1:
        if (kind := type_of_target(y)) not in ("binary", "multiclass"):
            raise InputError(f"Unknown label type: y is {kind}, but a classifier needs classes.")
        if len(classes := np.unique(y)) == 1:
            raise InputError(f"y has only one class ({classes[0]}); at least 2 are needed.")
    return Data(X, y, groups, weights, classes)
