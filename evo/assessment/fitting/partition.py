"""Rows to learn from and rows to test on, with what the former tell before any model is fitted."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.pipeline import Pipeline

from evo.assessment.association import Mask, explained_shares, make_ranker
from evo.assessment.outer import OuterSplit
from evo.assessment.parts import part, stack
from evo.method.constants import DEFAULT
from evo.objective.data import Data, Table, take
from evo.objective.estimators import configured
from evo.space import MaskSpace

type Steps = list[tuple[str, BaseEstimator]]
QUICK = replace(DEFAULT, most_trees=DEFAULT.fewest_trees)


@dataclass(frozen=True, eq=False)
class Partition:
    """One split of some data.

    Attributes
    ----------
    search : search, optional
        The one under assessment, set up for these training rows.
    steps : list of (name, transformer)
        A pipeline's steps, fitted on the training rows. `data` is their output.
    given_X : table or None
        The same rows before those steps.
    """

    data: Data
    split: OuterSplit
    search: Any = field(default=None, kw_only=True)
    steps: Steps = field(default_factory=list, kw_only=True)
    given_X: Table = field(default=None, kw_only=True)

    @cached_property
    def train(self) -> Data:
        return part(self.data, self.split.train)

    @cached_property
    def masks(self) -> MaskSpace:
        """The subsets that the selector's constraints allow."""
        return self.search.mask_space(self.data.X)

    @cached_property
    def rankings(self) -> list[np.ndarray]:
        """Each column's merit on the training rows, by each of a few quick rankings."""
        ranker = make_ranker(part(self.data, self.split.train), self.split.seed, QUICK)
        return [*ranker.rankings(), explained_shares(ranker)]

    def test_X(self, support: Mask | None = None) -> Table:
        """The test rows' features, from which nothing may be learnt."""
        return take(self.data.X, self.split.test, None if support is None else support.nonzero()[0])

    def after(self, steps: Steps) -> Self:
        """The same split of the output of these steps."""
        if not steps:
            return self
        fitted, X = fit_steps(steps, self.train, self.split.seed)
        if len(self.split.test):
            X = stack([X, _transform(fitted, self.test_X())])
        given = part(self.data, np.concatenate([self.split.train, self.split.test]))
        train, test = np.split(np.arange(len(given.y)), [len(self.split.train)])
        split = replace(self.split, train=train, test=test)
        return replace(self, data=replace(given, X=X), split=split, steps=fitted, given_X=given.X)


def fit_steps(steps: Steps, train: Data, seed: int) -> tuple[Steps, Table]:
    """Seeded clones of the steps, fitted; and their output for the training rows."""
    pipeline = configured(Pipeline([*steps, ("end_", "passthrough")]), {}, seed)
    X = pipeline.fit_transform(train.X, train.y)
    return pipeline.steps[:-1], X


def _transform(steps: Steps, X: Table) -> Table:
    for _, step in steps:
        X = X if step in (None, "passthrough") else step.transform(X)
    return X
