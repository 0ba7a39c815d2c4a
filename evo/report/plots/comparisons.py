"""Plots that set a search against simpler methods, on unseen rows."""

from itertools import pairwise

import numpy as np
from matplotlib.axes import Axes

from evo.assessment import Assessment
from evo.errors import InputError
from evo.report.style import BLUE, DOTS, GUIDE, ORANGE, label, legend_above, literal, prepare
from evo.report.words import heading, lead, scoring_name, sign_of

LABEL_WIDTH = 0.06  # of the axis


def plot_size_curve(result: Assessment, ax: Axes | None = None) -> Axes:
    """The score on unseen rows against the number of features, beside a filter's.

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
    >>> plot_size_curve(result).get_ylabel()
    'Accuracy on unseen rows'
    """
    if not result.size_curve:
        raise InputError("Only the assessment of a selector has a size curve.")
    ax, curve, sign = prepare(ax), result.size_curve, sign_of(result.scoring)

    def values(key: str) -> np.ndarray:
        return sign * np.array([point.get(key, np.nan) for point in curve])

    sizes, (low, high) = [point["n_features"] for point in curve], values("interval").T
    ax.plot(sizes, values("score"), "o-", color=BLUE, markersize=4.5, zorder=3, label="Search")
    if len(sizes) > 1:
        ax.fill_between(sizes, low, high, color=BLUE, alpha=0.13, lw=0, label="95% interval")
    else:
        ax.vlines(sizes, low, high, color=BLUE, label="95% interval")
    if np.isfinite(filtered := values("filter_score")).any():
        ax.plot(sizes, filtered, "s--", color=ORANGE, markersize=3.5, label="F-test filter")
    if whole := result.baselines.get("all_features"):
        ax.axhline(sign * whole.score, **GUIDE, label="All features")
    ax.set_xscale("log")
    # The limits of a run can lie too close to a round size for two labels.
    step = (sizes[-1] / sizes[0]) ** LABEL_WIDTH
    apart = [a for a, b in pairwise([*sizes, np.inf]) if b > step * a]
    ax.set_xticks(apart, [f"{size:,}" for size in apart])
    ax.minorticks_off()
    ax.set_xlabel("Number of features, at most")
    ax.set_ylabel(f"{heading(scoring_name(result.scoring))} on unseen rows")
    legend_above(ax, 4)
    return ax


def plot_baselines(result: Assessment, ax: Axes | None = None) -> Axes:
    """The search's lead over each baseline: split by split, and the 95% interval.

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
    >>> plot_baselines(result).get_xlabel()
    'Lead of the search (accuracy)'
    """
    ax = prepare(ax)
    baselines = [each for each in result.baselines.values() if not each.is_the_search]
    rows = np.arange(len(baselines))
    differences = np.array([result.scores - baseline.scores for baseline in baselines])
    means = np.array([baseline.difference for baseline in baselines])
    ends = np.array([baseline.interval for baseline in baselines]).reshape(-1, 2)
    ax.axvline(0, color="black", linewidth=0.8)
    ax.hlines(rows, *ends.T, color=BLUE, linewidth=1.4)
    ax.plot(means, rows, "o", color=BLUE, label="Mean, with its 95% interval")
    if len(result.splits) > 1 and not result.pooled:
        below = np.repeat(rows + 0.25, len(result.splits))
        ax.scatter(differences.ravel(), below, **DOTS, label="Outer splits")
    ax.set_yticks(rows, [label(heading(b.label)) for b in baselines], **literal())
    ax.set_ylim(len(rows) - 0.4, -0.5)
    _set_far_chance_aside(ax, result, np.c_[differences, ends])
    ax.set_xlabel(f"Lead of the search ({scoring_name(result.scoring)})")
    legend_above(ax)
    return ax


def _set_far_chance_aside(ax: Axes, result: Assessment, extents: np.ndarray) -> None:
    """Chance, the first row, is often so far off that it would squash the close comparisons."""
    if "chance" not in result.baselines:
        return
    others, chance = np.append(extents[1:], 0), result.baselines["chance"]
    low, high = np.nanmin(others), np.nanmax(others)
    if low < high and np.nanmin(extents[0]) - high > 2 * (high - low):
        ax.set_xlim(low - 0.1 * (high - low), high + 0.1 * (high - low))
        text = f"{lead(chance.difference, chance.interval, result.scoring)} →"
        place, backing = ax.get_yaxis_transform(), {"color": "white", "pad": 1}
        ax.text(1, 0, text, transform=place, ha="right", va="center", color=BLUE, bbox=backing)
