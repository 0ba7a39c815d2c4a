"""Many methods on many data sets, with shared splits: scores, ranks, tests, a table and a plot."""

from evo.comparison.result import Comparison
from evo.comparison.run import compare

__all__ = ["Comparison", "compare"]
