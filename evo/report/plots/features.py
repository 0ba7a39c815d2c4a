"""Plots of the chosen features."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.ticker import PercentFormatter

from evo.assessment import Assessment
from evo.errors import InputError
from evo.report.ranking import ranked_features
from evo.report.spectra import feature_axis, neighbours, spectra, spectrum_positions
from evo.report.style import BLUE, GREY, ORANGE, label, legend_above, literal, prepare

MOST_BARS, MOST_RANKED = 30, 20


def plot_importances(result: Assessment, ax: Axes | None = None) -> Axes:
    """The 20 most important of the chosen features, with 95% intervals.

    A feature that no outer split chose is left out, as it was never tested.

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
    >>> plot_importances(result).get_xlabel()[:10]
    'Importance'
    """
    if result.importances is None:
        raise InputError("Only the assessment of a selector, on one target, has importances.")
    ax, ranked = prepare(ax), ranked_features(result)
    ranked = ranked[(ranked["frequency"] > 0) & ranked["importance"].notna()].head(MOST_RANKED)
    rows = np.arange(len(ranked))
    ax.axvline(0, color="black", linewidth=0.8)
    ax.hlines(rows, ranked["importance_low"], ranked["importance_high"], color=BLUE, linewidth=1.2)
    ax.plot(ranked["importance"], rows, "o", color=BLUE, markersize=4.5)
    ax.set_yticks(rows, map(label, ranked["feature"]), **literal())
    ax.tick_params(axis="y", length=0)
    ax.grid(axis="y", color="#EEEEEE")
    ax.set(ylim=(max(len(rows), 1) - 0.4, -0.6), axisbelow=True)
    ax.set_xlabel("Importance on unseen rows (share of variance), 95% interval")
    return ax


def plot_spectrum(
    result: Assessment, ax: Axes | None = None, *, preprocessed: bool = False
) -> Axes:
    """The chosen bands over the mean spectrum and its standard deviation.

    Without a final search, the bands are those that most outer splits chose.

    Parameters
    ----------
    result : Assessment
    preprocessed : bool
        Draw the spectra as the search saw them, after the steps of its pipeline.
    ax : matplotlib Axes, optional

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from evo import GeneticSelectorCV, assess
    >>> X, y = load_iris(return_X_y=True)
    >>> result = assess(GeneticSelectorCV(max_evaluations=2), X, y, cv=2, baselines=False)
    >>> plot_spectrum(result).get_ylabel()
    'Signal'
    """
    values = None if result.feature_names is None else spectra(result, preprocessed)
    if values is None or result.frequency is None or result.feature_names is None:
        raise InputError("A spectrum needs the assessment of a selector, on a table of numbers.")
    positions = spectrum_positions(result.feature_names)
    ax, (places, title) = prepare(ax), feature_axis(result.feature_names[positions])
    mean, spread = values.mean().to_numpy(), values.std().to_numpy()
    ax.plot(places, mean, color="black", linewidth=0.9, label="Mean")
    ax.fill_between(places, mean - spread, mean + spread, color="#BBBBBB", lw=0, label="± 1 SD")
    chosen = result.frequency > 0.5 if result.final_support is None else result.final_support
    half = np.gradient(places) / 2 if len(places) > 1 else np.full(1, 0.5)
    for number, run in enumerate(neighbours(chosen[positions])):
        edges = places[run[0]] - half[run[0]], places[run[-1]] + half[run[-1]]
        text = None if number else "Chosen"
        ax.axvspan(*edges, color=ORANGE, alpha=0.25, linewidth=0, zorder=0, label=text)
    ax.set_xlim(places[0] - half[0], places[-1] + half[-1])
    ax.set_xlabel(label(title or "Feature position"), **literal())
    ax.set_ylabel("Preprocessed" if preprocessed else "Signal")
    legend_above(ax)
    return ax


def plot_frequency(
    result: Assessment, ax: Axes | None = None, *, along_axis: bool | None = None
) -> Axes:
    """How often each feature was chosen in the outer splits, with the final subset marked.

    Parameters
    ----------
    result : Assessment
    along_axis : bool, optional
        Draw the features in their order, rather than the 30 most frequent as bars. That is the
        default for more than 30 names that count up or down, as those of a spectrum do.
    ax : matplotlib Axes, optional

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from evo import GeneticSelectorCV, assess
    >>> X, y = load_iris(return_X_y=True)
    >>> result = assess(GeneticSelectorCV(max_evaluations=2), X, y, cv=2, baselines=False)
    >>> plot_frequency(result).get_xlabel()
    'Selection frequency (n = 2)'
    """
    frequency, names = result.frequency, result.feature_names
    if frequency is None or names is None:
        raise InputError("Only the assessment of a selector has selection frequencies.")
    positions = spectrum_positions(names)
    ax, (places, title) = prepare(ax), feature_axis(names[positions])
    final = np.zeros(len(names), bool) if result.final_support is None else result.final_support
    if along_axis or (along_axis is None and title and len(positions) > MOST_BARS):
        _draw_along_axis(ax, places, frequency[positions], final[positions])
        ax.set_xlabel(label(title or "Feature position"), **literal())
        share: Axis = ax.yaxis
    else:
        _draw_bars(ax, names, frequency, final, result.kept)
        share = ax.xaxis
    share.set_major_formatter(PercentFormatter(1))
    share.set_label_text(f"Selection frequency (n = {len(result.splits)})")
    if final.any():
        legend_above(ax)
    return ax


def _draw_along_axis(ax: Axes, places: np.ndarray, share: np.ndarray, final: np.ndarray) -> None:
    chosen, width = share > 0, float(np.clip(500 / len(places), 0.6, 4))
    ax.vlines(places[chosen], 0, share[chosen], color=BLUE, linewidth=width)
    if final.any():
        below, thick = np.full(final.sum(), -0.04), max(width, 0.8)
        ax.scatter(places[final], below, 45, ORANGE, marker="|", lw=thick, label="Final subset")
    margin = 0.01 * (places[-1] - places[0]) or 1
    ax.set(xlim=(places[0] - margin, places[-1] + margin), ylim=(-0.08 * final.any(), 1.02))


def _draw_bars(
    ax: Axes, names: np.ndarray, share: np.ndarray, final: np.ndarray, kept: np.ndarray
) -> None:
    order = np.lexsort((~final, -share))[:MOST_BARS]
    order = order[(share[order] > 0) | final[order] | (len(names) <= 10)]
    rest = GREY if final.any() else BLUE
    kinds = [
        (kept, ORANGE, "Always kept"),
        (final & ~kept, BLUE, "In the final subset"),
        (~final & ~kept, rest, "Not in it"),
    ]
    for part, colour, text in kinds:
        if len(rows := np.flatnonzero(part[order])):
            ax.barh(rows, share[order[rows]], color=colour, height=0.7, label=text)
    ax.set_yticks(range(len(order)), map(label, names[order]), **literal())
    ax.tick_params(axis="y", length=0)
    ax.set(xlim=(0, 1), ylim=(len(order) - 0.4, -0.6))
