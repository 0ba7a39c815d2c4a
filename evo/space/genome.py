"""The individuals that DEAP's operators work on, and the space that they live in."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from deap import base
from numpy.random import Generator
from numpy.typing import NDArray

from evo.space.masks import Bits, MaskSpace
from evo.space.params import ParamSpace

PACKED = np.dtype("<i4")


class Fitness(base.Fitness):
    """A higher fitness first, then fewer features."""

    weights: tuple[float, ...] = (1.0, -1.0)

    def assign(self, objectives: tuple[float, ...], n_features: int) -> None:
        """Take one fitness and the size; or several objectives, which stand alone."""
        if len(objectives) == 1:
            self.wvalues: tuple[float, ...] = objectives[0], -float(n_features)
        else:
            self.weights, self.wvalues = (1.0,) * len(objectives), objectives


class _Genes:
    """Gives a sequence a fitness and a quick copy. ``creator`` is avoided: it is global."""

    candidate: Candidate | None = None  # noted once it has been scored

    @cached_property  # most sequences are only passing copies, which never need one
    def fitness(self) -> Fitness:
        return Fitness()

    def __deepcopy__(self, memo: dict) -> Self:
        twin = type(self)(self)  # type: ignore[call-arg]
        twin.fitness.weights, twin.fitness.wvalues = self.fitness.weights, self.fitness.wvalues
        return twin


class BitString(_Genes, bytearray):
    """A feature mask, one byte a bit. DEAP's crossovers would corrupt a NumPy array."""

    @property
    def bits(self) -> Bits:
        """A view that can be written through."""
        return np.frombuffer(self, bool)


class Configuration(_Genes, list[float]):
    """A model's settings: an index for a categorical gene, the value for a numeric one."""


class Joint(_Genes, list[Any]):
    """A `BitString` and a `Configuration`, side by side."""

    def __init__(self, genes: Any) -> None:
        mask, configuration = genes
        super().__init__([BitString(mask), Configuration(configuration)])


Individual = BitString | Configuration | Joint


class Candidate(NamedTuple):
    """What an individual stands for: its identity in the cache, and all that a worker gets."""

    packed_columns: bytes  # little-endian int32; empty without a mask
    alleles: tuple[float, ...]

    @classmethod
    def of(cls, columns: Any, alleles: tuple[float, ...] = ()) -> Candidate:
        """Make the candidate with these columns, given in order."""
        return cls(np.asarray(columns, PACKED).tobytes(), alleles)

    @property
    def columns(self) -> NDArray[np.int32] | None:
        """The chosen columns, in order; None for all."""
        return np.frombuffer(self.packed_columns, PACKED) if self.packed_columns else None

    @property
    def n_features(self) -> int:
        """The number of chosen columns; 0 without a mask."""
        return len(self.packed_columns) // 4


@dataclass(frozen=True)
class Space:
    """Feature masks, a model's settings, or both."""

    masks: MaskSpace | None
    params: ParamSpace

    def individual(self, bits: Any, alleles: Sequence[float]) -> Individual:
        """Build this space's kind of individual. A part that it lacks is ignored."""
        if self.masks is None:
            return Configuration(alleles)
        mask = BitString(bits if isinstance(bits, BitString) else np.asarray(bits, bool).data)
        return Joint([mask, alleles]) if self.params.genes else mask

    def parts(self, individual: Any) -> tuple[Any, Any]:
        """Give an individual's mask and configuration; one that it lacks is empty."""
        if self.masks is None:
            return (), individual
        return (individual[0], individual[1]) if self.params.genes else (individual, ())

    def sample(self, rng: Generator) -> Individual:
        """Draw a valid individual at random."""
        bits = self.masks.sample(rng) if self.masks else ()
        return self.repair(bits, self.params.sample(rng), rng)

    def repair(self, bits: Any, alleles: Sequence[float], rng: Generator) -> Individual:
        """Make a valid individual of whatever sequences an operator returned."""
        individual = self.individual(bits, self.params.repair(alleles) if self.params.genes else ())
        if self.masks:
            self.masks.repair(self.parts(individual)[0].bits, rng)
        return individual

    def candidate(self, individual: Individual) -> Candidate:
        """Give a valid individual's identity."""
        mask, alleles = self.parts(individual)
        columns = self.masks.columns(mask.bits) if self.masks else ()
        return Candidate.of(columns, self.params.canonical(alleles) if alleles else ())

    def members(self) -> Iterator[Individual]:
        """Walk through the whole space, lazily."""
        for bits in self.masks.members() if self.masks else [()]:
            for alleles in self.params.members():
                yield self.individual(bits, alleles)
