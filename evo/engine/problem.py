"""What a toolbox function is given."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from numpy.random import Generator

from evo.space import Space


@dataclass
class Problem:
    """The space to search, and what a search of it can start from.

    In a feature search it also has ``prior``, whose ``order`` ranks the bits and whose ``size``
    is a good number of features.

    Parameters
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
    has_own_fitness : bool
        Whether the user gave ``fitness=``, so that operators should add no price of their own.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from evo import GeneticSelectorCV, classic_toolbox
    >>> def toolbox(problem):
    ...     print(problem.space.masks.n_bits, problem.population_size)
    ...     return classic_toolbox(problem)
    >>> selector = GeneticSelectorCV(toolbox=toolbox, n_generations=0, population_size=6)
    >>> _ = selector.fit(*load_iris(return_X_y=True))
    4 6
    """

    space: Space
    rng: Generator
    population_size: int
    first_settings: Sequence[Mapping[str, Any]] = ({},)
    cost: Callable[[Mapping[str, Any]], float] | None = field(default=None, repr=False)
    has_own_fitness: bool = False
