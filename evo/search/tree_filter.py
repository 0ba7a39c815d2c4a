"""The filter that a genetic search has to beat."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from evo.errors import RunError
from evo.method.encoding import encode
from evo.method.rankings import Ranker
from evo.objective.objective import Objective
from evo.objective.scoring import Scoring
from evo.search import inputs
from evo.search.folds import make_splits
from evo.space import Candidate, ParamSpace

N_TREES, N_SIZES = 200, 10


def tree_filter(
    estimator: Any,
    X: Any,
    y: Any,
    *,
    cv: Any = 5,
    scoring: Any = None,
    groups: Any = None,
    sample_weight: Any = None,
    seed: int = 0,
) -> NDArray[np.bool_]:
    """Keep the features that extremely randomised trees rank highest.

    Their number is chosen by cross-validation among geometric steps from 2 to all, with the
    ranking made anew inside each fold.
    """
    data = inputs.make_data(
        estimator, inputs.as_table(X), inputs.as_target(y), groups, sample_weight
    )
    (n_rows, n_features), encoded = data.X.shape, encode(data.X)
    splits, score = make_splits(cv, data, seed), Scoring(estimator, scoring, data, smooth=False)
    objective = Objective(estimator, ParamSpace({}), data, splits, score, seed)
    sizes = np.unique(np.geomspace(min(2, n_features), n_features, N_SIZES).round().astype(int))

    def ranks(rows: NDArray[Any]) -> NDArray[np.intp]:
        return np.argsort(-Ranker(data, encoded, rows, seed).forest(N_TREES)).argsort()

    results = [
        [objective(Candidate.of(np.flatnonzero(ranked < size)), fold) for size in sizes]
        for fold, ranked in enumerate(ranks(train) for train, _ in splits)
    ]
    means = np.mean([[result.score for result in fold] for fold in results], axis=0)
    if np.isnan(means).all():
        error = next(result.error for fold in results for result in fold if result.error)
        raise RunError(f"The tree filter failed at every size: {error}")
    return ranks(np.arange(n_rows)) < sizes[np.nanargmax(means)]
