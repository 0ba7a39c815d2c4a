"""Put a space, an objective, a backend and a toolbox together, and run them."""

import time
from collections.abc import Callable
from typing import NamedTuple

from deap.tools import Logbook

from evo.backends import open_map
from evo.engine.budget import Budget, Monitor, Progress
from evo.engine.ledger import Ledger, Row
from evo.engine.loop import evolve
from evo.engine.proposal import proposal, with_room_for_proposal
from evo.engine.runner import Runner
from evo.method.contenders import best_on_more_rows
from evo.method.finalists import steadiest
from evo.models import recipe_of
from evo.objective.quiet import quiet
from evo.search.checkpoint import Checkpoint
from evo.search.parts import (
    make_ledger,
    make_objective,
    make_problem,
    make_strategy,
    refuse_unusable_gaps,
)
from evo.search.plan import Plan
from evo.search.winner import confirmed_winner, report_failures
from evo.space import Candidate


class Outcome(NamedTuple):
    """A finished search."""

    rows: list[Row]
    winner: Row
    logbook: Logbook
    stopped_by: str
    evaluator: str
    n_fits: int


def run_search(
    plan: Plan,
    budget: Budget,
    n_jobs: int | None,
    top_score: bool,
    checkpoint: Checkpoint,
    on_generation: Callable[[Progress], bool],
) -> Outcome:
    """Run a search, or replay as much of it as the checkpoint holds and go on from there."""
    deadline = time.time() + budget.max_time
    objective = make_objective(plan, smooth=plan.fitness is None)
    with open_map(n_jobs) as map_, quiet:
        runner = Runner(map_, objective, checkpoint.open(objective), deadline)
        problem = make_problem(plan, objective, runner)
        strategy = make_strategy(plan.toolbox, problem)
        if objective.scoring.smooth and not strategy.smooth:
            objective = make_objective(plan, smooth=False)
            runner.use(objective, checkpoint.open(objective))
        checkpoint.warn_of_fresh_start()
        refuse_unusable_gaps(plan, runner)

        ledger = make_ledger(plan, strategy, runner)
        strategy, budget = with_room_for_proposal(strategy, budget)
        monitor = Monitor(plan.space, ledger, budget, on_generation)
        population, stopped_by = evolve(strategy, problem, ledger, monitor, plan.starts)

        favourite = proposal(strategy, problem, ledger, monitor.logbook, population)
        if not (favourite or top_score):
            favourite = _best_finalist(plan, ledger, strategy.n_finalists)
        report_failures(ledger, objective)
        winner = confirmed_winner(ledger, objective, None if top_score else favourite, top_score)
    rows, evaluator = list(ledger.rows.values()), objective.description
    return Outcome(rows, winner, monitor.logbook, stopped_by, evaluator, runner.n_fits)


def _best_finalist(plan: Plan, ledger: Ledger, n_finalists: int) -> Candidate | None:
    if plan.is_sampled:
        return best_on_more_rows(ledger, n_finalists)
    return steadiest(ledger, n_finalists) if recipe_of(plan.estimator).unsteady else None
