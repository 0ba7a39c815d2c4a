"""The areas under the ROC and precision-recall curves, exact and smooth, in one sweep.

In the smooth areas, a row counts as above another by the Laplace distribution function of their
difference d: 1 - exp(-d) / 2 for d > 0. Its sums over all pairs factorise along sorted rows.
"""

import numpy as np

from evo.objective.kernels.compile import Array, kernel

Pair = tuple[float, float]


@kernel
def areas(
    values: Array, order: Array, classes: Array, positive: int, weights: Array, blur: float
) -> tuple[Pair, Pair]:
    """Give (exact, smooth) ROC AUC, and the same of average precision.

    ``order`` sorts the values upward. The width is ``blur`` times their mean absolute deviation.
    """
    n, mean, deviation = len(values), 0.0, 0.0
    for t in range(n):
        mean += values[t] / n
    for t in range(n):
        deviation += abs(values[t] - mean) / n
    if not deviation < np.inf:
        return (np.nan, np.nan), (np.nan, np.nan)
    width = max(blur * deviation, 1e-300)

    # Upward: how much of the positive and negative weight below each row reaches over it.
    decay, reach = np.empty(n), np.empty((n, 2))
    near_positive = near_negative = positives = negatives = 0.0
    for at in range(n):
        row = order[at]
        decay[at] = np.exp((values[order[max(at - 1, 0)]] - values[row]) / width)
        near_positive, near_negative = near_positive * decay[at], near_negative * decay[at]
        reach[at, 0], reach[at, 1] = near_positive / 2, near_negative / 2
        own = weights[row] if classes[row] == positive else 0.0
        other = weights[row] - own
        near_positive, near_negative = near_positive + own, near_negative + other
        positives, negatives = positives + own, negatives + other

    # Downward: `hits` and `misses` are the positive and negative weight from the top to here.
    wrong_pairs = smooth_wrong_pairs = precision = smooth_precision = 0.0
    near_positive = near_negative = hits = misses = tied_hits = tied_misses = 0.0
    for at in range(n - 1, -1, -1):
        row = order[at]
        own = weights[row] if classes[row] == positive else 0.0
        other = weights[row] - own
        if own > 0:
            smooth_hits = own + hits - near_positive / 2 + reach[at, 0]
            smooth_misses = misses - near_negative / 2 + reach[at, 1]
            smooth_wrong_pairs += own * smooth_misses
            smooth_precision += own * smooth_hits / (smooth_hits + smooth_misses)
        near_positive = (near_positive + own) * decay[at]
        near_negative = (near_negative + other) * decay[at]
        hits, tied_hits = hits + own, tied_hits + own
        misses, tied_misses = misses + other, tied_misses + other
        if at == 0 or values[order[at - 1]] != values[row]:  # the end of a run of equal values
            if tied_hits > 0:
                wrong_pairs += tied_hits * (misses - tied_misses / 2)
                precision += tied_hits * hits / (hits + misses)
            tied_hits = tied_misses = 0.0
    pairs = positives * negatives
    roc = 1 - wrong_pairs / pairs, 1 - smooth_wrong_pairs / pairs
    return roc, (precision / positives, smooth_precision / positives)
