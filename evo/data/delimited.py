"""Delimited text. Workbooks and ARFF files come through here too, so all get the same reading."""

import csv
import io
import re
import warnings
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice

import chardet
import clevercsv
import pandas as pd

from evo.data.layout import Layout, find_layout, sample_columns, stray_rows
from evo.data.spelling import MISSING, decimal_mark, proved_marks, tidy, to_number, unclear_mark
from evo.data.table import ROW_NAMES, ReadOptions, Table, check_shape, listing, unique_names
from evo.errors import InputError

# A table holds too little prose to tell code pages apart, so the others need --encoding.
ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "space": " "}
NO_ROWS = "there is a header but no rows of data"
WIDE = 1000
HEAD_ROWS = 200
HEAD_CELLS = 1_000_000


@dataclass(frozen=True)
class Text:
    """Text as `decode` gives it, and its dialect."""

    data: bytes
    separator: str = ","
    quote: str = '"'
    escape: str | None = None
    unit: str = "line"

    def rows(self, lines: Iterable[bytes] | None = None) -> Iterator[list[str]]:
        return csv.reader(
            map(bytes.decode, io.BytesIO(self.data) if lines is None else lines),
            delimiter=self.separator,
            quotechar=self.quote,
            escapechar=self.escape,
            skipinitialspace=True,
        )

    @classmethod
    def from_rows(cls, rows: Iterable[Sequence[object]], unit: str) -> "Text":
        buffer = io.StringIO()
        csv.writer(buffer, lineterminator="\n").writerows(rows)
        return cls(buffer.getvalue().encode(), unit=unit)


def decode(data: bytes, encoding: str | None) -> bytes:
    """The text as UTF-8, with a line feed ending each line."""
    is_ascii = data.isascii()
    encoding = (
        encoding
        or chardet.detect(
            data, max_bytes=10_000 if is_ascii else len(data), include_encodings=ENCODINGS
        )["encoding"]
    )
    if encoding is None:
        raise InputError("this is binary data, not a table in a format that evo reads")
    try:
        if encoding != "ascii" or not is_ascii:
            data = data.decode(encoding).removeprefix("\ufeff").encode()
    except (UnicodeError, LookupError) as error:
        raise InputError(f"cannot decode the text ({error}). Pass --encoding") from error
    return re.sub(rb"\r(?!\n)", b"\n", data) if b"\r" in data else data


def read_delimited(data: bytes, options: ReadOptions) -> Table:
    data = decode(data, options.encoding)
    head = (
        line if len(line) < 3000 else line[:500] for line in islice(io.BytesIO(data), HEAD_ROWS)
    )
    lines = [line.decode(errors="ignore").strip() for line in head]
    sample = "\n".join([line for line in lines if line and line[0] != "#"][-20:])
    given = SEPARATOR_NAMES.get(options.separator or "", options.separator)
    if given and len(given.encode()) != 1:
        raise InputError(f"--separator takes one ASCII character, tab or space, not '{given}'")
    dialect = clevercsv.Detector().detect(sample, delimiters=list(given or ",;\t| "))
    separator = given or (dialect and dialect.delimiter) or ","
    if separator == " " and not given and not re.search(r"\d", sample):
        separator = ","  # one column of labels such as "not fire"
    if separator == " ":  # aligned columns: any run of blanks separates
        data = b"\n".join(line.strip() for line in data.replace(b"\t", b" ").split(b"\n"))
    quote = "'" if dialect and dialect.quotechar == "'" else '"'
    escape = "\\" if dialect and dialect.escapechar == "\\" else None
    return parse(Text(data, separator, quote, escape), options)


def parse(text: Text, options: ReadOptions, names: list[str] | None = None) -> Table:
    """Read the table in `text`. With `names`, the text has no header of its own."""
    if options.transpose:
        check_shape(text.data.count(b"\n"), len(_head(text)[-1]))
        text = _transposed(text)
    head = _head(text)
    na = {tidy(code) for code in options.na}
    layout = Layout(None, 0) if names else find_layout(head, options.header, na)
    body = [row for row in head[layout.start :] if any(row)]
    if not body:
        raise InputError(NO_ROWS)
    header = names if layout.header is None else _names(head[layout.header], body)
    width = max(map(len, [*body, header or []]))
    sample = {
        c: [row[c].strip() for row in body[:50] if c < len(row)] for c in sample_columns(width)
    }
    decimal = options.decimal or _decimal(text, sample, layout.start)
    # pandas would respell TRUE as True.
    words = {c for c, cells in sample.items() if {"true", "false"} & set(map(str.lower, cells))}
    frame = _body(text, layout.start, width, decimal, words, na)

    strays = stray_rows(frame, header)
    if not text.data.endswith(b"\n") and frame.iloc[-1].count() == 1:
        strays.pop(frame.index[-1], None)  # the start of a row that was cut off
    frame = _trim(text, frame.drop(list(strays)) if strays else frame, header, _usual_length(body))

    if not text.data.endswith(b"\n") and _ends_early(frame.iloc[:, -1]):
        raise InputError(
            f"line {frame.index[-1]} seems cut off in its last cell. If it is whole, end the line"
        )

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


def _trim(text: Text, frame: pd.DataFrame, header: list[str] | None, usual: int) -> pd.DataFrame:
    """Remove empty rows and unnamed empty columns, refuse ragged rows, and name the columns."""
    present = frame.notna().to_numpy()
    used, filled = present.any(axis=0), present.any(axis=1)
    if not filled.any():
        raise InputError(NO_ROWS)
    if not filled.all():
        # A row of NA is still a row; one with nothing written in it is not.
        filled[~filled] = [any(map(str.strip, row)) for row in _rows_at(text, frame.index[~filled])]
        if len(used) == 1:  # a lone column's empty cell looks like an empty row
            filled[: filled.nonzero()[0][-1]] = True
        frame, present = frame[filled], present[filled]
    last, expected = int(used.nonzero()[0][-1]), len(header) if header else usual
    too_long = last >= expected
    # pandas pads a short row without a word, so count the fields of rows that end in a gap.
    suspects = frame.index[present[:, expected:].any(axis=1) if too_long else ~present[:, last]]
    expected = min(expected, last + 1)
    for line, row in zip(suspects, _rows_at(text, suspects) if len(suspects) else (), strict=True):
        if too_long or 0 < len(row) < expected:
            raise _ragged(text, line, len(row), expected)

    labels = [*(header or []), *[""] * len(used)]
    kept = [c for c in range(len(used)) if used[c] or labels[c] or (not header and c < last)]
    if header and not labels[kept[0]]:
        labels[kept[0]] = ROW_NAMES
    elif header and not labels[last] and present[:, last].all() and _are_row_names(frame[kept[0]]):
        raise InputError(
            "the last column has no name and the first looks like row names, so the names may be "
            "one column too far left. Move them, or name the last column"
        )
    frame = frame if len(kept) == len(used) else frame[kept]
    frame.columns = unique_names(labels[c] for c in kept)
    return frame


def _ends_early(column: pd.Series) -> bool:
    """Whether the last cell is the mere start of one of the categories above it."""
    last, categories = column.iloc[-1], column.iloc[:-1].unique()
    if not isinstance(last, str) or len(categories) > len(column) / 5:
        return False
    start, words = tidy(last), {tidy(cell).rstrip(".") for cell in categories}
    return start not in words and any(word.startswith(start) for word in words)


def _are_row_names(column: pd.Series) -> bool:
    return column.is_unique and (column.dtype.kind == "O" or bool((column.diff()[1:] == 1).all()))


def _head(text: Text) -> list[list[str]]:
    """The first rows, with leading empty ones kept so that positions are those of the file."""
    rows: list[list[str]] = []
    n_rows = n_cells = 0
    for row in text.rows():
        if text.separator == " " and row[:1] == ["#"]:  # as numpy.savetxt writes its header
            row[:2] = [" ".join(row[:2])]
        rows.append(row if any(map(str.strip, row)) else [])
        n_rows, n_cells = n_rows + bool(rows[-1]), n_cells + len(row)
        check_shape(1, len(row))
        if n_rows >= HEAD_ROWS or (n_cells > HEAD_CELLS and n_rows >= 10):
            break
    if not n_rows:
        raise InputError("there is no data: it is empty")
    return rows


def _usual_length(rows: list[list[str]]) -> int:
    return sorted(map(len, rows))[len(rows) // 2]


def _names(row: list[str], body: list[list[str]]) -> list[str]:
    names = [n[1:-1] if n[:1] == n[-1:] == "'" else n for n in map(tidy, row)]
    names[0] = names[0].removeprefix("# ") if len(names[0].split()) == 2 else names[0]
    longer = [cells for cells in body if len(cells) == len(names) + 1]
    n_named = max(c for c, name in enumerate(names) if name) + 1
    if 2 * len(longer) > len(body) and any(cells[n_named].strip() for cells in longer):
        if len({cells[0] for cells in longer}) < len(longer):
            raise InputError(
                f"the header has {len(names)} names but the rows have {len(names) + 1} fields, "
                "and the first does not hold row names. Add the missing name"
            )
        return ["", *names]  # R writes no name above its row names
    return names


def _body(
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
            raise _ragged(text, skipped + int(long[2]), int(long[3]), int(long[1])) from error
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


def _rows_at(text: Text, places: pd.Index) -> Iterator[list[str]]:
    """The fields of the rows at these lines, as they are written."""
    if text.unit != "line":
        rows = list(text.rows())
        return (rows[place - 1] for place in places)
    lines = io.BytesIO(text.data).readlines()
    return (next(text.rows(lines[n] for n in range(p - 1, len(lines)))) for p in places)


def _ragged(text: Text, line: int, length: int, expected: int) -> InputError:
    cause = "is the file cut off, or a separator missing?"
    if length > expected:
        cause = "does a cell hold the separator without quotes?"
    return InputError(
        f"{text.unit} {line} has {length} field{'s' * (length != 1)} where the table has "
        f"{expected}: {cause} Correct it, or pass --separator if {text.separator!r} is wrong"
    )


def _transposed(text: Text) -> Text:
    rows = {line: row for line, row in enumerate(text.rows(), 1) if len(row) - row.count("") > 1}
    if not rows:
        raise InputError("there is no table to transpose")
    width, first = _usual_length(list(rows.values())), next(iter(rows.values()))
    if len(first) == width - 1:
        first.insert(0, "")  # R writes no name above its row names
    for line, row in rows.items():
        if len(row) < width or any(row[width:]):
            raise _ragged(text, line, len(row), width)
    return Text.from_rows(zip(*rows.values(), strict=False), "column")
