"""Find the column that a user means, and the columns that must not become features."""

import re
from collections.abc import Iterable
from difflib import get_close_matches
from statistics import fmean

import numpy as np
import pandas as pd

from evo.data.cells import FEW
from evo.data.layout import WORD, kind
from evo.data.spelling import fold, tidy
from evo.data.table import listing, text_columns
from evo.errors import InputError

_UNIT = "sample|subject|patient|participant|individual|specimen|record|case|row|obs|observation"
ID_NAME = re.compile(
    r"(.* )?(id|uuid|identifier)|id .*|index|idx|row ?names?|unnamed 0|(file ?)?name"
    rf"|({_UNIT}|serial|sl|sr|s)( code)? ?(id|no|nr|num|number|code|name)|{_UNIT}"
)
IDENTIFIER = "an identifier"
REPEATING = "an identifier that repeats: --groups keeps its rows together"
REMARK_NAME = re.compile(r"comments?|notes?|remarks?")
DATE_NAME = re.compile(r"(.* )?(date|datetime|timestamp)( .*)?")
TELLING_NAME = re.compile(f"{ID_NAME.pattern}|{DATE_NAME.pattern}")
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
DATE = re.compile(
    rf"(\d{{1,4}}([-/.])\d\d?\2\d{{1,4}}|\d\d?[ -]{_MONTH}[ -]\d{{2,4}}|{_MONTH} \d\d?,? \d{{4}})"
    r"([ T]\d\d?:.*)?",
    re.IGNORECASE,
)


def name_key(name: str) -> str:
    """A column's name without case, spaces and underscores."""
    return re.sub(r"[\s_]", "", fold(name))


def words(name: str) -> str:
    """'patientID' and 'Patient_id' -> 'patient id'."""
    return " ".join(re.findall(r"[^\W_]+", fold(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))))


def matching(columns: pd.Index, name: str) -> list[str]:
    """The column with exactly this name, or else those with a name like it."""
    key = name_key(name)
    return [name] if name in columns else [c for c in columns if name_key(c) == key]


def find_column(columns: pd.Index, wanted: str | int, flag: str) -> str:
    """Look a column up by name, or else by position: 0 is the first and -1 the last."""
    found = matching(columns, wanted) if isinstance(wanted, str) else []
    if len(found) > 1:
        raise InputError(f"{flag} '{wanted}' could be any of {listing(found)}. Spell it exactly")
    if found:
        return found[0]
    if re.fullmatch(r"-?\d+", str(wanted)):
        if not -len(columns) <= int(wanted) < len(columns):
            raise InputError(f"{flag} {wanted}: positions run from 0 to {len(columns) - 1}")
        return columns[int(wanted)]
    keys = {name_key(column): column for column in columns}
    near = [f"'{keys[key]}'" for key in get_close_matches(name_key(str(wanted)), keys)]
    hint = f"Did you mean {' or '.join(near)}?" if near else f"Columns: {listing(columns, 20)}"
    raise InputError(f"{flag}: there is no column '{wanted}'. {hint}")


def find_columns(columns: pd.Index, wanted: Iterable[str | int], flag: str) -> set[str]:
    """The named columns. An item may list several, with commas between them."""
    found = set()
    for item in [wanted] if isinstance(wanted, str) else wanted:
        parts = [item] if isinstance(item, int) or item in columns else item.split(",")
        found |= {find_column(columns, part, flag) for part in parts}
    return found


def counts_rows(values: np.ndarray) -> bool:
    """Whether numbers go 1, 2, 3, ... down the table, allowing for a few gaps and copies."""
    ones = np.abs(np.diff(values)) == 1
    return len(values) >= 5 and ones.mean() > 0.8 and len(np.unique(values)) > 0.8 * len(values)


def plain_identifiers(frame: pd.DataFrame, names: list[str]) -> dict[str, str]:
    """Long columns of distinct words. Setting them aside first saves cleaning each of them."""
    found = {}
    for name in names if len(frame) > 1000 else []:
        distinct = frame[name].iloc[:1000].dropna().unique()
        if len(distinct) > 900 and all(kind(tidy(cell)) == WORD for cell in distinct[:100]):
            found[name] = _text_reason(name, frame[name].to_numpy(object))
    return {name: reason for name, reason in found.items() if reason}


def non_features(X: pd.DataFrame, has_header: bool) -> dict[str, str]:
    """Identifiers, row numbers, dates, free text and empty columns, as name -> reason."""
    is_text = (X.dtypes == "object").to_numpy()
    reasons = {name: _text_reason(name, values) for name, values in text_columns(X).items()}
    names = X.columns[~is_text].tolist()
    block = (X[names] if is_text.any() else X).to_numpy(float)
    # The first rows rule out most columns, which spares wide tables a closer look at each.
    head = block[:50]
    steps = np.diff(head, axis=0)
    ordered = np.maximum((steps > 0).sum(axis=0), (steps == -1).sum(axis=0)) > 0.6 * len(steps)
    all_differ = np.diff(np.sort(head, axis=0), axis=0).all(axis=0)
    suspect = ordered | all_differ | np.isnan(head).all(axis=0)
    shuffled = []
    for position in np.flatnonzero(~(head > np.floor(head)).any(axis=0)):
        name = names[position]
        first = not has_header and position == 0 and not is_text[0]
        if not (suspect[position] or first or TELLING_NAME.fullmatch(words(name))):
            continue
        values = block[:, position][~np.isnan(block[:, position])]
        if (values == np.floor(values)).all():
            n_distinct = len(pd.unique(values))
            reasons[name] = _number_reason(name, values, n_distinct, first)
            if len(X) >= 20 and n_distinct == len(X) == np.ptp(values) + 1:
                shuffled.append(name)
    if len(shuffled) <= 2:  # more of them are ranks
        reasons |= dict.fromkeys(shuffled, "row numbers")
    return {name: reason for name in X.columns.tolist() if (reason := reasons.get(name))}


def _number_reason(name: str, values: np.ndarray, n_distinct: int, first: bool) -> str | None:
    if n_distinct <= 2:
        return None if n_distinct else "empty"
    mostly_distinct = n_distinct > 0.8 * len(values)
    if mostly_distinct and counts_rows(values):
        return "row numbers"
    if ID_NAME.fullmatch(words(name)):
        return IDENTIFIER if n_distinct == len(values) else REPEATING
    if mostly_distinct and n_distinct >= 20:
        if (np.diff(values) > 0).all():
            return "an identifier: whole numbers that rise from row to row"
        if first and np.median(values) >= 100_000:
            return "an identifier: large, distinct whole numbers in the first column"
    if DATE_NAME.fullmatch(words(name)) and values.min() > 20_000:
        return "dates"
    return None


def _text_reason(name: str, values: np.ndarray) -> str | None:
    distinct, name = [t for t in dict.fromkeys(values.tolist()) if pd.notna(t)], words(name)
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
    if len(distinct) == (n_cells := pd.notna(values).sum()) or len(distinct) > max(
        FEW, n_cells / 2
    ):
        return "an identifier or free text: most values differ"
    if len(distinct) > 2 * FEW and len({re.sub(r"\d+", "0", str(t)) for t in distinct}) == 1:
        return REPEATING
    return None
