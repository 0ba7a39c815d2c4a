"""One tree of histogram gradient boosting, grown best leaf first.

Values and gains are equations 5 and 7 of Chen and Guestrin, "XGBoost: a scalable tree boosting
system" (2016). Test rows go down the tree as it grows, so that it need not be kept.
"""

import numpy as np
from numba import njit

from evo.objective.kernels.compile import Array, U, helper, kernel

N_BINS = 255
MIN_HESSIAN = 1e-3  # of a leaf
START, STOP, DEPTH, FEATURE, BIN = range(5)  # columns of the integer `leaves`
VALUE, GAIN = range(2)  # columns of the float `merits`
GRADIENT, HESSIAN, COUNT = range(3)  # columns of a histogram


# Strict arithmetic, so that rounding breaks ties between splits as it does in scikit-learn.
@njit(fastmath=False, error_model="numpy")
def _value(gradient: float, hessian: float, penalty: float) -> float:
    return -gradient / (hessian + penalty + 1e-15)


@njit(fastmath=False, error_model="numpy")
def _less_loss(total: float, gradient: float, hessian: float, penalty: float) -> float:
    return total - gradient * _value(gradient, hessian, penalty)


@helper
def _find_split(
    bins: Array, slopes: Array, rows: Array, min_rows: int, penalty: float, histogram: Array
) -> tuple[float, float, int, int]:
    """Give these training rows' value, and the gain, feature and bin of their best split."""
    gradient = hessian = 0.0
    for row in rows:
        gradient += slopes[GRADIENT, row]
        hessian += slopes[HESSIAN, row]
    is_root = len(rows) == slopes.shape[1]
    value = 0.0 if is_root else _value(gradient, hessian, penalty)
    best, best_feature, best_bin = 0.0, -1, 0
    for f in range(len(bins) if len(rows) >= 2 * min_rows else 0):
        for row in rows:
            at = bins[f, row]
            histogram[at, GRADIENT] += slopes[GRADIENT, row]
            histogram[at, HESSIAN] += slopes[HESSIAN, row]
            histogram[at, COUNT] += 1
        left_gradient = left_hessian = n_left = 0.0
        for b in range(N_BINS):
            left_gradient += histogram[b, GRADIENT]
            left_hessian += histogram[b, HESSIAN]
            n_left += histogram[b, COUNT]
            histogram[b, GRADIENT] = histogram[b, HESSIAN] = histogram[b, COUNT] = 0
            if min_rows <= n_left <= len(rows) - min_rows:
                right_gradient, right_hessian = gradient - left_gradient, hessian - left_hessian
                gain = _less_loss(gradient * value, left_gradient, left_hessian, penalty)
                gain = _less_loss(gain, right_gradient, right_hessian, penalty)
                if gain > best and left_hessian >= MIN_HESSIAN and right_hessian >= MIN_HESSIAN:
                    best, best_feature, best_bin = gain, f, b
    return value, best, best_feature, best_bin


@kernel
def add_tree(
    bins: Array, slopes: Array, max_leaves: int, max_depth: int, min_rows: int, penalty: float,
    rate: float, raw: Array,
) -> None:  # fmt: skip
    """Grow a tree, and add its values times ``rate`` to the ``raw`` predictions of all rows.

    ``bins`` has shape (n_features, n_rows), with the training rows first. ``slopes`` holds their
    gradients and Hessians. Of equal splits, the first feature's lowest bin is taken.
    """
    n, m = slopes.shape[1], bins.shape[1]
    rows, moved, histogram = np.empty(m, U), np.empty(m, U), np.zeros((N_BINS, 4))
    leaves, merits = np.empty((max_leaves, 5), np.int64), np.zeros((max_leaves, 2))
    for t in range(m):
        rows[t] = t
    leaves[0, START], leaves[0, STOP], leaves[0, DEPTH] = 0, m, 0
    split = np.int64(0)
    for n_leaves in range(1, max_leaves + 1):
        for turn in range(1 if n_leaves == 1 else 2):  # the leaves that the last split made
            leaf = n_leaves - 1 if turn else split
            start, stop = leaves[leaf, START], leaves[leaf, STOP]
            while rows[stop - 1] >= n:  # splits keep the order, so the test rows are last
                stop -= 1
            may_split = n_leaves < max_leaves and leaves[leaf, DEPTH] < max_depth
            least = min_rows if may_split else n
            found = _find_split(bins, slopes, rows[start:stop], least, penalty, histogram)
            merits[leaf, VALUE], merits[leaf, GAIN] = found[:2]
            leaves[leaf, FEATURE], leaves[leaf, BIN] = found[2:]
        for leaf in range(n_leaves):
            split = leaf if leaf == 0 or merits[leaf, GAIN] > merits[split, GAIN] else split
        if n_leaves == max_leaves or not merits[split, GAIN] > 0:
            break

        start, stop = leaves[split, START], leaves[split, STOP]
        feature, last_bin, middle, n_right = leaves[split, FEATURE], leaves[split, BIN], start, 0
        for t in range(start, stop):
            row = rows[U(middle)] = moved[U(n_right)] = rows[U(t)]
            goes_left = bins[U(feature), row] <= last_bin
            middle, n_right = middle + goes_left, n_right + (not goes_left)
        for t in range(n_right):
            rows[U(middle + t)] = moved[t]
        leaves[split, STOP], leaves[n_leaves, START], leaves[n_leaves, STOP] = middle, middle, stop
        leaves[split, DEPTH] = leaves[n_leaves, DEPTH] = leaves[split, DEPTH] + 1

    for leaf in range(n_leaves):
        for t in range(leaves[leaf, START], leaves[leaf, STOP]):
            raw[rows[t]] += rate * merits[leaf, VALUE]
