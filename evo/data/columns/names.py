"""Find the column that a user means, and read what a column's name says."""

import re
from collections.abc import Iterable
from difflib import get_close_matches
from functools import lru_cache

import numpy as np
import pandas as pd

from evo.data.spelling import fold
from evo.data.table import listing
from evo.errors import InputError

type Column = str | int  # a name or a position

NAMES_REMEMBERED = 100_000  # several steps each look at every name of a wide table
_UNIT = "sample|subject|patient|participant|individual|specimen|record|case|row|obs|observation"
ID_NAME = re.compile(
    r"(.* )?(id|uuid|identifier)|id .*|index|idx|row ?names?|unnamed 0|(file ?)?name"
    rf"|({_UNIT}|serial|sl|sr|s)( code)? ?(id|no|nr|num|number|code|name)|{_UNIT}"
)
SAMPLE_NAME = re.compile(rf"id|({_UNIT})( .*)?")
_SUBJECT = (
    "subject|subj|sub|sbj|patient|pat|participant|person|individual|volunteer|respondent|donor"
    "|mouse|rat|animal|speaker|user|customer|client|student|specimen|sample"
)
_NUMBER = "id|no|nr|num|number|code|name|key"
SUBJECT_NAME = re.compile(
    rf"({_SUBJECT}) ?({_NUMBER})?|(.* )?({_SUBJECT}) ?({_NUMBER})|({_NUMBER}) ({_SUBJECT})"
    r"|[psu]id|pt ?id|usubjid|mrn"
)
DATE_NAME = re.compile(r"(.* )?(date|datetime|timestamp)( .*)?")
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
DATE = re.compile(
    rf"(\d{{1,4}}([-/.])\d\d?\2\d{{1,4}}|\d\d?[ -]{_MONTH}[ -]\d{{2,4}}|{_MONTH} \d\d?,? \d{{4}})"
    r"([ T]\d\d?:.*)?",
    re.IGNORECASE,
)


@lru_cache(NAMES_REMEMBERED)
def name_key(name: str) -> str:
    """A column's name without case, spaces and underscores."""
    return re.sub(r"[\s_]", "", fold(name))


@lru_cache(NAMES_REMEMBERED)
def words(name: str) -> str:
    """'patientID' and 'Patient_id' -> 'patient id'."""
    return " ".join(re.findall(r"[^\W_]+", fold(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))))


def may_identify(name: str) -> bool:
    return bool(SUBJECT_NAME.fullmatch(words(name)) or ID_NAME.fullmatch(words(name)))


def matching(columns: pd.Index, name: str) -> list[str]:
    """The column with exactly this name, or else those with a name like it."""
    key = name_key(name)
    return [name] if name in columns else [c for c in columns if name_key(c) == key]


def find_column(columns: pd.Index, wanted: Column, flag: str) -> str:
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


def as_items(wanted: Iterable[Column]) -> Iterable[Column]:
    return [wanted] if isinstance(wanted, str) else wanted


def find_columns(columns: pd.Index, wanted: Iterable[Column], flag: str) -> set[str]:
    """The named columns. An item may list several, with commas between them."""
    found = set()
    for item in as_items(wanted):
        parts = [item] if isinstance(item, int) or item in columns else item.split(",")
        found |= {find_column(columns, part, flag) for part in parts}
    return found


def counts_rows(values: np.ndarray) -> bool:
    """Whether numbers go 1, 2, 3, ... down the table, allowing for a few gaps and copies."""
    ones = np.abs(np.diff(values)) == 1
    return len(values) >= 5 and ones.mean() > 0.8 and len(np.unique(values)) > 0.8 * len(values)
