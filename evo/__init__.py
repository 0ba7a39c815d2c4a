"""Genetic feature selection and model design for scikit-learn."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.2.0"

# Names load on first use, so that `evo --help` does not wait for scikit-learn.
_MODULES = {
    "evo.assessment": ["Assessment", "assess"],
    "evo.comparison": ["Comparison", "compare"],
    "evo.comparison.plot": ["plot_comparison"],
    "evo.data": ["hue_histogram", "load_dataset"],
    "evo.engine.budget": ["Progress"],
    "evo.engine.problem": ["Problem"],
    "evo.engine.toolboxes": ["classic_toolbox", "random_toolbox"],
    "evo.errors": ["InputError", "RunError"],
    "evo.method.toolboxes": ["informed_toolbox", "nsga2_toolbox"],
    "evo.report.plots": [
        "plot_baselines",
        "plot_calibration",
        "plot_confusion",
        "plot_fitness",
        "plot_frequency",
        "plot_importances",
        "plot_parameter",
        "plot_precision_recall",
        "plot_predictions",
        "plot_residuals",
        "plot_roc",
        "plot_size_curve",
        "plot_sizes",
        "plot_spectrum",
    ],
    "evo.runs": ["write_report"],
    "evo.search.selector": ["GeneticSelectorCV"],
    "evo.search.tuner": ["GeneticSearchCV"],
    "evo.space": ["Categorical", "Integer", "Layers", "Real", "mlp_space"],
}
_HOMES = {name: module for module, names in _MODULES.items() for name in names}
__all__ = list(_HOMES)

if TYPE_CHECKING:
    from evo.assessment import Assessment as Assessment
    from evo.assessment import assess as assess
    from evo.comparison import Comparison as Comparison
    from evo.comparison import compare as compare
    from evo.comparison.plot import plot_comparison as plot_comparison
    from evo.data import hue_histogram as hue_histogram
    from evo.data import load_dataset as load_dataset
    from evo.engine.budget import Progress as Progress
    from evo.engine.problem import Problem as Problem
    from evo.engine.toolboxes import classic_toolbox as classic_toolbox
    from evo.engine.toolboxes import random_toolbox as random_toolbox
    from evo.errors import InputError as InputError
    from evo.errors import RunError as RunError
    from evo.method.toolboxes import informed_toolbox as informed_toolbox
    from evo.method.toolboxes import nsga2_toolbox as nsga2_toolbox
    from evo.report.plots import plot_baselines as plot_baselines
    from evo.report.plots import plot_calibration as plot_calibration
    from evo.report.plots import plot_confusion as plot_confusion
    from evo.report.plots import plot_fitness as plot_fitness
    from evo.report.plots import plot_frequency as plot_frequency
    from evo.report.plots import plot_importances as plot_importances
    from evo.report.plots import plot_parameter as plot_parameter
    from evo.report.plots import plot_precision_recall as plot_precision_recall
    from evo.report.plots import plot_predictions as plot_predictions
    from evo.report.plots import plot_residuals as plot_residuals
    from evo.report.plots import plot_roc as plot_roc
    from evo.report.plots import plot_size_curve as plot_size_curve
    from evo.report.plots import plot_sizes as plot_sizes
    from evo.report.plots import plot_spectrum as plot_spectrum
    from evo.runs import write_report as write_report
    from evo.search.selector import GeneticSelectorCV as GeneticSelectorCV
    from evo.search.tuner import GeneticSearchCV as GeneticSearchCV
    from evo.space import Categorical as Categorical
    from evo.space import Integer as Integer
    from evo.space import Layers as Layers
    from evo.space import Real as Real
    from evo.space import mlp_space as mlp_space


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'evo' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
