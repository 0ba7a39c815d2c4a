"""By how much classes win. On a fold's few test rows, one call beats even one of NumPy's."""

import numpy as np

from evo.objective.kernels.compile import Array, light_kernel


@light_kernel
def mark_positive(leads: Array, winners: Array) -> None:
    """Write the winner of two classes, from the second one's lead."""
    for row in range(len(leads)):
        winners[row] = leads[row] > 0


@light_kernel
def compare(confidence: Array, winners: Array, leads: Array) -> None:
    """Write each row's most confident class, and each class's lead over its best rival."""
    for row in range(len(confidence)):
        winner, first, second = 0, -np.inf, -np.inf
        for c in range(confidence.shape[1]):
            value = confidence[row, c]
            lesser = first if value > first else value
            second = lesser if lesser > second else second
            winner, first = c if value > first else winner, value if value > first else first
        for c in range(confidence.shape[1]):
            leads[row, c] = confidence[row, c] - (second if c == winner else first)
        winners[row] = winner


@light_kernel
def credit(
    leads: Array, classes: Array, weights: Array, sharpness: float, relative: bool, credits: Array
) -> float:
    """Write the logistic of ``sharpness`` times the lead of each row's own class.

    One-dimensional ``leads`` are the second of two classes'. A class without a column gets 0.
    ``relative`` takes the leads in units of their mean size. Give the credits' weighted sum.
    """
    n, n_classes, size = len(leads), 2 if leads.ndim == 1 else leads.shape[1], 0.0
    for row in range(n):
        own = classes[row] if classes[row] < n_classes else 0
        credits[row] = leads[row] * (2 * own - 1) if leads.ndim == 1 else leads[row, own]
        size += abs(credits[row]) / n
    if relative and size > 0:
        sharpness /= size
    total = 0.0
    for row in range(n):
        credits[row] = (classes[row] < n_classes) / (1 + np.exp(-sharpness * credits[row]))
        total += weights[row] * credits[row]
    return total


@light_kernel
def hit_rate(
    predicted: Array, classes: Array, weights: Array, groups: Array, totals: Array, found: Array
) -> float:
    """Give the mean, over the groups that have any weight, of the share that is predicted right."""
    for group in range(len(found)):
        found[group] = 0
    for row in range(len(predicted)):
        found[groups[row]] += weights[row] * (predicted[row] == classes[row])
    total, n_groups = 0.0, 0
    for group in range(len(found)):
        if totals[group]:
            total, n_groups = total + found[group] / totals[group], n_groups + 1
    return total / n_groups


@light_kernel
def count(
    credits: Array, classes: Array, rivals: Array, weights: Array, found: Array, called: Array
) -> None:
    """Count each row's credit as found in its class, and the rest of it as called its rival."""
    for row in range(len(credits)):
        found[classes[row]] += weights[row] * credits[row]
        called[classes[row]] += weights[row] * credits[row]
        called[rivals[row]] += weights[row] * (1 - credits[row])
