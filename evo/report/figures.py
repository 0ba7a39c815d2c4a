"""The plots of a run, as SVG."""

import io
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from matplotlib import style
from matplotlib.figure import Figure

from evo.assessment import Assessment
from evo.report import plots

WIDE, NARROW = 7.0, 3.5  # inches: a journal's page and column
_STYLE = {
    "font.size": 8.5,
    "legend.fontsize": 7.5,
    "svg.fonttype": "none",  # text stays text, in the reader's fonts
    "svg.hashsalt": "evo",
    "font.sans-serif": ["DejaVu Sans", "Verdana", "Arial"],
}


@dataclass(frozen=True)
class Picture:
    svg: str
    wide: bool


def draw_run(result: Assessment) -> dict[str, Picture]:
    """Name -> picture. Those of settings are named param_<setting>."""
    search, height = result.search, 0.9 + 0.35 * len(result.baselines)
    pictures = {
        "baselines": _draw(partial(plots.plot_baselines, result), WIDE, height),
        "fitness": _draw(partial(plots.plot_fitness, search)),
    }
    if result.supports is not None:
        pictures["sizes"] = _draw(partial(plots.plot_sizes, search))
        pictures["frequency"] = _draw(partial(plots.plot_frequency, result), WIDE)
    for name in search.best_params_:
        pictures[f"param_{name}"] = _draw(partial(plots.plot_parameter, search, name))
    return pictures


def _draw(plot: Callable, width: float = NARROW, height: float = 2.9) -> Picture:
    with style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the viewer's fonts draw it
        figure = Figure((width, height), layout="constrained")
        ax = plot(figure.add_subplot())
        if n_bars := len(ax.patches):
            figure.set_figheight(0.9 + 0.17 * max(n_bars, 5))
        figure.savefig(text := io.StringIO(), format="svg", metadata={"Date": None})
    return Picture(text.getvalue(), width == WIDE)
