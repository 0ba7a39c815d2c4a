"""The rows that a search sees, cut into folds once."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.base import BaseEstimator

type Indices = NDArray[np.integer[Any]]
type Table = Any  # an array, a sparse matrix, a pandas or polars frame, or a list of rows
type Metadata = Mapping[str, Any]  # what else `fit` got, by name
BLOCK_ROWS = 8000


def take(X: Table, rows: Indices | None = None, columns: Indices | None = None) -> Table:
    """Copy some rows and columns of an array, sparse matrix, DataFrame or list, as that type."""
    if X is None:
        return None
    if isinstance(X, list | tuple):
        return X if rows is None else [X[row] for row in rows]
    if sparse.issparse(X) and X.format not in ("csr", "csc"):
        return take(X.tocsr(), rows, columns).asformat(X.format)
    if columns is not None:
        X = _by_position(X)[:, columns]
    return X if rows is None else _by_position(X)[rows]


def _by_position(X: Table) -> Table:
    return X.iloc if hasattr(X, "iloc") else X


def take_metadata(metadata: Metadata, rows: Indices, n_rows: int) -> Metadata:
    """Cut whatever has a value for each row, and pass the rest whole."""

    def is_by_row(value: object) -> bool:
        shape = (len(value),) if isinstance(value, list | tuple) else getattr(value, "shape", ())
        return shape[:1] == (n_rows,)

    return {name: take(v, rows) if is_by_row(v) else v for name, v in metadata.items()}


def respond(model: BaseEstimator, method: str, X: Table) -> NDArray:
    """Call ``predict`` or the like, a block of rows at a time if there are many.

    A kernel model holds a thousand numbers or more for each row that it is asked about.
    """
    answer, n_rows = getattr(model, method), X.shape[0] if hasattr(X, "shape") else 0
    if n_rows <= BLOCK_ROWS:
        return answer(X)
    blocks = np.array_split(np.arange(n_rows), n_rows // BLOCK_ROWS + 1)
    first = answer(take(X, blocks[0]))
    if not isinstance(first, np.ndarray):  # such as a list with an array for each output
        return answer(X)
    return np.concatenate([first, *(answer(take(X, rows)) for rows in blocks[1:])])


def plain_frame(X: Table) -> Table:
    """Give any table as scikit-learn's encoders want it: pandas, text labels, and NaN for gaps."""
    import pandas as pd

    is_typed = hasattr(X, "columns")
    if is_typed and not isinstance(X, pd.DataFrame):
        X = {name: np.asarray(X[name]) for name in X.columns}
    frame = pd.DataFrame(X).rename(columns=str)
    for name, column in frame.select_dtypes(exclude="number").items():
        frame[name] = column.astype(object).where(column.notna(), np.nan)
    return frame if is_typed else frame.infer_objects()


def columns_with_gaps(X: Table) -> NDArray[np.bool_]:
    """Mark the columns that hold NaN or infinity; none unless X is all numbers."""
    if sparse.issparse(X):
        return ~np.isfinite(np.asarray((X * 0).sum(axis=0)).ravel())
    values = np.asarray(X)
    return (
        ~np.isfinite(values).all(axis=0)
        if values.dtype.kind == "f"
        else np.zeros(values.shape[1], bool)
    )


@dataclass(eq=False)
class Data:
    """What ``fit`` was given.

    ``classes`` is None unless ``y`` is one column of class labels. ``score_params`` is what
    metadata routing gives the scorer; where it is None, the scorer gets the weights.
    """

    X: Table
    y: Any
    groups: Any = None
    weights: NDArray[np.float64] | None = None
    classes: NDArray[Any] | None = None
    fit_params: Metadata = field(default_factory=dict)
    score_params: Metadata | None = None

    @cached_property
    def targets(self) -> NDArray[Any] | None:
        """Positions in ``classes``, or one column of numbers; None for any other target."""
        if self.classes is not None:
            return self.classes.searchsorted(self.y)
        numeric = self.y.ndim == 1 and self.y.dtype.kind in "biuf"
        return self.y.astype(float) if numeric else None


class Fold:
    """One split, with what every candidate needs of it.

    Attributes
    ----------
    present : array of shape (n_present,)
        The positions in ``data.classes`` of the classes that have training rows.
    train_targets, test_targets : arrays
        Numbers, or positions in ``present``. A class without training rows is negative.
    """

    def __init__(self, data: Data, train: Indices, test: Indices) -> None:
        self.data, self.train, self.test = data, train, test
        self.train_weights: Any = take(data.weights, train)
        self.test_weights: Any = take(data.weights, test)
        self.train_params = take_metadata(data.fit_params, train, len(data.y))
        self.test_params = dict(take_metadata(data.score_params or {}, test, len(data.y)))
        if data.score_params is not None:
            weights = self.test_params.pop("sample_weight", None)
            self.test_weights = None if weights is None else np.asarray(weights, float)
        self.train_targets: Any = take(data.targets, train)
        self.test_targets: Any = take(data.targets, test)
        if data.classes is not None:
            self.present, self.train_targets = np.unique(self.train_targets, return_inverse=True)
            self.labels = data.classes[self.present]
            place = -1 - np.arange(len(data.classes))
            place[self.present] = np.arange(len(self.present))
            self.test_targets = place[self.test_targets]
