"""What a search is asked to do."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from sklearn.base import BaseEstimator

from evo.engine.breeding import Start
from evo.engine.own_fitness import FitnessFunction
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
    fitness: FitnessFunction | None = None
    starts: Sequence[Start] = ()
    other_scorings: Mapping[str, str | Callable] = field(default_factory=dict)
    uses_defaults: bool = False  # evo chose the estimator or the space
