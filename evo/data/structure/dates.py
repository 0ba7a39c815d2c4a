"""Read a column of dates or times as numbers that rise with time."""

import re
import warnings
from collections.abc import Iterator

import numpy as np
import pandas as pd
from pandas.tseries.api import guess_datetime_format

_MONTH = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
_BEGINNINGS = (
    r"\d{1,4}([-/.])\d\d?\1\d{1,4}(?![\d_-])",  # 31/01/2020
    r"(19|20)\d\d([-/ ]?[QWM]|[-/])\d\d?$",  # 2020-01, 2020Q1
    r"\d\d?[-/](19|20)\d\d$",  # 01/2020
    r"(19|20)\d\d ?(0[1-9]|1[012]) ?[0-3]\d([T ]|$)",  # 20200131T0930
    r"\d\d?:\d\d",  # 09:30
    rf"([a-z]+,? )?(\d\d?(st|nd|rd|th)?\W*)?({_MONTH})[a-z]*\W*\d",  # Friday, 31 January 2020
)
LOOKS_LIKE_TIME = re.compile("|".join(_BEGINNINGS), re.IGNORECASE)
THREE_NUMBERS = re.compile(r"^(\d{1,4}[-/.]\d\d?[-/.]\d{1,4})(.*)")  # and any time of day
ORDERS = ("%d/%m/%Y", "%m/%d/%Y", "%d/%m/%y", "%m/%d/%y", "%y/%m/%d")
YEAR_FIRST = re.compile(r"(\d{4})\D+(\d\d?)$")  # a year, and its month, week or quarter
MONTH_AND_NUMBER = re.compile(r"[A-Za-z]{3}(\W)\d\d$")
MOST_UNREAD = 0.1  # the share of a column's distinct texts that may be no date


def looks_like_times(column: pd.Series) -> bool:
    """Whether the first cells of a column are dates, or times of day."""
    if column.dtype.kind in "iuf":  # such as 20200131
        numbers = column.to_numpy()[:200].astype(float)
        numbers = numbers[~np.isnan(numbers)]
        years, months, days = numbers // 10_000, numbers // 100 % 100, numbers % 100
        valid = (abs(years - 2000) < 100) & (months >= 1) & (months <= 12) & (days <= 31)
        return bool(len(valid) and valid.all() and not (days % 1).any())
    cells = [str(cell).strip() for cell in column.iloc[:200].dropna()[:20]]
    return sum(bool(LOOKS_LIKE_TIME.match(cell)) for cell in cells) > 0.7 * len(cells)


def readings(column: pd.Series) -> Iterator[np.ndarray]:
    """The column as numbers, with NaN for gaps, in each way to read it: 01/02/03 has several."""
    if column.dtype.kind in "iuf":
        yield column.to_numpy(float)
        return
    codes, cells = pd.factorize(column)
    texts = pd.Series(cells.astype(str)).str.strip()
    candidates = list(_read(texts)) if len(texts) else []
    fewest_unread = min((np.isnan(times).mean() for times in candidates), default=1)
    for times in candidates:
        if np.isnan(times).mean() == fewest_unread <= MOST_UNREAD:
            yield np.append(times, np.nan)[codes]


def _read(texts: pd.Series) -> Iterator[np.ndarray]:
    example = next((text for text in texts[:50] if LOOKS_LIKE_TIME.match(text)), texts[0])
    if YEAR_FIRST.match(example):
        yield texts.str.extract(YEAR_FIRST).astype(float).to_numpy() @ [100, 1]
    elif THREE_NUMBERS.match(example) and not example[:4].isdigit():
        # pandas would settle the order of day and month for each text on its own.
        parts = texts.str.extract(THREE_NUMBERS)
        days = parts[0].str.replace(r"\D", "/", regex=True)
        clock = _seconds("1970-01-01" + parts[1], "mixed")
        yield from (_seconds(days, spelling) + clock for spelling in ORDERS)
    elif month := MONTH_AND_NUMBER.match(example):  # a year, or a day
        yield _seconds(texts, f"%b{month[1]}%y")
        yield _seconds("2000 " + texts, f"%Y %b{month[1]}%d")  # a leap year has every day
    else:
        with warnings.catch_warnings(action="ignore"):
            times = _seconds(texts, guess_datetime_format(example) or "ISO8601")
        # Working out each text on its own is slow, and so the second choice.
        yield _seconds(texts, "mixed") if np.isnan(times).any() else times


def _seconds(texts: pd.Series, spelling: str) -> np.ndarray:
    codes, distinct = pd.factorize(texts)
    with warnings.catch_warnings(action="ignore"):
        times = pd.to_datetime(distinct, format=spelling, errors="coerce", utc=True)
    seconds = (times.tz_localize(None).to_numpy() - np.datetime64(0, "s")) / np.timedelta64(1, "s")
    return np.append(seconds, np.nan)[codes]
