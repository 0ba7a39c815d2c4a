"""Put a space, an objective, a backend and a toolbox together, and run them."""

import re
import time
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from deap.tools import Logbook

from evo.backends import open_map
from evo.engine.budget import Budget, Monitor, Progress
from evo.engine.global_random import seeded_globals
from evo.engine.ledger import Ledger, Row
from evo.engine.loop import evolve
from evo.engine.own_fitness import OwnFitness
from evo.engine.problem import Problem
from evo.engine.runner import Runner
from evo.engine.strategy import Strategy
from evo.engine.toolboxes import classic_toolbox
from evo.errors import InputError
from evo.method.finalists import steadiest
from evo.method.start import FeatureProblem
from evo.method.toolboxes import informed_toolbox, nsga2_toolbox
from evo.models import first_settings, fit_cost, recipe_of
from evo.objective.data import columns_with_gaps
from evo.objective.objective import Objective
from evo.objective.quiet import quiet
from evo.objective.scoring import Scoring
from evo.search.checkpoint import Checkpoint
from evo.search.plan import Plan
from evo.search.winner import confirmed_winner, report_failures
from evo.space import Candidate, Individual

TOOLBOXES: dict[str, Callable] = {
    "informed": informed_toolbox,
    "classic": classic_toolbox,
    "nsga2": nsga2_toolbox,
}
ONE_OBJECTIVE = ("informed", "classic", informed_toolbox, classic_toolbox)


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
        problem = _problem(plan, objective, runner)
        strategy = _strategy(plan.toolbox, problem)
        if objective.scoring.smooth and not strategy.smooth:
            objective = make_objective(plan, smooth=False)
            runner.use(objective, checkpoint.open(objective))
        checkpoint.warn_of_fresh_start()
        _refuse_unusable_gaps(plan, runner)
        if budget.max_evaluations == 1:
            strategy = replace(strategy, propose=None)
        if strategy.propose:  # keep a row free for it
            budget = replace(budget, max_evaluations=budget.max_evaluations - 1)

        ledger = _ledger(plan, strategy, runner)
        monitor = Monitor(plan.space, ledger, budget, on_generation)
        population, stopped_by = evolve(strategy, problem, ledger, monitor, plan.starts)

        favourite = _proposal(strategy, problem, ledger, monitor.logbook, population)
        if not (favourite or top_score) and recipe_of(plan.estimator).unsteady:
            favourite = steadiest(ledger, strategy.n_finalists)
        report_failures(ledger, objective)
        winner = confirmed_winner(ledger, objective, None if top_score else favourite, top_score)
    rows, evaluator = list(ledger.rows.values()), objective.description
    return Outcome(rows, winner, monitor.logbook, stopped_by, evaluator, runner.n_fits)


def make_objective(plan: Plan, smooth: bool) -> Objective:
    """Give the function that scores the plan's candidates."""
    params, splits = plan.space.params, plan.splits
    scoring = Scoring(plan.estimator, plan.scoring, plan.data, smooth, bool(params.genes))
    if recipe_of(plan.estimator).unsteady:  # one more fold, for the finalists' trial
        trained = np.unique(np.concatenate([train for train, _ in splits]))
        splits = [*splits, (trained, trained)]
    others = [
        Scoring(plan.estimator, each, plan.data, False) for each in plan.other_scorings.values()
    ]
    return Objective(
        plan.estimator, params, plan.data, splits, scoring, plan.seed, plan.fast, others
    )


def _problem(plan: Plan, objective: Objective, runner: Runner) -> Problem:
    X, rng = plan.data.X, np.random.default_rng(plan.seed)
    cost = fit_cost(plan.estimator, X.shape[1] if len(getattr(X, "shape", ())) == 2 else 1)
    known = plan.space, rng, plan.population_size, first_settings(plan.estimator), cost
    if plan.space.masks is None:
        return Problem(*known)
    folds = objective.folds[: len(plan.splits)]
    return FeatureProblem(*known, plan.fitness is not None, folds=folds, runner=runner)


def _ledger(plan: Plan, strategy: Strategy, runner: Runner) -> Ledger:
    own = None
    if plan.fitness is not None:
        own = OwnFitness(plan.fitness, plan.data.X.shape[1], plan.toolbox not in ONE_OBJECTIVE)
    n_contenders = strategy.n_contenders if plan.racing else 0
    return Ledger(runner, len(plan.splits), n_contenders, strategy.smooth, own)


def _strategy(toolbox: str | Callable, problem: Problem) -> Strategy:
    if isinstance(toolbox, str) and toolbox in TOOLBOXES:
        return Strategy.of(TOOLBOXES[toolbox](problem), problem)
    if not callable(toolbox):
        names = ", ".join(map(repr, TOOLBOXES))
        raise InputError(
            f"toolbox must be {names} or a function that returns one, got {toolbox!r}."
        )
    # A stream of its own, so that a built-in toolbox gives one result by name or as a function.
    seeds = problem.rng.spawn(1)[0]

    def turn() -> AbstractContextManager[None]:
        return seeded_globals(int(seeds.integers(2**32)))

    with turn():
        return Strategy.of(toolbox(problem), problem, turn)


def _proposal(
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
    proposal = space.candidate(space.repair(*space.parts(individual), problem.rng))
    ledger.finish(proposal, len(logbook) - 1)
    logbook[-1]["nevals"] += len(ledger.rows) - n_before
    row = ledger.rows.get(proposal)
    return proposal if row and row.fitness >= floor else None


def _refuse_unusable_gaps(plan: Plan, runner: Runner) -> None:
    """Try the columns with gaps first: else a search would just avoid them, one failure a time."""
    masks, X = plan.space.masks, plan.data.X
    if masks is None:
        return
    gaps = columns_with_gaps(X)
    if gaps.any():
        order = np.argsort(-np.bincount(masks.bit_of, gaps), kind="stable")
        columns = masks.columns(masks.top(order, 2))
        (result,) = runner.probe([(Candidate.of(columns), 0)])
        if result and re.search("NaN|infinity", result.error):
            names = np.asarray(getattr(X, "columns", np.arange(len(gaps))))[gaps][:5].tolist()
            raise InputError(
                f"X has NaN or infinity in {gaps.sum()} column(s), first {names}, which the "
                f"estimator refuses. Put an imputer in its pipeline. {result.error}"
            )
