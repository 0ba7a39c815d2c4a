"""How a table's rows depend on one another, which every split must follow."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from evo.data.columns.cells import Cells
from evo.data.columns.names import SAMPLE_NAME, Column, find_column, may_identify, words
from evo.data.columns.target import Target
from evo.data.structure.copies import copy_codes, row_codes, tie_copies
from evo.data.structure.dates import looks_like_times
from evo.data.structure.groups import GroupKey, enough_to_split, read_groups
from evo.data.structure.likeness import Profiles
from evo.data.structure.subjects import Identifier, find_subjects
from evo.data.structure.time_order import Clocks, may_tell_time
from evo.data.table import Table
from evo.errors import InputError

EDGE = 20  # of a wide table, so many columns at each end may identify rows under any name


@dataclass(frozen=True)
class SplitOptions:
    """What the user says of the rows. See `load_dataset` for each field."""

    groups: Column | None = None
    time: Column | None = None
    time_ordered: bool = False
    independent_rows: bool = False

    def columns(self, columns: pd.Index) -> dict[str, str]:
        """The columns that these options name, each with the reason why it is no feature."""
        named = {}
        if self.groups is not None:
            named[GroupKey.of_flag(columns, self.groups).columns[0]] = "used for --groups"
        if self.time is not None:
            named[find_column(columns, self.time, "--time")] = "used for --time"
        return named


@dataclass(eq=False)
class Structure:
    """The groups and the order of a table's rows, and the reasons for them in words."""

    groups: np.ndarray | None = None  # with copies tied
    key: GroupKey | None = None  # if None, `groups` only ties copies
    group_names: frozenset[str] = frozenset()  # before those that share a row have merged
    why_groups: list[str] = field(default_factory=list)
    times: np.ndarray | None = None  # ranks from 0, shared by rows of one time; -1 for none
    time_columns: list[str] = field(default_factory=list)  # none, if the file's order is the time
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

    def group_by(self, key: GroupKey, groups: np.ndarray, why: str) -> None:
        self.key, self.groups, self.why_groups = key, groups, [why]
        self.group_names = frozenset(groups.tolist())

    def follow_subjects(self, subjects: Identifier, groups: np.ndarray) -> None:
        if subjects.suffices:
            self.group_by(subjects.key, groups, subjects.why(groups[0]))
            self.inferred = True
        else:
            self.why_independent = f"{subjects.key} has too few subjects to split by"
            self.caution = (
                f"{subjects.key} has too few subjects to test on any that the model has not seen. "
                "The score holds for new rows of these same subjects, and is too high for others."
            )
        if not subjects.may_measure:
            why = "it groups the rows" if subjects.suffices else "an identifier"
            self.not_features |= dict.fromkeys(subjects.key.columns, why)

    def tie(self, copies: np.ndarray, classes: np.ndarray | None) -> None:
        tied = tie_copies(copies, self.groups)
        codes = pd.factorize(tied)[0]
        if codes.max() + 1 == len(self.group_names):
            return  # the groups hold the copies already
        if enough_to_split(codes, classes) or (self.key and not self.inferred):
            n_copies = len(copies) - copies.max() - 1
            self.why_groups.append(f"exact or near copies repeat a row ({n_copies:,} in all)")
            self.groups, self.inferred = tied, True
        else:
            self.why_independent = "there are copies, but of too few rows to split by"

    def order_by(self, times: np.ndarray, columns: list[str], why: str) -> None:
        if times.max() < 1:
            raise InputError(f"all the rows have the same time, so they have no order ({why})")
        if n_undated := (times < 0).sum():
            why += f" ({n_undated:,} rows without a time come first)"
        self.times, self.time_columns, self.why_time = times, columns, why
        if len(columns) == 1:  # of several, a year or a month is a feature too
            self.not_features[columns[0]] = "it orders the rows"


def find_structure(
    cells: Cells, X: pd.DataFrame, target: Target, options: SplitOptions
) -> Structure:
    """Follow the options and, where they are silent, the data. `X` holds the target's rows."""
    frame, exact, classes = cells.table.frame, row_codes(X), target.class_codes
    found = Structure(n_duplicate_rows=len(X) - int(exact.max()) - 1)
    if options.independent_rows:
        found.why_independent, names = "--independent-rows says so", []
    else:
        names = _worth_a_look(cells.table, X, {target.name, *options.columns(frame.columns)})
    dates = {name for name in names if looks_like_times(frame[name])}

    if options.groups is not None:
        key = GroupKey.of_flag(frame.columns, options.groups)
        found.group_by(key, read_groups(cells, key, target.rows), f"--groups names {key}")
    else:
        undated = [name for name in names if name not in dates and not may_tell_time(name)]
        if subjects := find_subjects(cells, undated, Profiles(X, target, exact), target):
            texts = [cells.text(name)[target.rows] for name in subjects.key.columns]
            found.follow_subjects(subjects, subjects.key.labels(texts, "row"))
    if not options.independent_rows:
        others = X.drop(columns=list(found.not_features), errors="ignore")
        exact = exact if others.shape == X.shape else row_codes(others)
        if (copies := copy_codes(others, exact, classes)) is not None:
            found.tie(copies, classes)

    clocks = Clocks(cells, X, target, found.groups)
    if options.time is not None:
        clock = clocks.named(find_column(frame.columns, options.time, "--time"))
        found.order_by(clock.times, clock.columns, f"--time names {clock.name}")
    elif (best := clocks.best(names, dates, options.time_ordered)) and options.time_ordered:
        found.order_by(best.times, best.columns, f"--time-ordered, by {best.name}")
    elif options.time_ordered:
        found.order_by(np.arange(len(X)), [], "--time-ordered, by the file's order")
    elif best and best.matters:
        why = f"rows that are close in {best.name} have a like target"
        found.order_by(best.times, best.columns, why)
        found.inferred = True
    return found


def _worth_a_look(table: Table, X: pd.DataFrame, besides: set[str]) -> list[str]:
    """The columns that may tell a row's subject or time. A wide table has too many to try all."""
    frame = table.frame
    names = [name for name in frame.columns.tolist() if name not in besides]
    if table.transposed:  # its numbers are measurements, even of a gene called Pid or Day
        measured = set(X.select_dtypes("number").columns)
        names = [n for n in names if n not in measured or SAMPLE_NAME.fullmatch(words(n))]
    left_out = frame.columns.difference(X.columns, sort=False)[: 2 * EDGE]
    likely = {*names[:EDGE], *names[-EDGE:], *left_out}
    return [name for name in names if name in likely or may_identify(name) or may_tell_time(name)]
