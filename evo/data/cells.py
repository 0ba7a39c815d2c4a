"""Turn a column of cells into float64 numbers or into text categories, with NaN for gaps."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from functools import cache

import numpy as np
import pandas as pd

from evo.data.layout import NUMBER, WORD, kind
from evo.data.spelling import (
    MISSING,
    NO_NUMBER,
    any_number,
    decimal_mark,
    fold,
    is_number,
    split_unit,
    tidy,
    to_number,
    unclear_mark,
)
from evo.data.table import ReadOptions, Table, listing
from evo.errors import InputError

# Up to this many different values can be the categories of one column, such as 2, 3, 4, "5more".
FEW = 10


class Cells:
    """Types a table's columns, and adds what it had to assume to the table's notes."""

    def __init__(self, table: Table, options: ReadOptions) -> None:
        self.table = table
        self.decimal = options.decimal or table.decimal
        codes = {tidy(code) for code in options.na}
        self.missing = MISSING | codes
        self.missing_numbers = [n for code in codes if (n := any_number(code)) is not None]
        self._factorized: dict[str, tuple[np.ndarray, list[str]]] = {}
        dtypes = table.frame.dtypes
        self.stored_as_numbers = {name for name, dtype in dtypes.items() if dtype.kind in "iuf"}

    def frame(self, names: Sequence[str], text: dict[str, list[str] | None]) -> pd.DataFrame:
        """Type the named columns. Those in `text` stay text, spelt like its categories if given."""
        plain = [name for name in names if name in self.stored_as_numbers and name not in text]
        block = self.table.frame[plain].to_numpy(float, copy=True)
        frame = pd.DataFrame(self._blank_codes(block), columns=plain, copy=False)
        if len(plain) == len(names):
            return frame
        rest = pd.Index(names).difference(plain, sort=False).tolist()
        others = self._clean_columns([name for name in rest if name not in text])
        others |= {
            name: self.text(name, text[name]) if name in text else self.column(name)
            for name in rest
            if name not in others
        }
        parts = [frame]
        for dtype in (float, object):
            typed = {name: values for name, values in others.items() if values.dtype == dtype}
            block = np.array(list(typed.values()), dtype).reshape(len(typed), len(frame))
            parts.append(pd.DataFrame(block.T, columns=list(typed), dtype=dtype))
        return pd.concat(parts, axis=1)[list(names)]

    def column(self, name: str) -> np.ndarray:
        """Numbers if the cells are numbers, else text."""
        numbers = self.numbers(name)
        return self.text(name) if numbers is None else numbers

    def numbers(self, name: str, required: bool = False) -> np.ndarray | None:
        """The column as numbers, or None if it is text. A few words among numbers are an error."""
        if name in self.stored_as_numbers:
            column = self.table.frame[name]
            return self._blank_codes(column.to_numpy(float, copy=True))
        codes, texts = self._distinct(name)
        if not required and any(map(str.isalpha, texts)) and not re.search(r"\d", "".join(texts)):
            return None
        if self.decimal != ",":
            with suppress(ValueError):  # the usual spelling, without a loop in Python
                values = pd.to_numeric(np.array([*texts, ""], object)).astype(float)
                return self._blank_codes(values[codes])

        split = {text: split_unit(text) for text in texts if fold(text) not in NO_NUMBER}
        quantities = {text: pair for text, pair in split.items() if is_number(pair[0])}
        units = {unit for _, unit in quantities.values()}
        unit = units.pop() if len(units) == 1 else ""
        digits = {text: pair[0] for text, pair in quantities.items() if pair[1] == unit}
        mark = decimal_mark(digits.values()) or self.decimal
        read = {text: to_number(digits[text], mark or ".") for text in digits}
        values = np.array([*map(read.get, texts), None], float)
        words = [
            code for code, text in enumerate(texts) if text in split and read.get(text) is None
        ]

        def first(wanted: list[int]) -> str:
            row = int(np.isin(codes, wanted).argmax())
            place = self.table.frame.index[row]
            return f"{self.table.unit} {place}, column '{name}': '{texts[codes[row]]}'"

        if words:
            n_numbers, n_words = np.isfinite(values[codes]).sum(), np.isin(codes, words).sum()
            measured = len(read) > FEW and n_numbers > n_words * (1 if len(words) <= FEW else 9)
            if required or measured or n_numbers >= 50 * n_words:
                raise InputError(
                    f"{first(words)} is not a number. Correct it, or pass it to --na if it means "
                    "missing" + ("" if required else "; --text reads a column as categories")
                )
            if n_numbers > n_words:
                self.table.notes.append(f"{first(words)} makes this a column of categories.")
            return None
        unclear = [code for code, text in enumerate(texts) if "," in digits.get(text, "")]
        if mark is None and unclear:
            raise unclear_mark(first(unclear))
        if unit:
            self.table.notes.append(f"'{name}' is read as numbers in the unit '{unit}'.")
        return self._blank_codes(values[codes])

    def text(self, name: str, known: Sequence[str] | None = None) -> np.ndarray:
        """The column as text. Spellings of one word become the `known` or the commonest one."""
        codes, texts = self._distinct(name)
        if known == []:  # identifiers, which must stay as they are
            return np.array([text or np.nan for text in (*texts, "")], object)[codes]
        counts = np.bincount(codes[codes >= 0], minlength=len(texts))
        by_frequency = [texts[code] for code in np.argsort(-counts, kind="stable")]
        usual: dict[object, str] = {}
        if known is not None:
            # A parser that saw only digits has turned the category "01" into the number 1.
            by_value = {to_number(text): text for text in known}
            by_value.pop(None, None)
            texts = [
                text if text in known else by_value.get(to_number(text), text) for text in texts
            ]
        for text in (*(known or ()), *by_frequency, *texts):
            usual.setdefault(_word(text), text)
        merged = [usual[_word(text)] for text in texts]
        if changes := [f"'{a}' as '{b}'" for a, b in zip(texts, merged, strict=True) if a != b]:
            self.table.notes.append(f"In '{name}', read {listing(changes, 3)}.")
        elif len(usual) <= FEW and max(Counter(map(fold, set(texts))).values(), default=0) > 1:
            self.table.notes.append(f"In '{name}', codes that differ in letter case stay apart.")
        return np.array([text or np.nan for text in (*merged, "")], object)[codes]

    def _clean_columns(self, names: list[str]) -> dict[str, np.ndarray]:
        """Columns that need no typing. Thousands of genotype columns share a few sets of words."""
        frame = self.table.frame[names]
        frame, are_clean = frame.loc[:, frame.dtypes == "object"], cache(self._are_clean_words)
        columns = zip(frame.columns.tolist(), frame.to_numpy(object).T, strict=True)
        return {name: cells for name, cells in columns if are_clean(frozenset(cells.tolist()))}

    def _are_clean_words(self, cells: frozenset[object]) -> bool:
        """Whether a column of just these cells is text that `column` would leave as it is."""
        texts = [cell for cell in cells if isinstance(cell, str)]
        return (
            len(cells) == len(texts) + (np.nan in cells)
            and all(kind(t) != NUMBER and t == tidy(t) and t not in self.missing for t in texts)
            and any(kind(text) == WORD for text in texts)
            and len({fold(text).rstrip(".") for text in texts}) == len(texts)
        )

    def _distinct(self, name: str) -> tuple[np.ndarray, list[str]]:
        """Each row's code, and each code's text ("" if missing). Code -1 is missing too."""
        if name not in self._factorized:
            codes, cells = self.table.frame[name].array.factorize()
            self._factorized[name] = (
                codes,
                ["" if t in self.missing else t for t in map(tidy, cells.astype(object))],
            )
        return self._factorized[name]

    def _blank_codes(self, numbers: np.ndarray) -> np.ndarray:
        infinite = np.isinf(numbers)
        if infinite.any():
            self.table.notes.append(f"Infinite values count as missing: {infinite.sum():,}.")
            numbers[infinite] = np.nan
        for code in self.missing_numbers:
            numbers[numbers == code] = np.nan
        return numbers


def _word(text: str) -> str:
    """One key for Yes, yes and YES. Short codes keep their case: Aa and aa are two genotypes."""
    word = fold(text).rstrip(".")
    return word if len(word) > 2 or word == "no" else text
