"""Feature importance from extremely randomised trees.

See Geurts, Ernst and Wehenkel, "Extremely randomized trees", Machine Learning 63 (2006). Row t
adds ``values[t]`` to the sum of channel ``channels[t]``: one channel a class gives the Gini
criterion, and a single channel of targets gives the variance criterion.
"""

import numpy as np

from evo.objective.kernels.compile import Array, F, U, helper, kernel

# Rows of `tries`, which has a column for each cut that a node tries.
LOW, HIGH, CUT, RUN_SUM, LEFT_WEIGHT, LEFT_SQUARES, RIGHT_SQUARES = range(7)


@helper
def _advance(state: int) -> int:
    """Step a 64-bit linear congruential generator."""
    return state * U(6364136223846793005) + U(1442695040888963407)


@helper
def _uniform(state: int) -> float:
    return np.int64(state >> U(11)) / 2.0**53


@helper
def _draw_cuts(
    table: Array, node: Array, features: Array, count: int, x: Array, tries: Array
) -> None:
    """Copy the node's values of the features into ``x``, and move each cut into their range."""
    for j in range(count):
        tries[LOW, j], tries[HIGH, j] = np.inf, -np.inf
    for j in range(0, count, 4):
        a, b, c, d = features[U(j)], features[U(j + 1)], features[U(j + 2)], features[U(j + 3)]
        for t in range(len(node)):
            row = node[t]
            x[t, U(j)], x[t, U(j + 1)] = table[a, row], table[b, row]
            x[t, U(j + 2)], x[t, U(j + 3)] = table[c, row], table[d, row]
    for t in range(len(node)):
        for j in range(count):
            tries[LOW, j] = x[t, j] if x[t, j] < tries[LOW, j] else tries[LOW, j]
            tries[HIGH, j] = x[t, j] if x[t, j] > tries[HIGH, j] else tries[HIGH, j]
    for j in range(count):
        tries[CUT, j] = tries[LOW, j] + tries[CUT, j] * (tries[HIGH, j] - tries[LOW, j])


@helper
def _weigh_sides(
    node: Array, channels: Array, values: Array, weights: Array, count: int, x: Array, tries: Array
) -> tuple[float, float]:
    """Fill in the sides of each cut. Give the node's weight, and its channels' squared sums."""
    for j in range(count):
        tries[RUN_SUM, j] = tries[LEFT_WEIGHT, j] = 0
        tries[LEFT_SQUARES, j] = tries[RIGHT_SQUARES, j] = 0
    node_weight = squares = run_sum = F(0)
    for t in range(len(node)):
        weight = weights[node[t]]
        weighted = weight * values[node[t]]
        node_weight, run_sum = node_weight + weight, run_sum + weighted
        for j in range(count):
            goes_left = x[t, j] <= tries[CUT, j]
            tries[LEFT_WEIGHT, j] += weight if goes_left else F(0)
            tries[RUN_SUM, j] += weighted if goes_left else F(0)
        # Splits keep the order, so each channel is one run of rows.
        if t + 1 == len(node) or channels[node[t + 1]] != channels[node[t]]:
            for j in range(count):
                left, right = tries[RUN_SUM, j], run_sum - tries[RUN_SUM, j]
                tries[LEFT_SQUARES, j] += left * left
                tries[RIGHT_SQUARES, j] += right * right
                tries[RUN_SUM, j] = 0
            squares, run_sum = squares + run_sum * run_sum, F(0)
    return node_weight, squares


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
    features, x, tries = np.empty(room, U), np.empty((n, room), F), np.empty((7, room), F)
    for j in range(room):
        features[j], tries[CUT, j] = 0, 0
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
            best_gain, best_feature, best_cut, draws_left = F(-np.inf), -1, F(0), 4 * n_tries
            while missing and draws_left:  # a feature that is constant here is no try
                count = missing if missing < draws_left else draws_left
                draws_left -= count
                for j in range(count):
                    state = _advance(state)
                    features[j] = pool[U(_uniform(state) * len(pool))]
                    state = _advance(state)
                    tries[CUT, j] = _uniform(state)
                padded = count + -count % 8
                for j in range(count, padded):
                    tries[CUT, j] = 0
                _draw_cuts(table, node, features, padded, x, tries)
                weight, squares = _weigh_sides(node, channels, values, weights, padded, x, tries)
                for j in range(count):
                    left, least = tries[LEFT_WEIGHT, j], F(1e-4) * weight
                    right = weight - left if weight - left > least else least
                    gain = tries[LEFT_SQUARES, j] / left + tries[RIGHT_SQUARES, j] / right
                    gain -= squares / weight
                    splits = tries[CUT, j] < tries[HIGH, j]
                    missing -= splits
                    if splits and gain > best_gain:
                        best_gain, best_feature, best_cut = (
                            gain,
                            np.int64(features[j]),
                            tries[CUT, j],
                        )
            if best_feature < 0:
                start, depth = start + len(node), depth - 1
                continue

            total[best_feature] += best_gain if best_gain > 0 else 0.0
            n_left = n_right = 0
            for t in range(len(node)):
                row = node[U(n_left)] = moved[U(n_right)] = node[t]
                goes_left = table[U(best_feature), row] <= best_cut
                n_left, n_right = n_left + goes_left, n_right + (not goes_left)
            for t in range(n_right):
                node[U(n_left + t)] = moved[t]
            stops[depth], depth = start + n_left, depth + 1
    return total
