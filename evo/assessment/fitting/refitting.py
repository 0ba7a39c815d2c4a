"""Fit one estimator on many subsets or splits, by the quickest evaluator that suits it."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator

from evo.assessment.association import Mask, top_features
from evo.assessment.fitting.optimism import Rankings, without_optimism
from evo.assessment.parts import class_codes, labels_only, part
from evo.assessment.scores.measure import Measure
from evo.assessment.scores.responses import Responses, pool
from evo.assessment.splits import Split
from evo.objective.data import Data
from evo.objective.objective import Objective
from evo.objective.quiet import quiet
from evo.objective.scoring import Scoring
from evo.space import Candidate, MaskSpace, ParamSpace

Params = dict[str, Any]
ENOUGH_ROWS = 500  # out of fold and not of the commonest class; further folds would add little
ROWS_FOR_A_FEATURE = 5  # with as many, choosing features hardly flatters the folds


class Refitter:
    """An estimator with a space of settings, and splits of some data."""

    def __init__(
        self,
        estimator: BaseEstimator,
        space: Any,
        data: Data,
        splits: Sequence[Split],
        measure: Measure,
        seed: int,
        fast: bool = True,
    ) -> None:
        self._data, self._splits, self._space = data, splits, ParamSpace(space or {})
        self._seed = seed
        scoring = Scoring(estimator, measure.scoring, data, smooth=False)
        self._objective = Objective(estimator, self._space, data, splits, scoring, seed, fast)

    def fit(self, split: int, support: Mask | None, params: Params | None) -> tuple[Any, Any]:
        """A model of a split's training rows, and its input for the test rows."""
        with quiet, np.errstate(all="ignore"):
            fold = self._objective.folds[split]
            return self._objective.predict(self._candidate(support, params), fold).for_scorer()

    def score(self, split: int, support: Mask) -> float:
        """A subset's score on a split, or NaN if it has none."""
        return self._objective(self._candidate(support, None), split).score

    def out_of_fold(
        self, support: Mask | None, params: Params | None, chosen_from: MaskSpace | None = None
    ) -> tuple[np.ndarray, Data]:
        """A classifier's `Responses.evidence` on the splits' test rows, and those rows.

        If these rows helped to choose the support from many features, that is allowed for.
        """
        enough = self._enough_splits()
        splits = [split for split in enough if self._can_be_split_again(split)] or enough
        rows = part(labels_only(self._data), np.concatenate([self._splits[at][1] for at in splits]))

        def responses(support_in: Callable[[int], Mask | None]) -> Responses:
            fits = (self.fit(split, support_in(split), params) for split in splits)
            return pool([Responses(*fit, self._data.classes).keep_evidence() for fit in fits])

        own = responses(lambda split: support)
        if support is None or chosen_from is None or not self._is_wide(chosen_from):
            return own.evidence(), rows
        ranking = self._rankings.most_like(support, chosen_from)

        def top(split: int | None) -> Mask:
            merits = self._rankings.merits(ranking, split)
            return top_features(chosen_from, merits, int(support.sum()))

        seen, unseen = responses(lambda split: top(None)).evidence(), responses(top).evidence()
        as_shares = "decision_function" not in own.said
        return without_optimism(own.evidence(), seen, unseen, class_codes(rows), as_shares), rows

    @cached_property
    def _rankings(self) -> Rankings:
        return Rankings(self._data, self._splits, self._seed)

    def _is_wide(self, masks: MaskSpace) -> bool:
        return len(self._data.y) < ROWS_FOR_A_FEATURE * masks.n_bits

    def _can_be_split_again(self, split: int) -> bool:
        """Whether two classes have two training rows, as a model that calibrates itself needs."""
        counts = np.bincount(class_codes(self._data)[self._splits[split][0]])
        return bool((counts >= 2).sum() >= 2)

    def _enough_splits(self) -> range:
        codes, tested = class_codes(self._data), np.empty(0, np.intp)
        for number, (_, test) in enumerate(self._splits, 1):
            tested = np.append(tested, codes[test])
            if len(tested) - np.bincount(tested).max() >= ENOUGH_ROWS:
                return range(number)
        return range(len(self._splits))

    def _candidate(self, support: Mask | None, params: Params | None) -> Candidate:
        columns = np.flatnonzero([] if support is None else support)
        return Candidate.of(columns, self._space.nearest(params) if params else ())
