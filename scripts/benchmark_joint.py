"""Search madelon's features together with an SVC's C and gamma, and score on unseen rows."""

import numpy as np
import protocol
from joblib import Parallel, delayed

from evo import GeneticSelectorCV, Real

N_TRAIN, SEEDS = 2000, range(10)
SPACE = {"C": Real(0.1, 100, log=True), "gamma": Real(1e-4, 3, log=True)}  # as with --tune


def search(X: np.ndarray, y: np.ndarray, seed: int) -> list[float]:
    """Give the winner's size, C, gamma and accuracy on the last rows."""
    found = GeneticSelectorCV(param_space=SPACE, random_state=seed).fit(X[:N_TRAIN], y[:N_TRAIN])
    accuracy = found.score(X[N_TRAIN:], y[N_TRAIN:])
    return [found.support_.sum(), *found.best_params_.values(), accuracy]


def main() -> None:
    parser = protocol.parser(__doc__)
    parser.add_argument("--jobs", type=int, default=-1)
    arguments = parser.parse_args()
    X, y = protocol.load(arguments.data, "madelon")
    runs = Parallel(arguments.jobs)(delayed(search)(X, y, seed) for seed in SEEDS)
    rows = [
        [seed, f"{size:g}", f"{C:.2g}", f"{gamma:.2g}", f"{accuracy:.4f}"]
        for seed, (size, C, gamma, accuracy) in zip(
            [*SEEDS, "**mean**"], [*runs, np.mean(runs, axis=0)], strict=True
        )
    ]
    protocol.publish(
        arguments.out,
        "joint",
        "Joint search on madelon",
        f"A default search on the first {N_TRAIN:,} rows, scored on the last {len(y) - N_TRAIN}.",
        protocol.table(["seed", "features", "C", "gamma", "accuracy"], rows),
    )


if __name__ == "__main__":
    main()
