"""Find the column of times along which neighbouring rows have a like target."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd

from evo.data.cells import Cells
from evo.data.columns import words
from evo.data.dates import looks_like_times, readings
from evo.errors import InputError

TIME_NAME = re.compile(
    r"(.* )?(date|datetime|timestamp|epoch)( .*)?|(unix |elapsed )?time( ?(stamp|step|point))?"
    r"( (s|ms|sec|min|h|index|utc))?|t|ts|(year|month|week|day|hour|period)( (no|number|index))?"
)
BIRTH = re.compile(r"birth|born|\bdob\b")  # it measures age, and says nothing of when a row arose
CALENDAR = ("year", "month", "day", "hour", "minute")
MOST_ROWS, MOST_LAGS = 5000, 8  # that are looked at
CERTAIN = 3.4  # standard errors; chance gets this far once in about 1,500 columns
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
        self,
        cells: Cells,
        rows: np.ndarray,
        y: np.ndarray,
        classes: np.ndarray | None,
        groups: np.ndarray | None,
    ) -> None:
        self._cells, self._rows, self._y, self._classes = cells, rows, y, classes
        self._groups = groups

    def named(self, name: str) -> Clock:
        """The column that ``--time`` names."""
        if clocks := [self._clock([name], times) for times in self._readings(name)]:
            return max(clocks, key=_rank)
        raise InputError(f"--time: the column '{name}' holds neither dates nor numbers")

    def best(self, names: list[str], X: pd.DataFrame) -> Clock | None:
        """Of the columns that tell the time, the one along which the target is most alike."""
        clocks = [*self._calendar(names)]
        for name in names:
            column = self._cells.table.frame[name]
            if BIRTH.search(words(name)):
                continue
            if looks_like_times(column) or (name not in X and TIME_NAME.fullmatch(words(name))):
                clocks += [self._clock([name], times) for times in self._readings(name)]
            elif TIME_NAME.fullmatch(words(name)) and X[name].dtype == float:
                clock = self._clock([name], X[name].to_numpy())
                clocks += [clock] if _keeps_time(X, name, clock.times) else []
        complete = [clock for clock in clocks if (clock.times >= 0).mean() >= 0.8]
        return max((clock for clock in complete if clock.times.max() > 0), key=_rank, default=None)

    def _calendar(self, names: list[str]) -> Iterator[Clock]:
        """A date whose year, month and so on have a column each."""
        by_word = {words(name): name for name in names}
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
        if self._classes is None:
            target = pd.Series(self._y[order]).rank().to_numpy()[:, None]
        else:
            target = pd.get_dummies(self._classes[order]).to_numpy(float)
        groups = order if self._groups is None else self._groups[order]
        results = [_serial(target, pd.factorize(groups)[0], lags) for lags in (1, MOST_LAGS)]
        return Clock(columns, times, *max(results, key=lambda result: result[1]))


def may_tell_time(name: str) -> bool:
    """Whether a column's name alone makes it worth a look."""
    return bool(TIME_NAME.fullmatch(words(name))) or words(name) in CALENDAR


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


def _keeps_time(X: pd.DataFrame, name: str, times: np.ndarray) -> bool:
    """Whether a feature named like a time is the rows' clock, and no duration or model year.

    A clock ticks evenly, one row at a time, or else the other features follow it too.
    """
    steps = np.diff(np.unique(X[name].dropna()))
    if len(steps) < 20:
        return False
    if len(steps) > 0.9 * len(X) and np.isclose(steps, np.median(steps), rtol=0.01).mean() > 0.75:
        return True
    others = X.iloc[_in_order(times), :50].drop(columns=name, errors="ignore")
    ranks = others.select_dtypes("number").rank(pct=True).fillna(0.5).to_numpy()
    return bool(ranks.size) and _serial(ranks, np.arange(len(ranks)), 1)[0] >= 0.4
