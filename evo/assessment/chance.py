"""Ways to predict without features."""

from typing import Any

import numpy as np
from sklearn.dummy import DummyClassifier, DummyRegressor

from evo.objective.data import Data

N_GUESSES = 20
# By these, no guess does better than always giving the commonest class, or the mean.
_CONSTANT_IS_BEST = ("accuracy", "balanced_accuracy", "roc_auc", "average_precision", "neg_", "r2")


def guessers(train: Data, scoring: Any, classifier: bool) -> list[list[Any]]:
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
