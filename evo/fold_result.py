"""The plain value that passes from an objective, through a backend, to the engine."""

from typing import NamedTuple


class FoldResult(NamedTuple):
    """One candidate on one fold. A failure has an ``error`` and NaN scores."""

    score: float
    fitness: float
    fit_time: float
    score_time: float
    error: str = ""
    others: tuple[float, ...] = ()  # the scores by further scorers
