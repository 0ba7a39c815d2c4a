"""Match the rows of two tables by the identifiers that they share, whatever their names."""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from evo.data.columns.cells import Cells, spread
from evo.data.columns.names import DATE, find_column, may_identify, name_key, words
from evo.data.reading.delimited.layout import sample_columns
from evo.data.spelling import NUMBER, fold, kind, split_unit, tidy
from evo.data.table import ROW_NAMES, SAMPLE_NAMES
from evo.errors import InputError

BY_ORDER = "order"
NEARLY_ALL = 0.9
COUNTER_NAME = re.compile(rf"{ROW_NAMES}|index|idx|unnamed 0|row")


@dataclass(frozen=True)
class Key:
    """A column that may identify rows."""

    name: str
    ids: pd.Series  # each row's, as written
    numeric: bool
    first: bool  # of its table's columns
    evident: bool  # words, or numbers under a name such as id: no measurement

    @cached_property
    def distinct(self) -> bool:
        return bool(self.ids.nunique() >= NEARLY_ALL * len(self.ids))

    @property
    def identifies(self) -> bool:
        """Whether it tells the rows apart in a way that their order does not."""
        ids = self.ids.dropna().tolist()
        counts_rows = any(ids == [str(n + first) for n in range(len(ids))] for first in (0, 1))
        return self.distinct and not counts_rows and not DATE.fullmatch(ids[0])


@dataclass(frozen=True)
class Join:
    rows: np.ndarray  # for each row of the data, the other table's row, or -1
    own_key: str | None = None
    other_key: str | None = None


def join(own: Cells, other: Cells, wanted: str | None, target: str | None) -> Join:
    """Match by the `wanted` columns, or else by the best pair of keys, other than `target`."""
    if wanted == BY_ORDER:
        return _by_order(own, other)
    if wanted:
        own_name, _, other_name = wanted.partition("=")
        own_key = _key(own, find_column(own.table.frame.columns, own_name, "--join"), True)
        name = find_column(other.table.frame.columns, other_name or own_name, "--join")
        return _by_keys(own_key, _key(other, name, True), other)

    other_keys = [key for key in _keys(other, set()) if key.name != target]
    if other.table.frame.shape[1] == 1:
        other_keys = []
    namesakes = {
        name_key(key.name) for key in other_keys if key.distinct and other.table.has_header
    }
    own_keys = _keys(own, namesakes)
    own_ids = [key for key in own_keys if key.identifies and (key.evident or key.name == ROW_NAMES)]
    other_ids = [key for key in other_keys if key.identifies and (key.evident or key.first)]
    pairs = [
        (merit, a, b)
        for a in own_keys
        for b in other_keys
        if (merit := _merit(a, b, by_row_number=all(key is b for key in other_ids)))
    ]
    if pairs:
        best = max(merit for merit, _, _ in pairs)
        first, *rivals = (_by_keys(a, b, other) for merit, a, b in pairs if merit == best)
        for rival in rivals:
            if (rival.rows != first.rows).any():
                options = (f"--join '{j.own_key}={j.other_key}'" for j in (first, rival))
                raise InputError(
                    f"its rows can be matched in two ways. Pass {' or '.join(options)}"
                )
        return first
    if own_ids or other_ids:
        raise _unmatched(own_ids, other_ids)
    return _by_order(own, other)


def _keys(cells: Cells, namesakes: set[str]) -> list[Key]:
    """The columns that a name marks as identifiers, and those near either end that could be."""
    table, keys = cells.table, []
    ends = set(sample_columns(table.frame.shape[1]))
    for position, name in enumerate(table.frame.columns.tolist()):
        if table.transposed:  # the samples' names were the first row, and a gene may have any name
            named = position == 0 and table.frame[name].is_unique
        else:
            named = may_identify(name) and not COUNTER_NAME.fullmatch(words(name))
        named |= name_key(name) in namesakes and not COUNTER_NAME.fullmatch(words(name))
        named |= table.ignored.get(name) == SAMPLE_NAMES and name not in cells.stored_as_numbers
        if (named or position in ends) and name not in table.unreadable:
            declared = name in table.ignored or may_identify(name)
            if declared or not _measures(table.frame[name].dropna(), may_repeat=named):
                keys.append(_key(cells, name, named))
    return [key for key in keys if key.ids.nunique() >= min(2, len(key.ids))]


def _measures(column: pd.Series, may_repeat: bool) -> bool:
    """Whether a column holds numbers that are no identifiers: they have fractions, or repeat."""
    head = [tidy(cell) for cell in column.iloc[:100]]
    if 2 * sum(kind(text) == NUMBER for text in head) <= len(head):
        return False
    whole = all(split_unit(text)[0].isdecimal() for text in head if kind(text) == NUMBER)
    return not whole or (column.dtype.kind in "iuf" and not (may_repeat or column.is_unique))


def _key(cells: Cells, name: str, named: bool) -> Key:
    codes, texts = cells.distinct(name)
    numeric = name in cells.stored_as_numbers
    if numeric:
        texts = [text.removesuffix(".0") for text in texts]
    ids = pd.Series(spread(texts, codes), dtype=object)
    return Key(name, ids, numeric, name == cells.table.frame.columns[0], named or not numeric)


def _comparable(own: Key, other: Key) -> tuple[pd.Series, pd.Series]:
    """Both, less what programs do to identifiers (S-01 becomes s.01, and 007 X007 or 7)."""

    def loosen(ids: pd.Series) -> pd.Series:
        loose = {
            text: re.sub(r"^x?0*(?=\d)", "", re.sub(r"[\W_]", ".", fold(text)))
            for text in ids.dropna().unique()
        }
        return ids.map(loose)

    if own.ids.dropna().isin(other.ids).all():
        return own.ids, other.ids
    a, b = loosen(own.ids), loosen(other.ids)
    lossless = (a.nunique(), b.nunique()) == (own.ids.nunique(), other.ids.nunique())
    return (a, b) if lossless else (own.ids, other.ids)


def _merit(own: Key, other: Key, by_row_number: bool) -> tuple[bool, int, int] | None:
    """How well two keys match, or None unless the match is all but complete."""
    if not (other.distinct or may_identify(other.name)):
        return None
    a, b = (set(ids.dropna()) for ids in _comparable(own, other))
    n_shared = len(a & b)
    least, most = sorted([n_shared / max(len(a), 1), n_shared / max(len(b), 1)])
    # Runs of small numbers overlap by nature, so there a match must be complete.
    dense = own.numeric and all(text.isdecimal() and int(text) <= 2 * len(a | b) for text in a)
    enough = 1 if dense else NEARLY_ALL
    same_kind = (other.evident and own.distinct) or own.name == other.name
    certain = own.evident and (same_kind or not dense)
    if (most if certain else least) < enough:  # if certain, one table may have further rows
        return None
    if dense and not (own.evident or other.evident or by_row_number):
        return None
    return other.ids.dropna().is_unique, own.evident + other.evident, n_shared


def _by_keys(own: Key, other: Key, cells: Cells) -> Join:
    a, b = _comparable(own, other)
    if a.equals(b):
        return Join(np.arange(len(a)), own.name, other.name)
    b = b[b.notna() & ~cells.table.frame.duplicated().to_numpy()]
    if not b.is_unique:
        twice = other.ids[b.index[b.duplicated()][0]]
        raise InputError(f"it has '{twice}' twice in '{other.name}', with different values")
    rows = pd.Series(b.index, b.to_numpy()).reindex(a.to_numpy()).fillna(-1)
    return Join(rows.to_numpy(int), own.name, other.name)


def _by_order(own: Cells, other: Cells) -> Join:
    n_rows, n_labels = len(own.table.frame), len(other.table.frame)
    if n_rows != n_labels:
        raise InputError(
            f"it has {n_labels:,} labels but the data has {n_rows:,} rows, and they share no "
            "identifier. Pass --transpose if the features are in rows"
        )
    return Join(np.arange(n_rows))


def _unmatched(own_ids: list[Key], other_ids: list[Key]) -> InputError:
    def sample(key: Key) -> str:
        return f"'{key.name}' ({', '.join(key.ids.dropna().iloc[:2])}, ...)"

    if own_ids and other_ids:
        n_shared = own_ids[0].ids.dropna().isin(other_ids[0].ids).sum()
        how_many = f"only {n_shared:,} values of" if n_shared else "no value of"
        cause = f"it has {how_many} {sample(own_ids[0])} in its {sample(other_ids[0])}"
    elif own_ids:
        cause = f"it has nothing to match the data's identifiers {sample(own_ids[0])}"
    else:
        cause = f"the data has nothing to match its identifiers {sample(other_ids[0])}"
    return InputError(
        f"{cause}. Make them agree, or pass --join order if both tables have their rows in one "
        "order, --join COLUMN=COLUMN to match those that can be, or --transpose if the features "
        "are in rows"
    )
