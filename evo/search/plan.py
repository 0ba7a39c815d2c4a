"""What a search is asked to do."""

from collections.abc import Callable
from dataclasses import dataclass

from sklearn.base import BaseEstimator

from evo.objective.data import Data, Indices
from evo.space import Space


@dataclass(frozen=True)
class Plan:
    """Everything that decides the course of a search, its budget aside.

    A field that can change a score also belongs in `evo.search.identity`.
    """

    estimator: BaseEstimator
    space: Space
    data: Data
    splits: list[tuple[Indices, Indices]]
    scoring: str | Callable | None
    toolbox: str | Callable
    population_size: int
    fast: bool
    racing: bool
    seed: int
    has_default_space: bool = False
