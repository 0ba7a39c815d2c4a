"""The nearest training rows of each test row.

A pair of rows has one integer key: the high bits of their squared distance, and below them a
lot that breaks ties and tells the training row. The least of many integers is quick to find.
"""

import numpy as np

from evo.objective.kernels.compile import Array, U, kernel, light_kernel

LOT = (1 << 22) - 1
FARTHEST = np.iinfo(np.int64).max


@kernel
def keep_nearest(
    products: Array, norms: Array, lots: Array, owners: Array, first_test: int, first_train: int,
    keys: Array,
) -> None:  # fmt: skip
    """Merge a block of training rows into each test row's sorted ``keys``.

    ``products`` has shape (n_test, n_train), for the rows from ``first_test`` and ``first_train``
    on. ``norms`` and ``lots`` are those of all rows. A pair's lot is the XOR of its rows' lots.

    The keys play a knockout tournament, whose round of n players is ``tree[n : 2 * n]``. Player t
    meets player t + n / 2, so that a round vectorises. Only a winner's path is played again.
    """
    (n_test, n_train), last, width = products.shape, keys.shape[1] - 1, U(1)
    while width < U(n_train):
        width += width
    tree = np.empty(2 * np.int64(width), np.int64)
    for t in range(len(tree)):
        tree[t] = FARTHEST
    for test in range(n_test):
        norm, lot = norms[first_test + test], lots[first_test + test]
        for t in range(U(n_train)):
            row = U(first_train) + t
            squared = abs(norm + norms[row] - 2 * products[test, t])
            tree[width + t] = np.float64(squared).view(np.int64) & ~LOT | (lot ^ lots[row])
        n = width
        while n := n >> U(1):
            for t in range(n, n + n):
                tree[t] = min(tree[t + n], tree[t + n + n])

        own = U(first_test + test - len(owners))
        while tree[1] < keys[own, last]:
            place = last
            while place > 0 and keys[own, place - 1] > tree[1]:
                keys[own, place] = keys[own, place - 1]
                place -= 1
            keys[own, place] = tree[1]
            n, t, key = width, U(owners[tree[1] & LOT ^ lot] - first_train), FARTHEST
            while n > 1:
                tree[n + t], half = key, n >> U(1)
                key = min(key, tree[n + (t ^ half)])
                n, t = half, t & (half - U(1))
            tree[1] = key


@light_kernel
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
