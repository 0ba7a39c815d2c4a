"""Find the header among a table's first rows, and the rows below it that are not data."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from statistics import median

import numpy as np
import pandas as pd

from evo.data.spelling import NO_NUMBER, any_number, fold, is_number, split_unit, tidy

WORD, NUMBER, GAP = "word", "number", "gap"
# Enough columns, half from each end, to recognise a header in a very wide table.
COLUMNS_SAMPLED = 100
TOTAL = re.compile(r"(grand )?(totals?|sum|mean|average):?", re.IGNORECASE)


@dataclass
class Layout:
    header: int | None  # the row with the column names
    start: int  # the first row of data


def kind(cell: str, na: Collection[str] = ()) -> str:
    if cell in na or fold(cell) in NO_NUMBER:
        return GAP
    return NUMBER if is_number(cell) or is_number(split_unit(cell)[0]) else WORD


def sample_columns(width: int) -> list[int]:
    half = COLUMNS_SAMPLED // 2
    return sorted({*range(min(half, width)), *range(max(width - half, 0), width)})


def find_layout(rows: list[list[str]], header: bool | None, na: Collection[str]) -> Layout:
    """Tell titles, column names and a row of units from the data, in a file's first `rows`."""
    filled = [len(row) - row.count("") for row in rows]
    usual = median([count for count in filled if count][-20:])
    width = int(median([len(row) for row in rows if any(row)][-20:]))
    columns = sample_columns(width)
    cells = [[tidy(row[c]) if c < len(row) else "" for c in columns] for row in rows]
    kind_of = {cell: kind(cell, na) for cell in set().union(*cells)}
    kinds = np.array([[kind_of[cell] for cell in row] for row in cells])
    # A title, a comment or a line of export details is much narrower than the table.
    broad = [
        r
        for r, row in enumerate(rows)
        if filled[r] > usual / 2 or (len(row) >= width and (kinds[r] == NUMBER).any())
    ]
    if width == 2 and len(rows[0]) == 1 and rows[0][0].isidentifier():
        broad.insert(0, 0)  # R's one name above row names and values
    broad = [r for r in broad if not rows[r][0].startswith("#") or len(rows[r]) == width] or broad
    below = kinds[broad[1:][len(broad) // 4 :]]
    numeric = (below == NUMBER).sum(axis=0) > (below == WORD).sum(axis=0)
    n_words = (kinds[:, numeric] == WORD).sum(axis=1)
    n_numbers = (kinds[:, numeric] == NUMBER).sum(axis=1)
    if header is False:
        return Layout(None, broad[0])

    first_full = next((r for r in broad if n_numbers[r] > n_words[r] and filled[r] >= usual), 0)
    if named := [r for r in broad if r < first_full and n_words[r] >= max(1, n_numbers[r])]:
        # Group names above the header and units below it have gaps and repeats.
        def rank(r: int) -> tuple[float, bool, bool]:
            return min(len(set(rows[r]) - {""}), usual), not n_numbers[r], rows[r][0][:1] != "#"

        top = max(named, key=rank)
    else:
        top = next((r for r in broad if filled[r] > usual / 2), broad[0])
        if not header and not _reads_as_names([cells[r] for r in broad if r >= top], numeric):
            return Layout(None, broad[0])
    units = top + 1 < len(rows) and n_words[top + 1] and not n_numbers[top + 1]
    return Layout(top, top + 2 if units and numeric.sum() > 1 else top + 1)


def _reads_as_names(rows: list[list[str]], numeric: np.ndarray) -> bool:
    """Whether a first row is a header, when words above columns of numbers do not settle it."""
    first, *rest = rows
    if not rest:
        return all(kind(cell) != NUMBER for cell in first)
    novel = [  # for each column of categories, whether its first cell is none of them
        fold(first[c]).rstrip(".") not in values and kind(first[c]) != GAP
        for c in np.flatnonzero(~numeric)
        if len(values := {fold(row[c]).rstrip(".") for row in rest} - {""}) in range(1, len(rest))
    ]
    labelled = 2 * sum(novel) > len(novel)
    if not numeric.any():
        return labelled or not novel

    # Numbers as names, such as wavelengths, years or 0, 1, 2, are unlike the rows below them.
    columns = np.flatnonzero(numeric)
    labelled |= any(kind(first[c]) == WORD for c in columns)
    numbers = np.array(
        [[any_number(split_unit(row[c])[0]) for c in columns] for row in rows], float
    )
    numbers = numbers[:, ~np.isnan(numbers[0])]
    names, below = numbers[0], numbers[1:]
    if not len(names):
        return labelled
    low, high = np.fmin.reduce(below), np.fmax.reduce(below)
    apart = np.mean((names < low - (high - low)) | (names > high + (high - low))) > 0.5
    steps = np.diff(numbers)
    one_way = np.abs(np.sign(steps).sum(axis=1)) == steps.shape[1]
    counting = (steps == 1).sum(axis=1) > 0.8 * steps.shape[1]
    if counting[0] and counting[1:].mean() < 0.1 and (labelled or names[0] == 0 or len(names) > 4):
        return True
    if len(set(names)) < len(names) or len(rest) < 3:
        return False
    if one_way[0] and len(names) > 7 and not one_way[1:].any():
        return True
    return bool(apart and (labelled or (one_way[0] and len(names) > 2)))


def stray_rows(frame: pd.DataFrame, header: list[str] | None) -> dict[int, str]:
    """Rows that are not data, as index -> what they are. Each has a word in its first cell."""
    used = next((c for c in frame if frame[c].iloc[:1000].notna().any()), None)
    if used is None or frame[used].dtype.kind in "iuf":
        return {}
    first, found = frame[used], {}
    # A repeated header would have made text of every column with a word for its name.
    numbers = [c for c, dtype in frame.dtypes[: len(header or ())].items() if dtype.kind in "iuf"]
    if header and not any(kind(header[c]) == WORD and frame[c].count() for c in numbers):
        cells = first.dropna()
        alike = [cell for cell in cells.unique() if fold(tidy(cell)) == fold(header[used])]
        names = [fold(name) for name in header]
        for index in cells.index[cells.isin(alike)]:
            row = ["" if pd.isna(cell) else fold(tidy(cell)) for cell in frame.loc[index]]
            if sum(a == b for a, b in zip(row, names, strict=False)) > 0.8 * len(names):
                found[index] = "a repeated header"
    if frame.shape[1] > used + 2:
        maybe = frame[frame[used + 2].isna()]
        maybe = maybe[maybe[used].notna()]
        for index in maybe.index[maybe.count(axis=1) == 1] if len(maybe) else []:
            if kind(tidy(first[index])) == WORD:
                found[index] = "a title or a remark"
    counts = frame.iloc[-20:].notna().to_numpy().sum(axis=1)
    # A footer: short lines of words, below an empty row at the end.
    for gap in np.flatnonzero(counts == 0):
        footer = frame.iloc[gap - len(counts) :].dropna(how="all")[used]
        if counts[gap:].max() <= min(3, counts.max() / 2) and all(
            kind(tidy(c)) == WORD for c in footer
        ):
            found |= dict.fromkeys(footer.index, "a title or a remark")
    data = first.iloc[-100:].drop(list(found), errors="ignore").dropna()
    if len(data) and TOTAL.fullmatch(tidy(data.iloc[-1])) and (first == data.iloc[-1]).sum() == 1:
        found[data.index[-1]] = "a row of totals"
    return dict(sorted(found.items()))
