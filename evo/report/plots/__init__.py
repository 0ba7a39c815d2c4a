"""Plots of a search and of its assessment. Each draws on `ax`, or on new axes, and returns them."""

from evo.report.plots.classes import (
    plot_calibration,
    plot_precision_recall,
    plot_roc,
)
from evo.report.plots.comparisons import plot_baselines, plot_size_curve
from evo.report.plots.confusion import plot_confusion
from evo.report.plots.features import plot_frequency, plot_importances, plot_spectrum
from evo.report.plots.quantities import plot_predictions, plot_residuals
from evo.report.plots.search import plot_fitness, plot_parameter, plot_sizes

__all__ = [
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
]
