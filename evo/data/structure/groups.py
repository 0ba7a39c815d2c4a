"""Groups of rows that stay on one side of every split: reading them, and whether they suffice."""

import re
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from evo.data.columns.cells import Cells
from evo.data.columns.names import Column, find_column, matching
from evo.errors import InputError

# An outer and an inner split each take a group away, and one must be left to train on.
FEWEST_GROUPS_OF_A_CLASS = 3
FEWEST_GROUPS = 4
BETWEEN_PARTS = " / "  # of a name that two columns make


@dataclass(frozen=True)
class GroupKey:
    """What names a row's group: a column, the stem that a pattern finds in it, or two columns."""

    columns: tuple[str, ...]
    pattern: str | None = None

    @classmethod
    def of_flag(cls, columns: pd.Index, spec: Column) -> Self:
        """From COLUMN or COLUMN:PATTERN. Both may contain colons."""
        if isinstance(spec, int) or ":" not in spec or matching(columns, spec):
            return cls((find_column(columns, spec, "--groups"),))
        colons = [match.start() for match in re.finditer(":", spec)]
        cut = next((c for c in reversed(colons) if matching(columns, spec[:c])), colons[0])
        return cls((find_column(columns, spec[:cut], "--groups"),), spec[cut + 1 :])

    def labels(self, texts: list[np.ndarray], row_name: str) -> np.ndarray:
        """Each row's group, from its columns' `texts`. A row with a gap is named by its place."""
        first, *others = (pd.Series(stems(each, self.pattern), dtype=object) for each in texts)
        labels = first.str.cat(others, sep=BETWEEN_PARTS) if others else first
        gaps = np.flatnonzero(labels.isna())
        labels[gaps] = [f"({row_name} {row})" for row in gaps]
        return labels.to_numpy(str)

    def __str__(self) -> str:
        return " and ".join(f"'{name}'" for name in self.columns)


def stems(texts: np.ndarray, pattern: str | None) -> np.ndarray:
    """What the pattern (its first bracket, if any) finds in each text; None where it fails."""
    try:
        regex = re.compile(pattern or ".+")
    except re.error as error:
        raise InputError(f"--groups: '{pattern}' is not a regular expression: {error}") from error
    codes, distinct = pd.factorize(texts)
    matches = [regex.search(text) for text in distinct]
    found = [(match and match[min(regex.groups, 1)]) or None for match in matches]
    return np.array([*found, None], object)[codes]


def read_groups(cells: Cells, key: GroupKey, rows: np.ndarray) -> np.ndarray:
    """Each row's group, as ``--groups`` names it."""
    (name,), pattern = key.columns, key.pattern
    texts = cells.text(name)[rows]
    groups = stems(texts, pattern)
    for row in np.flatnonzero(pd.isna(groups))[:1]:
        place, cell = cells.table.frame.index[rows[row]], texts[row]
        problem = f"'{cell}' does not match '{pattern}'" if isinstance(cell, str) else "is empty"
        raise InputError(f"--groups: {cells.table.unit} {place}, column '{name}' {problem}")
    if (groups == groups[0]).all():
        raise InputError(f"--groups puts every row in one group, '{groups[0]}'")
    return groups.astype(str)


def enough_to_split(codes: np.ndarray, classes: np.ndarray | None) -> bool:
    """Whether nested splits can keep these groups whole. Both arrays hold codes from 0."""
    sizes = np.bincount(codes)
    if len(sizes) < FEWEST_GROUPS or sizes.max() > 0.6 * len(codes):
        return False
    if classes is None:
        return True
    classes_of_groups = pd.unique(classes * len(sizes) + codes) // len(sizes)
    return bool((np.bincount(classes_of_groups) >= FEWEST_GROUPS_OF_A_CLASS).sum() >= 2)


def linked(n_items: int, left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """A code for each item, shared by the items that a chain of (left, right) pairs connects."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    links = coo_array((np.ones(len(left)), (left, right)), shape=(n_items, n_items))
    return connected_components(links, directed=False)[1]


def first_rows(codes: np.ndarray) -> np.ndarray:
    """For each row, the first row with its code."""
    _, first, own = np.unique(codes, return_index=True, return_inverse=True)
    return first[own]
