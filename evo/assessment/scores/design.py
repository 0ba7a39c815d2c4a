"""How the tests on the outer splits add up to one score and its spread."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from evo.assessment.outer import OuterSplit
from evo.assessment.parts import class_codes, labels_only, part, unit_codes
from evo.assessment.scores.jackknife import N_BLOCKS, block_scores, deal_blocks
from evo.assessment.scores.measure import Measure
from evo.assessment.scores.responses import Tested, pool
from evo.assessment.scores.statistics import corrected_margin
from evo.objective.data import Data, Indices

FEWEST_UNITS = 5  # groups or rows of a fold; R² and its like are far off on fewer
# Means over rows, to which a fold of any size adds its part.
ROW_MEANS = ("accuracy", "neg_mean_squared_error", "neg_mean_absolute_error")


@dataclass(frozen=True, eq=False)
class Scores:
    """A method's score over all the splits.

    Attributes
    ----------
    value : float
    by_split : ndarray of shape (n_splits,)
        Their mean is `value`. Of a pooled score, these are the splits' contributions.
    replicates : ndarray
        Scores on different test rows, whose spread `Design.margin` turns into an interval.
    """

    value: float
    by_split: np.ndarray
    replicates: np.ndarray

    def __sub__(self, other: Scores) -> Scores:
        """The paired difference."""
        by_split, replicates = self.by_split - other.by_split, self.replicates - other.replicates
        return Scores(self.value - other.value, by_split, replicates)


class Design:
    """The outer splits of some data, and a measure.

    Attributes
    ----------
    tested : Data
        The test rows of each split in turn. Its X is their positions in the data.
    in_blocks : bool
        Whether there is only one test part, so that its blocks have to show the spread.
    moves_forward : bool
        Whether there are several test parts, each after its training rows, as in time order.
    pooled : bool
        Whether a fold is too small for a score of its own, so that all are scored together.
    """

    def __init__(self, data: Data, splits: Sequence[OuterSplit], measure: Measure) -> None:
        self.splits, self.measure = splits, measure
        self.tested = part(labels_only(data), np.concatenate([split.test for split in splits]))
        self.n_folds = sum(split.repeat == 0 for split in splits)
        # Repeats that change only the search's seed bring no new test rows.
        self._same_splits = all(np.array_equal(s.test, splits[s.fold].test) for s in splits)
        self.in_blocks = self._same_splits and self.n_folds == 1
        self._split_of = np.repeat(np.arange(len(splits)), [len(split.test) for split in splits])
        self.moves_forward = self.n_folds > 1 and all(s.train.max() < s.test.min() for s in splits)
        can_pool = measure.needs_only_responses and measure.name not in ROW_MEANS
        self.pooled = can_pool and self.n_folds > 1 and self.has_small_fold

    def scores(self, tests: Sequence[Tested]) -> Scores:
        """Add up one test for each split."""
        if not self.pooled:
            return self.combine(np.array([test.scores for test in tests]))
        responses = pool([test.responses for test in tests if test.responses is not None])
        rows = replace(self.tested, X=np.arange(len(self.tested.y)))

        def score(positions: Indices) -> float:
            try:
                return self.measure(responses, part(rows, positions))
            except ValueError:  # these rows cannot define it
                return np.nan

        return self.pool(score)

    def mean_scores(self, models: Sequence[Sequence[Tested]]) -> Scores:
        """Add up several tests for each split, as the mean over the models."""
        each = [self.scores(tests) for tests in zip(*models, strict=True)]
        by_split = np.mean([scores.by_split for scores in each], axis=0)
        replicates = np.mean([scores.replicates for scores in each], axis=0)
        return Scores(float(np.mean([scores.value for scores in each])), by_split, replicates)

    def combine(self, table: np.ndarray) -> Scores:
        """Add up a table with a row like `Tested.scores` for each split."""
        by_split = table[:, 0]
        if self.in_blocks:
            replicates = table[:, 1:].mean(axis=0)
        elif self._same_splits:
            replicates = by_split.reshape(-1, self.n_folds).mean(axis=0)
        else:
            replicates = by_split
        return Scores(_mean(by_split), by_split, replicates)

    def average(self, score: Callable[[Indices], float]) -> Scores:
        """Score each split by itself, by a function of its rows' positions in `tested`."""
        each = (np.flatnonzero(self._split_of == number) for number in range(len(self.splits)))
        return self.combine(np.array([[score(rows)] for rows in each]))

    def pool(self, score: Callable[[Indices], float]) -> Scores:
        """Score all the test rows together, by a function of their positions in `tested`."""
        value = score(np.arange(len(self._blocks)))
        replicates = block_scores(score, value, self._blocks, class_codes(self.tested))
        first_rows = np.unique(self._split_of, return_index=True)[1]
        by_split = replicates[self._blocks[first_rows]]
        return Scores(value, by_split - _mean(by_split) + value, replicates)

    def margin(self, scores: Scores) -> float:
        """Half the 95% interval that the replicates' spread implies."""
        replicates = scores.replicates[np.isfinite(scores.replicates)]
        if self.in_blocks:  # one model is tested, so no training parts overlap
            return corrected_margin(replicates, 0)
        n_passes = len(self.splits) / self.n_folds if self._same_splits else 1
        n_test = len(self.tested.y) / n_passes / len(scores.replicates)
        n_train = np.mean([len(split.train) for split in self.splits])
        return corrected_margin(replicates, n_test / n_train)

    @cached_property
    def _blocks(self) -> Indices:
        """The block of each tested row: a split, or several if there are many."""
        if self.in_blocks:
            first = part(self.tested, np.flatnonzero(self._split_of == 0))
            return np.tile(deal_blocks(first), len(self.splits))
        n_blocks = min(self.n_folds, N_BLOCKS)
        offsets = [0 if self._same_splits else split.repeat * n_blocks for split in self.splits]
        blocks = np.add(offsets, [split.fold % n_blocks for split in self.splits])
        return np.unique(blocks, return_inverse=True)[1][self._split_of]

    @cached_property
    def has_small_fold(self) -> bool:
        """Whether a fold lacks a class, or has few rows or groups of a quantity."""
        classify = self.tested.classes is not None
        codes = class_codes(self.tested) if classify else unit_codes(self.tested)
        folds = np.split(codes, np.flatnonzero(np.diff(self._split_of)) + 1)
        needed = len(np.unique(codes)) if classify else FEWEST_UNITS
        return any(len(np.unique(fold)) < needed for fold in folds)


def _mean(values: np.ndarray) -> float:
    defined = values[np.isfinite(values)]
    return float(defined.mean()) if len(defined) else np.nan
