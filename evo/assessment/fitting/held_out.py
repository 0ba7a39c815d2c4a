"""What a classifier says of training rows that it did not learn from.

Those rows still look too easy if they helped to choose its features, or to fit steps before it.
Searching again in each fold would cost five times as much. So the feature ranking that is most
like the subset stands in for the search: once as made on all the rows, and once in each fold.
"""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial
from itertools import repeat

import numpy as np
import pandas as pd
from scipy.special import softmax

from evo.assessment.association import Mask, top_features
from evo.assessment.fitting.partition import Partition
from evo.assessment.fitting.refitting import Params, Refitter
from evo.assessment.outer import OuterSplit
from evo.assessment.parts import class_codes, labels_only, part
from evo.assessment.scores.responses import Responses, pool
from evo.assessment.splits import Split
from evo.objective.data import Data, Indices, Table, take

type Fit = Callable[[Mask | None, Params], tuple[object, Table]]  # `Refitter.fit` on one fold
ENOUGH_ROWS = 500  # out of fold and not of the commonest class; further folds would add little
ROWS_FOR_A_FEATURE = 5  # with as many, choosing features hardly flatters the folds
LEAST_PROBABILITY = 1e-3  # so that a few certain rows do not decide a mean of logarithms


class Folds:
    """The inner `splits` of an outer one that are worth fitting, and their test `rows`."""

    def __init__(self, outer: Partition, splits: list[Split]) -> None:
        train, codes = outer.train, class_codes(outer.train)
        enough = _first_few(splits, codes)
        # A model that calibrates itself needs two classes of two training rows.
        usable = [(a, b) for a, b in enough if (np.bincount(codes[a]) >= 2).sum() >= 2]
        self.splits, self.steps = usable or enough, outer.steps
        self.rows = part(labels_only(train), np.concatenate([test for _, test in self.splits]))
        everything = np.arange(len(codes))
        split = OuterSplit(everything, everything[:0], outer.split.seed)
        self.whole = Partition(train, split, search=outer.search)
        self._given_X = take(outer.given_X, outer.split.train)

    @cached_property
    def afresh(self) -> list[Partition]:
        """Each fold with steps and rankings that know only its own training rows."""
        return [self._afresh(train, test) for train, test in self.splits]

    def _afresh(self, train: Indices, test: Indices) -> Partition:
        fold = replace(self.whole, split=replace(self.whole.split, train=train, test=test))
        if self.steps:
            # A step may need rows that this fold lacks, such as those of a rare category.
            with suppress(ValueError):
                fresh = replace(fold, data=replace(fold.data, X=self._given_X)).after(self.steps)
                fresh.search.mask_space(fresh.data.X)
                return fresh
        return fold


class HeldOut:
    """One estimator on some folds. `refitter` sets it up for any data and splits."""

    def __init__(self, folds: Folds, refitter: Callable[[Data, list[Split]], Refitter]) -> None:
        self.rows, self._folds, self._make_refitter = folds.rows, folds, refitter
        refit = refitter(folds.whole.data, folds.splits).fit
        self._fits: list[Fit] = [partial(refit, number) for number in range(len(folds.splits))]

    def evidence(self, support: Mask | None, params: Params, ranked: bool) -> np.ndarray:
        """`Responses.evidence` for `rows`, as new rows would give it.

        `ranked` says that their labels helped to choose the support.
        """
        whole = self._folds.whole

        def respond(fits: list[Fit], supports: Iterable[Mask | None]) -> Responses:
            models = (fit(columns, params) for fit, columns in zip(fits, supports, strict=False))
            return pool([Responses(*each, self.rows.classes).keep_evidence() for each in models])

        if support is None:
            return respond(self._fresh_fits, repeat(None)).evidence()
        own = respond(self._fits, repeat(support))
        is_wide = len(whole.data.y) < ROWS_FOR_A_FEATURE * whole.masks.n_bits
        if not (ranked and (is_wide or self._folds.steps)):
            return own.evidence()

        def top(rows: Partition, ranking: int) -> Mask:
            return top_features(rows.masks, rows.rankings[ranking], int(support.sum()))

        likest = max(range(len(whole.rankings)), key=lambda at: (top(whole, at) & support).sum())
        seen = respond(self._fits, repeat(top(whole, likest)))
        unseen = respond(self._fresh_fits, (top(fold, likest) for fold in self._folds.afresh))
        return _without_optimism(own, seen, unseen, class_codes(self.rows))

    @cached_property
    def _fresh_fits(self) -> list[Fit]:
        if not self._folds.steps:
            return self._fits
        return [
            partial(self._make_refitter(fold.data, [(fold.split.train, fold.split.test)]).fit, 0)
            for fold in self._folds.afresh
        ]


def _first_few(splits: list[Split], codes: Indices) -> list[Split]:
    tested = np.empty(0, np.intp)
    for count, (_, test) in enumerate(splits, 1):
        tested = np.append(tested, codes[test])
        if len(tested) - np.bincount(tested).max() >= ENOUGH_ROWS:
            return splits[:count]
    return splits


def _without_optimism(
    own: Responses, seen: Responses, unseen: Responses, codes: Indices
) -> np.ndarray:
    """Take from the `own` evidence what the stand-in gained by having `seen` the rows.

    Seen rows lie further from the other classes, and also closer to the rest of their own.
    """
    as_shares = "decision_function" not in own.said

    def moments(responses: Responses) -> tuple[np.ndarray, np.ndarray]:
        """For each row, its class's mean and its distance from that."""
        values = responses.evidence()
        if as_shares:
            logs = np.log(values.clip(LEAST_PROBABILITY))
            values = logs - logs.mean(axis=1, keepdims=True)
        means = pd.DataFrame(values).groupby(codes).transform("mean").to_numpy()
        return means, values - means

    seen_means, seen_scatter = moments(seen)
    unseen_means, unseen_scatter = moments(unseen)
    widening = unseen_scatter.std() / seen_scatter.std() if seen_scatter.std() > 1e-9 else 1
    change = unseen_means - seen_means + (widening - 1) * moments(own)[1]
    if not as_shares:
        return own.evidence() + change
    with np.errstate(divide="ignore"):
        return softmax(np.log(own.evidence()) + change, axis=1)
