"""The default operators for a model's settings."""

from collections.abc import Callable, Sequence
from itertools import islice

from numpy.random import Generator

from evo.engine.operators import best, mutate_genes, tournament
from evo.engine.problem import Problem
from evo.method.constants import Method
from evo.space import Configuration, Individual


class SettingOperators:
    """Start from known settings, and keep to about their cost where a model has one.

    Large networks seldom score worse, so without a limit a search drifts to slow ones.
    """

    def __init__(self, problem: Problem, method: Method) -> None:
        self.problem, self.method = problem, method
        self.params, self.rng = problem.space.params, problem.rng
        self._untried = iter(problem.first_settings)
        self._slowest_known = 0.0
        self._n_children = 0

    def population(self, n: int) -> list[Configuration]:
        """Give the problem's first settings, each once, and then random ones."""
        known = islice(self._untried, n)
        first = [Configuration(self.params.encode(settings, self.rng)) for settings in known]
        self._slowest_known = max([self._slowest_known, *map(self._cost, first)])
        return first + [self._affordable(self._sample) for _ in range(n - len(first))]

    def select(self, population: Sequence[Individual], k: int) -> list[Individual]:
        """Hold tournaments among the best few."""
        parents = best(population, max(round(self.method.parent_share * len(population)), 2))
        # Without the spare draws, a stored search would replay another course.
        return tournament(parents, 2 * k, self.rng, ranked=True)[:k]

    def mutate(self, alleles: Configuration, rng: Generator) -> tuple[Configuration]:
        """Move one gene or a few, within the limit on cost."""

        def mutant() -> Configuration:
            return mutate_genes(Configuration(alleles), rng, self.params)[0]

        self._n_children += 1
        return (self._affordable(mutant),)

    def _sample(self) -> Configuration:
        return Configuration(self.params.sample(self.rng))

    def _affordable(self, draw: Callable[[], Configuration]) -> Configuration:
        """Give the first draw within the limit, or else the quickest. A long search raises it."""
        limit = self._slowest_known * max(self._n_children / self.method.thrifty_children, 1)
        draws = [draw()]
        while self._cost(draws[-1]) > limit and len(draws) < self.method.cost_draws:
            draws.append(draw())
        return min(draws, key=self._cost)

    def _cost(self, alleles: Sequence[float]) -> float:
        return self.problem.cost(self.params.decode(alleles)) if self.problem.cost else 0
