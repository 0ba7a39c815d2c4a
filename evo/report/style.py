"""The look that all plots share, and labels that stay text."""

import functools
from typing import Any

from matplotlib import font_manager, rcParams
from matplotlib.artist import Artist
from matplotlib.axes import Axes

from evo.report.text import printable

# From Okabe and Ito's palette, which colour-blind readers can tell apart.
BLUE, ORANGE, GREY = "#0072B2", "#D55E00", "#8C8C8C"
PALETTE = (BLUE, ORANGE, "#009E73", "#CC79A7", "#E69F00", "#56B4E9")
_EAST_ASIAN_FONTS = (
    "Noto Sans CJK SC",
    "Noto Sans CJK JP",
    "PingFang SC",
    "Hiragino Sans",
    "Microsoft YaHei",
    "WenQuanYi Zen Hei",
    "Arial Unicode MS",
)
LONGEST_LABEL = 32
DOTS: dict[str, Any] = {"s": 12, "color": GREY, "alpha": 0.55, "linewidths": 0}
GUIDE: dict[str, Any] = {"color": "#444444", "linewidth": 0.8, "linestyle": (0, (4, 3))}


def prepare(ax: Axes | None) -> Axes:
    if ax is None:
        from matplotlib import pyplot

        ax = pyplot.subplots(layout="constrained")[1]
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def label(text: object) -> str:
    """Text short enough for a tick. Names often differ only at their end, so the middle goes."""
    text, half = printable(text), LONGEST_LABEL // 2
    return text if len(text) <= LONGEST_LABEL else f"{text[: half - 1]}…{text[-half:]}"


def literal() -> dict[str, Any]:
    """Keywords for users' text: no mathtext or TeX, and a font for Chinese if there is one."""
    families = [*rcParams["font.family"], *_east_asian_font()]
    return {"parse_math": False, "usetex": False, "fontfamily": families}


def legend_above(ax: Axes, n_columns: int = 3) -> None:
    """Above the axes, where it can hide no data."""
    place: dict[str, Any] = {"loc": "lower left", "bbox_to_anchor": (0, 1), "borderaxespad": 0.3}
    ax.legend(**place, ncols=n_columns, frameon=False, columnspacing=1.2, handletextpad=0.4)


def legend_inside(ax: Axes, entries: list[tuple[Artist, str]], place: Any) -> None:
    """A legend whose entries may hold users' text."""
    artists, texts = [artist for artist, _ in entries], [text for _, text in entries]
    legend = ax.legend(artists, texts, loc=place, edgecolor="none", handlelength=1.4)
    for text in legend.get_texts():
        text.set(**literal())


@functools.cache
def _east_asian_font() -> list[str]:
    installed = set(font_manager.get_font_names())
    return [name for name in _EAST_ASIAN_FONTS if name in installed][:1]
