"""Codes in which a stem names the subject and the rest its replicate: S01_1, m3r2, 3.1."""

import re
from collections.abc import Iterator

import numpy as np
import pandas as pd

from evo.data.columns.cells import LONG
from evo.data.structure.groups import stems

FEWEST_CODES = 16
CODES_SCREENED = 1000
WHOLE_PART = r"^\d+"
LAST_PART = r"^[^\W_]+[\W_]+(.+)$"
# What S01_1, S01_left_1.png, S01b and rep1_S01 keep of their subject.
PATTERNS = (
    r"^(.+)[\W_]+[^\W_]+$",
    r"^(.+)(?:[\W_]+[^\W_]+){2}$",
    r"^(.+)(?:[\W_]+[^\W_]+){3}$",
    r"^(.*\d)[^\W\d_]+\d*$",
    LAST_PART,
)


def repeating_stems(column: pd.Series) -> Iterator[tuple[str, pd.Series]]:
    """Each pattern whose stems repeat, with each row's stem."""
    if column.dtype.kind in "iuf":
        if column.dtype.kind == "f" and _counts_after_the_point(column.to_numpy()):
            yield WHOLE_PART, np.floor(column)
        return
    # In sorted order, a subject's rows are neighbours, so a part of a long column tells enough.
    texts = first = column.astype(str)
    if len(texts) > LONG:
        sample = texts[:: len(texts) // CODES_SCREENED].dropna().drop_duplicates().sort_values()
        if len(sample) < FEWEST_CODES:
            return
        first = texts[texts <= sample.iloc[FEWEST_CODES - 1]]
    screened = first.dropna().drop_duplicates().sort_values()[:CODES_SCREENED].to_numpy(object)
    for pattern in PATTERNS if len(screened) >= FEWEST_CODES else ():
        found = pd.Series(stems(screened, pattern))
        if found.notna().mean() > 0.9 and 1 < found.nunique() <= 0.75 * len(screened):
            yield pattern, pd.Series(stems(texts.to_numpy(object), pattern))


def numbers_replicates(codes: pd.Series, pattern: str, found: pd.Series) -> bool:
    """Whether the rest of each code counts again within each stem, as in S01_1 and S02_1."""
    if pattern == LAST_PART:  # apples/1.jpg and pears/1.jpg have nothing in common
        return False
    if codes.nunique() < 0.9 * codes.count():
        return False
    if pattern == WHOLE_PART:
        return True
    pairs = zip(codes.astype(str), found, strict=True)
    rests = {text.replace(stem, "", 1) for text, stem in pairs if isinstance(stem, str)}
    short = not any(re.search(r"\d{3}", rest) for rest in rests)  # 03-017 is a site's patient
    return short and len(rests) <= 1.5 * found.value_counts().max()


def _counts_after_the_point(numbers: np.ndarray) -> bool:
    """Whether the decimals start alike after each whole number. A measurement's run all round."""
    decimals = np.unique((numbers[:CODES_SCREENED] % 1).round(6))
    decimals = decimals[~np.isnan(decimals)]
    if len(decimals) < 2 or np.ptp(decimals) > 0.89 or np.diff(decimals).max() > 0.11:
        return False
    distinct = np.unique(numbers[~np.isnan(numbers)])
    _, firsts = np.unique(np.floor(distinct), return_index=True)
    start_alike = np.isclose(distinct[firsts] % 1, decimals[0]).mean() >= 0.8
    return bool(start_alike and len(distinct) >= FEWEST_CODES and distinct[0] >= 0)
