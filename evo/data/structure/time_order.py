"""Find the column of times along which neighbouring rows have a like target."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd

from evo.data.columns.cells import Cells
from evo.data.columns.names import DATE_NAME, words
from evo.data.columns.target import Target
from evo.data.structure.dates import looks_like_times, readings
from evo.errors import InputError

_UNIT = "time|year|month|week|day|hour"
TIME_NAME = re.compile(
    rf"(unix |elapsed )?({_UNIT}|period|epoch|ts?|stamp|unix|\w+ed at)"
    r" ?(stamp|step|point|no|number|index|utc)?"
    r"( (s|ms|sec|min|h))?"
)
TIME_WORD = re.compile(rf"\b({_UNIT}|minute|second)s?\b")  # as in study_day, but reaction_time too
BIRTH = re.compile(r"birth|born|\bdob\b")  # it measures age, and says nothing of when a row arose
CALENDAR = ("year", "month", "day", "hour", "minute")
SHORT_FOR = {"yr": "year", "dy": "day"} | dict.fromkeys(["mo", "mon", "mth", "mnth"], "month")
YEAR_2000 = 946_684_800  # seconds since 1970
MOST_ROWS = 5000  # that are looked at
REACHES = (1, 3, 8)  # rows on one side that count as neighbours; a slow drift shows on more
CERTAIN = 3.4  # standard errors; chance gets this far in under 1 column of 200
LEAST_CORRELATION = 0.05
FEWEST_TIMES = 5  # fewer are batches, unless they all but decide the target


@dataclass(frozen=True, eq=False)
class Clock:
    """When each row arose."""

    columns: list[str]
    times: np.ndarray  # ranks from 0, shared by rows of one time; -1 where there is none
    correlation: float  # of the target, between neighbours in time
    certainty: float  # of that correlation, in standard errors

    @property
    def name(self) -> str:
        return ", ".join(f"'{column}'" for column in self.columns)

    @property
    def matters(self) -> bool:
        least = LEAST_CORRELATION if self.times.max() + 1 >= FEWEST_TIMES else 0.5
        return self.certainty >= CERTAIN and self.correlation >= least


class Clocks:
    """Reads a table's columns as times, and judges them by the target.

    Neighbours of one group do not count, since splits keep them together anyway.
    """

    def __init__(
        self, cells: Cells, X: pd.DataFrame, target: Target, groups: np.ndarray | None
    ) -> None:
        self._cells, self._X, self._target, self._groups = cells, X, target, groups
        self._rows = target.rows

    def named(self, name: str) -> Clock:
        """The column that ``--time`` names."""
        if clocks := [self._clock([name], times) for times in self._readings(name)]:
            return max(clocks, key=_rank)
        raise InputError(f"--time: the column '{name}' holds neither dates nor numbers")

    def best(self, names: list[str], dates: set[str], in_any_case: bool) -> Clock | None:
        """Of the columns that tell the time, the one along which the target is most alike.

        `dates` are those that look like times. Unless it is wanted `in_any_case`, one that does
        not matter may be overlooked.
        """
        clocks = [*self._calendar(names)]
        for name in names:
            if BIRTH.search(words(name)):
                continue
            if name in dates:
                if in_any_case or self._may_matter(name):
                    clocks += [self._clock([name], times) for times in self._readings(name)]
            elif may_tell_time(name) or TIME_WORD.search(words(name)):
                kept = [
                    times for times in self._readings(name) if _keeps_time(name, times, self._X)
                ]
                clocks += [self._clock([name], times) for times in kept]
        complete = [clock for clock in clocks if (clock.times >= 0).mean() >= 0.8]
        return max((clock for clock in complete if clock.times.max() > 0), key=_rank, default=None)

    def _may_matter(self, name: str) -> bool:
        """Judge a long column of dates by a part of it, which is much quicker to read."""
        if len(self._rows) <= 2 * MOST_ROWS:
            return True
        part = np.random.default_rng(0).choice(len(self._rows), MOST_ROWS, replace=False)
        times = np.full(len(self._rows), np.nan)
        for reading in readings(self._cells.table.frame[name].iloc[self._rows[part]]):
            times[part] = reading
            if self._clock([name], times).matters:
                return True
        return False

    def _calendar(self, names: list[str]) -> Iterator[Clock]:
        """A date whose year, month and so on have a column each."""
        by_word = {SHORT_FOR.get(words(name), words(name)): name for name in names}
        parts = [by_word[unit] for unit in CALENDAR if unit in by_word]
        if "year" not in by_word or "month" not in by_word:
            return
        numbers = [next(self._readings(name), None) for name in parts]
        if all(part is not None for part in numbers):
            yield self._clock(parts, _combined(np.array(numbers)))

    def _readings(self, name: str) -> Iterator[np.ndarray]:
        column = self._cells.table.frame[name]
        if looks_like_times(column):
            yield from readings(column.iloc[self._rows])
            return
        try:
            numbers = self._cells.numbers(name)
        except InputError:  # numbers among words
            return
        if numbers is not None:
            yield numbers[self._rows]

    def _clock(self, columns: list[str], values: np.ndarray) -> Clock:
        times = pd.factorize(values, sort=True)[0]
        order = _in_order(times)
        target = self._target.columns(order)
        groups = order if self._groups is None else self._groups[order]
        results = [_serial(target, pd.factorize(groups)[0], lags) for lags in REACHES]
        return Clock(columns, times, *max(results, key=lambda result: result[1]))


def may_tell_time(name: str) -> bool:
    """Whether a column's name alone makes it worth a look."""
    name = words(name)
    return bool(DATE_NAME.fullmatch(name) or TIME_NAME.fullmatch(name)) or name in CALENDAR


def times_like(columns: pd.DataFrame, ranks: np.ndarray) -> np.ndarray | None:
    """Read the columns of a `Clock`, as written, so that their first rows have these ranks."""

    def read(column: pd.Series) -> list[np.ndarray]:
        numbers = pd.to_numeric(column, errors="coerce").to_numpy(float)
        return list(readings(column)) if looks_like_times(column) else [numbers]

    for parts in product(*(read(columns[name]) for name in columns)):
        times = _combined(np.array(parts))
        if (pd.factorize(times[: len(ranks)], sort=True)[0] == ranks).all():
            return times
    return None


def _combined(parts: np.ndarray) -> np.ndarray:
    """One number for each year, month, day and so on, each of which is a row of `parts`."""
    return 100.0 ** np.arange(len(parts))[::-1] @ parts


def _rank(clock: Clock) -> tuple[bool, bool, float]:
    """Where no order matters, a file's own order tells which date is meant, or how it is read."""
    steps = np.diff(clock.times[clock.times >= 0])
    sorts_the_file = bool((steps >= 0).all() or (steps <= 0).all())
    return clock.matters, sorts_the_file, clock.certainty


def _in_order(times: np.ndarray) -> np.ndarray:
    """Some of the rows by time. Ties are shuffled, as a file may sort them by class."""
    rows = np.random.default_rng(0).permutation(np.flatnonzero(times >= 0))[:MOST_ROWS]
    return rows[np.argsort(times[rows], kind="stable")]


def _serial(columns: np.ndarray, groups: np.ndarray, n_lags: int) -> tuple[float, float]:
    """The correlation of rows up to `n_lags` apart, and its certainty in standard errors."""
    if len(columns) <= 2 * n_lags:
        return 0.0, 0.0
    columns = columns - columns.mean(axis=0)
    lags = range(1, n_lags + 1)
    earlier = np.concatenate([np.arange(len(columns) - lag) for lag in lags])
    later = np.concatenate([np.arange(lag, len(columns)) for lag in lags])
    apart = groups[earlier] != groups[later]
    earlier, later = earlier[apart], later[apart]
    products = np.einsum("ij,ij->i", columns[earlier], columns[later])
    if not products.any():
        return 0.0, 0.0
    # The same two groups may be neighbours again and again, which is one piece of evidence.
    first, second = np.sort([groups[earlier], groups[later]], axis=0)
    sums = np.bincount(pd.factorize(first * len(groups) + second)[0], products)
    return products.mean() / columns.var(axis=0).sum(), sums.sum() / np.linalg.norm(sums)


def _keeps_time(name: str, values: np.ndarray, X: pd.DataFrame) -> bool:
    """Whether numbers named like a time are the rows' clock, and no duration or model year.

    A clock is called a date, counts seconds since 1970, or ticks evenly, one row at a time.
    Failing that, it has a plain name such as "time", and the features follow it too.
    """
    distinct = np.unique(values[~np.isnan(values)])
    if len(distinct) < 2:
        return False
    if DATE_NAME.fullmatch(words(name)) or distinct[0] > YEAR_2000:
        return True
    steps = np.diff(distinct)
    if len(steps) < 20:
        return False
    if len(steps) > 0.9 * len(X) and np.isclose(steps, np.median(steps), rtol=0.05).mean() > 0.75:
        return True
    if not TIME_NAME.fullmatch(words(name)):
        return False
    order = _in_order(pd.factorize(values, sort=True)[0])
    others = X.iloc[order, :50].drop(columns=name, errors="ignore").select_dtypes("number")
    ranks = others.rank(pct=True).fillna(0.5).to_numpy()
    return bool(ranks.size) and _serial(ranks, np.arange(len(ranks)), 1)[0] >= 0.4
