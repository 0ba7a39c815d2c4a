"""`assess`: nested cross-validation of a whole search."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.model_selection import TimeSeriesSplit

from evo.assessment.baselines import BASELINES
from evo.assessment.baselines.chance import chance
from evo.assessment.collect import Record, collect
from evo.assessment.jobs.running import run_jobs
from evo.assessment.jobs.study import FINAL, SEARCH, SHUFFLED, SINGLE_WINNER, Study
from evo.assessment.outer import outer_splits, outer_splitter, shuffled_splits
from evo.assessment.procedure import Procedure, make_procedure
from evo.assessment.result import Assessment
from evo.assessment.scores.design import Design
from evo.assessment.splits import OrderedSplit
from evo.errors import InputError
from evo.objective.data import Data, Table
from evo.search import inputs


def assess(
    search: BaseEstimator,
    X: Table,
    y: Any,
    groups: Any = None,
    cv: Any = 5,
    n_repeats: int = 1,
    n_permutations: int = 0,
    *,
    sample_weight: Any = None,
    baselines: bool | Mapping[str, BaseEstimator] = True,
    refit: bool = False,
    positive: Any = None,
    sensitivity: float | None = None,
    independent_rows: bool = False,
) -> Assessment:
    """Run a search again inside each outer split, and score it on the rows held out.

    The search's own `scoring`, `n_jobs`, `checkpoint` and `random_state` (0 if it has none)
    apply. If it is `verbose`, one progress bar covers the whole job. It is not changed.

    Parameters
    ----------
    search : GeneticSelectorCV, GeneticSearchCV, or a Pipeline that ends in one
        The steps before it are fitted inside each outer split too.
    X : array-like of shape (n_rows, n_features)
    y : array-like of shape (n_rows,)
    groups : array-like of shape (n_rows,), optional
        No outer split may divide a group. The searches get the groups too.
    cv : int, float, splitter or iterable of (train, test)
        The outer splits: so many shuffled folds, or one split that holds out this fraction.
    n_repeats : int
        Repeat with the next seeds, for the searches and for a numeric `cv`.
    n_permutations : int
        Run the first repeat so many more times on shuffled labels, for a p-value.
    sample_weight : array-like of shape (n_rows,), optional
        Used in fitting and in scoring.
    baselines : bool or dict
        If False, compare with chance only. A dict of names and estimators adds your own.
    refit : bool
        Also give the final search, as ``result.search``. It is fitted on all the rows or, with
        a single outer split, on that split's training rows.
    positive : label, optional
        The positive one of two classes. By default 1 or True beside 0, -1 or False, and else
        the rarer one.
    sensitivity : float, optional
        Set each model's threshold, on its training rows, to find this share of that class.
    independent_rows : bool
        Split rows freely even if some are copies of others.

    Returns
    -------
    Assessment

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> from evo import GeneticSelectorCV
    >>> result = assess(GeneticSelectorCV(max_evaluations=50), *load_wine(return_X_y=True))
    >>> result.baselines["chance"].verdict
    'better'
    """
    inputs.check_count("n_repeats", n_repeats, 1, optional=False)
    inputs.check_count("n_permutations", n_permutations, 0, optional=False)
    own = _own_baselines(baselines)
    given = Data(X, y, groups, sample_weight)
    procedure, seen, names = make_procedure(search, given, positive, sensitivity, independent_rows)
    cv = outer_splitter(cv, procedure.data)
    design, shuffles = _designs(procedure, cv, n_repeats, n_permutations)
    by_chance = chance(procedure.data, design, isinstance(cv, OrderedSplit | TimeSeriesSplit))

    stock = BASELINES if baselines or baselines == {} else {}
    rivals = {
        name: rival
        for name, rival in stock.items()
        if name not in own and rival.applies(procedure.search, seen)
    }
    pooled = any(shuffle.pooled for shuffle in shuffles)
    study = Study(procedure, design.in_blocks, pooled, rivals, own)
    shuffled = [split for shuffle in shuffles for split in shuffle.splits]
    outcomes = run_jobs(study, design.splits, shuffled, refit)
    return collect(Record(study, design, shuffles, by_chance, outcomes, seen, names))


def _designs(
    procedure: Procedure, cv: Any, n_repeats: int, n_permutations: int
) -> tuple[Design, list[Design]]:
    """The checked design of the assessment, and that of each shuffle of the labels."""
    data, seed, ties = procedure.data, procedure.seed, procedure.ties
    splits = outer_splits(cv, data, seed, n_repeats, ties)
    for split in splits:
        procedure.check(split)
    shuffles = []
    for number in range(n_permutations):
        again = shuffled_splits(cv, data, seed, number, ties)
        shuffled = replace(procedure.tied_data, y=again[0].shuffled_y)
        shuffles.append(Design(shuffled, again, procedure.measure))
    return Design(procedure.tied_data, splits, procedure.measure), shuffles


def _own_baselines(baselines: Any) -> dict[str, BaseEstimator]:
    if isinstance(baselines, bool | np.bool_):
        return {}
    if not isinstance(baselines, Mapping):
        raise InputError(f"baselines is True, False or a dict of estimators, not {baselines!r}.")
    for name, estimator in baselines.items():
        if not isinstance(name, str) or name in ("chance", SEARCH, SHUFFLED, FINAL, SINGLE_WINNER):
            raise InputError(f"baselines: {name!r} cannot be a baseline's name.")
        if isinstance(estimator, type) or not hasattr(estimator, "fit"):
            raise InputError(f"baselines[{name!r}] must be an estimator, got {estimator!r}.")
    return dict(baselines)
