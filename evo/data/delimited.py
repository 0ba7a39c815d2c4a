"""Delimited text. Workbooks and ARFF files come through here too, so all get the same reading."""

from itertools import chain
from statistics import median_high

from evo.data.body import NO_ROWS, WIDE, read_body, whole_rows
from evo.data.columns import name_key
from evo.data.header import column_names, has_row_names, name_columns
from evo.data.layout import WORD, Layout, find_layout, kind, sample_columns, stray_rows
from evo.data.spelling import decimal_mark, proved_marks, tidy, to_number, unclear_mark
from evo.data.table import ReadOptions, Table, check_shape, listing
from evo.data.text import Text, decode, with_dialect
from evo.errors import InputError


def read_delimited(data: bytes, options: ReadOptions) -> Table:
    return parse(with_dialect(decode(data, options.encoding).encode(), options.separator), options)


def parse(text: Text, options: ReadOptions, names: list[str] | None = None) -> Table:
    """Read the table in `text`. With `names`, the text has no header of its own."""
    if options.transpose:
        check_shape(text.data.count(b"\n"), len(text.head()[-1]))
        text = _transposed(text)
    head = text.head()
    na = {tidy(code) for code in options.na}
    layout = Layout(None, 0) if names else find_layout(head, options.header, na)
    body = [row for row in head[layout.start :] if any(row)]
    if not body:
        raise InputError(NO_ROWS)
    header = names if layout.header is None else column_names(text, head[layout.header], body)
    width = max(map(len, [*body, header or []]))
    sample = {
        c: [row[c].strip() for row in body[:50] if c < len(row)] for c in sample_columns(width)
    }
    decimal = options.decimal or _decimal(text, sample, layout.start)
    words = _word_columns(body, sample, na)
    if keys := set(map(name_key, options.as_written)):
        words |= {c for c, name in enumerate(header or ()) if name_key(name) in keys}
    frame = read_body(text, layout.start, width, decimal, words, na)

    strays = stray_rows(frame, header)
    if not text.data.endswith(b"\n") and frame.iloc[-1].count() == 1:
        strays.pop(frame.index[-1], None)  # the start of a row that was cut off
    expected = len(header) if header else median_high(map(len, body))
    frame, used = whole_rows(text, frame.drop(list(strays)) if strays else frame, expected)
    frame = name_columns(frame, header, used)

    notes = [] if header else ["There is no header, so columns are named x0, x1, ... (--header)."]
    if above := [r + 1 for r in range(layout.start) if r != layout.header and any(head[r])]:
        notes.append(f"Left out above the data, as titles or units: {text.unit} {listing(above)}.")
    if strays:
        places = (f"{text.unit} {index} ({what})" for index, what in strays.items())
        notes.append(f"Left out: {listing(places)}.")
    return Table(frame, text.unit, decimal=decimal, has_header=bool(header), notes=notes)


def _decimal(text: Text, sample: dict[int, list[str]], start: int) -> str | None:
    cells = list(chain(*sample.values()))
    if text.separator != "," and len(proved_marks(cells)) > 1:
        for column in sample.values():
            dotted = [cell for cell in column if "." in cell and to_number(cell) is not None]
            if dotted and not proved_marks(column):
                raise unclear_mark(f"'{dotted[0]}', at or below {text.unit} {start + 1},")
    return decimal_mark(cells)


def _word_columns(body: list[list[str]], sample: dict[int, list[str]], na: set[str]) -> set[int]:
    """Columns to keep as plain strings: pandas respells TRUE, and is slow to set up its own."""
    found = {c for c, cells in sample.items() if {"true", "false"} & set(map(str.lower, cells))}
    for row in body[:2] if len(body[0]) >= WIDE else []:
        words = {cell for cell in set(row) if kind(cell.strip(), na) == WORD}
        found |= {c for c, cell in enumerate(row) if cell in words}
    return found


def _transposed(text: Text) -> Text:
    rows = {line: row for line, row in enumerate(text.rows(), 1) if len(row) - row.count("") > 1}
    if not rows:
        raise InputError("there is no table to transpose")
    width, (first, *rest) = median_high(map(len, rows.values())), rows.values()
    if len(first) == width - 1:
        first.insert(0 if has_row_names(text, first, rest) else width, "")
    for line, row in rows.items():
        if len(row) < width or any(row[width:]):
            raise text.ragged(line, len(row), width)
    return Text.from_rows(zip(*rows.values(), strict=False), "column")
