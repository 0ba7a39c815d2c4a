"""The simpler methods that a search has to beat. Each learns from the training rows alone."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import clone

from evo.engine.toolboxes import random_toolbox
from evo.objective.data import Data
from evo.search.selector import GeneticSelectorCV
from evo.search.tree_filter import tree_filter
from evo.search.tuner import GeneticSearchCV

N_RANDOM_SUBSETS = 10
N_TUNINGS = 20  # few, as a fit on all of a wide table is slow
Scored = tuple[np.ndarray, np.ndarray | None]  # the scores, and the features used


class Contest(NamedTuple):
    """What a baseline gets of one outer split. The functions fit, and score on the test rows."""

    search: Any
    train: Data
    fold: int
    run_search: Callable[[Any], np.ndarray]
    refit: Callable[[Any, np.ndarray | None], np.ndarray]


class Rival(NamedTuple):
    """A baseline. Its `cost` is its share of a search's time."""

    label: str
    applies: Callable[[Any], bool]
    run: Callable[[Contest], Scored]
    cost: float = 0.01
    after_search: bool = False


def _selects(search: Any) -> bool:
    return isinstance(search, GeneticSelectorCV)


def _tunes(search: Any) -> bool:
    return not _selects(search)


def _is_joint(search: Any) -> bool:
    return _selects(search) and bool(search.param_space)


def _untuned(contest: Contest) -> Scored:
    return contest.refit(contest.search.estimator, None), None


def _all_features(contest: Contest) -> Scored:
    return _untuned(contest)[0], np.ones(contest.train.X.shape[1], bool)


def _tuning_alone(contest: Contest) -> Scored:
    selector = contest.search
    shared = "estimator param_space cv scoring max_time fast racing checkpoint random_state"
    tuner = GeneticSearchCV(
        **{name: getattr(selector, name) for name in shared.split()},
        max_evaluations=min(selector.max_evaluations or N_TUNINGS, N_TUNINGS),
    )
    return contest.run_search(tuner), np.ones(contest.train.X.shape[1], bool)


def _tree_filter(contest: Contest) -> Scored:
    search, train = contest.search, contest.train
    mask = tree_filter(
        search.estimator,
        train.X,
        train.y,
        cv=search.cv,
        scoring=search.scoring,
        groups=train.groups,
        sample_weight=train.weights,
        seed=search.random_state,
    )
    return contest.refit(search.estimator, mask), mask


def _random_subsets(contest: Contest) -> Scored:
    winner, like = contest.search, contest.search.support_
    rng = np.random.default_rng([winner.random_state, contest.fold])
    masks = [like] if like.all() else [rng.permutation(like) for _ in range(N_RANDOM_SUBSETS)]
    return np.mean([contest.refit(winner.best_estimator_, m) for m in masks], axis=0), masks[0]


def _random_search(contest: Contest) -> Scored:
    return contest.run_search(clone(contest.search).set_params(toolbox=random_toolbox)), None


BASELINES = {
    "all_features": Rival("all features", _selects, _all_features),
    "tuning_alone": Rival("tuning alone", _is_joint, _tuning_alone, 0.15),
    "untuned": Rival("the untuned model", _tunes, _untuned),
    "tree_filter": Rival("the tree filter", _selects, _tree_filter, 0.15),
    "random_subsets": Rival("random subsets", _selects, _random_subsets, after_search=True),
    "random_search": Rival("random search", _tunes, _random_search, 1.0),
}
