"""The record of a search, which is also its fitness cache."""

import math
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from deap.base import Toolbox

from evo.engine.racing import Race, Results, Task
from evo.fold_result import FoldResult
from evo.space import Candidate

RECENT = 50  # complete candidates from which a race learns how much folds scatter


@dataclass
class Journal:
    """Every fold result so far. A search is a function of these, so replaying it resumes it."""

    results: dict[Candidate, Results] = field(default_factory=dict)
    n_generations: int = 0  # finished ones, of which callbacks have already heard


class Row(NamedTuple):
    """A settled candidate. ``score`` and ``fitness`` are fold means, and NaN unless complete."""

    candidate: Candidate
    generation: int
    status: str
    results: Results
    score: float
    fitness: float


class Ledger:
    """Evaluates candidates through ``toolbox.map``, and never runs a fold twice."""

    def __init__(
        self, toolbox: Toolbox, n_folds: int, journal: Journal, racing: bool, deadline: float
    ) -> None:
        self.toolbox, self.n_folds, self.journal = toolbox, n_folds, journal
        self.racing, self.deadline = racing and n_folds > 1, deadline
        self.rows: dict[Candidate, Row] = {}
        self.complete: list[Row] = []
        self.out_of_time = False
        self.n_fits = 0  # that this run made, as opposed to found in the journal
        self._best_by_size: dict[int, float] = {}

    def evaluate(
        self, candidates: Iterable[Candidate], generation: int, rivals: Sequence[Candidate] = ()
    ) -> None:
        """Give each new candidate a row, unless time runs out. It races against ``rivals``."""
        candidates = [c for c in dict.fromkeys(candidates) if c not in self.rows]
        tasks = [
            self._task(candidate, range(self.n_folds))._replace(floors=floors)
            for candidate, floors in zip(candidates, self._floors(candidates, rivals), strict=True)
        ]
        if tasks and not self.complete:  # even the shortest time limit must leave a result
            tasks[0] = tasks[0]._replace(deadline=math.inf)
        self._settle(tasks, generation)

    def finish(self, candidate: Candidate, generation: int) -> None:
        """Run all the folds of a candidate, even if it was raced out before."""
        known = self.rows.get(candidate)
        task = self._task(candidate, range(self.n_folds))
        self._settle([task], known.generation if known else generation)

    def revise(self, row: Row, results: Results) -> Row:
        """Put other results in a row's place; the journal keeps what the search saw."""
        self._settle([Task(row.candidate, range(self.n_folds), results)], row.generation)
        return self.rows[row.candidate]

    def probe(self, trials: Sequence[tuple[Candidate, int]]) -> list[FoldResult | None]:
        """Run candidates on single folds, without adding rows. None means that time ran out."""
        self._run([self._task(candidate, [fold]) for candidate, fold in dict.fromkeys(trials)])
        return [self.journal.results[candidate].get(fold) for candidate, fold in trials]

    def _task(self, candidate: Candidate, folds: Sequence[int]) -> Task:
        done = self.journal.results.setdefault(candidate, {})
        return Task(candidate, folds, done, deadline=self.deadline)

    def _settle(self, tasks: list[Task], generation: int) -> None:
        self._run(tasks)
        for task in tasks:
            status, count = task.advance()
            if status == "unfinished":
                self.out_of_time = True
            else:
                results = {fold: task.done[fold] for fold in range(count)}
                self._add(task.candidate, generation, status, results)

    def _run(self, tasks: list[Task]) -> None:
        pending = [task for task in tasks if task.advance()[0] == "unfinished"]
        if pending:
            outcomes = self.toolbox.map(self.toolbox.evaluate, pending)
            for task, results in zip(pending, outcomes, strict=True):
                self.n_fits += len(results.keys() - task.done.keys())
                task.done.update(results)
            self.out_of_time |= time.time() > self.deadline

    def _add(self, candidate: Candidate, generation: int, status: str, results: Results) -> None:
        score = fitness = math.nan
        if status == "complete":
            score = math.fsum(result.score for result in results.values()) / self.n_folds
            fitness = math.fsum(result.fitness for result in results.values()) / self.n_folds
        row = self.rows[candidate] = Row(candidate, generation, status, results, score, fitness)
        if status == "complete":
            self.complete.append(row)
            size = candidate.n_features
            self._best_by_size[size] = max(fitness, self._best_by_size.get(size, -math.inf))

    def _floors(
        self, candidates: list[Candidate], rivals: Sequence[Candidate]
    ) -> list[Sequence[float]]:
        """A candidate goes on while it may beat the last contender, or enter the Pareto front."""
        if not (self.racing and rivals):
            return [() for _ in candidates]
        population = [self.rows[rival] for rival in rivals]
        weakest = sorted(row.fitness for row in population)[-self.toolbox.n_contenders :][0]
        by_fold = (
            np.array([[result.fitness for result in row.results.values()] for row in rows])
            for rows in (population, self.complete[-RECENT:])
        )
        race, sizes = Race(*by_fold), sorted(self._best_by_size)
        front = np.maximum.accumulate([-math.inf, *(self._best_by_size[size] for size in sizes)])
        bars = front[np.searchsorted(sizes, [c.n_features for c in candidates], side="right")]
        return [race.floors(min(weakest, bar)) for bar in bars]
