"""scikit-learn's common metrics, without its checks on every call, and their smooth forms."""

from evo.objective.metrics.metric import Metric, Truth, Undefined
from evo.objective.metrics.recognise import recognise

__all__ = ["Metric", "Truth", "Undefined", "recognise"]
