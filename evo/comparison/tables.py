"""A comparison as a table for a paper. Users' names stay text in every style."""

import re
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd

from evo.errors import InputError
from evo.report.text import printable
from evo.report.words import number, score, scoring_name, sign_of

type Rows = list[list[str]]  # the head, the data sets, and the ranks

LEGEND = "Mean ± standard deviation over the splits (mean number of features)."
FAILED_LEGEND = "† Failed on some splits, and so ranks last."
_LATEX = str.maketrans(
    {character: "\\" + character for character in "&%$#_{}"}
    | {character: "{" + character + "}" for character in "[]*"}  # `\\` would take these as its own
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "`": r"\textasciigrave{}"}
    | {"±": r"$\pm$", "†": r"\dag{}"}
)


class Summary(NamedTuple):
    """Frames with a row for each data set and a column for each method."""

    means: pd.DataFrame
    deviations: pd.DataFrame
    sizes: pd.DataFrame
    failed: pd.DataFrame
    places: pd.DataFrame
    scorings: dict[str, str]


class Style(NamedTuple):
    escape: Callable[[str], str]
    best: str  # a format for the best cell of a row
    join: Callable[[Rows, str], str]


def lay_out(summary: Summary, style_name: str) -> str:
    if style_name not in STYLES:
        raise InputError(f"style must be one of {list(STYLES)}, got {style_name!r}.")
    style = STYLES[style_name]

    def row(labels: list[str], cells: list[str], places: pd.Series | None = None) -> list[str]:
        texts = [style.escape(printable(text)) for text in [*labels, *cells]]
        for column in [] if places is None else np.flatnonzero(places == places.min()):
            texts[len(labels) + column] = style.best.format(texts[len(labels) + column])
        return texts

    methods, ranks = list(summary.means.columns), summary.places.mean()
    rows = [row(["Data", "Scoring"], methods)]
    for data, scoring in summary.scorings.items():
        cells = [_cell(summary, data, method) for method in methods]
        rows.append(row([data, scoring_name(scoring)], cells, summary.places.loc[data]))
    rows.append(row(["Mean rank", ""], [f"{rank:.2f}" for rank in ranks], ranks))
    legend = f"{LEGEND} {FAILED_LEGEND}" if summary.failed.any(axis=None) else LEGEND
    return style.join(rows, style.escape(legend))


def _cell(summary: Summary, data: str, method: str) -> str:
    at, scoring = (data, method), summary.scorings[data]
    if np.isnan(mean := summary.means.at[at]):
        return "failed" if summary.failed.at[at] else "undefined"
    text = score(mean, scoring)
    if np.isfinite(deviation := summary.deviations.at[at]):
        text += f" ± {number(deviation, sign_of(scoring) < 0)}"
    if np.isfinite(size := summary.sizes.at[at]):
        text += f" ({round(size, 1 if size < 10 else 0):,g})"
    return f"{text} †" if summary.failed.at[at] else text


def _padded(rows: Rows) -> Rows:
    widths = [max(3, *map(len, column)) for column in zip(*rows, strict=True)]
    return [[cell.ljust(width) for cell, width in zip(row, widths, strict=True)] for row in rows]


def _text(rows: Rows, legend: str) -> str:
    lines = ["  ".join(row).rstrip() for row in _padded(rows)]
    return "\n".join([*lines, f"{legend} * is the best."])


def _markdown(rows: Rows, legend: str) -> str:
    head, *body = _padded(rows)
    rule = ["-" * len(cell) for cell in head]
    return "\n".join([*(f"| {' | '.join(row)} |" for row in [head, rule, *body]), "", legend])


def _latex(rows: Rows, legend: str) -> str:
    head, *body, ranks = (" & ".join(row) + r" \\" for row in _padded(rows))
    start = r"\begin{tabular}{ll" + "r" * (len(rows[0]) - 2) + "}"
    ruled = [r"\toprule", head, r"\midrule", *body, r"\midrule", ranks, r"\bottomrule"]
    return "\n".join([f"% {legend}", start, *ruled, r"\end{tabular}"])


STYLES = {
    "text": Style(str, "{} *", _text),
    "markdown": Style(
        lambda text: re.sub(r"[\\`*_\[\]<>|&~$@#]", r"\\\g<0>", text), "**{}**", _markdown
    ),
    "latex": Style(lambda text: text.translate(_LATEX), r"\textbf{{{}}}", _latex),
}
