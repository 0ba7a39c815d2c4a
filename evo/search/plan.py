"""What a search is asked to do."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from sklearn.base import BaseEstimator

from evo.engine.breeding import Start
from evo.engine.own_fitness import FitnessFunction
from evo.method.constants import DEFAULT, Method
from evo.method.samples import Split, is_long, sample_splits
from evo.models import recipe_of
from evo.objective.data import Data
from evo.objective.estimators import last_step
from evo.space import Space


@dataclass(frozen=True)
class Plan:
    """Everything that decides the course of a search, its budget aside.

    A field that can change a score also belongs in `evo.search.identity`.
    """

    estimator: BaseEstimator
    space: Space
    data: Data
    splits: list[Split]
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

    @property
    def is_sampled(self) -> bool:
        """Whether candidates are compared on samples of the splits' rows."""
        return self.racing and is_long(self.splits, self._method())

    def samples(self) -> tuple[list[Split], Split | None]:
        """Give the splits that candidates are compared on, and a long table's longer one."""
        if not self.is_sampled:
            return self.splits, None
        return sample_splits(self.splits, self.data, self.seed, self._method())

    def _method(self) -> Method:
        rows = recipe_of(self.estimator).sample_rows(last_step(self.estimator)[1])
        return replace(DEFAULT, sample_rows=rows or DEFAULT.sample_rows)
