"""Give DEAP's operators what they take for granted: a fitness that suits them, and global seeds."""

import random
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from copy import deepcopy
from functools import partial

import numpy as np
from deap import tools
from deap.tools.emo import assignCrowdingDist

from evo.space import Individual

type Choose = Callable[[Sequence[Individual], int], Sequence[Individual]]
_LOCK = threading.RLock()  # two searches in threads must take turns with the global generators


def with_needs_met(choose: Choose) -> Choose:
    """Wrap a registered selection operator, if it is one of DEAP's that needs it."""
    function = getattr(choose, "func", choose)
    if function in (tools.selRoulette, tools.selStochasticUniversalSampling):
        return partial(_on_positive_fitness, choose)
    if function is tools.selTournamentDCD:
        return partial(_in_fours, choose)
    return choose


def _on_positive_fitness(
    choose: Choose, population: Sequence[Individual], k: int
) -> list[Individual]:
    """A share of a wheel must be above 0, which the fitness of a ``neg_`` scorer is not."""
    values = [each.fitness.values[0] for each in population]
    if min(values) > 0:
        return list(choose(population, k))
    least_share = (max(values) - min(values)) / len(values) or 1
    shifted = [deepcopy(each) for each in population]
    for twin, value in zip(shifted, values, strict=True):
        twin.fitness.values = value - min(values) + least_share, *twin.fitness.values[1:]
    originals = {id(twin): each for twin, each in zip(shifted, population, strict=True)}
    return [originals[id(twin)] for twin in choose(shifted, k)]


def _in_fours(choose: Choose, population: Sequence[Individual], k: int) -> list[Individual]:
    """It compares crowding distances, and draws four at a time without replacement."""
    assignCrowdingDist(population)
    return list(choose(list(population) * 4 * (1 + k // len(population) // 4), k + -k % 4))[:k]


@contextmanager
def seeded_globals(seed: int) -> Iterator[None]:
    """Seed ``random`` and ``numpy.random`` for a block, and put the caller's states back."""
    with _LOCK:
        python_state, numpy_state = random.getstate(), np.random.get_state(legacy=False)
        random.seed(seed)
        np.random.seed(seed)
        try:
            yield
        finally:
            random.setstate(python_state)
            np.random.set_state(numpy_state)
