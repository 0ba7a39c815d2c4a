"""The data of an assessment, and fitting and scoring on parts of it."""

from dataclasses import replace
from typing import Any

import numpy as np

from evo.assessment.splits import group_codes
from evo.objective.data import Data, take
from evo.objective.estimators import configured, fit
from evo.objective.quiet import quiet
from evo.objective.scoring import call_scorer


class Sample(Data):
    """Rows with their labels, groups and weights."""

    def rows(self, rows: np.ndarray) -> "Sample":
        X, y, groups, weights = (take(a, rows) for a in (self.X, self.y, self.groups, self.weights))
        return Sample(X, y, groups, weights, self.classes)

    def columns(self, mask: np.ndarray) -> "Sample":
        return replace(self, X=take(self.X, columns=np.flatnonzero(mask)))

    def fit(self, estimator: Any, seed: int) -> Any:
        """Fit a seeded clone."""
        with quiet:
            return fit(configured(estimator, {}, seed), self.X, self.y, self.groups, self.weights)

    def score(self, model: Any, scorer: Any) -> float:
        with quiet:  # a small part may lack a class, or score NaN
            return float(call_scorer(scorer, model, self.X, self.y, self.weights))


def balanced_credits(sample: Sample, tests: list[np.ndarray]) -> np.ndarray | None:
    """What a right prediction of each row adds to its fold's score, if a fold lacks a class.

    Such a fold's own balanced accuracy ignores the absent class, which flatters a model that
    misses rare ones. With these credits the folds' mean is the mean recall over all of them.
    """
    if sample.classes is None or len(tests) == 1:
        return None
    codes, tested = group_codes(sample.y, len(sample.y)), np.concatenate(tests)
    weights = np.ones(len(codes)) if sample.weights is None else sample.weights
    totals = np.bincount(codes[tested], weights[tested], len(sample.classes))
    n_classes = np.count_nonzero(totals)
    if all(len(set(codes[test])) >= n_classes for test in tests):
        return None
    return weights / np.where(totals, totals, 1)[codes] * len(tests) / n_classes
