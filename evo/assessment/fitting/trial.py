"""One outer split, as a method meets it: rows to learn from, and a test of what it learnt."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, NamedTuple, Self

import numpy as np
from sklearn.base import BaseEstimator

from evo.assessment.association import Mask, explained_shares, make_ranker
from evo.assessment.fitting.held_out import Folds, HeldOut
from evo.assessment.fitting.partition import Partition
from evo.assessment.fitting.refitting import Params, Refitter
from evo.assessment.fitting.threshold import Thresholded, threshold
from evo.assessment.parts import class_codes, labels_only, part, sample_rows
from evo.assessment.scores.jackknife import block_scores, deal_blocks
from evo.assessment.scores.measure import Measure
from evo.assessment.scores.responses import Responses, Tested
from evo.assessment.splits import Split, restrict
from evo.method.constants import DEFAULT
from evo.objective.data import Data, Table
from evo.objective.estimators import configured
from evo.search.base import GeneticSearchBase
from evo.search.folds import make_splits
from evo.search.inputs import as_list

FEW_ROWS = 2000  # of a long table, for what is fitted many times
FEWEST_OF_A_CLASS = DEFAULT.fewest_of_a_class  # in a sample, as in the search's


class Refitters(NamedTuple):
    """One estimator on the outer split and, if it needs a threshold, on the inner ones."""

    outer: Refitter
    inner: HeldOut | None


@dataclass(frozen=True, eq=False)
class Trial(Partition):
    """A method reads `train`, and hands its model to `test`, or its estimator to `fit`.

    Attributes
    ----------
    in_blocks : bool
        Whether to score each block of the test rows too; see `Design.in_blocks`.
    cv : int, splitter or list of (train, test)
        How the training rows are split again.
    beacon : callable, optional
        A callback for any search that runs, which reports its progress.
    """

    measure: Measure
    in_blocks: bool = False
    cv: Any = 5
    beacon: Callable[[Any], None] | None = None

    @cached_property
    def inner(self) -> list[Split]:
        """The search's folds, as positions in `train`."""
        return make_splits(self.cv, self.train, self.split.seed)

    @cached_property
    def folds(self) -> Folds:
        return Folds(self, self.inner)

    @cached_property
    def f_test(self) -> np.ndarray:
        """A merit for each column, in the order of its F-test on the training rows."""
        return explained_shares(make_ranker(self.on_sample().train, self.split.seed))

    @property
    def winner(self) -> BaseEstimator:
        """The fitted search's model with the settings that it chose, unfitted."""
        return configured(self.search.estimator, self.search.best_params_, self.search.seed_)

    @property
    def is_long(self) -> bool:
        return len(self.split.train) > FEW_ROWS

    def on_sample(self, most: int = FEW_ROWS) -> Self:
        """This trial with no more training rows than `most`. The test rows stay."""
        n_rows = len(self.split.train)
        if n_rows <= most:
            return self
        labels = part(labels_only(self.data), self.split.train)
        kept = sample_rows(labels, np.arange(n_rows), most, self.split.seed, FEWEST_OF_A_CLASS)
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

    def fit(
        self,
        estimator: BaseEstimator,
        support: Mask | None = None,
        ranked: bool = False,
        fast: bool | None = None,
    ) -> Tested:
        """Fit a seeded clone on the training rows, or some of their columns, and test it.

        `ranked` says that the training rows' labels chose those columns. By default, a compiled
        evaluator replaces scikit-learn only on a long table.
        """
        fast = self.is_long if fast is None else fast
        return self._refit(self._refitters(estimator, {}, fast), support, {}, ranked)

    def variant(self, support: Mask, params: Params, ranked: bool = True) -> Tested:
        """The same for the search's model with these settings, on a sample if it is long."""
        return self._refit(self._variants, support, params, ranked)

    def refitter(
        self, estimator: BaseEstimator, space: Params | None = None, fast: bool = True
    ) -> Callable[[Data, list[Split]], Refitter]:
        fast = fast and getattr(self.search, "fast", True)
        return partial(Refitter, estimator, space, self.measure, self.split.seed, fast)

    @cached_property
    def _variants(self) -> Refitters:
        return self.on_sample()._refitters(self.search.estimator, self.search.param_space, True)

    def _refitters(self, estimator: BaseEstimator, space: Params, fast: bool) -> Refitters:
        refitter = self.refitter(estimator, space, fast)
        inner = HeldOut(self.folds, refitter) if self.measure.sensitivity else None
        return Refitters(refitter(self.data, [(self.split.train, self.split.test)]), inner)

    def _refit(
        self, refitters: Refitters, support: Mask | None, params: Params, ranked: bool
    ) -> Tested:
        model, X = refitters.outer.fit(0, support, params)
        chosen = model.get_support() if hasattr(model, "get_support") else support
        if refitters.inner:
            evidence = refitters.inner.evidence(support, params, ranked)
            cut = threshold(evidence, refitters.inner.rows, self.measure)
            model = Thresholded(model, cut, self.measure.positive)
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
