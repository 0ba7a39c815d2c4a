"""The default operators for a model's settings."""

from collections.abc import Callable, Sequence

from numpy.random import Generator

from evo.engine.operators import best, mutate_genes, tournament
from evo.engine.problem import Problem
from evo.method.constants import Method
from evo.space import Configuration, Individual


class SettingOperators:
    """Start from known settings, and take the quicker of two where a model has a cost.

    Large networks seldom score worse, so without that a search drifts to slow ones.
    """

    def __init__(self, problem: Problem, method: Method) -> None:
        self.problem, self.method = problem, method
        self.params, self.rng = problem.space.params, problem.rng

    def population(self, n: int) -> list[Configuration]:
        """Give up to half of the individuals the problem's first settings, and the rest random."""
        known = self.problem.first_settings[: 1 + n // 2]
        first = [Configuration(self.params.encode(settings, self.rng)) for settings in known]
        return first + [self._quicker(self._sample) for _ in range(n - len(known))]

    def select(self, population: Sequence[Individual], k: int) -> list[Individual]:
        """Take the quicker of two tournament winners among the best few."""
        parents = best(population, max(round(self.method.parent_share * len(population)), 2))
        winners = tournament(parents, 2 * k, self.rng, ranked=True)
        return [min(winners[at::k], key=self._cost) for at in range(k)]

    def mutate(self, alleles: Configuration, rng: Generator) -> tuple[Configuration]:
        """Take the quicker of two mutations."""
        return (self._quicker(lambda: mutate_genes(Configuration(alleles), rng, self.params)[0]),)

    def _sample(self) -> Configuration:
        return Configuration(self.params.sample(self.rng))

    def _quicker(self, draw: Callable[[], Configuration]) -> Configuration:
        return min(draw(), draw(), key=self._cost) if self.problem.cost else draw()

    def _cost(self, alleles: Sequence[float]) -> float:
        return self.problem.cost(self.params.decode(alleles)) if self.problem.cost else 0
