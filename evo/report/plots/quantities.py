"""Plots of a regressor's out-of-fold predictions."""

import numpy as np
from matplotlib.axes import Axes

from evo.assessment import Assessment
from evo.errors import InputError
from evo.report.style import BLUE, GUIDE, prepare

MOST_DOTS = 1500


def plot_predictions(result: Assessment, ax: Axes | None = None) -> Axes:
    """Predicted against actual values, for at most 1,500 of the tested rows.

    Parameters
    ----------
    result : Assessment
    ax : matplotlib Axes, optional

    Examples
    --------
    >>> from sklearn.datasets import load_diabetes
    >>> from evo import GeneticSelectorCV, assess
    >>> X, y = load_diabetes(return_X_y=True)
    >>> result = assess(GeneticSelectorCV(max_evaluations=2), X, y, cv=2, baselines=False)
    >>> plot_predictions(result).get_ylabel()
    'Predicted'
    """
    (actual, predicted), ax = _shown(result), prepare(ax)
    _scatter(ax, actual, predicted)
    low, high = min(*ax.get_xlim(), *ax.get_ylim()), max(*ax.get_xlim(), *ax.get_ylim())
    ax.plot([low, high], [low, high], **GUIDE)
    ax.set(xlim=(low, high), ylim=(low, high), xlabel="Actual", ylabel="Predicted", box_aspect=1)
    text = f"R² {result.metrics['r2']:z.3f}\nRMSE {result.metrics['rmse']:.3g}"
    ax.text(0.04, 0.98, text, transform=ax.transAxes, va="top", linespacing=1.5)
    return ax


def plot_residuals(result: Assessment, ax: Axes | None = None) -> Axes:
    """Actual less predicted values against predicted ones, for at most 1,500 of the tested rows.

    Parameters
    ----------
    result : Assessment
    ax : matplotlib Axes, optional

    Examples
    --------
    >>> from sklearn.datasets import load_diabetes
    >>> from evo import GeneticSelectorCV, assess
    >>> X, y = load_diabetes(return_X_y=True)
    >>> result = assess(GeneticSelectorCV(max_evaluations=2), X, y, cv=2, baselines=False)
    >>> plot_residuals(result).get_xlabel()
    'Predicted'
    """
    (actual, predicted), ax = _shown(result), prepare(ax)
    _scatter(ax, predicted, actual - predicted)
    ax.axhline(0, **GUIDE)
    reach = max(map(abs, ax.get_ylim()))
    ax.set(ylim=(-reach, reach), xlabel="Predicted", ylabel="Actual − predicted", box_aspect=1)
    return ax


def _shown(result: Assessment) -> tuple[np.ndarray, np.ndarray]:
    if "rmse" not in result.metrics:
        raise InputError("This plot needs a target that is one quantity.")
    rows = result.predictions.drop_duplicates("row")
    if len(rows) > MOST_DOTS:
        rows = rows.sample(MOST_DOTS, random_state=0)
    return rows["actual"].to_numpy(float), rows["predicted"].to_numpy(float)


def _scatter(ax: Axes, x: np.ndarray, y: np.ndarray) -> None:
    size, alpha = (4, 0.7) if len(x) <= 300 else (2.6, 0.4)
    ax.plot(x, y, "o", color=BLUE, markersize=size, alpha=alpha, markeredgewidth=0)
