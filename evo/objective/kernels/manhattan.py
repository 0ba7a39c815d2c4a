"""Manhattan distances between rows, for the Laplacian kernel."""

from evo.objective.kernels.compile import Array, light_kernel


@light_kernel
def add_distances(table: Array, distances: Array) -> None:
    """Add each row's distance from each training row to ``distances``, of shape (n_rows, n_train).

    ``table`` has shape (n_features, n_rows), with the training rows first.
    """
    for i in range(distances.shape[0]):
        for f in range(table.shape[0]):
            own = table[f, i]
            for t in range(distances.shape[1]):
                distances[i, t] += abs(table[f, t] - own)
