"""Plots of a search and of its assessment. Each draws on `ax`, or on new axes, and returns them."""

import textwrap
from numbers import Real
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.ticker import LogFormatter, MaxNLocator, PercentFormatter

from evo.assessment import Assessment
from evo.errors import InputError
from evo.report.findings import method_label, number, scoring_name, span
from evo.report.spectra import feature_axis
from evo.report.style import BLUE, GREY, ORANGE, label, legend_above, literal, prepare

MOST_BARS = 30
_DOTS: dict[str, Any] = {"s": 12, "color": GREY, "alpha": 0.55, "linewidths": 0}
_WINNER: dict[str, Any] = {
    "marker": "*",
    "s": 130,
    "color": ORANGE,
    "edgecolors": "white",
    "linewidths": 0.5,
}


def plot_fitness(search: Any, ax: Axes | None = None) -> Axes:
    """The best and the mean search score of each generation, over the population's range."""
    ax = prepare(ax)
    generation, best, mean, worst = search.history_.select("gen", "max", "mean", "min")
    marker = "o" if len(generation) < 15 else None
    ax.plot(generation, best, color=BLUE, marker=marker, markersize=4, label="Best")
    ax.plot(generation, mean, color=ORANGE, linestyle="--", label="Mean")
    ax.fill_between(generation, worst, best, color=BLUE, alpha=0.12, linewidth=0, label="Range")
    ax.xaxis.set_major_locator(_whole_numbers())
    # A few poor first candidates must not flatten the curves.
    if (floor := min(mean) - (max(best) - min(mean))) > min(worst):
        ax.set_ylim(floor, max(best) + 0.05 * (max(best) - floor))
    ax.set_xlabel("Generation")
    return _finish_search_plot(ax, search)


def plot_sizes(selector: Any, ax: Axes | None = None) -> Axes:
    """Each complete candidate's search score against its number of features."""
    ax, front = prepare(ax), selector.pareto_front_
    sizes = np.asarray(selector.cv_results_["n_features"])
    _scatter_candidates(ax, selector, sizes)
    ax.step(
        front["n_features"], front["score"], ".-", where="post", color=BLUE, label="Pareto front"
    )
    _scale_x(ax, sizes[_complete(selector)])
    ax.set_xlabel("Number of features")
    return _finish_search_plot(ax, selector)


def plot_parameter(search: Any, name: str, ax: Axes | None = None) -> Axes:
    """Each complete candidate's search score against one setting.

    `name` is a key of ``best_params_``, with or without its pipeline step. Layer sizes are
    drawn as the total number of units.
    """
    short = name.rpartition("__")[2]
    keys = [key for key in search.best_params_ if name in (key, key.rpartition("__")[2])]
    if len(keys) != 1:
        raise InputError(f"'{name}' is not one of the settings {list(search.best_params_)}.")
    ax, values = prepare(ax), [params.get(keys[0]) for params in search.cv_results_["params"]]
    if short == "hidden_layer_sizes":
        short, values = "Hidden units in all layers", [np.sum(layers) for layers in values]
    if all(isinstance(value, Real) and not isinstance(value, bool) for value in values):
        _scatter_candidates(ax, search, np.array(values))
        _scale_x(ax, np.array(values)[_complete(search)])
    else:
        choices, codes = np.unique([str(value) for value in values], return_inverse=True)
        jitter = np.random.default_rng(0).uniform(-0.15, 0.15, len(codes))
        _scatter_candidates(ax, search, codes + jitter)
        ax.set_xticks(range(len(choices)), map(label, choices), **literal())
        ax.set_xlim(-0.5, len(choices) - 0.5)
    ax.set_xlabel(label(short), **literal())
    return _finish_search_plot(ax, search)


def plot_frequency(
    result: Assessment, ax: Axes | None = None, *, along_axis: bool | None = None
) -> Axes:
    """How often each feature was chosen in the outer splits, with the final subset marked.

    Features are drawn in their order if `along_axis`, and otherwise the 30 most frequent are
    bars. The default is their order for more than 30 names that count up or down, as those of
    a spectrum or a histogram do.
    """
    frequency, names = result.frequency, result.feature_names
    if frequency is None or names is None:
        raise InputError("Only the assessment of a selector has selection frequencies.")
    ax, (places, title) = prepare(ax), feature_axis(names)
    final = np.zeros(len(names), bool) if result.search is None else result.search.support_
    if along_axis or (along_axis is None and title and len(names) > MOST_BARS):
        _draw_along_axis(ax, places, frequency, final)
        ax.set_xlabel(label(title or "Feature position"), **literal())
        share: Axis = ax.yaxis
    else:
        _draw_bars(ax, names, frequency, final)
        share = ax.xaxis
    share.set_major_formatter(PercentFormatter(1))
    share.set_label_text(f"Selection frequency (n = {len(result.splits)})")
    if final.any():
        legend_above(ax)
    return ax


def plot_baselines(result: Assessment, ax: Axes | None = None) -> Axes:
    """The search's outer score less each baseline's: split by split, and the 95% interval."""
    ax, baselines = prepare(ax), list(result.baselines.values())
    rows = np.arange(len(baselines))
    differences = np.array([result.scores - baseline.scores for baseline in baselines])
    means = np.array([baseline.difference for baseline in baselines])
    margins = np.array([baseline.interval[1] for baseline in baselines]) - means
    ax.axvline(0, color="black", linewidth=0.8)
    ax.errorbar(
        means, rows, xerr=margins, fmt="o", color=BLUE, capsize=3, label="Mean, 95% interval"
    )
    if len(result.splits) > 1:
        below = np.repeat(rows + 0.25, len(result.splits))
        ax.scatter(differences.ravel(), below, **_DOTS, label="Outer splits")
    ax.set_yticks(rows, map(method_label, result.baselines))
    ax.set_ylim(len(rows) - 0.4, -0.5)
    _set_far_chance_aside(ax, result, np.c_[differences, means - margins, means + margins])
    ax.set_xlabel(f"Search minus baseline ({scoring_name(result.scoring)})")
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
        lead = number(chance.difference, result.scoring, "+")
        text = f"{lead} ({span(list(chance.interval), result.scoring, '+')}) →"
        place, backing = ax.get_yaxis_transform(), {"color": "white", "pad": 1}
        ax.text(1, 0, text, transform=place, ha="right", va="center", color=BLUE, bbox=backing)


def _draw_along_axis(ax: Axes, places: np.ndarray, share: np.ndarray, final: np.ndarray) -> None:
    chosen, width = share > 0, float(np.clip(400 / len(places), 0.6, 4))
    ax.vlines(places[chosen], 0, share[chosen], color=BLUE, linewidth=width)
    if final.any():
        marks: dict[str, Any] = {
            "marker": "|",
            "s": 45,
            "color": ORANGE,
            "linewidths": max(width, 0.8),
        }
        ax.scatter(places[final], np.full(final.sum(), -0.04), **marks, label="Final subset")
    margin = 0.01 * (places[-1] - places[0]) or 1
    ax.set(xlim=(places[0] - margin, places[-1] + margin), ylim=(-0.08 * final.any(), 1.02))


def _draw_bars(ax: Axes, names: np.ndarray, share: np.ndarray, final: np.ndarray) -> None:
    order = np.lexsort((~final, -share))[:MOST_BARS]
    order = order[(share[order] > 0) | final[order] | (len(names) <= 10)]
    rest = GREY if final.any() else BLUE
    for part, colour, text in ((final, BLUE, "In the final subset"), (~final, rest, "Not in it")):
        if len(rows := np.flatnonzero(part[order])):
            ax.barh(rows, share[order[rows]], color=colour, height=0.7, label=text)
    ax.set_yticks(range(len(order)), map(label, names[order]), **literal())
    ax.tick_params(axis="y", length=0)
    ax.set(xlim=(0, 1), ylim=(len(order) - 0.4, -0.6))


def _complete(search: Any) -> np.ndarray:
    return np.asarray(search.cv_results_["status"]) == "complete"


def _scatter_candidates(ax: Axes, search: Any, x: np.ndarray) -> None:
    scores, complete = np.asarray(search.cv_results_["mean_test_score"]), _complete(search)
    ax.scatter(x[complete], scores[complete], **_DOTS, label="Candidates")
    best = search.best_index_
    ax.scatter(x[best], scores[best], **_WINNER, zorder=3, label="Chosen")


def _whole_numbers() -> MaxNLocator:
    return MaxNLocator(7, steps=[1, 2, 5, 10], integer=True, min_n_ticks=1)


def _scale_x(ax: Axes, values: np.ndarray) -> None:
    if values.min() > 0 and values.max() >= 50 * values.min():
        ax.set_xscale("log")
        if values.dtype.kind == "i":
            ax.xaxis.set_major_formatter(LogFormatter())
    elif values.dtype.kind == "i":
        ax.xaxis.set_major_locator(_whole_numbers())


def _finish_search_plot(ax: Axes, search: Any) -> Axes:
    scoring = f" ({scoring_name(search.scoring)})" if isinstance(search.scoring, str) else ""
    ax.set_ylabel(textwrap.fill(f"Search score{scoring}", 34))
    ax.ticklabel_format(axis="y", useOffset=False)
    legend_above(ax)
    return ax
