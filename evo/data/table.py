"""What every reader takes and gives, and the size limits."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from evo.errors import InputError

MAX_BYTES = 2_000_000_000
MAX_ROWS = 10_000_000
MAX_COLUMNS = 1_000_000
MAX_CELLS = 250_000_000

ROW_NAMES = "row names"


@dataclass(frozen=True)
class ReadOptions:
    """How to read a file; None means "work it out". See `load_dataset` for each field."""

    sheet: str | None = None
    transpose: bool = False
    na: Sequence[str | float] = ()
    header: bool | None = None
    separator: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    as_written: Sequence[str] = ()  # columns in which 007 must not become 7


@dataclass
class Table:
    """Named columns, before any is given a role or its text is cleaned."""

    frame: pd.DataFrame  # the index numbers the rows as messages should, in `unit`s
    unit: str = "row"
    target: str | None = None  # where the format itself names one
    categorical: set[str] = field(default_factory=set)  # declared so by the format
    ignored: dict[str, str] = field(default_factory=dict)  # name -> why it is no feature
    decimal: str | None = None  # the decimal mark, where the file shows it
    has_header: bool = True
    notes: list[str] = field(default_factory=list)


def check_bytes(size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(f"the data is over the limit of {MAX_BYTES:,} bytes, unpacked")


def check_shape(n_rows: int, n_columns: int) -> None:
    for count, limit, what in (
        (n_rows, MAX_ROWS, "rows"),
        (n_columns, MAX_COLUMNS, "columns"),
        (n_rows * n_columns, MAX_CELLS, "cells"),
    ):
        if count > limit:
            raise InputError(f"the data has {count:,} {what}, over the limit of {limit:,}")


def unique_names(names: Iterable[str]) -> list[str]:
    """Call an unnamed column x<position>, and number the repeats of a name: a, a.1, a.2."""
    given = [name or f"x{position}" for position, name in enumerate(names)]
    taken, repeats, unique = set(given), dict[str, int](), []
    for base in given:
        name = base
        while base in repeats and name in taken:
            repeats[base] += 1
            name = f"{base}.{repeats[base]}"
        repeats.setdefault(base, 0)
        taken.add(name)
        unique.append(name)
    return unique


def text_columns(X: pd.DataFrame) -> dict[str, np.ndarray]:
    """The text features as arrays, taken out at once: pandas is slow to hand out columns."""
    text = X.select_dtypes(exclude="number")
    return dict(zip(text.columns.tolist(), text.to_numpy(object).T, strict=True))


def listing(items: Iterable[object], most: int = 8) -> str:
    """The first few items, for a message."""
    texts = [str(item) for item in items]
    more = f" and {len(texts) - most:,} more" if len(texts) > most else ""
    return ", ".join(texts[:most]) + more
