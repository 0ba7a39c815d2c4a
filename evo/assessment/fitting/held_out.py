"""What a classifier says of training rows that it did not learn from.

Those rows still look too easy if they helped to choose its features, or to fit steps before it.
Searching again in each fold would cost five times as much. So the feature ranking that is most
like the subset stands in for the search: once as made on all the rows, and once in each fold.
"""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cached_property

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
from evo.search.selector import GeneticSelectorCV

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
        self.whole = Partition(train, OuterSplit(everything, everything[:0], outer.split.seed))
        self._given = train
        if outer.steps:
            self._given = replace(train, X=take(outer.given_X, outer.split.train))

    @cached_property
    def afresh(self) -> list[Partition]:
        """Each fold with steps and rankings that know only its own training rows."""
        splits = [OuterSplit(train, test, self.whole.split.seed) for train, test in self.splits]
        return [Partition(self._given, split).after(self.steps) for split in splits]


class HeldOut:
    """One estimator on some folds. `refitter` sets it up for any data and splits."""

    def __init__(self, folds: Folds, refitter: Callable[[Data, list[Split]], Refitter]) -> None:
        self.rows, self._folds, self._make_refitter = folds.rows, folds, refitter
        self._refitter = refitter(folds.whole.data, folds.splits)

    def evidence(
        self, support: Mask | None, params: Params, chooser: GeneticSelectorCV | None
    ) -> np.ndarray:
        """`Responses.evidence` for `rows`, as new rows would give it.

        If their labels chose the support, `chooser` has the constraints on that choice.
        """
        whole, steps = self._folds.whole, self._folds.steps
        if support is None and steps:
            return self._pool(each.fit(0, None, params) for each in self._afresh).evidence()
        own = self._on_folds(support, params)
        if support is None or chooser is None:
            return own.evidence()
        masks = chooser.mask_space(whole.data.X)
        if not steps and len(whole.data.y) >= ROWS_FOR_A_FEATURE * masks.n_bits:
            return own.evidence()

        def top(rows: Partition, ranking: int) -> Mask:
            allowed = chooser.mask_space(rows.data.X) if steps else masks
            return top_features(allowed, rows.rankings[ranking], int(support.sum()))

        likest = max(range(len(whole.rankings)), key=lambda at: (top(whole, at) & support).sum())
        seen = self._on_folds(top(whole, likest), params)
        unseen = self._pool(
            refitter.fit(0, top(fold, likest), params)
            for fold, refitter in zip(self._folds.afresh, self._afresh, strict=True)
        )
        return _without_optimism(own, seen, unseen, class_codes(self.rows))

    @cached_property
    def _afresh(self) -> list[Refitter]:
        folds = self._folds.afresh
        return [self._make_refitter(f.data, [(f.split.train, f.split.test)]) for f in folds]

    def _on_folds(self, support: Mask | None, params: Params) -> Responses:
        numbers = range(len(self._folds.splits))
        return self._pool(self._refitter.fit(number, support, params) for number in numbers)

    def _pool(self, fits: Iterable[tuple[object, Table]]) -> Responses:
        return pool([Responses(*fit, self.rows.classes).keep_evidence() for fit in fits])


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
