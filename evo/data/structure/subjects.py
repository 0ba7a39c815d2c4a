"""Find the identifier that says which rows come from one subject."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pandas as pd

from evo.data.columns.cells import Cells
from evo.data.structure.groups import FEWEST_GROUPS, enough_to_split, first_rows, stems
from evo.data.structure.id_names import (
    STEM_PATTERNS,
    counts_specimens,
    is_named,
    names_subjects,
    numbers_replicates,
)
from evo.data.structure.likeness import Likeness, Profiles
from evo.errors import InputError

FEWEST_UNPROVEN = 8  # without alike rows to show for them, fewer values are categories
MANY_GROUPS = 20
ROWS_SCREENED = 3000


@dataclass(frozen=True, eq=False)
class Identifier:
    """A column, or the stem that a pattern finds in it, whose values repeat."""

    column: str
    pattern: str | None
    groups: np.ndarray  # each row's value; a row without one has a value of its own
    codes: np.ndarray
    likeness: Likeness
    named: bool  # whether its name or its form is an identifier's
    suffices: bool  # whether it has enough groups to split by

    @property
    def of_subjects(self) -> bool:
        return names_subjects(self.column, self.pattern)

    @property
    def why(self) -> str:
        if self.pattern:
            return f"'{self.column}' numbers several rows of each stem, such as {self.groups[0]}"
        if self.named:
            return f"'{self.column}' is an identifier that repeats"
        return f"rows with the same '{self.column}' resemble one another, as a subject's do"


def find_subjects(
    cells: Cells,
    names: list[str],
    rows: np.ndarray,
    profiles: Profiles,
    originals: np.ndarray,
    classes: np.ndarray | None,
) -> Identifier | None:
    """The identifier, among the columns `names`, whose rows must stay together.

    `rows` are the table's rows in use. Of those, `originals` are no exact copy of an earlier one.
    """
    found = []
    for name in names:
        column = _column(cells, name)
        if column.dtype.kind == "f" and (column.to_numpy()[:ROWS_SCREENED] % 1 > 0).any():
            continue
        column = column.iloc[rows] if len(rows) < len(column) else column
        if column.dtype.kind in "iuf" and not (is_named(name) or profiles.may_be_alike(column)):
            continue
        if counts_specimens(name) and _starts_again_in_each_class(column, classes):
            continue
        for pattern, values in _repeating(column):
            codes = _codes(values)
            named = numbers_replicates(column, pattern, values) if pattern else is_named(name)
            if not (named or _many_small_groups(codes[originals])):
                continue
            likeness = profiles.likeness(codes, originals, besides=name)
            n_groups, suffices = int(codes.max()) + 1, enough_to_split(codes, classes)
            if named:
                one_target_each = likeness.target > 0.9 and n_groups >= FEWEST_GROUPS
                proven = likeness.is_evident or (one_target_each and names_subjects(name, pattern))
                accepted = proven or (suffices and n_groups >= FEWEST_UNPROVEN)
            else:
                accepted = suffices and _shows_subjects(likeness, n_groups)
            if accepted:
                groups = group_labels(cells.text(name)[rows], pattern, "row")
                found.append(Identifier(name, pattern, groups, codes, likeness, named, suffices))
    found = [each for each in found if each.suffices] or [e for e in found if e.of_subjects]
    return _best(found) if found else None


def group_labels(texts: np.ndarray, pattern: str | None, row_name: str) -> np.ndarray:
    """Each row's identifier or its stem. A row that has none is named after its position."""
    labels = stems(texts, pattern)
    for row in np.flatnonzero(pd.isna(labels)):
        labels[row] = f"({row_name} {row})"
    return labels.astype(str)


def _column(cells: Cells, name: str) -> pd.Series:
    """A column as numbers if it holds them: 3.4 has no stem, and 10 comes after 9."""
    column = cells.table.frame[name]
    if column.dtype.kind in "iuf":
        return column
    if column.iloc[:50].dropna().astype(str).str.fullmatch(r"[-+\s]*[\d.,]+\D{0,5}").mean() > 0.8:
        with suppress(InputError):
            if (numbers := cells.numbers(name)) is not None:
                return pd.Series(numbers, name=name)
    return column


def _repeating(column: pd.Series) -> Iterator[tuple[str | None, pd.Series]]:
    """The column if its values repeat, and each kind of stem that does, after its pattern."""
    present = column.dropna()
    is_number = column.dtype.kind in "iuf"
    if len(present) < len(column) / 2:
        return
    distinct = present.drop_duplicates()
    if len(distinct) < len(present):
        yield None, column
    if is_number or len(distinct) < 2 * FEWEST_UNPROVEN:
        return
    # In sorted order, a subject's rows are neighbours, so a part of a long column tells enough.
    screened = distinct.astype(str).sort_values()[:ROWS_SCREENED].to_numpy(object)
    for pattern in STEM_PATTERNS:
        found = pd.Series(stems(screened, pattern))
        if found.notna().mean() > 0.9 and 1 < found.nunique() <= 0.75 * len(screened):
            yield pattern, pd.Series(stems(column.astype(str).to_numpy(object), pattern))


def _starts_again_in_each_class(column: pd.Series, classes: np.ndarray | None) -> bool:
    """Whether each class numbers its own rows 1, 2, 3, ... Pairs would make the classes as long."""
    if classes is None or column.dtype.kind not in "iuf":
        return False
    by_class = column.groupby(classes)
    sizes = by_class.size()
    return bool((column == by_class.rank(method="first")).all() and not sizes.duplicated().any())


def _codes(values: pd.Series) -> np.ndarray:
    """The values numbered in their order, and then each gap on its own."""
    codes = pd.factorize(values if values.dtype.kind in "iuf" else values.astype(str), sort=True)[0]
    gaps = values.isna().to_numpy()
    codes[gaps] = codes.max() + 1 + np.arange(gaps.sum())
    return np.unique(codes, return_inverse=True)[1] if gaps.any() else codes


def _many_small_groups(codes: np.ndarray) -> bool:
    """Whether the values repeat about evenly. A count has a few common ones and many rare."""
    sizes = np.unique(codes, return_counts=True)[1]
    even = sizes.std() <= 1.1 * sizes.mean() and sizes.max() <= len(codes) / 5
    return FEWEST_UNPROVEN <= len(sizes) <= 0.7 * len(codes) and bool(even)


def _shows_subjects(likeness: Likeness, n_groups: int) -> bool:
    """Whether the rows alone show a column to be an identifier, and no ward, town or dose."""
    n_alike, n_features = (likeness.features >= 0.2).sum(), len(likeness.features)
    broadly_alike = likeness.mean >= 0.15 and n_alike >= max(3, n_features / 5)
    if not (likeness.is_evident and likeness.nominal and broadly_alike):
        return False
    return likeness.target >= 0.3 or (n_groups >= MANY_GROUPS and likeness.mean >= 0.5)


def _best(found: list[Identifier]) -> Identifier:
    """The most convincing one, or an identifier of whole sets of it: a sample's patient."""

    def conviction(each: Identifier) -> tuple[bool, bool, bool, float]:
        evident = each.likeness.is_evident
        return evident and each.named, evident, each.of_subjects, each.likeness.mean

    best = max(found, key=conviction)
    for other in sorted(found, key=lambda each: -each.codes.max()):
        holds_best = (other.codes == other.codes[first_rows(best.codes)]).all()
        as_alike = other.likeness.is_evident and other.likeness.mean >= 0.7 * best.likeness.mean
        identifies = other.named or other.pattern is not None
        coarser = holds_best and other.codes.max() < best.codes.max()
        if coarser and (other.of_subjects or (identifies and as_alike)):
            best = other
    return best
