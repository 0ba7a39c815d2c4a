"""Preprocess each fold once, for all candidates.

A step that treats each column on its own gives the same values whichever columns are chosen. So
it is fitted on all the columns of a fold's training rows, and candidates pick from the result.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from sklearn import get_config
from sklearn.base import clone
from sklearn.pipeline import make_pipeline

from evo.objective.data import Fold, Indices, Table, take
from evo.objective.prepared import Columns, FoldTable, Prepared, Room, standardise
from evo.objective.steps import (
    Step,
    as_array,
    for_wide_frames,
    is_columnwise,
    is_standardising,
    origins_of,
    takes_arrays,
)

SPARE_BYTES = 150e6  # prepared folds may take this much, plus twice the data; and finished ones too
MOST_DENSE = 4e6  # cells of a sparse table that are made dense at once


class Preprocessed(NamedTuple):
    """What the steps make of a fold."""

    table: FoldTable
    origins: Indices | None  # the column of X behind each of the table's, unless they are the same


class Tables:
    """Gives a candidate's preprocessed columns on any fold."""

    def __init__(self, steps: list[Step], X: Table) -> None:
        self.steps, self.X, self.is_sparse = steps, X, sparse.issparse(X)
        self._input = as_array(X) if takes_arrays(make_pipeline(*steps, "passthrough")) else X
        is_numeric = isinstance(self._input, np.ndarray) and self._input.dtype.kind in "biuf"
        self._standardises = is_numeric and any(map(is_standardising, steps[-1:]))
        self._kept: dict[Fold, Preprocessed | None] = {}
        self._room = Room(SPARE_BYTES + 2 * 8 * (X.nnz if self.is_sparse else np.prod(np.shape(X))))
        self._room_to_finish = Room(SPARE_BYTES)  # apart, so that it never crowds out a fold

    def __reduce__(self) -> tuple[type, tuple[list[Step], Table]]:
        """Leave the prepared folds behind: they are larger than the data."""
        return Tables, (self.steps, self.X)

    def obstacle(self, first: Fold) -> str:
        """Say why the folds cannot be prepared; an empty text if they can."""
        if len(getattr(self.X, "shape", ())) != 2:
            return "X is not a table"
        if get_config()["transform_output"] != "default":
            return "transformers are set to give DataFrames"
        for step in self.steps:
            if not is_columnwise(step):
                return f"{type(step).__name__} is not known to treat each column on its own"
        if not (self._whole(first) or self._preprocess(first, None)):
            return "the model's input is not an array of finite numbers"
        return ""

    def get(self, fold: Fold, chosen: Indices | None) -> Columns | None:
        """Give these columns of X, or None where the whole pipeline has to be fitted."""
        if self.is_sparse:
            n_columns = self.X.shape[1] if chosen is None else len(chosen)
            if n_columns * (len(fold.train) + len(fold.test)) > MOST_DENSE:
                return None
        if not (whole := self._whole(fold)):
            own = self._preprocess(fold, chosen)
            return Columns(own.table) if own else None
        if chosen is not None and whole.origins is not None:
            is_chosen = np.zeros(self.X.shape[1], bool)
            is_chosen[chosen] = True
            chosen = is_chosen[whole.origins].nonzero()[0]
            if not len(chosen):
                return None
        return Columns(whole.table, chosen)

    def _whole(self, fold: Fold) -> Preprocessed | None:
        """Give all of a fold's columns, if there is room to keep them."""
        if fold not in self._kept and self._room.n_bytes > 0:
            self._kept[fold] = whole = self._preprocess(fold, None)
            if whole:
                self._room.n_bytes -= whole.table.values.data.nbytes
                whole.table.room = self._room_to_finish
        return self._kept.get(fold)

    def _preprocess(self, fold: Fold, columns: Indices | None) -> Preprocessed | None:
        steps = self.steps[:-1] if self._standardises else self.steps
        pipeline = clone(make_pipeline(*map(for_wide_frames, steps), "passthrough"))
        X = take(self._input, None, columns)
        try:
            train = pipeline.fit_transform(take(X, fold.train), take(fold.data.y, fold.train))
            test = pipeline.transform(take(X, fold.test))
            origins = origins_of(pipeline, X.shape[1])
            if not (self.is_sparse or len(pipeline) == 1 or isinstance(train, np.ndarray)):
                return None
            values = _sparse_columns(train, test) if self.is_sparse else _columns(train, test)
        except ValueError, TypeError, AttributeError:  # the pipeline will name the cause
            return None
        if self._standardises:
            standardise(values, len(fold.train))
        if not (len(origins) and np.isfinite(values.data).all()):  # dense or sparse
            return None
        are_same = np.array_equal(origins, np.arange(X.shape[1]))
        return Preprocessed(FoldTable(values, len(fold.train)), None if are_same else origins)


def _columns(train: Table, test: Table) -> Prepared:
    train, test = np.asarray(train), np.asarray(test)
    values = np.empty((train.shape[1], len(train) + len(test)), _float_type(train))
    return np.concatenate([train.T, test.T], axis=1, out=values)  # text raises a TypeError


def _sparse_columns(train: Table, test: Table) -> Prepared | sparse.csr_array:
    values = sparse.csr_array(sparse.vstack([train, test]).T, dtype=_float_type(train))
    return values if np.prod(values.shape) > MOST_DENSE else values.toarray()


def _float_type(table: Table) -> type:
    return np.float32 if table.dtype == np.float32 else np.float64
