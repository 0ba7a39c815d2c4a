"""Parse the rows below the header with pandas, and refuse those that are ragged or cut off."""

import io
import re
import warnings
from itertools import islice

import pandas as pd

from evo.data.spelling import MISSING, tidy
from evo.data.table import check_shape
from evo.data.text import Text
from evo.errors import InputError

NO_ROWS = "there is a header but no rows of data"
WIDE = 1000


def read_body(
    text: Text, start: int, width: int, decimal: str | None, words: set[int], na: set[str]
) -> pd.DataFrame:
    """Parse from row `start` on. The index is each row's line, counted from 1."""
    n_lines = text.data.count(b"\n") + (not text.data.endswith(b"\n"))
    check_shape(n_lines - start, width)
    stream = io.BytesIO(text.data)
    for _ in islice(text.rows(stream), start):
        pass
    skipped = text.data.count(b"\n", 0, stream.tell())
    try:
        with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
            frame = pd.read_csv(
                stream,
                sep=text.separator,
                quotechar=text.quote,
                escapechar=text.escape,
                skipinitialspace=True,
                header=None,
                names=range(width),
                dtype=dict.fromkeys(words, object) or None,
                decimal=decimal or ".",
                na_values=MISSING | na,
                keep_default_na=False,
                skip_blank_lines=False,
                low_memory=width < WIDE,  # chunks are faster on long tables, slower on wide ones
            )
    except pd.errors.ParserError as error:
        if long := re.search(r"Expected (\d+) fields in line (\d+), saw (\d+)", str(error)):
            raise text.ragged(skipped + int(long[2]), int(long[3]), int(long[1])) from error
        if "EOF inside string" in str(error):
            raise InputError("a quotation mark is never closed: is the file cut off?") from error
        raise
    if width >= WIDE:
        frame = frame.copy()  # joins the columns into blocks, which speeds up all that follows
    if skipped + len(frame) == n_lines or text.unit != "line":
        frame.index += 1 + (skipped if text.unit == "line" else start)
    else:  # quoted cells span lines
        reader = text.rows()
        frame.index = [1, *(reader.line_num + 1 for _ in reader)][start:-1]  # type: ignore[attr-defined]
    return frame


def whole_rows(text: Text, frame: pd.DataFrame, expected: int) -> tuple[pd.DataFrame, list[bool]]:
    """The rows that are not empty, each of `expected` fields, and which columns hold anything."""
    present = frame.notna().to_numpy()
    used, filled = present.any(axis=0), present.any(axis=1)
    if not filled.any():
        raise InputError(NO_ROWS)
    if not filled.all():
        # A row of NA is still a row; one with nothing written in it is not.
        filled[~filled] = [any(map(str.strip, row)) for row in text.rows_at(frame.index[~filled])]
        if len(used) == 1:  # a lone column's empty cell looks like an empty row
            filled[: filled.nonzero()[0][-1]] = True
        frame, present = frame[filled], present[filled]
    last = int(used.nonzero()[0][-1])
    too_long = last >= expected
    # pandas pads a short row without a word, so count the fields of rows that end in a gap.
    suspects = frame.index[present[:, expected:].any(axis=1) if too_long else ~present[:, last]]
    expected = min(expected, last + 1)
    for line, row in zip(suspects, text.rows_at(suspects) if len(suspects) else (), strict=True):
        if too_long or 0 < len(row) < expected:
            raise text.ragged(line, len(row), expected)
    if not text.data.endswith(b"\n") and _ends_early(frame[last]):
        raise InputError(
            f"line {frame.index[-1]} seems cut off in its last cell. If it is whole, end the line"
        )
    return frame, used.tolist()


def _ends_early(column: pd.Series) -> bool:
    """Whether the last cell is the mere start of one of the categories above it."""
    last, categories = column.iloc[-1], column.iloc[:-1].unique()
    if not isinstance(last, str) or len(categories) > len(column) / 5:
        return False
    start, words = tidy(last), {tidy(cell).rstrip(".") for cell in categories}
    return start not in words and any(word.startswith(start) for word in words)
