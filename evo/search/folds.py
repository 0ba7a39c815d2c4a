"""Cut the rows into folds, once."""

from copy import copy
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from sklearn.model_selection import (
    GroupKFold,
    KFold,
    StratifiedGroupKFold,
    StratifiedKFold,
    check_cv,
)

from evo.errors import InputError
from evo.objective.data import Data, Indices
from evo.objective.quiet import quiet


def make_splitter(n_splits: int, y: Any, groups: Any, classifier: bool, seed: int | None) -> Any:
    """Give k folds that respect groups and, where some class is large enough, class shares.

    They are shuffled if there is a ``seed``.
    """
    stratify = classifier and np.unique(y, return_counts=True)[1].max() >= n_splits
    if groups is None:
        kind = StratifiedKFold if stratify else KFold
    else:
        kind = StratifiedGroupKFold if stratify else GroupKFold
    return kind(n_splits, shuffle=seed is not None, random_state=seed)


def make_splits(cv: Any, data: Data, seed: int) -> list[tuple[Indices, Indices]]:
    """Give the training and test rows of each fold."""
    classifier, n_rows = data.classes is not None, len(data.y)
    try:
        if cv is None or isinstance(cv, Integral):
            n_splits = 5 if cv is None else int(cv)
            if data.groups is not None and (n_groups := len(set(data.groups))) < n_splits:
                raise ValueError(f"there are only {n_groups} groups")
            splitter = make_splitter(n_splits, data.y, data.groups, classifier, None)
        else:
            splitter = check_cv(cv, data.y, classifier=classifier)
        if getattr(splitter, "random_state", 0) is None:  # it would use the global generator
            splitter = copy(splitter)
            splitter.random_state = seed
        elif isinstance(getattr(splitter, "random_state", None), np.random.RandomState):
            splitter = copy(splitter)
            splitter.random_state = copy(splitter.random_state)
        with quiet:
            pairs = list(splitter.split(data.X, data.y, data.groups))
        rows = np.arange(n_rows)
        splits = [(rows[train], rows[test]) for train, test in pairs]
    except (ValueError, TypeError, IndexError) as error:
        raise InputError(f"cv={cv!r:.80} cannot split these {n_rows} rows: {error}") from error
    if not splits:
        raise InputError("cv gave no splits. A generator can be used for only one fit.")
    if not all(len(train) and len(test) for train, test in splits):
        raise InputError(f"cv={cv!r:.80} gave a fold without training rows or without test rows.")
    if (group := divided_group(splits, data.groups)) is not None:
        raise InputError(
            f"cv={cv!r:.80} has the group '{group}' on both sides of a split. "
            "Use a splitter that respects groups, or a number of folds."
        )
    return splits


def divided_group(splits: list[tuple[Indices, Indices]], groups: Any) -> str | None:
    """Name a group that some split both trains and tests on, if there is one."""
    if groups is None:
        return None
    codes, names = pd.factorize(np.asarray(groups), use_na_sentinel=False)
    for train, test in splits:
        if (shared := np.isin(codes[test], codes[train])).any():
            return str(names[codes[test][shared.argmax()]])
    return None
