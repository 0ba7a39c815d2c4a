"""Make new candidates with a strategy's operators."""

from collections.abc import Callable, Container, Iterable, Sequence
from itertools import chain
from typing import NamedTuple

from numpy.random import Generator

from evo.engine.strategy import Genes, Strategy
from evo.space import BitString, Candidate, Configuration, Individual, Space
from evo.space.masks import Bits

ATTEMPTS = 5  # rounds of breeding that may go into filling a generation with new candidates
RANDOM_DRAWS = 200  # draws before a nearly used-up space is walked through in order

type Brood = dict[Candidate, Individual]


class Start(NamedTuple):
    """What a user lays down of a first individual."""

    bits: Bits | None
    alleles: dict[int, float]  # by position


class Breeder:
    """Makes valid individuals whose candidates are not in ``seen``."""

    def __init__(
        self, strategy: Strategy, space: Space, rng: Generator, seen: Container[Candidate]
    ) -> None:
        self.strategy, self.space, self.rng, self.seen = strategy, space, rng, seen

    def first_brood(self, starts: Sequence[Start], count: int) -> Brood:
        """Give all the starts, and the toolbox's own individuals up to ``count`` in all."""
        own = self.brood([], count)
        if not (starts and own):
            return own
        mask, alleles = self.space.parts(next(iter(own.values())))  # for what a start leaves open
        brood: Brood = {}
        for start in starts:
            genes = [start.alleles.get(at, allele) for at, allele in enumerate(alleles)]
            individual = self.space.individual(mask if start.bits is None else start.bits, genes)
            self._admit([individual], brood, len(starts))
        if len(brood) < count:
            self._admit(own.values(), brood, count)
        return brood

    def brood(self, population: list[Individual], count: int) -> Brood:
        """Give up to ``count`` new individuals, and none only when the space is used up."""
        brood: Brood = {}
        with self.strategy.turn():
            for _ in range(ATTEMPTS):
                if population:
                    genomes = self._children(population, count - len(brood))
                else:
                    genomes = [self.space.parts(each) for each in self.strategy.population(count)]
                repaired = (self.space.repair(*parts, self.rng) for parts in genomes)
                self._admit(repaired, brood, count)
                if len(brood) == count:
                    break
        if not brood:  # the operators reach nothing new from here
            draws = (self.space.sample(self.rng) for _ in range(RANDOM_DRAWS))
            self._admit(chain(draws, self.space.members()), brood, count)
        return brood

    def _admit(self, individuals: Iterable[Individual], brood: Brood, count: int) -> None:
        for individual in individuals:
            if (candidate := self.space.candidate(individual)) not in self.seen:
                brood.setdefault(candidate, individual)
            if len(brood) == count:
                return

    def _children(self, population: list[Individual], count: int) -> list[tuple[Genes, Genes]]:
        """Cross and mutate part by part, so that a stock operator fits a joint genome too."""
        strategy = self.strategy
        parents = [self.space.parts(p) for p in strategy.select(population, count + count % 2)]
        masks = self._cross([mask for mask, _ in parents], BitString)
        settings = self._cross([alleles for _, alleles in parents], Configuration)
        if self.space.masks:
            masks = [strategy.mutate(mask)[0] for mask in masks]
        if self.space.params.genes:
            mutate = strategy.mutate_params if self.space.masks else strategy.mutate
            settings = [mutate(alleles)[0] for alleles in settings]
        return list(zip(masks, settings, strict=True))

    def _cross(self, parents: list[Genes], copy: Callable[[Genes], Genes]) -> list[Genes]:
        if not any(map(len, parents)):  # the space lacks this part
            return parents
        parts = [copy(each) for each in parents]
        for second in range(1, len(parts), 2):
            if len(parts[second]) > 1:  # one gene has no point to cut at
                pair = slice(second - 1, second + 1)
                parts[pair] = self.strategy.mate(*parts[pair])
        return parts
