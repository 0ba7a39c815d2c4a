"""The ranges that a model's settings are drawn from."""

import math
from abc import ABC, abstractmethod
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from numbers import Integral
from numbers import Real as RealNumber
from typing import Any

from numpy.random import Generator

from evo.errors import InputError

STEPS = (0.08, 0.25)  # a mutation's standard deviation is one of these shares of the range


@dataclass
class Dimension(ABC):
    """One setting, spelt by one or more genes.

    ``only_if`` maps other settings to the values with which this one has an effect. Candidates
    that differ only in settings without effect are the same candidate.
    """

    _: KW_ONLY
    only_if: Mapping[str, Sequence[Any]] = field(default_factory=dict, repr=False)

    def __post_init__(self) -> None:
        if not isinstance(self.only_if, Mapping):
            raise InputError(f"only_if must map names to lists of values, got {self.only_if!r}.")
        self.only_if = {
            name: values
            if isinstance(values, Container) and not isinstance(values, str)
            else [values]
            for name, values in self.only_if.items()
        }

    @property
    @abstractmethod
    def genes(self) -> Sequence[Gene]:
        """The genes that spell the setting."""

    @abstractmethod
    def decode(self, alleles: Sequence[float]) -> Any:
        """Turn the genes' values into the setting's value."""

    @abstractmethod
    def encode(self, value: Any) -> list[float] | None:
        """Give the genes' values nearest to a setting's value, or None if it is of another kind."""

    def n_active(self, alleles: Sequence[float]) -> int:
        """Count the leading genes that have an effect."""
        return len(alleles)


class Gene(Dimension):
    """A setting that is a single gene. The gene's value, its allele, is always a number."""

    @property
    def genes(self) -> Sequence[Gene]:
        return (self,)

    @abstractmethod
    def sample(self, rng: Generator) -> float:
        """Draw an allele."""

    @abstractmethod
    def mutate(self, allele: float, rng: Generator) -> float:
        """Move to another allele, if there is one."""

    @abstractmethod
    def repair(self, allele: float) -> float:
        """Give the nearest valid allele."""

    @abstractmethod
    def alleles(self) -> Sequence[float]:
        """List the alleles in order; for a continuous range, its ends."""


@dataclass
class Categorical(Gene):
    """One of a list of values of any type, which reach the estimator unchanged.

    Parameters
    ----------
    choices : sequence
    only_if : dict, optional
        Other settings, each with the values under which this one has an effect.

    Examples
    --------
    >>> Categorical([None, True, (10, 10)]).decode([2])
    (10, 10)
    """

    choices: Sequence[Any]

    def __post_init__(self) -> None:
        super().__post_init__()
        if isinstance(self.choices, str | set | frozenset) or not isinstance(
            self.choices, Iterable
        ):
            raise InputError(f"Categorical needs a list of choices, got {self.choices!r}.")
        self.choices = list(self.choices)
        if not self.choices:
            raise InputError("Categorical needs at least one choice.")
        self._firsts: dict[float, int] = {}

    def sample(self, rng: Generator) -> int:
        return self.repair(int(rng.integers(len(self.choices))))

    def mutate(self, allele: float, rng: Generator) -> int:
        count = len(self.choices)
        return int(allele + rng.integers(1, max(count, 2))) % count

    def repair(self, allele: float) -> int:
        if allele not in self._firsts:  # a choice that is listed twice is one candidate
            index = min(max(round(allele), 0), len(self.choices) - 1)
            self._firsts[allele] = int((self.encode(self.choices[index]) or [index])[0])
        return self._firsts[allele]

    def alleles(self) -> Sequence[float]:
        return range(len(self.choices))

    def decode(self, alleles: Sequence[float]) -> Any:
        return self.choices[int(alleles[0])]

    def encode(self, value: Any) -> list[float] | None:
        plain = isinstance(value, str | RealNumber | tuple)
        for index, choice in enumerate(self.choices):
            if choice is value or (plain and type(choice) is type(value) and choice == value):
                return [index]
        return None


@dataclass
class Real(Gene):
    """A number from ``low`` to ``high``, both included; ``log`` spreads it over magnitudes.

    Parameters
    ----------
    low, high : float
    log : bool
        Give each order of magnitude the same chance. It needs ``low`` above 0.
    only_if : dict, optional
        Other settings, each with the values under which this one has an effect.

    Examples
    --------
    >>> Real(0.01, 10, log=True, only_if={"kernel": ["rbf"]})
    Real(low=0.01, high=10, log=True)
    """

    low: float
    high: float
    log: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        if not all(isinstance(end, RealNumber) and math.isfinite(end) for end in self._ends):
            raise InputError(f"{self}: low and high must be finite numbers.")
        if self.low > self.high:
            raise InputError(f"{self}: low must not be above high.")
        if self.log and self.low <= 0:
            raise InputError(f"{self}: log=True needs low above 0.")

    @property
    def _ends(self) -> tuple[float, float]:
        return self.low, self.high

    def _span(self) -> tuple[float, float]:
        """The interval that is sampled evenly."""
        return self._scaled(self.low), self._scaled(self.high)

    def _scaled(self, value: float) -> float:
        return math.log(value) if self.log else value

    def _allele_at(self, position: float) -> float:
        return self.repair(math.exp(position) if self.log else position)

    def sample(self, rng: Generator) -> float:
        return self._allele_at(rng.uniform(*self._span()))

    def mutate(self, allele: float, rng: Generator) -> float:
        start, stop = self._span()
        deviation = STEPS[rng.integers(len(STEPS))] * (stop - start)
        return self._allele_at(rng.normal(self._scaled(allele), deviation))

    def repair(self, allele: float) -> float:
        return float(self.low if allele < self.low else self.high if allele > self.high else allele)

    def alleles(self) -> Sequence[float]:
        return [float(end) for end in self._ends]

    def decode(self, alleles: Sequence[float]) -> Any:
        return alleles[0]

    def encode(self, value: Any) -> list[float] | None:
        return [self.repair(float(value))] if isinstance(value, RealNumber) else None


class Integer(Real):
    """A whole number from ``low`` to ``high``, both included.

    Parameters
    ----------
    low, high : int
    log, only_if
        As for `Real`.

    Examples
    --------
    >>> list(Integer(2, 5).alleles())
    [2, 3, 4, 5]
    """

    def __post_init__(self) -> None:
        if not all(isinstance(end, Integral) for end in self._ends):
            raise InputError(f"{self}: low and high must be whole numbers.")
        super().__post_init__()

    def _span(self) -> tuple[float, float]:
        return self._scaled(self.low - 0.5), self._scaled(self.high + 0.5)

    def mutate(self, allele: float, rng: Generator) -> int:
        moved = int(super().mutate(allele, rng))
        return moved if moved != allele else self.step(allele, 1, rng)

    def step(self, allele: float, max_step: int, rng: Generator) -> int:
        """Move up or down by 1 to ``max_step``, evenly among the moves that stay in range."""
        start, stop = self.repair(allele - max_step), self.repair(allele + max_step)
        if start == stop:
            return start
        moved = int(rng.integers(start, stop))
        return moved + (moved >= allele)

    def repair(self, allele: float) -> int:
        return int(min(max(round(allele), self.low), self.high))

    def alleles(self) -> Sequence[float]:
        return range(int(self.low), int(self.high) + 1)
