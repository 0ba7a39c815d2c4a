"""Find the header among a table's first rows, and where the data starts."""

from collections.abc import Collection
from dataclasses import dataclass
from itertools import takewhile
from statistics import median

import numpy as np

from evo.data.columns.names import name_key
from evo.data.spelling import GAP, NUMBER, WORD, any_number, fold, kind, split_unit, tidy
from evo.data.table import ReadOptions

# Enough columns, half from each end, to recognise a header in a very wide table.
COLUMNS_SAMPLED = 100
SHORTEST_AXIS = 8  # fewer numbers may be in order by chance


@dataclass
class Layout:
    header: int | None  # the row with the column names
    start: int  # the first row of data
    units: int | None = None  # the row with each column's unit


def sample_columns(width: int) -> list[int]:
    half = COLUMNS_SAMPLED // 2
    return sorted({*range(min(half, width)), *range(max(width - half, 0), width)})


def find_layout(rows: list[list[str]], options: ReadOptions, na: Collection[str]) -> Layout:
    """Tell titles, column names, units and axes from the data, in a file's first `rows`."""
    filled = [len(row) - row.count("") for row in rows]
    usual = median([count for count in filled if count][-20:])
    width = int(median([len(row) for row in rows if any(row)][-20:]))
    if width == len(rows[0]) == 2 and rows[0][1]:
        filled[0] = 2  # one name beside the blank corner above row names is a full header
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
    comments = list(takewhile(lambda r: rows[r][0].startswith("#"), broad[:-1]))
    if len(comments) > 1 and (kinds[broad[len(comments)]] == WORD).all():
        broad = broad[len(comments) :]  # they describe the columns, as cBioPortal's do
    below = kinds[broad[1:][len(broad) // 4 :]]
    numeric = (below == NUMBER).sum(axis=0) > (below == WORD).sum(axis=0)
    n_words = (kinds[:, numeric] == WORD).sum(axis=1)
    n_numbers = (kinds[:, numeric] == NUMBER).sum(axis=1)

    def rank(r: int) -> tuple[float, bool, bool]:
        """Group names above the header and units below it have gaps and repeats."""
        return min(len(set(rows[r]) - {""}), usual), not n_numbers[r], rows[r][0][:1] != "#"

    first_full = next((r for r in broad if n_numbers[r] > n_words[r] and filled[r] >= usual), 0)
    worded = [r for r in broad if r < first_full and n_words[r] >= max(1, n_numbers[r])]
    first = next((r for r in broad if filled[r] > usual / 2), broad[0])
    from_first = [cells[r] for r in broad if r >= first]
    if options.header is False:
        top = None
    elif (known := _known_header(cells, broad, options.training_columns)) is not None:
        top = known
    elif worded:
        top = max(worded, key=rank)
    elif options.header or _count_axes(from_first, numeric) or _reads_as_names(from_first, numeric):
        top = first
    else:
        top = None

    if top is None:
        start = broad[0]
        while options.training_columns and start and len(rows[start - 1]) == width > 1:
            start -= 1  # a new row may be nearly blank
        return Layout(None, start)
    if top + 1 < len(rows) and _reads_as_units(cells[top + 1], numeric, na):
        return Layout(top, top + 2, units=top + 1)
    under = [r for r in broad if r > top]
    n_axes = _count_axes([cells[r] for r in under], numeric)
    return Layout(top, under[n_axes - 1] + 1 if n_axes else top + 1)


def _reads_as_units(row: list[str], numeric: np.ndarray, na: Collection[str]) -> bool:
    """Whether a row has no number, but words, or else nothing but dashes, above the numbers."""
    kinds = {kind(row[c], na) for c in np.flatnonzero(numeric)}
    has_units = WORD in kinds or set(row) - {""} == {"-"}
    return has_units and NUMBER not in kinds and numeric.sum() > 1


def _known_header(
    cells: list[list[str]], broad: list[int], training_columns: Collection[str]
) -> int | None:
    """The row that repeats the training data's names, as most of its words and all its numbers."""
    known = set(map(name_key, training_columns))
    for r in broad[:10] if known else []:
        names = [cell for cell in cells[r] if cell]
        others = [name for name in names if name_key(name) not in known]
        mostly_known = 2 * len(others) < len(names) == len(set(names))
        could_be_data = r != broad[0] and all(kind(name) != WORD for name in names)
        if mostly_known and not could_be_data and all(kind(name) == WORD for name in others):
            return r
    return None


def _numbers(rows: list[list[str]], numeric: np.ndarray) -> np.ndarray:
    """The numeric columns, less those in which the first row has no number."""
    columns = np.flatnonzero(numeric)
    numbers = np.array(
        [[any_number(split_unit(row[c])[0]) for c in columns] for row in rows], float
    )
    return numbers[:, ~np.isnan(numbers[0])]


def _count_axes(rows: list[list[str]], numeric: np.ndarray) -> int:
    """How many first rows run one way, as wavelengths do, where the rows below them do not."""
    if len(rows) < 2 or not _run_one_way(_numbers(rows[:1], numeric))[0]:
        return 0
    one_way = _run_one_way(_numbers(rows, numeric))
    n_axes = int(one_way.argmin())
    return n_axes if len(rows) - n_axes >= 3 and not one_way[n_axes:].any() else 0


def _run_one_way(numbers: np.ndarray) -> np.ndarray:
    """For each row, whether it only rises or only falls. A rounded axis has some ties."""
    steps = np.diff(numbers)
    rises, falls = (steps > 0).sum(axis=1), (steps < 0).sum(axis=1)
    enough = max(SHORTEST_AXIS - 1, steps.shape[1] / 2)
    return (np.minimum(rises, falls) == 0) & (rises + falls >= enough)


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
    labelled |= any(kind(first[c]) == WORD for c in np.flatnonzero(numeric))
    numbers = _numbers(rows, numeric)
    names, below = numbers[0], numbers[1:]
    if not len(names):
        return labelled
    low, high = np.fmin.reduce(below), np.fmax.reduce(below)
    apart = np.mean((names < low - (high - low)) | (names > high + (high - low))) > 0.5
    steps = np.diff(numbers)
    in_order = abs(np.sign(steps[0]).sum()) == len(steps[0]) > 1
    counting = (steps == 1).sum(axis=1) > 0.8 * steps.shape[1]
    if counting[0] and counting[1:].mean() < 0.1 and (labelled or names[0] == 0 or len(names) > 4):
        return True
    if len(set(names)) < len(names) or len(rest) < 3:
        return False
    return bool(apart and (labelled or in_order))
