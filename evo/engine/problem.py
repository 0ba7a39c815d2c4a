"""What a toolbox function is given."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from evo.space import Space


class Prior(NamedTuple):
    """What is known about a mask's bits before the search."""

    order: NDArray[np.intp]  # the bits, most promising first
    size: int  # how many columns of that order cross-validate well
    n_rows: int  # that the folds train on
    constant: NDArray[np.bool_]  # the bits whose columns never vary
    noise: float  # the standard error of a mean score


@dataclass
class Problem:
    """The space to search, and what a search of it can start from.

    Attributes
    ----------
    space : Space
        Builds, samples and repairs individuals.
    rng : numpy.random.Generator
        The search's own generator.
    population_size : int
    first_settings : list of mappings
        The estimator's own settings, then any others that often do well.
    cost : callable, optional
        Estimates from settings how slow their fit is. Only the order of its values counts.
    """

    space: Space
    rng: Generator
    population_size: int
    first_settings: Sequence[Mapping[str, Any]] = ({},)
    cost: Callable[[Mapping[str, Any]], float] | None = field(default=None, repr=False)
    find_prior: Callable[[], Prior] | None = field(default=None, repr=False)
    _prior: Prior | None = field(default=None, init=False, repr=False)

    @property  # before Python 3.12, cached_property would make all threads share one lock
    def prior(self) -> Prior:
        """The feature ranking. It costs fits, so it is made when an operator first asks."""
        if self.find_prior is None:
            raise RuntimeError("Only the operators of a feature search can read problem.prior.")
        self._prior = self._prior or self.find_prior()
        return self._prior
