"""A cell is one method on one split of one data set. It is safe to run anywhere, or twice."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from sklearn.base import BaseEstimator
from sklearn.pipeline import Pipeline

from evo.assessment.fitting.calibration import usable_model
from evo.assessment.fitting.trial import Trial
from evo.assessment.jobs.progress import Beacon
from evo.assessment.jobs.study import with_predictions
from evo.assessment.procedure import Procedure
from evo.assessment.scores.responses import Tested
from evo.backends import cpu_time
from evo.comparison.arena import Arena
from evo.comparison.sizes import count_features
from evo.comparison.store import Record, save
from evo.objective.estimators import configured, fit
from evo.objective.quiet import quiet

type Place = tuple[str, str, int]


class Cell(NamedTuple):
    data: str
    method: str
    split: int  # its position among the data set's splits
    path: Path | None = None  # of its record in a checkpoint
    search_checkpoint: Path | None = None

    @property
    def place(self) -> Place:
        return self.data, self.method, self.split


class CellOutcome(NamedTuple):
    """A cell's record, or the error in its place."""

    record: Record | None = None
    error: str | None = None


def run_cell(arenas: dict[str, Arena], cell: Cell, beacon: Beacon | None) -> CellOutcome:
    """Run a cell and save it here, so that it is kept even if an earlier one never ends."""
    arena, start = arenas[cell.data], cpu_time()
    method = arena.methods[cell.method]
    try:
        if isinstance(method, Procedure):
            tested = _run_search(arena, method, cell, beacon)
        else:
            tested = _run_estimator(arena, method, cell)
    except Exception as error:
        return CellOutcome(error=f"{type(error).__name__}: {error}")
    responses = tested.responses.said if arena.design.pooled and tested.responses else {}
    record = Record(tested.scores, tested.n_features, cpu_time() - start, responses)
    if cell.path:
        save(record, cell.path)
    return CellOutcome(record)


def _run_search(arena: Arena, procedure: Procedure, cell: Cell, beacon: Beacon | None) -> Tested:
    split = arena.split_for(cell.method, cell.split)
    trial = procedure.trial(split, arena.design.in_blocks, beacon)
    search = trial.search.set_params(checkpoint=trial.search.checkpoint or cell.search_checkpoint)
    tested = trial.test(trial.run_search(search), trial.test_X(), getattr(search, "support_", None))
    if arena.design.pooled:  # the folds' responses must be on one scale
        tested = with_predictions(tested, trial, usable_model(trial))
    if tested.n_features is not None:
        return tested
    return _counted(tested, Pipeline([*trial.steps, (procedure.name, search)]), arena)


def _run_estimator(arena: Arena, estimator: BaseEstimator, cell: Cell) -> Tested:
    design, split = arena.design, arena.split_for(cell.method, cell.split)
    trial = Trial(arena.data, split, design.measure, design.in_blocks)
    model, train = configured(estimator, {}, split.seed), trial.train
    with quiet:
        fit(model, train.X, train.y, train.groups, None)
    return _counted(trial.test(model, trial.test_X()), model, arena)


def _counted(tested: Tested, model: BaseEstimator, arena: Arena) -> Tested:
    shape: tuple[int, ...] = getattr(arena.data.X, "shape", ())
    n_columns = shape[1] if len(shape) == 2 else getattr(model, "n_features_in_", None)
    return replace(tested, n_features=n_columns and count_features(model, n_columns))
