"""The final choice of a feature search: a compromise between its leaders and its start."""

from collections.abc import Sequence

import numpy as np

from evo.method.masks import MaskOperators
from evo.space import Individual


def blend(operators: MaskOperators, population: Sequence[Individual]) -> tuple[Individual, float]:
    """Blend the leaders' vote with the ranking. Also give the fitness that it needs to win."""
    space, masks, prior = operators.space, operators.masks, operators.prior
    leader = operators.ranked(population)[0]
    top = operators.earned(leader)
    voters = [each for each in population if operators.earned(each) >= top - prior.noise]
    votes = np.array([space.parts(voter)[0].bits for voter in voters])

    trust = _trust(operators, top)
    merit = trust * votes.mean(axis=0) + (1 - trust) / (1 + operators.ranks**2)
    evolved_size = np.median([masks.size(vote) for vote in votes])
    size = round(evolved_size**trust * prior.size ** (1 - trust))
    bits = masks.top(np.argsort(-merit, kind="stable"), size) & ~prior.constant

    if prior.alleles and trust < operators.method.settings_trust:
        return space.individual(
            bits, prior.alleles
        ), top - operators.method.clear_gain * prior.noise
    # The leader's settings were tuned to its own subset, and may not suit this one.
    margin = 1 if space.params.genes else operators.method.clear_gain
    return space.individual(bits, space.parts(leader)[1]), top - margin * prior.noise


def _trust(operators: MaskOperators, top: float) -> float:
    """Give the vote's weight, from 0 to 1.

    On few rows a search mostly fits its folds' noise, so the vote counts for little, unless it
    gained more than noise can explain.
    """
    prior, method = operators.prior, operators.method
    odds = (prior.n_rows / method.even_rows) ** 2
    if operators.first_fitness is not None and prior.noise:
        gain = (top - operators.first_fitness) / (method.clear_gain * prior.noise)
        odds += min(gain, 100) ** 6
    return odds / (1 + odds)
