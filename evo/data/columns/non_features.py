"""The columns that must not become features: identifiers, dates, free text and bookkeeping."""

import re
from statistics import fmean

import numpy as np
import pandas as pd

from evo.data.columns.cells import FEW
from evo.data.columns.names import DATE, DATE_NAME, ID_NAME, SAMPLE_NAME, counts_rows, words
from evo.data.spelling import WORD, kind, tidy
from evo.data.table import Table, text_columns

IDENTIFIER = "an identifier"
REPEATING = "an identifier that repeats: --groups keeps its rows together"
REMARK_NAME = re.compile(r"comments?|notes?|remarks?")
TELLING_NAME = re.compile(f"{ID_NAME.pattern}|{DATE_NAME.pattern}")
ROWS_SAMPLED = 20_000
NARROW = 100  # columns
SERIAL_DAYS = 36_526, 49_310  # the years 2000 to 2034
RADIOMICS_LOG = ("diagnostics_", "general_info_")
HTSEQ_LOG = ("__no_feature", "__ambiguous", "__too_low_aQual", "__not_aligned", "__alignment_not")
MOTHUR_HEADER = ["label", "Group", "numOtus"]


def bookkeeping(columns: list[str]) -> dict[str, str]:
    """What PyRadiomics, HTSeq and mothur write about their own run, as name -> reason."""
    names = [name for name in columns if name.startswith(RADIOMICS_LOG + HTSEQ_LOG)]
    if columns[:3] == MOTHUR_HEADER:
        names += ["label", "numOtus"]
    return dict.fromkeys(names, "about the extraction, not the sample")


def is_sorted(y: np.ndarray) -> bool:
    """Whether the rows are in the order of a quantity, or in a block or two for each class."""
    if y.dtype == float:
        steps = np.diff(y)
        return bool(min((steps > 0).mean(), (steps < 0).mean()) < 0.1)
    return bool((y[1:] != y[:-1]).sum() < 2 * len(pd.unique(y)))


def plain_identifiers(frame: pd.DataFrame, names: list[str]) -> dict[str, str]:
    """Long columns of distinct words. Setting them aside first saves cleaning each of them."""
    found = {}
    for name in names if len(frame) > 1000 else []:
        distinct = frame[name].iloc[:1000].dropna().unique()
        if len(distinct) > 900 and all(kind(tidy(cell)) == WORD for cell in distinct[:100]):
            sample = frame[name].iloc[:: 1 + len(frame) // ROWS_SAMPLED]
            if sample.dropna().is_unique:
                found[name] = _text_reason(name, sample.to_numpy(object))
    return {name: reason for name, reason in found.items() if reason}


def non_features(X: pd.DataFrame, table: Table, by_target: bool) -> dict[str, str]:
    """Identifiers, row numbers, dates, free text and empty columns, as name -> reason.

    `by_target` says that the rows are sorted by the target, which any rising number gives away.
    """
    reasons = {
        name: _text_reason(_telling(name, table), values, name in table.categorical)
        for name, values in text_columns(X).items()
    }
    numbers, shuffled = X.select_dtypes("number"), []
    first = None if table.has_header or X.empty else X.columns[0]
    for name in _suspects(numbers, first):
        values = numbers[name].to_numpy()
        values = values[~np.isnan(values)]
        if (values != np.floor(values)).any():
            continue
        distinct = pd.unique(values)
        telling = _telling(name, table)
        reason = _number_reason(telling, values, len(distinct), name == first, by_target)
        # Among many counts, some fall in the range of dates by chance.
        if not reason and numbers.shape[1] <= NARROW and _count_days(distinct):
            reason = "dates, as a spreadsheet counts them"
        reasons[name] = reason
        if len(X) >= 20 and len(distinct) == len(X) == np.ptp(distinct) + 1:
            shuffled.append(name)
    if len(shuffled) <= 2:  # more of them are ranks
        reasons |= dict.fromkeys(shuffled, "row numbers")
    return {name: reason for name in X.columns.tolist() if (reason := reasons.get(name))}


def _suspects(numbers: pd.DataFrame, first: str | None) -> list[str]:
    """The first rows rule out most columns, which spares wide tables a closer look at each."""
    head = numbers.iloc[:50].to_numpy(float)
    steps = np.diff(head, axis=0)
    ordered = np.maximum((steps > 0).sum(axis=0), (steps == -1).sum(axis=0)) > 0.6 * len(steps)
    all_differ = np.diff(np.sort(head, axis=0), axis=0).all(axis=0)
    blank_or_days = ~(head < SERIAL_DAYS[0]).any(axis=0)
    whole = ~(head > np.floor(head)).any(axis=0)
    odd = (ordered | all_differ | blank_or_days | (numbers.columns == first))[whole]
    pairs = zip(numbers.columns[whole].tolist(), odd, strict=True)
    return [name for name, is_odd in pairs if is_odd or TELLING_NAME.fullmatch(words(name))]


def _count_days(numbers: np.ndarray) -> bool:
    return len(numbers) >= 10 and SERIAL_DAYS[0] <= numbers.min() <= numbers.max() <= SERIAL_DAYS[1]


def _telling(name: str, table: Table) -> str:
    """The name, unless it says nothing of the column's role: a gene may be called Id or Notes."""
    return name if not table.transposed or SAMPLE_NAME.fullmatch(words(name)) else ""


def _number_reason(
    name: str, values: np.ndarray, n_distinct: int, first: bool, by_target: bool
) -> str | None:
    if n_distinct <= 2:
        return None if n_distinct else "empty"
    mostly_distinct = n_distinct > 0.8 * len(values)
    if mostly_distinct and counts_rows(values):
        return "row numbers"
    if ID_NAME.fullmatch(words(name)):
        return IDENTIFIER if n_distinct == len(values) else REPEATING
    if mostly_distinct and n_distinct >= 20:
        serial = values.min() >= max(1000, 2 * np.ptp(values))  # long numbers that start alike
        if (by_target or serial) and (np.diff(values) > 0).all():
            return "an identifier: whole numbers that rise from row to row"
        if first and np.median(values) >= 100_000:
            return "an identifier: large, distinct whole numbers in the first column"
    if DATE_NAME.fullmatch(words(name)) and values.min() > 20_000:
        return "dates"
    return None


def _text_reason(name: str, values: np.ndarray, declared: bool = False) -> str | None:
    distinct = [cell for cell in dict.fromkeys(values.tolist()) if isinstance(cell, str)]
    name = words(name)
    if not distinct:
        return "empty"
    if fmean([bool(DATE.fullmatch(str(text))) for text in distinct[:100]]) > 0.8:
        return "dates"
    if REMARK_NAME.fullmatch(name):
        return "free text"
    if len(distinct) > 2 and ID_NAME.fullmatch(name):
        return IDENTIFIER if len(distinct) == pd.notna(values).sum() else REPEATING
    if len(distinct) <= 4 or len(distinct) <= FEW < pd.notna(values[:100]).sum():
        return None  # a few categories, known without counting the whole column
    n_cells = pd.notna(values).sum()
    if declared and len(distinct) < 0.9 * n_cells:
        return None
    if len(distinct) == n_cells or len(distinct) > max(FEW, n_cells / 2):
        return "an identifier or free text: most values differ"
    if len(distinct) > 2 * FEW and len({re.sub(r"\d+", "0", str(t)) for t in distinct}) == 1:
        return REPEATING
    return None
