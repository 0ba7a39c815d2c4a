"""The outer splits of some data, checked before anything is fitted."""

from dataclasses import dataclass, replace
from numbers import Integral, Real
from typing import Any

import numpy as np
from sklearn.model_selection import KFold, PredefinedSplit, StratifiedKFold

from evo.assessment.splits import Holdout, ShuffledFolds, Split, shuffled_order
from evo.data import keep_copies_together
from evo.errors import InputError
from evo.objective.data import Data, Indices
from evo.search.folds import make_splits


@dataclass(frozen=True, eq=False)
class OuterSplit:
    """The rows that a method learns from, those that test it, and the seed that it gets."""

    train: Indices
    test: Indices
    seed: int
    repeat: int = 0
    fold: int = 0
    shuffled_y: np.ndarray | None = None  # all the rows' labels, in a permutation test


def outer_splits(
    cv: Any, data: Data, seed: int, n_repeats: int = 1, ties: np.ndarray | None = None
) -> list[OuterSplit]:
    """The splits of each repeat in turn. `cv` is as in `assess`, and `ties` from `find_ties`."""
    splitter = outer_splitter(cv, data)
    splits = [
        OuterSplit(train, test, seed + repeat, repeat, fold)
        for repeat in range(n_repeats)
        for fold, (train, test) in enumerate(tied_splits(splitter, data, seed + repeat, ties))
    ]
    for split in splits:
        if np.isin(split.test, split.train).any():
            raise InputError(
                f"Outer split {split.fold + 1} has rows that are in both its training and its "
                "test part."
            )
    return splits


def shuffled_splits(
    cv: Any, data: Data, seed: int, number: int, ties: np.ndarray | None
) -> list[OuterSplit]:
    """The first repeat again, with the labels shuffled in the way that `number` picks."""
    groups = data.groups if ties is None else ties
    y = data.y[shuffled_order(data.y, groups, np.random.default_rng([seed, number]))]
    splits = tied_splits(outer_splitter(cv, data), replace(data, y=y), seed, ties)
    return [OuterSplit(*rows, seed, 0, fold, y) for fold, rows in enumerate(splits)]


def find_ties(data: Data) -> np.ndarray | None:
    """Groups that hold each row with its copies and its own group; None without copies."""
    return keep_copies_together(data.X, None if data.classes is None else data.y, data.groups)


def tied_splits(cv: Any, data: Data, seed: int, ties: np.ndarray | None) -> list[Split]:
    """Splits in which no test row has a copy among the training rows.

    Random folds are drawn with the copies together. Any other splitter keeps its test parts,
    and their copies leave its training parts.
    """
    if ties is None:
        return make_splits(cv, data, seed)
    if isinstance(cv, StratifiedKFold) or (isinstance(cv, KFold) and cv.shuffle):
        cv = ShuffledFolds(cv.n_splits, isinstance(cv, StratifiedKFold))
    if cv is None or isinstance(cv, Integral | ShuffledFolds | Holdout):
        return make_splits(cv, replace(data, groups=ties), seed)
    splits = [(a[~np.isin(ties[a], ties[b])], b) for a, b in make_splits(cv, data, seed)]
    if not all(len(train) for train, _ in splits):
        raise InputError(
            f"cv={cv!r:.80} gives a split whose training rows are all copies of its test rows. "
            "Give a number of folds, or independent_rows=True if they are different cases."
        )
    return splits


def outer_splitter(cv: Any, data: Data) -> Any:
    """A splitter or a list of splits, which unlike a generator can be used again."""
    stratify = data.classes is not None
    if cv is None:
        return ShuffledFolds(5, stratify)
    if not isinstance(cv, Real):
        return listed_splits(cv, data) or cv
    if isinstance(cv, Integral) and int(cv) >= 2:
        return ShuffledFolds(int(cv), stratify)
    if 0 < float(cv) < 1:
        return Holdout(float(cv), stratify)
    raise InputError(f"cv is 2 or more folds, or a fraction between 0 and 1, not {cv}.")


def listed_splits(cv: Any, data: Data) -> list[Split] | None:
    """The splits of a `cv` that names rows, and so fits no other set of rows."""
    if isinstance(cv, PredefinedSplit):
        cv = cv.split()
    is_rule = cv is None or isinstance(cv, Real) or hasattr(cv, "split")
    return None if is_rule else make_splits(cv, data, 0)
