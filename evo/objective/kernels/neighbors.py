"""The nearest training rows of each test row.

A pair of rows has one integer key: the high bits of their squared distance, and below them a
lot that breaks ties and tells the training row. The least of many integers is quick to find.
"""

import numpy as np

from evo.objective.kernels.compile import Array, U, kernel

LOT = (1 << 22) - 1
FARTHEST = np.iinfo(np.int64).max


@kernel
def keep_nearest(
    products: Array, norms: Array, lots: Array, first_test: int, first_train: int, keys: Array
) -> None:
    """Merge a block of training rows into each test row's sorted ``keys``.

    ``products`` has shape (n_test, n_train), for the rows from ``first_test`` and ``first_train``
    on. ``norms`` and ``lots`` are those of all rows. A pair's lot is the XOR of its rows' lots.
    """
    n_test, n_train = products.shape
    new, last = np.empty(n_train, np.int64), keys.shape[1] - 1
    for test in range(n_test):
        norm, lot, least = norms[first_test + test], lots[first_test + test], FARTHEST
        for t in range(n_train):
            row = U(first_train + t)
            squared = abs(norm + norms[row] - 2 * products[test, t])
            new[t] = np.float64(squared).view(np.int64) & ~LOT | (lot ^ lots[row])
            least = min(least, new[t])
        for n_taken in range(last + 1):
            if least >= keys[test, last]:
                break
            place = last
            while place > 0 and keys[test, place - 1] > least:
                keys[test, place] = keys[test, place - 1]
                place -= 1
            keys[test, place] = least
            step = U(FARTHEST - least - 1)  # to the next key; smaller ones wrap around
            for t in range(n_train if n_taken < last else 0):
                step = min(step, U(new[t] - least - 1))
            least += np.int64(step) + 1


@kernel
def distances(table: Array, n_train: int, nearest: Array) -> Array:
    """Give exact distances to the ``nearest`` rows. The table is (n_features, n_rows)."""
    squares = np.zeros(nearest.shape)
    for f in range(table.shape[0]):
        for t in range(nearest.shape[0]):
            for place in range(nearest.shape[1]):
                squares[t, place] += (table[f, nearest[t, place]] - table[f, n_train + t]) ** 2
    return np.sqrt(squares)
