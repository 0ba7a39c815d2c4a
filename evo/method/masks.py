"""The default operators for feature masks."""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator

from evo.engine.operators import best, flip_balanced, tournament
from evo.method.constants import Method
from evo.method.prior import Alleles, Prior, Subset
from evo.method.settings import SettingOperators
from evo.method.start import FeatureProblem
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
        self._best_by_size: dict[int, Individual] = {}  # of small subsets, for the front
        self._parents: Sequence[Individual] = ()
        self._ranked_parents: Sequence[Individual] = ()
        self._sheltered = np.flatnonzero(prior.sheltered)
        chances = np.cumsum((1 + self.ranks) ** -2)
        self._cumulative = chances / chances[-1]

    def population(self, n: int) -> list[Individual]:
        """Give the prior's subset, small ones that open the Pareto front, and variants of it."""
        prior = self.prior
        exact = [Subset(prior.order, prior.size, prior.alleles), *prior.smaller[: n // 2]]
        sizes = prior.size * self.rng.lognormal(0, self.method.size_jitter, n - len(exact))
        masks = [self.masks.top(each.order, each.size) for each in exact]
        masks += [self._variant(size) for size in sizes]
        return self._individuals(masks, [each.alleles for each in exact])

    def all_sizes(self, n: int) -> list[Individual]:
        """Give top-ranked subsets of every order of magnitude."""
        sizes = np.geomspace(self.masks.min_features, self.masks.max_features, n)
        return self._individuals([self._variant(size) for size in sizes], [])

    def spread(self, n: int) -> list[Individual]:
        """Give the usual start and all sizes, half each, for a fitness that may favour any size."""
        return self.population(n - n // 2) + self.all_sizes(n // 2)

    def select(self, population: Sequence[Individual], k: int) -> list[Individual]:
        """Hold tournaments of two, and let some of the best small subsets breed with themselves."""
        if population is not self._parents:  # a generation may take several rounds of breeding
            self._parents, self._ranked_parents = population, self.ranked(population)
        if self.first_fitness is None:
            self.first_fitness = self.earned(self._ranked_parents[0])
        small = [each for _, each in sorted(self._best_by_size.items())]
        n_pairs = round(self.method.front_share * k / 2) if small else 0
        pairs = self.rng.integers(len(small) or 1, size=n_pairs).repeat(2)
        parents = tournament(self._ranked_parents, k - len(pairs), self.rng, ranked=True)
        return [small[at] for at in pairs] + parents

    def survive(self, individuals: Sequence[Individual], k: int) -> list[Individual]:
        """Keep the fittest one, and those that have earned most."""
        by_fitness = best(individuals, len(individuals))
        small = min(self.method.front_sizes[-1], self.prior.size - 1)
        for individual in by_fitness:
            if (size := int(-individual.fitness.wvalues[1])) <= small:
                known = self._best_by_size.setdefault(size, individual)
                if individual.fitness.wvalues > known.fitness.wvalues:
                    self._best_by_size[size] = individual
        return [by_fitness[0], *self.ranked(by_fitness[1:])[: k - 1]]

    def mutate(self, mask: BitString, rng: Generator) -> tuple[BitString]:
        """Flip some chosen bits off, and as many on, the well-ranked ones most often."""
        return flip_balanced(mask, rng, self._cumulative, self.method.flip_rate)

    def earned(self, individual: Individual) -> float:
        """Give the fitness, less what luck can gain by growth and by dropping sheltered bits."""
        bits = self.space.parts(individual)[0].bits
        changes = max(int(np.count_nonzero(bits)) - self.start_bits, 0)
        if len(self._sheltered):
            changes += len(self._sheltered) - int(np.count_nonzero(bits[self._sheltered]))
        price = changes * self.method.luck * self.prior.noise / self.prior.n_rows**0.5
        return individual.fitness.wvalues[0] - price

    def ranked(self, individuals: Sequence[Individual]) -> list[Individual]:
        """Order by what each has earned, and of equals the smaller first."""
        return sorted(individuals, key=lambda each: (-self.earned(each), -each.fitness.wvalues[1]))

    def _variant(self, size: float) -> Bits:
        jitter = self.rng.normal(0, self.method.rank_jitter, len(self.ranks))
        return self.masks.top((np.log(self.ranks) + jitter).argsort(), round(size))

    def _individuals(self, masks: Sequence[Bits], chosen: list[Alleles]) -> list[Individual]:
        """Join the masks to the start's settings or, where it chose none, to varied ones."""
        settings: Sequence[Sequence[float]]
        if self.prior.alleles:
            settings = chosen + [self.prior.alleles] * (len(masks) - len(chosen))
        else:
            settings = self._settings.population(len(masks))
        return [self.space.individual(*parts) for parts in zip(masks, settings, strict=True)]
