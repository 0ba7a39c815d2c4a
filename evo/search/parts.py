"""Make, from a plan, the parts that `run_search` puts together."""

import re
from collections.abc import Callable
from contextlib import AbstractContextManager

import numpy as np

from evo.engine.ledger import Ledger
from evo.engine.own_fitness import OwnFitness
from evo.engine.problem import Problem
from evo.engine.runner import Runner
from evo.engine.stock import seeded_globals
from evo.engine.strategy import Strategy
from evo.engine.toolboxes import classic_toolbox
from evo.errors import InputError
from evo.method.start import FeatureProblem
from evo.method.toolboxes import informed_toolbox, nsga2_toolbox
from evo.models import first_settings, fit_cost, recipe_of
from evo.objective.data import columns_with_gaps
from evo.objective.objective import Objective
from evo.objective.scoring import Scoring
from evo.search.plan import Plan
from evo.space import Candidate

TOOLBOXES: dict[str, Callable] = {
    "informed": informed_toolbox,
    "classic": classic_toolbox,
    "nsga2": nsga2_toolbox,
}
ONE_OBJECTIVE = ("informed", "classic", informed_toolbox, classic_toolbox)


def make_objective(plan: Plan, smooth: bool) -> Objective:
    """Give the function that scores the plan's candidates."""
    params, (splits, long_split) = plan.space.params, plan.samples()
    scoring = Scoring(plan.estimator, plan.scoring, plan.data, smooth, bool(params.genes))
    # The finalists may need one more fold.
    if long_split:
        splits = [*splits, long_split]
    elif recipe_of(plan.estimator).unsteady:
        trained = np.unique(np.concatenate([train for train, _ in splits]))
        splits = [*splits, (trained, trained)]
    others = [
        Scoring(plan.estimator, each, plan.data, False) for each in plan.other_scorings.values()
    ]
    return Objective(
        plan.estimator, params, plan.data, splits, scoring, plan.seed, plan.fast, others
    )


def make_problem(plan: Plan, objective: Objective, runner: Runner) -> Problem:
    """Give what the toolbox function gets."""
    X, rng = plan.data.X, np.random.default_rng(plan.seed)
    cost = fit_cost(plan.estimator, X.shape[1] if len(getattr(X, "shape", ())) == 2 else 1)
    known = plan.space, rng, plan.population_size, first_settings(plan.estimator), cost
    if plan.space.masks is None:
        return Problem(*known)
    folds = objective.folds[: len(plan.splits)]
    long_fold = objective.folds[-1] if plan.is_sampled else None
    has_own_fitness = plan.fitness is not None
    return FeatureProblem(*known, has_own_fitness, folds=folds, runner=runner, long_fold=long_fold)


def make_ledger(plan: Plan, strategy: Strategy, runner: Runner) -> Ledger:
    """Give the empty record of the search."""
    own = None
    if plan.fitness is not None:
        own = OwnFitness(plan.fitness, plan.data.X.shape[1], plan.toolbox not in ONE_OBJECTIVE)
    n_contenders = strategy.n_contenders if plan.racing else 0
    return Ledger(runner, len(plan.splits), n_contenders, strategy.smooth, own)


def make_strategy(toolbox: str | Callable, problem: Problem) -> Strategy:
    """Call the toolbox function, given by name or as itself."""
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


def refuse_unusable_gaps(plan: Plan, runner: Runner) -> None:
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
