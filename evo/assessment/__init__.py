"""What a search is worth on rows that it never saw, and whether something simpler does as well."""

from evo.assessment.nested import assess
from evo.assessment.result import Assessment
from evo.assessment.scores.verdict import Baseline
from evo.assessment.splits import OrderedFolds, OrderedSplit, ShuffledFolds

__all__ = ["Assessment", "Baseline", "OrderedFolds", "OrderedSplit", "ShuffledFolds", "assess"]
