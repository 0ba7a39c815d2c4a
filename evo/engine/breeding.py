"""Make new candidates with a toolbox's operators."""

from collections.abc import Container, Iterable
from itertools import chain
from typing import Any

from deap.base import Toolbox
from numpy.random import Generator

from evo.space import BitString, Candidate, Configuration, Individual, Space

ATTEMPTS = 5  # rounds of breeding that may go into filling a generation with new candidates
RANDOM_DRAWS = 200  # draws before a nearly used-up space is walked through in order

Brood = dict[Candidate, Individual]


class Breeder:
    """Makes valid individuals whose candidates are not in ``seen``."""

    def __init__(
        self, toolbox: Toolbox, space: Space, rng: Generator, seen: Container[Candidate]
    ) -> None:
        self.toolbox, self.space, self.rng, self.seen = toolbox, space, rng, seen

    def brood(self, population: list[Individual], count: int) -> Brood:
        """Give up to ``count`` new individuals, and none only when the space is used up."""
        brood: Brood = {}
        for _ in range(ATTEMPTS):
            if population:
                genomes = self._children(population, count - len(brood))
            else:
                genomes = [self.space.parts(member) for member in self.toolbox.population(count)]
            self._admit((self.space.repair(*parts, self.rng) for parts in genomes), brood, count)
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

    def _children(self, population: list[Individual], count: int) -> list[tuple[Any, Any]]:
        """Cross and mutate part by part, so that a stock operator fits a joint genome too."""
        toolbox = self.toolbox
        parents = [self.space.parts(p) for p in toolbox.select(population, count + count % 2)]
        masks = self._cross([BitString(mask) for mask, _ in parents])
        settings = self._cross([Configuration(alleles) for _, alleles in parents])
        if self.space.masks:
            masks = [toolbox.mutate(mask)[0] for mask in masks]
        if self.space.params.genes:
            mutate = toolbox.mutate_params if self.space.masks else toolbox.mutate
            settings = [mutate(alleles)[0] for alleles in settings]
        return list(zip(masks, settings, strict=True))

    def _cross(self, parts: list[Any]) -> list[Any]:
        for second in range(1, len(parts), 2):
            if len(parts[second]) > 1:  # one gene has no point to cut at
                pair = slice(second - 1, second + 1)
                parts[pair] = self.toolbox.mate(*parts[pair])
        return parts
