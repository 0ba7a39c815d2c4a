"""The last individual, which a toolbox may put forward once the generations are over."""

from collections.abc import Sequence
from dataclasses import replace

from deap.tools import Logbook

from evo.engine.budget import Budget
from evo.engine.ledger import Ledger
from evo.engine.problem import Problem
from evo.engine.strategy import Strategy
from evo.space import Candidate, Individual


def with_room_for_proposal(strategy: Strategy, budget: Budget) -> tuple[Strategy, Budget]:
    """Keep a row of the budget free for the proposal, or do without it if there is only one."""
    if strategy.propose and budget.max_evaluations > 1:
        return strategy, replace(budget, max_evaluations=budget.max_evaluations - 1)
    return replace(strategy, propose=None), budget


def proposal(
    strategy: Strategy,
    problem: Problem,
    ledger: Ledger,
    logbook: Logbook,
    population: Sequence[Individual],
) -> Candidate | None:
    """Score the toolbox's last individual, and give it if it has the fitness that it needs."""
    if not (strategy.propose and population):
        return None
    with strategy.turn():
        individual, floor = strategy.propose(population)
    space, n_before = problem.space, len(ledger.rows)
    proposed = space.candidate(space.repair(*space.parts(individual), problem.rng))
    ledger.finish(proposed, len(logbook) - 1)
    logbook[-1]["nevals"] += len(ledger.rows) - n_before
    row = ledger.rows.get(proposed)
    return proposed if row and row.fitness >= floor else None
