"""Find the identifier that says which rows come from one subject."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd

from evo.data.columns.cells import LONG, Cells
from evo.data.columns.names import SUBJECT_NAME, may_identify, words
from evo.data.columns.target import Target
from evo.data.structure.groups import FEWEST_GROUPS, GroupKey, enough_to_split, first_rows
from evo.data.structure.likeness import Likeness, Profiles
from evo.data.structure.stems import numbers_replicates, repeating_stems
from evo.errors import InputError

FEWEST_UNPROVEN = 8  # without alike rows to show for them, fewer values are categories
MOST_ALONE = 0.3  # the share of groups with one row; measurements that repeat by chance have more
ROWS_SCREENED = 2000
MOST_PAIRED = 12  # columns, and half as many in a long table
# Places and kinds have identifiers too, but their rows are different subjects.
CATEGORY_NAME = re.compile(
    r"\b(ward|site|hospital|cent(er|re)|clinic|department|unit|region|country|state|city|town"
    r"|dose|drug|treatment|arm|group|class|category|type|source|status|visit|level)"
)
RUNNING_NUMBER = re.compile(r"(sample|specimen) ?(no|nr|num|number)")


@dataclass(frozen=True, eq=False)
class Identifier:
    """A key whose values repeat."""

    key: GroupKey
    codes: np.ndarray
    likeness: Likeness
    suffices: bool  # whether it has enough groups to split by
    named: bool = False  # whether its name or its form is an identifier's
    of_subjects: bool = False  # whether its name is a subject's
    may_measure: bool = False  # as a subject's site or weight does, which stays a feature

    def why(self, example: str) -> str:
        if self.key.pattern:
            return f"{self.key} numbers several rows of each stem, such as {example}"
        if self.named:
            return f"{self.key} is an identifier that repeats"
        return f"rows with the same {self.key} resemble one another, as a subject's do"

    @property
    def is_credible(self) -> bool:
        n_groups = int(self.codes.max()) + 1
        if self.may_measure and (np.bincount(self.codes) == 1).mean() > MOST_ALONE:
            return False
        if not self.named:
            return self.suffices and self.likeness.shows_subjects(n_groups)
        one_target_each = self.likeness.target > 0.9 and n_groups >= FEWEST_GROUPS
        proven = self.likeness.is_evident or (one_target_each and self.of_subjects)
        return proven or (self.suffices and n_groups >= FEWEST_UNPROVEN)


def find_subjects(
    cells: Cells, names: list[str], profiles: Profiles, target: Target
) -> Identifier | None:
    """The identifier, among the columns `names`, whose rows must stay together."""
    columns = [_column(cells, name, target.rows) for name in names]
    columns = [c for c in columns if _may_be_codes(c) and not _runs_in_each_class(c, target)]
    singles = [each for c in columns for each in _singles(c, profiles, target) if each.is_credible]
    found = (
        [each for each in singles if each.suffices]
        or [each for each in _pairs(columns, profiles, target) if each.is_credible]
        or [each for each in singles if each.of_subjects]
    )
    return _best(found) if found else None


def _column(cells: Cells, name: str, rows: np.ndarray) -> pd.Series:
    """A column as numbers if it holds them, so that 10 comes after 9."""
    column = cells.table.frame[name]
    if name not in cells.stored_as_numbers and _starts_with_numerals(column):
        with suppress(InputError):
            if (numbers := cells.numbers(name)) is not None:
                column = pd.Series(numbers, name=name)
    return column.iloc[rows] if len(rows) < len(column) else column


def _starts_with_numerals(column: pd.Series) -> bool:
    head = column.iloc[:50].dropna().astype(str)
    return head.str.fullmatch(r"[-+\s]*[\d.,]+\D{0,5}").mean() > 0.8


def _has_decimals(column: pd.Series, beyond: int = 0) -> bool:
    head = column.to_numpy()[:ROWS_SCREENED] if column.dtype.kind == "f" else np.zeros(0)
    return bool((head.round(beyond) != head)[~np.isnan(head)].any())


def _may_be_codes(column: pd.Series) -> bool:
    return not _has_decimals(column, beyond=3) and 2 * column.count() >= len(column)


def _runs_in_each_class(column: pd.Series, target: Target) -> bool:
    """Whether each class numbers its own rows 1, 2, 3, ... Pairs would make the classes as long."""
    is_number = column.dtype.kind in "iuf" and RUNNING_NUMBER.fullmatch(words(str(column.name)))
    if target.class_codes is None or not is_number:
        return False
    by_class = column.groupby(target.class_codes)
    return bool((column == by_class.rank(method="first")).all() and by_class.size().is_unique)


def _singles(column: pd.Series, profiles: Profiles, target: Target) -> Iterator[Identifier]:
    """The column if its values repeat, and each kind of stem that does."""
    name, fractions = str(column.name), _has_decimals(column)
    of_subjects = bool(SUBJECT_NAME.fullmatch(words(name)))
    is_category = bool(CATEGORY_NAME.search(words(name)))
    named = (of_subjects if fractions else may_identify(name)) and not is_category
    if (named or profiles.may_be_alike(column)) and column.dropna().duplicated().any():
        key, codes = GroupKey((name,)), _codes(column)
        if named or profiles.has_small_groups(codes):
            suffices = enough_to_split(codes, target.class_codes)
            likeness, measures = profiles.likeness(codes, key.columns), fractions and not named
            yield Identifier(key, codes, likeness, suffices, named, of_subjects, measures)
    for pattern, stems in repeating_stems(column):
        key, codes = GroupKey((name,), pattern), _codes(stems)
        named = not is_category and numbers_replicates(column, pattern, stems)
        if named or profiles.has_small_groups(codes):
            suffices = enough_to_split(codes, target.class_codes)
            yield Identifier(key, codes, profiles.likeness(codes, key.columns), suffices, named)


def _pairs(columns: list[pd.Series], profiles: Profiles, target: Target) -> Iterator[Identifier]:
    """Two columns, such as a site and a number, that make rows alike only when taken together."""
    step = 1 + len(target.rows) // ROWS_SCREENED
    counted = [(c, c.iloc[::step].value_counts().to_numpy()) for c in columns]
    counted = [(c, n) for c, n in counted if 1 < len(n) < 0.9 * n.sum() and not _has_decimals(c)]
    counted.sort(key=lambda each: each[1].std() / each[1].mean())  # numbering is even
    counted = counted[: MOST_PAIRED // 2 if len(target.rows) > LONG else MOST_PAIRED]
    counted.sort(key=lambda each: len(each[1]))
    for (site, _), (number, _) in combinations(counted, 2):
        if not profiles.may_be_alike(site, number):
            continue
        key, parts = GroupKey((str(site.name), str(number.name))), [_codes(site), _codes(number)]
        # In this order neighbours are of different sites, which may each have their own level.
        codes = pd.factorize(parts[1] * len(site) + parts[0], sort=True)[0]
        if profiles.has_small_groups(codes):
            likeness = profiles.likeness(codes, key.columns)
            if likeness.exceeds(profiles.likeness(part, key.columns) for part in parts):
                suffices = enough_to_split(codes, target.class_codes)
                yield Identifier(key, codes, likeness, suffices, may_measure=True)


def _codes(values: pd.Series) -> np.ndarray:
    """The values numbered in their order, and then each gap on its own."""
    codes = pd.factorize(values if values.dtype.kind in "iuf" else values.astype(str), sort=True)[0]
    gaps = codes < 0
    codes[gaps] = codes.max() + 1 + np.arange(gaps.sum())
    return codes


def _best(found: list[Identifier]) -> Identifier:
    """The most convincing one, or an identifier of whole sets of it: a sample's patient."""

    def conviction(each: Identifier) -> tuple[float, ...]:
        evident, is_code = each.likeness.is_evident, not each.may_measure
        return evident and each.named, evident, each.of_subjects, is_code, each.likeness.mean

    best = max(found, key=conviction)
    for other in sorted(found, key=lambda each: -each.codes.max()):
        holds_best = (other.codes == other.codes[first_rows(best.codes)]).all()
        as_alike = other.likeness.is_evident and other.likeness.mean >= 0.7 * best.likeness.mean
        identifies = other.named or other.key.pattern is not None
        coarser = holds_best and other.codes.max() < best.codes.max()
        if coarser and (other.of_subjects or (identifies and as_alike)):
            best = other
    return best
