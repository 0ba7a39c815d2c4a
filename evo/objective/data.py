"""The rows that a search sees, cut into folds once."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

Indices = NDArray[np.integer[Any]]


def take(X: Any, rows: Indices | None = None, columns: Indices | None = None) -> Any:
    """Copy some rows and columns of an array, sparse matrix, DataFrame or list, as that type."""
    if X is None:
        return None
    if isinstance(X, list):
        return X if rows is None else [X[row] for row in rows]
    if sparse.issparse(X) and X.format not in ("csr", "csc"):
        return take(X.tocsr(), rows, columns).asformat(X.format)
    if columns is not None:
        X = getattr(X, "iloc", X)[:, columns]
    return X if rows is None else getattr(X, "iloc", X)[rows]


def columns_with_gaps(X: Any) -> NDArray[np.bool_]:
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
    """What ``fit`` was given. ``classes`` is None unless ``y`` is one column of class labels."""

    X: Any
    y: Any
    groups: Any = None
    weights: NDArray[np.float64] | None = None
    classes: NDArray[Any] | None = None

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
        self.train_targets: Any = take(data.targets, train)
        self.test_targets: Any = take(data.targets, test)
        if data.classes is not None:
            self.present, self.train_targets = np.unique(self.train_targets, return_inverse=True)
            self.labels = data.classes[self.present]
            place = -1 - np.arange(len(data.classes))
            place[self.present] = np.arange(len(self.present))
            self.test_targets = place[self.test_targets]

    @cached_property
    def by_class(self) -> tuple[Indices, Indices]:
        """An order of training then test rows that sorts the former; and where classes start."""
        tests = np.arange(len(self.test)) + len(self.train)
        order = np.concatenate([self.train_targets.argsort(kind="stable"), tests])
        return order, np.concatenate([[0], np.bincount(self.train_targets).cumsum()])

    @cached_property
    def test_classes(self) -> tuple[Indices, NDArray[Any]]:
        """Each test row's class, numbered among the test rows; and each class's total weight."""
        numbers = np.unique(self.test_targets, return_inverse=True)[1]
        return numbers, np.bincount(numbers, self.test_weights)
