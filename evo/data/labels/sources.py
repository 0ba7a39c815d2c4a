"""Add to a table the columns of a labels file, or of another sheet."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from evo.data.columns.cells import Cells
from evo.data.columns.names import Column, as_items, find_column, find_columns, matching
from evo.data.columns.target import choose_target
from evo.data.labels.join import BY_ORDER, Join, join
from evo.data.reading.readers import read_table, suffix_of
from evo.data.table import ReadOptions, Table, unique_names
from evo.errors import InputError

KEY = "the identifier that matches rows to their labels"
UNNAMED = "label"


class Sources:
    """A table, and the tables beside it that describe the same rows."""

    def __init__(
        self, source: str | Path, options: ReadOptions, labels: str | Path | None, join: str | None
    ) -> None:
        self.table = read_table(source, options)
        self.own_columns: list[str] = self.table.frame.columns.tolist()
        self._options, self._join = options, join
        self._plain = ReadOptions(na=options.na, encoding=options.encoding, decimal=options.decimal)
        self._sheets = [(source, sheet) for sheet in self.table.sheets]
        self.labels_by_order = False
        self._labels: tuple[str, Table] | None = None
        self._is_sheet = bool(self.table.sheets) and not Path(labels or "").expanduser().exists()
        if labels is not None:
            table = self._read(source, str(labels)) if self._is_sheet else self._read(labels, None)
            self._sheets += [] if self._is_sheet else [(labels, sheet) for sheet in table.sheets]
            self._labels = str(labels), table

    def add_labels(self, wanted: Column | None, as_target: bool = True) -> Column | None:
        """Join the labels, if there are any. Gives the `wanted` target in the joined table."""
        if self._labels is None:
            return wanted
        name, labels = self._labels
        if self._lies_elsewhere(wanted, labels):
            self._add(name, labels, self._match(name, labels))
            return wanted
        target = None if wanted is None else find_column(labels.frame.columns, wanted, "--target")
        matched = self._match(name, labels, target)
        self.labels_by_order = matched.own_key is None and not self._is_sheet
        if as_target and target is None:
            target = choose_target(Cells(labels, self._plain), None, {matched.other_key or ""})
        return self._add(name, labels, matched, target)

    def add_sheets(self, names: Iterable[Column | None]) -> None:
        """Join any other sheet that has one of the named columns, where the table has not."""
        for name in names if self._sheets else ():
            if not isinstance(name, str) or not name or matching(self.table.frame.columns, name):
                continue
            for sheet, table in self._other_sheets:
                if matching(table.frame.columns, name):
                    self._add(sheet, table, self._match(sheet, table))
                    break

    def find(self, wanted: Iterable[Column], flag: str) -> set[str]:
        return find_columns(self.table.frame.columns, map(self.own, as_items(wanted)), flag)

    def own(self, wanted: Column) -> Column:
        """Positions from the end count among the table's own columns, not the added ones."""
        parts = str(wanted).split(",")
        last = {str(-n): name for n, name in enumerate(reversed(self.own_columns), 1)}
        if not self.table.elsewhere or not all(part in last for part in parts):
            return wanted
        return ",".join(last[part] for part in parts)

    @cached_property
    def _other_sheets(self) -> list[tuple[str, Table]]:
        tables = []
        for source, sheet in self._sheets:
            with suppress(InputError):  # a sheet of remarks or charts
                tables.append((sheet, self._read(source, sheet)))
        return tables

    def _lies_elsewhere(self, target: Column | None, labels: Table) -> bool:
        """Whether a target is to be sought in the data or its other sheets, not in the labels."""
        if not isinstance(target, str) or matching(labels.frame.columns, target):
            return False
        is_position = target.lstrip("-").isdecimal()
        return not is_position and bool(self._sheets or matching(self.table.frame.columns, target))

    def _read(self, source: str | Path, sheet: str | None) -> Table:
        return read_table(source, replace(self._plain, sheet=sheet))

    def _match(self, name: str, other: Table, target: str | None = None) -> Join:
        wanted = BY_ORDER if suffix_of(name) == ".cls" else self._join  # that format has no other
        try:
            return join(Cells(self.table, self._options), Cells(other, self._plain), wanted, target)
        except InputError as error:
            raise InputError(f"{name}: {error}") from error

    def _add(
        self, source: str, other: Table, matched: Join, target: str | None = None
    ) -> str | None:
        """Append the other table's columns, as no features. Gives the target's new name."""
        table = self.table
        names = self._names_for(other, matched, target)

        def aligned(values: np.ndarray) -> np.ndarray:
            return pd.api.extensions.take(values, matched.rows, allow_fill=True)

        added = {new: aligned(other.frame[old].to_numpy()) for old, new in names.items()}
        table.frame = pd.concat([table.frame, pd.DataFrame(added, table.frame.index)], axis=1)
        for new, written in zip(names.values(), other.as_written(list(names)), strict=True):
            table.written[new] = aligned(written)
            table.elsewhere[new] = source
        table.categorical |= {names[old] for old in names.keys() & other.categorical}
        table.literal |= {names[old] for old in names.keys() & other.literal}
        table.unreadable |= {names[old]: why for old, why in other.unreadable.items()}

        table.notes += [f"{source}: {note}" for note in other.notes]
        if matched.own_key is None:
            table.notes.append(f"The rows of {source} are matched by their order.")
        else:
            table.ignored[matched.own_key] = KEY
            table.notes.append(f"Matched '{matched.own_key}' to '{matched.other_key}' of {source}.")
        return names.get(target or "")

    def _names_for(self, other: Table, matched: Join, target: str | None) -> dict[str, str]:
        """Old -> new name of each column to add. The target replaces a column of its name."""
        table = self.table
        names = {name: name for name in other.frame if name != matched.other_key}
        if target is not None:
            names[target] = target if other.has_header else UNNAMED
            copies = matching(table.frame.columns, names[target])
            table.ignored |= dict.fromkeys(copies, "it has the target's name")
            if names[target] in copies:
                table.frame = table.frame.drop(columns=names[target])
                table.positions.pop(names[target], None)
                table.categorical.discard(names[target])
                table.literal.discard(names[target])
        if matched.other_key and not matching(table.frame.columns, matched.other_key):
            names[matched.other_key] = matched.other_key
        unique = unique_names([*table.frame, *names.values()])
        return dict(zip(names, unique[table.frame.shape[1] :], strict=True))
