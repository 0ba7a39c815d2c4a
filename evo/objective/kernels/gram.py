"""Rows in float32, and the RBF and linear kernels between them."""

import numpy as np

from evo.objective.kernels.compile import LANES, Array, F, U, exp_negative, helper, light_kernel


@light_kernel
def centre(table: Array, shares: Array, scales: Array, centred: Array) -> float:
    """Subtract each feature's mean by the first rows' ``shares``, and scale each row.

    Give the sum of squares.
    """
    squares = 0.0
    for f in range(len(table)):
        mean = 0.0
        for t in range(len(shares)):
            mean += shares[t] * table[f, t]
        for t in range(table.shape[1]):
            value = centred[f, t] = (table[f, t] - mean) * scales[t]
            squares += value * value
    return squares


@light_kernel
def prepare(table: Array, order: Array, n: int, gamma: float, Z: Array) -> float:
    """Write the rows into Z in ``order``, centred and scaled so that K = exp(-|z - z'|^2).

    ``table`` has shape (n_features, n_rows), with n training rows first. Z has one more feature,
    which gets the squared norms, and its rows are padded with zeros. A negative ``gamma`` means
    "scale". Centring in float64 keeps large offsets out of the float32 arithmetic. The result is
    the largest squared norm.
    """
    k, m = table.shape
    variance = total = squares = 0.0
    for f in range(k if gamma < 0 else 0):
        for t in range(n):
            value = table[f, t] - table[0, 0]
            total += value
            squares += value * value
    if gamma < 0:
        variance = squares / n - total * total / (n * n * k)  # summed over the features
        gamma = 1 / variance if variance > 0 else 1.0
    scale = np.sqrt(gamma)
    for t in range(Z.shape[1]):
        Z[k, t] = 0
    for f in range(k):
        total = 0.0
        for t in range(n):
            total += table[f, t] - table[f, 0]
        mean = table[f, 0] + total / n
        for t in range(m):
            Z[f, t] = (table[f, U(order[t])] - mean) * scale
        for t in range(Z.shape[1] - m):
            Z[f, U(m + t)] = 0
        for t in range(Z.shape[1]):
            Z[U(k), t] += Z[f, t] * Z[f, t]
    largest = 0.0
    for t in range(m):
        if not Z[k, t] <= largest:
            largest = Z[k, t] if Z[k, t] == Z[k, t] else np.inf
    return largest


@light_kernel
def rbf_from_products(products: Array, norms: Array) -> None:
    """Turn inner products of shape (n_train, n_rows) into the RBF kernel, in place."""
    for i in range(products.shape[0]):
        own = norms[i]
        for t in range(products.shape[1]):
            exponent = F(2) * products[i, t] - own - norms[t]
            products[i, t] = exp_negative(exponent if exponent < 0 else F(0))


@helper
def kernel_row(Z: Array, i: int, rbf: bool, start: int, cache: Array, slot: int) -> None:
    """Write K(i, t) into the cache's row ``slot``, for t from about ``start`` on."""
    k, i, slot = Z.shape[0] - 1, U(i), U(slot)
    first, stop = U(start - start % LANES), U(Z.shape[1])
    for t in range(first, stop):
        cache[slot, t] = 0
    in_fours = k - k % 4 if rbf else 0
    for f in range(0, in_fours, 4):
        e, g, h, j = U(f), U(f + 1), U(f + 2), U(f + 3)
        a, b, c, d = Z[e, i], Z[g, i], Z[h, i], Z[j, i]
        for t in range(first, stop):
            p, q, r, s = Z[e, t] - a, Z[g, t] - b, Z[h, t] - c, Z[j, t] - d
            cache[slot, t] += p * p + q * q + r * r + s * s
    for f in range(U(in_fours), U(k)):
        a = Z[f, i]
        for t in range(first, stop):
            cache[slot, t] += (Z[f, t] - a) * (Z[f, t] - a) if rbf else Z[f, t] * a
    for t in range(first, stop if rbf else first):
        cache[slot, t] = exp_negative(-cache[slot, t])
