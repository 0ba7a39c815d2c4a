"""Partial least squares for one target.

Each component's scores are X times X's covariance with what is left of y, made orthogonal to the
earlier scores. That is the NIPALS model, without deflating X.
"""

import numpy as np

from evo.objective.kernels.compile import Array, U, helper, kernel

SPENT = 1e-16  # of a sum of squares: less than this is rounding, not a component


@helper
def _dot(a: Array, i: int, b: Array, j: int, n: int) -> float:
    total = 0.0
    for t in range(n):
        total += a[U(i), t] * b[U(j), t]
    return total


@kernel
def predict(
    table: Array, y: Array, n_components: int, scale: bool, capped: bool, predicted: Array
) -> bool:
    """Add the test rows' predictions of the centred ``y`` to ``predicted``.

    ``table`` has shape (n_features, n_rows), with the training rows first. ``capped`` allows fewer
    components than were asked for, where X has no room. The result is False if one is degenerate.
    """
    (k, m), n = table.shape, len(y)
    X, weights = np.empty((k, m)), np.empty((1, k))
    n_varying = 0
    for f in range(k):
        total = 0.0
        for t in range(n):
            total += table[f, t] - table[f, 0]  # so that a constant becomes exactly 0
        for t in range(m):
            X[f, t] = table[f, t] - (table[f, 0] + total / n)
        squares = _dot(X, f, X, f, n)
        n_varying += squares > 0
        weights[0, f] = 1 / squares if scale and squares > 0 else 1.0
    room = min(n_varying, n - 1)
    if room == 0 or (n_components > room and not capped):
        return False

    n_components = min(n_components, room)
    scores, left = np.empty((n_components, m)), np.empty((1, n))
    for t in range(n):
        left[0, t] = y[t]
    first, first_squares = np.int64(0), 0.0
    for c in range(n_components):
        for t in range(m):
            scores[c, t] = 0
        for f in range(k):
            weight = weights[0, f] * _dot(X, f, left, first, n)
            for t in range(m):
                scores[c, t] += weight * X[f, t]
        for earlier in range(c):
            overlap = _dot(scores, c, scores, earlier, n)
            for t in range(m):
                scores[c, t] -= overlap * scores[earlier, t]
        squares = _dot(scores, c, scores, c, n)
        first_squares = first_squares if c else squares
        if not SPENT * first_squares < squares < np.inf:
            return False
        for t in range(m):
            scores[c, t] *= squares**-0.5
        loading = _dot(scores, c, left, first, n)
        for t in range(n):
            left[0, t] -= loading * scores[c, t]
        for t in range(m - n):
            predicted[t] += loading * scores[c, U(n + t)]
    return True
