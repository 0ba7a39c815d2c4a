"""A comparison in one plot."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from evo.comparison.result import Comparison
from evo.comparison.significance import ALPHA
from evo.report.style import BLUE, GREY, ORANGE, label, legend_above, literal, prepare
from evo.report.words import signed_name

ROW_HEIGHT = 0.5  # the share of a method's row over which its dots spread


def plot_comparison(result: Comparison, ax: Axes | None = None, *, data: str | None = None) -> Axes:
    """Each method's ranks over the data sets, or its scores over one data set's splits.

    Parameters
    ----------
    result : Comparison
    ax : Axes, optional
    data : str, optional
        Show this data set alone. Means are marked by whether ``result.tests(data)`` tells them
        from the best.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from sklearn.svm import SVC
    >>> from evo import compare
    >>> methods = {"linear": SVC(kernel="linear"), "rbf": SVC()}
    >>> plot_comparison(compare(methods, {"iris": load_iris(return_X_y=True)})).get_xlabel()
    'Accuracy on unseen rows of iris'
    """
    data, ax = result.single_dataset(data), prepare(ax)
    if data is None:
        methods, values, unit = result.ranks.index, result.places, "Data set"
        ax.set_xlabel("Rank (1 is the best)")
        ax.set_xlim(len(methods) + 0.3, 0.7)  # better is to the right, as for scores
        ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    else:
        methods, unit = result.places.loc[data].sort_values(kind="stable").index, "Split"
        scores = result.scores[result.scores["data"] == data]
        values = scores.pivot(index=["repeat", "fold"], columns="method", values="score")
        scoring = signed_name(result.scorings[data])
        title = f"{scoring[0].upper()}{scoring[1:]} on unseen rows of {label(data)}"
        ax.set_xlabel(title, **literal())
    points, rows = values[methods].to_numpy(), np.arange(len(methods))
    offsets = ROW_HEIGHT * ((np.arange(len(points)) + 0.5) / len(points) - 0.5)
    heights = rows + offsets[:, None]
    ax.scatter(points, heights, s=14, color=GREY, alpha=0.6, linewidths=0, label=unit)

    means, differs = values[methods].mean(), methods.isin(_told_from(methods[0], result, data))
    kinds = [(~differs, "D", BLUE, "Mean"), (differs, "s", ORANGE, "Differs from the best")]
    for chosen, marker, color, name in kinds:
        if chosen.any():
            ax.scatter(means[chosen], rows[chosen], s=45, marker=marker, color=color, label=name)
    ax.set_yticks(rows, map(label, methods), **literal())
    ax.set_ylim(len(methods) - 0.5, -0.5)
    ax.set_axisbelow(True)
    ax.grid(axis="y", color=GREY, alpha=0.2)
    legend_above(ax)
    return ax


def _told_from(first: str, result: Comparison, data: str | None) -> list[str]:
    """The correction is over all pairs, because the first was picked by these same scores."""
    tests = result.tests(data)
    pairs = tests.loc[tests["p_adjusted"] < ALPHA, ["method", "other"]].to_numpy().tolist()
    return [name for pair in pairs if first in pair for name in pair if name != first]
