"""Cut the rows into folds, once."""

import warnings
from copy import copy
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.dummy import DummyClassifier
from sklearn.exceptions import FitFailedWarning
from sklearn.metrics import get_scorer, get_scorer_names
from sklearn.model_selection import (
    BaseCrossValidator,
    GroupKFold,
    KFold,
    StratifiedGroupKFold,
    StratifiedKFold,
    check_cv,
)

from evo.errors import InputError
from evo.method.samples import Split
from evo.objective.data import Data, Indices
from evo.objective.quiet import quiet
from evo.objective.scoring import needs_only_predictions


def make_splitter(
    n_splits: int, y: ArrayLike, groups: ArrayLike | None, classifier: bool, seed: int | None
) -> BaseCrossValidator:
    """Give k folds that respect groups and, where some class is large enough, class shares.

    They are shuffled if there is a ``seed``.
    """
    stratify = classifier and np.unique(y, return_counts=True)[1].max() >= n_splits
    if groups is None:
        kind = StratifiedKFold if stratify else KFold
    else:
        kind = StratifiedGroupKFold if stratify else GroupKFold
    return kind(n_splits, shuffle=seed is not None, random_state=seed)


def make_splits(cv: Any, data: Data, seed: int) -> list[Split]:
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


def scorable(splits: list[Split], data: Data, scoring: object) -> list[Split]:
    """Leave out the folds on which no model has a score, as an AUC needs both classes."""
    is_name = isinstance(scoring, str) and scoring in get_scorer_names()
    scorer = get_scorer(scoring) if is_name else scoring
    if data.classes is None or data.targets is None or not needs_only_predictions(scorer):
        return splits
    y, n_classes = np.asarray(data.y), len(data.classes)

    def has_score(train: Indices, test: Indices) -> bool:
        if len(pd.unique(y[train])) == len(pd.unique(y[test])) == n_classes:
            return True
        return _scores_a_guess(scorer, y[train], y[test])

    kept = [split for split in splits if has_score(*split)]
    if len(kept) == len(splits) or not _scores_a_guess(scorer, y, y):  # no fault of the folds
        return splits
    name = f"'{scoring}'" if is_name else "the scoring"
    if not kept:
        counts = pd.Series(y).value_counts()
        raise InputError(
            f"Every fold lacks a class, which {name} cannot do without. The rarest, "
            f"'{counts.index[-1]}', has {counts.iloc[-1]} of the {len(y)} rows. "
            "Use fewer folds, or a scoring such as balanced_accuracy."
        )
    warnings.warn(
        f"{len(splits) - len(kept)} of {len(splits)} folds lack a class, which {name} cannot do "
        "without. Candidates are compared on the others.",
        FitFailedWarning,
        stacklevel=4,
    )
    return kept


def _scores_a_guess(scorer: Any, trained: np.ndarray, tested: np.ndarray) -> bool:
    guess = DummyClassifier().fit(np.zeros((len(trained), 1)), trained)
    try:
        with quiet:
            return bool(np.isfinite(scorer(guess, np.zeros((len(tested), 1)), tested)))
    except ValueError, TypeError, AttributeError:
        return False


def divided_group(splits: list[Split], groups: ArrayLike | None) -> str | None:
    """Name a group that some split both trains and tests on, if there is one."""
    if groups is None:
        return None
    codes, names = pd.factorize(np.asarray(groups), use_na_sentinel=False)
    for train, test in splits:
        if (shared := np.isin(codes[test], codes[train])).any():
            return str(names[codes[test][shared.argmax()]])
    return None
