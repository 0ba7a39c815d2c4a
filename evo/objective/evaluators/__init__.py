"""Evaluators fit a candidate on a fold and predict its test rows."""

from sklearn import ensemble, tree
from sklearn.cross_decomposition import PLSRegression

from evo.objective.adapters import CappedPLS, ScaledMLP, ScaledSVR
from evo.objective.evaluators.auto import CompiledAuto
from evo.objective.evaluators.boosting import CompiledBoosting
from evo.objective.evaluators.compiled import Compiled, Unsupported
from evo.objective.evaluators.forest import LeanForest
from evo.objective.evaluators.general import General
from evo.objective.evaluators.kernel_ridge import CompiledKernelRidge
from evo.objective.evaluators.knn import CompiledNeighbors
from evo.objective.evaluators.linear import CompiledLinear
from evo.objective.evaluators.logistic import CompiledLogistic
from evo.objective.evaluators.mlp import CompiledMLP
from evo.objective.evaluators.pls import CompiledPLS
from evo.objective.evaluators.scaled_target import OnScaledTarget
from evo.objective.evaluators.svm import CompiledSVC, CompiledSVR

COMPILED: tuple[Compiled, ...] = (
    CompiledSVC(),
    CompiledSVR(),
    OnScaledTarget(CompiledSVR(), ScaledSVR),
    CompiledMLP(),
    OnScaledTarget(CompiledMLP(), ScaledMLP),
    CompiledNeighbors(),
    CompiledLinear(),
    CompiledKernelRidge(),
    CompiledLogistic(),
    OnScaledTarget(CompiledPLS(capped=False), PLSRegression),
    OnScaledTarget(CompiledPLS(capped=True), CappedPLS),
    LeanForest(ensemble.RandomForestClassifier, tree.DecisionTreeClassifier),
    LeanForest(ensemble.RandomForestRegressor, tree.DecisionTreeRegressor),
    LeanForest(ensemble.ExtraTreesClassifier, tree.ExtraTreeClassifier),
    LeanForest(ensemble.ExtraTreesRegressor, tree.ExtraTreeRegressor),
    CompiledBoosting(),
    CompiledAuto(),
)

__all__ = ["COMPILED", "Compiled", "General", "Unsupported"]
