"""The simpler methods that a search has to beat. Each learns from the training rows alone."""

from typing import Any

import numpy as np
from sklearn.dummy import DummyClassifier, DummyRegressor

from evo.assessment.sample import Sample
from evo.search.tuner import GeneticSearchCV

N_RANDOM_SUBSETS = 10
N_GUESSES = 20
N_TUNINGS = 20  # few, as a fit on all of a wide table is slow
# By these, no guess does better than always giving the commonest class, or the mean.
_CONSTANT_IS_BEST = ("accuracy", "balanced_accuracy", "roc_auc", "average_precision", "neg_", "r2")


def guessers(train: Sample, scoring: Any, classifier: bool) -> list[list[Any]]:
    """Ways to predict without features, as fitted models to average. The best way is chance."""
    name = scoring if isinstance(scoring, str) else "" if scoring else "accuracy"
    ways: list[list[Any]]
    if not classifier:
        ways = [[DummyRegressor(strategy="median" if "absolute" in name else "mean")]]
    else:
        ways = [[DummyClassifier()]]
    if classifier and train.y.ndim == 1 and not name.startswith(_CONSTANT_IS_BEST):
        # F1 and its relatives give a rare class nothing unless it is predicted.
        ways += [[DummyClassifier(strategy="constant", constant=[c])] for c in np.unique(train.y)]
        ways += [[DummyClassifier(strategy="stratified", random_state=n) for n in range(N_GUESSES)]]
    return [[model.fit(train.X, train.y, train.weights) for model in way] for way in ways]


def tuner_like(selector: Any) -> GeneticSearchCV:
    """A short search of a joint selector's settings alone, on the same folds."""
    shared = "estimator param_space cv scoring max_time fast racing checkpoint random_state"
    return GeneticSearchCV(
        **{name: getattr(selector, name) for name in shared.split()},
        max_evaluations=min(selector.max_evaluations or N_TUNINGS, N_TUNINGS),
    )


def random_masks(like: np.ndarray, seed: list[int]) -> list[np.ndarray]:
    """Subsets of the same size as the mask `like`."""
    rng = np.random.default_rng(seed)
    return [like] if like.all() else [rng.permutation(like) for _ in range(N_RANDOM_SUBSETS)]
