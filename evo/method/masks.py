"""The default operators for feature masks."""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator

from evo.engine.operators import best, flip_balanced, tournament
from evo.method.constants import Method
from evo.method.settings import SettingOperators
from evo.method.start import FeatureProblem, Prior
from evo.space import BitString, Individual
from evo.space.masks import Bits


class MaskOperators:
    """Start near the ranking's top, mutate toward it, and make growth pay for itself."""

    def __init__(self, problem: FeatureProblem, prior: Prior, method: Method) -> None:
        self.space, self.masks, self.rng = problem.space, problem.masks, problem.rng
        self.prior, self.method = prior, method
        self.start_bits = int(self.masks.top(prior.order, prior.size).sum())
        self.ranks = (prior.order.argsort() + 1) / self.start_bits  # 1 at the start's edge
        self.first_fitness: float | None = None
        self._settings = SettingOperators(problem, method)
        chances = np.cumsum((1 + self.ranks) ** -2)
        self._cumulative = chances / chances[-1]

    def population(self, n: int) -> list[Individual]:
        """Give the prior's subset, small ones that open the Pareto front, and variants of it."""
        prior = self.prior
        ladder = [prior.size, *(2**step for step in range(n // 4) if 2**step < prior.size)]
        sizes = prior.size * self.rng.lognormal(0, self.method.size_jitter, n - len(ladder))
        exact = [self.masks.top(prior.order, size) for size in ladder]
        return self._with_settings(exact + [self._variant(size) for size in sizes])

    def all_sizes(self, n: int) -> list[Individual]:
        """Give top-ranked subsets of every order of magnitude."""
        sizes = np.geomspace(self.masks.min_features, self.masks.max_features, n)
        return self._with_settings([self._variant(size) for size in sizes])

    def select(self, population: Sequence[Individual], k: int) -> list[Individual]:
        """Hold tournaments of two, and note the fitness that the search started from."""
        if self.first_fitness is None:
            self.first_fitness = max(map(self.earned, population))
        return tournament(self.ranked(population), k, self.rng, ranked=True)

    def survive(self, individuals: Sequence[Individual], k: int) -> list[Individual]:
        """Keep the fittest one, and those that have earned most."""
        fittest, *others = best(individuals, len(individuals))
        return [fittest, *self.ranked(others)[: k - 1]]

    def mutate(self, mask: BitString, rng: Generator) -> tuple[BitString]:
        """Flip some chosen bits off, and as many on, the well-ranked ones most often."""
        return flip_balanced(mask, rng, self._cumulative, self.method.flip_rate)

    def earned(self, individual: Individual) -> float:
        """Give the fitness, less what luck can gain from each bit beyond the start's number."""
        n_bits = int(np.count_nonzero(self.space.parts(individual)[0].bits))
        growth = max(n_bits - self.start_bits, 0)
        price = growth * self.method.luck * self.prior.noise / self.prior.n_rows**0.5
        return individual.fitness.wvalues[0] - price

    def ranked(self, individuals: Sequence[Individual]) -> list[Individual]:
        """Order by what each has earned, and of equals the smaller first."""
        return sorted(individuals, key=lambda each: (-self.earned(each), -each.fitness.wvalues[1]))

    def _variant(self, size: float) -> Bits:
        jitter = self.rng.normal(0, self.method.rank_jitter, len(self.ranks))
        return self.masks.top((np.log(self.ranks) + jitter).argsort(), round(size))

    def _with_settings(self, masks: Sequence[Bits]) -> list[Individual]:
        settings = self._settings.population(len(masks))
        return [self.space.individual(*parts) for parts in zip(masks, settings, strict=True)]
