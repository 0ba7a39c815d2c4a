"""Find the header among a table's first rows, and the rows below it that are not data."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from statistics import median

import numpy as np
import pandas as pd

from evo.data.spelling import NO_NUMBER, any_number, fold, split_unit, tidy

WORD, NUMBER, GAP = "word", "number", "gap"
# Enough columns, half from each end, to recognise a header in a very wide table.
COLUMNS_SAMPLED = 100
TOTAL = re.compile(r"(grand )?(totals?|sum|mean|average):?", re.IGNORECASE)


@dataclass
class Layout:
    header: int | None  # the row with the column names
    start: int  # the first row of data


def kind(cell: str, na: Collection[str] = ()) -> str:
    if fold(cell) in NO_NUMBER or cell in na:
        return GAP
    return WORD if any_number(split_unit(cell)[0]) is None else NUMBER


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
    kinds = np.array([[kind(cell, na) for cell in row] for row in cells])
    # A title or a line of export details is much narrower than the table.
    broad = [
        r
        for r, row in enumerate(rows)
        if filled[r] > usual / 2
        or (filled[r] and len(row) >= width and (kinds[r] == NUMBER).any())
        or (filled[r] and len(row) == width - 1 == 1)
    ]
    broad = [r for r in broad if not rows[r][0].startswith("#") or len(rows[r]) == width] or broad
    below = kinds[broad[1:][len(broad) // 4 :]]
    numeric = (below == NUMBER).sum(axis=0) > (below == WORD).sum(axis=0)
    has_words = (kinds[:, numeric] == WORD).any(axis=1)
    has_numbers = (kinds[:, numeric] == NUMBER).any(axis=1)
    if header is False:
        return Layout(None, broad[0])

    full = (r for r in broad if has_numbers[r] and not has_words[r] and filled[r] >= usual)
    first_full = next(full, broad[0])
    if named := [r for r in broad if r < first_full and has_words[r]]:
        # Group names above the header and units below it have gaps and repeats.
        top = max(named, key=lambda r: (min(len(set(rows[r]) - {""}), usual), not has_numbers[r]))
    else:
        top = next((r for r in broad if filled[r] > usual / 2), broad[0])
        if not header and not _reads_as_names([cells[r] for r in broad if r >= top], numeric):
            return Layout(None, broad[0])
    units = top + 1 < len(rows) and has_words[top + 1] and not has_numbers[top + 1]
    return Layout(top, top + 2 if units and numeric.sum() > 1 else top + 1)


def _reads_as_names(rows: list[list[str]], numeric: np.ndarray) -> bool:
    """Whether a first row with no word above a column of numbers is a header all the same."""
    first, *rest = rows
    if not rest:
        return all(kind(cell) != NUMBER for cell in first)
    categories = [
        (first[c], values)
        for c in np.flatnonzero(~numeric)
        if len(values := {row[c] for row in rest}) < len(rest) and values != {""}
    ]
    novel = [cell not in values and kind(cell) != GAP for cell, values in categories]
    labelled = 2 * sum(novel) > len(novel)
    if not numeric.any():
        return labelled or not categories

    def steps(row: list[str]) -> np.ndarray:
        return np.diff(np.array([any_number(row[c]) for c in np.flatnonzero(numeric)], float))

    def is_axis(row: list[str]) -> bool:
        """Wavelengths, years or 0, 1, 2 run one way, as measurements seldom do."""
        return bool((steps(row) > 0).all() or (steps(row) < 0).all())

    if not is_axis(first):
        # The last of 0, 1, 2, ... is often a target's column with a number of its own.
        return len(steps(first)) > 5 and max(np.mean(steps(first) == 1), 0) > 0.8 > np.mean(
            steps(rest[0]) == 1
        )
    if labelled:
        return True
    even = (
        len(steps(first)) > 1
        and all(np.ptp(steps(r)) != 0 for r in rest)
        and not np.ptp(steps(first))
    )
    return even or (len(steps(first)) > 6 and not any(map(is_axis, rest)))


def stray_rows(frame: pd.DataFrame, header: list[str] | None) -> dict[int, str]:
    """Rows that are not data, as index -> what they are. Each has a word in its first cell."""
    used = next((c for c in frame if frame[c].notna().any()), None)
    if used is None or frame[used].dtype.kind in "iuf":
        return {}
    first, found = frame[used], {}
    if header:
        cells = first.dropna()
        alike = [cell for cell in cells.unique() if fold(tidy(cell)) == fold(header[used])]
        names = [fold(name) for name in header]
        for index in cells.index[cells.isin(alike)]:
            row = ["" if pd.isna(cell) else fold(tidy(cell)) for cell in frame.loc[index]]
            if sum(a == b for a, b in zip(row, names, strict=False)) > 0.8 * len(names):
                found[index] = "a repeated header"
    if frame.shape[1] > used + 2:
        maybe = frame[frame[used + 1].isna() & first.notna()]
        for index in maybe.index[maybe.count(axis=1) == 1]:
            if kind(tidy(first[index])) == WORD:
                found[index] = "a title or a remark"
    data = first.drop(list(found)).dropna()
    if len(data) and TOTAL.fullmatch(tidy(data.iloc[-1])) and (data == data.iloc[-1]).sum() == 1:
        found[data.index[-1]] = "a row of totals"
    return dict(sorted(found.items()))
