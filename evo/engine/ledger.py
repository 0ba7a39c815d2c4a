"""The record of a search: one row for each candidate that it has settled."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from evo.engine.own_fitness import OwnFitness
from evo.engine.racing import Heat, Race, Results, Status
from evo.engine.runner import Runner
from evo.space import Candidate

RECENT = 50  # complete candidates from which a race learns how much folds scatter


class Row(NamedTuple):
    """A settled candidate. Only a complete one has a mean score and a fitness."""

    candidate: Candidate
    generation: int
    status: Status
    results: Results
    score: float = math.nan
    objectives: tuple[float, ...] = (math.nan,)  # the fitness, or a user's several
    by_fold: Sequence[float] = ()  # what races compare: the smooth fitness, or else the score

    @property
    def fitness(self) -> float:
        return self.objectives[0]


class Ledger:
    """Races candidates, and keeps their rows.

    A candidate races against the ``n_contenders``-th best of its rivals; 0 turns racing off.
    """

    def __init__(
        self,
        runner: Runner,
        n_folds: int,
        n_contenders: int,
        smooth: bool,
        own_fitness: OwnFitness | None = None,
    ) -> None:
        self.smooth, self.own_fitness = smooth, own_fitness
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
            self.runner.heat(candidate, range(self.n_folds), floors, self.smooth)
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
        if status is not Status.COMPLETE:
            self.rows[candidate] = Row(candidate, generation, status, results)
            return
        scores = [result.score for result in results.values()]
        by_fold = [result.fitness for result in results.values()] if self.smooth else scores
        score, mean = math.fsum(scores) / self.n_folds, math.fsum(by_fold) / self.n_folds
        objectives = self.own_fitness(score, candidate) if self.own_fitness else (mean,)
        row = Row(candidate, generation, status, results, score, objectives, by_fold)
        self.rows[candidate] = row
        self.complete.append(row)
        size = candidate.n_features
        self._best_by_size[size] = max(mean, self._best_by_size.get(size, -math.inf))

    def _floors(
        self, candidates: list[Candidate], rivals: Sequence[Candidate]
    ) -> list[Sequence[float]]:
        """A candidate goes on while it may beat the last contender, or enter the Pareto front."""
        population, recent = [self.rows[rival] for rival in rivals], self.complete[-RECENT:]
        if not (self.n_contenders and rivals) or len(population[0].objectives) > 1:
            return [() for _ in candidates]  # a low score may still be best in another objective
        last_contender = sorted(row.fitness for row in population)[-self.n_contenders :][0]
        bars = [last_contender] * len(candidates)
        if own := self.own_fitness:
            scores = sorted(row.score for row in recent)
            bars = [own.score_needed(each, last_contender, scores) for each in candidates]
        sizes = sorted(self._best_by_size)
        front = np.maximum.accumulate([-math.inf, *(self._best_by_size[size] for size in sizes)])
        places = np.searchsorted(sizes, [each.n_features for each in candidates], side="right")
        race = Race(*(np.array([row.by_fold for row in rows]) for rows in (population, recent)))
        return race.floors(np.minimum(bars, front[places]))
