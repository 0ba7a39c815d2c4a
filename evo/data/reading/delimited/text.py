"""From bytes to rows of fields: the encoding and the dialect of delimited text."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path

import chardet
import numpy as np

from evo.data.limits import check_shape
from evo.errors import InputError

# A table holds too little prose to tell code pages apart, so the others need --encoding.
ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
BYTES_EXAMINED = 10_000_000
SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "space": " "}
HEAD_ROWS = 200
HEAD_CELLS = 1_000_000
SEPARATORS = "\t;|, "
FIELDS_SAMPLED = 50


@dataclass(frozen=True)
class Text:
    """UTF-8 text with a line feed ending each line, and its dialect."""

    data: bytes
    separator: str = ","
    quote: str = '"'
    escape: str | None = None
    unit: str = "line"
    path: Path | None = None  # of a file with just this content, which pandas reads on all cores

    @cached_property
    def n_lines(self) -> int:
        # Several times as fast as bytes.count, in pieces that fit the processor's cache.
        pieces = np.array_split(np.frombuffer(self.data, np.uint8), 1 + len(self.data) // 2**18)
        n_ends = sum(int(np.count_nonzero(piece == ord("\n"))) for piece in pieces)
        return n_ends + (not self.data.endswith(b"\n"))

    def rows(self, lines: Iterable[bytes] | None = None) -> Iterator[list[str]]:
        return csv.reader(
            map(bytes.decode, io.BytesIO(self.data) if lines is None else lines),
            delimiter=self.separator,
            quotechar=self.quote,
            escapechar=self.escape,
            skipinitialspace=True,
        )

    def rows_at(self, places: Iterable[int]) -> Iterator[list[str]]:
        """The fields of the rows at these places, counted from 1 in `unit`s."""
        if self.unit != "line":
            rows = list(self.rows())
            return (rows[place - 1] for place in places)
        lines = io.BytesIO(self.data).readlines()
        return (next(self.rows(lines[n] for n in range(p - 1, len(lines)))) for p in places)

    def head(self) -> list[list[str]]:
        """The first rows, with leading empty ones kept so that positions are those of the file."""
        rows: list[list[str]] = []
        n_rows = n_cells = 0
        for row in self.rows():
            if self.separator == " " and row[:1] == ["#"]:  # as numpy.savetxt writes its header
                row[:2] = [" ".join(row[:2])]
            rows.append(row if any(map(str.strip, row)) else [""] * len(row))
            n_rows += any(rows[-1])
            n_cells += len(row)
            check_shape(1, len(row))
            if n_rows >= HEAD_ROWS or (n_cells > HEAD_CELLS and n_rows >= 10):
                break
        if not n_rows:
            raise InputError("there is no data: it is empty")
        return rows

    def fitted(self, line: int, row: list[str], width: int) -> list[str]:
        """The row's `width` fields, if it has these and no more."""
        if len(row) < width or any(row[width:]):
            raise self.ragged(line, len(row), width)
        return row[:width]

    def ragged(self, line: int, length: int, expected: int) -> InputError:
        cause = "is the file cut off, or a separator missing?"
        if length > expected:
            cause = "does a cell hold the separator without quotes?"
        return InputError(
            f"{self.unit} {line} has {length} field{'s' * (length != 1)} where the table has "
            f"{expected}: {cause} Correct it, or pass --separator if {self.separator!r} is wrong"
        )

    @classmethod
    def from_rows(cls, rows: Iterable[Sequence[object]], unit: str) -> Text:
        buffer = io.StringIO()
        csv.writer(buffer, lineterminator="\n").writerows(rows)
        return cls(buffer.getvalue().encode(), unit=unit)


def decode(data: bytes, encoding: str | None) -> str:
    encoding = (
        encoding
        or chardet.detect(data, max_bytes=BYTES_EXAMINED, include_encodings=ENCODINGS)["encoding"]
    )
    if encoding is None:
        raise InputError("this is binary data, not a table in a format that evo reads")
    try:
        return io.TextIOWrapper(io.BytesIO(data), encoding).read().removeprefix("\ufeff")
    except (UnicodeError, LookupError) as error:
        raise InputError(f"cannot decode the text ({error}). Pass --encoding") from error


def as_utf8(data: bytes, encoding: str | None) -> bytes:
    """The text in UTF-8 with line feeds. Most large files are that already, and need no copy."""
    is_plain = not encoding and data.isascii() and b"\r" not in data and b"\0" not in data
    return data if is_plain else decode(data, encoding).encode()


def with_dialect(data: bytes, given: str | None) -> Text:
    """The text with its quoting, and with its separator unless one is `given`."""
    import clevercsv  # slow to import, and only text files need it

    lines = [_first_fields(line) for line in islice(io.BytesIO(data), HEAD_ROWS)]
    sample = "\n".join([line for line in lines if line and line[0] != "#"][-20:])
    given = SEPARATOR_NAMES.get(given or "", given)
    if given and len(given.encode()) != 1:
        raise InputError(f"--separator takes one ASCII character, tab or space, not '{given}'")
    dialect = clevercsv.Detector().detect(sample, delimiters=list(given or SEPARATORS))
    separator = given or (dialect and dialect.delimiter) or ","
    if separator == " " and not given and not re.search(r"\d", sample):
        separator = ","  # one column of labels such as "not fire"
    if separator == " ":  # aligned columns: any run of blanks separates
        data = b"\n".join(line.strip() for line in data.replace(b"\t", b" ").split(b"\n"))
    quote = "'" if dialect and dialect.quotechar == "'" else '"'
    escape = "\\" if dialect and dialect.escapechar == "\\" else None
    return Text(data, separator, quote, escape)


def _first_fields(line: bytes) -> str:
    """Wide lines are slow to examine. Cut after as many fields each, they still look alike."""
    text = line[:100_000].decode(errors="ignore").strip()
    for separator in SEPARATORS:
        *fields, _ = text.split(separator, FIELDS_SAMPLED)
        if len(fields) == FIELDS_SAMPLED:
            return separator.join(fields)
    return text[:3000]
