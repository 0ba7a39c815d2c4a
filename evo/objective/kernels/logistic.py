"""Logistic regression by L-BFGS, as in Nocedal and Wright, "Numerical Optimization", chapter 7.

The loss is convex, so a line search needs only its slope, and no logarithm is ever taken.
"""

import numpy as np

from evo.objective.kernels.compile import Array, F, U, exp_negative, helper, kernel

MEMORY = 10  # steps
FLATTER = 0.9  # a line search ends where the slope is at most this share of the first one
MAX_TRIALS = 30  # of one line search


@helper
def _dot(a: Array, i: int, b: Array, j: int) -> float:
    total = F(0)
    for t in range(a.shape[1]):
        total += a[U(i), t] * b[U(j), t]
    return total


@helper
def _add(a: Array, i: int, factor: float, b: Array, j: int) -> None:
    for t in range(a.shape[1]):
        a[U(i), t] += factor * b[U(j), t]


@helper
def _errors(
    logits: Array, change: Array, step: float, Y: Array, shares: Array, work: Array, errors: Array
) -> float:
    """Write (probability - truth) x share after a step, and give the loss's slope there.

    One output is the logit of the second class against the first, whose own logit is 0.
    """
    n_outputs, n = Y.shape
    for t in range(n):
        work[0, t] = 0 if n_outputs == 1 else -np.inf  # the highest logit
    for c in range(n_outputs):
        for t in range(n):
            z = errors[c, t] = logits[c, t] + step * change[c, t]
            work[0, t] = z if z > work[0, t] else work[0, t]
    for t in range(n):
        work[1, t] = exp_negative(-work[0, t]) if n_outputs == 1 else F(0)  # the sum of powers
    for c in range(n_outputs):
        for t in range(n):
            power = errors[c, t] = exp_negative(errors[c, t] - work[0, t])
            work[1, t] += power
    slope = F(0)
    for c in range(n_outputs):
        for t in range(n):
            error = errors[c, t] = (errors[c, t] / work[1, t] - Y[c, t]) * shares[t]
            slope += error * change[c, t]
    return slope


@helper
def _direction(vectors: Array, steps: Array, turns: Array, factors: Array, n_steps: int) -> None:
    """Write the next direction into ``vectors[2]``, from the gradient in ``vectors[1]``."""
    for t in range(vectors.shape[1]):
        vectors[2, t] = -vectors[1, t]
    oldest, own = n_steps - MEMORY if n_steps > MEMORY else 0, np.int64(2)
    for age in range(n_steps - 1, oldest - 1, -1):
        at = age % MEMORY
        factors[1, at] = _dot(steps, at, vectors, own) / factors[0, at]
        _add(vectors, own, -factors[1, at], turns, at)
    newest = (n_steps - 1) % MEMORY
    if n_steps:
        scale = factors[0, newest] / _dot(turns, newest, turns, newest)
    else:
        scale = F(1) / np.sqrt(_dot(vectors, own, vectors, own))
    for t in range(vectors.shape[1]):
        vectors[2, t] *= scale
    for age in range(oldest, n_steps):
        at = age % MEMORY
        excess = factors[1, at] - _dot(turns, at, vectors, own) / factors[0, at]
        _add(vectors, own, excess, steps, at)


@kernel
def minimise(
    X: Array, Y: Array, shares: Array, penalties: Array, tol: float, max_iter: int, W: Array
) -> bool:
    """Minimise the mean log loss plus sum(penalties * W^2) / 2, until no slope is above ``tol``.

    ``X`` is (n_features, n_rows), ``Y`` (n_outputs, n_rows) and ``W`` (n_outputs, n_features), all
    float32. The result is False if ``max_iter`` steps were too few.
    """
    (n_outputs, k), n = W.shape, X.shape[1]
    vectors = np.zeros((3, n_outputs * k), F)  # the weights, the gradient, the direction
    steps, turns = np.zeros((MEMORY, n_outputs * k), F), np.zeros((MEMORY, n_outputs * k), F)
    factors, work = np.zeros((2, MEMORY), F), np.zeros((2, n), F)
    logits, change, errors = np.zeros(Y.shape, F), np.zeros(Y.shape, F), np.zeros(Y.shape, F)
    _errors(logits, change, F(0), Y, shares, work, errors)
    for n_steps in range(max_iter + 1):
        last, is_flat = (n_steps - 1) % MEMORY, True
        for c in range(n_outputs):
            for f in range(k):
                at = c * k + f
                slope = _dot(X, f, errors, c) + penalties[f] * vectors[0, at]
                turns[last, at], vectors[1, at] = slope - vectors[1, at], slope
                W[c, f] = vectors[0, at]
                is_flat &= abs(slope) <= tol
        if is_flat:
            return True
        factors[0, last] = _dot(steps, last, turns, last)
        _direction(vectors, steps, turns, factors, n_steps)

        first_slope = penalty_slope = penalty_curvature = 0.0
        for c in range(n_outputs):
            for t in range(n):
                change[c, t] = 0
            for f in range(k):
                along = vectors[2, c * k + f]
                _add(change, c, along, X, f)
                first_slope += along * vectors[1, c * k + f]
                penalty_slope += along * penalties[f] * vectors[0, c * k + f]
                penalty_curvature += along * penalties[f] * along
        step, short, short_slope, far, far_slope = 1.0, 0.0, first_slope, np.inf, 0.0
        for trial in range(MAX_TRIALS + 1):
            if trial == MAX_TRIALS or not first_slope < 0:
                return False
            here = penalty_slope + step * penalty_curvature
            here += _errors(logits, change, F(step), Y, shares, work, errors)
            if abs(here) <= -FLATTER * first_slope:
                break
            if here < 0:
                short, short_slope = step, here
            else:
                far, far_slope = step, here
            share = short_slope / (short_slope - far_slope)  # where the secant crosses zero
            step = short + (far - short) * share if far < np.inf else 5 * step

        for c in range(n_outputs):
            _add(logits, c, F(step), change, c)
        for at in range(n_outputs * k):
            steps[n_steps % MEMORY, at] = step * vectors[2, at]
            vectors[0, at] += step * vectors[2, at]
    return False
