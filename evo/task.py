"""Whether a target of whole numbers holds class codes or a quantity."""

from typing import Any

import numpy as np

MOST_CODES = 15


def are_class_codes(counts: Any, named_like_classes: bool = False) -> bool:
    """Judge by an array of how often each distinct value occurs."""
    repeated = counts.sum() >= 2 * len(counts)
    designed = counts.min() >= max(3, counts.max() / 2)  # quantities thin out at the ends
    return bool(repeated and (len(counts) <= MOST_CODES or designed or named_like_classes))


def guess_task(y: Any) -> str:
    """Take numbers for a quantity, unless they are whole and repeat as class codes do."""
    y = np.asarray(y)
    if y.dtype.kind not in "iuf":
        return "classification"
    counts = np.unique(y, return_counts=True)[1]
    codes = not (y % 1).any() and (len(counts) <= 2 or are_class_codes(counts))
    return "classification" if codes else "regression"
