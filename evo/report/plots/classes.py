"""Plots of a classifier's out-of-fold probabilities."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from sklearn import metrics

from evo.assessment import Assessment
from evo.assessment.scores.intervals import Footing, Share, unmet_share
from evo.errors import InputError
from evo.report.style import BLUE, GUIDE, ORANGE, PALETTE, label, legend_inside, literal, prepare

ROWS_FOR_TEN_BINS = 500
type Line = tuple[np.ndarray, np.ndarray, float]  # x, y, and the area below
type Curve = Callable[[pd.Series, pd.Series, pd.Series], Line]


def plot_roc(result: Assessment, ax: Axes | None = None) -> Axes:
    """The ROC curve of the positive class, or of each class against the rest.

    Parameters
    ----------
    result : Assessment
    ax : matplotlib Axes, optional

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from evo import GeneticSelectorCV, assess
    >>> X, y = load_iris(return_X_y=True)
    >>> result = assess(GeneticSelectorCV(max_evaluations=2), X, y, cv=2, baselines=False)
    >>> plot_roc(result).get_ylabel()
    'Sensitivity'
    """

    def curve(actual: pd.Series, shares: pd.Series, weights: pd.Series) -> Line:
        alarms, found, _ = metrics.roc_curve(actual, shares, sample_weight=weights)
        return alarms, found, metrics.auc(alarms, found)

    ax = _unit_square(ax, "1 − specificity", "Sensitivity")
    entries = _draw_curves(ax, result, curve, "AUC", "default")
    if result.positive is not None:
        point = 1 - result.metrics["specificity"], result.metrics["sensitivity"]
        entries.append((ax.plot(*point, "o", color=ORANGE, markersize=5)[0], "As predicted"))
    ax.plot([0, 1], [0, 1], **GUIDE)
    legend_inside(ax, entries, "lower right")
    return ax


def plot_precision_recall(result: Assessment, ax: Axes | None = None) -> Axes:
    """The precision-recall curve of the positive class, or of each class against the rest.

    Parameters
    ----------
    result : Assessment
    ax : matplotlib Axes, optional

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from evo import GeneticSelectorCV, assess
    >>> X, y = load_iris(return_X_y=True)
    >>> result = assess(GeneticSelectorCV(max_evaluations=2), X, y, cv=2, baselines=False)
    >>> plot_precision_recall(result).get_ylabel()
    'Precision'
    """

    def curve(actual: pd.Series, shares: pd.Series, weights: pd.Series) -> Line:
        precision, recall, _ = metrics.precision_recall_curve(actual, shares, sample_weight=weights)
        return recall, precision, -np.diff(recall) @ precision[:-1]

    ax = _unit_square(ax, "Recall (sensitivity)", "Precision")
    entries = _draw_curves(ax, result, curve, "AP", "steps-post")
    if result.positive is not None:
        is_positive = result.predictions["actual"] == result.positive
        share = np.average(is_positive, weights=result.weights)
        entries.append((ax.axhline(share, **GUIDE), f"Chance, {share:.2f}"))
    legend_inside(ax, entries, "best")
    return ax


def plot_calibration(result: Assessment, ax: Axes | None = None) -> Axes:
    """How often the positive class, or the likeliest one, was right at each probability.

    Parameters
    ----------
    result : Assessment
    ax : matplotlib Axes, optional

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from evo import GeneticSelectorCV, assess
    >>> X, y = load_iris(return_X_y=True)
    >>> result = assess(GeneticSelectorCV(max_evaluations=2), X, y, cv=2, baselines=False)
    >>> plot_calibration(result).get_ylabel()
    'Share right, 95% interval'
    """
    shares, actual = _probabilities(result), result.predictions["actual"]
    if result.positive is None:
        ax = _unit_square(ax, "Probability of the likeliest class", "Share right, 95% interval")
        said, right = shares.max(axis=1), shares.idxmax(axis=1) == actual
    else:
        title = f"Predicted probability of {label(result.positive)}"
        ax = _unit_square(ax, title, "Observed share, 95% interval")
        said, right = shares[result.positive], actual == result.positive
    n_bins = 10 if result.predictions["row"].nunique() >= ROWS_FOR_TEN_BINS else 5
    bins = np.searchsorted(np.linspace(0, 1, n_bins + 1)[1:-1], said)
    points = []
    for members in (bins == number for number in np.unique(bins[result.weights > 0])):
        weights, n_rows = result.weights[members], result.predictions["row"][members].nunique()
        x, y = (np.average(values[members], weights=weights) for values in (said, right))
        points.append((x, y, *Share(Footing(n_rows, unmet_share(n_rows))).interval(y, 0)))
    x, y, low, high = np.transpose(points)
    ax.plot(x, y, "o", color=BLUE, markersize=5)
    ax.vlines(x, low, high, color=BLUE, linewidth=1, alpha=0.6)
    ax.plot([0, 1], [0, 1], **GUIDE)
    return ax


def has_probabilities(result: Assessment) -> bool:
    return any(name.startswith("p_") for name in result.predictions)


def _probabilities(result: Assessment) -> pd.DataFrame:
    """A column for each class, under its label."""
    if result.data.classes is None or not has_probabilities(result):
        raise InputError("This plot needs a classifier with probabilities or decision values.")
    labels = result.data.classes.tolist()
    return result.predictions[[f"p_{each}" for each in labels]].set_axis(labels, axis=1)


def _unit_square(ax: Axes | None, across: str, up: str) -> Axes:
    ax = prepare(ax)
    ax.set(xlim=(-0.02, 1.02), ylim=(-0.02, 1.02), ylabel=up, box_aspect=1)
    ax.set_xlabel(across, **literal())
    return ax


def _draw_curves(
    ax: Axes, result: Assessment, curve: Curve, name: str, style: str
) -> list[tuple[Artist, str]]:
    """Draw each class that was tested beside another, and give the legend's entries."""
    shares, actual = _probabilities(result), result.predictions["actual"]
    labels = list(shares) if result.positive is None else [result.positive]
    labels = [each for each in labels if 0 < (actual == each).mean() < 1]
    curves = [curve(actual == each, shares[each], result.weights) for each in labels]
    if len(labels) <= len(PALETTE):
        return [
            (ax.plot(x, y, drawstyle=style, color=colour)[0], f"{label(each)}, {name} {area:.3f}")
            for each, (x, y, area), colour in zip(labels, curves, PALETTE, strict=False)
        ]
    grid, heights = np.linspace(0, 1, 201), []
    for x, y, _ in curves:
        thin = ax.plot(x, y, drawstyle=style, color="#CCCCCC", linewidth=0.6)[0]
        if style == "default":
            heights.append(np.interp(grid, x, y))
        else:  # recall falls, and each step has the precision of the last point that reaches it
            heights.append(y[np.searchsorted(-x, -grid, side="right") - 1])
    bold = ax.plot(grid, np.mean(heights, axis=0), color=BLUE, linewidth=1.8)[0]
    area = np.mean([area for *_, area in curves])
    return [(bold, f"Mean, {name} {area:.3f}"), (thin, f"Each of {len(labels)} classes")]
