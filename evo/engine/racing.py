"""Run a candidate's folds one by one, and stop when it is clearly out."""

import math
import time
from collections.abc import Callable, Sequence
from enum import StrEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from evo.fold_result import FoldResult
from evo.space import Candidate

CONFIDENCE = 1.0  # standard errors by which a candidate must trail the bar to be dropped


type Results = dict[int, FoldResult]
type ScoreFold = Callable[[Candidate, int], FoldResult]


class Status(StrEnum):
    """Where a candidate stands. Only a complete one has a mean, and can win."""

    UNFINISHED = "unfinished"
    COMPLETE = "complete"
    RACED_OUT = "raced out"
    FAILED = "failed"


class Heat(NamedTuple):
    """A candidate's folds, those of them that are done, and when to give up."""

    candidate: Candidate
    folds: Sequence[int]
    done: Results
    floors: Sequence[float] = ()  # the least total fitness that goes on after 1, 2, ... folds
    deadline: float = math.inf  # by the wall clock, which hosts share
    smooth: bool = True  # else the fitness is the score, whatever a result holds

    def advance(self, score: ScoreFold | None = None) -> tuple[Status, int]:
        """Give the status that the results imply, and how many folds it rests on.

        With ``score``, run the folds that are missing as it comes to them, while there is time.
        """
        candidate, folds, done, floors, deadline, smooth = self
        total = 0.0
        for count, fold in enumerate(folds):
            if 0 < count <= len(floors) and total < floors[count - 1]:
                return Status.RACED_OUT, count
            if (result := done.get(fold)) is None:
                if score is None or time.time() > deadline:
                    return Status.UNFINISHED, count
                result = done[fold] = score(candidate, fold)
            if result.error:
                return Status.FAILED, count + 1
            total += result.fitness if smooth else result.score
        return Status.COMPLETE, len(folds)


def run_heat(score: ScoreFold, heat: Heat) -> Results:
    """Run folds until the heat is settled or time is up, and return all its results."""
    own = heat._replace(done=heat.done.copy())
    own.advance(score)
    return own.done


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

    def floors(self, bars: NDArray[np.float64]) -> list[Sequence[float]]:
        """Give the `Heat.floors` of candidates that need a mean fitness of ``bars``."""
        return (bars[:, None] * self._counts + self._offsets).tolist()
