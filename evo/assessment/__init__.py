"""What a search is worth on rows that it never saw, and whether something simpler does as well."""

from evo.assessment.nested import assess
from evo.assessment.result import Assessment, Baseline
from evo.assessment.splits import Holdout, OrderedSplit, ShuffledFolds
from evo.assessment.statistics import stability_index

__all__ = [
    "Assessment",
    "Baseline",
    "Holdout",
    "OrderedSplit",
    "ShuffledFolds",
    "assess",
    "stability_index",
]
