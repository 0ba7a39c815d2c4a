"""A model's settings as one list of genes."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from numpy.random import Generator

from evo.errors import InputError
from evo.space.dimensions import Dimension, Gene
from evo.space.distributions import as_dimension


class ParamSpace:
    """Lays the genes of named dimensions end to end."""

    def __init__(self, dimensions: Mapping[str, Any]) -> None:
        if not isinstance(dimensions, Mapping):
            raise InputError(f"param_space must be a dict of names and ranges, got {dimensions!r}.")
        self.dimensions: dict[str, Dimension] = {}
        self.genes: list[Gene] = []
        self.places: dict[str, slice] = {}
        for name, given in dimensions.items():
            dimension = self.dimensions[name] = as_dimension(name, given)
            self.places[name] = slice(len(self.genes), len(self.genes) + len(dimension.genes))
            self.genes += dimension.genes
        self._conditions = {name: d.only_if for name, d in self.dimensions.items() if d.only_if}
        needed = {other for needs in self._conditions.values() for other in needs}
        self._deciding = [name for name in self.dimensions if name in needed]
        self._ragged = [name for name, each in self.dimensions.items() if len(each.genes) > 1]
        self._resting = [gene.alleles()[0] for gene in self.genes]
        self._is_fixed = [len(gene.alleles()) == 1 for gene in self.genes]

    def sample(self, rng: Generator) -> list[float]:
        """Draw every gene at random."""
        return [gene.sample(rng) for gene in self.genes]

    def repair(self, alleles: Sequence[float]) -> list[float]:
        """Bring every gene into its range."""
        return [gene.repair(allele) for gene, allele in zip(self.genes, alleles, strict=True)]

    def decode(self, alleles: Sequence[float]) -> dict[str, Any]:
        """Give the settings, ready for ``set_params``. No alleles change no setting."""
        if not alleles:
            return {}
        return {name: d.decode(alleles[self.places[name]]) for name, d in self.dimensions.items()}

    def encode(self, params: Mapping[str, Any], rng: Generator) -> list[float]:
        """Give the genes nearest to ``params``; those that it cannot settle are random."""
        alleles = self.sample(rng)
        for name, dimension in self.dimensions.items():
            if name in params and (encoded := dimension.encode(params[name])):
                alleles[self.places[name]] = encoded
        return alleles

    def nearest(self, params: Mapping[str, Any]) -> tuple[float, ...]:
        """Give the canonical genes nearest to ``params``; none if it cannot settle them all."""
        parts = [d.encode(params[n]) if n in params else None for n, d in self.dimensions.items()]
        return self.canonical([a for part in parts for a in part or ()]) if all(parts) else ()

    def unused(self, params: Mapping[str, Any]) -> list[str]:
        """Name the settings that have no effect beside the others, by their ``only_if``."""
        names = []
        for name, needs in self._conditions.items():
            for other, values in needs.items():
                if other in params and params[other] not in values:
                    names.append(name)
                    break
        return names

    def movable(self, alleles: Sequence[float]) -> list[int]:
        """List the positions of the genes that have an effect, and another allele to take."""
        idle = self._idle(alleles)
        return [at for at, is_fixed in enumerate(self._is_fixed) if not (is_fixed or at in idle)]

    def canonical(self, alleles: Sequence[float]) -> tuple[float, ...]:
        """Reset the genes without effect, so that equal models have equal genes."""
        genes = list(alleles)
        for at in self._idle(alleles):
            genes[at] = self._resting[at]
        return tuple(genes)

    def _idle(self, alleles: Sequence[float]) -> list[int]:
        """List the positions of the genes without effect."""
        deciding = {n: self.dimensions[n].decode(alleles[self.places[n]]) for n in self._deciding}
        positions: list[int] = []
        for name in self.unused(deciding):
            positions += range(self.places[name].start, self.places[name].stop)
        for name in self._ragged:
            place = self.places[name]
            positions += range(
                place.start + self.dimensions[name].n_active(alleles[place]), place.stop
            )
        return positions

    def members(self, start: Sequence[float] = ()) -> Iterator[list[float]]:
        """Walk through the configurations that begin with ``start``, lazily."""
        if len(start) == len(self.genes):
            yield list(start)
            return
        for allele in self.genes[len(start)].alleles():
            yield from self.members([*start, allele])
