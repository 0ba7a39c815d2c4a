"""Fit one estimator on many subsets or splits, by the quickest evaluator that suits it."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator

from evo.assessment.measure import Measure
from evo.assessment.parts import class_codes, labels_only, part
from evo.assessment.responses import Responses
from evo.assessment.splits import Split
from evo.objective.data import Data
from evo.objective.objective import Objective
from evo.objective.quiet import quiet
from evo.objective.scoring import Scoring
from evo.space import Candidate, ParamSpace

Mask = NDArray[np.bool_]
Params = dict[str, Any]
ENOUGH_ROWS = 500  # out of fold and not of the commonest class; further folds would add little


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
        self, support: Mask | None = None, params: Params | None = None, first: int = 0
    ) -> tuple[np.ndarray, Data]:
        """A classifier's `Responses.evidence` on the splits from `first` on, and those rows."""
        evidence, rows = [], np.empty(0, int)
        for split in range(first, len(self._splits)):
            responses = Responses(*self.fit(split, support, params), self._data.classes)
            evidence.append(responses.evidence())
            rows = np.append(rows, self._splits[split][1])
            outside_commonest = len(rows) - np.bincount(class_codes(self._data)[rows]).max()
            if outside_commonest >= ENOUGH_ROWS:
                break
        return np.concatenate(evidence), part(labels_only(self._data), rows)

    def _candidate(self, support: Mask | None, params: Params | None) -> Candidate:
        columns = np.flatnonzero([] if support is None else support)
        return Candidate.of(columns, self._space.nearest(params) if params else ())
