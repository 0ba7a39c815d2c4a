"""From delimited text to a Table."""

import re
from functools import partial
from itertools import chain
from statistics import median_high

import pandas as pd
from pandas.api.extensions import take

from evo.data.columns.cells import FEW
from evo.data.reading.delimited.body import NO_ROWS, WIDE, read_body, reread_fields, whole_rows
from evo.data.reading.delimited.header import column_names, name_fields
from evo.data.reading.delimited.layout import Layout, find_layout, sample_columns
from evo.data.reading.delimited.strays import stray_rows
from evo.data.reading.delimited.text import Text
from evo.data.spelling import (
    MISSING,
    WORD,
    decimal_mark,
    kind,
    proved_marks,
    tidy,
    to_number,
    unclear_mark,
)
from evo.data.table import ReadOptions, Table, listing
from evo.errors import InputError


def parse(text: Text, options: ReadOptions, names: list[str] | None = None) -> Table:
    """Read the table in `text`. With `names`, the text has no header of its own."""
    head = text.head()
    na = {tidy(code) for code in options.na}
    keep_blank = bool(options.training_columns)
    layout = Layout(None, 0) if names else find_layout(head, options, na)
    body = [row for row in head[layout.start :] if any(row)]
    if not body:
        raise InputError(NO_ROWS)
    header = names if layout.header is None else column_names(text, head[layout.header], body)
    n_fields = max(map(len, body))
    decimal = options.decimal or _decimal(text, body, layout.start)
    codes = _code_columns(body)
    frame = read_body(
        text,
        layout.start,
        max(n_fields, len(header or ())),
        decimal=decimal or ".",
        na_values=MISSING | na,
        dtype=dict.fromkeys([*_word_columns(body, na), *codes], object) or None,
    )
    written = {position: frame[position] for position in codes}
    for position, column in written.items():
        frame[position] = _as_numbers(column)

    strays = stray_rows(frame, header, keep_blank)
    if not text.data.endswith(b"\n") and frame.iloc[-1].count() == 1:
        strays.pop(frame.index[-1], None)  # the start of a row that was cut off
    expected = len(header) if header else median_high(map(len, body))
    frame = frame.drop(list(strays)) if strays else frame
    frame, used = whole_rows(text, frame, expected, keep_blank)
    positions = name_fields(frame, header, used)
    if len(positions) < len(used):
        frame = frame[list(positions.values())]
    frame.columns = list(positions)

    units = {} if layout.units is None else dict(enumerate(map(tidy, head[layout.units])))
    return Table(
        frame,
        text.unit,
        has_header=bool(header),
        notes=_notes(text, head, layout, strays, bool(header)),
        separator=text.separator,
        decimal=decimal,
        units={
            name: unit for name, c in positions.items() if (unit := units.get(c, "").strip("[]()-"))
        },
        positions=positions,
        written={
            name: written[c].loc[frame.index].to_numpy(object)
            for name, c in positions.items()
            if c in written
        },
        reread=partial(reread_fields, text, layout.start, n_fields),
    )


def _notes(
    text: Text, head: list[list[str]], layout: Layout, strays: dict[int, str], has_header: bool
) -> list[str]:
    notes = []
    if not has_header:
        notes.append("There is no header, so columns are named x0, x1, ... (--header).")
    if above := [r + 1 for r in range(layout.start) if r != layout.header and any(head[r])]:
        notes.append(f"Left out above the data, as titles or units: {text.unit} {listing(above)}.")
    if strays:
        places = (f"{text.unit} {index} ({what})" for index, what in strays.items())
        notes.append(f"Left out: {listing(places)}.")
    return notes


def _decimal(text: Text, body: list[list[str]], start: int) -> str | None:
    """The decimal mark that the first rows prove."""
    positions = sample_columns(max(map(len, body)))
    columns = [[row[c].strip() for row in body[:50] if c < len(row)] for c in positions]
    cells = list(chain(*columns))
    if text.separator != "," and len(proved_marks(cells)) > 1:
        for column in columns:
            dotted = [cell for cell in column if "." in cell and to_number(cell) is not None]
            if dotted and not proved_marks(column):
                raise unclear_mark(f"'{dotted[0]}', at or below {text.unit} {start + 1},")
    return decimal_mark(cells)


def _code_columns(body: list[list[str]]) -> set[int]:
    """The first and last column of a few numerals. If one is the target, it is not read twice."""
    columns = enumerate(zip(*body, strict=False) if len(body[0]) < WIDE else ())
    found = [c for c, cells in columns if len(set(cells)) <= FEW and "".join(cells).isdecimal()]
    return {*found[:1], *found[-1:]}


def _as_numbers(column: pd.Series) -> pd.Series:
    """Numerals as whole numbers, as pandas would have read them. Anything else stays text."""
    codes, numerals = pd.factorize(column.to_numpy())
    if not all(re.fullmatch(r"[0-9]{1,15}", text) for text in numerals):
        return column
    return pd.Series(take(numerals.astype(int), codes, allow_fill=True), column.index)


def _word_columns(body: list[list[str]], na: set[str]) -> set[int]:
    """The columns of a wide table to keep as plain strings: pandas is slow to set up its own."""
    found = set()
    for row in body[:2] if len(body[0]) >= WIDE else []:
        words = {cell for cell in set(row) if kind(cell.strip(), na) == WORD}
        found |= {c for c, cell in enumerate(row) if cell in words}
    return found
