"""What is assessed: a search, after any steps of a pipeline that ends in it."""

import copy
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.pipeline import Pipeline
from sklearn.utils import get_tags, indexable

from evo.assessment.fitting.partition import Steps, fit_steps
from evo.assessment.fitting.trial import Trial
from evo.assessment.jobs.progress import Beacon
from evo.assessment.outer import OuterSplit, find_ties, listed_splits, tied_splits
from evo.assessment.parts import column_names, part
from evo.assessment.scores.measure import NEED_POSITIVE, Measure, make_measure
from evo.assessment.splits import Split, restrict
from evo.errors import InputError
from evo.objective.data import Data, Table
from evo.search import inputs
from evo.search.base import GeneticSearchBase
from evo.search.folds import make_splits
from evo.search.selector import GeneticSelectorCV


@dataclass(frozen=True, eq=False)
class Procedure:
    """An unfitted search with its defaults settled, the steps before it, and their data."""

    search: GeneticSearchBase
    steps: Steps
    name: str  # of the search, as the pipeline's last step
    data: Data
    measure: Measure
    listed_inner: list[Split] | None
    seed: int
    ties: np.ndarray | None  # see `find_ties`

    def raw_trial(self, split: OuterSplit, in_blocks: bool) -> Trial:
        """The trial of a split, on the columns as they were given."""
        data = self.data if split.shuffled_y is None else replace(self.data, y=split.shuffled_y)
        search = clone(self.search).set_params(random_state=split.seed)
        if self.listed_inner:
            search.set_params(cv=restrict(self.listed_inner, split.train, len(data.y)))
        if self.ties is not None:
            if not isinstance(search.cv, int):  # a number of folds respects groups by itself
                ties, train = self.ties[split.train], part(data, split.train)
                search.set_params(cv=tied_splits(search.cv, train, split.seed, ties))
            data = replace(data, groups=self.ties)
        return Trial(data, split, self.measure, in_blocks, search.cv, search=search)

    @property
    def tied_data(self) -> Data:
        """The data, in which copies of a row are one group."""
        return self.data if self.ties is None else replace(self.data, groups=self.ties)

    def trial(self, split: OuterSplit, in_blocks: bool, beacon: Beacon | None) -> Trial:
        """The trial of a split, on the output of the steps."""
        return replace(self.raw_trial(split, in_blocks), beacon=beacon).after(self.steps)

    def check(self, split: OuterSplit) -> None:
        """Refuse a split whose training rows cannot be searched."""
        trial, name = self.raw_trial(split, False), f"Outer split {split.fold + 1}"
        try:
            inner = make_splits(trial.cv, trial.train, split.seed)
        except InputError as error:
            raise InputError(f"{name} leaves too little to search on: {error}") from error
        for y in (trial.train.y[rows] for rows, _ in inner):
            if self.data.classes is not None and (y == y[0]).all():
                raise InputError(
                    f"{name} would train on the class '{y[0]}' alone. The other classes have too "
                    "few rows or groups, or an ordered split met rows that are sorted by class."
                )


def take_apart(given: Any) -> tuple[Steps, str, GeneticSearchBase]:
    """The steps before the search, its name among them, and the search."""
    steps: Steps = []
    name = "search"
    while isinstance(given, Pipeline):
        *before, (name, given) = given.steps
        steps += before
    if not isinstance(given, GeneticSearchBase):
        raise InputError(
            "assess takes a GeneticSelectorCV, a GeneticSearchCV, or a pipeline that ends in "
            f"one, not {type(given).__name__}."
        )
    return steps, name, given


def make_procedure(
    given: Any, raw: Data, positive: Any, sensitivity: float | None, independent_rows: bool
) -> tuple[Procedure, Data, np.ndarray | None]:
    """Settle the defaults. Also give the data after the steps, and a selector's column names."""
    steps, name, search = take_apart(given)
    inputs.check_settings(search.get_params(deep=False))
    as_input = inputs.as_table if isinstance(search, GeneticSelectorCV) else _indexable
    X = _indexable(raw.X) if steps else as_input(raw.X)
    if isinstance(X, pd.DataFrame) and X.shape[1] > len(X):
        X = X.copy()  # as read, each column is an array of its own, which is slow to cut
    raw = replace(raw, X=X, y=inputs.as_target(raw.y))
    seed = inputs.draw_seed(copy.deepcopy(search.random_state or 0))
    # Fitted on all the rows, the steps only tell what kind of table they make.
    fitted, X = fit_steps(steps, raw, seed) if steps else ([], raw.X)
    X = as_input(X)
    search.mask_space(X)  # refuses impossible constraints
    names = output_names(fitted, raw.X, X) if isinstance(search, GeneticSelectorCV) else None
    # The default estimator is settled once, since it depends on the labels that it sees.
    estimator, space = search.resolve(X, raw.y)
    if get_tags(estimator).input_tags.pairwise:
        raise InputError("assess cannot split a precomputed kernel. Give it the features.")
    seen = inputs.make_data(estimator, X, raw.y, raw.groups, raw.weights)
    data = replace(seen, X=raw.X)

    measure = make_measure(estimator, search.main_scoring(), data, positive, sensitivity)
    search = copy.copy(search).set_params(estimator=estimator, param_space=space)
    search.set_params(refit=search.refit or True)
    if measure.name in NEED_POSITIVE and measure.positive not in (None, 1):
        search.set_params(scoring=measure.scoring, refit=True)
    if listed_inner := listed_splits(search.cv, data):
        search.set_params(cv=None)  # a generator could not be cloned
    ties = None if independent_rows else find_ties(data)
    return Procedure(search, steps, name, data, measure, listed_inner, seed, ties), seen, names


def output_names(steps: Steps, given: Any, X: Table) -> np.ndarray:
    """The names of the columns of X, which fitted steps made of the `given` table."""
    if hasattr(X, "columns") or not steps:
        return column_names(X)
    names = column_names(given) if len(getattr(given, "shape", ())) == 2 else None
    for _, step in steps:
        if hasattr(step, "get_feature_names_out"):
            with suppress(AttributeError, ValueError):  # a part of it cannot tell
                names = step.get_feature_names_out(names)
    if names is None or len(names) != X.shape[1]:
        return column_names(X)
    return np.array(names, object)


def _indexable(X: Table) -> Any:
    return indexable(X)[0]
