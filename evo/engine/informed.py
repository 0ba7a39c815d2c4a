"""The operators that use a feature ranking. docs/method.md gives the reasons for them."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from evo.engine.operators import flip_balanced, tournament
from evo.engine.problem import Problem
from evo.space import BitString, Configuration, Individual, MaskSpace

RANK_JITTER = 0.5  # the standard deviation of a first individual's log ranks
SIZE_JITTER = 0.4  # and of its log size
FLIP_RATE = 0.05  # the share of its chosen bits that a child loses
EVEN_ROWS = 250  # with this many rows, the population's vote weighs as much as the ranking
CLEAR_GAIN = 4  # standard errors of fitness, which overfitting hardly explains


class Informed:
    """Starts near the ranking's top, mutates toward it, and ends on a compromise with it."""

    def __init__(self, problem: Problem) -> None:
        self.problem, self.space, self.rng = problem, problem.space, problem.rng
        self._first_fitness: float | None = None

    @property
    def masks(self) -> MaskSpace:
        """The space of masks, for the operators that are registered only with one."""
        assert self.space.masks is not None
        return self.space.masks

    @cached_property
    def _ranks(self) -> NDArray[np.float64]:
        """Each bit's rank from 1, in units of the prior's own subset."""
        prior = self.problem.prior
        return (prior.order.argsort() + 1) / self.masks.top(prior.order, prior.size).sum()

    @cached_property
    def _cumulative(self) -> NDArray[np.float64]:
        totals = np.cumsum((1 + self._ranks) ** -2)
        return totals / totals[-1]

    def population(self, n: int) -> list[Individual]:
        """Give the prior's subset, small ones that open the Pareto front, and variants of it."""
        if self.space.masks is None:
            return self._with_params([()] * n)
        prior = self.problem.prior
        ladder = [prior.size, *(2**step for step in range(n // 4) if 2**step < prior.size)]
        sizes = prior.size * self.rng.lognormal(0, SIZE_JITTER, n - len(ladder))
        exact = [self.masks.top(prior.order, size) for size in ladder]
        return self._with_params(exact + [self._variant(size) for size in sizes])

    def all_sizes(self, n: int) -> list[Individual]:
        """Give top-ranked subsets of every order of magnitude."""
        sizes = np.geomspace(self.masks.min_features, self.masks.max_features, n)
        return self._with_params([self._variant(size) for size in sizes])

    def select(self, population: Sequence[Individual], k: int) -> list[Individual]:
        """Hold tournaments of two, and note the fitness that the search started from."""
        if self._first_fitness is None:
            self._first_fitness = max(individual.fitness.values[0] for individual in population)
        return tournament(population, k, self.rng)

    def select_lean(self, population: Sequence[Configuration], k: int) -> list[Any]:
        """Take the smaller model of two tournament winners.

        Large networks seldom score worse, so without this a search drifts to slow ones.
        """
        winners: list[Any] = tournament(population, 2 * k, self.rng)
        return [min(winners[at::k], key=self.space.params.bulk) for at in range(k)]

    def mutate(self, mask: BitString, rng: Generator) -> tuple[BitString]:
        """Flip some chosen bits off, and as many on, the well-ranked ones most often."""
        return flip_balanced(mask, rng, self._cumulative, FLIP_RATE)

    def propose(self, population: Sequence[Individual]) -> tuple[Individual, float]:
        """Blend the leaders' vote with the ranking. Also give the fitness that it needs to win.

        On few rows a search mostly fits its folds' noise, so the vote counts for little, unless
        it gained more than noise can explain.
        """
        prior, leader = self.problem.prior, max(population, key=lambda each: each.fitness)
        top, clear = leader.fitness.values[0], CLEAR_GAIN * prior.noise
        odds = (prior.n_rows / EVEN_ROWS) ** 2
        if self._first_fitness is not None and clear:
            odds += min((top - self._first_fitness) / clear, 100) ** 6
        trust = odds / (1 + odds)
        voters = [each for each in population if each.fitness.values[0] >= top - prior.noise]
        masks = np.array([self.space.parts(voter)[0].bits for voter in voters])
        merit = trust * masks.mean(axis=0) + (1 - trust) / (1 + self._ranks**2)
        evolved = np.median([self.masks.size(mask) for mask in masks])
        size = round(evolved**trust * prior.size ** (1 - trust))
        bits = self.masks.top(np.argsort(-merit, kind="stable"), size) & ~prior.constant
        return self.space.individual(bits, self.space.parts(leader)[1]), top - clear

    def _variant(self, size: float) -> NDArray[np.bool_]:
        jittered = np.log(self._ranks) + self.rng.normal(0, RANK_JITTER, len(self._ranks))
        return self.masks.top(jittered.argsort(), round(size))

    def _with_params(self, masks: Sequence[object]) -> list[Individual]:
        """Give the first individual the estimator's own settings, and the others random ones."""
        params = self.space.params
        settings = [params.encode(self.problem.own_params, self.rng)]
        settings += [self._lean_sample() for _ in masks[1:]]
        return [self.space.individual(*parts) for parts in zip(masks, settings, strict=True)]

    def _lean_sample(self) -> list[float]:
        params = self.space.params
        first = params.sample(self.rng)
        return min(first, params.sample(self.rng), key=params.bulk) if params.bulk(first) else first
