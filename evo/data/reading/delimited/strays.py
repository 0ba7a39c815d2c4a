"""Rows below the header that are not data: repeated headers, remarks and totals."""

import re

import numpy as np
import pandas as pd

from evo.data.spelling import WORD, fold, kind, tidy

TOTAL = re.compile(r"(grand )?(totals?|sum|mean|average):?", re.IGNORECASE)
REMARK = "a title or a remark"


def stray_rows(frame: pd.DataFrame, header: list[str] | None, keep_blank: bool) -> dict[int, str]:
    """Index -> what the row is. Each has a word in the first column that is in use."""
    used = next((c for c in frame if frame[c].iloc[:1000].notna().any()), None)
    if used is None or frame[used].dtype.kind in "iuf":
        return {}
    first = frame[used]
    remarks = [*_lone_words(frame, used), *_footer(frame, used)]
    if keep_blank and remarks:
        others = first.drop(remarks).dropna().iloc[:1000].map(tidy)
        remarks = [index for index in remarks if not _is_another(tidy(first[index]), others)]
    found = dict.fromkeys(_repeated_headers(frame, used, header or []), "a repeated header")
    found |= dict.fromkeys(remarks, REMARK)
    data = first.iloc[-100:].drop(list(found), errors="ignore").dropna()
    if len(data) and TOTAL.fullmatch(tidy(data.iloc[-1])) and (first == data.iloc[-1]).sum() == 1:
        found[data.index[-1]] = "a row of totals"
    return dict(sorted(found.items()))


def _repeated_headers(frame: pd.DataFrame, used: int, header: list[str]) -> list[int]:
    # A repeated header would have made text of every column with a word for its name.
    numbers = [c for c, dtype in frame.dtypes[: len(header)].items() if dtype.kind in "iuf"]
    if used >= len(header) or any(kind(header[c]) == WORD and frame[c].count() for c in numbers):
        return []
    names, cells = [fold(name) for name in header], frame[used].dropna()
    alike = [cell for cell in cells.unique() if fold(tidy(cell)) == names[used]]
    found = []
    for index in cells.index[cells.isin(alike)]:
        row = ["" if pd.isna(cell) else fold(tidy(cell)) for cell in frame.loc[index]]
        if sum(a == b for a, b in zip(row, names, strict=False)) > 0.8 * len(names):
            found.append(index)
    return found


def _lone_words(frame: pd.DataFrame, used: int) -> list[int]:
    if frame.shape[1] <= used + 2:
        return []
    sparse = frame[frame[used + 2].isna() & frame[used].notna()]
    lone = sparse[used][sparse.count(axis=1) == 1] if len(sparse) else sparse[used]
    return [index for index, cell in lone.items() if kind(tidy(cell)) == WORD]


def _footer(frame: pd.DataFrame, used: int) -> list[int]:
    """Short lines of words, below an empty row at the end."""
    counts = frame.iloc[-20:].notna().to_numpy().sum(axis=1)
    for gap in np.flatnonzero(counts == 0):
        footer = frame.iloc[gap - len(counts) :].dropna(how="all")[used]
        short = counts[gap:].max() <= min(3, counts.max() / 2)
        if short and all(kind(tidy(cell)) == WORD for cell in footer):
            return footer.index.tolist()
    return []


def _is_another(word: str, others: pd.Series) -> bool:
    """Whether a word is one more of the identifiers or categories in its column."""

    def form(text: str) -> str:
        return re.sub(r"\w+", "a", text)

    among_words = any(kind(other) == WORD for other in others)
    return (
        among_words
        and bool(re.search(r"\w", word))
        and (" " not in word or form(word) in set(map(form, others)))
    )
