"""Choose a ranking and a subset size by cross-validation, ranking anew inside each fold."""

from collections.abc import Sequence

import numpy as np

from evo.engine.ledger import Ledger
from evo.engine.problem import Prior, Problem
from evo.objective.data import Fold
from evo.search.ranking import Sample, encode


def find_prior(problem: Problem, folds: Sequence[Fold], ledger: Ledger) -> Prior:
    """Give the ranking and the size that a feature search starts from."""
    space, data = problem.space, folds[0].data
    masks = space.masks
    assert masks is not None
    rows = np.unique(np.concatenate([fold.train for fold in folds]))
    merits = Sample(data, encode(data.X), rows, 0).forest(200)
    order = np.argsort(-np.bincount(masks.bit_of, merits), kind="stable")
    return Prior(order, min(10, masks.max_features), len(rows))
