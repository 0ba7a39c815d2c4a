"""The nearest training rows of each test row.

A pair of rows has one integer key: the high bits of their squared distance, and below them a
lot that breaks ties and tells the training row. Keys sort by min and max, which vectorise.
"""

import numpy as np

from evo.objective.kernels.compile import Array, kernel

LOT = (1 << 22) - 1
FARTHEST = np.iinfo(np.int64).max


@kernel
def keep_nearest(
    products: Array, train_norms: Array, test_norms: Array, train_lots: Array, test_lots: Array,
    keys: Array,
) -> None:  # fmt: skip
    """Merge a block of training rows into the sorted ``keys``, of shape (k, n_test).

    ``products`` has shape (n_block, n_test). A pair's lot is the XOR of its rows' lots.
    """
    k, n_test = keys.shape
    new = np.empty(n_test, np.int64)
    for row in range(len(products)):
        norm, lot, n_nearer = train_norms[row], train_lots[row], 0
        for t in range(n_test):
            squared = max(norm + test_norms[t] - 2 * products[row, t], 0.0)
            key = new[t] = np.float64(squared).view(np.int64) & ~LOT | (lot ^ test_lots[t])
            n_nearer += key < keys[k - 1, t]
        for place in range(k if n_nearer else 0):
            for t in range(n_test):
                kept, key = keys[place, t], new[t]
                keys[place, t], new[t] = min(kept, key), max(kept, key)


@kernel
def distances(train: Array, test: Array, nearest: Array) -> Array:
    """Give exact distances to the ``nearest`` rows. The tables are (n_features, n_rows)."""
    squares = np.zeros(nearest.shape)
    for f in range(train.shape[0]):
        for place in range(nearest.shape[0]):
            for t in range(nearest.shape[1]):
                squares[place, t] += (train[f, nearest[place, t]] - test[f, t]) ** 2
    return np.sqrt(squares)
