"""Every split and search of an assessment, checked before the first one runs."""

import copy
from dataclasses import dataclass, replace
from numbers import Integral, Real
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.model_selection import PredefinedSplit

from evo.assessment.parts import balanced_credits, part
from evo.assessment.splits import Holdout, ShuffledFolds, Split, restrict, shuffled_order
from evo.errors import InputError
from evo.objective.data import Data, take
from evo.search.folds import make_splits


@dataclass(frozen=True, eq=False)
class Trial:
    """One outer split, with an unfitted search for its training rows."""

    search: Any
    train: np.ndarray
    test: np.ndarray
    repeat: int = 0
    fold: int = 0
    shuffled_y: np.ndarray | None = None
    credits: np.ndarray | None = None  # of each test row; see `balanced_credits`


class Planner:
    """Makes the trials of a search on some data."""

    def __init__(self, search: Any, data: Data, cv: Any, seed: int) -> None:
        self.data, self.seed, self.n_rows = data, seed, len(data.y)
        stratify = data.classes is not None
        if not isinstance(cv, Real):
            self.cv = self._listed(cv) or cv
        elif isinstance(cv, Integral) and int(cv) >= 2:
            self.cv = ShuffledFolds(int(cv), stratify)
        elif 0 < float(cv) < 1:
            self.cv = Holdout(float(cv), stratify)
        else:
            raise InputError(f"cv is 2 or more folds, or a fraction between 0 and 1, not {cv}.")
        self.listed_inner = self._listed(search.cv)
        self.search = copy.copy(search).set_params(refit=True)
        if self.listed_inner:
            self.search.set_params(cv=None)  # a generator could not be cloned

    def repeat(self, repeat: int, shuffled_y: np.ndarray | None = None) -> list[Trial]:
        """The trials of one pass over the data."""
        data = self.data if shuffled_y is None else replace(self.data, y=shuffled_y)
        splits, trials = make_splits(self.cv, data, self.seed + repeat), []
        balanced = self.search.scoring == "balanced_accuracy"
        credits = balanced_credits(data, [test for _, test in splits]) if balanced else None
        for fold, (train, test) in enumerate(splits):
            search = self._clone(train, repeat)
            trials.append(Trial(search, train, test, repeat, fold, shuffled_y, take(credits, test)))
            if shuffled_y is None:
                self._check(trials[-1])
        return trials

    def permutation(self, number: int) -> list[Trial]:
        """The first repeat again, with shuffled labels."""
        rng = np.random.default_rng([self.seed, number])
        return self.repeat(0, self.data.y[shuffled_order(self.data.y, self.data.groups, rng)])

    def final(self) -> Trial:
        rows = np.arange(self.n_rows)
        return Trial(self._clone(rows, 0), rows, rows[:0])

    def _listed(self, cv: Any) -> list[Split] | None:
        """The splits of a `cv` that names rows, and so fits no other set of rows."""
        if isinstance(cv, PredefinedSplit):
            cv = cv.split()
        is_rule = cv is None or isinstance(cv, Real) or hasattr(cv, "split")
        return None if is_rule else make_splits(cv, self.data, self.seed)

    def _clone(self, rows: np.ndarray, repeat: int) -> Any:
        search = clone(self.search).set_params(random_state=self.seed + repeat)
        if self.listed_inner:
            search.set_params(cv=restrict(self.listed_inner, rows, self.n_rows))
        return search

    def _check(self, trial: Trial) -> None:
        name, groups = f"Outer split {trial.fold + 1}", self.data.groups
        if np.isin(trial.test, trial.train).any():
            raise InputError(f"{name} has rows that are in both its training and its test part.")
        if groups is not None and (shared := set(groups[trial.train]) & set(groups[trial.test])):
            raise InputError(
                f"{name} has the group '{min(map(str, shared))}' on both sides. "
                "Use a splitter that respects groups, or a number of folds."
            )
        train = part(self.data, trial.train)
        try:
            inner = make_splits(trial.search.cv, train, trial.search.random_state)
        except InputError as error:
            raise InputError(f"{name} leaves too little to search on: {error}") from error
        for y in (train.y[rows] for rows, _ in inner):
            if train.classes is not None and (y == y[0]).all():
                raise InputError(
                    f"{name} would train on the class '{y[0]}' alone. The other classes have too "
                    "few rows or groups, or an ordered split met rows that are sorted by class."
                )
