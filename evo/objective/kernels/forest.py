"""Feature importance from extremely randomised trees.

See Geurts, Ernst and Wehenkel, "Extremely randomized trees", Machine Learning 63 (2006). Row t
adds ``values[t]`` to the sum of channel ``channels[t]``: one channel a class gives the Gini
criterion, and a single channel of targets gives the variance criterion.
"""

import numpy as np

from evo.objective.kernels.compile import Array, F, I, U, helper, kernel

# Rows of `tries`, which has a column for each cut that a node tries.
LOW, HIGH, CUT, RUN_SUM, LEFT_WEIGHT, LEFT_SQUARES, RIGHT_SQUARES, GAIN = range(8)


@helper
def _draw(state: int, pool: Array, count: int, features: Array, tries: Array) -> int:
    """Draw features, and cuts from 0 to 1, with a 64-bit linear congruential generator."""
    for j in range(count):
        state = state * U(6364136223846793005) + U(1442695040888963407)
        features[j] = pool[(state >> U(32)) * U(len(pool)) >> U(32)]
        tries[CUT, j] = F(I(state >> U(16) & U(0xFFFF))) * F(2**-16)
    return state


@helper
def _place_cuts(
    table: Array, node: Array, features: Array, count: int, x: Array, tries: Array
) -> None:
    """Copy the node's values of the features into ``x``, and move each cut into their range."""
    for j in range(U(0), U(count), U(2)):  # two at a time hide each other's latency
        k = j + U(1)
        f, g = features[j], features[k]
        low_f = low_g = F(np.inf)
        high_f = high_g = F(-np.inf)
        for t in range(len(node)):
            a, b = table[f, node[t]], table[g, node[t]]
            x[t, j], x[t, k] = a, b
            low_f, high_f = a if a < low_f else low_f, a if a > high_f else high_f
            low_g, high_g = b if b < low_g else low_g, b if b > high_g else high_g
        tries[LOW, j], tries[HIGH, j], tries[LOW, k], tries[HIGH, k] = low_f, high_f, low_g, high_g
    for j in range(count):
        tries[CUT, j] = tries[LOW, j] + tries[CUT, j] * (tries[HIGH, j] - tries[LOW, j])


@helper
def _rate_cuts(
    node: Array, channels: Array, values: Array, weights: Array, count: int, x: Array, tries: Array
) -> None:
    """Fill in each cut's decrease in impurity; -1 for one that leaves all rows on one side."""
    for j in range(count):
        tries[RUN_SUM, j] = tries[LEFT_WEIGHT, j] = 0
        tries[LEFT_SQUARES, j] = tries[RIGHT_SQUARES, j] = 0
    node_weight = squares = run_sum = F(0)
    for t in range(len(node)):
        weight = weights[node[t]]
        weighted = weight * values[node[t]]
        node_weight, run_sum = node_weight + weight, run_sum + weighted
        for j in range(count):
            goes_left = F(x[t, j] <= tries[CUT, j])
            tries[LEFT_WEIGHT, j] += weight * goes_left
            tries[RUN_SUM, j] += weighted * goes_left
        # Splits keep the order, so each channel is one run of rows.
        if t + 1 == len(node) or channels[node[t + 1]] != channels[node[t]]:
            for j in range(count):
                left, right = tries[RUN_SUM, j], run_sum - tries[RUN_SUM, j]
                tries[LEFT_SQUARES, j] += left * left
                tries[RIGHT_SQUARES, j] += right * right
                tries[RUN_SUM, j] = 0
            squares, run_sum = squares + run_sum * run_sum, F(0)
    least = F(1e-4) * node_weight
    for j in range(count):
        left, right = tries[LEFT_WEIGHT, j], node_weight - tries[LEFT_WEIGHT, j]
        right = right if right > least else least
        gain = tries[LEFT_SQUARES, j] / left + tries[RIGHT_SQUARES, j] / right
        gain = gain - squares / node_weight if gain > squares / node_weight else F(0)
        tries[GAIN, j] = gain if tries[CUT, j] < tries[HIGH, j] else F(-1)


@kernel
def importances(
    table: Array, channels: Array, values: Array, weights: Array, pool: Array, n_trees: int,
    n_tries: int, min_split: int, seed: int,
) -> Array:  # fmt: skip
    """Give each feature's total decrease in impurity.

    ``table`` has shape (n_features, n_rows), with rows sorted by channel. Each node tries
    ``n_tries`` random cuts, on features drawn from ``pool``, where one may stand many times.
    The tries are the inner loop, as most nodes have too few rows to vectorise.
    """
    n, room = table.shape[1], n_tries + -n_tries % 8
    total, state = np.empty(len(table)), U(seed)
    for f in range(len(table)):
        total[f] = 0
    rows, moved, stops = np.empty(n, U), np.empty(n, U), np.empty(n + 1, U)
    features, x, tries = np.empty(room, U), np.empty((n, room), F), np.empty((8, room), F)
    for _ in range(n_trees):
        for t in range(n):
            rows[t] = t
        start, stops[0], depth = 0, n, 1  # nodes are visited from left to right
        while depth:
            node = rows[start : np.int64(stops[depth - 1])]
            is_pure = channels[node[0]] == channels[node[-1]]
            for t in range(len(node) if is_pure else 0):
                is_pure &= values[node[t]] == values[node[0]]
            missing = 0 if is_pure or len(node) < min_split else n_tries
            best_gain, best_feature, best_cut, draws_left = F(-1), -1, F(0), 4 * n_tries
            while missing and draws_left:  # a feature that is constant here is no try
                count = missing if missing < draws_left else draws_left
                draws_left -= count
                padded = count + -count % 8
                state = _draw(state, pool, padded, features, tries)
                _place_cuts(table, node, features, padded, x, tries)
                _rate_cuts(node, channels, values, weights, padded, x, tries)
                for j in range(count):
                    missing -= tries[GAIN, j] >= 0
                    if tries[GAIN, j] > best_gain:
                        best_gain, best_cut = tries[GAIN, j], tries[CUT, j]
                        best_feature = np.int64(features[j])
            if best_feature < 0:
                start, depth = start + len(node), depth - 1
                continue

            total[best_feature] += best_gain
            n_left = n_right = 0
            for t in range(len(node)):
                row = node[U(n_left)] = moved[U(n_right)] = node[t]
                goes_left = table[U(best_feature), row] <= best_cut
                n_left, n_right = n_left + goes_left, n_right + (not goes_left)
            for t in range(n_right):
                node[U(n_left + t)] = moved[t]
            stops[depth], depth = start + n_left, depth + 1
    return total
