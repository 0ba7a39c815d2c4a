"""Cells that have types but no declared layout, as on a sheet."""

import re
from dataclasses import replace
from datetime import time, timedelta

import numpy as np

from evo.data.columns.cells import FEW
from evo.data.reading.delimited.parse import parse
from evo.data.reading.delimited.text import Text
from evo.data.reading.delimited.transpose import parse_transposed
from evo.data.spelling import NO_NUMBER, any_number, decimal_mark, fold, tidy
from evo.data.table import ReadOptions, Table


def read_grid(grid: np.ndarray, options: ReadOptions) -> Table:
    """Find the table as in delimited text, then give its columns the types of their cells."""
    # Stored numbers have no spelling, so write them with the mark that the typed ones use.
    mark = options.decimal or decimal_mark(c for c in grid[:200].flat if isinstance(c, str))
    text = Text.from_rows(([_spell(cell, mark) for cell in row] for row in grid), "row")
    table = (parse_transposed if options.transpose else parse)(text, replace(options, decimal=mark))
    table.separator = None
    if not options.transpose:
        _keep_text(table, grid[table.frame.index - 1])
    return table


def _spell(cell: object, mark: str | None) -> object:
    if isinstance(cell, time):
        cell = timedelta(0, cell.second, cell.microsecond, minutes=cell.minute, hours=cell.hour)
    if isinstance(cell, timedelta):
        cell = cell.total_seconds()
    return tidy(cell).replace(".", mark or ".") if isinstance(cell, float) else cell


def _keep_text(table: Table, body: np.ndarray) -> None:
    """Codes stay text where they were stored as text, on a sheet that stores numbers as numbers."""
    if not any(type(cell) in (int, float) for cell in body.flat):
        return
    for name, position in table.positions.items():
        cells = body[:, position].tolist()
        if not all(isinstance(cell, str) for cell in cells):
            continue
        texts = set(map(tidy, set(cells))) - {""}
        if "NA" in texts and len(texts) > 1 and all(re.fullmatch("[A-Z]{2,5}", t) for t in texts):
            table.literal.add(name)  # a code like its neighbours, as in EU, NA, APAC
        elif _are_numeral_codes({t for t in texts if fold(t) not in NO_NUMBER}, len(cells)):
            table.categorical.add(name)


def _are_numeral_codes(texts: set[str], n_cells: int) -> bool:
    """Measurements that were pasted as text are many, and have no leading zeros."""
    if not texts or not all(any_number(text) is not None for text in texts):
        return False
    padded = any(re.match(r"0\d", text) for text in texts)
    return padded or len(texts) <= min(FEW, n_cells / 2)
