"""The record of a search: one row for each candidate that it has settled."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from evo.engine.racing import Heat, Race, Results, Status
from evo.engine.runner import Runner
from evo.space import Candidate

RECENT = 50  # complete candidates from which a race learns how much folds scatter


class Row(NamedTuple):
    """A settled candidate. ``score`` and ``fitness`` are fold means, and NaN unless complete."""

    candidate: Candidate
    generation: int
    status: Status
    results: Results
    score: float
    fitness: float


class Ledger:
    """Races candidates, and keeps their rows.

    A candidate races against the ``n_contenders``-th best of its rivals; 0 turns racing off.
    """

    def __init__(self, runner: Runner, n_folds: int, n_contenders: int) -> None:
        self.runner, self.n_folds = runner, n_folds
        self.n_contenders = n_contenders if n_folds > 1 else 0
        self.rows: dict[Candidate, Row] = {}
        self.complete: list[Row] = []
        self._best_by_size: dict[int, float] = {}

    def evaluate(
        self, candidates: Iterable[Candidate], generation: int, rivals: Sequence[Candidate] = ()
    ) -> None:
        """Give each new candidate a row, unless time runs out. It races against ``rivals``."""
        candidates = [each for each in dict.fromkeys(candidates) if each not in self.rows]
        heats = [
            self.runner.heat(candidate, range(self.n_folds))._replace(floors=floors)
            for candidate, floors in zip(candidates, self._floors(candidates, rivals), strict=True)
        ]
        if heats and not self.complete:  # even the shortest time limit must leave a result
            heats[0] = heats[0]._replace(deadline=math.inf)
        self._settle(heats, generation)

    def finish(self, candidate: Candidate, generation: int) -> None:
        """Run all the folds of a candidate, even if it was raced out before."""
        known = self.rows.get(candidate)
        heat = self.runner.heat(candidate, range(self.n_folds))
        self._settle([heat], known.generation if known else generation)

    def revise(self, row: Row, results: Results) -> Row:
        """Put other results in a row's place; the journal keeps what the search saw."""
        self._settle([Heat(row.candidate, range(self.n_folds), results)], row.generation)
        return self.rows[row.candidate]

    def _settle(self, heats: list[Heat], generation: int) -> None:
        self.runner.run(heats)
        for heat in heats:
            status, count = heat.advance()
            if status is Status.UNFINISHED:
                self.runner.out_of_time = True
            else:
                results = {fold: heat.done[fold] for fold in range(count)}
                self._add(heat.candidate, generation, status, results)

    def _add(self, candidate: Candidate, generation: int, status: Status, results: Results) -> None:
        score = fitness = math.nan
        if status is Status.COMPLETE:
            score = math.fsum(result.score for result in results.values()) / self.n_folds
            fitness = math.fsum(result.fitness for result in results.values()) / self.n_folds
        row = self.rows[candidate] = Row(candidate, generation, status, results, score, fitness)
        if status is Status.COMPLETE:
            self.complete.append(row)
            size = candidate.n_features
            self._best_by_size[size] = max(fitness, self._best_by_size.get(size, -math.inf))

    def _floors(
        self, candidates: list[Candidate], rivals: Sequence[Candidate]
    ) -> list[Sequence[float]]:
        """A candidate goes on while it may beat the last contender, or enter the Pareto front."""
        if not (self.n_contenders and rivals):
            return [() for _ in candidates]
        population = [self.rows[rival] for rival in rivals]
        last_contender = sorted(row.fitness for row in population)[-self.n_contenders :][0]
        race = Race(_fitness_by_fold(population), _fitness_by_fold(self.complete[-RECENT:]))
        sizes = sorted(self._best_by_size)
        front = np.maximum.accumulate([-math.inf, *(self._best_by_size[size] for size in sizes)])
        places = np.searchsorted(sizes, [each.n_features for each in candidates], side="right")
        return [race.floors(min(last_contender, bar)) for bar in front[places]]


def _fitness_by_fold(rows: Sequence[Row]) -> np.ndarray:
    return np.array([[result.fitness for result in row.results.values()] for row in rows])
