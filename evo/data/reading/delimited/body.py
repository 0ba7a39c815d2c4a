"""Parse the rows below the header with pandas, and refuse those that are ragged or cut off."""

import io
import re
import warnings
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from evo.data.limits import check_shape
from evo.data.reading.delimited.text import Text
from evo.data.spelling import tidy
from evo.errors import InputError

NO_ROWS = "there is a header but no rows of data"
WIDE = 1000


def read_body(text: Text, start: int, width: int, **parsing: Any) -> pd.DataFrame:
    """Parse from row `start` on, with more keywords of `read_csv`. The index counts lines."""
    check_shape(text.n_lines - start, width)
    stream = io.BytesIO(text.data)
    for _ in islice(text.rows(stream), start):
        pass
    skipped = text.data.count(b"\n", 0, stream.tell())
    on_disk = text.path is not None and skipped == start
    try:
        with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
            frame = pd.read_csv(
                text.path if on_disk else stream,
                skiprows=start if on_disk else 0,
                compression=None,
                sep=text.separator,
                quotechar=text.quote,
                escapechar=text.escape,
                skipinitialspace=text.data.find(b" ", stream.tell()) >= 0,  # which is slower
                header=None,
                names=range(width),
                keep_default_na=False,
                skip_blank_lines=False,
                low_memory=width < WIDE,  # chunks are faster on long tables, slower on wide ones
                **parsing,
            )
    except pd.errors.ParserError as error:
        if long := re.search(r"Expected (\d+) fields in line (\d+), saw (\d+)", str(error)):
            line = int(long[2]) + (0 if on_disk else skipped)
            raise text.ragged(line, int(long[3]), int(long[1])) from error
        if "EOF inside string" in str(error):
            raise InputError("a quotation mark is never closed: is the file cut off?") from error
        raise
    if width >= WIDE:
        frame = frame.copy()  # joins the columns into blocks, which speeds up all that follows
    if text.unit != "line":
        frame.index += 1 + start
    elif skipped + len(frame) == text.n_lines:
        frame.index += 1 + skipped
    else:  # quoted cells span lines
        reader = text.rows()
        frame.index = [1, *(reader.line_num + 1 for _ in reader)][start:-1]  # type: ignore[attr-defined]
    return frame


def reread_fields(text: Text, start: int, n_fields: int, positions: list[int]) -> pd.DataFrame:
    """Some columns as strings. Past the rows' `n_fields`, a column has a name and nothing else."""
    present = [position for position in positions if position < n_fields] or [0]
    fields = read_body(text, start, n_fields, usecols=present, dtype=object, index_col=False)
    return fields.reindex(columns=positions)


def whole_rows(
    text: Text, frame: pd.DataFrame, expected: int, keep_blank: bool
) -> tuple[pd.DataFrame, list[bool]]:
    """The rows of data, each of `expected` fields, and which columns hold anything."""
    present = frame.notna().to_numpy()
    used, kept = present.any(axis=0), present.any(axis=1)
    if not kept.any():
        raise InputError(NO_ROWS)
    if not kept.all():
        # A row of NA is still a row. So, where each row must be answered, is one of separators.
        kept[~kept] = [
            any(map(str.strip, row)) or (keep_blank and len(row) >= min(expected, 2))
            for row in text.rows_at(frame.index[~kept])
        ]
        if len(used) == 1:  # a lone column's empty cell looks like an empty row
            kept[: kept.nonzero()[0][-1]] = True
        frame, present = frame[kept], present[kept]
    _check_lengths(text, frame.index, present, expected, keep_blank)
    if not text.data.endswith(b"\n") and _ends_early(frame[used.nonzero()[0][-1]]):
        raise InputError(
            f"line {frame.index[-1]} seems cut off in its last cell. If it is whole, end the line"
        )
    return frame, used.tolist()


def _check_lengths(
    text: Text, places: pd.Index, present: np.ndarray, expected: int, keep_blank: bool
) -> None:
    """pandas pads a short row without a word, so count the fields of rows that end in a gap."""
    last = int(np.flatnonzero(present.any(axis=0))[-1])
    too_long = last >= expected
    if too_long:
        suspects = places[present[:, expected:].any(axis=1)]
    else:
        suspects = places[~present[:, last] & present.any(axis=1)]
    expected = min(expected, last + 1)
    for line, row in zip(suspects, text.rows_at(suspects) if len(suspects) else (), strict=True):
        identifier_alone = keep_blank and len(row) == 1 and text.data.endswith(b"\n")
        if too_long or (len(row) < expected and not identifier_alone):
            raise text.ragged(line, len(row), expected)


def _ends_early(column: pd.Series) -> bool:
    """Whether the last cell is the mere start of one of the categories above it."""
    last, categories = column.iloc[-1], column.iloc[:-1].unique()
    if not isinstance(last, str) or len(categories) > len(column) / 5:
        return False
    start, words = tidy(last), {tidy(cell).rstrip(".") for cell in categories}
    return start not in words and any(word.startswith(start) for word in words)
