"""The data of an assessment, and fitting and scoring on parts of it."""

from dataclasses import replace
from typing import Any

import numpy as np

from evo.assessment.splits import group_codes
from evo.objective.data import Data, take
from evo.objective.estimators import configured, fit
from evo.objective.quiet import quiet
from evo.objective.scoring import call_scorer


def part(data: Data, rows: np.ndarray) -> Data:
    X, y, groups, weights = (take(a, rows) for a in (data.X, data.y, data.groups, data.weights))
    return replace(data, X=X, y=y, groups=groups, weights=weights)


def with_columns(data: Data, mask: np.ndarray) -> Data:
    return replace(data, X=take(data.X, columns=np.flatnonzero(mask)))


def fit_on(data: Data, estimator: Any, seed: int) -> Any:
    """Fit a seeded clone."""
    with quiet:
        return fit(configured(estimator, {}, seed), data.X, data.y, data.groups, data.weights)


def score_on(data: Data, model: Any, scorer: Any) -> float:
    with quiet:  # a small part may lack a class, or score NaN
        return float(call_scorer(scorer, model, data.X, data.y, data.weights))


def balanced_credits(data: Data, tests: list[np.ndarray]) -> np.ndarray | None:
    """What a right prediction of each row adds to its fold's score, if a fold lacks a class.

    Such a fold's own balanced accuracy ignores the absent class, which flatters a model that
    misses rare ones. With these credits the folds' mean is the mean recall over all of them.
    """
    if data.classes is None or len(tests) == 1:
        return None
    codes, tested = group_codes(data.y, len(data.y)), np.concatenate(tests)
    weights = np.ones(len(codes)) if data.weights is None else data.weights
    totals = np.bincount(codes[tested], weights[tested], len(data.classes))
    n_classes = np.count_nonzero(totals)
    if all(len(set(codes[test])) >= n_classes for test in tests):
        return None
    return weights / np.where(totals, totals, 1)[codes] * len(tests) / n_classes
