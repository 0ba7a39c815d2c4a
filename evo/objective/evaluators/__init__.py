"""Evaluators fit a candidate on a fold and predict its test rows."""

from evo.objective.evaluators.compiled import Compiled, Unsupported
from evo.objective.evaluators.general import General
from evo.objective.evaluators.knn import CompiledNeighbors
from evo.objective.evaluators.linear import CompiledLinear
from evo.objective.evaluators.mlp import CompiledMLP, CompiledScaledMLP
from evo.objective.evaluators.svc import CompiledSVC

COMPILED: tuple[Compiled, ...] = (
    CompiledSVC(),
    CompiledMLP(),
    CompiledScaledMLP(),
    CompiledNeighbors(),
    CompiledLinear(),
)

__all__ = ["COMPILED", "Compiled", "General", "Unsupported"]
