"""The generational loop."""

from collections.abc import Sequence
from itertools import islice

from evo.engine.breeding import Breeder, Brood, Start
from evo.engine.budget import Monitor
from evo.engine.ledger import Ledger
from evo.engine.problem import Problem
from evo.engine.racing import Status
from evo.engine.strategy import Strategy
from evo.space import Candidate, Individual

FAILED_STARTS = 3  # first populations that may fail entirely before the search gives up


def evolve(
    strategy: Strategy,
    problem: Problem,
    ledger: Ledger,
    monitor: Monitor,
    starts: Sequence[Start] = (),
) -> tuple[list[Individual], str]:
    """Vary, evaluate and select until a limit is reached. Give the population and that limit."""
    space, size = problem.space, problem.population_size
    breeder = Breeder(strategy, space, problem.rng, ledger.rows)
    population: list[Individual] = []
    children = _first_children(breeder, size, starts, ledger, monitor)
    if not children:
        return population, "all failed"

    while True:
        with strategy.turn():
            population = list(strategy.survive(population + children, size))
        candidates = [
            getattr(each, "candidate", None) or space.candidate(each) for each in population
        ]
        if limit := monitor.finish_generation(population, candidates):
            return population, limit
        brood = breeder.brood(population, strategy.n_children)
        if not brood:
            return population, "space used up"
        rivals = candidates if len(candidates) >= size else []  # else there is room for all
        children = _evaluated(brood, ledger, monitor, rivals)


def _first_children(
    breeder: Breeder, size: int, starts: Sequence[Start], ledger: Ledger, monitor: Monitor
) -> list[Individual]:
    for _ in range(FAILED_STARTS):
        if children := _evaluated(breeder.first_brood(starts, size), ledger, monitor, rivals=[]):
            return children
    return []


def _evaluated(
    brood: Brood, ledger: Ledger, monitor: Monitor, rivals: Sequence[Candidate]
) -> list[Individual]:
    """Give the children that ran all their folds, each with its fitness."""
    ledger.evaluate(islice(brood, monitor.room(len(brood))), monitor.generation, rivals)
    children = []
    for candidate, child in brood.items():
        if (row := ledger.rows.get(candidate)) and row.status is Status.COMPLETE:
            child.fitness.assign(row.objectives, candidate.n_features)
            child.candidate = candidate
            children.append(child)
    return children
