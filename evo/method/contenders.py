"""On a long table, decide among close contenders on many more rows than the search saw.

More rows show weaker features, and bear a more flexible model, than a sample does.
"""

import heapq
import math
from collections.abc import Sequence
from itertools import count

import numpy as np

from evo.engine.ledger import Ledger
from evo.engine.runner import Runner
from evo.method.constants import Method
from evo.method.prior import Alleles, Prior
from evo.method.start import FeatureProblem
from evo.space import Candidate, Individual, Real

PATIENCE = 2  # steps of growth without a gain


def best_on_more_rows(ledger: Ledger, n_finalists: int) -> Candidate | None:
    """Give the finalist that does best on the fold after the ledger's last."""
    finalists = heapq.nlargest(n_finalists, ledger.complete, key=lambda row: row.fitness)
    candidates = [row.candidate for row in finalists]
    merits = _fitnesses(ledger.runner, candidates, ledger.n_folds)
    return candidates[int(np.argmax(merits))] if np.isfinite(merits).any() else None


def refined(
    problem: FeatureProblem, prior: Prior, method: Method, individual: Individual
) -> Individual:
    """Try a subset with other settings, then with more features, and keep what does better."""
    space, masks = problem.space, problem.masks
    assert prior.long_order is not None

    def best(rivals: Sequence[Individual]) -> Individual:
        candidates = [space.candidate(rival) for rival in rivals]
        merits = _fitnesses(problem.runner, candidates, len(problem.folds))
        doublings = np.log2([candidate.n_features for candidate in candidates])
        return rivals[int(np.argmax(merits - method.doubling_price * prior.noise * doublings))]

    def with_settings(choices: Sequence[Alleles]) -> list[Individual]:
        bits = space.parts(individual)[0].bits
        return [individual, *(space.individual(bits, alleles) for alleles in choices)]

    individual = space.repair(*space.parts(individual), problem.rng)
    individual = best(with_settings(prior.other_kinds))
    chosen, alleles = space.parts(individual)
    order = prior.long_order[np.argsort(~chosen.bits[prior.long_order], kind="stable")]
    first_size, last_gain = masks.size(chosen.bits), -1
    for step in count():
        size = first_size + math.ceil(first_size / 4) * 2**step
        grown = space.individual(masks.top(order, size) & ~prior.constant, alleles)
        grown = space.repair(*space.parts(grown), problem.rng)
        if best([individual, grown]) is grown:
            individual, last_gain = grown, step
        if step - last_gain >= PATIENCE or size >= min(masks.max_features, method.start_max_size):
            break

    for at in space.params.movable(alleles):
        gene, now = space.params.genes[at], space.parts(individual)[1]
        if isinstance(gene, Real) and gene.log:
            values = [gene.repair(now[at] * method.setting_step**sign) for sign in (1, -1)]
            individual = best(with_settings([(*now[:at], x, *now[at + 1 :]) for x in values]))
    return individual


def _fitnesses(runner: Runner, candidates: Sequence[Candidate], fold: int) -> np.ndarray:
    results = runner.probe([(candidate, fold) for candidate in candidates])
    return np.array([each.fitness if each and not each.error else -np.inf for each in results])
