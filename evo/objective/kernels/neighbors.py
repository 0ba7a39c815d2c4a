"""The nearest training rows of each test row."""

from typing import Any

import numpy as np

from evo.objective.kernels.compile import kernel


@kernel
def keep_nearest(products: Any, half_norms: Any, offset: int, keys: Any, nearest: Any) -> None:
    """Merge a block of training rows into each test row's sorted list of nearest ones.

    ``products`` has shape (n_test, n_block), and its training rows begin at ``offset``. Rows are
    ordered by |x|^2 / 2 - x.z, which ranks as the distance does. Of equals, the first stays.
    """
    last = keys.shape[1] - 1
    for test in range(products.shape[0]):
        limit = keys[test, last]
        for t in range(products.shape[1]):
            key = half_norms[t] - products[test, t]
            if key < limit:
                place = last
                while place > 0 and keys[test, place - 1] > key:
                    keys[test, place] = keys[test, place - 1]
                    nearest[test, place] = nearest[test, place - 1]
                    place -= 1
                keys[test, place], nearest[test, place] = key, offset + t
                limit = keys[test, last]


@kernel
def distances(train: Any, test: Any, nearest: Any) -> Any:
    """Give exact distances to the ``nearest`` rows. The tables are (n_features, n_rows)."""
    squares = np.zeros(nearest.shape)
    for f in range(train.shape[0]):
        for t in range(nearest.shape[0]):
            for place in range(nearest.shape[1]):
                squares[t, place] += (train[f, nearest[t, place]] - test[f, t]) ** 2
    return np.sqrt(squares)
