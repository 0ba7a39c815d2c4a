"""The final choice of a feature search: a compromise between its leaders and its start."""

from collections.abc import Sequence

import numpy as np

from evo.method.masks import MaskOperators
from evo.space import Individual


def blend(operators: MaskOperators, population: Sequence[Individual]) -> tuple[Individual, float]:
    """Blend the leaders' vote with the ranking. Also give the fitness that it needs to win."""
    space, masks, prior = operators.space, operators.masks, operators.prior
    method, leader = operators.method, operators.ranked(population)[0]
    top = operators.earned(leader)
    voters = [each for each in population if operators.earned(each) >= top - prior.noise]
    votes = np.array([space.parts(voter)[0].bits for voter in voters])

    trust = _trust(operators, top)
    weight = trust**2  # picking among features overfits more than picking among settings
    is_cramped = prior.size == masks.max_features < masks.n_features  # then swaps have much to gain
    vote_weight = max(weight, method.least_vote) if is_cramped else weight
    merit = vote_weight * votes.mean(axis=0) + (1 - vote_weight) / (1 + operators.ranks**2)
    evolved_size = np.median([masks.size(vote) for vote in votes])
    size = round(prior.size * (evolved_size / prior.size) ** weight)
    bits = masks.top(np.argsort(-merit, kind="stable"), size) & ~prior.constant

    alleles, margin = space.parts(leader)[1], method.clear_gain
    if prior.alleles and trust < 1 / 2:
        alleles = prior.alleles
    elif alleles:  # they were tuned to the leader's own subset, and may not suit this one
        margin = 1
    return space.individual(bits, alleles), top - margin * prior.noise


def _trust(operators: MaskOperators, top: float) -> float:
    """Give how far the search is believed over the start, from 0 to 1.

    On few rows a search mostly fits its folds' noise, so it counts for little, unless it
    gained more than noise can explain.
    """
    prior, method = operators.prior, operators.method
    odds = (prior.n_rows / method.even_rows) ** 2
    if operators.first_fitness is not None and prior.noise:
        gain = (top - operators.first_fitness) / (method.clear_gain * prior.noise)
        odds += min(gain, 100) ** 6
    return odds / (1 + odds)
