"""Selection and variation that draw from a private generator."""

from bisect import bisect_left
from collections.abc import MutableSequence, Sequence
from itertools import compress

import numpy as np
from deap import tools
from numpy.random import Generator
from numpy.typing import NDArray

from evo.space import BitString, Configuration, Individual, Integer, ParamSpace


def best(individuals: Sequence[Individual], k: int) -> list[Individual]:
    """Give the ``k`` fittest. Of equals, the older stays."""
    return sorted(individuals, key=lambda each: each.fitness.wvalues, reverse=True)[:k]


def nondominated(individuals: Sequence[Individual], k: int) -> list[Individual]:
    """Give ``k`` survivors in order of Pareto rank, and of crowding within a rank (NSGA-II)."""
    chosen = tools.selNSGA2(individuals, k, nd="log")
    fronts = tools.sortLogNondominated(chosen, len(chosen))
    return [
        individual
        for front in fronts
        for individual in sorted(front, key=lambda each: -each.fitness.crowding_dist)
    ]


def tournament(
    individuals: Sequence[Individual], k: int, rng: Generator, ranked: bool = False
) -> list[Individual]:
    """Pick the better of two, ``k`` times. ``ranked`` individuals are in order already."""
    order = individuals if ranked else best(individuals, len(individuals))
    return [order[place] for place in rng.integers(len(order), size=(k, 2)).min(axis=1).tolist()]


def random_pairs(
    individuals: Sequence[Individual], k: int, rng: Generator, n_parents: int | None = None
) -> list[Individual]:
    """Pair the best ``n_parents`` at random, each once before any is taken again."""
    parents = best(individuals, n_parents or len(individuals))
    rounds = [rng.permutation(len(parents)) for _ in range(0, k, len(parents))]
    return [parents[place] for place in np.concatenate(rounds)[:k]]


def one_point(
    first: MutableSequence, second: MutableSequence, rng: Generator
) -> tuple[MutableSequence, MutableSequence]:
    """Swap the tails after a random point."""
    point = int(rng.integers(1, len(first)))
    first[point:], second[point:] = second[point:], first[point:]
    return first, second


def flip_bits(mask: BitString, rng: Generator, n_flips: int) -> tuple[BitString]:
    """Flip ``n_flips`` different bits, all equally likely."""
    mask.bits[rng.choice(len(mask), min(n_flips, len(mask)), replace=False)] ^= True
    return (mask,)


def flip_balanced(
    mask: BitString, rng: Generator, cumulative: NDArray[np.float64], rate: float
) -> tuple[BitString]:
    """Flip about as many bits on as off, so that a sparse mask stays sparse.

    ``cumulative`` is the running total of each bit's chance to be switched on, ending at 1.
    ``rate`` is the share of the chosen bits that is switched off.
    """
    # Memory views give plain numbers, several times sooner than an array does.
    chosen, totals = mask.bits.nonzero()[0].data, cumulative.data
    expected = max(rate * len(chosen), 0.7)
    n_off, n_on = rng.poisson(expected), rng.poisson(expected)
    draws = rng.random(n_off + n_on).tolist()
    for draw in draws[:n_off] if chosen else ():
        mask[chosen[int(draw * len(chosen))]] = 0
    for draw in draws[n_off:]:
        mask[bisect_left(totals, draw)] = 1
    return (mask,)


def mutate_genes(
    alleles: Configuration, rng: Generator, params: ParamSpace
) -> tuple[Configuration]:
    """Move one gene that has an effect, and each other one with a small chance."""
    if movable := _movable(alleles, params):
        chosen = [draw < 0.5 / len(movable) for draw in rng.random(len(movable)).tolist()]
        chosen[rng.integers(len(movable))] = True
        for at in compress(movable, chosen):
            alleles[at] = params.genes[at].mutate(alleles[at], rng)
    return (alleles,)


def step_integer(
    alleles: Configuration, rng: Generator, params: ParamSpace, max_step: int
) -> tuple[Configuration]:
    """Move one integer gene by 1 to ``max_step``; in a space without one, move any gene."""
    integers = [
        (at, gene)
        for at in _movable(alleles, params)
        if isinstance(gene := params.genes[at], Integer)
    ]
    if not integers:
        return mutate_genes(alleles, rng, params)
    at, gene = integers[rng.integers(len(integers))]
    alleles[at] = gene.step(alleles[at], max_step, rng)
    return (alleles,)


def _movable(alleles: Configuration, params: ParamSpace) -> list[int]:
    alleles[:] = params.repair(alleles)  # a user's crossover may have left the ranges
    return params.movable(alleles)
