"""The confusion matrix of a classifier's out-of-fold predictions."""

from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from sklearn.metrics import confusion_matrix

from evo.assessment import Assessment
from evo.errors import InputError
from evo.report.style import label, literal, prepare

MOST_NUMBERED, MOST_NAMED = 15, 40  # classes


def plot_confusion(result: Assessment, ax: Axes | None = None) -> Axes:
    """How many rows of each class were predicted as each. Shades are shares of the class.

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
    >>> plot_confusion(result).get_xlabel()
    'Predicted'
    """
    if (classes := result.data.classes) is None:
        raise InputError("A confusion matrix needs a target of classes.")
    ax, n_classes, predictions = prepare(ax), len(classes), result.predictions
    counts = confusion_matrix(predictions["actual"], predictions["predicted"], labels=classes)
    rows, columns = counts.nonzero()
    shares = counts[rows, columns] / counts.sum(axis=1)[rows]
    corners = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) / 2
    cells = [corners + centre for centre in zip(columns, rows, strict=True)]
    ax.add_collection(PolyCollection(cells, facecolors=colormaps["Blues"](0.06 + 0.8 * shares)))
    if n_classes <= MOST_NUMBERED:
        for row, column, share in zip(rows.tolist(), columns.tolist(), shares, strict=True):
            text = ax.text(column, row, f"{counts[row, column]:,}", ha="center", va="center")
            text.set_color("white" if share > 0.6 else "black")
            text.set_fontsize("medium" if n_classes <= 6 else "x-small")
    if n_classes <= MOST_NAMED:
        names, size = list(map(label, classes)), "medium" if n_classes <= 12 else "x-small"
        is_crowded = n_classes * max(map(len, names)) > 30 and max(map(len, names)) > 2
        slant: dict[str, Any] = {"rotation": 40, "ha": "right", "rotation_mode": "anchor"}
        ax.set_xticks(
            range(n_classes), names, size=size, **literal(), **slant if is_crowded else {}
        )
        ax.set_yticks(range(n_classes), names, size=size, **literal())
    ax.tick_params(length=0)
    ax.spines[:].set(visible=True, color="#CCCCCC")
    ax.set(xlim=(-0.5, n_classes - 0.5), ylim=(n_classes - 0.5, -0.5))
    ax.set(xlabel="Predicted", ylabel="Actual", box_aspect=1)
    return ax
