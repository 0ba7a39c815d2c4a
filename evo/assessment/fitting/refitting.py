"""Fit one estimator on many subsets or splits, by the quickest evaluator that suits it."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator

from evo.assessment.association import Mask
from evo.assessment.scores.measure import Measure
from evo.assessment.splits import Split
from evo.objective.data import Data, Table
from evo.objective.objective import Objective
from evo.objective.quiet import quiet
from evo.objective.scoring import Scoring
from evo.space import Candidate, ParamSpace

type Params = dict[str, Any]


class Refitter:
    """An estimator with a space of settings, and splits of some data."""

    def __init__(
        self,
        estimator: BaseEstimator,
        space: Params | None,
        measure: Measure,
        seed: int,
        fast: bool,
        data: Data,
        splits: Sequence[Split],
    ) -> None:
        self._space = ParamSpace(space or {})
        scoring = Scoring(estimator, measure.scoring, data, smooth=False)
        self._objective = Objective(estimator, self._space, data, splits, scoring, seed, fast)

    def fit(self, split: int, support: Mask | None, params: Params) -> tuple[Any, Table]:
        """A model of a split's training rows, and its input for the test rows."""
        with quiet, np.errstate(all="ignore"):
            fold = self._objective.folds[split]
            return self._objective.predict(self._candidate(support, params), fold).for_scorer()

    def score(self, split: int, support: Mask) -> float:
        """A subset's score on a split, or NaN if it has none."""
        return self._objective(self._candidate(support, {}), split).score

    def _candidate(self, support: Mask | None, params: Params) -> Candidate:
        columns = np.flatnonzero([] if support is None else support)
        return Candidate.of(columns, self._space.nearest(params) if params else ())
