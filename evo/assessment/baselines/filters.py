"""Baselines that rank the features, and give the search's model the best of them."""

import numpy as np

from evo.assessment.association import Mask, top_features
from evo.assessment.baselines.same_model import chooses_model, winner_on
from evo.assessment.fitting.trial import Trial
from evo.assessment.scores.responses import Tested
from evo.method.encoding import encode
from evo.method.rankings import Ranker

N_TREES, N_SIZES, N_FOLDS_IF_LONG = 100, 10, 3


def tree_filter(trial: Trial) -> Tested:
    """Keep the features that extremely randomised trees rank highest.

    Their number is chosen by cross-validation among geometric steps, with the ranking made
    anew inside each fold.
    """
    sample, masks, seed = trial.on_sample(), trial.masks, trial.split.seed
    train, search = sample.train, trial.search
    # The automatic model has no settings as given, and poor ones would flatter the search.
    estimator = trial.winner if chooses_model(search) else search.estimator
    folds = list(enumerate(sample.inner))[-N_FOLDS_IF_LONG if trial.is_long else 0 :]
    encoded = encode(train.X)
    fewest = min(max(masks.min_features, 2), masks.max_features)
    sizes = np.unique(np.geomspace(fewest, masks.max_features, N_SIZES).round().astype(int))

    def subsets(rows: np.ndarray) -> list[Mask]:
        merits = Ranker(train, encoded, rows, seed).forest(N_TREES)
        return [top_features(masks, merits, size) for size in sizes]

    refitter = sample.refitter(estimator)(train, sample.inner)
    scores = [
        [refitter.score(fold, support) for support in subsets(rows)] for fold, (rows, _) in folds
    ]
    scores = [row for row in scores if not np.isnan(row).all()]  # a fold may lack a class
    if not scores or np.isnan(means := np.mean(scores, axis=0)).all():
        raise ValueError("The model failed on every number of features.")
    support = subsets(np.arange(len(train.y)))[np.nanargmax(means)]
    return trial.fit(estimator, support, ranked=True)


def same_size_filter(trial: Trial) -> Tested:
    """The search's settings and number of features, with the features that an F-test prefers."""
    support = top_features(trial.masks, trial.f_test, int(trial.search.support_.sum()))
    return winner_on(trial, support, ranked=True)
