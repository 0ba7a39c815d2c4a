"""Evaluators fit a candidate on a fold and predict its test rows."""

from evo.objective.adapters import ScaledMLP
from evo.objective.evaluators.compiled import Compiled, Unsupported
from evo.objective.evaluators.general import General
from evo.objective.evaluators.kernel_ridge import CompiledKernelRidge
from evo.objective.evaluators.knn import CompiledNeighbors
from evo.objective.evaluators.linear import CompiledLinear
from evo.objective.evaluators.mlp import CompiledMLP
from evo.objective.evaluators.scaled_target import OnScaledTarget
from evo.objective.evaluators.svc import CompiledSVC

COMPILED: tuple[Compiled, ...] = (
    CompiledSVC(),
    CompiledMLP(),
    OnScaledTarget(CompiledMLP(), ScaledMLP),
    CompiledNeighbors(),
    CompiledLinear(),
    CompiledKernelRidge(),
)

__all__ = ["COMPILED", "Compiled", "General", "Unsupported"]
