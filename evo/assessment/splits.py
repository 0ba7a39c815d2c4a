"""Splits that keep groups apart or time in order, and labels shuffled for a permutation test."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.model_selection import TimeSeriesSplit

from evo.errors import InputError
from evo.search.folds import make_splitter

type Split = tuple[np.ndarray, np.ndarray]
SMALLEST_PART = 5  # rows, to train or to test on in time order


def group_codes(groups: Any, n_rows: int) -> np.ndarray:
    """Number the groups by first appearance. Without groups, each row is its own."""
    if groups is None:
        return np.arange(n_rows)
    return pd.factorize(np.asarray(groups), use_na_sentinel=False)[0]


@dataclass
class ShuffledFolds:
    """Folds that suit whichever rows they get: grouped, stratified, and fewer if they must be."""

    n_splits: int = 5
    stratify: bool = False
    random_state: int | None = None

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        if y is None:
            return self.n_splits
        return max(2, min(self.n_splits, len(y) // 2, group_codes(groups, len(y)).max() + 1))

    def split(self, X: Any, y: Any, groups: Any = None) -> Iterator[Split]:
        n_splits = self.get_n_splits(X, y, groups)
        for stratify in (self.stratify, False):  # stratifying a few groups can leave a fold empty
            splitter = make_splitter(n_splits, y, groups, stratify, self.random_state or 0)
            splits = list(splitter.split(X, y, groups))
            if all(len(test) for _, test in splits):
                break
        yield from splits


@dataclass
class Holdout:
    """One random split that tests on a fraction of the groups, or else of the rows."""

    fraction: float
    stratify: bool = False
    random_state: int | None = None

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        return 1

    def split(self, X: Any, y: Any, groups: Any = None) -> Iterator[Split]:
        codes = group_codes(groups, len(y))
        order = np.random.default_rng(self.random_state).permutation(codes.max() + 1)
        if self.stratify:
            labels = group_codes(y, len(y))[np.unique(codes, return_index=True)[1]]
            order = order[np.argsort(labels[order], kind="stable")]
        # Even steps through the classes take a share of each, however small it is.
        n_held = int(np.clip(round(self.fraction * len(order)), 1, max(len(order) - 1, 1)))
        held = np.isin(codes, order[((np.arange(n_held) + 0.5) * len(order) / n_held).astype(int)])
        yield np.flatnonzero(~held), np.flatnonzero(held)


@dataclass(frozen=True)
class OrderedSplit:
    """Splits that train on earlier rows and test on later ones.

    Parameters
    ----------
    n_splits : int
    fraction : float, optional
        Make one split, which tests on this last part of the rows.

    Notes
    -----
    Earlier rows of a group that is in the test part are left out of that split. Where that would
    leave little, as each group spans the whole time, a split tests on a third of the groups only.
    A split that has nothing to train on is left out.
    """

    n_splits: int = 5
    fraction: float | None = None

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        if y is not None:
            return len(list(self.split(X, y, groups)))
        return 1 if self.fraction else self.n_splits

    def split(self, X: Any, y: Any, groups: Any = None) -> Iterator[Split]:
        if len(y) <= self._n_cuts(len(y)):
            raise InputError(f"{len(y)} rows are too few for {self.n_splits} ordered splits.")
        if not (splits := self._splits(np.asarray(y), group_codes(groups, len(y)))):
            raise InputError(
                "The splits in time order have no training rows to learn from. The earlier rows "
                "are too few, belong to groups that are tested later, or are sorted by class."
            )
        yield from splits

    def _n_cuts(self, n_rows: int) -> int:
        return 1 if self.fraction else self.n_splits

    def _splits(self, y: np.ndarray, codes: np.ndarray) -> list[Split]:
        rows = np.arange(len(y))
        if self.fraction:
            cut = len(rows) - max(1, round(self.fraction * len(rows)))
            cuts = [(rows[:cut], rows[cut:])]
        else:
            cuts = list(TimeSeriesSplit(self._n_cuts(len(rows))).split(rows))
        splits = []
        for number, (earlier, test) in enumerate(cuts):
            if np.isin(codes[earlier], codes[test]).sum() > 0.75 * len(earlier):
                tested = np.unique(codes[test])
                test = test[np.isin(codes[test], tested[number % min(3, len(tested)) :: 3])]
            splits.append((earlier[~np.isin(codes[earlier], codes[test])], test))
        return [(train, test) for train, test in splits if len(train)]


@dataclass(frozen=True)
class OrderedFolds(OrderedSplit):
    """Ordered splits that suit whichever rows they get: only those that can be learnt from."""

    has_classes: bool = False
    inner: OrderedFolds | None = None  # which must find a split in each training part

    def _n_cuts(self, n_rows: int) -> int:
        return min(super()._n_cuts(n_rows), max(2, n_rows // SMALLEST_PART - 1))

    def _splits(self, y: np.ndarray, codes: np.ndarray) -> list[Split]:
        splits = super()._splits(y, codes)
        return [(train, test) for train, test in splits if self._can_learn(y[train], codes[train])]

    def _can_learn(self, y: np.ndarray, codes: np.ndarray) -> bool:
        if len(y) < SMALLEST_PART or (self.has_classes and (y == y[0]).all()):
            return False
        return self.inner is None or bool(self.inner._splits(y, codes))


def restrict(splits: list[Split], rows: np.ndarray, n_rows: int) -> list[Split]:
    """What is left of splits of all the rows within `rows`, numbered by position there."""
    position = np.full(n_rows, -1)
    position[rows] = np.arange(len(rows))
    moved = [(position[train], position[test]) for train, test in splits]
    kept = [(train[train >= 0], test[test >= 0]) for train, test in moved]
    kept = [(train, test) for train, test in kept if len(train) and len(test)]
    if not kept:
        raise InputError(
            "The search's cv lists rows, and none of its splits is left inside an outer "
            "training part. Give the search a splitter, or a number of folds."
        )
    return kept


def shuffled_order(y: np.ndarray, groups: Any, rng: np.random.Generator) -> np.ndarray:
    """Rows whose labels, ``y[rows]``, keep their pattern over groups and lose any link to X.

    Groups that have one label swap labels. The other groups are shuffled within themselves.
    """
    codes = group_codes(groups, len(y))
    first = np.unique(codes, return_index=True)[1]
    differs = (y != y[first[codes]]).reshape(len(y), -1).any(axis=1)
    mixed = np.bincount(codes, differs) > 0
    donor = first.copy()
    donor[~mixed] = rng.permutation(first[~mixed])
    within = np.empty(len(y), int)
    within[np.argsort(codes, kind="stable")] = np.lexsort((rng.random(len(y)), codes))
    return np.where(mixed[codes], within, donor[codes])
