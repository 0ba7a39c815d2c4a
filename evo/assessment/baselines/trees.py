"""Baselines of trees on all features, as people run them: without tuning."""

from dataclasses import replace

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.ensemble import (
    ExtraTreesClassifier,
    ExtraTreesRegressor,
    HistGradientBoostingClassifier,
    HistGradientBoostingRegressor,
)
from sklearn.pipeline import make_pipeline

from evo.assessment.fitting.trial import Trial
from evo.assessment.parts import class_codes
from evo.assessment.scores.responses import Tested
from evo.models.preprocessing import preprocessing_for

N_TREES = 100
ROWS_FOR_A_TREE = 4000  # of a longer table, each tree draws its own sample
MOST_TRIES = 100  # features that a node of a regression tree tries
LARGEST_LEAF = 5
ROWS_FOR_BOOSTING = 100_000


def extra_trees(trial: Trial) -> Tested:
    n_features = trial.data.X.shape[1]
    if trial.data.classes is None:
        tries = 1 / 3 if n_features <= 3 * MOST_TRIES else MOST_TRIES
        model = ExtraTreesRegressor(N_TREES, max_features=tries)
    else:
        model = ExtraTreesClassifier(N_TREES)
    if trial.data.classes is not None and trial.measure.class_weight:
        # Weights cannot tip a leaf of one row.
        counts = np.unique(class_codes(trial.data)[trial.split.train], return_counts=True)[1]
        leaf = min(int(counts.max() // counts.min()), LARGEST_LEAF)
        model.set_params(class_weight="balanced", min_samples_leaf=leaf)
    if len(trial.split.train) > ROWS_FOR_A_TREE:
        model.set_params(bootstrap=True, max_samples=ROWS_FOR_A_TREE)
    return replace(_fit(trial, model), n_features=n_features)


def boosting(trial: Trial) -> Tested:
    if trial.data.classes is None:
        return _fit(trial.on_sample(ROWS_FOR_BOOSTING), HistGradientBoostingRegressor())
    return _fit(trial.on_sample(ROWS_FOR_BOOSTING), HistGradientBoostingClassifier())


def _fit(trial: Trial, model: BaseEstimator) -> Tested:
    pipeline = make_pipeline(*preprocessing_for(trial.data.X, trial.measure.task), model)
    return trial.fit(pipeline, fast=True)
