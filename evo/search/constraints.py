"""Read the selector's constraints, which give columns by name or by index."""

from collections.abc import Mapping
from numbers import Integral

import numpy as np

from evo.errors import InputError
from evo.objective.data import Table
from evo.search.inputs import as_list, is_several
from evo.space import MaskSpace


def column_positions(parameter: str, given: object, X: Table) -> list[int]:
    """Find columns that are given by name or by index."""
    n_features, found = X.shape[1], []
    names = getattr(X, "columns", [])
    for column in as_list(given):
        if isinstance(column, Integral) and not isinstance(column, bool):
            if not -n_features <= int(column) < n_features:
                raise InputError(f"{parameter}: X has {n_features} features, so no {column}.")
            found.append(int(column) % n_features)
        elif isinstance(column, str) and column in names:
            found.append(names.index(column) if isinstance(names, list) else names.get_loc(column))
        else:
            raise InputError(f"{parameter}: {column!r} is not a column name or index of X.")
    return found


def make_masks(
    X: Table, min_features: int, max_features: int | None, keep: object, feature_groups: object
) -> MaskSpace:
    """Give the space of the masks that obey the constraints."""
    n_features = X.shape[1]
    labels: list[object] = list(range(n_features))
    groups = as_list(
        feature_groups.values() if isinstance(feature_groups, Mapping) else feature_groups
    )
    if isinstance(feature_groups, Mapping) or any(map(is_several, groups)):
        for number, group in enumerate(groups):
            for at in column_positions("feature_groups", group, X):
                if labels[at] not in (at, n_features + number):
                    raise InputError(f"feature_groups: column {at} is in two groups.")
                labels[at] = n_features + number
    elif feature_groups is not None:
        labels = groups
    if len(labels) != n_features:
        raise InputError(
            f"feature_groups has {len(labels)} labels, but X has {n_features} features."
        )
    bits: dict[object, int] = {}  # in the columns' order, so that neighbours cross over together
    bit_of = np.array([bits.setdefault(label, len(bits)) for label in labels], np.intp)
    return MaskSpace(bit_of, min_features, max_features, column_positions("keep", keep, X))
