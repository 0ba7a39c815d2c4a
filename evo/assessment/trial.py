"""One outer split, as a method meets it: rows to learn from, and a test of what it learnt."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator

from evo.assessment.association import explained_shares
from evo.assessment.jackknife import block_scores, deal_blocks
from evo.assessment.measure import Measure
from evo.assessment.outer import OuterSplit
from evo.assessment.parts import class_codes, labels_only, part, sample_rows
from evo.assessment.refitting import Mask, Params, Refitter
from evo.assessment.responses import Responses
from evo.assessment.splits import Split, restrict
from evo.assessment.threshold import Thresholded, threshold
from evo.objective.data import Data, Table, take
from evo.search.base import GeneticSearchBase
from evo.search.folds import make_splits
from evo.search.inputs import as_list
from evo.space import MaskSpace

FEW_ROWS = 2000  # of a long table, for what is fitted many times


@dataclass(frozen=True, eq=False)
class Tested:
    """One model on the test rows of one split.

    Attributes
    ----------
    scores : ndarray
        Its score, which is NaN where these rows cannot define one. Where they are the only
        test rows, the score of each block of them follows.
    responses : Responses or None
        None if the scorer needs the model itself.
    n_features : int or None
    """

    scores: np.ndarray
    responses: Responses | None
    n_features: int | None = None


@dataclass(frozen=True, eq=False)
class Trial:
    """A method reads `train`, and hands its model to `test`, or its estimator to `fit`.

    Attributes
    ----------
    in_blocks : bool
        Whether to score each block of the test rows too; see `Design.in_blocks`.
    search : search, optional
        The one under assessment, set up for these training rows.
    cv : int, splitter or list of (train, test)
        How the training rows are split again.
    beacon : callable, optional
        A callback for any search that runs, which reports its progress.
    """

    data: Data
    split: OuterSplit
    measure: Measure
    in_blocks: bool = False
    search: Any = None
    cv: Any = 5
    beacon: Callable[[Any], None] | None = None

    @cached_property
    def train(self) -> Data:
        return part(self.data, self.split.train)

    @cached_property
    def inner(self) -> list[Split]:
        """The search's folds, as positions in `train`."""
        return make_splits(self.cv, self.train, self.split.seed)

    @cached_property
    def masks(self) -> MaskSpace:
        """The subsets that the selector's constraints allow."""
        return self.search.mask_space(self.data.X)

    @cached_property
    def f_test(self) -> np.ndarray:
        """A merit for each column, in the order of its F-test on the training rows."""
        return explained_shares(self.on_sample().train, self.split.seed)

    @property
    def is_long(self) -> bool:
        return len(self.split.train) > FEW_ROWS

    def on_sample(self, most: int = FEW_ROWS) -> Self:
        """This trial with no more training rows than `most`. The test rows stay."""
        n_rows = len(self.split.train)
        if n_rows <= most:
            return self
        labels = part(labels_only(self.data), self.split.train)
        kept = sample_rows(labels, np.arange(n_rows), most, self.split.seed)
        split = replace(self.split, train=self.split.train[kept])
        cv = restrict(self.cv, kept, n_rows) if isinstance(self.cv, list) else self.cv
        return replace(self, split=split, cv=cv)

    def run_search(self, search: GeneticSearchBase) -> Any:
        """Fit a search on the training rows, without a progress bar of its own."""
        own = {"callbacks": search.callbacks, "verbose": search.verbose}
        search.set_params(callbacks=[*as_list(search.callbacks), *as_list(self.beacon)], verbose=0)
        train = self.train
        search.fit(train.X, train.y, groups=train.groups, sample_weight=train.weights)
        return search.set_params(**own)

    def variant(self, support: Mask, params: Params) -> Tested:
        """Test the search's model with other columns or settings, on a sample if it is long."""
        return self.refit(self._variants, support, params)

    @cached_property
    def _variants(self) -> Refitter:
        return self.on_sample().refitter(self.search.estimator, self.search.param_space)

    def fit(self, estimator: BaseEstimator, support: Mask | None = None) -> Tested:
        """Fit a seeded clone on the training rows, or some of their columns, and test it."""
        return self.refit(self.refitter(estimator, fast=self.is_long), support)

    def refitter(self, estimator: BaseEstimator, space: Any = None, fast: bool = True) -> Refitter:
        """For `refit`. Its first split is the outer one, and any others are the inner ones."""
        rows = self.split.train
        inner = self.inner if self.measure.sensitivity else []
        splits = [(rows, self.split.test), *((rows[a], rows[b]) for a, b in inner)]
        fast = fast and getattr(self.search, "fast", True)
        return Refitter(estimator, space, self.data, splits, self.measure, self.split.seed, fast)

    def refit(
        self, refitter: Refitter, support: Mask | None = None, params: Params | None = None
    ) -> Tested:
        """Like `fit`, for an estimator that is fitted again and again."""
        model, X = refitter.fit(0, support, params)
        chosen = model.get_support() if hasattr(model, "get_support") else support
        if self.measure.sensitivity:
            held_out = refitter.out_of_fold(support, params, first=1)
            model = Thresholded(model, threshold(*held_out, self.measure), self.measure.positive)
        return self.test(model, X, chosen)

    def test(self, model: Any, X: Table, support: Mask | None = None) -> Tested:
        """Score a fitted model, whose input for the test rows is X."""
        rows, responses = part(labels_only(self.data), self.split.test), None
        if self.measure.needs_only_responses:
            model = responses = Responses(model, X, self.data.classes)
            X = np.arange(len(rows.y))
        rows = replace(rows, X=X)

        def score(positions: np.ndarray | None = None) -> float:
            try:
                return self.measure(model, rows if positions is None else part(rows, positions))
            except ValueError:
                if responses is None or not responses.said:
                    raise
                return np.nan

        scores = [score()]
        if self.in_blocks:
            scores += list(block_scores(score, scores[0], deal_blocks(rows), class_codes(rows)))
        n_features = None if support is None else int(support.sum())
        return Tested(np.array(scores), responses and responses.keep(), n_features)

    def test_X(self, support: Mask | None = None) -> Any:
        """The test rows' features, for `test` and nothing else."""
        return take(self.data.X, self.split.test, None if support is None else support.nonzero()[0])
