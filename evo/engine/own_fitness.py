"""A user's fitness, from a candidate's mean score and its mask."""

import math
from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from evo.errors import InputError
from evo.space import Candidate
from evo.space.masks import Bits

type FitnessFunction = Callable[[float, Bits], float | Sequence[float]]


@dataclass
class OwnFitness:
    """Calls ``fitness=``. It runs in the search's own process, so any evaluator can score."""

    function: FitnessFunction
    n_features: int
    allows_several: bool
    n_objectives: int = 0  # known from the first call

    def __call__(self, score: float, candidate: Candidate) -> tuple[float, ...]:
        """Give one value for each objective."""
        return self._values(score, self._mask(candidate))

    def _values(self, score: float, mask: Bits) -> tuple[float, ...]:
        answer = self.function(score, mask)
        if isinstance(answer, float) and self.n_objectives == 1 and answer < math.inf:
            return (float(answer),)  # the usual case, in a tenth of the time
        try:
            values = tuple(map(float, np.ravel(answer).tolist()))
        except TypeError, ValueError:
            values = ()
        self.n_objectives = self.n_objectives or len(values)
        is_ruled_out = values == (-math.inf,)
        if not (values and (is_ruled_out or all(map(math.isfinite, values)))):
            raise InputError(f"fitness must return a number or a tuple of them, got {answer!r}.")
        if len(values) != self.n_objectives:
            raise InputError(f"fitness returned {self.n_objectives} value(s), and then {answer!r}.")
        if len(values) > 1 and not self.allows_several:
            raise InputError(
                f"fitness returned several objectives, {answer!r}, which need toolbox='nsga2'."
            )
        return values

    def score_needed(self, candidate: Candidate, fitness: float, scores: Sequence[float]) -> float:
        """Give the highest of these sorted scores that leaves a candidate short of a fitness."""
        mask = self._mask(candidate)
        enough = bisect_left(scores, fitness, key=lambda score: self._values(score, mask)[0])
        return scores[enough - 1] if enough else -math.inf

    def _mask(self, candidate: Candidate) -> Bits:
        mask = np.zeros(self.n_features, bool)
        mask[candidate.columns] = True
        return mask
