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
    r"(19|20)\d{6}T",  # 20200131T0930
    r"\d\d?:\d\d",  # 09:30
    rf"([a-z]+,? )?(\d\d?(st|nd|rd|th)?\W*)?({_MONTH})[a-z]*\W*\d",  # Friday, 31 January 2020
)
LOOKS_LIKE_TIME = re.compile("|".join(_BEGINNINGS), re.IGNORECASE)
THREE_NUMBERS = re.compile(r"\d{1,4}([-/.])\d\d?\1\d{1,4}(.*)")
YEAR_FIRST = re.compile(r"(\d{4})\D+(\d\d?)$")  # a year, and its month, week or quarter
MOST_UNREAD = 0.1  # the share of a column's distinct texts that may be no date


def looks_like_times(column: pd.Series) -> bool:
    """Whether the first cells of a column are dates, or times of day."""
    if column.dtype.kind in "iuf":
        return False
    cells = [str(cell).strip() for cell in column.iloc[:200].dropna()[:20]]
    return sum(bool(LOOKS_LIKE_TIME.match(cell)) for cell in cells) > 0.7 * len(cells)


def readings(column: pd.Series) -> Iterator[np.ndarray]:
    """The column as numbers, with NaN for gaps, in each way to read it: 01/02/03 has several."""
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
        return
    complete = False
    for spelling in _spellings(example):
        # A wrong spelling shows on a few of the texts, which spares reading them all.
        if np.isnan(_parse(texts[:: max(1, len(texts) // 200)], spelling)).mean() <= MOST_UNREAD:
            yield (times := _parse(texts, spelling))
            complete |= not np.isnan(times).any()
    if not complete and not THREE_NUMBERS.match(example):
        yield _parse(texts, "mixed")  # slow, as each text is worked out on its own


def _spellings(example: str) -> list[str]:
    """The formats that a date such as this one may have."""
    if re.match(r"\d{4}([-/.]\d\d?[-/.]|\d{4}T)", example):
        return ["ISO8601"]
    with warnings.catch_warnings(action="ignore"):
        if not (numbers := THREE_NUMBERS.match(example)):
            return list(filter(None, [guess_datetime_format(example)]))
        mark, clock = numbers.groups()
        clock = (guess_datetime_format(f"2000-01-02{clock}") or "").removeprefix("%Y-%m-%d")
    if "%p" not in clock and numbers[2].upper().endswith(("AM", "PM")):
        clock = clock.replace("%H", "%I")[:-2] + "%p"
    orders = ("dmY", "mdY", "dmy", "mdy", "ymd")
    return [mark.join(f"%{part}" for part in order) + clock for order in orders]


def _parse(texts: pd.Series, spelling: str) -> np.ndarray:
    with warnings.catch_warnings(action="ignore"):
        times = pd.to_datetime(texts, format=spelling, errors="coerce", utc=True)
    return (times - times.min()).dt.total_seconds().to_numpy(float)
