"""Turn a column of cells into float64 numbers or into text categories, with NaN for gaps."""

import re
from collections.abc import Sequence
from contextlib import suppress
from functools import cache

import numpy as np
import pandas as pd

from evo.data.columns.categories import plain_wholes, usual_spellings, word_key
from evo.data.spelling import (
    MISSING,
    NO_NUMBER,
    NUMBER,
    WORD,
    any_number,
    decimal_mark,
    fold,
    is_number,
    kind,
    proved_marks,
    split_unit,
    tidy,
    to_number,
    unclear_mark,
)
from evo.data.table import ReadOptions, Table, listing
from evo.errors import InputError

# Up to this many different values can be the categories of one column, such as 2, 3, 4, "5more".
FEW = 10
LONG = 50_000  # rows
COLUMNS_DOUBTED = 20  # enough to find out whether a file's points group thousands


class Cells:
    """Types a table's columns, and adds what it had to assume to the table's notes."""

    def __init__(self, table: Table, options: ReadOptions) -> None:
        self.table = table
        self.decimal = options.decimal or table.decimal
        self.doubt_points = table.separator == ";"  # usual where 1.954 is nearly two thousand
        self.units: dict[str, str] = {}  # that the cells of each column shared
        self._na = {tidy(code) for code in options.na} | {""}
        self._na_numbers = [n for code in self._na if (n := any_number(code)) is not None]
        self._factorized: dict[str, tuple[np.ndarray, list[str]]] = {}
        dtypes = table.frame.dtypes
        self.stored_as_numbers = {name for name, dtype in dtypes.items() if dtype.kind in "iuf"}

    def frame(self, names: Sequence[str]) -> pd.DataFrame:
        """The named columns, each as `column` gives it, but quickly."""
        self._check_readable(names)
        declared = self.table.categorical | self.table.literal
        plain = [name for name in names if name in self.stored_as_numbers and name not in declared]
        frame = self._finish(self.table.frame[plain].reset_index(drop=True))
        if len(frame) < LONG:
            frame = frame.copy()  # joins the columns into a block, which pandas handles faster
        if len(plain) == len(names):
            return frame
        rest = pd.Index(names).difference(plain, sort=False).tolist()
        others = self._clean_columns(rest)
        self.table.as_written([n for n in rest if n not in others and not self._is_intact(n)])
        others |= {name: self.column(name) for name in rest if name not in others}
        parts = [frame]
        for dtype in (float, object):
            typed = {name: values for name, values in others.items() if values.dtype == dtype}
            block = np.array(list(typed.values()), dtype).reshape(len(typed), len(frame))
            parts.append(pd.DataFrame(block.T, columns=list(typed), dtype=dtype))
        return pd.concat(parts, axis=1)[list(names)]

    def column(self, name: str) -> np.ndarray:
        """Text where that is declared. Otherwise numbers if the cells are numbers, else text."""
        declared = name in self.table.categorical or name in self.table.literal
        numbers = None if declared else self.numbers(name)
        return self.text(name) if numbers is None else numbers

    def numbers(self, name: str, required: bool = False) -> np.ndarray | None:
        """The column as numbers, or None if it is text. A few words among numbers are an error."""
        self._check_readable([name])
        if name in self.stored_as_numbers:
            values = self.table.frame[name].to_numpy()
        elif (parsed := self._parse(name, required)) is not None:
            values = parsed[self.distinct(name)[0]]
        else:
            return None
        return self._finish(pd.DataFrame({name: values})).to_numpy(copy=True)[:, 0]

    def text(self, name: str) -> np.ndarray:
        """The column as it is written. Spellings of one word become the commonest one."""
        codes, texts = self.distinct(name)
        if name in self.table.literal:
            return spread(texts, codes)
        texts = plain_wholes(texts) or texts
        filled = set(texts) - {""}
        if len(set(map(word_key, filled))) == len(filled):
            return spread(texts, codes)
        counts = np.bincount(codes[codes >= 0], minlength=len(texts))
        by_frequency = [texts[code] for code in np.argsort(-counts, kind="stable")]
        usual = usual_spellings(filter(None, by_frequency))
        if changes := [f"'{text}' as '{word}'" for text, word in usual.items()]:
            self.table.notes.append(f"In '{name}', read {listing(changes, 3)}.")
        elif len(filled) <= FEW:
            self.table.notes.append(f"In '{name}', codes that differ in letter case stay apart.")
        return spread([usual.get(text, text) for text in texts], codes)

    def distinct(self, name: str) -> tuple[np.ndarray, list[str]]:
        """Each row's code, and each code's text as written ("" if missing). -1 is missing too."""
        if name not in self._factorized:
            self._check_readable([name])
            intact = self._is_intact(name)
            column = self.table.frame[name].array if intact else self.table.as_written([name])[0]
            codes, cells = pd.factorize(column)
            missing = self._na if name in self.table.literal else self._na | MISSING
            texts = ["" if text in missing else text for text in map(tidy, cells.astype(object))]
            if self._na_numbers:
                texts = ["" if any_number(text) in self._na_numbers else text for text in texts]
            self._factorized[name] = codes, texts
        return self._factorized[name]

    def place(self, name: str, texts: Sequence[str]) -> str:
        """The first cell that holds one of the `texts`, for a message."""
        codes, held = self.distinct(name)
        row = np.isin(codes, np.flatnonzero(pd.Index(held).isin(texts))).argmax()
        where = self.table.elsewhere.get(name, f"{self.table.unit} {self.table.frame.index[row]}")
        return f"{where}, column '{name}': '{held[codes[row]]}'"

    def _parse(self, name: str, required: bool) -> np.ndarray | None:
        """The number that each distinct text spells, and then NaN; or None if they are text."""
        codes, texts = self.distinct(name)
        if not required and any(map(str.isalpha, texts)) and not re.search(r"\d", "".join(texts)):
            return None
        if self.decimal != ",":
            with suppress(ValueError):  # the usual spelling, without a loop in Python
                return pd.to_numeric(np.array([*texts, ""], object)).astype(float)

        split = {text: split_unit(text) for text in texts if fold(text) not in NO_NUMBER}
        quantities = {text: pair for text, pair in split.items() if is_number(pair[0])}
        units = {unit for _, unit in quantities.values()}
        unit = units.pop() if len(units) == 1 else ""
        if not required and len(split) <= FEW and all(re.fullmatch(r"\d+[A-Z]", t) for t in split):
            return None if split else np.full(len(texts) + 1, np.nan)  # codes such as 2D and 3D
        digits = {text: number for text, (number, own) in quantities.items() if own == unit}
        mark = decimal_mark(digits.values()) or self.decimal
        read = {text: to_number(number, mark or ".") for text, number in digits.items()}
        values = np.array([*map(read.get, texts), None], float)

        if words := [text for text in split if read.get(text) is None]:
            n_numbers = np.isfinite(values[codes]).sum()
            n_words = pd.Index([*texts, ""]).isin(words)[codes].sum()
            measured = len(read) > FEW and n_numbers > n_words * (1 if len(words) <= FEW else 9)
            if required or measured or n_numbers >= 50 * n_words:
                raise InputError(
                    f"{self.place(name, words)} is not a number. Correct it, or pass it to --na if "
                    "it means missing" + "; --text reads a column as categories" * (not required)
                )
            if n_numbers > n_words:
                self.table.notes.append(
                    f"{self.place(name, words)} makes this a column of categories."
                )
            return None
        if mark is None and (unclear := [text for text in digits if "," in digits[text]]):
            raise unclear_mark(self.place(name, unclear))
        if unit:
            self.units[name] = unit
            self.table.notes.append(f"'{name}' is read as numbers in the unit '{unit}'.")
        return values

    def _finish(self, numbers: pd.DataFrame) -> pd.DataFrame:
        """The numbers as floats, with NaN for the missing-value codes."""
        if self.decimal is None and self.table.separator:
            self._check_points(numbers)
        n_infinite = np.count_nonzero(np.isinf(numbers).to_numpy(bool))
        numbers = numbers.astype(float)
        if n_infinite:
            self.table.notes.append(f"Infinite values count as missing: {n_infinite:,}.")
            numbers = numbers.mask(np.isinf(numbers))
        return numbers.mask(numbers.isin(self._na_numbers)) if self._na_numbers else numbers

    def _check_points(self, numbers: pd.DataFrame) -> None:
        """Where nothing proves a decimal point, 1.954 beside 916 may well be 1954."""
        numbers = numbers.select_dtypes("floating")
        size = np.abs(numbers.to_numpy(float))
        hundreds = (size >= 100) & (size == np.floor(size))
        suspect = ~(size >= 1000).any(axis=0) & (self.doubt_points | hundreds.any(axis=0))
        doubted = numbers.columns[suspect][:COLUMNS_DOUBTED].tolist()
        self.table.as_written(doubted)
        for name in doubted:
            numerals = {text: split_unit(text)[0] for text in self.distinct(name)[1]}
            dotted = [
                text for text, digits in numerals.items() if "." in digits and is_number(digits)
            ]
            has_bare = any(digits.lstrip("+-").isdecimal() for digits in numerals.values())
            if dotted and (self.doubt_points or has_bare) and not proved_marks(numerals.values()):
                raise unclear_mark(self.place(name, dotted))

    def _check_readable(self, names: Sequence[str]) -> None:
        for name, cause in self.table.unreadable.items():
            if name in names:
                raise InputError(f"the column '{name}' holds {cause}, or leave it out with --drop")

    def _is_intact(self, name: str) -> bool:
        """Whether the parser has left the column as written, but for its missing-value codes."""
        if name in self.table.literal or name in self.stored_as_numbers:
            return False
        return pd.api.types.infer_dtype(self.table.frame[name], skipna=True) == "string"

    def _clean_columns(self, names: list[str]) -> dict[str, np.ndarray]:
        """Columns that need no typing. Thousands of genotype columns share a few sets of words."""
        frame = self.table.frame[[name for name in names if name not in self.table.literal]]
        frame, are_clean = frame.loc[:, frame.dtypes == "object"], cache(self._are_clean_words)
        columns = zip(frame.columns.tolist(), frame.to_numpy(object).T, strict=True)
        return {name: cells for name, cells in columns if are_clean(frozenset(cells.tolist()))}

    def _are_clean_words(self, cells: frozenset[object]) -> bool:
        """Whether a column of just these cells is text that `column` would leave as it is."""
        texts = [cell for cell in cells if isinstance(cell, str)]
        return (
            len(cells) == len(texts) + (np.nan in cells)
            and all(kind(text) != NUMBER and text == tidy(text) for text in texts)
            and not (self._na | MISSING).intersection(texts)
            and any(kind(text) == WORD for text in texts)
            and len(set(map(word_key, texts))) == len(texts)
        )


def spread(texts: Sequence[str], codes: np.ndarray) -> np.ndarray:
    """Each row's text, by its code, with NaN for a gap."""
    return np.array([text or np.nan for text in (*texts, "")], object)[codes]
