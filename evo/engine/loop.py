"""The generational loop."""

import math
import time
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from itertools import count, islice
from statistics import fmean

from deap.base import Toolbox
from deap.tools import Logbook

from evo.engine.breeding import Breeder
from evo.engine.ledger import Ledger
from evo.engine.problem import Problem
from evo.space import Candidate, Individual

FAILED_STARTS = 3  # first populations that may fail entirely before the search gives up


@dataclass(frozen=True)
class Budget:
    """When a search ends."""

    n_generations: float = math.inf
    max_evaluations: float = math.inf
    max_time: float = math.inf
    patience: float = math.inf


@dataclass(frozen=True)
class Progress:
    """What a callback gets after each generation. Generation 0 is the first population."""

    generation: int
    n_evaluations: int
    fraction: float  # of the budget that is closest to its end
    best_score: float
    population: Sequence[Individual]
    logbook: Logbook


def evolve(
    toolbox: Toolbox,
    problem: Problem,
    ledger: Ledger,
    budget: Budget,
    on_generation: Callable[[Progress], bool],
    turn: Callable[[], AbstractContextManager[object]],
) -> tuple[list[Individual], Logbook, str]:
    """Evolve until a limit is reached. Give the last population, the log, and that limit.

    Operators are called inside ``turn()``.
    """
    space, size = problem.space, problem.population_size
    breeder = Breeder(toolbox, space, problem.rng, ledger.rows)
    population: list[Individual] = []
    rivals: list[Candidate] = []
    logbook = Logbook()
    logbook.header = ["gen", "nevals", "max", "mean", "min", "fitness", "n_features"]
    best_score, best_fitness, last_gain = -math.inf, -math.inf, 0

    for attempt in count(1):
        generation, n_before = len(logbook), len(ledger.rows)
        with turn():
            brood = breeder.brood(population, toolbox.n_children if population else size)
        if not brood:
            return population, logbook, "space used up"
        room = int(min(len(brood), budget.max_evaluations - n_before))
        ledger.evaluate(islice(brood, room), generation, rivals if len(rivals) >= size else ())

        children = []
        for candidate, child in brood.items():
            if (row := ledger.rows.get(candidate)) and row.status == "complete":
                child.fitness.values = row.fitness, candidate.n_features
                children.append(child)
                best_score = max(best_score, row.score)
        if not population and not children:
            if attempt == FAILED_STARTS or len(ledger.rows) >= budget.max_evaluations:
                break
            continue
        with turn():
            population = list(toolbox.survive(population + children, size))
        rivals = [space.candidate(individual) for individual in population]

        rows = [ledger.rows[rival] for rival in rivals]
        scores, leader = [row.score for row in rows], max(rows, key=lambda row: row.fitness)
        logbook.record(
            gen=generation,
            nevals=len(ledger.rows) - (n_before if generation else 0),
            max=best_score,
            mean=fmean(scores),
            min=min(scores),
            fitness=leader.fitness,
            n_features=leader.candidate.n_features,
        )
        if leader.fitness > best_fitness:
            best_fitness, last_gain = leader.fitness, generation

        spent = {
            "n_generations": generation / budget.n_generations if budget.n_generations else 1,
            "max_evaluations": len(ledger.rows) / budget.max_evaluations,
            "max_time": 1 if ledger.out_of_time else _time_spent(ledger, budget),
        }
        fraction = min(max(spent.values()), 1)
        if on_generation(
            Progress(generation, len(ledger.rows), fraction, best_score, population, logbook)
        ):
            return population, logbook, "callback"
        spent["patience"] = (generation - last_gain) / budget.patience
        if reached := [limit for limit, share in spent.items() if share >= 1]:
            return population, logbook, reached[0]
    return population, logbook, "all failed"


def _time_spent(ledger: Ledger, budget: Budget) -> float:
    """Stay below 1: only the ledger calls time, so that a replay is never cut short."""
    if math.isinf(budget.max_time):
        return 0
    return min(1 - (ledger.deadline - time.time()) / budget.max_time, 0.99)
