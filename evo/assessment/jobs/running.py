"""Run an assessment's jobs, in an order that keeps workers busy and the time left known."""

from collections.abc import Sequence
from itertools import groupby
from statistics import median_high
from typing import Any

import numpy as np

from evo.assessment.jobs.batch import open_batch
from evo.assessment.jobs.progress import Guess
from evo.assessment.jobs.study import FINAL, SEARCH, SHUFFLED, Job, Outcome, Study
from evo.assessment.outer import OuterSplit
from evo.search.base import GeneticSearchBase

OWN_COST = 0.1  # a guess for a user's baseline, in searches
SPARE_TIME = 10  # times its limit, for a final search whose like all ended in time


def run_jobs(
    study: Study, splits: Sequence[OuterSplit], shuffled: Sequence[OuterSplit], refit: bool
) -> list[Outcome]:
    """Each method's outcomes are in the order of its splits."""
    search = study.procedure.search
    costs = {name: rival.cost for name, rival in study.rivals.items() if not rival.follows_search}
    costs |= dict.fromkeys(study.own, OWN_COST)
    baselines = sorted(costs, key=costs.__getitem__, reverse=True)
    # With one test part, its own search is the final one.
    is_single = splits[-1].fold == 0
    keeps = refit and is_single
    searches = [Job(SEARCH, split, keeps and split is splits[0]) for split in splits]
    searches += [Job(SHUFFLED, split) for split in shuffled]
    final = [_final_job(study, splits)] if refit and not keeps else []

    # One split's quick baselines go first, so that their time is known and a fault shows early.
    # Then the longest jobs lead, so that the workers finish together.
    early = [Job(name, splits[0]) for name in baselines if costs[name] < 1]
    late = [Job(name, split) for name in baselines for split in splits]
    late = [job for job in late if job not in early]
    # Under a time limit, the final search's budget comes from the others.
    waits = bool(final) and search.max_time is not None
    jobs = early + searches + final + late if waits else early + final + searches + late

    def cost(job: Job) -> float:
        return costs.get(job.method, 1)

    guesses = [_guess(job, cost(job), search) for job in jobs]
    with open_batch(study, guesses, search.n_jobs, search.verbose) as batch:

        def run(some: list[Job]) -> None:
            in_turn = batch.would_leave_idle(sum(cost(job) >= 1 for job in some))
            for here, group in groupby(some, lambda job: in_turn and cost(job) >= 1):
                batch.run(list(group), here)

        if waits:
            run(early + searches)
            run([final[0]._replace(limits=_as_far_as(batch.results, search.max_time)), *late])
        else:
            run(jobs)
    return batch.results


def run_final(study: Study, splits: Sequence[OuterSplit], outcomes: Sequence[Outcome]) -> Outcome:
    """Run the final search of an assessment that ended without one."""
    limits = _as_far_as(outcomes, study.procedure.search.max_time)
    return study(_final_job(study, splits)._replace(limits=limits))


def _final_job(study: Study, splits: Sequence[OuterSplit]) -> Job:
    rows = splits[0].train if splits[-1].fold == 0 else np.arange(len(study.procedure.data.y))
    return Job(FINAL, OuterSplit(rows, rows[:0], splits[0].seed), keeps_model=True)


def _as_far_as(outcomes: Sequence[Outcome], max_time: float | None) -> dict[str, Any]:
    """Limits under which the final search gets as far as the assessed ones did.

    It has more rows, and may meet a busier machine. Under their time limit it could end much
    earlier in its course, and then their score would not describe it.
    """
    searches = [outcome.found for outcome in outcomes if outcome.found]
    if any(found.out_of_time for found in searches):
        reached = median_high(found.n_evaluations for found in searches)
        return {"max_time": None, "max_evaluations": reached}
    return {"max_time": max_time and SPARE_TIME * max_time}


def _guess(job: Job, cost: float, search: GeneticSearchBase) -> Guess:
    is_search = job.method in (SEARCH, SHUFFLED, FINAL)
    only_time = search.max_evaluations is None and search.n_generations is None
    seconds = search.max_time if cost == 1 and only_time else None
    return Guess(SEARCH if is_search else job.method, cost, seconds)
