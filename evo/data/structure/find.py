"""How a table's rows depend on one another, which every split must follow."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from evo.data.columns.cells import Cells
from evo.data.columns.names import SAMPLE_NAME, find_column, words
from evo.data.structure.copies import class_codes, copy_codes, row_codes, tie_copies
from evo.data.structure.dates import looks_like_times
from evo.data.structure.groups import enough_to_split, read_groups, split_groups_flag
from evo.data.structure.id_names import may_identify
from evo.data.structure.likeness import Profiles
from evo.data.structure.subjects import Identifier, find_subjects
from evo.data.structure.time_order import Clocks, may_tell_time
from evo.data.table import Table
from evo.errors import InputError

EDGE = 20  # of a wide table, so many columns at each end may identify rows under any name


@dataclass(frozen=True)
class SplitOptions:
    """What the user says of the rows. See `load_dataset` for each field."""

    groups: str | int | None = None
    time: str | int | None = None
    time_ordered: bool = False
    independent_rows: bool = False

    def columns(self, columns: pd.Index) -> dict[str, str]:
        """The columns that these options name, each with the reason why it is no feature."""
        named = {}
        if self.groups is not None:
            named[split_groups_flag(columns, self.groups)[0]] = "used for --groups"
        if self.time is not None:
            named[find_column(columns, self.time, "--time")] = "used for --time"
        return named


@dataclass(frozen=True, eq=False)
class Structure:
    """The groups and the order of a table's rows, and the reasons for them in words."""

    groups: np.ndarray | None = None  # with copies tied
    groups_column: str | None = None
    groups_pattern: str | None = None
    group_names: frozenset[str] = frozenset()  # before those that share a row have merged
    why_groups: tuple[str, ...] = ()
    times: np.ndarray | None = None  # ranks from 0, shared by rows of one time; -1 for none
    time_columns: tuple[str, ...] = ()  # none, if the file's order stands for time
    why_time: str = ""
    why_independent: str = "no repeated identifier, no copies and no dependence in time were found"
    caution: str = ""  # where the splits cannot follow the data
    stated: str = ""  # a stored run's own words, in place of all those
    inferred: bool = False  # whether the data, and no flag, decided any of this
    not_features: dict[str, str] = field(default_factory=dict)  # found columns, with the reason
    n_duplicate_rows: int = 0

    @property
    def split_by(self) -> str:
        return "time" if self.times is not None else "rows" if self.groups is None else "groups"

    def describe(self) -> str:
        """How the rows are split, and why."""
        if self.stated:
            return self.stated
        sentences = []
        if self.times is not None:
            sentences.append(f"In time order, always training on earlier rows: {self.why_time}.")
        if self.groups is not None:
            count = len(pd.unique(self.groups))
            sentences.append(f"By {count:,} groups, kept whole: {'; '.join(self.why_groups)}.")
        if self.inferred:
            sentences.append("--independent-rows overrules this.")
        return " ".join(sentences) or f"By rows, at random: {self.why_independent}."

    def summary(self) -> dict[str, Any]:
        """The same as plain JSON values."""
        return {
            "split_by": self.split_by,
            "split_reason": self.describe(),
            "groups_column": self.groups_column,
            "time_columns": list(self.time_columns),
        }


def find_structure(
    cells: Cells,
    rows: np.ndarray,
    X: pd.DataFrame,
    y: np.ndarray,
    has_classes: bool,
    options: SplitOptions,
    target: str | None,
) -> Structure:
    """Follow the options and, where they are silent, the data.

    `X` and `y` hold the table's `rows`. `target` is the target's column, if the table has it.
    """
    classes, exact = class_codes(y if has_classes else None), row_codes(X)
    follows_data = not options.independent_rows
    found = Structure(n_duplicate_rows=len(X) - int(exact.max()) - 1)
    frame = cells.table.frame
    names = _worth_a_look(cells.table, X, besides={target, *options.columns(frame.columns)})

    if options.groups is not None:
        column, pattern = split_groups_flag(frame.columns, options.groups)
        groups = read_groups(cells, column, pattern, rows)
        found = _grouped(found, groups, column, pattern, f"--groups names '{column}'")
    elif follows_data:
        originals = np.flatnonzero(~pd.Series(exact).duplicated())
        undated = [name for name in names if not looks_like_times(frame[name])]
        undated = [name for name in undated if not may_tell_time(name)]
        profiles = Profiles(X, y, classes)
        if subjects := find_subjects(cells, undated, rows, profiles, originals, classes):
            found = _with_subjects(found, subjects)
    if follows_data:
        others = X.drop(columns=list(found.not_features), errors="ignore")
        found = _with_copies(found, others, exact if others.shape == X.shape else None, classes)
    else:
        found = replace(found, why_independent="--independent-rows says so")

    clocks = Clocks(cells, rows, y, classes, found.groups)
    if options.time is not None:
        clock = clocks.named(find_column(frame.columns, options.time, "--time"))
        return _ordered(found, clock.times, clock.columns, f"--time names {clock.name}")
    best = clocks.best(names, X, options.time_ordered) if follows_data else None
    if best and options.time_ordered:
        return _ordered(found, best.times, best.columns, f"--time-ordered, by {best.name}")
    if best and best.matters:
        why = f"rows that are close in {best.name} have a like target"
        return replace(_ordered(found, best.times, best.columns, why), inferred=True)
    if options.time_ordered:
        return _ordered(found, np.arange(len(X)), [], "--time-ordered, by the file's order")
    return found


def _worth_a_look(table: Table, X: pd.DataFrame, besides: set[str | None]) -> list[str]:
    """The columns that may tell a row's subject or time. A wide table has too many to try all."""
    frame = table.frame
    names = [name for name in frame.columns.tolist() if name not in besides]
    if table.transposed:  # its numbers are measurements, even of a gene called Pid or Day
        measured = set(X.select_dtypes("number").columns)
        names = [n for n in names if n not in measured or SAMPLE_NAME.fullmatch(words(n))]
    left_out = frame.columns.difference(X.columns, sort=False)[: 2 * EDGE]
    likely = {*names[:EDGE], *names[-EDGE:], *left_out}
    return [name for name in names if name in likely or may_identify(name) or may_tell_time(name)]


def _grouped(
    found: Structure, groups: np.ndarray, column: str, pattern: str | None, why: str
) -> Structure:
    return replace(
        found,
        groups=groups,
        groups_column=column,
        groups_pattern=pattern,
        group_names=frozenset(groups.tolist()),
        why_groups=(why,),
    )


def _with_subjects(found: Structure, subjects: Identifier) -> Structure:
    column = subjects.column
    if not subjects.suffices:
        return replace(
            found,
            why_independent=f"'{column}' has too few subjects to split by",
            caution=f"'{column}' has too few subjects to test on any that the model has not seen. "
            "The score holds for new rows of these same subjects, and is too high for others.",
            not_features={column: "an identifier"},
        )
    found = _grouped(found, subjects.groups, column, subjects.pattern, subjects.why)
    return replace(found, inferred=True, not_features={column: "it groups the rows"})


def _with_copies(
    found: Structure, X: pd.DataFrame, exact: np.ndarray | None, classes: np.ndarray | None
) -> Structure:
    copies = copy_codes(X, row_codes(X) if exact is None else exact, classes)
    if copies is None:
        return found
    tied = tie_copies(copies, found.groups)
    codes = pd.factorize(tied)[0]
    if found.groups is not None and codes.max() + 1 == len(found.group_names):
        return found  # the groups hold the copies already
    if not enough_to_split(codes, classes) and (found.groups is None or found.inferred):
        return replace(found, why_independent="there are copies, but of too few rows to split by")
    why = f"exact or near copies repeat a row ({len(X) - copies.max() - 1:,} in all)"
    return replace(found, groups=tied, why_groups=(*found.why_groups, why), inferred=True)


def _ordered(found: Structure, times: np.ndarray, columns: list[str], why: str) -> Structure:
    if times.max() < 1:
        raise InputError(f"all the rows have the same time, so they have no order ({why})")
    if n_undated := (times < 0).sum():
        why += f" ({n_undated:,} rows without a time come first)"
    # A year or a month is a feature too, where the time is made of several.
    own = dict.fromkeys(columns if len(columns) == 1 else [], "it orders the rows")
    return replace(
        found,
        times=times,
        time_columns=tuple(columns),
        why_time=why,
        not_features=found.not_features | own,
    )
