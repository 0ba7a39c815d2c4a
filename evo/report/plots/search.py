"""Plots of a search's own scores, on the folds that guided it."""

import textwrap
from numbers import Real

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import LogFormatter, MaxNLocator
from sklearn.base import BaseEstimator

from evo.errors import InputError
from evo.objective.estimators import last_step
from evo.report.style import BLUE, DOTS, ORANGE, label, legend_above, literal, prepare
from evo.report.words import signed_name
from evo.search.base import GeneticSearchBase
from evo.space import ParamSpace


def plot_fitness(search: BaseEstimator, ax: Axes | None = None) -> Axes:
    """The best and the mean search score of each generation, over the population's range.

    Parameters
    ----------
    search : fitted search, or a pipeline that ends in one
    ax : matplotlib Axes, optional

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from evo import GeneticSelectorCV
    >>> selector = GeneticSelectorCV(max_evaluations=10).fit(*load_iris(return_X_y=True))
    >>> plot_fitness(selector).get_xlabel()
    'Generation'
    """
    ax, search = prepare(ax), last_step(search)[1]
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


def plot_sizes(selector: BaseEstimator, ax: Axes | None = None) -> Axes:
    """Each complete candidate's search score against its number of features.

    Parameters
    ----------
    selector : fitted GeneticSelectorCV, or a pipeline that ends in one
    ax : matplotlib Axes, optional

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from evo import GeneticSelectorCV
    >>> selector = GeneticSelectorCV(max_evaluations=10).fit(*load_iris(return_X_y=True))
    >>> plot_sizes(selector).get_xlabel()
    'Number of features'
    """
    selector = last_step(selector)[1]
    ax, front = prepare(ax), selector.pareto_front_
    rows = _complete(selector)
    sizes = np.asarray(selector.cv_results_["n_features"])[rows]
    _scatter_candidates(ax, selector, rows, sizes)
    ax.step(
        front["n_features"], front["score"], ".-", where="post", color=BLUE, label="Pareto front"
    )
    _scale_x(ax, sizes)
    ax.set_xlabel("Number of features")
    return _finish_search_plot(ax, selector)


def plot_parameter(search: BaseEstimator, name: str, ax: Axes | None = None) -> Axes:
    """Each complete candidate's search score against one setting, where that had an effect.

    Parameters
    ----------
    search : fitted search, or a pipeline that ends in one
    name : str
        A key of ``best_params_``, with or without its pipeline step. Layer sizes are drawn as
        the total number of units.
    ax : matplotlib Axes, optional

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from sklearn.svm import SVC
    >>> from evo import GeneticSearchCV
    >>> search = GeneticSearchCV(SVC(), {"C": [1, 10]}).fit(*load_iris(return_X_y=True))
    >>> plot_parameter(search, "C").get_xlabel()
    'C'
    """
    search = last_step(search)[1]
    short = name.rpartition("__")[2]
    keys = [key for key in search.best_params_ if name in (key, key.rpartition("__")[2])]
    if len(keys) != 1:
        raise InputError(f"'{name}' is not one of the settings {list(search.best_params_)}.")
    space, settings = ParamSpace(search.param_space), search.cv_results_["params"]
    rows = [row for row in _complete(search) if keys[0] not in space.unused(settings[row])]
    if not rows:
        raise InputError(f"'{name}' had no effect on any candidate that ran on all the folds.")
    ax, values = prepare(ax), [settings[row].get(keys[0]) for row in rows]
    if short == "hidden_layer_sizes":
        short, values = "Hidden units in all layers", [np.sum(layers) for layers in values]
    if all(isinstance(value, Real) and not isinstance(value, bool) for value in values):
        _scatter_candidates(ax, search, rows, np.array(values))
        _scale_x(ax, np.array(values))
    else:
        choices, codes = np.unique([str(value) for value in values], return_inverse=True)
        jitter = np.random.default_rng(0).uniform(-0.15, 0.15, len(codes))
        _scatter_candidates(ax, search, rows, codes + jitter)
        ax.set_xticks(range(len(choices)), map(label, choices), **literal())
        ax.set_xlim(-0.5, len(choices) - 0.5)
    ax.set_xlabel(label(short), **literal())
    return _finish_search_plot(ax, search)


def _complete(search: GeneticSearchBase) -> list[int]:
    """The candidates that ran on all the folds, and the chosen one."""
    rows = np.flatnonzero(np.asarray(search.cv_results_["status"]) == "complete")
    return np.union1d(rows, [search.best_index_]).tolist()


def _scatter_candidates(
    ax: Axes, search: GeneticSearchBase, rows: list[int], x: np.ndarray
) -> None:
    scores = np.asarray(search.cv_results_["mean_test_score"])[rows]
    ax.scatter(x, scores, **DOTS, label="Candidates")
    if (best := np.equal(rows, search.best_index_)).any():
        ax.scatter(x[best], scores[best], 130, ORANGE, marker="*", lw=0, zorder=3, label="Chosen")


def _whole_numbers() -> MaxNLocator:
    return MaxNLocator(7, steps=[1, 2, 5, 10], integer=True, min_n_ticks=1)


def _scale_x(ax: Axes, values: np.ndarray) -> None:
    if values.min() > 0 and values.max() >= 50 * values.min():
        ax.set_xscale("log")
        if values.dtype.kind == "i":
            ax.xaxis.set_major_formatter(LogFormatter())
    elif values.dtype.kind == "i":
        ax.xaxis.set_major_locator(_whole_numbers())


def _finish_search_plot(ax: Axes, search: GeneticSearchBase) -> Axes:
    scoring = f" ({signed_name(search.scoring)})" if isinstance(search.scoring, str) else ""
    ax.set_ylabel(textwrap.fill(f"Search score{scoring}", 34))
    ax.ticklabel_format(axis="y", useOffset=False)
    legend_above(ax)
    return ax
