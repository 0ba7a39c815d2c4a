"""Check the dicts that `compare` is given."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from sklearn.base import BaseEstimator

from evo.errors import InputError


def check_datasets(datasets: Any) -> dict[str, Sequence[Any]]:
    datasets = _by_name("datasets", datasets)
    for name, arrays in datasets.items():
        if not (isinstance(arrays, tuple | list) and len(arrays) in (2, 3)):
            raise InputError(f"The data set {name!r} must be (X, y) or (X, y, groups).")
    return datasets


def check_methods(methods: Any, datasets: Collection[str]) -> dict[str, dict[str, BaseEstimator]]:
    """Give each data set's estimators, by the names of their methods."""
    estimators: dict[str, dict[str, BaseEstimator]] = {data: {} for data in datasets}
    for name, method in _by_name("methods", methods).items():
        for data, estimator in for_each(f"The method {name!r}", method, datasets).items():
            if isinstance(estimator, type) or not hasattr(estimator, "fit"):
                raise InputError(f"The method {name!r} must be an estimator, got {estimator!r}.")
            estimators[data][name] = estimator
    return estimators


def for_each(what: str, value: Any, datasets: Collection[str]) -> dict[str, Any]:
    """Give each data set its entry of a dict, or else the one value."""
    if not isinstance(value, Mapping):
        return dict.fromkeys(datasets, value)
    value = _by_name(what, value)
    if missing := [name for name in datasets if name not in value]:
        raise InputError(f"{what} is a dict, but has no entry for the data set {missing[0]!r}.")
    return {name: value[name] for name in datasets}


def _by_name(what: str, given: Any) -> dict[str, Any]:
    if not (isinstance(given, Mapping) and given):
        raise InputError(f"{what} must be a dict by name with at least one entry.")
    named = {str(name): value for name, value in given.items()}
    if len(named) < len(given):
        raise InputError(f"{what} has two names that are spelt alike.")
    return named
