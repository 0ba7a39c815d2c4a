"""Feature importance from extremely randomised trees.

See Geurts, Ernst and Wehenkel, "Extremely randomized trees", Machine Learning 63 (2006). Row t
adds ``values[t]`` to the sum of channel ``channels[t]``: one channel a class gives the Gini
criterion, and a single channel of targets gives the variance criterion.
"""

from typing import Any

import numpy as np

from evo.objective.kernels.compile import kernel


@kernel
def _uniform(state: Any) -> float:
    """Draw from [0, 1) with a 64-bit linear congruential generator."""
    state[0] = state[0] * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    return np.float64(state[0] >> np.uint64(11)) / 2.0**53


@kernel
def importances(
    table: Any, channels: Any, values: Any, weights: Any, pool: Any, n_trees: int, n_tries: int,
    min_split: int, seed: int,
) -> Any:  # fmt: skip
    """Give each feature's total decrease in impurity.

    ``table`` has shape (n_features, n_rows), with rows sorted by channel. Each node tries
    ``n_tries`` random cuts, on features drawn from ``pool``, where one may stand many times.
    """
    n = table.shape[1]
    total, state = np.zeros(table.shape[0]), np.full(1, seed, np.uint64)
    rows, moved = np.empty(n, np.uint32), np.empty(n, np.uint32)
    x, w, wy = np.empty(n, np.float32), np.empty(n, np.float32), np.empty(n, np.float32)
    stack, ends, sums = np.empty((n + 1, 2), np.int64), np.zeros(n + 1, np.uint64), np.empty(n)
    for _ in range(n_trees):
        for t in range(n):
            rows[t] = t
        stack[0, 0], stack[0, 1], depth = 0, n, 1
        while depth:
            depth -= 1
            node = rows[stack[depth, 0] : stack[depth, 1]]
            size, n_runs, node_weight, pure = len(node), 0, 0.0, True
            for t in range(size):  # splits keep the order, so each channel is one run of rows
                row = node[t]
                if t == 0 or channels[row] != channels[node[t - 1]]:
                    sums[n_runs] = 0
                    n_runs += 1
                w[t], wy[t] = weights[row], weights[row] * values[row]
                ends[n_runs] = t + 1
                sums[n_runs - 1] += wy[t]
                node_weight += w[t]
                pure = pure and n_runs == 1 and values[row] == values[node[0]]
            if pure or size < min_split:
                continue

            best_gain, best_feature, best_cut, tries = -1.0, -1, np.float32(0), 0
            for _ in range(4 * n_tries):  # a feature that is constant here is no try
                f = pool[int(_uniform(state) * len(pool))]
                low = high = table[f, node[0]]
                for t in range(size):
                    value = x[t] = table[f, node[t]]
                    low, high = min(low, value), max(high, value)
                cut = np.float32(low + _uniform(state) * (high - low))
                if cut >= high:
                    continue
                left_weight = left_squares = right_squares = 0.0
                for run in range(n_runs):
                    run_weight = run_sum = np.float32(0)
                    for u in range(ends[run], ends[run + 1]):
                        goes_left = np.float32(x[u] <= cut)
                        run_weight += goes_left * w[u]
                        run_sum += goes_left * wy[u]
                    left_weight += run_weight
                    left_squares += np.float64(run_sum) ** 2
                    right_squares += (sums[run] - run_sum) ** 2
                right_weight = max(node_weight - left_weight, 1e-4 * node_weight)
                gain = left_squares / left_weight + right_squares / right_weight
                if gain > best_gain:
                    best_gain, best_feature, best_cut = gain, f, cut
                tries += 1
                if tries == n_tries:
                    break
            if best_feature < 0:
                continue

            for run in range(n_runs):
                best_gain -= sums[run] ** 2 / node_weight
            total[best_feature] += max(best_gain, 0.0)
            n_left = n_right = 0
            for t in range(size):
                row = node[n_left] = moved[n_right] = node[t]
                left = table[best_feature, row] <= best_cut
                n_left, n_right = n_left + left, n_right + (not left)
            for t in range(n_right):
                node[n_left + t] = moved[t]
            middle, stop = stack[depth, 0] + n_left, stack[depth, 1]
            stack[depth, 1], stack[depth + 1, 0], stack[depth + 1, 1] = middle, middle, stop
            depth += 2
    return total
