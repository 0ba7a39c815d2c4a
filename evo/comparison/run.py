"""`compare`: methods × data sets × repeats, on shared splits."""

import copy
import os
import warnings
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from sklearn.base import BaseEstimator
from sklearn.exceptions import FitFailedWarning

from evo.assessment.jobs.batch import open_batch
from evo.assessment.jobs.progress import Guess
from evo.assessment.procedure import Procedure
from evo.comparison import store
from evo.comparison.arena import Arena, make_arena, search_in, shared
from evo.comparison.cells import Cell, CellOutcome, Place, run_cell
from evo.comparison.collect import collect
from evo.comparison.inputs import check_datasets, check_methods, for_each
from evo.comparison.result import Comparison
from evo.errors import InputError, RunError
from evo.objective.data import Data
from evo.search import inputs

ESTIMATOR_COST = 0.1  # a guess, in searches


def compare(
    methods: Mapping[str, BaseEstimator | Mapping[str, BaseEstimator]],
    datasets: Mapping[str, Sequence[Any]],
    cv: Any = 5,
    n_repeats: int = 1,
    *,
    scoring: Any = None,
    n_jobs: int | None = None,
    checkpoint: str | os.PathLike[str] | None = None,
    random_state: int | None = None,
    independent_rows: bool = False,
    verbose: int = 0,
) -> Comparison:
    """Fit each method inside each split of each data set, and score it on the rows held out.

    Parameters
    ----------
    methods : dict
        Name -> a search or any estimator, or a dict with one for each data set. None is changed.
    datasets : dict
        Name -> ``(X, y)`` or ``(X, y, groups)``. No split divides a group.
    cv : int, float, splitter, list of (train, test), dict or function
        The splits, as in `assess`; or a dict of these by data set; or a function that gets a
        data set's ``X, y`` (and ``groups``) and returns one of these.
    n_repeats : int
        Repeat with the next seeds, for the methods and for a `cv` that has no seed of its own.
    scoring : str, callable, or a dict of these by data set, optional
        By default what all the searches score by, and else accuracy or R². A search that has no
        scoring of its own pursues this one.
    n_jobs : int, optional
        Local workers. SCOOP, or a joblib backend that you have set, takes precedence.
    checkpoint : path, optional
        A folder that keeps the work, from which the same call resumes.
    random_state : int, optional
        Seeds the splits, and each method that has no seed. Like `n_jobs`, it defaults to the
        value that all the searches have. Else it is 0.
    independent_rows : bool
        Split rows freely even if some are copies of others.
    verbose : int
        If not 0, show a progress bar.

    Returns
    -------
    Comparison

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> from sklearn.svm import SVC
    >>> from evo import GeneticSelectorCV
    >>> methods = {"selection": GeneticSelectorCV(max_evaluations=20), "unscaled": SVC()}
    >>> compare(methods, {"wine": load_wine(return_X_y=True)}, cv=2).ranks.index[0]
    'selection'
    """
    inputs.check_count("n_repeats", n_repeats, 1, optional=False)
    datasets = check_datasets(datasets)
    estimators = check_methods(methods, datasets)
    cvs, scorings = for_each("cv", cv, datasets), for_each("scoring", scoring, datasets)
    every_estimator = [each for theirs in estimators.values() for each in theirs.values()]
    searches = list(filter(None, map(search_in, every_estimator)))
    if random_state is None:
        random_state = shared(search.random_state for search in searches) or 0
    if n_jobs is None:
        n_jobs = shared(search.n_jobs for search in searches)
    inputs.check_jobs(n_jobs)
    seed = inputs.draw_seed(copy.deepcopy(random_state))

    arenas = {}
    for name, arrays in datasets.items():
        try:
            arenas[name] = make_arena(
                estimators[name],
                Data(*arrays),
                cvs[name](*arrays) if callable(cvs[name]) else cvs[name],
                scorings[name],
                n_repeats=n_repeats,
                seed=seed,
                independent_rows=independent_rows,
            )
        except InputError as error:
            raise InputError(f"In the data set {name!r}: {error}") from error
    folder = None if checkpoint is None else store.open_folder(checkpoint)
    outcomes = _run(arenas, list(_cells(arenas, folder)), n_jobs, verbose)
    _report_failures(outcomes)
    return collect(arenas, outcomes)


def _cells(arenas: dict[str, Arena], folder: Path | None) -> Iterator[Cell]:
    for data, arena in arenas.items():
        paths = store.record_paths(folder, arena) if folder else {}
        for method in arena.methods:
            searches = folder and store.search_folder(folder, method)
            for split in range(len(arena.design.splits)):
                yield Cell(data, method, split, paths.get((method, split)), searches)


def _run(
    arenas: dict[str, Arena], cells: list[Cell], n_jobs: int | None, verbose: int
) -> dict[Place, CellOutcome]:
    """Run the cells that the checkpoint lacks."""

    def cost(cell: Cell) -> float:
        is_search = isinstance(arenas[cell.data].methods[cell.method], Procedure)
        return 1 if is_search else ESTIMATOR_COST

    saved = [cell for cell in cells if cell.path and cell.path.exists()]
    outcomes = {cell.place: CellOutcome(store.load(cell.path)) for cell in saved if cell.path}
    # Searches go last: idle workers can help with those, and not with another estimator's fit.
    pending = sorted((cell for cell in cells if cell.place not in outcomes), key=cost)
    guesses = [Guess(repr((cell.data, cell.method)), cost(cell)) for cell in pending]
    with open_batch(partial(run_cell, arenas), guesses, n_jobs if pending else 1, verbose) as batch:
        batch.run(pending)
    return outcomes | {cell.place: each for cell, each in zip(pending, batch.results, strict=True)}


def _report_failures(outcomes: dict[Place, CellOutcome]) -> None:
    if failures := [(place, each.error) for place, each in outcomes.items() if each.error]:
        (data, method, _), error = failures[0]
        first = f"the first was {method!r} on {data!r}, with {error}"
        if len(failures) == len(outcomes):
            raise RunError(f"All {len(outcomes)} cells failed; {first}")
        message = f"{len(failures)} of {len(outcomes)} cells failed; {first}"
        warnings.warn(message, FitFailedWarning, stacklevel=3)
