"""Put a space, an objective, a backend and a toolbox together, and run them."""

import re
import time
import warnings
from collections import Counter
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from deap.base import Toolbox
from deap.tools import Logbook
from sklearn.exceptions import FitFailedWarning

from evo.backends import open_map
from evo.engine.finalists import steadiest
from evo.engine.global_random import seeded_globals
from evo.engine.ledger import Journal, Ledger, Row
from evo.engine.loop import Budget, Progress, evolve
from evo.engine.problem import Problem
from evo.engine.racing import run_task
from evo.engine.toolboxes import TOOLBOXES, completed
from evo.errors import InputError, RunError
from evo.models import first_settings, fit_cost, is_network
from evo.objective.data import Data, Indices, columns_with_gaps
from evo.objective.objective import Objective
from evo.objective.quiet import quiet
from evo.objective.scoring import Scoring
from evo.search.prior import find_prior
from evo.space import Candidate, Space


@dataclass(frozen=True)
class Plan:
    """Everything that decides the course of a search, its budget aside."""

    estimator: Any
    space: Space
    data: Data
    splits: list[tuple[Indices, Indices]]
    scoring: Any
    toolbox: Any
    population_size: int
    fast: bool
    racing: bool
    seed: int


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
    journal: Journal,
    on_generation: Callable[[Progress], bool],
) -> Outcome:
    """Run a search, or replay as much of it as the journal holds and go on from there."""
    deadline = time.time() + budget.max_time
    rng = np.random.default_rng(plan.seed)
    settings, cost = first_settings(plan.estimator), fit_cost(plan.estimator, plan.data.X)
    problem = Problem(plan.space, rng, plan.population_size, settings, cost)
    toolbox, turn = _make_toolbox(plan.toolbox, problem)
    tuning = bool(plan.space.params.genes)
    scoring = Scoring(plan.estimator, plan.scoring, plan.data, toolbox.smooth, tuning)
    splits = list(plan.splits)
    if has_finalists := toolbox.n_finalists and not top_score and is_network(plan.estimator):
        trained = np.unique(np.concatenate([train for train, _ in splits]))
        splits.append((trained, trained))
    objective = Objective(
        plan.estimator, plan.space.params, plan.data, splits, scoring, plan.seed, plan.fast
    )
    ledger = Ledger(toolbox, len(plan.splits), journal, plan.racing, deadline)
    if plan.space.masks:
        problem.find_prior = partial(find_prior, problem, objective.folds[: ledger.n_folds], ledger)
    proposes = toolbox.propose and budget.max_evaluations > 1
    if proposes:  # keep a row free for it
        budget = replace(budget, max_evaluations=budget.max_evaluations - 1)

    with open_map(n_jobs) as map_, quiet:
        toolbox.map, toolbox.evaluate = map_, partial(run_task, objective)
        if plan.space.masks:
            _refuse_unusable_gaps(plan, ledger)
        population, logbook, stopped_by = evolve(
            toolbox, problem, ledger, budget, on_generation, turn
        )
        favourite = None
        if has_finalists:
            favourite = steadiest(ledger, toolbox.n_finalists, all_rows=ledger.n_folds)
        if proposes and population:
            with turn():
                individual, floor = toolbox.propose(population)
            proposal = plan.space.candidate(plan.space.repair(*plan.space.parts(individual), rng))
            n_before = len(ledger.rows)
            ledger.finish(proposal, len(logbook) - 1)
            logbook[-1]["nevals"] += len(ledger.rows) - n_before
            if not top_score and proposal in ledger.rows and ledger.rows[proposal].fitness >= floor:
                favourite = proposal
        _report_failures(ledger, objective)
        winner = _confirmed_winner(ledger, objective, favourite, top_score)
    rows, evaluator = list(ledger.rows.values()), objective.description
    return Outcome(rows, winner, logbook, stopped_by, evaluator, ledger.n_fits)


def _make_toolbox(given: Any, problem: Problem) -> tuple[Toolbox, Callable[[], Any]]:
    """Give the toolbox, and a context in which to call its operators."""
    if isinstance(given, str) and given in TOOLBOXES:
        return completed(TOOLBOXES[given](problem), problem), ExitStack
    if not callable(given):
        names = ", ".join(map(repr, TOOLBOXES))
        raise InputError(f"toolbox must be {names} or a function that returns one, got {given!r}.")
    # A stream of its own, so that a built-in toolbox gives one result by name or as a function.
    seeds = problem.rng.spawn(1)[0]

    def turn() -> Any:
        return seeded_globals(int(seeds.integers(2**32)))

    with turn():
        return completed(given(problem), problem), turn


def _refuse_unusable_gaps(plan: Plan, ledger: Ledger) -> None:
    """Try the columns with gaps first: else a search would just avoid them, one failure a time."""
    masks, X = plan.space.masks, plan.data.X
    assert masks is not None
    gaps = columns_with_gaps(X)
    if gaps.any():
        order = np.argsort(-np.bincount(masks.bit_of, gaps), kind="stable")
        columns = masks.columns(masks.top(order, 2))
        (result,) = ledger.probe([(Candidate.of(columns), 0)])
        if result and re.search("NaN|infinity", result.error):
            names = np.asarray(getattr(X, "columns", np.arange(len(gaps))))[gaps][:5].tolist()
            raise InputError(
                f"X has NaN or infinity in {gaps.sum()} column(s), first {names}, which the "
                f"estimator refuses. Put an imputer in its pipeline. {result.error}"
            )


def _report_failures(ledger: Ledger, objective: Objective) -> None:
    failures = [
        (row.candidate, fold, result.error)
        for row in ledger.rows.values()
        for fold, result in row.results.items()
        if result.error
    ]
    if not ledger.complete:
        candidate, fold, message = failures[0]
        try:
            objective.score(candidate, fold, plain=True)  # to raise the estimator's own error
        except Exception as error:
            error.add_note(f"All {len(failures)} candidates of the search failed.")
            raise
        raise RunError(f"All {len(failures)} candidates failed; the first with {message}")
    if failures:
        message, count = Counter(message for *_, message in failures).most_common(1)[0]
        warnings.warn(
            f"{len(failures)} of {len(ledger.rows)} candidates failed, {count} of them with "
            f"{message}",
            FitFailedWarning,
            stacklevel=5,
        )


def _confirmed_winner(
    ledger: Ledger, objective: Objective, favourite: Candidate | None, top_score: bool
) -> Row:
    """Pick the winner and have scikit-learn itself score it, until a pick stands."""

    def merit(row: Row) -> tuple[float, ...]:
        first = row.score if top_score else row.fitness
        return row.candidate == favourite, first, row.fitness, -row.candidate.n_features

    confirmed: set[Candidate] = set()
    while rows := [row for row in ledger.rows.values() if row.status == "complete"]:
        winner = max(rows, key=merit)
        if objective.is_plain or winner.candidate in confirmed:
            return winner
        confirmed.add(winner.candidate)
        folds = range(ledger.n_folds)
        results = {k: objective(winner.candidate, k, plain=True) for k in folds}
        winner = ledger.revise(winner, results)
        # Near-ties may move a fitness a little; only a promised top score has to be checked again.
        by_score = top_score or not objective.scoring.smooth
        if winner.status == "complete" and (winner.candidate == favourite or not by_score):
            return winner
    error = next(result.error for result in results.values() if result.error)
    raise RunError(f"scikit-learn could not fit any candidate; the last failed with {error}")
