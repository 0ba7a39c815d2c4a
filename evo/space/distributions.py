"""scikit-learn's ways to give a range, as dimensions."""

from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Real as RealNumber
from typing import Any

import numpy as np
from numpy.random import Generator

from evo.errors import InputError
from evo.space.dimensions import STEPS, Categorical, Dimension, Gene, Integer

TAIL = 1e-9  # the probability that is cut from each end of a distribution


def as_dimension(name: str, given: object) -> Dimension:
    """Take a dimension, a sequence of choices, a range or a SciPy distribution."""
    if isinstance(given, Dimension):
        return given
    if isinstance(given, range) and given.step == 1 and given:
        return Integer(given[0], given[-1])
    if isinstance(given, list | tuple | range):
        return Categorical(given)
    if getattr(given, "ndim", 0) and hasattr(given, "tolist"):
        return Categorical(given.tolist())
    if hasattr(given, "ppf") and hasattr(given, "cdf"):
        return Distribution(given)
    raise InputError(
        f"param_space[{name!r}] must be a Categorical, an Integer, a Real, a sequence of choices "
        f"or a SciPy distribution, got {given!r}."
    )


@dataclass
class Distribution(Gene):
    """A number from a SciPy distribution. A mutation moves it by a share of the probability."""

    distribution: Any

    def __post_init__(self) -> None:
        super().__post_init__()
        self._low, self._high = self.distribution.ppf([TAIL, 1 - TAIL]).tolist()
        if not np.isfinite([self._low, self._high]).all():
            raise InputError("param_space has a distribution whose parameters are not valid.")
        is_discrete = hasattr(self.distribution, "pmf")
        self._is_whole = is_discrete and self._low % 1 == self._high % 1 == 0
        listed = getattr(getattr(self.distribution, "dist", self.distribution), "xk", None)
        if listed is not None:
            raise InputError(f"Give the values {listed.tolist()} as a list of choices.")

    def sample(self, rng: Generator) -> float:
        return self._quantile(rng.random())

    def mutate(self, allele: float, rng: Generator) -> float:
        step = rng.normal(0, STEPS[rng.integers(len(STEPS))])
        middle = self.distribution.cdf([allele - self._is_whole, allele]).mean()
        share = abs(middle + step)
        moved = self._quantile(1 - abs(1 - share))  # reflected at the ends, whose tails may be long
        return self.repair(allele + np.sign(step)) if self._is_whole and moved == allele else moved

    def _quantile(self, share: float) -> float:
        return self.repair(self.distribution.ppf(min(max(share, TAIL), 1 - TAIL)))

    def repair(self, allele: float) -> float:
        allele = min(max(allele, self._low), self._high)
        return round(allele) if self._is_whole else float(allele)

    def alleles(self) -> Sequence[float]:
        if self._is_whole:
            return range(int(self._low), int(self._high) + 1)
        return [self._low, self._high]

    def decode(self, alleles: Sequence[float]) -> float:
        return alleles[0]

    def encode(self, value: object) -> list[float] | None:
        return [self.repair(float(value))] if isinstance(value, RealNumber) else None
