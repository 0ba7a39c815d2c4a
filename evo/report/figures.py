"""The plots of a run, as SVG."""

import io
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import Any

from matplotlib import style
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.layout_engine import TightLayoutEngine

from evo.assessment import Assessment
from evo.assessment.baselines.same_model import chooses_model
from evo.report.plots.classes import (
    has_probabilities,
    plot_calibration,
    plot_precision_recall,
    plot_roc,
)
from evo.report.plots.comparisons import plot_baselines, plot_size_curve
from evo.report.plots.confusion import plot_confusion
from evo.report.plots.features import plot_frequency, plot_importances, plot_spectrum
from evo.report.plots.quantities import plot_predictions, plot_residuals
from evo.report.plots.search import plot_fitness, plot_parameter, plot_sizes
from evo.report.spectra import is_spectrum
from evo.search.base import GeneticSearchBase
from evo.space import ParamSpace

WIDE, NARROW = 7.0, 3.5  # inches: a journal's page and column
SQUARE = 3.35  # the height of a narrow figure with square axes
type Figures = Iterator[tuple[str, Figure]]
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


def draw_run(result: Assessment) -> dict[str, Picture]:
    """Name -> picture. Those of settings are named param_<setting>."""
    with style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the viewer's fonts draw it
        figures = chain(_of_scores(result), _of_features(result), _of_search(result.final_search))
        return {name: _picture(figure) for name, figure in figures}


def _of_scores(result: Assessment) -> Figures:
    if result.baselines:
        height = 0.9 + 0.3 * len(result.baselines)
        yield "baselines", _draw(plot_baselines, result, WIDE, height)
    if "rmse" in result.metrics:
        yield "predictions", _draw(plot_predictions, result, height=SQUARE)
        yield "residuals", _draw(plot_residuals, result, height=SQUARE)
    if has_probabilities(result):
        yield "roc", _draw(plot_roc, result, height=SQUARE)
        yield "precision_recall", _draw(plot_precision_recall, result, height=SQUARE)
        yield "calibration", _draw(plot_calibration, result, height=SQUARE)
    if result.data.classes is not None:
        yield "confusion", _draw(plot_confusion, result, height=SQUARE)


def _of_features(result: Assessment) -> Figures:
    if result.supports is None:
        return
    if result.size_curve:
        yield "size_curve", _draw(plot_size_curve, result, WIDE)
    if result.importances is not None and result.importances["frequency"].any():
        yield "importances", _as_tall_as_its_rows(_draw(plot_importances, result, WIDE))
    if is_spectrum(result):
        yield "spectrum", _spectrum(result)
        yield "frequency", _draw(plot_frequency, result, WIDE, 2.2)
    else:
        bars = partial(plot_frequency, along_axis=False)
        yield "frequency", _as_tall_as_its_rows(_draw(bars, result, WIDE))


def _of_search(search: GeneticSearchBase) -> Figures:
    yield "fitness", _draw(plot_fitness, search)
    if hasattr(search, "support_"):
        yield "sizes", _draw(plot_sizes, search)
    if chooses_model(search):  # its settings mean something else in each family
        return
    unused = ParamSpace(search.param_space).unused(search.best_params_)
    for name in search.best_params_:
        if name not in unused:
            yield f"param_{name}", _draw(partial(plot_parameter, name=name), search)


def _spectrum(result: Assessment) -> Figure:
    """The spectra as given and, below, as the search saw them."""
    if not result.steps or result.data.X.shape != result.seen.X.shape:
        return _draw(plot_spectrum, result, WIDE)
    figure = Figure((WIDE, 4.0))
    above, below = figure.subplots(2, sharex=True)
    plot_spectrum(result, above).set_xlabel("")
    if legend := plot_spectrum(result, below, preprocessed=True).get_legend():
        legend.remove()
    figure.align_ylabels()
    return figure


def _draw(
    plot: Callable[..., Axes], subject: Any, width: float = NARROW, height: float = 2.9
) -> Figure:
    figure = Figure((width, height))
    plot(subject, ax=figure.add_subplot())
    return figure


def _as_tall_as_its_rows(figure: Figure) -> Figure:
    figure.set_figheight(0.8 + 0.16 * max(len(figure.axes[0].get_yticks()), 4))
    return figure


def _picture(figure: Figure) -> Picture:
    # Laid out once here: with a layout engine of its own, a figure is drawn twice to be saved.
    TightLayoutEngine(pad=0.5).execute(figure)
    figure.savefig(text := io.StringIO(), format="svg", metadata={"Date": None})
    return Picture(text.getvalue())
