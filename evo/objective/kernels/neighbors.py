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
def shift(table: Array, shifted: Array, norms: Array) -> float:
    """Make the first row the origin, add to each row's squared norm, and give their sum.

    That removes offsets, and keeps whole numbers whole so that ties are exact.
    """
    total = 0.0
    for f in range(len(table)):
        origin = table[f, 0]
        for t in range(table.shape[1]):
            value = shifted[f, t] = table[f, t] - origin
            norms[t] += value * value
    for t in range(len(norms)):
        total += norms[t]
    return total


@kernel
def poll(
    table: Array, keys: Array, lots: Array, owners: Array, answers: Array, by_distance: bool,
    means: Array,
) -> None:  # fmt: skip
    """Add to ``means`` each test row's mean of its neighbours' ``answers``.

    With one column of ``means`` they are numbers, and otherwise classes, which get their shares.
    Under ``by_distance``, neighbours count by its inverse, and exact copies alone if there are any.
    """
    n_train, k = len(owners), keys.shape[1]
    rows, weights = np.empty(k, np.int64), np.empty(k)
    for test in range(len(keys)):
        n_copies, total = 0, 0.0
        for place in range(k):
            row = rows[place] = owners[keys[test, place] & LOT ^ lots[n_train + test]]
            squared = 0.0 if by_distance else 1.0
            for f in range(len(table) if by_distance else 0):
                squared += (table[f, row] - table[f, n_train + test]) ** 2
            weights[place] = 1 / np.sqrt(squared) if by_distance else 1.0
            n_copies += squared == 0
        for place in range(k):
            if n_copies:
                weights[place] = weights[place] == np.inf
            total += weights[place]
            if means.shape[1] == 1:
                means[test, 0] += weights[place] * answers[rows[place]]
            else:
                means[test, int(answers[rows[place]])] += weights[place]
        for c in range(means.shape[1]):
            means[test, c] /= total
