"""Rows that must stay on one side of every split: a user's groups, and copies of a row."""

import re
import shlex

import numpy as np
import pandas as pd

from evo.data.cells import Cells
from evo.data.columns import find_column, matching
from evo.errors import InputError

NUMBERED = r"(.+)[_-]\d+$"  # as in S01_1 and S01_2
FEWEST_SUBJECTS = 8  # fewer stems are more likely classes or batches


def split_groups_flag(columns: pd.Index, spec: str | int) -> tuple[str, str | None]:
    """COLUMN or COLUMN:PATTERN -> the column and the pattern. Both may contain colons."""
    if isinstance(spec, int) or ":" not in spec or matching(columns, spec):
        return find_column(columns, spec, "--groups"), None
    colons = [match.start() for match in re.finditer(":", spec)]
    cut = next((c for c in reversed(colons) if matching(columns, spec[:c])), colons[0])
    return find_column(columns, spec[:cut], "--groups"), spec[cut + 1 :]


def read_groups(cells: Cells, name: str, pattern: str | None, rows: np.ndarray) -> np.ndarray:
    """Each row's group: its cell, or what the pattern (its first bracket, if any) finds there."""
    try:
        regex = re.compile(pattern or ".+")
    except re.error as error:
        raise InputError(f"--groups: '{pattern}' is not a regular expression: {error}") from error
    groups = []
    for place, cell in zip(cells.table.frame.index[rows], cells.text(name)[rows], strict=True):
        match = regex.search(cell) if isinstance(cell, str) else None
        if not match or not (group := match[min(regex.groups, 1)]):
            problem = (
                f"'{cell}' does not match '{pattern}'" if isinstance(cell, str) else "is empty"
            )
            raise InputError(f"--groups: {cells.table.unit} {place}, column '{name}' {problem}")
        groups.append(group)
    if len(set(groups)) < 2:
        raise InputError(f"--groups puts every row in one group, '{groups[0]}'")
    return np.array(groups)


def suggest_groups(frame: pd.DataFrame, identifiers: list[str]) -> list[str]:
    """Notes on identifiers that seem to number the rows of each subject."""
    notes = []
    for name in identifiers[:5]:
        stems = frame[name].head(2000).dropna().astype(str).str.strip().str.extract(NUMBERED)[0]
        if stems.notna().all() and FEWEST_SUBJECTS <= stems.nunique() <= len(stems) / 2:
            notes.append(
                f"'{name}' seems to number several rows of each subject. If so, the score is too "
                f"high without --groups {shlex.quote(f'{name}:{NUMBERED}')}"
            )
    return notes


def row_codes(X: pd.DataFrame) -> np.ndarray:
    """A code for each row, shared by rows with the same features."""
    block = X.select_dtypes("number").to_numpy(float)
    # Only rows that agree in a weighted sum of some columns need comparing in full.
    sums = np.zeros(len(X))
    for n, column in enumerate(block.T[:: max(1, block.shape[1] // 16)]):
        sums += np.where(np.isnan(column), np.pi, column) / (np.e + n * n)
    rows = np.flatnonzero(pd.Series(sums).duplicated(keep=False))
    text = X.select_dtypes(exclude="number").iloc[rows].to_numpy(object).T
    words = pd.factorize(text.ravel())[0].reshape(text.shape).T
    full = np.hstack([block[rows], words]) + 0.0  # adding 0 turns -0.0 into 0.0
    full[np.isnan(full)] = np.nan
    codes, first = np.arange(len(X)), dict[bytes, int]()
    codes[rows] = [first.setdefault(v.tobytes(), int(r)) for r, v in zip(rows, full, strict=True)]
    return pd.factorize(codes)[0]


def beyond_chance(X: pd.DataFrame, codes: np.ndarray) -> bool:
    """Whether rows repeat 100 times more than they would if the columns were independent."""
    distinct = X.iloc[np.unique(codes, return_index=True)[1]]
    sample = distinct.iloc[:: max(1, len(distinct) // 2000), :: max(1, X.shape[1] // 200)]
    chance = np.prod(
        [(sample[name].value_counts(normalize=True, dropna=False) ** 2).sum() for name in sample]
    )
    return bool(len(X) - len(distinct) > 100 * chance * len(X) ** 2 / 2)


def tie_copies(codes: np.ndarray, groups: np.ndarray | None) -> np.ndarray:
    """Groups in which equal rows are together. Groups that share a row merge, as the first."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    if groups is None:
        return codes
    names, own = np.unique(groups, return_inverse=True)
    of_first_copy = own[np.unique(codes, return_index=True)[1]][codes]
    links = coo_array((np.ones(len(own)), (own, of_first_copy)), shape=(len(names),) * 2)
    merged = connected_components(links, directed=False)[1]
    return names[np.unique(merged, return_index=True)[1]][merged][own]
