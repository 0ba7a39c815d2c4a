"""One-against-one support vector classification by sequential minimal optimisation.

Working pairs are chosen by second-order gain, as in Fan, Chen and Lin, "Working set selection
using second order information for training support vector machines", JMLR 6 (2005). The
variables are signed, beta = y * alpha, with gradient g = y - K beta.
"""

from typing import Any

import numpy as np

from evo.objective.kernels.compile import F, exp_negative, kernel

# An arg-max becomes an integer max, which vectorises, with the index in a float's lowest bits.
INDEX = (1 << 24) - 1
MAGNITUDE = (1 << 63) - 1
NONE = -MAGNITUDE
TAU = 1e-12
MAX_ITERATIONS = 2_000_000


@kernel
def prepare(table: Any, order: Any, n: int, gamma: float) -> Any:
    """Give float32 rows Z in ``order``, centred and scaled so that K = exp(-|z - z'|^2).

    ``table`` has shape (n_features, n_rows), with n training rows first. A negative ``gamma``
    means "scale". Centring in float64 keeps large offsets out of the float32 arithmetic.
    """
    k, m = table.shape
    means = np.empty(k)
    variance = grand_mean = 0.0
    for f in range(k):
        total = 0.0
        for t in range(n):
            total += table[f, t] - table[f, 0]
        mean = means[f] = table[f, 0] + total / n
        grand_mean += (mean - means[0]) / k
        for t in range(n):
            variance += (table[f, t] - mean) ** 2
    if gamma < 0:
        for f in range(k):
            variance += n * (means[f] - means[0] - grand_mean) ** 2
        gamma = n / variance if variance > 0 else 1.0
    Z, norms, scale = np.empty((k, m), F), np.zeros(m, F), np.sqrt(gamma)
    for f in range(k):
        for t in range(m):
            Z[f, t] = (table[f, order[t]] - means[f]) * scale
        for t in range(m):
            norms[t] += Z[f, t] * Z[f, t]
    return Z, norms


@kernel
def rbf_from_products(products: Any, norms: Any) -> None:
    """Turn inner products of shape (n_train, n_rows) into the RBF kernel, in place."""
    for i in range(products.shape[0]):
        own = norms[i]
        for t in range(products.shape[1]):
            products[i, t] = exp_negative(min(F(2) * products[i, t] - own - norms[t], F(0)))


@kernel
def _kernel_row(Z: Any, i: int, rbf: bool, start: int, row: Any) -> None:
    """Write K(i, t) into ``row``, for t from ``start`` on."""
    k = Z.shape[0]
    columns = np.uint64(start), np.uint64(Z.shape[1])  # unsigned indices vectorise
    for t in range(*columns):
        row[t] = 0
    if not rbf:
        for f in range(k):
            a = Z[f, i]
            for t in range(*columns):
                row[t] += a * Z[f, t]
        return
    for f in range(0, k - 3, 4):
        a, b, c, d = Z[f, i], Z[f + 1, i], Z[f + 2, i], Z[f + 3, i]
        for t in range(*columns):
            p, q, r, s = Z[f, t] - a, Z[f + 1, t] - b, Z[f + 2, t] - c, Z[f + 3, t] - d
            row[t] += p * p + q * q + r * r + s * s
    for f in range(k - k % 4, k):
        a = Z[f, i]
        for t in range(*columns):
            row[t] += (Z[f, t] - a) * (Z[f, t] - a)
    for t in range(*columns):
        row[t] = exp_negative(-row[t])


@kernel
def _load_row(Z: Any, i: int, rbf: bool, cache: Any, slot_of: Any, owners: Any) -> None:
    """Compute row i into the cache's oldest slot. ``owners[-1]`` counts the rows loaded."""
    slot = owners[-1] % len(cache)
    if owners[-1] >= len(cache):
        slot_of[owners[slot]] = -1
    owners[-1] += 1
    owners[slot], slot_of[i] = i, slot
    _kernel_row(Z, i, rbf, 0, cache[slot])


@kernel
def _descend(g: Any, Ki: Any, Kj: Any, step: float, beta: Any, high: Any, size: int) -> int:
    """Update the gradient, and find the variable that can rise with the largest one."""
    top = NONE
    for t in range(size):
        value = g[t] = g[t] - step * (np.float64(Ki[t]) - np.float64(Kj[t]))
        bits = np.float64(value).view(np.int64)
        key = (bits ^ MAGNITUDE if bits < 0 else bits) & ~INDEX | t
        top = max(top, key if beta[t] < high[t] else NONE)
    return -1 if top == NONE else top & INDEX


@kernel
def _partner(g: Any, Ki: Any, Kd: Any, i: int, beta: Any, low: Any, size: int) -> Any:
    """Find the variable whose fall gains most, and the largest violation of optimality."""
    top, gap, gi, Kii = 0, 0, g[i], Kd[i]
    for t in range(size):
        b = max(gi - g[t], 0.0) if beta[t] > low[t] else 0.0
        a = max(Kii + Kd[t] - 2.0 * np.float64(Ki[t]), TAU)
        top = max(top, np.float64(b * b / a).view(np.int64) & ~INDEX | t)
        gap = max(gap, np.float64(b).view(np.int64))
    return top & INDEX, np.int64(gap).view(np.float64)


@kernel
def _bias(g: Any, beta: Any, low: Any, high: Any, size: int) -> float:
    total, n_free, above, below = 0.0, 0, -np.inf, np.inf
    for t in range(size):
        slack = 1e-12 * (high[t] - low[t])  # class weights can leave a bound missed by rounding
        if beta[t] >= high[t] - slack:
            below = min(below, g[t])
        elif beta[t] <= low[t] + slack:
            above = max(above, g[t])
        else:
            total += g[t]
            n_free += 1
    if n_free:
        return total / n_free
    # Any bias in this range is optimal. With unequal bounds, rounding decides which libsvm takes.
    for t in range(size):
        if high[t] - low[t] != high[0] - low[0] and below - above > 2e-3:
            return np.nan
    return (above + below) / 2


@kernel
def decide(
    Z: Any, norms: Any, rbf: bool, starts: Any, C: Any, tol: float, cache: Any, full: bool
) -> Any:
    """Train every pair of classes, and give their decision values on the test rows.

    Training rows are sorted by class, with class c at ``starts[c]:starts[c + 1]`` and the bound
    ``C[t]`` on row t. ``cache`` has room for some kernel rows, or is the ``full`` kernel.
    The result has shape (n_pairs, n_test), and is positive for a pair's first class. It is NaN
    for a pair that did not converge, or whose bias is not settled.
    """
    n, m, n_classes = len(C), Z.shape[1], len(starts) - 1
    slot_of, owners = np.empty(n, np.int64), np.zeros(len(cache) + 1, np.int64)
    for t in range(n):
        slot_of[t] = t if full else -1
    decisions = np.empty((n_classes * (n_classes - 1) // 2, m - n))
    g, beta, low, high, Kd = np.empty(n), np.empty(n), np.empty(n), np.empty(n), np.empty(n)
    Ki, Kj, spare, rows = np.zeros(n, F), np.zeros(n, F), np.empty(m, F), np.empty(n, np.int64)
    pair = 0
    for first in range(n_classes):
        for second in range(first + 1, n_classes):
            p, q = np.uint64(starts[first]), np.uint64(starts[second])
            n_p, n_q = np.uint64(starts[first + 1]) - p, np.uint64(starts[second + 1]) - q
            size = np.int64(n_p + n_q)
            for t in range(size):
                positive = t < np.int64(n_p)
                row = rows[t] = starts[first] + t if positive else starts[second + 1] - size + t
                low[t], high[t] = (0.0, C[row]) if positive else (-C[row], 0.0)
                g[t], beta[t], Kd[t] = 1.0 if positive else -1.0, 0.0, 1.0 if rbf else norms[row]

            step, converged = 0.0, False
            for _ in range(MAX_ITERATIONS):
                i = j = _descend(g, Ki, Kj, step, beta, high, size)
                converged = i < 0
                for turn in range(2):  # fetch row i, choose j, fetch row j
                    if converged:
                        break
                    if slot_of[rows[j]] < 0:
                        _load_row(Z, rows[j], rbf, cache, slot_of, owners)
                    slot, K = slot_of[rows[j]], Kj if turn else Ki
                    for u in range(n_p):
                        K[u] = cache[slot, p + u]
                    for u in range(n_q):
                        K[n_p + u] = cache[slot, q + u]
                    if not turn:
                        j, gap = _partner(g, Ki, Kd, i, beta, low, size)
                        converged = gap < tol
                if converged:
                    break
                rise, fall = high[i] - beta[i], beta[j] - low[j]
                step = min((g[i] - g[j]) / max(Kd[i] + Kd[j] - 2.0 * Ki[j], TAU), rise, fall)
                beta[i] = high[i] if step == rise else beta[i] + step
                beta[j] = low[j] if step == fall else beta[j] - step

            bias = _bias(g, beta, low, high, size) if converged else np.nan
            for t in range(m - n):
                decisions[pair, t] = bias
            for s in range(size):
                if beta[s] != 0:
                    if slot_of[rows[s]] < 0:
                        _kernel_row(Z, rows[s], rbf, n, spare)
                    tests = spare[n:] if slot_of[rows[s]] < 0 else cache[slot_of[rows[s]], n:]
                    weight = beta[s]
                    for t in range(m - n):
                        decisions[pair, t] += weight * tests[t]
            pair += 1
    return decisions


@kernel
def vote(decisions: Any, n_classes: int) -> Any:
    """Give each class's votes, summed decision values and worst one, each (n_test, n_classes)."""
    shape = decisions.shape[1], n_classes
    votes, sums, worst = np.zeros(shape), np.zeros(shape), np.full(shape, np.inf)
    pair = 0
    for first in range(n_classes):
        for second in range(first + 1, n_classes):
            for t in range(shape[0]):
                value = decisions[pair, t]
                votes[t, first if value > 0 else second] += 1
                sums[t, first] += value
                sums[t, second] -= value
                worst[t, first] = min(worst[t, first], value)
                worst[t, second] = min(worst[t, second], -value)
            pair += 1
    return votes, sums, worst
