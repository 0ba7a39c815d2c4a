"""A fold's preprocessed columns, and a candidate's choice among them."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from evo.objective.data import Indices

type Prepared = NDArray  # shaped (n_columns, n_train + n_test)
type Finish = Callable[[Prepared, int], Prepared]  # of each column on its own, given n_train


@dataclass(slots=True)
class Room:
    """The memory that is left for keeping tables."""

    n_bytes: float = 0


@dataclass(eq=False, slots=True)
class FoldTable:
    """All of a fold's columns, and what further steps have made of them while there was room."""

    values: Prepared | sparse.csr_array
    n_train: int
    room: Room = field(default_factory=Room)
    finished: dict[Finish, FoldTable] = field(default_factory=dict)


@dataclass(eq=False, slots=True)
class Columns:
    """Some of a table's columns, or with None all. They are copied only when asked for."""

    table: FoldTable
    chosen: Indices | None = None

    def __len__(self) -> int:
        return self.table.values.shape[0] if self.chosen is None else len(self.chosen)

    def values(self) -> Prepared:
        """Give them as a dense, finite array, which must not be changed."""
        values = self.table.values
        if isinstance(values, np.ndarray):
            return values if self.chosen is None else values.take(self.chosen, 0)
        return (values if self.chosen is None else values[self.chosen]).toarray()

    def after(self, finish: Finish) -> Columns:
        """Apply one more step: once for all candidates, if there is room to keep its result."""
        table = self.table
        if finish not in table.finished:
            if table.room.n_bytes <= 0 or not isinstance(table.values, np.ndarray):
                return Columns(FoldTable(finish(self.values(), table.n_train), table.n_train))
            values = finish(table.values, table.n_train)
            table.room.n_bytes -= values.nbytes
            table.finished[finish] = FoldTable(values, table.n_train, table.room)
        return Columns(table.finished[finish], self.chosen)


def standardise(table: Prepared, n_train: int) -> Prepared:
    """Do in place what ``StandardScaler`` does, which takes five times as long on a wide table."""
    train = table[:, :n_train]
    means = train.mean(axis=1, dtype=float)
    table -= means[:, None]
    scales = np.sqrt(np.einsum("ft,ft->f", train, train, dtype=float) / n_train)
    is_constant = scales <= n_train * np.finfo(float).eps * abs(means)  # but for rounding
    table /= np.where(is_constant, 1, scales)[:, None]
    return table
