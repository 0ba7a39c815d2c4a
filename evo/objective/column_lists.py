"""Make the settings that list columns, by name or by position, follow a subset of them."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, OneToOneFeatureMixin
from sklearn.compose import ColumnTransformer
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import FunctionTransformer

from evo.errors import InputError
from evo.objective.data import Indices, Table, plain_frame, take

# Settings of scikit-learn, and of the boosting and encoding libraries that follow its interface.
PICKS = {"categorical_features", "categorical_feature", "cat_features", "cols", "variables"}
SETS_OF_PICKS = {"interaction_cst", "interaction_constraints"}
ONE_FOR_EACH = {
    *("monotonic_cst", "monotone_constraints", "feature_types", "feature_weights"),
    *("categories", "drop", "n_bins", "min_categories", "min_value", "max_value"),
}
LISTS = PICKS | SETS_OF_PICKS | ONE_FOR_EACH
# Settings that hold estimators which get the same columns as their owner.
WRAPPED = ("estimator", "regressor", "estimators", "transformer_list")

type Listed = Any  # a name, a position, a list of either, a mask, a slice or a function of X


def follow_subset(model: BaseEstimator, X: Table, columns: Indices | None) -> BaseEstimator:
    """Change a clone that was set up for all of X, so that it suits these columns alone."""
    # A function that picks columns gives their labels, and numbers then count as positions.
    has_number_labels = hasattr(X, "columns") and not isinstance(X.columns[0], str)
    if columns is not None and (has_number_labels or lists_columns(model)):
        kept = np.isin(np.arange(X.shape[1]), columns)
        _follow(model, _Known(list(getattr(X, "columns", range(len(kept)))), kept, X))
    return model


def lists_columns(model: object) -> bool:
    """Tell whether an estimator, or one inside it, has a setting that lists columns."""
    branches = model.transformers if isinstance(model, ColumnTransformer) else []
    if _lists(model) or not all(callable(listed) for *_, listed in branches):
        return True
    return any(map(lists_columns, _inner(model, "steps", "transformers", "remainder", *WRAPPED)))


def _lists(model: object) -> dict[str, Listed]:
    settings = getattr(model, "__dict__", {})
    found = {name: settings[name] for name in LISTS & settings.keys()}
    return {name: value for name, value in found.items() if _is_several(value)}


def _is_several(value: object) -> bool:
    return isinstance(value, Collection) and not isinstance(value, str)


def _inner(model: object, *settings: str) -> Iterator[object]:
    for value in map(getattr(model, "__dict__", {}).get, settings):
        if isinstance(value, list | tuple):
            yield from (each[1] if isinstance(each, tuple) else each for each in value)
        elif value is not None:
            yield value


@dataclass
class _Known:
    """The columns that a step gets from the whole of X, and which of them a subset keeps."""

    names: list
    kept: NDArray[np.bool_]
    table: Table | None = None  # while they are still the user's own columns

    def positions(self, listed: Listed) -> Indices:
        everything = np.arange(len(self.kept))
        if isinstance(listed, slice):
            start, stop = listed.start, listed.stop
            start = self._position(start) if isinstance(start, str) else start
            stop = self._position(stop) + 1 if isinstance(stop, str) else stop
            return everything[start : stop : listed.step]
        items = listed if _is_several(listed) else [listed]
        return everything[[self._position(i) if isinstance(i, str) else i for i in items]]

    def _position(self, name: str) -> int:
        if name not in self.names:
            raise InputError(f"The estimator lists a column {name!r} that it is not given.")
        return self.names.index(name)

    def pick(self, listed: Listed) -> Listed:
        """Give those of the listed columns that are kept: names as names, others as positions."""
        left = [at for at in self.positions(listed) if self.kept[at]]
        labels = self.names if _is_by_name(listed) else (self.kept.cumsum() - 1).tolist()
        picked = [labels[at] for at in left]
        return picked[0] if picked and np.isscalar(listed) else picked

    def cut(self, values: Listed) -> Listed:
        """Give the kept columns' values, from one value for each column."""
        if len(values) != len(self.kept):
            return values  # the estimator will name the fault
        left = [value for value, is_kept in zip(values, self.kept, strict=True) if is_kept]
        return tuple(left) if isinstance(values, tuple) else left

    def part(self, listed: Listed) -> _Known | _Mixed:
        if callable(listed):
            if self.table is None:
                return self.mixed("a function that picks columns")
            listed = listed(self.table)
        at = self.positions(listed)
        table = None if self.table is None else take(self.table, np.arange(1), at)
        return _Known([self.names[each] for each in at], self.kept[at], table)

    def mixed(self, by: str) -> _Mixed:
        return _Mixed({self.names[at] for at in np.flatnonzero(~self.kept)}, by)


@dataclass
class _Mixed:
    """Columns after a step that makes more or fewer. Only names can still be followed."""

    gone: set
    by: str

    def pick(self, listed: Listed) -> Listed:
        if isinstance(listed, str):
            return listed if self.pick([listed]) else []
        if not _is_by_name(listed):
            return self.cut(listed)
        return [name for name in listed if not {name, name.partition("__")[2]} & self.gone]

    def cut(self, values: Listed) -> Listed:
        raise InputError(
            f"The positions {values!r:.60} cannot follow a subset, as they come after {self.by}. "
            "List the columns by name, with set_output(transform='pandas')."
        )

    def part(self, listed: Listed) -> _Mixed:
        return self

    def mixed(self, by: str) -> _Mixed:
        return self


def _is_by_name(listed: Listed) -> bool:
    items = listed if _is_several(listed) else [listed]
    return all(isinstance(item, str) for item in items)


def _follow(step: object, given: _Known | _Mixed) -> _Known | _Mixed | None:
    """Change a step's lists. Give the columns that it puts out; None if any subset gives alike."""
    if step is None or step == "passthrough":
        return given
    if isinstance(step, Pipeline):
        for _, inner in step.steps:
            if (output := _follow(inner, given)) is None:
                return None
            given = output
        return given
    if getattr(step, "func", None) is plain_frame and isinstance(given, _Known):
        return _Known([str(name) for name in given.names], given.kept)
    if isinstance(step, ColumnTransformer):
        return _follow_branches(step, given)
    if isinstance(step, BaseEstimator) and (lists := _lists(step)):
        step.set_params(**{name: _followed(name, value, given) for name, value in lists.items()})
    for inner in _inner(step, *WRAPPED):
        _follow(inner, given)
    if hasattr(step, "n_components") or hasattr(step, "n_clusters"):
        return None
    if isinstance(given, _Known) and _is_one_to_one(step):
        return replace(given, table=None)
    return given.mixed(type(step).__name__)


def _followed(name: str, value: Listed, given: _Known | _Mixed) -> Listed:
    if isinstance(value, Mapping):
        return {column: value[column] for column in given.pick(list(value))} or None
    if name in ONE_FOR_EACH:
        return given.cut(value)
    if name in SETS_OF_PICKS:
        return [picked for each in value if (picked := given.pick(each))] or None
    picked = given.pick(value)
    return picked or (None if name == "categorical_features" else [])


def _is_one_to_one(step: object) -> bool:
    is_plain_imputer = getattr(step, "add_indicator", None) is False
    is_ordinal = getattr(step, "encode", None) == "ordinal"
    return (
        isinstance(step, OneToOneFeatureMixin | FunctionTransformer)
        or is_plain_imputer
        or is_ordinal
    )


def _follow_branches(step: ColumnTransformer, given: _Known | _Mixed) -> _Known | _Mixed:
    branches = [(name, inner, given.part(listed)) for name, inner, listed in step.transformers]
    step.transformers = [
        (name, inner, _branch_columns(listed, given)) for name, inner, listed in step.transformers
    ]
    if isinstance(given, _Known):
        used = {name for *_, part in branches for name in getattr(part, "names", ())}
        rest = [at for at, name in enumerate(given.names) if name not in used]
        branches.append(("remainder", step.remainder, given.part(rest)))
    outputs = [(name, _follow(inner, part)) for name, inner, part in branches if inner != "drop"]

    names, kept = [], []
    for branch, output in outputs:
        if not isinstance(output, _Known):
            return given.mixed(f"the ColumnTransformer's {branch!r}")
        prefix = f"{branch}__" if step.verbose_feature_names_out else ""
        names += [f"{prefix}{name}" for name in output.names]
        kept += output.kept.tolist()
    return _Known(names, np.array(kept, bool))


def _branch_columns(listed: Listed, given: _Known | _Mixed) -> Listed:
    if not callable(listed):
        return given.pick(listed)
    if isinstance(given, _Known) and given.table is not None and not _is_by_name(given.names):
        return given.pick(listed(given.table))
    return listed
