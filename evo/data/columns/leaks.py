"""Find features that nearly equal the target, such as a second coding of it."""

import numpy as np
import pandas as pd

from evo.data.table import text_columns

ROWS_SAMPLED = 2000
# The share of the target's variation that a near copy leaves unexplained, at most.
TOLERANCE = 0.05


def near_target(X: pd.DataFrame, y: np.ndarray, classification: bool) -> list[str]:
    if len(X) > ROWS_SAMPLED:
        rows = np.random.default_rng(0).choice(len(X), ROWS_SAMPLED, replace=False)
        X, y = X.iloc[rows], y[rows]
    numbers = X.select_dtypes("number")
    block = numbers.to_numpy(float)
    present = ~np.isnan(block)
    means = np.nansum(block, axis=0) / np.maximum(present.sum(axis=0), 1)
    centred = np.where(present, block - means, 0)
    if classification:
        y = pd.factorize(y)[0]
        sums = pd.DataFrame(centred).groupby(y).sum().to_numpy()
        explained = (sums**2 / np.bincount(y)[:, None]).sum(axis=0)
    else:
        explained = ((y - y.mean()) @ centred) ** 2 / (len(y) * y.var() or 1)
    share = explained / np.maximum((centred**2).sum(axis=0), np.finfo(float).tiny)
    if not classification:
        return numbers.columns[share > 1 - TOLERANCE].tolist()

    found = set(numbers.columns[share > 1 - TOLERANCE / 5])
    likely = {numbers.columns[c]: block[:, c] for c in np.flatnonzero(share > 0.7)}
    allowed = TOLERANCE * (len(y) - np.bincount(y).max())
    for name, values in (likely | text_columns(_few_clashes(X, y, allowed))).items():
        codes = pd.factorize(values)[0] + 1
        if codes.max() <= min(2 * (y.max() + 1), len(y) / 3):
            table = np.zeros((codes.max() + 1, y.max() + 1))
            np.add.at(table, (codes, y), 1)
            if len(y) - table.max(axis=1).sum() <= allowed:
                found.add(name)
    return [name for name in X.columns.tolist() if name in found]


def _few_clashes(X: pd.DataFrame, y: np.ndarray, allowed: float) -> pd.DataFrame:
    """The text columns that may code `y`. Each pair of rows alike but for the class is an error."""
    text = X.select_dtypes(exclude="number")
    pairs = np.argsort(y)[len(y) % 2 :].reshape(2, -1)
    left, right = text.to_numpy(object)[pairs[:, y[pairs[0]] != y[pairs[1]]]]
    return text.loc[:, (left == right).sum(axis=0) <= allowed]
