"""Run a candidate's folds one by one, and stop when it is clearly out."""

import math
import time
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from evo.fold_result import FoldResult
from evo.space import Candidate

CONFIDENCE = 1.0  # standard errors by which a candidate must trail the bar to be dropped


Results = dict[int, FoldResult]
Objective = Callable[[Candidate, int], FoldResult]


class Task(NamedTuple):
    """A candidate's folds, those of them that are done, and when to give up."""

    candidate: Candidate
    folds: Sequence[int]
    done: Results
    floors: Sequence[float] = ()  # the least total fitness that goes on after 1, 2, ... folds
    deadline: float = math.inf  # by the wall clock, which hosts share

    def advance(self) -> tuple[str, int]:
        """Give the status that the known results imply, and how many folds it rests on."""
        total = 0.0
        for count, fold in enumerate(self.folds):
            if 0 < count <= len(self.floors) and total < self.floors[count - 1]:
                return "raced out", count
            if (result := self.done.get(fold)) is None:
                return "unfinished", count
            if result.error:
                return "failed", count + 1
            total += result.fitness
        return "complete", len(self.folds)


def run_task(objective: Objective, task: Task) -> Results:
    """Run folds until the task is settled or time is up, and return all its results."""
    task = task._replace(done=dict(task.done))
    while True:
        status, count = task.advance()
        if status != "unfinished" or time.time() > task.deadline:
            return task.done
        task.done[task.folds[count]] = objective(task.candidate, task.folds[count])


class Race:
    """What the population's folds say about a newcomer's first few.

    Folds differ in difficulty, so a newcomer is compared fold by fold with the population's
    mean. After k of K folds, its mean over all is off by ``spread * sqrt(1/k - 1/K)``.

    Parameters
    ----------
    population : array of shape (n_individuals, n_folds)
        Fitness by fold of the individuals to beat.
    newcomers : array of shape (n_candidates, n_folds)
        The same for recent complete candidates, which show how much folds scatter.
    """

    def __init__(self, population: NDArray[np.float64], newcomers: NDArray[np.float64]) -> None:
        n_folds = population.shape[1]
        self._counts = np.arange(1, n_folds)
        ease = population.mean(axis=0) - population.mean()
        spread = math.sqrt((newcomers - ease).var(axis=1, ddof=1).mean())
        error = spread * np.sqrt(1 / self._counts - 1 / n_folds)
        self._offsets = ease.cumsum()[:-1] - CONFIDENCE * error * self._counts - 1e-9

    def floors(self, bar: float) -> list[float]:
        """Give the `Task.floors` of a candidate that needs a mean fitness of ``bar``."""
        return (bar * self._counts + self._offsets).tolist()
