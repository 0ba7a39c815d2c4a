"""Baselines that use the search's own model, without its genetic algorithm."""

from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.base import clone

from evo.assessment.association import Mask
from evo.assessment.fitting.trial import Trial
from evo.assessment.scores.responses import Tested
from evo.engine.toolboxes import random_toolbox
from evo.models import recipe_of
from evo.objective.column_lists import follow_subset
from evo.objective.data import take
from evo.search.base import GeneticSearchBase
from evo.search.tuner import GeneticSearchCV

N_RANDOM_SUBSETS = 10
N_TUNINGS = 20  # few, as a fit on all of a wide table is slow
_SHARED = (
    "estimator",
    "param_space",
    "cv",
    "max_time",
    "fast",
    "racing",
    "checkpoint",
    "random_state",
)


def chooses_model(search: GeneticSearchBase) -> bool:
    """Whether the model is left to the search, so that there is no model as given."""
    return recipe_of(search.estimator).always_tuned


def untuned(trial: Trial) -> Tested:
    return trial.fit(trial.search.estimator)


def all_features(trial: Trial) -> Tested:
    if chooses_model(trial.search):
        return tuned(trial)
    return replace(untuned(trial), n_features=trial.data.X.shape[1])


def tuned(trial: Trial) -> Tested:
    """All features, or the gain from tuning would pass for a gain from selection."""
    tuner = GeneticSearchCV(**{name: getattr(trial.search, name) for name in _SHARED})
    budget = min(trial.search.max_evaluations or N_TUNINGS, N_TUNINGS)
    tested = _run_another(trial, tuner, max_evaluations=budget)
    return replace(tested, n_features=trial.data.X.shape[1])


def kept_alone(trial: Trial) -> Tested:
    kept, search = trial.masks.columns(trial.masks.kept), clone(trial.search)
    if not search.param_space:
        return trial.fit(search.estimator, trial.masks.kept[trial.masks.bit_of])
    follow_subset(search.estimator, trial.data.X, kept)
    data = replace(trial.data, X=take(trial.data.X, None, kept))
    return tuned(replace(trial, data=data, search=search, steps=[]))


def random_search(trial: Trial) -> Tested:
    return _run_another(trial, trial.search, toolbox=random_toolbox)


def random_subsets(trial: Trial) -> list[Tested]:
    masks, size = trial.masks, int(trial.search.support_.sum())
    rng = np.random.default_rng([trial.split.seed, trial.split.fold])
    count = 1 if trial.is_long else N_RANDOM_SUBSETS
    draws = [masks.top(rng.permutation(masks.n_bits), size) for _ in range(count)]
    return [winner_on(trial, bits[masks.bit_of]) for bits in draws]


def winner_on(trial: Trial, support: Mask, ranked: bool = False) -> Tested:
    """Test the fitted search's settings with other columns, on all the training rows."""
    if not trial.is_long:
        return trial.variant(support, trial.search.best_params_, ranked)
    return trial.fit(trial.winner, support, ranked)


def _run_another(trial: Trial, search: GeneticSearchBase, **settings: Any) -> Tested:
    """Run another search on the training rows, and test its single winner."""
    plain = {"scoring": trial.measure.scoring, "refit": False, "n_members": 1, "start": None}
    settings |= {name: plain[name] for name in plain.keys() & search.get_params(deep=False)}
    search = trial.run_search(clone(search).set_params(**settings))
    return trial.fit(replace(trial, search=search).winner)
