"""By how much classes win. On a fold's few test rows, one call beats several of NumPy's."""

import numpy as np

from evo.objective.kernels.compile import Array, kernel


@kernel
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


@kernel
def credit(leads: Array, classes: Array, sharpness: float, relative: bool, credits: Array) -> None:
    """Write the logistic of ``sharpness`` times the lead of each row's own class.

    One column of ``leads`` is the second of two classes'. A class without a column gets 0.
    ``relative`` takes the leads in units of their mean size.
    """
    n, n_columns = leads.shape
    n_classes, size = 2 if n_columns == 1 else n_columns, 0.0
    for row in range(n):
        own = classes[row] if classes[row] < n_classes else 0
        credits[row] = leads[row, 0] * (2 * own - 1) if n_columns == 1 else leads[row, own]
        size += abs(credits[row]) / n
    if relative and size > 0:
        sharpness /= size
    for row in range(n):
        credits[row] = (classes[row] < n_classes) / (1 + np.exp(-sharpness * credits[row]))


@kernel
def count(
    credits: Array, classes: Array, rivals: Array, weights: Array, found: Array, called: Array
) -> None:
    """Count each row's credit as found in its class, and the rest of it as called its rival."""
    for row in range(len(credits)):
        found[classes[row]] += weights[row] * credits[row]
        called[classes[row]] += weights[row] * credits[row]
        called[rivals[row]] += weights[row] * (1 - credits[row])
