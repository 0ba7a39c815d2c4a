"""Run the default search on madelon's 2,000 training rows, and score it on the other 600."""

import numpy as np
import protocol
from joblib import Parallel, delayed

from evo import GeneticSelectorCV

N_TRAIN, SEEDS = 2000, range(10, 20)


def search(X: np.ndarray, y: np.ndarray, seed: int) -> tuple[int, float]:
    """Give the winner's size and its accuracy on the last rows."""
    found = GeneticSelectorCV(random_state=seed).fit(X[:N_TRAIN], y[:N_TRAIN])
    return found.support_.sum(), found.score(X[N_TRAIN:], y[N_TRAIN:])


def main() -> None:
    parser = protocol.parser(__doc__)
    parser.add_argument("--jobs", type=int, default=-1)
    arguments = parser.parse_args()
    X, y = protocol.load(arguments.data, "madelon")
    runs = Parallel(arguments.jobs)(delayed(search)(X, y, seed) for seed in SEEDS)
    rows = [
        [seed, f"{size:g}", f"{accuracy:.4f}"]
        for seed, (size, accuracy) in zip(
            [*SEEDS, "**mean**"], [*runs, np.mean(runs, axis=0)], strict=True
        )
    ]
    protocol.publish(
        arguments.out,
        "madelon",
        "madelon",
        f"A default search on the first {N_TRAIN:,} rows, scored on the last {len(y) - N_TRAIN}.",
        protocol.table(["seed", "features", "accuracy"], rows),
    )


if __name__ == "__main__":
    main()
