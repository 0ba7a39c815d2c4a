"""What every reader takes and gives."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

ROW_NAMES = "row names"
SAMPLE_NAMES = "the samples' names"  # a reason in `Table.ignored`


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
    # Given for new rows, of which each counts even if it is blank: the training data's columns.
    training_columns: Collection[str] = ()


@dataclass
class Table:
    """Named columns, before any is given a role or its text is cleaned."""

    frame: pd.DataFrame  # the index numbers the rows as messages should, in `unit`s
    unit: str = "row"
    has_header: bool = True
    notes: list[str] = field(default_factory=list)
    elsewhere: dict[str, str] = field(default_factory=dict)  # joined column -> its own source
    sheets: list[str] = field(default_factory=list)  # the other tables of the same file

    # What the format declares.
    target: str | None = None
    categorical: set[str] = field(default_factory=set)
    literal: set[str] = field(default_factory=set)  # text in which NA and 1.10 mean just that
    ignored: dict[str, str] = field(default_factory=dict)  # name -> why it is no feature
    unreadable: dict[str, str] = field(default_factory=dict)  # name -> why it has no values
    transposed: bool = False  # its columns were rows, which a gene may name as it likes
    sparse: bool = False  # a column that the file leaves out holds zeros

    # How delimited text was written. Its parser has turned numerals into numbers.
    separator: str | None = None
    decimal: str | None = None  # the decimal mark, where the file shows it
    units: dict[str, str] = field(default_factory=dict)  # from a row below the header
    positions: dict[str, int] = field(default_factory=dict)  # of each column among the fields
    reread: Callable[[list[int]], pd.DataFrame] | None = None  # those fields, as strings
    written: dict[str, np.ndarray] = field(default_factory=dict)  # what has been read again

    def rename(self, names: Sequence[str]) -> None:
        """Give new names to all the columns of a table that had no header."""
        new = dict(zip(self.frame.columns, names, strict=True))
        self.frame.columns = list(names)
        self.positions = {new[name]: position for name, position in self.positions.items()}
        self.written = {new[name]: cells for name, cells in self.written.items()}
        self.has_header = True

    def as_written(self, names: Sequence[str]) -> list[np.ndarray]:
        """The named columns, in which 007 has not become 7. Ask for many at once."""
        unread = [name for name in names if name in self.positions and name not in self.written]
        if unread and self.reread:
            fields = self.reread([self.positions[name] for name in unread]).loc[self.frame.index]
            self.written |= {name: fields[self.positions[name]].to_numpy() for name in unread}
        return [
            self.written[name] if name in self.written else self.frame[name].to_numpy(object)
            for name in names
        ]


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
