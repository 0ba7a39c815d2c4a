"""How far a search is, and when it ends."""

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import fmean

from deap.tools import Logbook

from evo.engine.ledger import Ledger, Row
from evo.engine.measures import Front, diversity
from evo.space import Candidate, Individual, Space


@dataclass(frozen=True)
class Budget:
    """When a search ends."""

    n_generations: float = math.inf
    max_evaluations: float = math.inf
    max_time: float = math.inf
    patience: float = math.inf


@dataclass(frozen=True)
class Progress:
    """What a callback gets after each generation.

    Parameters
    ----------
    generation : int
        0 is the first population.
    n_evaluations : int
        Candidates so far.
    fraction : float
        How much is spent of the budget that is closest to its end.
    best_score : float
    population : list of individuals
    logbook : deap.tools.Logbook

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> from evo import GeneticSelectorCV
    >>> selector = GeneticSelectorCV(callbacks=lambda progress: progress.generation == 1)
    >>> selector.fit(*load_wine(return_X_y=True)).stopped_by_
    'callback'
    """

    generation: int
    n_evaluations: int
    fraction: float
    best_score: float
    population: Sequence[Individual]
    logbook: Logbook


class Monitor:
    """Logs each generation, tells the callbacks, and says when to stop."""

    def __init__(
        self,
        space: Space,
        ledger: Ledger,
        budget: Budget,
        on_generation: Callable[[Progress], bool],
    ) -> None:
        self.ledger, self.budget, self.on_generation = ledger, budget, on_generation
        self.logbook = Logbook()
        self.logbook.header = ["gen", "nevals", "max", "mean", "min", "fitness", "n_features"]
        self.logbook.header += ["diversity", "hypervolume"] if space.masks else ["diversity"]
        self._n_features, self._front = space.masks.n_features if space.masks else 0, Front()
        self._n_logged = self._n_complete = self._last_gain = 0
        self._best_score = self._best_fitness = -math.inf

    @property
    def generation(self) -> int:
        """The number of the generation that is being made."""
        return len(self.logbook)

    def room(self, wanted: int) -> int:
        """Give how many of so many new candidates the budget allows."""
        return int(min(wanted, self.budget.max_evaluations - len(self.ledger.rows)))

    def finish_generation(
        self, population: Sequence[Individual], candidates: Sequence[Candidate]
    ) -> str:
        """Log a generation, and name the limit that ends the search; an empty text if none."""
        generation, budget, n_rows = self.generation, self.budget, len(self.ledger.rows)
        self._record(candidates)
        spent = {
            "n_generations": generation / budget.n_generations if budget.n_generations else 1,
            "max_evaluations": n_rows / budget.max_evaluations,
            "max_time": self._time_spent(),
        }
        fraction = min(max(spent.values()), 1)
        now = Progress(generation, n_rows, fraction, self._best_score, population, self.logbook)
        if self.on_generation(now):
            return "callback"
        spent["patience"] = (generation - self._last_gain) / budget.patience
        return next((limit for limit, share in spent.items() if share >= 1), "")

    def _record(self, candidates: Sequence[Candidate]) -> None:
        ledger = self.ledger
        rows = [ledger.rows[candidate] for candidate in candidates]
        scores, leader = [row.score for row in rows], max(rows, key=lambda row: row.fitness)
        new = ledger.complete[self._n_complete :]
        self._best_score = max([self._best_score, *(row.score for row in new)])
        measures = {"diversity": diversity(candidates, self._n_features)}
        if self._n_features:
            self._front.add([self._point(row) for row in new])
            measures["hypervolume"] = self._front.hypervolume
        if leader.fitness > self._best_fitness:
            self._best_fitness, self._last_gain = leader.fitness, self.generation
        self.logbook.record(
            gen=self.generation,
            nevals=len(ledger.rows) - self._n_logged,
            max=self._best_score,
            mean=fmean(scores),
            min=min(scores),
            fitness=leader.fitness,
            n_features=leader.candidate.n_features,
            **measures,
        )
        self._n_logged, self._n_complete = len(ledger.rows), len(ledger.complete)

    def _point(self, row: Row) -> tuple[float, ...]:
        """Give a user's several objectives; or the score, and how much of X is left out."""
        if len(row.objectives) > 1:
            return row.objectives
        return row.score, 1 - row.candidate.n_features / (self._n_features + 1)

    def _time_spent(self) -> float:
        """Stay below 1 until the runner calls time, so that a replay is never cut short."""
        runner, max_time = self.ledger.runner, self.budget.max_time
        if runner.out_of_time:
            return 1
        if math.isinf(max_time):
            return 0
        return min(1 - (runner.deadline - time.time()) / max_time, 0.99)
