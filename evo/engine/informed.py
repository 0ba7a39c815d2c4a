"""The default search's operators. docs/method.md gives the reasons for them."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from evo.engine.operators import best, flip_balanced, mutate_genes, tournament
from evo.engine.problem import Problem
from evo.space import BitString, Configuration, Individual, MaskSpace

RANK_JITTER = 0.5  # the standard deviation of a first individual's log ranks
SIZE_JITTER = 0.4  # and of its log size
FLIP_RATE = 0.05  # the share of its chosen bits that a child loses
PARENT_SHARE = 0.4  # a search of settings has few generations, so only its best breed
EVEN_ROWS = 250  # with this many rows, the population's vote weighs as much as the ranking
LUCK = 8  # what a bit picked from many can add to a fitness by chance, in noise / √rows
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
    def _start_bits(self) -> int:
        return int(self.masks.top(self.problem.prior.order, self.problem.prior.size).sum())

    @cached_property
    def _ranks(self) -> NDArray[np.float64]:
        """Each bit's rank from 1, in units of the prior's own subset."""
        return (self.problem.prior.order.argsort() + 1) / self._start_bits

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
            self._first_fitness = max(map(self._earned, population))
        return tournament(self._ranked(population), k, self.rng, ranked=True)

    def survive(self, individuals: Sequence[Individual], k: int) -> list[Individual]:
        """Keep the fittest one, and those that have earned most."""
        fittest, *others = best(individuals, len(individuals))
        return [fittest, *self._ranked(others)[: k - 1]]

    def select_lean(self, population: Sequence[Configuration], k: int) -> list[Any]:
        """Take the quicker model of two tournament winners among the best few.

        Large networks seldom score worse, so without this a search drifts to slow ones.
        """
        parents = best(population, max(round(PARENT_SHARE * len(population)), 2))
        winners: list[Any] = tournament(parents, 2 * k, self.rng, ranked=True)
        return [min(winners[at::k], key=self._cost) for at in range(k)]

    def mutate_lean(self, alleles: Configuration, rng: Generator) -> tuple[Configuration]:
        """Take the quicker model of two mutations."""
        params = self.space.params
        return (self._leaner(lambda: mutate_genes(Configuration(alleles), rng, params)[0]),)

    def mutate(self, mask: BitString, rng: Generator) -> tuple[BitString]:
        """Flip some chosen bits off, and as many on, the well-ranked ones most often."""
        return flip_balanced(mask, rng, self._cumulative, FLIP_RATE)

    def propose(self, population: Sequence[Individual]) -> tuple[Individual, float]:
        """Blend the leaders' vote with the ranking. Also give the fitness that it needs to win.

        On few rows a search mostly fits its folds' noise, so the vote counts for little, unless
        it gained more than noise can explain.
        """
        prior, leader = self.problem.prior, self._ranked(population)[0]
        top, clear = self._earned(leader), CLEAR_GAIN * prior.noise
        odds = (prior.n_rows / EVEN_ROWS) ** 2
        if self._first_fitness is not None and clear:
            odds += min((top - self._first_fitness) / clear, 100) ** 6
        trust = odds / (1 + odds)
        voters = [each for each in population if self._earned(each) >= top - prior.noise]
        masks = np.array([self.space.parts(voter)[0].bits for voter in voters])
        merit = trust * masks.mean(axis=0) + (1 - trust) / (1 + self._ranks**2)
        evolved = np.median([self.masks.size(mask) for mask in masks])
        size = round(evolved**trust * prior.size ** (1 - trust))
        bits = self.masks.top(np.argsort(-merit, kind="stable"), size) & ~prior.constant
        # The leader's settings were tuned to its own subset, and may not suit this one.
        floor = top - (prior.noise if self.space.params.genes else clear)
        return self.space.individual(bits, self.space.parts(leader)[1]), floor

    def _earned(self, individual: Individual) -> float:
        """Give the fitness, less what luck can gain from each bit beyond the start's number."""
        prior, mask = self.problem.prior, self.space.parts(individual)[0]
        extra = max(int(np.count_nonzero(mask.bits)) - self._start_bits, 0)
        return individual.fitness.wvalues[0] - extra * LUCK * prior.noise / prior.n_rows**0.5

    def _ranked(self, individuals: Sequence[Individual]) -> list[Individual]:
        return sorted(individuals, key=lambda each: (-self._earned(each), -each.fitness.wvalues[1]))

    def _variant(self, size: float) -> NDArray[np.bool_]:
        jittered = np.log(self._ranks) + self.rng.normal(0, RANK_JITTER, len(self._ranks))
        return self.masks.top(jittered.argsort(), round(size))

    def _with_params(self, masks: Sequence[object]) -> list[Individual]:
        """Give the first individuals the problem's first settings, and the others random ones."""
        params, known = self.space.params, self.problem.first_settings[: 1 + len(masks) // 2]
        settings = [params.encode(each, self.rng) for each in known]
        settings += [self._leaner(lambda: params.sample(self.rng)) for _ in masks[len(known) :]]
        return [self.space.individual(*parts) for parts in zip(masks, settings, strict=True)]

    def _leaner(self, draw: Callable[[], Any]) -> Any:
        return min(draw(), draw(), key=self._cost) if self.problem.cost else draw()

    def _cost(self, alleles: Sequence[float]) -> float:
        return self.problem.cost(self.space.params.decode(alleles)) if self.problem.cost else 0
