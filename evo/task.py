"""Whether a target holds classes or a quantity: one rule for the command and the estimators."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

CLASSIFICATION, REGRESSION = "classification", "regression"
CLASS_NAMES = {"class", "classes", "classlabel", "label", "labels", "diagnosis", "species"}

FEW_CODES = 10  # up to this many classes may be coded by any whole numbers
UNEVEN_CODES = 15  # up to this many may differ freely in size
LARGE_DESIGN = 30  # more than this many must be of nearly one size


def guess_task(y: ArrayLike) -> str:
    """Take numbers for a quantity, unless they are whole and repeat as class codes do.

    A Series also counts by its type, if that is categorical, and by a name such as "class".

    Examples
    --------
    >>> guess_task([0, 1, 2] * 20), guess_task(list(range(20, 60)) * 5)
    ('classification', 'regression')
    """
    target = y if isinstance(y, pd.Series) else pd.Series(np.ravel(y))
    target = target.dropna().infer_objects()
    if target.dtype.kind not in "iuf":
        return CLASSIFICATION
    values, counts = np.unique(target.to_numpy(float), return_counts=True)
    if (values != np.floor(values)).any():
        return REGRESSION
    if len(values) <= 2:
        return CLASSIFICATION
    repeated = counts.sum() >= 2 * len(counts)
    named = "".join(filter(str.isalnum, str(target.name).lower())) in CLASS_NAMES
    return CLASSIFICATION if repeated and (named or _are_codes(values, counts)) else REGRESSION


def _are_codes(values: np.ndarray, counts: np.ndarray) -> bool:
    if _thin_out(values, counts):
        return False
    if len(values) <= FEW_CODES:
        return True
    if values[0] not in (0, 1):  # many classes are numbered from the start, and ages are not
        return False
    if len(values) <= UNEVEN_CODES:
        return True
    evenness = 0.5 if len(values) <= LARGE_DESIGN else 0.8
    consecutive = np.ptp(values) < 1.1 * len(values)
    return bool(consecutive and counts.min() >= max(3, evenness * counts.max()))


def _thin_out(values: np.ndarray, counts: np.ndarray) -> bool:
    """Whether the values have one peak and then grow rare, as counts and scores do."""
    if len(values) < 4 or np.ptp(values) > 2 * len(values):
        return False
    if values[0] == 1 and counts.argmax() == 0:  # classes are often numbered by their size
        return False
    rare_end = counts[-1] <= min(max(3, 0.025 * counts.sum()), counts.max() / 4)
    highest_before = np.maximum.accumulate(counts)
    highest_after = np.maximum.accumulate(counts[::-1])[::-1]
    rim = np.minimum(highest_before, highest_after)
    dips = rim - counts > 3 * np.sqrt(rim + counts)  # by three standard deviations of chance
    return bool(rare_end and not dips.any())
