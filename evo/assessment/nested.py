"""`assess`: nested cross-validation of a whole search."""

import copy
import warnings
from collections.abc import Iterator
from contextlib import nullcontext
from typing import Any

import numpy as np
from sklearn.base import is_classifier
from sklearn.exceptions import UndefinedMetricWarning
from sklearn.utils import get_tags, indexable

from evo.assessment.baselines import BASELINES
from evo.assessment.collect import Design, collect
from evo.assessment.planner import Planner, Trial
from evo.assessment.progress import Board, watch
from evo.assessment.result import Assessment
from evo.assessment.study import Job, JobResult, Study
from evo.backends import open_map
from evo.errors import InputError
from evo.search import inputs
from evo.search.base import GeneticSearchBase
from evo.search.progress import time_bar
from evo.search.selector import GeneticSelectorCV

# With more workers than this for each further search, sharing out generations keeps more busy.
WORKERS_PER_SEARCH = 3


def assess(
    search: Any,
    X: Any,
    y: Any,
    groups: Any = None,
    cv: Any = 5,
    n_repeats: int = 1,
    n_permutations: int = 0,
    *,
    sample_weight: Any = None,
    baselines: bool = True,
    refit: bool = False,
) -> Assessment:
    """Run a search again inside each outer split, and score it on the rows held out.

    The search's own `scoring`, `n_jobs`, `checkpoint` and `random_state` (0 if it has none)
    apply. If it is `verbose`, one progress bar covers the whole job. It is not changed.

    Parameters
    ----------
    search : GeneticSelectorCV or GeneticSearchCV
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
    baselines : bool
        If False, compare with chance only.
    refit : bool
        Also give the final search, as ``result.search``. It is fitted on all the rows or, with
        a single outer split, on that split's training rows.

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
    if not isinstance(search, GeneticSearchBase):
        raise InputError(
            f"assess takes a GeneticSelectorCV or a GeneticSearchCV, not {type(search).__name__}. "
            "Put any preprocessing into the search's estimator."
        )
    inputs.check_settings(search.get_params(deep=False))
    inputs.check_count("n_repeats", n_repeats, 1, optional=False)
    inputs.check_count("n_permutations", n_permutations, 0, optional=False)
    selects = isinstance(search, GeneticSelectorCV)
    X, y = inputs.as_table(X) if selects else indexable(X)[0], inputs.as_target(y)
    # The default estimator is settled once, since it depends on the labels that it sees.
    estimator, space = search.resolve(X, y)
    search = copy.copy(search).set_params(estimator=estimator, param_space=space)
    if get_tags(estimator).input_tags.pairwise:
        raise InputError("assess cannot split a precomputed kernel. Give it the features.")
    data = inputs.make_data(estimator, X, y, groups, sample_weight)
    seed = inputs.draw_seed(copy.deepcopy(search.random_state or 0))
    planner = Planner(search, data, 5 if cv is None else cv, seed)
    trials = [trial for repeat in range(n_repeats) for trial in planner.repeat(repeat)]
    design = Design(trials)
    one_split = design.n_folds == 1
    study = Study(
        data, estimator, search.scoring, is_classifier(estimator), design.jackknife, baselines
    )
    chance = _chance(study, trials)

    # The longest jobs come first, so that the workers finish together.
    jobs = [Job("final", planner.final())] if refit and not one_split else []
    jobs += [Job("search", trial, refit and one_split and trial is trials[0]) for trial in trials]
    jobs += [Job("shuffled", t) for n in range(n_permutations) for t in planner.permutation(n)]
    if baselines:
        methods = [n for n, b in BASELINES.items() if b.applies(search) and not b.after_search]
        methods.sort(key=_cost, reverse=True)
        jobs += [Job(method, trial) for method in methods for trial in trials]
    weights = [_cost(job.method) for job in jobs]
    bar = time_bar() if search.verbose else nullcontext(lambda fraction: None)
    with bar as show, watch(weights, show) as board:
        outcomes = chance + _run(study, jobs, search.n_jobs, board)
    for message, category in dict.fromkeys(w for outcome in outcomes for w in outcome.warnings):
        warnings.warn(message, category, stacklevel=2)
    return collect(study, design, outcomes)


def _cost(method: str) -> float:
    return BASELINES[method].cost if method in BASELINES else 1.0


def _chance(study: Study, trials: list[Trial]) -> list[JobResult]:
    """Chance costs nothing, and shows before any search whether the scoring can work."""
    try:
        outcomes = [study(Job("chance", trial)) for trial in trials]
    except Exception as error:
        if not isinstance(study.scoring, str):  # it may need more of a model than predictions
            return []
        raise InputError(f"The scoring '{study.scoring}' cannot be used here: {error}") from error
    undefined = sum(not np.isfinite(outcome.scores["chance"][0]) for outcome in outcomes)
    message = f"The scoring is not defined on the test rows of {undefined} of the outer splits"
    if undefined == len(trials):
        raise InputError(f"{message}: they have too few rows or classes.")
    if undefined:
        warnings.warn(f"{message}, which do not count.", UndefinedMetricWarning, stacklevel=3)
    return outcomes


def _run(study: Study, jobs: list[Job], n_jobs: int | None, board: Board) -> list[JobResult]:
    jobs = [job._replace(beacon=board.beacon(number)) for number, job in enumerate(jobs)]
    n_searches = sum(_cost(job.method) == 1 for job in jobs)  # they lead the list
    outcomes: list[JobResult] = []

    def record(results: Iterator[JobResult]) -> None:
        for outcome in results:
            board.finish(len(outcomes))
            outcomes.append(outcome)

    with open_map(n_jobs) as map_:
        if map_.workers > WORKERS_PER_SEARCH * (n_searches - 1):
            record(map(study, jobs[:n_searches]))  # each opens a map of its own
        record(map_(study, jobs[len(outcomes) :]))
    return outcomes
