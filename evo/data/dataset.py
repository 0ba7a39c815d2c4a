"""A data set ready for a search, and its description."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from evo.data.new_rows.schema import Conventions, Schema, make_schema
from evo.data.structure.find import Structure
from evo.data.table import listing

# A class with fewer rows cannot be in each of the default five folds.
SMALLEST_CLASS = 5


@dataclass(frozen=True, eq=False)
class Dataset:
    """What `load_dataset` read. Nothing is imputed or encoded.

    Attributes
    ----------
    X : DataFrame of shape (n_rows, n_features)
        Unique names. Numbers are float64 and text is object, both with NaN for missing cells.
    y : ndarray of shape (n_rows,)
        The original labels (str or int64), or float64 for regression.
    groups : ndarray of shape (n_rows,) or None
        Rows of one group must not straddle a split.
    structure : Structure
        Where the groups come from and, as ``structure.times``, each row's rank in time if splits
        must follow it. The rows themselves are in the file's order.
    rows : ndarray of shape (n_rows,)
        Each row's position, from 0, among the source's rows of data.
    columns : list of str
        All the source's columns, in order.
    ignored_columns : dict
        Name -> why it is not a feature.
    near_target : list of str
        Features that nearly equal the target.
    notes : list of str
        What was assumed or left out.
    conventions : dict
        How the file writes its numbers, and their units. It is a part of `schema`.

    Examples
    --------
    >>> from evo.data import load_dataset
    >>> wine = load_dataset("wine")
    >>> wine.X.shape, wine.task
    ((178, 13), 'classification')
    """

    source: str
    X: pd.DataFrame
    y: np.ndarray
    task: str
    target: str
    groups: np.ndarray | None
    structure: Structure
    rows: np.ndarray
    columns: list[str]
    ignored_columns: dict[str, str]
    n_rows_without_target: int
    n_duplicate_rows: int
    near_target: list[str]
    notes: list[str]
    conventions: Conventions

    @property
    def groups_column(self) -> str | None:
        """The column or columns that name the groups. If None, `groups` only ties copies."""
        return ", ".join(key.columns) if (key := self.structure.key) else None

    @property
    def group_names(self) -> frozenset[str]:
        """The groups that this column names. In `groups`, those that share a row have merged."""
        return self.structure.group_names

    @property
    def classes(self) -> dict[str, int] | None:
        """Label -> count, or None for regression."""
        if self.task == "regression":
            return None
        return {str(label): n for label, n in sorted(Counter(self.y.tolist()).items())}

    @property
    def schema(self) -> Schema:
        """What `load_features` needs to read new rows alike, as plain JSON. Its order matters."""
        return make_schema(self.columns, self.X, self.target, self.conventions)

    def summary(self) -> dict[str, Any]:
        """The reading as plain JSON values."""
        classes = self.classes
        return {
            "task": self.task,
            "target": self.target,
            "n_rows": len(self.X),
            "n_features": self.X.shape[1],
            "classes": classes,
            "ignored_columns": list(self.ignored_columns),
            "ignored_reasons": self.ignored_columns,
            "text_features": self.X.columns[self.X.dtypes == "object"].tolist(),
            "small_classes": [c for c, n in (classes or {}).items() if n < SMALLEST_CLASS],
            "n_missing_cells": int(self.X.isna().to_numpy().sum()),
            "n_rows_without_target": self.n_rows_without_target,
            "n_duplicate_rows": self.n_duplicate_rows,
            "n_groups": None if self.groups is None else len(np.unique(self.groups)),
            "split_by": self.structure.split_by,
            "split_reason": self.structure.describe(),
            "groups_column": self.groups_column,
            "time_columns": self.structure.time_columns,
            "near_target": self.near_target,
            "notes": self.notes,
        }

    def describe(self) -> list[tuple[str, str]]:
        """The reading as (heading, text) lines for people: the head of every run."""
        facts = self.summary()
        n_text, left_out = len(facts["text_features"]), self.n_rows_without_target
        classes = [f"{label} ({n:,})" for label, n in (facts["classes"] or {}).items()]
        small = listing(facts["small_classes"], 20)
        near = listing(self.near_target)
        by_reason: dict[str, list[str]] = {}
        for name, reason in self.ignored_columns.items():
            by_reason.setdefault(reason, []).append(name)
        lines = [
            ("Data", self.source),
            ("Rows", f"{len(self.X):,}" + f" ({left_out:,} more have no target)" * (left_out > 0)),
            ("Features", f"{facts['n_features']:,}" + f" ({n_text:,} text)" * (n_text > 0)),
            ("Target", self.target),
            ("Task", self.task),
            ("Classes", listing(classes, 30)),
            ("Small classes", small and f"{small}: too few rows to be in every fold"),
            *(("Ignored", f"{listing(names)} ({why})") for why, names in by_reason.items()),
            ("Missing cells", f"{facts['n_missing_cells']:,}"),
            ("Duplicate rows", f"{self.n_duplicate_rows:,}"),
            ("Splits", self.structure.describe()),
            ("Near the target", near and f"{near}. Use --drop if it is derived from the target."),
            *(("Note", note) for note in self.notes[:12]),
            ("Note", "--json lists further notes." * (len(self.notes) > 12)),
        ]
        return [(heading, text) for heading, text in lines if text]
