"""Read ``start=``, the user's own members of the first population."""

from collections.abc import Mapping
from numbers import Real

import numpy as np
from sklearn.base import BaseEstimator

from evo.engine.breeding import Start
from evo.errors import InputError
from evo.objective.data import Table
from evo.objective.estimators import last_step
from evo.search.constraints import column_positions
from evo.search.inputs import as_list
from evo.space import MaskSpace, ParamSpace, Space
from evo.space.masks import Bits


def make_starts(given: object, space: Space, X: Table, estimator: BaseEstimator) -> list[Start]:
    """Take masks, lists of columns, dicts of settings and (columns, settings) pairs; or one."""
    entries = as_list(given)
    is_one_subset = entries and all(map(np.isscalar, entries))
    if is_one_subset or isinstance(given, Mapping) or _is_pair(given):
        entries = [given]
    starts = []
    for entry in entries:
        columns, settings = entry, {}
        if isinstance(entry, Mapping):
            columns, settings = None, dict(entry)
        elif _is_pair(entry):
            columns, settings = entry
        bits = None if columns is None else _bits(columns, space.masks, X)
        starts.append(Start(bits, _alleles(settings, space.params, last_step(estimator)[0])))
    return starts


def _is_pair(entry: object) -> bool:
    if not (isinstance(entry, tuple) and len(entry) == 2):
        return False
    return isinstance(entry[1], Mapping) and not isinstance(entry[0], Mapping)


def _bits(given: object, masks: MaskSpace | None, X: Table) -> Bits:
    if masks is None:
        raise InputError(f"start must hold dicts of settings, got {given!r:.80}.")
    items = as_list(given)
    is_boolean = bool(items) and all(isinstance(item, bool | np.bool_) for item in items)
    if is_boolean and len(items) != masks.n_features:
        raise InputError(
            f"start: a mask has {len(items)} entries, but X has {masks.n_features} features."
        )
    is_mask = len(items) == masks.n_features and all(item in (0, 1) for item in items)
    bits = masks.kept.copy()
    bits[
        masks.bit_of[np.flatnonzero(items) if is_mask else column_positions("start", items, X)]
    ] = True
    if not masks.min_features <= masks.size(bits) <= masks.max_features:
        raise InputError(
            f"start: a subset has {masks.size(bits)} features, with kept and grouped ones, but "
            f"the search allows {masks.min_features} to {masks.max_features}."
        )
    return bits


def _alleles(settings: Mapping[str, object], params: ParamSpace, prefix: str) -> dict[int, float]:
    alleles: dict[int, float] = {}
    for given, value in settings.items():
        name = given if given in params.dimensions else prefix + given
        if name not in params.dimensions:
            raise InputError(f"start: {given!r} is not searched; {list(params.dimensions)} are.")
        dimension = params.dimensions[name]
        encoded = dimension.encode(value)
        if encoded is None and isinstance(value, Real):  # 1 for the choice 1.0
            encoded = dimension.encode(float(value))
        if encoded is None or not _same(dimension.decode(encoded), value):
            raise InputError(f"start: {given}={value!r} is not in {dimension}.")
        alleles.update(enumerate(encoded, params.places[name].start))
    return alleles


def _same(first: object, second: object) -> bool:
    return first is second or np.array_equal(np.array(first, object), np.array(second, object))
